// Package discover finds the skills and plugins that the hosts would load, and reads in other
// installers' records where each came from. Call [Search].
//
// Those records may be a stranger's, in a checkout or in the skill itself. They only ever add
// a source to what the search has found: they hide nothing, vouch for no commit, and have no say
// in the name that a skill is adopted under.
package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// Item is a skill, or a whole plugin if its Origin names one.
type Item struct {
	// Dir is its folder, and has no link in it.
	Dir string
	// Hosts are the names of those that would load it.
	Hosts []string
	// Origin has no Commit. A Source that cannot be fetched is in words, such as "plugin kit@shop".
	Origin manifest.Origin
	// Lineage is the same for all its versions, and for nothing else. It is Dir, unless each version gets a new folder.
	Lineage string
	// Upstream is where a plugin, or its marketplace, came from.
	Upstream string
	// Plugin is the one that holds this skill, if one does.
	Plugin *Item
	// Bundled says that it ships with its host.
	Bundled bool
}

// IsPlugin reports whether the item is a whole plugin.
func (i *Item) IsPlugin() bool { return i.Origin.Plugin != "" }

// Found is the result of a search. It is not safe for concurrent use.
type Found struct {
	// Items has each real folder once, with a plugin before its skills.
	Items []*Item
	// Files are the skills that are one Markdown file, which is their Dir. They are guarded, but cannot be pinned.
	Files []*Item

	byDir   map[string]*Item
	records records
	// plugins and unloaded are what the hosts' own records say of real folders.
	plugins  map[string]hosts.InstalledPlugin
	unloaded map[string]bool
}

func newFound(home string) *Found {
	return &Found{byDir: map[string]*Item{}, records: newRecords(home), plugins: map[string]hosts.InstalledPlugin{}, unloaded: map[string]bool{}}
}

// Search finds all that any host would load in a place. What cannot be read, no host can load.
func Search(place policy.Place) *Found {
	f := newFound(place.Home)
	for _, host := range all.Hosts {
		site := describe.SiteAt(host, place)
		roots := site.AllRoots()
		w := f.newWalk(host.PluginMarks)
		for _, root := range append(f.readHostRecords(host, roots), roots...) {
			w.search(root, true)
		}
		for _, item := range w.items {
			item.Hosts = set.Add(item.Hosts, host.Name)
			item.Bundled = item.Bundled || host.BundledRoots != nil && site.ShipsWithHost(item.Dir)
		}
		if host.FileSkills {
			f.addFiles(site, roots)
		}
	}
	f.Items = inOrder(f.Items)
	return f
}

// addFiles adds the skills of one file that lie in a host's roots.
func (f *Found) addFiles(site *describe.Site, roots []string) {
	for _, root := range roots {
		dir, _ := filepath.EvalSymlinks(root) // most roots do not exist
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() || !site.IsFileSkill(filepath.Join(root, entry.Name())) {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			if f.byDir[file] == nil {
				f.byDir[file] = &Item{Dir: file, Lineage: file}
				f.Files = append(f.Files, f.byDir[file])
			}
			f.byDir[file].Hosts = set.Add(f.byDir[file].Hosts, site.Host.Name)
		}
	}
}

// readHostRecords notes what a host has installed in its roots, and returns those plugins' folders.
func (f *Found) readHostRecords(host *hosts.Host, roots []string) (dirs []string) {
	if host.InstalledPlugins == nil {
		return nil
	}
	for _, root := range roots {
		plugins, unloaded := host.InstalledPlugins(root)
		for _, plugin := range plugins {
			if dir, err := filepath.EvalSymlinks(plugin.Dir); err == nil {
				f.plugins[dir], dirs = plugin, append(dirs, dir)
			}
		}
		for _, dir := range unloaded {
			f.unloaded[dir] = true
		}
	}
	return dirs
}

// Under returns the skill in a folder, or the plugin with its skills, or else all that is below it,
// whether or not a host would load them.
func (f *Found) Under(dir string) []*Item {
	var marks []string
	for _, host := range all.Hosts {
		marks = set.Add(marks, host.PluginMarks...)
	}
	w := f.newWalk(marks)
	if dir, err := filepath.Abs(dir); err == nil {
		w.search(dir, false)
	}
	return inOrder(w.items)
}

// Damaged names each lock file that could not be read.
func (f *Found) Damaged() []error { return f.records.damaged }

// SkillsBelow returns the skills that [Found.Under] finds in a folder, and none if that is itself a skill.
func SkillsBelow(dir string) []*Item {
	if holdsSkillFile(dir) {
		return nil
	}
	home, _ := os.UserHomeDir() // without it, fewer sources are known
	return slices.DeleteFunc(newFound(home).Under(dir), func(item *Item) bool { return item.IsPlugin() && !holdsSkillFile(item.Dir) })
}

func holdsSkillFile(dir string) bool {
	entries, _ := os.ReadDir(dir) // whoever reads the skill reports that
	return slices.ContainsFunc(entries, marksSkill)
}

// IsLeftOver reports whether a folder is in one that a host no longer loads, such as a plugin's last version.
func (f *Found) IsLeftOver(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, installed := f.plugins[dir]; installed || f.unloaded[dir] {
			return !installed
		}
	}
	return false
}

func inOrder(items []*Item) []*Item {
	key := func(item *Item) string { return strings.ReplaceAll(item.Dir, string(filepath.Separator), "\x00") }
	return slices.SortedFunc(slices.Values(items), func(a, b *Item) int { return strings.Compare(key(a), key(b)) })
}

// walk is one host's search, which visits each real folder once.
type walk struct {
	*Found
	marks   []string
	visited map[string]bool
	items   []*Item
}

func (f *Found) newWalk(marks []string) *walk {
	return &walk{Found: f, marks: marks, visited: map[string]bool{}}
}

// folder is one that waits to be searched.
type folder struct {
	// path is how the host gets to it, and dir is that without links.
	path, dir string
	depth     int
	plugin    *Item
}

// search goes through a folder, nearest first. A SKILL.md hides all below it, unless it is in
// one of a host's roots, or at the top of a plugin.
func (w *walk) search(top string, isRoot bool) {
	dir, err := filepath.EvalSymlinks(top)
	if err != nil { // most roots do not exist
		return
	}
	queue := []folder{{path: top, dir: dir}}
	for i := 0; i < min(len(queue), hosts.MaxSearched); i++ {
		at := queue[i]
		_, isPlugin := w.plugins[at.dir]
		if w.visited[at.dir] || w.unloaded[at.path] && !isPlugin && (isRoot || i > 0) {
			continue
		}
		w.visited[at.dir] = true
		entries, _ := os.ReadDir(at.dir) // the host cannot read it either
		if mark := w.markIn(at.dir, entries); at.plugin == nil && (isPlugin || mark != "") {
			at.plugin = w.add(at.dir, func() *Item { return w.describePlugin(at.dir, mark) })
		} else if slices.ContainsFunc(entries, marksSkill) {
			w.add(at.dir, func() *Item { return w.describeSkill(at) })
			if i > 0 || !isRoot {
				continue
			}
		}
		queue = append(queue, at.subfolders(entries)...)
	}
}

// marksSkill reports whether a host would take a folder with this entry for a skill.
func marksSkill(entry fs.DirEntry) bool {
	return filename.OpensAsSkillFile(entry.Name()) && !entry.IsDir()
}

// markIn returns the file that makes a folder a plugin, or "".
func (w *walk) markIn(dir string, entries []fs.DirEntry) string {
	for _, mark := range w.marks {
		top, _, _ := strings.Cut(mark, "/")
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == top }) && hosts.Exists(filepath.Join(dir, mark)) {
			return filepath.Join(dir, mark)
		}
	}
	return ""
}

func (at folder) subfolders(entries []fs.DirEntry) (below []folder) {
	for _, entry := range entries {
		if entry.Type().IsRegular() || !describe.MayHoldSkills(entry) || at.depth == describe.MaxSkillDepth {
			continue
		}
		next := folder{filepath.Join(at.path, entry.Name()), filepath.Join(at.dir, entry.Name()), at.depth + 1, at.plugin}
		if !entry.IsDir() {
			var err error
			if next.dir, err = filepath.EvalSymlinks(next.dir); err != nil {
				continue
			}
		}
		below = append(below, next)
	}
	return below
}

// add describes a folder the first time that any walk finds it.
func (w *walk) add(dir string, describe func() *Item) *Item {
	item := w.byDir[dir]
	if item == nil {
		item = describe()
		w.byDir[dir], w.Items = item, append(w.Items, item)
	}
	w.items = append(w.items, item)
	return item
}
