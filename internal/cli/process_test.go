package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

const (
	oldSkill = "## Allowed Tools\n- quote.get\n- quote.list\n"
	newSkill = "## Allowed Tools\n- quote.get\n"
)

func clawguard(t *testing.T, home, key string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "clawguard", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "CLAWGUARD_HOME=" + home, "ZG_PRIVATE_KEY=" + key}
	return cmd
}

// A publisher is killed just after each of its requests has reached the chain,
// which covers every state that the chain, ENS and storage can be left in.
func TestAKillAtEachStepOfPublish(t *testing.T) {
	for _, update := range []bool{false, true} {
		t.Run(fmt.Sprintf("update=%t", update), func(t *testing.T) {
			t.Parallel()
			net := devnet.Start(t)
			author, reader := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
			for step, finished := int64(1), false; !finished; step++ {
				id, versions := fmt.Sprintf("skill%d", step), uint32(1)
				if update {
					author.MustPublish(t, id, oldSkill)
					versions++
				}
				cmd := clawguard(t, author.Dir, net.Keys[0], "publish", devnet.Skill(t, id, newSkill))
				finished = runUntilRequest(t, net, cmd, step)
				require.True(t, step > 10 || !finished, "the kills are not happening")

				switch skill, err := reader.Resolve(t.Context(), devnet.Ref(t, id)); {
				case err != nil:
					require.False(t, update, "step %d: %v", step, err)
					require.ErrorIs(t, err, snapshot.ErrNotFound, "step %d", step)
				case skill.Listing().Version < versions:
					assert.Equal(t, []string{"quote.get", "quote.list"}, skill.Manifest().AllowedTools, "step %d", step)
				}

				again := author.MustPublish(t, id, newSkill)
				assert.Equal(t, versions, again.Version, "step %d: no version is registered twice", step)
				skill, err := reader.Resolve(t.Context(), devnet.Ref(t, id))
				require.NoError(t, err, "step %d", step)
				assert.Equal(t, again.ManifestHash, skill.Listing().ManifestHash, "step %d", step)
			}
		})
	}
}

// runUntilRequest kills a command once its nth request is served, and reports
// whether it ended well before that.
func runUntilRequest(t *testing.T, net *devnet.Net, cmd *exec.Cmd, n int64) bool {
	var seen atomic.Int64
	started := make(chan struct{})
	net.Break(func(w http.ResponseWriter, _ *http.Request, _ string, forward func(http.ResponseWriter)) {
		if seen.Add(1) != n {
			forward(w)
			return
		}
		forward(httptest.NewRecorder())
		<-started
		assert.NoError(t, cmd.Process.Kill())
	})
	defer net.Break(nil)
	require.NoError(t, cmd.Start())
	close(started)
	err := cmd.Wait()
	require.True(t, err == nil || seen.Load() >= n, "it failed by itself: %v", err)
	return err == nil
}

func TestAKillAtAnyMomentOfTheFirstPublish(t *testing.T) {
	t.Parallel()
	dir := devnet.Skill(t, "reader", newSkill)
	began := time.Now()
	require.NoError(t, clawguard(t, t.TempDir(), "", "publish", dir).Run())
	whole := time.Since(began)

	const moments = 12
	for moment := range time.Duration(moments) {
		home := t.TempDir()
		cmd := clawguard(t, home, "", "publish", dir)
		require.NoError(t, cmd.Start())
		time.Sleep(whole * moment / moments)
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()

		assert.EqualValues(t, 1, devnet.OpenHome(t, home, nil).MustPublish(t, "reader", newSkill).Version)
		require.NoError(t, clawguard(t, home, "", "check", "reader", "--tool", "quote.get").Run())
	}
}

func TestSixteenPublishersInOneFreshHome(t *testing.T) {
	t.Parallel()
	for name, id := range map[string]func(int) string{
		"of different skills": func(i int) string { return fmt.Sprintf("skill%d", i) },
		"of one skill":        func(int) string { return "skill" },
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			results := make([]registry.Published, 16)
			var publishers sync.WaitGroup
			for i := range results {
				cmd := clawguard(t, home, "", "publish", "--json", devnet.Skill(t, id(i), fmt.Sprintf("## Allowed Tools\n- tool%d\n", i)))
				publishers.Go(func() {
					out, err := cmd.Output()
					assert.NoError(t, err)
					assert.NoError(t, json.Unmarshal(out, &results[i]))
				})
			}
			publishers.Wait()

			reader := devnet.OpenHome(t, home, nil)
			for i, result := range results {
				skill, err := reader.Resolve(t.Context(), snapshot.Ref{Name: result.Name, Version: result.Version})
				require.NoError(t, err)
				assert.Equal(t, []string{fmt.Sprintf("tool%d", i)}, skill.Manifest().AllowedTools)
			}
		})
	}
}
