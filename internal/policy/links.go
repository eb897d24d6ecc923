package policy

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// The search for links goes to the nearest folders first, and stops at these limits.
const (
	// maxProtectedFolders is how many folders are listed for one protected path.
	maxProtectedFolders = 128
	// maxWorkspaceFolders is how many of a workspace's folders are searched for protected names.
	maxWorkspaceFolders = 32
	// maxProtectedLinks is how many links are followed for one protected path.
	maxProtectedLinks = 1024
	// maxFolderEntries is how many names are read from one folder.
	maxFolderEntries = 2048
)

var (
	// bulkFolders hold many files that programs made, and no links that people did.
	bulkFolders = []string{"node_modules", ".git", "objects", "cache", "logs", "marketplaces", "venv", ".venv", "virtenv"}
	// guardStores are the like in the guard's home.
	guardStores = []string{"sessions", "tickets", "needs", "storage", "snapshots", "manifests", "pins", "installs", "locks", "audit", "caches"}
	// systemFolders hold programs and devices, which a link to them does not make private.
	systemFolders = []string{"/dev", "/proc", "/bin", "/lib", "/usr/bin", "/usr/lib", "/usr/share"}
)

// linkSearch finds the links at and in protected paths, and protects where they lead.
type linkSearch struct {
	*protections
	base paths.Base
	// readable are links whose targets may be read, wherever they lie.
	readable []string
	// listings and types are what the disk has answered so far.
	listings map[string][]fs.DirEntry
	types    map[string]fs.FileMode
	// dotted is what dotNames has returned.
	dotted []string
	found  *protectedPaths
}

// place is a folder, and the rest of a protected pattern from there.
type place struct {
	dir  string
	rest []string
	// exact says that no wildcard has led here.
	exact bool
}

// searchLinks sets up the two searches. The links among the policy's files lead to what may be read.
func (p *protections) searchLinks(base paths.Base, policyFiles []string) {
	s := &linkSearch{protections: p, base: base}
	p.linkedForReads = sync.OnceValue(func() *protectedPaths {
		s.start(policyFiles)
		return s.followAll(false)
	})
	first := p.linkedForReads
	p.linkedForWrites = sync.OnceValue(func() *protectedPaths {
		first() // they share what the disk has answered
		return s.followAll(true)
	})
}

func (s *linkSearch) start(policyFiles []string) {
	s.listings, s.types = map[string][]fs.DirEntry{}, map[string]fs.FileMode{}
	for _, file := range policyFiles {
		link, _ := paths.Resolve("/", file, true) // loading reports a failure
		s.readable = append(s.readable, link.Path)
	}
	home, _ := paths.Resolve("/", s.base.Home, false) // one that does not resolve holds nothing
	s.base.Home, s.base.AsWritten = home.Path, true
	s.dotted = s.dotNames()
}

// followAll returns where links lead from the protected paths that may be read, or from the others.
func (s *linkSearch) followAll(readable bool) *protectedPaths {
	s.found = &protectedPaths{}
	for _, entry := range s.listed() {
		if entry.readable != readable || strings.HasPrefix(entry.text, "/proc/") {
			continue
		}
		first, _, _ := strings.Cut(strings.TrimPrefix(entry.text, "~/"), "/")
		if entry.text[0] == '~' && isLiteral(first) && s.typeOf(s.base.Home, first) == absent {
			continue // as most are
		}
		names := strings.Split(strings.TrimPrefix(entry.text, "**/"), "/")
		if !entry.alone {
			names = append(names, "**")
		}
		switch names[0] {
		case "":
			s.follow(entry, []place{{"/", names[1:], true}})
		case "~":
			s.follow(entry, []place{{s.base.Home, names[1:], true}})
		default:
			var starts []place
			for _, file := range s.dotted {
				if matchesName(names[0], path.Base(file)) {
					starts = append(starts, place{path.Dir(file), append([]string{path.Base(file)}, names[1:]...), false})
				}
			}
			s.follow(entry, starts)
		}
	}
	return s.found
}

// dotNames returns where the patterns that match anywhere may start: the names with a leading
// dot in the home, in the root of each workspace's repository, and in its nearest folders.
func (s *linkSearch) dotNames() (files []string) {
	collect := func(dir string) (folders []string) {
		for _, entry := range s.entries(dir) {
			if name := entry.Name(); name[0] == '.' {
				files = append(files, path.Join(dir, name))
			} else if entry.IsDir() && !slices.Contains(bulkFolders, name) && len(folders) < maxWorkspaceFolders {
				folders = append(folders, path.Join(dir, name))
			}
		}
		return folders
	}
	collect(s.base.Home)
	for _, workspace := range s.workspaces {
		for dir := workspace; len(dir) > 1 && dir != s.base.Home; dir = path.Dir(dir) {
			if s.typeOf(dir, ".git") != absent {
				collect(dir)
				break
			}
		}
		queue := []string{workspace}
		for i := 0; i < min(len(queue), maxWorkspaceFolders); i++ {
			queue = append(queue, collect(queue[i])...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// follow goes down a protected pattern from each place.
func (s *linkSearch) follow(entry protectedPath, queue []place) {
	listed, followed := 0, 0
	step := func(name string, kind fs.FileMode, rest []string, exact bool) {
		if kind == fs.ModeSymlink && followed < maxProtectedLinks {
			followed++
			name, kind = s.protectTarget(entry, name, rest, exact)
		}
		if kind.IsDir() && len(rest) > 0 {
			queue = append(queue, place{name, rest, exact})
		}
	}
	for i := 0; i < len(queue); i++ {
		dir, first, rest := queue[i].dir, queue[i].rest[0], queue[i].rest[1:]
		if name, literal := unescape(first); literal {
			step(path.Join(dir, name), s.typeOf(dir, name), rest, queue[i].exact)
			continue
		}
		if listed++; listed > maxProtectedFolders {
			continue
		}
		if first == "**" && len(rest) > 0 {
			queue = append(queue, place{dir, rest, false})
		}
		for _, inside := range s.entries(dir) {
			switch name := inside.Name(); {
			case first != "**":
				if matchesName(first, name) {
					step(path.Join(dir, name), inside.Type(), rest, false)
				}
			case inside.Type() == fs.ModeSymlink, inside.IsDir() && !isBulk(entry.class, name):
				step(path.Join(dir, name), inside.Type(), queue[i].rest, false)
			}
		}
	}
}

// protectTarget protects the rest of a pattern below where a link leads, and the links on
// the way there. It returns that place, and its type if the search should go on in it.
func (s *linkSearch) protectTarget(entry protectedPath, link string, rest []string, exact bool) (string, fs.FileMode) {
	target, err := paths.Resolve("/", link, false)
	if err != nil || target.Path == os.DevNull || !exact && s.staysOpen(entry, link, target.Path, rest) {
		return "", absent
	}
	entry.link = link
	add := func(entry protectedPath, name string, rest []string) {
		// A path that is protected where it lies needs nothing more.
		whole := path.Join(name, strings.TrimSuffix(strings.Join(rest, "/"), "**"))
		if index, err := s.indexFor(&Target{Path: whole}); err == nil {
			if id := index.paths.First(whole, 0); id != none && index.list[id].class == entry.class && (entry.readable || !index.list[id].readable) {
				return
			}
		}
		entry.text = paths.Escape(name) + strings.TrimPrefix(whole, name)
		_ = s.found.protect(entry, !slices.Contains(rest, "**"), s.base) // only a path too long to open is refused
	}
	add(entry, target.Path, rest)
	entry.readable = true
	for _, hop := range linksBetween(link, target.Path) {
		add(entry, hop, nil)
	}
	if !target.IsDir {
		return "", absent
	}
	return target.Path, fs.ModeDir
}

// staysOpen reports whether a link inside a protected folder leads to something that is not private.
func (s *linkSearch) staysOpen(entry protectedPath, link, target string, rest []string) bool {
	// Such is a folder that the user has chosen to work in, as with a linked skill.
	chosen := slices.Equal(rest, []string{"**"}) &&
		slices.ContainsFunc(append([]string{s.base.Home}, s.workspaces...), func(dir string) bool { return paths.Within(dir, target) })
	return chosen || slices.Contains(s.readable, link) || entry.class == dotenvClass && filename.IsTemplate(path.Base(link)) ||
		slices.ContainsFunc(systemFolders, func(dir string) bool { return paths.Within(target, dir) })
}

// linksBetween returns the further links on the way from a link to its target.
func linksBetween(link, target string) []string {
	if text, _ := os.Readlink(link); text == target || path.Join(path.Dir(link), text) == target {
		return nil
	}
	return slices.DeleteFunc(linksIn(link), func(hop string) bool { return hop == link })
}

// absent is the type of what does not exist, or cannot be looked at.
const absent = fs.ModeIrregular

func (s *linkSearch) typeOf(dir, name string) fs.FileMode {
	if entries := s.listings[dir]; len(entries) > 0 && len(entries) < maxFolderEntries && !s.base.FoldCase && name != ".." && name != "." && name != "" {
		if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }); i >= 0 {
			return entries[i].Type()
		}
		return absent
	}
	name = path.Join(dir, name)
	kind, known := s.types[name]
	if !known {
		kind = absent
		if info, err := os.Lstat(name); err == nil {
			kind = info.Mode().Type()
		}
		s.types[name] = kind
	}
	return kind
}

func (s *linkSearch) entries(dir string) []fs.DirEntry {
	entries, known := s.listings[dir]
	if !known {
		if folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil { // it may be a named pipe
			entries, _ = folder.ReadDir(maxFolderEntries) // what cannot be listed shows no links
			folder.Close()
		}
		s.listings[dir] = entries
	}
	return entries
}

func isBulk(c *class, folder string) bool {
	return slices.Contains(bulkFolders, folder) || c.rule == guardClass.rule && slices.Contains(guardStores, folder)
}

func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, `*?[{\`) }

func matchesName(pattern, name string) bool {
	return pattern == name || !isLiteral(pattern) && doublestar.MatchUnvalidated(pattern, name)
}
