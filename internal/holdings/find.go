package holdings

import (
	"maps"
	"slices"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// finder gathers versions by the numbers of the changes that published them.
type finder struct {
	*network.Conn
	state              *team.State
	installed, inForce map[int]bool
}

// find reads local files only.
func find(conn *network.Conn, state *team.State) (held hubclient.Holdings, _ error) {
	f := finder{Conn: conn, state: state, installed: map[int]bool{}, inForce: map[int]bool{}}
	if err := f.findInstalled(); err != nil {
		return held, err
	}
	f.findInForce()
	if ref, _, err := conn.Hub.Home.Policy(); err == nil { // without its copy, the machine has no version
		held.Policy = ref.Version
	}
	maps.DeleteFunc(f.inForce, func(number int, _ bool) bool { return f.installed[number] })
	installed, inForce := slices.Sorted(maps.Keys(f.installed)), slices.Sorted(maps.Keys(f.inForce))
	held.Installed = installed[:min(len(installed), hubclient.MaxHeld)]
	held.InForce = inForce[:min(len(inForce), hubclient.MaxHeld-len(held.Installed))]
	held.Partial = held.Len() < len(installed)+len(inForce)
	return held, nil
}

// version returns the team's version that has a name and a manifest, if there is one.
func (f finder) version(name string, manifest storage.Hash) (_ team.Version, found bool) {
	published := f.state.Skills[snapshot.Ref{Name: name}.SkillID()]
	if number := published.VersionWith(manifest); number != 0 && team.IsSkill(name) {
		return published.Versions[number-1], true
	}
	return team.Version{}, false
}

// findInstalled asks of each folder what the team says of its files, and else what the home has recorded of it.
func (f finder) findInstalled() error {
	installs, err := f.Snapshots.Installs()
	if err != nil {
		return err
	}
	folders, err := f.copies()
	if err != nil {
		return err
	}
	for _, in := range snapshot.OnDisk(installs) {
		folders[in.Dir] = in
	}
	resolver := skill.NewResolver(skill.Config{Settings: f.Settings})
	defer resolver.Close()
	for dir, in := range folders {
		if in.Linked {
			continue
		}
		if known, found, err := resolver.TeamVersionIn(dir); err != nil {
			return err
		} else if found {
			in.Name, in.Hash = known.Ref().Name, known.File
		}
		if v, found := f.version(in.Name, in.Hash); found {
			f.installed[v.Number] = true
		}
	}
	return nil
}

// copies returns the folders in which another installer may have put a version that the team has curated or revoked.
// They are those that hosts load in any project, so that the answer does not depend on where it is asked.
func (f finder) copies() (map[string]snapshot.Install, error) {
	folders := map[string]snapshot.Install{}
	if index, err := f.Snapshots.KnownIndex(); err != nil || len(index.Parts) == 0 {
		return folders, err
	}
	place, err := policy.PlaceAt(f.Hub.Home.File(), string(f.Settings.Home))
	if err != nil {
		return nil, err
	}
	for _, item := range discover.Search(place).Items {
		folders[item.Dir] = snapshot.Install{}
	}
	return folders, nil
}

// findInForce finds the unrevoked versions that a chat has active, or that a guard has last run by their names.
func (f finder) findInForce() {
	add := func(name string, manifest storage.Hash) {
		if v, found := f.version(name, manifest); found && v.RevokedBy == "" {
			f.inForce[v.Number] = true
		}
	}
	sessions, _ := session.Files{Home: f.Settings.Home}.List() // nothing runs in one that is damaged
	for _, chat := range sessions {
		for _, active := range chat.Skills {
			add(active.Name, active.Hash)
			if active.Plugin != nil {
				add(active.Plugin.Name, active.Plugin.Hash)
			}
		}
	}
	for id := range f.state.Skills {
		ref := snapshot.Ref{Name: id + "." + team.Parent}
		if last, err := f.Snapshots.Read(ref); err == nil && last.Refusal == nil {
			add(ref.Name, last.Hash)
		}
	}
}
