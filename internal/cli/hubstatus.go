package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamview"
)

func (a *app) hubStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the team: you, its members, its open invitations and its policy",
		Long: `Show the team, your role, the members with their keys, the open invitations and the
policy's version. If the hub gives no answer, show this home's copy, and its age.
An admin also sees each machine, when it was last heard from, and its violations,
and with --json the versions that it has of the team's skills and policy.`,
		Example: "  clawguard hub status",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			a.ifSlow("asking the team's hub")
			self := s.onTeam().Hub
			state, online, err := a.lookOrRecall(ctx, self)
			if err != nil {
				return err
			}
			status, err := teamview.StatusOf(self, state, online)
			if err != nil {
				return err
			}
			backlog := a.backlogOf(self)
			var machines *teamview.Machines
			if online && status.You.Role == team.Admin {
				machines = a.machinesOf(ctx, s, state)
			}
			if a.json {
				a.object(struct {
					*teamview.Status
					ThisMachine *hubclient.Backlog `json:"thisMachine,omitempty"`
					*teamview.Machines
				}{status, backlog, machines})
			} else {
				a.printTeam(status, machines, backlog)
				a.printMachines(machines, status.Changes)
			}
			return nil
		}),
	}
}

func (a *app) printTeam(status *teamview.Status, machines *teamview.Machines, backlog *hubclient.Backlog) {
	a.linef("The team %s, at %s", status.Team, status.URL)
	a.field("you", fmt.Sprintf("%s, with the role %s", status.You.Name, status.You.Role))
	a.field("your address", status.You.Address+", for attested_by in a policy")
	a.field("skills", status.Skills)
	if status.PolicyVersion == 0 {
		a.field("policy", "none")
	} else {
		a.field("policy", fmt.Sprint("version ", status.PolicyVersion))
	}
	a.printViolationCounts(machines, backlog)

	rows := [][]string{{"MEMBER", "ROLE", "KEYS"}}
	for _, member := range status.Members {
		rows = append(rows, []string{member.Name, string(member.Role), keysText(member)})
	}
	a.linef("")
	a.columns(rows)

	rows = [][]string{{"INVITED", "ROLE", "BY", "UNTIL"}}
	for _, invitation := range status.Invitations {
		rows = append(rows, []string{invitation.Name, string(invitation.Role), invitation.InvitedBy, clockTime(invitation.Expires)})
	}
	if len(status.Invitations) > 0 {
		a.linef("")
		a.columns(rows)
	}
}

func keysText(m teamview.Member) string {
	var kinds []string
	if len(m.Keys) > 0 {
		kinds = append(kinds, count(len(m.Keys), "machine"))
	}
	if len(m.Tokens) > 0 {
		kinds = append(kinds, count(len(m.Tokens), "token"))
	}
	return cmp.Or(strings.Join(kinds, ", "), "none: they have left")
}
