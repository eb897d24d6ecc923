package policy

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// hostKeeps reports whether a file is one that a host has its agent read or write in the course of any work.
func (p *Policy) hostKeeps(file string, kind action.Kind) bool {
	return p.inHostFolder(file, func(h *hosts.Host) []string {
		if kind == action.Write {
			return h.Files.Notes
		}
		return slices.Concat(h.Files.Notes, h.Files.Output, h.Files.Instructions, h.SkillRoots)
	})
}

// isSavedOutput reports whether a file holds the output of one of this project's commands.
func (p *Policy) isSavedOutput(file string) bool {
	// Every read that a closed list denies comes here, and few name such a folder.
	named := slices.ContainsFunc(outputFolders(), func(name string) bool { return strings.Contains(file, name) })
	return named && p.inHostFolder(file, func(h *hosts.Host) []string { return h.Files.Output })
}

var outputFolders = sync.OnceValue(func() (names []string) {
	for _, h := range all.Hosts {
		for _, pattern := range h.Files.Output {
			names = append(names, path.Base(pattern))
		}
	}
	return names
})

// pluginFolder returns the folder of the plugin that a skill is part of, or "".
// It looks at the disk only if the declaration names that folder.
func (p *Policy) pluginFolder(skill *Skill) string {
	d := skill.Declaration
	entries := slices.Concat(d.AllowedTools, d.BlockedTools, d.ExecBins, d.FSRead, d.FSWrite)
	if !slices.ContainsFunc(entries, func(entry string) bool { return strings.Contains(entry, "CLAUDE_PLUGIN_ROOT") }) {
		return ""
	}
	for dir := skill.Dir; path.IsAbs(dir) && !paths.Within(p.project.Home, dir); dir = path.Dir(dir) {
		for _, h := range all.Hosts {
			for _, mark := range h.PluginMarks {
				if _, err := os.Lstat(dir + "/" + mark); err == nil {
					return dir
				}
			}
		}
		if strings.HasPrefix(path.Base(dir), ".") || dir == "/" { // a host's own folder is in no plugin
			break
		}
	}
	return ""
}

func (p *Policy) inHostFolder(file string, folders func(*hosts.Host) []string) bool {
	for _, h := range all.Hosts {
		for _, pattern := range withAliases(folders(h), p.protections.aliases, p.base.Home) {
			if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
				pattern = paths.Escape(p.project.Home) + "/" + rest
			} else if pattern[0] == '.' {
				pattern = "/**/" + pattern
			}
			if at := strings.LastIndex(pattern, hosts.ProjectName); at >= 0 && slices.ContainsFunc(folders(h), namesProject) {
				pattern = pattern[:at] + "{" + strings.Join(p.projectNames(h), ",") + "}" + pattern[at+len(hosts.ProjectName):]
			}
			if doublestar.MatchUnvalidated(pattern+"/**", file) {
				return true
			}
		}
	}
	return false
}

func namesProject(pattern string) bool { return strings.Contains(pattern, hosts.ProjectName) }

// projectNames returns what a host may call the project, in the names of its own folders.
func (p *Policy) projectNames(h *hosts.Host) (names []string) {
	for _, dir := range append([]string{p.base.Workspace, p.project.Folders[0]}, p.project.Worktrees()...) {
		names = append(names, h.Files.Name(dir, p.project.Home))
		if h.Files.OtherName != nil {
			names = append(names, h.Files.OtherName(dir, p.project.Home))
		}
	}
	return names
}
