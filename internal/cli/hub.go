package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hub() *cobra.Command {
	return group("hub", "Run a private registry for a team, and manage its members",
		a.hubServe(),
		a.hubInvite(),
		a.hubToken(),
		a.hubRole(),
		a.hubRemove(),
		a.hubStatus(),
		a.hubLog(),
		a.hubBackup(),
		a.hubRestore(),
		a.hubRepair(),
		a.hubMove(),
	)
}

// onTeam returns the connection to the hub of the home's team.
func (s connection) onTeam() connection { return s.on("." + team.Parent) }

// inTeam makes a command's function from one that works as a member of the home's team.
func (a *app) inTeam(run func(ctx context.Context, self *hubclient.Member, args []string) error) func(*cobra.Command, []string) error {
	return a.online(func(ctx context.Context, s connection, args []string) error {
		a.ifSlow("asking the team's hub")
		return run(ctx, s.onTeam().Hub, args)
	})
}

// changesHoldings reports whether a command may change which of the team's skills this machine has.
func changesHoldings(cmd *cobra.Command) bool {
	return cmd.Parent() == cmd.Root() && slices.Contains([]string{"join", "add", "adopt", "update", "remove", "run"}, cmd.Name())
}

// lookOrRecall returns the team as the hub has it or, if that gives no answer, as the home last saw it.
func (a *app) lookOrRecall(ctx context.Context, self *hubclient.Member) (state *team.State, online bool, _ error) {
	state, err := self.Look(ctx)
	if !errors.Is(err, snapshot.ErrUnreachable) || ctx.Err() != nil {
		return state, err == nil, err
	}
	state, seen, unread := self.Known()
	if unread != nil || len(state.History) == 0 {
		return nil, false, errors.Join(err, unread)
	}
	a.notef("note: this is the home's own copy, %s: %s", seen.Age(), err)
	return state, false, nil
}

// clockTime writes a moment to the minute, in the user's time zone.
func clockTime(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04") }
