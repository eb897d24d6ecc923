package cli

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

const roleHelp = "the `role`: member, publisher or admin (default: the one that NAME has, or else member)"

func (a *app) hubInvite() *cobra.Command {
	var role string
	var life time.Duration
	cmd := &cobra.Command{
		Use:   "invite NAME[:ROLE]...",
		Short: "Make a link with which one machine joins the team",
		Long: `Make a link for each NAME. It works once, and whoever uses it becomes that member,
so send it privately. To add a member's second machine, invite the same name again.

Members read, publishers also publish and revoke their own skills, and admins also
revoke anything, set the policy and manage members.`,
		Example: "  clawguard hub invite dana --role publisher\n  clawguard hub invite dana:publisher lee kim --expires 24h",
		Args:    arguments(1, math.MaxInt),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			if life < time.Second {
				return errors.New("--expires must be at least 1s; for a link that lasts, use `clawguard hub token`")
			}
			var guests []hubclient.Guest
			for _, arg := range args {
				name, own, hasRole := strings.Cut(arg, ":")
				if !hasRole {
					own = role
				}
				guests = append(guests, hubclient.Guest{Name: name, Role: team.Role(own)})
			}
			return a.inviteAll(ctx, self, guests, life)
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", roleHelp)
	cmd.Flags().DurationVar(&life, "expires", 7*24*time.Hour, "the `time` for which a link works")
	return cmd
}

// inviteAll prints a single link bare, so that a script can take it.
func (a *app) inviteAll(ctx context.Context, self *hubclient.Member, guests []hubclient.Guest, life time.Duration) error {
	if err := self.CheckGuests(ctx, guests); err != nil {
		return err
	}
	var expires time.Time
	for _, guest := range guests {
		link, change, err := self.Invite(ctx, guest.Name, guest.Role, life)
		if err != nil {
			return err
		}
		expires = change.Expires
		if len(guests) == 1 {
			a.resultf(linkResult(link, change), "%s", link.Text())
			a.notef("Whoever uses this link joins as %s, with the role %s.", change.Member, change.Role)
		} else {
			a.resultf(linkResult(link, change), "%s (%s): %s", change.Member, change.Role, link.Text())
		}
	}
	a.notef("Send a link privately, to be used with `clawguard join LINK`. It works once, until %s.", clockTime(expires))
	return nil
}

func linkResult(link team.Link, change *team.Change) any {
	return struct {
		Member  string    `json:"member"`
		Role    team.Role `json:"role"`
		Expires time.Time `json:"expires,omitzero"`
		Link    string    `json:"link"`
	}{change.Member, change.Role, change.Expires, link.Text()}
}

func (a *app) hubToken() *cobra.Command {
	var role string
	cmd := &cobra.Command{
		Use:   "token NAME",
		Short: "Make a token with which any number of CI jobs join the team",
		Long: `Make a link that works any number of times, until "hub remove NAME". Keep it as a
secret of your CI, in the variable CLAWGUARD_HUB_TOKEN, and start each job with
"clawguard join --yes".`,
		Example: "  clawguard hub token ci\n  clawguard hub token release --role publisher",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			link, change, err := self.Invite(ctx, args[0], team.Role(role), 0)
			if err != nil {
				return err
			}
			a.resultf(linkResult(link, change), "%s", link.Text())
			a.notef("Whoever has this token acts as %s, with the role %s, until `clawguard hub remove %[1]s`. It is not shown again.", change.Member, change.Role)
			a.notef("Keep it in the secret variable CLAWGUARD_HUB_TOKEN, and start each job with `clawguard join --yes`.")
			return nil
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", roleHelp)
	return cmd
}
