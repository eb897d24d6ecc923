package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/limits"
)

func (m member) isLink() bool { return m.info.Mode()&fs.ModeSymlink != 0 }

func (f *folder) sortMembers() {
	slices.SortFunc(f.members, func(a, b member) int { return strings.Compare(a.path, b.path) })
}

// search returns where a path is, or would be, among the sorted members.
func (f *folder) search(p string) (i int, found bool) {
	return slices.BinarySearchFunc(f.members, p, func(m member, p string) int { return strings.Compare(m.path, p) })
}

// followLinks sorts the members, and lets a link stand for a copy of the members that it leads to.
// It stands for nothing else: otherwise it would publish a file that was left out.
func (f *folder) followLinks() error {
	f.sortMembers()
	folderLinks := map[string]string{}
	for i := range f.members {
		m := &f.members[i]
		if !m.isLink() {
			if !m.info.Mode().IsRegular() && m.fault == nil {
				m.fault = errors.New("a device, pipe or socket cannot be published")
			}
			continue
		}
		// The root refuses what leaves it, and an absolute link wherever it leads.
		info, err := f.root.Stat(m.path)
		if err != nil {
			m.fault = errors.New("the link is broken, absolute, or leaves the skill's folder; put a copy of its target in its place")
			continue
		}
		target, _ := filepath.EvalSymlinks(filepath.Join(f.root.Name(), m.path))
		target, _ = filepath.Rel(f.root.Name(), target)
		if _, listed := f.search(filepath.ToSlash(target)); listed && info.Mode().IsRegular() {
			m.info = info
			continue
		}
		m.fault = errors.New("a link must lead to a file that is pinned too, or to a folder of such files that holds no link to a folder")
		if info.IsDir() {
			folderLinks[m.path] = filepath.ToSlash(target)
		}
	}
	return f.copyFolders(folderLinks)
}

// copyFolders replaces each link with the members in its target. If there are none, or one
// is such a link too, and so may lead round in a circle, the link stays with its fault.
func (f *folder) copyFolders(targets map[string]string) error {
	if len(targets) == 0 {
		return nil
	}
	var members []member
	for _, m := range f.members {
		target, isFolderLink := targets[m.path]
		if !isFolderLink {
			members = append(members, m)
			continue
		}
		first, _ := f.search(target + "/")
		end, _ := f.search(target + string('/'+1))
		if f.visits += end - first; f.visits > limits.MaxFolderVisits {
			return f.problem(m.path, fmt.Errorf("links to folders take the skill far past the limit of %d files", limits.MaxFiles))
		}
		inside := f.members[first:end]
		if len(inside) == 0 || slices.ContainsFunc(inside, func(in member) bool { return targets[in.path] != "" }) {
			members = append(members, m)
			continue
		}
		for _, in := range inside {
			in.path = m.path + in.path[len(target):]
			members = append(members, in)
		}
	}
	f.members = members
	f.sortMembers()
	return nil
}
