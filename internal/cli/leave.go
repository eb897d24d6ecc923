package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamview"
)

func (a *app) leave() *cobra.Command {
	var agreed, force bool
	cmd := &cobra.Command{
		Use:   "leave",
		Short: "Take this home out of its team",
		Long: `End this machine's key at the hub, and delete what the home keeps of the team. The
team's policy no longer binds, and its skills no longer run here. Their folders stay
until you remove them. A token for CI goes on working on other machines.

It works while the hub cannot be reached, but the key then counts until an admin
removes it. The team's last admin cannot leave without --force.`,
		Example: "  clawguard leave",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			return a.leaveTeam(ctx, s.onTeam(), agreed, force)
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&force, "force", false, "leave even as the last admin, after which nobody can manage the team")
	return cmd
}

func (a *app) leaveTeam(ctx context.Context, s connection, agreed, force bool) error {
	membership, err := s.Hub.Home.Membership() // a damaged one is what leaving mends
	if errors.Is(err, team.ErrNotJoined) {
		return err
	} else if team.IsManaged() {
		return team.ErrManaged
	}
	installs, err := s.Snapshots.Installs()
	if err != nil {
		a.notef("note: the team's installed skills cannot be listed: %s", err)
	}
	installs = slices.DeleteFunc(snapshot.OnDisk(installs), func(in snapshot.Install) bool { return in.Linked || !team.IsSkill(in.Name) })
	name := cmp.Or(membership.TeamName, "of this home")
	if !agreed && !a.confirm(ctx, fmt.Sprintf("Leave the team %s? Its skills stop running here, and to come back you need a new link.", name)) {
		return fmt.Errorf("this home stays in the team: %w", install.ErrDeclined)
	}

	a.ifSlow("telling the team's hub")
	a.flushToTeam(ctx, s)
	ended, untold := s.Hub.EndKey(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(untold, team.ErrNoAdmin) && !force:
		return fmt.Errorf("%w; to abandon the team for good, add --force", untold)
	}
	if err := s.Hub.Forget(ctx); err != nil {
		return fmt.Errorf("some of the team's files are left; run the command again: %w", err)
	}

	folders := append([]string{}, namesOf(installs, func(in snapshot.Install) string { return in.Dir })...)
	a.resultf(map[string]any{"team": membership.TeamName, "keyEnded": ended, "folders": folders}, "Left the team %s", name)
	removal := "NAME --machine KEY"
	if membership.Member != "" {
		removal = membership.Member + " --machine " + teamview.ShortKey(membership.Secret.Key())
	}
	switch dir := s.settings.Home.Path("hub"); {
	case errors.Is(untold, team.ErrNoAdmin) && hosts.Exists(dir):
		a.notef("The team has no admin now. Its hub's data is still in %s; delete that folder before you start another team.", dir)
	case errors.Is(untold, team.ErrNoAdmin):
		a.notef("The team has no admin now.")
	case untold != nil:
		a.notef("note: the hub was not told, so this machine's key is deleted here, but counts there until an admin runs `clawguard hub remove %s`: %s", removal, untold)
	case !ended:
		a.notef("Its token goes on working on other machines.")
	}
	if len(folders) > 0 {
		a.notef("These installed skills of the team's no longer run, and `clawguard remove FOLDER` deletes each:")
	}
	for _, folder := range folders {
		a.notef("  %s", shortPath(folder))
	}
	return nil
}
