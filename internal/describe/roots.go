package describe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
)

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

// roots returns the folders in which the host looks for skills.
func (s *Site) roots() (roots []string) {
	aliases := append(policy.AliasesInEnvironment(), s.Moved...)
	for _, pattern := range s.Host.SkillRoots {
		switch {
		case strings.HasPrefix(pattern, "~/"):
			roots = set.Add(roots, homeRoots(pattern, s.Home, aliases)...)
		case pattern[0] == '/':
			roots = set.Add(roots, pattern)
		default:
			for _, dir := range slices.Concat(s.workspaces(), s.Event.Added) {
				roots = set.Add(roots, projectRoots(pattern, dir, s.Home)...)
			}
		}
	}
	if s.Host.LinkedRoots != nil {
		for _, root := range roots {
			roots = set.Add(roots, s.Host.LinkedRoots(root)...)
		}
	}
	return set.Add(roots, s.Event.Plugins...)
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

// homeRoots returns the folders that a pattern names in the user's home, and wherever that part of it has been moved.
func homeRoots(pattern, home string, aliases []policy.Alias) []string {
	roots := expand(home, strings.TrimPrefix(pattern, "~/"))
	for _, alias := range aliases {
		if dir, rest, ok := alias.Locate(pattern, home); ok {
			roots = append(roots, expand(dir, rest)...)
		}
	}
	return roots
}

// projectRoots returns those that it names in a workspace and, if it starts with a dot, in each folder above.
func projectRoots(pattern, workspace, home string) (roots []string) {
	for dir := workspace; ; dir = filepath.Dir(dir) {
		roots = append(roots, expand(dir, pattern)...)
		if pattern[0] != '.' || dir == home || dir == filepath.Dir(dir) {
			return roots
		}
	}
}

// expand joins a folder and a pattern, in which one "/*/" is any folder.
func expand(dir, pattern string) (dirs []string) {
	above, below, wild := strings.Cut(pattern, "/*/")
	if !wild {
		return []string{filepath.Join(dir, pattern)}
	}
	entries, _ := os.ReadDir(filepath.Join(dir, above)) // most roots do not exist
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(dir, above, entry.Name(), below))
	}
	return dirs
}

// ShipsWithHost reports whether a folder, with its links resolved, is that of one of the host's own
// skills. A project can alter the hook's environment, so no variable has a say in that.
func (s *Site) ShipsWithHost(dir string) bool {
	workspace, _ := filepath.EvalSymlinks(s.Workspace)
	home, _ := filepath.EvalSymlinks(s.Home)
	if workspace == "" || paths.Within(dir, workspace) && !paths.Within(home, workspace) {
		return false
	}
	for _, pattern := range s.Host.BundledRoots {
		var roots []string
		if strings.HasPrefix(pattern, "~/") {
			roots = homeRoots(pattern, s.Home, s.Moved)
		} else if s.Event.Installation != "" {
			roots = expand(s.Event.Installation, pattern)
		}
		for _, root := range roots {
			if resolved, _ := filepath.EvalSymlinks(root); resolved == filepath.Dir(dir) {
				return true
			}
		}
	}
	return false
}
