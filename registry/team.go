package registry

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

// A team's skill passes the checks of resolve.go like any other. What ENS and the registry
// would say of it is read from the team's history, which its members have signed.

// viewOfTeam looks at the hub. If that gives no answer, the view is of the home's own copy of the history.
func (c *Client) viewOfTeam(ctx context.Context, name string) (*view, error) {
	contracts, err := c.Conn.Locate(ctx, name)
	if err == nil {
		return &view{Contracts: contracts}, nil
	} else if !errors.Is(err, ErrUnreachable) {
		return nil, err
	}
	if known, _, unread := c.Conn.Hub.Known(); unread == nil && len(known.History) > 0 {
		return &view{Contracts: network.InTeam(known), unconfirmed: err}, nil
	}
	return nil, err
}

func claimInTeam(n *view, name string) (claim, error) {
	skill, published := n.Team.Skills[snapshot.Ref{Name: name}.SkillID()]
	if !published {
		return claim{}, errNoClaim
	}
	newest := skill.Versions[len(skill.Versions)-1]
	return claim{registry: n.Address, entry: onchain.Entry{Publisher: network.AddressOf(skill.Publisher), Name: name}, inTeam: &skill,
		version: newest.Version, hash: newest.File.SHA256, root: newest.File.Root, description: newest.Description, url: newest.URL}, nil
}

// recordInTeam answers as the registry's contract would.
func recordInTeam(state *team.State, entry onchain.Entry, ref snapshot.Ref) onchain.Record {
	skill := state.Skills[snapshot.Ref{Name: entry.Name}.SkillID()]
	record := onchain.Record{Deployment: state.ID(), Owner: network.AddressOf(state.Members[skill.Owner].ID),
		Versions: uint32(len(skill.Versions)), RevokedThrough: skill.RevokedThrough}
	version := cmp.Or(ref.Version, record.Versions)
	if !ref.Hash.IsZero() {
		version = skill.VersionWith(ref.Hash)
	}
	if version != 0 && version <= record.Versions {
		chosen := skill.Versions[version-1]
		record.Version, record.Manifest, record.Revoked = version, chosen.File, chosen.RevokedBy != ""
	}
	return record
}

func badgesInTeam(state *team.State, listing Listing) []Badge {
	badges := []Badge{}
	for _, given := range state.Badges[listing.ManifestHash] {
		if member := state.Members[given.By.Name]; member.ID == given.By.ID && !member.Removed {
			badge := listing.badge(network.AddressOf(member.ID), onchain.Attestation{Verdict: given.Verdict, Report: given.File})
			badge.Member = member.Name
			badges = append(badges, badge)
		}
	}
	return badges
}

// saveInTeam is [Client.saveSnapshot] for a team's skill. The snapshot has no age of its own: each look at the hub
// confirms it, until the team's skills change. With no view, the hub has refused this home or lied to it.
func (c *Client) saveInTeam(n *view, ref snapshot.Ref, skill *Skill, err error) error {
	switch {
	case n == nil:
		return c.saveSnapshot(ref, c.snapshots.Now(), skill, err)
	case err != nil && n.unconfirmed != nil && !errors.Is(err, ErrRevoked):
		return n.unconfirmed
	case err != nil:
		return c.saveSnapshot(ref, snapshot.Moment{Time: c.snapshots.Now().Time, Team: &n.Team.SkillsMark}, skill, err)
	}
	asked := snapshot.Moment{Team: &n.Team.SkillsMark}
	if last, _ := c.snapshots.Read(ref); !reflect.DeepEqual(last, skill.snapshot(asked)) { // a damaged one differs
		err = c.saveSnapshot(ref, asked, skill, nil)
	}
	return cmp.Or(err, n.unconfirmed)
}
