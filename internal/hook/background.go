package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// refreshSpacing is the least time between two starts of the refresher.
const refreshSpacing = time.Second

// refresher has `clawguard session refresh` ask the network, since the hook does not.
type refresher struct {
	settings *config.Settings
	// start begins that command, and does not wait.
	start func()
	// maxAge is that of the resolver which it serves.
	maxAge func(snapshot.Ref) time.Duration
}

func (r refresher) resolver() *skill.Resolver {
	settings := *r.settings
	settings.Refresh.Wait = min(settings.Refresh.Wait, Deadline/2)
	resolver := skill.NewResolver(skill.Config{Settings: &settings, Aging: r.ask})
	r.maxAge = resolver.MaxAge
	resolver.Refresher = r
	return resolver
}

func (r refresher) ask(ref snapshot.Ref) {
	snapshot.NewStore(r.settings).Want(ref)
	r.start()
}

// FollowTeam implements [skill.TeamFollower]. It does not wait.
func (r refresher) FollowTeam(context.Context) error {
	r.start()
	return nil
}

// RefreshAll implements [skill.Refresher]. It waits until the snapshots are fresh.
func (r refresher) RefreshAll(ctx context.Context, refs []snapshot.Ref, done func(int, error), verifiers ...string) {
	for i, ref := range refs {
		done(i, r.await(ctx, ref, verifiers))
	}
}

func (r refresher) await(ctx context.Context, ref snapshot.Ref, verifiers []string) error {
	if team.IsSkill(ref.Name) && !(team.Home{Home: r.settings.Home}).Joined() {
		return snapshot.NotInTeam(ref.Name)
	}
	store := snapshot.NewStore(r.settings)
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		r.ask(ref)
		snap, err := store.Read(ref)
		switch fresh := err == nil && store.Age(snap.Asked) < r.maxAge(ref); {
		case fresh && snap.Refusal != nil:
			return snap.Refusal
		case fresh && snap.HasBadges(verifiers):
			return nil
		case errors.Is(err, durable.ErrNewerFormat):
			return err
		}
	}
	return ctx.Err()
}

// clawguardProgram returns the path of clawguard, which is beside this program.
func clawguardProgram() (string, error) {
	hook, err := os.Executable()
	return filepath.Join(filepath.Dir(hook), "clawguard"+filepath.Ext(hook)), err
}

// refreshMark is the file that is written at each start of the refresher.
func refreshMark(home config.Home) string { return home.Path("locks", "refresh.started") }

// UntilNextRefresh returns for how much longer the hook will start no refresher, as it has just started one.
func UntilNextRefresh(home config.Home) time.Duration {
	info, err := os.Stat(refreshMark(home))
	if err != nil {
		return 0
	}
	return max(0, refreshSpacing-time.Since(info.ModTime()).Abs())
}

// startRefresh runs `clawguard session refresh`, and does not wait for it.
// If it cannot, snapshots go stale, and that denies.
func startRefresh(home config.Home, ignoreVariables bool) {
	if UntilNextRefresh(home) > 0 {
		return
	}
	program, err := clawguardProgram()
	if err != nil || os.MkdirAll(home.Path("locks"), 0o700) != nil || os.WriteFile(refreshMark(home), []byte{'\n'}, 0o600) != nil {
		return
	}
	cmd := exec.Command(program, "session", "refresh", "--home", string(home))
	cmd.Dir, cmd.Env = string(home), os.Environ()
	if ignoreVariables {
		// Proxies and certificates would redirect its requests as surely as our own variables.
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return !strings.HasPrefix(strings.ToUpper(variable), "SYSTEMROOT=") })
		cmd.Env = append(cmd.Env, "HOME="+string(home))
	}
	if detach(cmd); cmd.Start() == nil {
		go cmd.Wait() //nolint:errcheck // a sandbox outlives it, and must leave no zombie
	}
}
