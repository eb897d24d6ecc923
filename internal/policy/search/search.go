// Package search finds what a recursive search would read and print, without
// running it. Call [Walker.Walk] for the files, and [Walker.Shows] for each.
//
// Where it cannot be sure, a file is read and printed.
//
// The searches are grep, rg, ag, ack, git grep, diff, and the hosts' Grep and read_many_files
// tools; what find, fd or "grep -l" hands straight to a program that prints files; and tar, zip,
// and scp or rsync to another host, which take every line. Patterns for names, types, depth, hidden
// files, links, ignore files and git's index count as they do in each program.
//
// An unknown option makes a search read and print every file, and a Grep with no output_mode prints
// lines. A pattern that is known only at run time, or that programs read in different ways, matches
// every line. A folder known only at run time is taken for the current one. Files are judged as they
// are before the call, so what a build in the same line creates is not seen.
package search

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

const (
	// maxSteps bounds the work of one Walker. A step is a name in a folder, or as much other work.
	maxSteps = 3_000_000
	// folderCost is the steps that opening a folder or a file counts for.
	folderCost = 8
	// maxFile is the size of the largest file of secrets, patterns or ignore rules that is read.
	maxFile = 1 << 20
)

var errTooLarge = fmt.Errorf("it searches more than can be checked, which is about %d files; name a smaller folder, or leave some out", maxSteps)

// Walker looks into folders for the searches of one call. It lists each folder once.
type Walker struct {
	// Home is the user's home folder.
	Home string
	// Matters reports whether a file is one to visit. Most are not.
	Matters func(path string) bool

	steps    int
	listings map[string]*listing
	indexes  map[string]*index
	matchers map[*action.Search]*matcher
}

// listing is the names in a folder that a walk needs.
type listing struct {
	files, folders, links []string
	// dotted are all the names that start with a dot.
	dotted []string
}

// File is one that a search reads, or a link that it follows.
type File struct {
	// Path is absolute, and has no link but perhaps its last name.
	Path string
	// Within is its path from the searched folder on.
	Within string
	Link   bool
}

// walk is one search of one folder.
type walk struct {
	*Walker
	action.Files
	// root is the searched folder, with a final slash. Ignore rules go by the paths from there, even through a link.
	root  string
	visit func(File)
	// followed holds where the links that were followed lead.
	followed map[string]bool
}

// Walk visits each file that matters and that a search of a folder would read,
// and each link that it would follow. The folder's path is resolved.
func (w *Walker) Walk(files action.Files, folder string, visit func(File)) error {
	if w.listings == nil {
		w.listings = map[string]*listing{}
	}
	root := strings.TrimSuffix(folder, "/") + "/"
	k := walk{Walker: w, Files: files, root: root, visit: visit, followed: map[string]bool{folder: true}}
	if files.Tracked {
		if x := w.indexOf(root); x != nil {
			return k.tracked(x)
		}
	}
	return k.folder(root, "", k.ignoresAbove())
}

func (w *Walker) spend(steps int) bool {
	w.steps += steps
	return w.steps <= maxSteps
}

// folder walks dir, which is at within in the searched folder. Both end in a slash, unless within is empty.
func (k *walk) folder(dir, within string, rules ignores) error {
	names, err := k.list(dir)
	if err != nil {
		return err
	}
	if !k.spend(1 + (len(names.files)+len(names.folders)+len(names.links))*(1+rules.count()/16)) {
		return errTooLarge
	}
	rules = k.ignoresIn(k.root+within, rules, func(name string) bool { return slices.Contains(names.dotted, name) }, false)
	for _, name := range names.files {
		if k.takes(rules, within, name, false) {
			k.visit(File{Path: dir + name, Within: within + name})
		}
	}
	for _, name := range names.folders {
		if k.takes(rules, within, name, true) {
			if err := k.folder(dir+name+"/", within+name+"/", rules); err != nil {
				return err
			}
		}
	}
	for _, name := range names.links {
		if err := k.link(rules, dir, within, name); err != nil {
			return err
		}
	}
	return nil
}

func (k *walk) link(rules ignores, dir, within, name string) error {
	if !k.Follows || !k.spend(folderCost) {
		return nil
	}
	target, _ := paths.Resolve("/", dir+name, false) // a link that cannot be resolved leads the search nowhere
	if !target.Exists || !k.takes(rules, within, name, target.IsDir) {
		return nil
	}
	k.visit(File{Path: dir + name, Within: within + name, Link: true})
	if !target.IsDir || k.followed[target.Path] {
		return nil
	}
	k.followed[target.Path] = true
	return k.folder(strings.TrimSuffix(target.Path, "/")+"/", within+name+"/", rules)
}

// takes reports whether the search reads a file, or enters a folder.
func (k *walk) takes(rules ignores, within, name string, folder bool) bool {
	if k.Picks != nil {
		if pick := k.Picks(within+name, folder); pick != action.Undecided {
			return pick == action.Take
		}
	}
	named, ignored := rules.match(k.root+within+name, folder)
	switch {
	case ignored:
		return false
	case k.OfType != nil && !folder:
		return k.OfType(name)
	}
	return named || !k.SkipsHidden || name[0] != '.'
}

func (w *Walker) list(dir string) (*listing, error) {
	names := w.listings[dir]
	if names != nil {
		return names, nil
	}
	names = &listing{}
	w.listings[dir] = names
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) { // where the search finds nothing either
		return nil, fmt.Errorf("what it searches cannot be listed: %w", err)
	}
	if !w.spend(folderCost + len(entries)) {
		return nil, errTooLarge
	}
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' {
			names.dotted = append(names.dotted, name)
		}
		switch kind := entry.Type(); {
		case kind.IsDir():
			names.folders = append(names.folders, name)
		case kind&fs.ModeSymlink != 0:
			names.links = append(names.links, name)
		case kind.IsRegular() && w.Matters(dir+name):
			names.files = append(names.files, name)
		}
	}
	return names, nil
}

// read is [checkout.ReadFile], and counts the work.
func (w *Walker) read(name string, limit int64) (string, bool) {
	text, ok := checkout.ReadFile(name, limit)
	return text, ok && w.spend(folderCost+len(text)/1024)
}
