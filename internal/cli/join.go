package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) join() *cobra.Command {
	var agreed bool
	cmd := &cobra.Command{
		Use:   "join [LINK]",
		Short: "Join a team, after showing what it will see and decide",
		Long: `Join a team with a link from one of its admins. It says what the team will be able
to see and do, and asks. A bare id then means the team's skill. Your own skills and
pins keep working.

With no LINK, it takes the token in CLAWGUARD_HUB_TOKEN, or else asks for the link
without showing it. A home that is in the team already takes the new link's address
and key.`,
		Example: "  clawguard join 'https://skills.example.com/join#…'\n  clawguard join --yes",
		Args:    arguments(0, math.MaxInt), // a shell splits a link that was wrapped
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			link, err := a.readLink(ctx, strings.Join(args, ""), s.settings.HubToken)
			if err != nil {
				return err
			}
			a.ifSlow("asking the hub at %s", link.URL)
			self := s.onTeam().Hub
			joined, err := self.Join(ctx, link, func(state *team.State, key team.Key) error {
				a.showTerms(self, link, state, key)
				if !agreed && !a.confirm(ctx, "Join?") {
					return fmt.Errorf("this home has not joined, and the link still works: %w", install.ErrDeclined)
				}
				return nil
			})
			if err != nil {
				return err
			}
			member, err := self.Self(joined)
			if err != nil {
				return err
			}
			a.resultf(map[string]any{"team": joined.Name, "url": link.URL, "member": member.Name, "role": member.Role},
				"Joined the team %s as %s, with the role %s", joined.Name, member.Name, member.Role)
			if err := s.FollowTeam(ctx); err != nil {
				return fmt.Errorf("this home has joined, but has not taken up all that the team has set; `clawguard session refresh` tries again: %w", err)
			}
			a.adviseNewMember(member.Role)
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	return cmd
}

// readLink takes the link that was given, or else the token of the environment, or else asks.
func (a *app) readLink(ctx context.Context, given, token string) (team.Link, error) {
	switch {
	case given != "":
		return team.ParseLink(given)
	case token != "":
		link, err := team.ParseLink(token)
		if err != nil {
			return link, fmt.Errorf("CLAWGUARD_HUB_TOKEN: %w", err)
		}
		return link, nil
	case !isTerminal(os.Stdin):
		return team.Link{}, errors.New("give the link from your team's admin or, in CI, set CLAWGUARD_HUB_TOKEN to a token from `clawguard hub token`")
	}
	// Each line of a wrapped link is read here, or the shell would get the rest.
	for question := "Paste the link: "; ; question = "The link is not whole. Paste the rest, or press Enter to give up: " {
		line, err := a.readHidden(ctx, question)
		if err != nil {
			return team.Link{}, fmt.Errorf("reading the link: %w", err)
		}
		given += string(line)
		if link, err := team.ParseLink(given); err == nil || len(line) == 0 {
			return link, err
		}
	}
}

// showTerms says what joining means.
func (a *app) showTerms(self *hubclient.Member, link team.Link, state *team.State, key team.Key) {
	view := a.beforeQuestion()
	defer view.out.Flush()
	present, _ := state.Member(key.Member) // most are new
	machine, _ := os.Hostname()            // the hub is told the same
	view.linef("The team %s, at %s", state.Name, link.URL)
	view.field("you", fmt.Sprintf("%s, with the role %s", key.Member, cmp.Or(present.Role, key.Role)))
	view.field("invited by", key.InvitedBy)
	if was, err := self.Home.Membership(); err == nil && was.Secret != link.Secret {
		view.field("replaces", fmt.Sprintf("this home's key as %s, at %s", was.Member, was.URL))
	}
	view.field("admins see", "each violation in clear, with its command, path or address,")
	view.field("", fmt.Sprintf("your name and this machine's (%s), when it was last heard from,", machine))
	view.field("", "and which versions of the team's skills and policy it has")
	view.field("admins set", "a policy that binds your guards, offline too, and they can revoke any skill")
	view.field("members see", "your name and role, and what you publish or revoke")
	view.field("nobody sees", "your allowed calls, your files, or the skills that you keep to yourself,")
	view.field("", "except for what a violation names")
}

func (a *app) adviseNewMember(role team.Role) {
	a.notef("`clawguard list --published` shows the team's skills, and `clawguard add NAME` installs one.")
	if role.Includes(team.Publisher) {
		a.notef("`clawguard publish DIR` now publishes to the team.")
	}
	a.notef("If no agent is under the guard yet, run `clawguard setup`.")
}
