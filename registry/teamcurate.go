package registry

import (
	"context"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// curatedDraft has no author's folder, as the files are somebody else's.
func curatedDraft(p Publication) *draft {
	about := &manifest.Skill{}
	if read, err := manifest.Read(p.Dir, ""); err == nil { // a plugin has no SKILL.md
		about.Description, about.URL = read.Description, read.URL
	}
	return &draft{Publication: p, name: p.Curated.Manifest.SkillID + "." + team.Parent, skill: about, packed: p.Curated, ref: storage.RefOf(p.Curated.Bytes)}
}

// describeFiles completes the change that publishes a draft with what homes need to know copies of its files.
func (c *Client) describeFiles(ctx context.Context, state *team.State, d *draft, change *team.Change) error {
	files, err := d.packed.Manifest.Unpack(d.packed.Archive)
	if err != nil {
		return err
	}
	change.Fingerprint = skill.Fingerprint(files)
	if versions := state.Skills[change.Skill].Versions; change.Curated && len(versions) > 0 {
		return c.mayFollow(ctx, d, versions[len(versions)-1])
	}
	return nil
}

// mayFollow keeps a curated skill from becoming the next version of another that only has its id.
func (c *Client) mayFollow(ctx context.Context, d *draft, last team.Version) error {
	if !last.Curated {
		return fmt.Errorf("%s is the team's own skill, published by %s, and cannot be curated; give these files another id with --name or, if they are its next version, publish them with --ens %[1]s",
			d.name, last.By)
	} else if d.ID != "" {
		return nil
	}
	m, _, err := c.loadManifest(ctx, Listing{Name: d.name, Version: last.Version, ManifestHash: last.File.SHA256, StorageKey: last.File.Root, ManifestSize: last.File.Size})
	if err != nil || m.Origin == nil {
		return err
	}
	if was, is := m.Origin, d.packed.Manifest.Origin; was.Plugin != is.Plugin || was.Source != "" && is.Source != "" && was.Source != is.Source {
		return fmt.Errorf("the team's %s may be another skill, as it came from %q and this one from %q; give --name with another id or, to make this its next version, --name %s",
			d.name, was.Source, is.Source, last.Skill)
	}
	return nil
}

// RevokeFiles has every home of the team deny a skill or plugin with these files, for good, though they were never
// published. Only their paths, sizes and hashes are sent. The id is for messages. Only an admin may do it.
func (c *Client) RevokeFiles(ctx context.Context, id string, files []manifest.Content) (*Revocation, error) {
	c = c.team
	list, err := snapshot.EncodeBlocked(files)
	if err != nil {
		return nil, err
	}
	block := team.Change{Kind: team.Block, Skill: id, File: storage.RefOf(list), Fingerprint: skill.Fingerprint(files)}
	_, change, err := c.Conn.Hub.Commit(ctx, func(state *team.State) (*team.Change, error) {
		if err := c.Conn.Hub.Try(state, &block); err != nil {
			return nil, err
		}
		// It is stored each time, which restores a list that the hub has lost.
		if _, err := c.Conn.Storage().Put(ctx, list); err != nil {
			return nil, fmt.Errorf("storing the list of files: %w", err)
		}
		if slices.ContainsFunc(state.Blocked, func(earlier *team.Change) bool { return earlier.File == block.File }) {
			return nil, nil
		}
		return &block, nil
	})
	if err != nil {
		return nil, err
	}
	c.obeyHere(ctx)
	return &Revocation{Name: id, Status: StatusRevoked, Transactions: hashesOf(change)}, nil
}

// obeyHere has this home's guards obey, at once, the change that it has just made.
func (c *Client) obeyHere(ctx context.Context) {
	_ = c.takeUpKnown(ctx, true) // the change stands, and their next look tries again
}
