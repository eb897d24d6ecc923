package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hub() *cobra.Command {
	return group("hub", "Run a private registry for a team, and manage its members",
		a.hubServe(),
		a.hubInvite(),
	)
}

// inTeam makes a command's function from one that works as a member of the home's team.
func (a *app) inTeam(run func(ctx context.Context, self *hubclient.Member, args []string) error) func(*cobra.Command, []string) error {
	return a.online(func(ctx context.Context, s connection, args []string) error {
		return run(ctx, s.on("."+team.Parent).Hub, args)
	})
}

func (a *app) hubInvite() *cobra.Command {
	var role string
	var life time.Duration
	cmd := &cobra.Command{
		Use:     "invite NAME",
		Short:   "Make a link with which one machine joins the team",
		Example: "  clawguard hub invite dev --role publisher",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			link, change, err := self.Invite(ctx, args[0], team.Role(role), life)
			if err == nil {
				a.resultf(map[string]any{"member": change.Member, "role": change.Role, "expires": change.Expires, "link": link.Text()}, "%s", link.Text())
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", "the `role`: member (the default), publisher or admin")
	cmd.Flags().DurationVar(&life, "expires", 7*24*time.Hour, "how `long` the link works")
	return cmd
}

func (a *app) join() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "join LINK",
		Short:   "Join a team",
		Example: "  clawguard join 'https://skills.example.com/join#…'",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			link, err := team.ParseLink(args[0])
			if err != nil {
				return err
			}
			state, err := self.Join(ctx, link, func(*team.State, team.Key) error { return nil })
			if err == nil {
				a.linef("Joined the team %s", state.Name)
			}
			return err
		}),
	}
	cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return cmd
}
