package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// In a team, to publish, revoke or attest is to add one signed change to its history.

// changeInTeam settles the draft's version, and returns the change that publishes it, or nil if it is the newest.
func (c *Client) changeInTeam(ctx context.Context, state *team.State, d *draft) (*team.Change, error) {
	self, err := c.Conn.Hub.Self(state)
	if err != nil {
		return nil, err
	}
	n := &view{Contracts: network.InTeam(state)}
	last, err := claimInTeam(n, d.name)
	if errors.Is(err, errNoClaim) {
		last.entry = onchain.Entry{Publisher: network.AddressOf(self.ID), Name: d.name}
	}
	if err := d.follow(ctx, n, last.entry, recordInTeam(state, last.entry, snapshot.Ref{}), last); err != nil || !d.registers() {
		return nil, err
	}
	change := &team.Change{Kind: team.Publish, Skill: d.packed.Manifest.SkillID, Version: d.next.version, File: d.ref, Description: d.next.description, URL: d.next.url,
		Curated: d.Curated != nil}
	if err := c.Conn.Hub.Try(state, change); err != nil {
		return nil, err
	}
	return change, c.describeFiles(ctx, state, d, change)
}

// examineInTeam makes every check that needs no upload.
func (c *Client) examineInTeam(ctx context.Context, d *draft) (*team.Change, error) {
	n, err := c.Conn.Locate(ctx, d.name)
	if err != nil {
		return nil, err
	}
	return c.changeInTeam(ctx, n.Team, d)
}

func (c *Client) planInTeam(ctx context.Context, d *draft) (*Plan, error) {
	change, err := c.examineInTeam(ctx, d)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Name: d.name, Version: d.next.version, ManifestHash: d.next.hash, StorageKey: d.next.root, Publisher: d.next.entry.Publisher,
		Files: d.packed.Manifest.Files, Estimate: network.Estimate{Transactions: []network.Planned{}, Costs: []network.Cost{}}, Warnings: d.skill.Warnings}
	if change != nil {
		plan.Transactions = append(plan.Transactions, network.Planned{What: fmt.Sprintf("add version %d to the team's history", change.Version)})
	}
	return plan, nil
}

func (c *Client) publishInTeam(ctx context.Context, d *draft) (*Published, error) {
	change, err := c.examineInTeam(ctx, d)
	if err == nil && change != nil && d.Review != nil {
		err = d.Review(d.name, d.packed)
	}
	if err != nil {
		return nil, err
	}
	if _, err := c.Conn.Storage().Put(ctx, d.packed.Archive, d.packed.Bytes); err != nil {
		return nil, fmt.Errorf("storing %s: %w", d.name, err)
	}
	state, change, err := c.Conn.Hub.Commit(ctx, func(state *team.State) (*team.Change, error) { return c.changeInTeam(ctx, state, d) })
	if err != nil {
		return nil, err
	}
	c.obeyHere(ctx)
	n := &view{Contracts: network.InTeam(state)}
	if d.next, err = claimInTeam(n, d.name); err != nil {
		return nil, err
	}
	return c.finishPublishing(ctx, n, d, recordInTeam(state, d.next.entry, snapshot.Ref{}).Owner, hashesOf(change))
}

func (c *Client) revokeInTeam(ctx context.Context, ref snapshot.Ref) (*Revocation, error) {
	var record onchain.Record
	_, change, err := c.Conn.Hub.Commit(ctx, func(state *team.State) (*team.Change, error) {
		switch record = recordInTeam(state, onchain.Entry{Name: ref.Name}, ref); {
		case record.Versions == 0:
			return nil, c.Conn.NotPublished(ref.Name)
		case record.Version == 0:
			return nil, snapshot.Refuse(ErrNotFound, "%s is not published; the newest version is %d", ref, record.Versions)
		case ref.IsBare() && record.RevokedThrough < record.Versions:
			return &team.Change{Kind: team.Revoke, Skill: ref.SkillID()}, nil
		case !record.Revoked:
			return &team.Change{Kind: team.Revoke, Skill: ref.SkillID(), Version: record.Version}, nil
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	c.obeyHere(ctx)
	return &Revocation{Name: ref.Name, Version: record.Version, All: ref.IsBare(), Status: StatusRevoked, Transactions: hashesOf(change)}, nil
}

func (c *Client) attestInTeam(ctx context.Context, v Listing, attestation onchain.Attestation, report []byte) (*Badge, error) {
	if _, err := c.Conn.Storage().Put(ctx, report); err != nil {
		return nil, fmt.Errorf("storing the report: %w", err)
	}
	var badge Badge
	_, change, err := c.Conn.Hub.Commit(ctx, func(state *team.State) (*team.Change, error) {
		self, err := c.Conn.Hub.Self(state)
		badge = v.badge(network.AddressOf(self.ID), attestation)
		badge.Member = self.Name
		same := func(b Badge) bool {
			return b.Attester == badge.Attester && b.Verdict == badge.Verdict && b.Report == badge.Report
		}
		if err != nil || slices.ContainsFunc(badgesInTeam(state, v), same) {
			return nil, err
		}
		return &team.Change{Kind: team.Attest, Manifest: v.ManifestHash, Verdict: attestation.Verdict, File: attestation.Report}, nil
	})
	if err != nil {
		return nil, err
	}
	badge.Transactions = hashesOf(change)
	return &badge, nil
}

// hashesOf returns what stands for a job's transactions: its change, if it made one.
func hashesOf(change *team.Change) []storage.Hash {
	if change == nil {
		return []storage.Hash{}
	}
	return []storage.Hash{change.Hash()}
}
