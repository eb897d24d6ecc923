package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hubRole() *cobra.Command {
	return &cobra.Command{
		Use:     "role NAME ROLE",
		Short:   "Make a member a publisher, an admin or a plain member",
		Example: "  clawguard hub role lee publisher",
		Args:    arguments(2, 2),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			name, role := args[0], team.Role(args[1])
			_, change, err := self.Commit(ctx, func(state *team.State) (*team.Change, error) {
				change := &team.Change{Kind: team.SetRole, Member: name, Role: role}
				if err := self.Try(state, change); err != nil || state.Members[name].Role == role {
					return nil, err
				}
				return change, nil
			})
			if err != nil {
				return err
			}
			headline := "%s now has the role %s"
			if change == nil {
				headline = "%s already has the role %s"
			}
			a.resultf(map[string]any{"member": name, "role": role, "unchanged": change == nil}, headline, name, role)
			return nil
		}),
	}
}

func (a *app) hubRemove() *cobra.Command {
	var agreed bool
	var machine string
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a member, with their machines, tokens and invitations",
		Long: `End every key, token and invitation of a member, and the open invitations that they
made. The hub refuses them at once. Their skills stay published, and pass to you.

With --machine, end only that machine's or token's key, as for a lost laptop, and the
open invitations that the member made. They keep their role and their skills.

In a terminal it asks first, unless you give --yes.`,
		Example: "  clawguard hub remove lee\n  clawguard hub remove dana --machine dana-laptop",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			name := args[0]
			if cmd.Flags().Changed("machine") { // an empty one must not remove the whole member
				return a.removeMachine(ctx, self, name, machine, agreed)
			}
			if !agreed && isTerminal(os.Stdin) && !a.confirm(ctx, fmt.Sprintf("Remove %s from the team, and take over their skills?", name)) {
				a.notef("Nobody was removed.")
				return no
			}
			var before *team.State
			_, _, err := self.Commit(ctx, func(state *team.State) (*team.Change, error) {
				before = state
				return &team.Change{Kind: team.Remove, Member: name}, nil
			})
			if err != nil {
				return err
			}
			headline, skills := "Removed %s from the team %s", skillsOf(before, name)
			if _, absent := before.Member(name); absent != nil {
				headline = "Withdrew the invitation of %s to the team %s"
			}
			a.resultf(map[string]any{"member": name, "skills": skills}, headline, name, before.Name)
			if len(skills) > 0 {
				a.notef("These skills are now yours, and run on until you revoke them: %s.", strings.Join(skills, ", "))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	cmd.Flags().StringVar(&machine, "machine", "", "remove only the machine with this `name` or key, as \"hub status\" shows them")
	return cmd
}

// skillsOf returns the ids of the skills that a member owns, in order.
func skillsOf(state *team.State, name string) []string {
	ids := slices.AppendSeq([]string{}, maps.Keys(state.Skills))
	slices.Sort(ids)
	return slices.DeleteFunc(ids, func(id string) bool { return state.Skills[id].Owner != name })
}

// memberNames lists the members and those who are invited, from the home's copy of the history.
func memberNames(settings *config.Settings) (names []string) {
	state, _, _ := hubclient.NewMember(settings.Home).Known() // without it there are none
	for _, key := range state.Keys {
		if key.State == team.Active || key.State == team.Invited {
			names = append(names, key.Member)
		}
	}
	return names
}
