package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// Curating is adopting for a whole team: an admin publishes the files that they have adopted, with the team's grants.

// Curation is an adopted skill or plugin, and what the team would get.
type Curation struct {
	// Folder has no link in it.
	Folder  string
	Package *manifest.Package
	// Reach says what its grants allow, in phrases that finish "It may …".
	Reach []string
}

// CurateOptions may each be empty.
type CurateOptions struct {
	// ID replaces the skill's or plugin's own.
	ID string
	// Grants, with the Project grant, replace all that the admin has allowed it.
	Grants []string
}

// ToCurate returns the folder of the adopted or curated skill or plugin that a word means, or "" if it means none.
func ToCurate(c *registry.Client, place policy.Place, word string) (string, error) {
	if _, err := os.Stat(word); err == nil || !manifest.ValidLabel(word) {
		dir, _ := skills.RealPath(word) // publishing reports a folder that cannot be read
		if loaded := resolverOf(c).Load(dir); err == nil && mayBeCurated(&loaded) {
			return dir, nil
		}
		return "", nil
	}
	list, err := Identified(c, discover.Search(place))
	meant := Meant(keep(list, func(p *Present) bool { return mayBeCurated(&p.loaded) }), place, word)
	if plugins := keep(meant, func(p *Present) bool { return p.IsPlugin }); len(plugins) > 0 {
		meant = plugins
	}
	if len(meant) == 0 {
		return "", err
	}
	if i := slices.IndexFunc(meant, func(p *Present) bool { return p.loaded.Hash != meant[0].loaded.Hash }); i >= 0 {
		return "", fmt.Errorf("different skills are called %s; give the folder of one: %s, %s", word, meant[0].Folder, meant[i].Folder)
	}
	return meant[0].Folder, nil
}

func mayBeCurated(l *skills.Loaded) bool { return l.Curated || snapshot.IsAdopted(l.Name) }

func resolverOf(c *registry.Client) *skills.Resolver {
	return skills.NewResolver(skills.Config{Settings: c.Conn.Settings, Refresher: c})
}

// ProposeCurations reads a folder from [ToCurate], and changes nothing. A plugin comes with each of its skills that is
// adopted. Many plugins have a skill of their own name, or of another plugin's skill, so those get the id PLUGIN-SKILL.
func ProposeCurations(ctx context.Context, c *registry.Client, found *discover.Found, dir string, opts CurateOptions) (curations []*Curation, _ error) {
	if i := slices.IndexFunc(opts.Grants, reserved.ForUser); i >= 0 {
		return nil, fmt.Errorf("--grant %s: only each member can give that, with `clawguard grant`", opts.Grants[i])
	} else if opts.ID != "" && !manifest.ValidLabel(opts.ID) {
		return nil, fmt.Errorf("--name %.80q is not a valid id: use 1 to 63 of a-z, 0-9 and -", opts.ID)
	}
	resolver := resolverOf(c)
	defer resolver.Close()
	resolver.CheckPluginsOnce()
	top := resolver.Load(dir)
	id := snapshot.Ref{Name: top.Name}.SkillID()
	if top.Plugin != nil && !top.Curated {
		id = idInPlugin(snapshot.Ref{Name: top.Plugin.Name}.SkillID(), top.ID)
	}
	id = cmp.Or(opts.ID, id)
	whole, err := proposeCuration(ctx, c, resolver, &top, id, opts.Grants)
	if err != nil || !snapshot.IsPlugin(whole.Package.Manifest) {
		return []*Curation{whole}, err
	}
	curations = append(curations, whole)
	for _, item := range found.Under(dir) {
		part := resolver.Load(item.Dir)
		if item.Dir == dir || !mayBeCurated(&part) {
			continue
		}
		one, err := proposeCuration(ctx, c, resolver, &part, idInPlugin(id, part.GrantID()), opts.Grants)
		if err != nil {
			return nil, err
		}
		curations = append(curations, one)
	}
	return curations, nil
}

// idInPlugin does not repeat the plugin's id for a skill that has been curated with it.
func idInPlugin(plugin, skill string) string {
	return snapshot.IDFor(plugin + "-" + strings.TrimPrefix(skill, plugin+"-"))
}

func proposeCuration(ctx context.Context, c *registry.Client, resolver *skills.Resolver, l *skills.Loaded, id string, given []string) (*Curation, error) {
	pinned, err := c.Conn.Snapshots.Manifest(l.Hash)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", l.Dir, err, snapshot.AdoptAgain(l.Name))
	}
	declaration, err := teamsGrants(grants.Store{Home: c.Conn.Settings.Home}, l, pinned.Declaration, given)
	if err != nil {
		return nil, err
	}
	read, err := skills.Undeclared(l.Dir, id)
	if err != nil {
		return nil, err
	}
	packed, err := read.PackCopy(*cmp.Or(pinned.Origin, &manifest.Origin{}), func([]manifest.Content) (*manifest.Declaration, error) {
		return declaration, policy.Validate(id, declaration)
	}, policy.SecretPaths()...)
	// This comes after the packing, so that only the files which the admin agreed to are sent.
	if err = cmp.Or(resolver.Resolve(ctx, l).Err, err); err != nil {
		return nil, fmt.Errorf("%s cannot be curated: %w", id, err)
	}
	return &Curation{Folder: l.Dir, Package: packed, Reach: reachOf(policy.EntriesOf(&packed.Manifest.Declaration))}, nil
}

// teamsGrants returns what a skill is held to in this home, or else the given grants. Every block and limit stays.
func teamsGrants(store grants.Store, l *skills.Loaded, d manifest.Declaration, given []string) (*manifest.Declaration, error) {
	version, err := l.Version()
	if err != nil {
		return nil, err
	}
	versions, err := store.Versions(version.ID)
	if err != nil {
		return nil, err
	}
	own := grants.Find(versions, version)
	d.BlockedTools = set.Add(slices.Clone(d.BlockedTools), own.Block...)
	if given != nil {
		return &manifest.Declaration{AllowedTools: set.Add([]string{manifest.Project}, given...), BlockedTools: d.BlockedTools, Constraints: d.Constraints}, nil
	}
	withdrawn, err := store.Withdrawn(l.Name)
	isWithdrawn := func(entry string) bool { return slices.Contains(withdrawn, entry) }
	d.AllowedTools = policy.Without(d.AllowedTools, withdrawn)
	if kept := keep(policy.EntriesOf(&d), isWithdrawn); len(kept) > 0 {
		return nil, fmt.Errorf("you have taken back %s from %s, which its own declaration still lists; give the team's grants with --grant", kept[0], l.ID)
	}
	d.AllowedTools = set.Add(d.AllowedTools, slices.DeleteFunc(slices.Clone(own.Allow), reserved.ForUser)...)
	return &d, err
}

// takeTeamsWord refuses files that the team has revoked, and reports whether it has curated them, so that there is nothing to ask.
func (a *Adoption) takeTeamsWord(c *registry.Client, resolver *skills.Resolver) (curated bool, _ error) {
	if index, err := c.Conn.Snapshots.KnownIndex(); err != nil || len(index.Parts) == 0 {
		return false, err
	}
	l := resolver.Load(a.Folder)
	if l.Revoked != "" {
		return false, snapshot.Refuse(snapshot.ErrRevoked, "%s: %s", a.SkillID, l.Revoked)
	} else if !l.Curated || a.Commit != "" { // fetched files get a record of their source, from which they are updated
		return false, nil
	}
	m, err := c.Conn.Snapshots.Manifest(l.Hash)
	if err != nil {
		return false, err
	}
	confirmed, _ := c.Conn.Snapshots.Read(snapshot.Ref{Name: l.Name, Hash: l.Hash}) // it only gives the version's number
	a.Name, a.Version, a.ManifestHash, a.Pinned = l.Name, confirmed.Version, l.Hash, true
	a.Grants, a.Reach = m.AllowedTools, reachOf(policy.EntriesOf(&m.Declaration))
	a.listing = &registry.Listing{Name: a.Name, Version: a.Version, ManifestHash: a.ManifestHash}
	return true, nil
}
