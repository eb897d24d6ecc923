package teamview

import (
	"context"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// Policy is one version of the team's.
type Policy struct {
	Version uint32    `json:"version"`
	By      string    `json:"by"`
	Time    time.Time `json:"time"`
	// Withdrawn says that it left the team with no policy.
	Withdrawn bool `json:"withdrawn"`
	// Machines counts those that say that it binds them.
	Machines int `json:"machines"`
}

// policyChanges returns the change that set version 1 first.
func policyChanges(state *team.State) []*team.Change {
	return slices.DeleteFunc(slices.Clone(state.History), func(c *team.Change) bool { return c.Kind != team.Policy })
}

// Policies lists the versions, the newest first. machines may be nil.
func Policies(state *team.State, machines *Machines) (versions []Policy) {
	counts := map[uint32]int{}
	for m := range machines.reporting {
		counts[m.Has.PolicyVersion]++
	}
	for _, c := range slices.Backward(policyChanges(state)) {
		versions = append(versions, Policy{c.Version, state.Keys[c.Signer].Member, c.Time, c.File.SHA256.IsZero(), counts[c.Version]})
	}
	return versions
}

// PolicyDiff returns what a version changed, as `policy publish` showed it. A home keeps
// only the version in force, so it fetches any other, and checks that against the signed hash.
func PolicyDiff(ctx context.Context, self *hubclient.Member, version uint32) (string, error) {
	state, _, err := self.Known()
	if err != nil {
		return "", err
	}
	changes := policyChanges(state)
	if version == 0 || uint64(version) > uint64(len(changes)) {
		return "", snapshot.Refuse(snapshot.ErrNotFound, "the team's policy has no version %d", version)
	}
	var before policy.Bundle
	after, err := bundleOf(ctx, self, changes[version-1])
	if err == nil && version > 1 {
		before, err = bundleOf(ctx, self, changes[version-2])
	}
	if err != nil {
		return "", err
	}
	return compare.Policies(before, after), nil
}

// bundleOf has no files for a change that withdrew the policy.
func bundleOf(ctx context.Context, self *hubclient.Member, c *team.Change) (none policy.Bundle, _ error) {
	if c.File.SHA256.IsZero() {
		return none, nil
	}
	if text, err := self.Home.ReadPolicy(team.PolicyRef{Version: c.Version, Hash: c.File.SHA256}); err == nil {
		return policy.DecodeBundle(text)
	}
	conn, err := self.Conn()
	if err != nil {
		return none, err
	}
	text, err := conn.FetchPolicyOf(ctx, c)
	if err != nil {
		return none, err
	}
	return policy.DecodeBundle(text)
}
