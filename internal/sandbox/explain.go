package sandbox

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/internal/scratch"
)

// Place says what a command may do with a file, or with a folder and what it holds.
type Place struct {
	// Access is read, write, read-write or hidden. It is private for the skill's own folders,
	// and own-files for a temporary folder in which the skill may use only what it has made.
	Access, Path string
}

// Places lists the paths at which the command's access changes. A rule that matches in
// any folder, such as the protection of dotenv files, applies within them all.
func (p *Plan) Places() (places []Place) {
	a := newAccess(p, p.rules)
	names := slices.Concat(slices.Collect(maps.Keys(p.mounts)), p.outline.Workspaces, roots(slices.Concat(p.outline.Grants[:]...)))
	for _, root := range roots(p.outline.Refused) {
		if _, exists := typeOf(root); exists && root != "/" && p.mounted(root) >= stage.ReadOnly {
			names = append(names, root)
		}
	}
	slices.Sort(names)
	listed := map[string]string{"/": "hidden"}
	for _, name := range slices.Compact(names) {
		above := name
		for listed[above] == "" {
			above = path.Dir(above)
		}
		if access := a.describe(name); access != "" && access != listed[above] {
			listed[name] = access
			places = append(places, Place{access, name})
		}
	}
	return places
}

// describe returns the access to a path, or "" if it is a link.
func (a *access) describe(name string) string {
	file := supervisor.File{Path: name}
	switch kind, exists := typeOf(name); {
	case slices.Contains(a.plan.Own, name):
		return "private"
	case kind == fs.ModeSymlink:
		return ""
	case scratch.IsShared(name) && !a.write(supervisor.File{Path: name, Mode: fs.ModeDir}).granted():
		return "own-files"
	case kind.IsDir() || !exists:
		file.Path = path.Join(name, "any")
	}
	switch read, write := a.read(file).granted(), a.write(file).granted(); {
	case read && write:
		return "read-write"
	case read:
		return "read"
	case write:
		return "write"
	}
	return "hidden"
}
