package describe

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// maxSkillDepth is how far below a root a host looks for skills.
const maxSkillDepth = 6

// FindSkills returns the folders of the skills that the names may mean. The host takes
// one for each name, by rules of its own, so all become active.
func (s *Site) FindSkills(names ...string) (dirs []string) {
	wanted, roots := map[string]bool{}, []string(nil)
	for _, name := range names {
		at := strings.LastIndexByte(name, ':') // PLUGIN:SKILL, or FOLDER:SKILL
		if skill := name[at+1:]; skill != "" && !strings.ContainsAny(skill, `/\`) {
			wanted[strings.ToLower(skill)] = true
		}
		if at > 0 && s.Host.NestedRoot != "" && filepath.IsLocal(name[:at]) {
			roots = append(roots, filepath.Join(s.Workspace, name[:at], s.Host.NestedRoot))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // most roots do not exist
		if i := slices.IndexFunc(entries, isSkillFile); i >= 0 {
			if wanted[strings.ToLower(filepath.Base(dir))] || isNamed(filepath.Join(dir, entries[i].Name()), wanted) {
				dirs = append(dirs, dir)
			}
			if depth > 0 { // a stray SKILL.md in a root hides none of its skills
				return
			}
		}
		for _, entry := range entries {
			if depth < maxSkillDepth && !entry.Type().IsRegular() && mayHoldSkills(entry) {
				search(filepath.Join(dir, entry.Name()), depth+1)
			}
		}
	}
	for _, root := range set.Add(s.roots(), roots...) {
		search(root, 0)
	}
	if dirs == nil && s.Host.NestedRoot != "" { // the host, too, prefers any other of that name
		for _, root := range nestedRoots(s.Workspace, s.Host.NestedRoot) {
			search(root, 0)
		}
	}
	return dirs
}

// nestedRoots returns each root of that form in a workspace, nearest first.
func nestedRoots(workspace, form string) (roots []string) {
	top, _, _ := strings.Cut(form, "/")
	queue := []string{workspace}
	for i := 0; i < min(len(queue), hosts.MaxSearched); i++ {
		entries, _ := os.ReadDir(queue[i]) // the host cannot read it either
		for _, entry := range entries {
			if entry.Name() == top {
				roots = append(roots, filepath.Join(queue[i], form))
			} else if entry.IsDir() && mayHoldSkills(entry) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return roots
}

func mayHoldSkills(entry fs.DirEntry) bool {
	return entry.Name() != "node_modules" && entry.Name() != ".git"
}

func isSkillFile(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), "SKILL.md") }

// isNamed reports whether a SKILL.md gives its skill one of the names.
func isNamed(file string, names map[string]bool) bool {
	// Parsing every skill would be slow, and most name themselves plainly.
	name := plainName(file)
	if name != "" && !names[name] {
		return false
	}
	// One that cannot be read is still found, so that it is refused and does not run unbound.
	if skill, err := manifest.Read(filepath.Dir(file), ""); err == nil {
		name = strings.ToLower(skill.Name)
	}
	// Gemini CLI offers a name with a hyphen in place of each of these.
	return names[name] || names[strings.Map(func(c rune) rune {
		if strings.ContainsRune(`:\/<>*?"|`, c) {
			return '-'
		}
		return c
	}, name)]
}

// plainName returns the label on the "name:" line of a frontmatter, or nothing if
// only a parser could tell the name.
func plainName(file string) (name string) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a named pipe
	if err != nil {
		return ""
	}
	defer f.Close()
	var head [4096]byte
	_ = f.SetReadDeadline(time.Now()) // only a pipe has one
	n, _ := f.Read(head[:])           // what is not read names nothing
	rest, opened := strings.CutPrefix(strings.ReplaceAll(string(head[:n]), "\r\n", "\n"), "---\n")
	// Only on the first line is it surely a key, and not part of another's value.
	line, rest, _ := strings.Cut(rest, "\n")
	name, named := strings.CutPrefix(line, "name: ")
	if name = strings.Trim(name, ` "'`); !opened || !named || !manifest.ValidLabel(name) || strings.Contains(rest, "\nname") {
		return ""
	}
	return name
}

// Aliases returns the further places of the host's files, but for those in the environment.
func (s *Site) Aliases() []policy.Alias {
	aliases := slices.Clip(s.Moved)
	if usual := s.Host.UsualWorkspace; usual != "" {
		for _, dir := range s.workspaces() {
			if dir != filepath.Join(s.Home, usual) {
				aliases = append(aliases, policy.Alias{Usual: usual, Path: dir})
			}
		}
	}
	return aliases
}

// workspaces are the session's and, for a subagent or after a cd, the call's own.
func (s *Site) workspaces() []string {
	if !filepath.IsAbs(s.Event.Cwd) {
		return []string{s.Workspace}
	}
	return set.Add(nil, s.Workspace, filepath.Clean(s.Event.Cwd))
}

func (s *Site) roots() (roots []string) {
	aliases := append(policy.AliasesInEnvironment(), s.Moved...)
	for _, dir := range s.workspaces() {
		roots = set.Add(roots, skillRoots(s.Host, dir, s.Home, aliases)...)
	}
	return roots
}

// InRoots reports whether the host would take a folder for a skill's.
func (s *Site) InRoots(dir string) bool {
	if s.Host.NestedRoot != "" && paths.Within(dir, s.Workspace) && strings.HasSuffix(filepath.ToSlash(filepath.Dir(dir)), "/"+s.Host.NestedRoot) {
		return true
	}
	return slices.ContainsFunc(s.roots(), func(root string) bool {
		resolved, _ := filepath.EvalSymlinks(root)
		linked, _ := filepath.EvalSymlinks(filepath.Join(root, filepath.Base(dir))) // a host may name where a link leads
		return paths.Within(dir, root) || resolved != "" && paths.Within(dir, resolved) || linked == dir
	})
}

// skillRoots returns the folders in which the host looks for skills.
func skillRoots(h *hosts.Host, workspace, home string, aliases []policy.Alias) (roots []string) {
	add := func(dir, rest string) {
		above, below, wild := strings.Cut(rest, "/*/")
		if !wild {
			roots = append(roots, filepath.Join(dir, rest))
			return
		}
		entries, _ := os.ReadDir(filepath.Join(dir, above)) // most roots do not exist
		for _, entry := range entries {
			roots = append(roots, filepath.Join(dir, above, entry.Name(), below))
		}
	}
	for _, root := range h.SkillRoots {
		if rest, ok := strings.CutPrefix(root, "~/"); ok {
			add(home, rest)
			for _, alias := range aliases {
				if dir, rest, ok := alias.Locate(root, home); ok {
					add(dir, rest)
				}
			}
			continue
		} else if filepath.IsAbs(root) {
			roots = append(roots, root)
			continue
		}
		for dir := workspace; ; dir = filepath.Dir(dir) {
			add(dir, root)
			if root[0] != '.' || dir == home || dir == filepath.Dir(dir) {
				break
			}
		}
	}
	return roots
}
