// Package teamview says what a member may see of their team, for the `hub` commands and the console.
//
// [StatusOf], [Log], [Skills] and [Policies] read a history that the home has checked. [FetchMachines] asks the hub.
// A [Watcher] keeps all that up to date for a page, which must not wait for a hub that hangs.
package teamview

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// Status is what `hub status` shows to any member.
type Status struct {
	Team string `json:"team"`
	URL  string `json:"url"`
	// Online says that the hub has just answered, and Confirmed when it last did.
	Online    bool      `json:"online"`
	Confirmed time.Time `json:"confirmed,omitzero"`
	Changes   int       `json:"changes"`
	Skills    int       `json:"skills"`
	// PolicyVersion is 0 while the team has no policy.
	PolicyVersion uint32       `json:"policyVersion"`
	You           Member       `json:"you"`
	Members       []Member     `json:"members"`
	Invitations   []Invitation `json:"invitations"`
}

// Member is one who has not been removed.
type Member struct {
	Name string    `json:"name"`
	Role team.Role `json:"role"`
	// Address names the member in a policy's attested_by.
	Address string `json:"address"`
	// Keys are the public keys of their machines, and Tokens those of their tokens for CI.
	Keys   []storage.Hash `json:"keys"`
	Tokens []storage.Hash `json:"tokens"`
}

// Invitation is an open link.
type Invitation struct {
	Name      string    `json:"name"`
	Role      team.Role `json:"role"`
	InvitedBy string    `json:"invitedBy"`
	Expires   time.Time `json:"expires"`
}

// StatusOf uses no network.
func StatusOf(self *hubclient.Member, state *team.State, online bool) (*Status, error) {
	membership, err := self.Home.Membership()
	if err != nil {
		return nil, err
	}
	seen, err := self.Home.Seen()
	if err != nil {
		return nil, err
	}
	status := &Status{Team: state.Name, URL: membership.URL, Online: online, Confirmed: seen.Confirmed,
		Changes: len(state.History), Skills: len(state.Skills), PolicyVersion: state.PolicyInForce().Version, Invitations: []Invitation{}}
	keysOf := map[string][]team.Key{}
	for _, key := range slices.SortedFunc(maps.Values(state.Keys), inOrderOfMember) {
		if key.State == team.Active {
			keysOf[key.Member] = append(keysOf[key.Member], key)
		} else if key.State == team.Invited && time.Now().Before(key.Expires) {
			status.Invitations = append(status.Invitations, Invitation{key.Member, key.Role, key.InvitedBy, key.Expires})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(state.Members)) {
		if member := state.Members[name]; !member.Removed {
			status.Members = append(status.Members, memberOf(member, keysOf[name]))
		}
	}
	status.You = memberOf(state.Members[membership.Member], keysOf[membership.Member])
	return status, nil
}

func inOrderOfMember(a, b team.Key) int {
	return cmp.Or(strings.Compare(a.Member, b.Member), slices.Compare(a.Public[:], b.Public[:]))
}

func memberOf(member team.Member, keys []team.Key) Member {
	status := Member{Name: member.Name, Role: member.Role, Address: strings.ToLower(network.AddressOf(member.ID).Hex()), Keys: []storage.Hash{}, Tokens: []storage.Hash{}}
	for _, key := range keys {
		if key.Shared {
			status.Tokens = append(status.Tokens, key.Public)
		} else {
			status.Keys = append(status.Keys, key.Public)
		}
	}
	return status
}
