package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// teamStatus is what `hub status` shows.
type teamStatus struct {
	Team string `json:"team"`
	URL  string `json:"url"`
	// Online says that the hub has just answered, and Confirmed when it last did.
	Online    bool      `json:"online"`
	Confirmed time.Time `json:"confirmed,omitzero"`
	Changes   int       `json:"changes"`
	Skills    int       `json:"skills"`
	// PolicyVersion is 0 while the team has no policy.
	PolicyVersion uint32             `json:"policyVersion"`
	You           memberStatus       `json:"you"`
	Members       []memberStatus     `json:"members"`
	Invitations   []invitationStatus `json:"invitations"`
	violationStatus
}

type memberStatus struct {
	Name string    `json:"name"`
	Role team.Role `json:"role"`
	// Address names the member in a policy's attested_by.
	Address string `json:"address"`
	// Keys are the public keys of their machines, and Tokens those of their tokens for CI.
	Keys   []storage.Hash `json:"keys"`
	Tokens []storage.Hash `json:"tokens"`
}

type invitationStatus struct {
	Name      string    `json:"name"`
	Role      team.Role `json:"role"`
	InvitedBy string    `json:"invitedBy"`
	Expires   time.Time `json:"expires"`
}

func (a *app) hubStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the team: you, its members, its open invitations and its policy",
		Long: `Show the team, your role, the members with their keys, the open invitations and the
policy's version. If the hub gives no answer, show this home's copy, and its age.
An admin also sees each machine, when it was last heard from, and its violations.`,
		Example: "  clawguard hub status",
		Args:    arguments(0, 0),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, _ []string) error {
			state, online, err := a.lookOrRecall(ctx, self)
			if err != nil {
				return err
			}
			status, err := statusOf(self, state, online)
			if err != nil {
				return err
			}
			status.violationStatus = a.violationsOf(ctx, self, online && status.You.Role == team.Admin)
			if a.json {
				a.object(status)
			} else {
				a.printTeam(status)
				a.printMachines(status.Machines, status.Changes)
			}
			return nil
		}),
	}
}

func statusOf(self *hubclient.Member, state *team.State, online bool) (*teamStatus, error) {
	membership, err := self.Home.Membership()
	if err != nil {
		return nil, err
	}
	seen, err := self.Home.Seen()
	if err != nil {
		return nil, err
	}
	status := &teamStatus{Team: state.Name, URL: membership.URL, Online: online, Confirmed: seen.Confirmed,
		Changes: len(state.History), Skills: len(state.Skills), Invitations: []invitationStatus{}}
	if policy := state.Policy; policy != nil && policy.File != (storage.Ref{}) {
		status.PolicyVersion = policy.Version
	}
	keysOf := map[string][]team.Key{}
	for _, key := range slices.SortedFunc(maps.Values(state.Keys), inOrderOfMember) {
		if key.State == team.Active {
			keysOf[key.Member] = append(keysOf[key.Member], key)
		} else if key.State == team.Invited && time.Now().Before(key.Expires) {
			status.Invitations = append(status.Invitations, invitationStatus{key.Member, key.Role, key.InvitedBy, key.Expires})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(state.Members)) {
		if member := state.Members[name]; !member.Removed {
			status.Members = append(status.Members, memberStatusOf(member, keysOf[name]))
		}
	}
	status.You = memberStatusOf(state.Members[membership.Member], keysOf[membership.Member])
	return status, nil
}

func inOrderOfMember(a, b team.Key) int {
	return cmp.Or(strings.Compare(a.Member, b.Member), slices.Compare(a.Public[:], b.Public[:]))
}

func memberStatusOf(member team.Member, keys []team.Key) memberStatus {
	status := memberStatus{Name: member.Name, Role: member.Role, Address: strings.ToLower(network.AddressOf(member.ID).Hex()), Keys: []storage.Hash{}, Tokens: []storage.Hash{}}
	for _, key := range keys {
		if key.Shared {
			status.Tokens = append(status.Tokens, key.Public)
		} else {
			status.Keys = append(status.Keys, key.Public)
		}
	}
	return status
}

func (a *app) printTeam(status *teamStatus) {
	a.linef("The team %s, at %s", status.Team, status.URL)
	a.field("you", fmt.Sprintf("%s, with the role %s", status.You.Name, status.You.Role))
	a.field("your address", status.You.Address+", for attested_by in a policy")
	a.field("skills", status.Skills)
	if status.PolicyVersion == 0 {
		a.field("policy", "none")
	} else {
		a.field("policy", fmt.Sprint("version ", status.PolicyVersion))
	}
	a.printViolationCounts(status.violationStatus)

	rows := [][]string{{"MEMBER", "ROLE", "KEYS"}}
	for _, member := range status.Members {
		rows = append(rows, []string{member.Name, string(member.Role), member.keysText()})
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

func (m memberStatus) keysText() string {
	var kinds []string
	if len(m.Keys) > 0 {
		kinds = append(kinds, count(len(m.Keys), "machine"))
	}
	if len(m.Tokens) > 0 {
		kinds = append(kinds, count(len(m.Tokens), "token"))
	}
	return cmp.Or(strings.Join(kinds, ", "), "none: they have left")
}
