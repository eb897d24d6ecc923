package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// Meant returns what a word names in a list: the skill in that folder, or else those with that id or
// full name. Those in the workspace hide those of the user, and these hide any in other projects.
func Meant(list []*Present, place policy.Place, word string) []*Present {
	dir, _ := skills.RealPath(word) // one that cannot be read is nobody's
	workspace, _ := filepath.EvalSymlinks(place.Workspace)
	named := keep(list, func(p *Present) bool {
		if snapshot.IsFolder(word) {
			return p.Folder == dir
		}
		return word == p.SkillID || word == p.record.Name || word == filepath.Base(p.Folder) && !p.IsPlugin
	})
	here := keep(named, func(p *Present) bool { return p.IsHere(place) })
	for _, nearest := range [][]*Present{keep(here, func(p *Present) bool { return paths.Within(p.Folder, workspace) }), here} {
		if len(nearest) > 0 {
			return nearest
		}
	}
	return named
}

func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// IsHere reports whether a host would load it in a place, or it is in the project there. The user's home is no project.
func (p *Present) IsHere(place policy.Place) bool {
	workspace, err := filepath.EvalSymlinks(place.Workspace)
	home, _ := filepath.EvalSymlinks(place.Home) // there may be none
	return len(p.Hosts) > 0 || err == nil && paths.Within(p.Folder, workspace) && !paths.Within(home, workspace)
}

// IsAdopted reports whether it is pinned to a version that the user has adopted, or added from a source.
func (p *Present) IsAdopted() bool { return snapshot.IsAdopted(p.record.Name) }

// WasAdopted is [Present.IsAdopted], and also holds for a plugin's new version in a new folder.
func (p *Present) WasAdopted() bool {
	return p.IsAdopted() || p.followsAdopted
}

// ToUpdate returns the adopted skills that a word means, and whether it may be a published one, or be one too.
func ToUpdate(c *registry.Client, list []*Present, place policy.Place, word string) (adopted []*Present, published bool, _ error) {
	meant := Meant(list, place, word)
	adopted = keep(meant, (*Present).WasAdopted)
	ref, err := c.ParseRef(word)
	switch {
	case len(meant) == 0 && (err != nil || !snapshot.IsAdopted(ref.Name)):
		return nil, true, nil
	case len(meant) == 0:
		return nil, false, fmt.Errorf("%.200q is in no folder that is pinned; give the id alone, or install it again with `clawguard add`", word)
	case err == nil && !snapshot.IsAdopted(ref.Name) && c.Conn.Snapshots.Knows(ref.Name):
		return adopted, true, nil
	case len(adopted) > 0:
		return adopted, false, nil
	case meant[0].AwaitsAdd():
		return nil, false, fmt.Errorf("%s is in %s, but you have not agreed to it yet; run `clawguard add` in %s, and then this again", meant[0].Folder, skills.LockFile, filepath.Dir(meant[0].Lock))
	case meant[0].record.Name != "" || snapshot.IsFolder(word) && isAuthors(c, meant[0].Folder):
		return nil, true, nil
	}
	return nil, false, fmt.Errorf("%s is not pinned, so there is nothing to compare with; `clawguard adopt` pins it", meant[0].Folder)
}

// isAuthors reports whether a folder stands for a published name that this home knows.
func isAuthors(c *registry.Client, dir string) bool {
	ref, err := compare.StandsFor(c, dir)
	return err == nil && c.Conn.Snapshots.Knows(ref.Name)
}

// SharesPluginWith reports whether the two are in one plugin, or one is the other's.
func (p *Present) SharesPluginWith(other *discover.Item) bool {
	return wholeOf(p.found) == wholeOf(other)
}

func wholeOf(item *discover.Item) *discover.Item { return cmp.Or(item.Plugin, item) }

// HostOwns reports whether its folder is for a host to replace or delete: a plugin, a part of one, or a skill that ships with the host.
func (p *Present) HostOwns() bool { return p.IsPlugin || p.found.Plugin != nil || p.Bundled }

// WithMembers adds to some of a list the skills of their plugins, and the plugins of their skills.
func WithMembers(list, chosen []*Present) []*Present {
	wholes := map[*discover.Item]bool{}
	for _, p := range chosen {
		wholes[wholeOf(p.found)] = true
	}
	return keep(list, func(p *Present) bool { return wholes[wholeOf(p.found)] })
}

// SplitChanged returns those of a list whose files have changed since they were adopted, and the other adopted ones.
func SplitChanged(c *registry.Client, list []*Present) (changed []*discover.Item, whole []*Present) {
	list = slices.DeleteFunc(slices.Clone(list), isWorkCopy)
	for _, p := range list {
		if p.IsAdopted() && (!hosts.Exists(p.Folder) || editIn(c, p.record) == "") {
			whole = append(whole, p)
		} else if p.WasAdopted() {
			changed = append(changed, p.found)
		}
	}
	for _, p := range list { // a skill that a plugin's new version brings
		if p.record.Name == "" && slices.Contains(changed, p.found.Plugin) {
			changed = set.Add(changed, p.found)
		}
	}
	return changed, whole
}

// isLinkTo reports whether a path is a link that leads to a real folder.
func isLinkTo(link, dir string) bool {
	info, err := os.Lstat(link)
	if err != nil || info.Mode().IsRegular() || info.IsDir() {
		return false
	}
	target, err := filepath.EvalSymlinks(link)
	return err == nil && target == dir
}
