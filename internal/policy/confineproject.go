package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// permit is [Rules.permit] for a running program. Beyond the project, the Project grant gives it the
// temporary folders, and lets it read skills and the host's files. Installed programs are the sandbox's to find.
func (c *Confinement) permit(r *Rules, q *query, t *Target) *Ruling {
	ruling := r.permit(q, t)
	if ruling == nil || ruling.Effect != Ask || t.Path == "" {
		return ruling
	}
	holds := func(dir string) bool { return paths.Within(t.Path, dir) }
	if r.project.IsTemporary(t.Path) || t.Kind == action.Read && (slices.ContainsFunc(c.skillFolders, holds) || r.hostKeeps(t.Path, t.Kind)) {
		return inProject
	}
	return ruling
}

func (c *Confinement) hasProject() bool {
	return slices.ContainsFunc(c.rules, func(r *Rules) bool { return r.hasProject })
}

// findSkillFolders returns the real folders of the user's skills, and of the plugins that the confined ones are in.
func (c *Confinement) findSkillFolders() (folders []string) {
	home := c.rules[0].project.Home
	for _, root := range c.hostFolders(func(h *hosts.Host) []string { return h.SkillRoots }) {
		entries, err := os.ReadDir(root)
		if err != nil {
			continue
		}
		folders = append(folders, root)
		for _, entry := range entries {
			if link := path.Join(root, entry.Name()); entry.Type() == os.ModeSymlink && holdsAny(link, "SKILL.md") {
				folders = append(folders, link)
			}
		}
	}
	for _, r := range c.rules {
		plugin := path.Dir(path.Dir(r.skill.Dir))
		if r.skill.Dir != "" && slices.ContainsFunc(all.Hosts, func(h *hosts.Host) bool { return holdsAny(plugin, h.PluginMarks...) }) {
			folders = append(folders, plugin)
		}
	}
	for i, folder := range folders {
		resolved, _ := paths.Resolve("/", folder, false) // it has just been read
		folders[i] = resolved.Path
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" || paths.Within(home, folder) })
}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(path.Join(dir, name))
		return err == nil
	})
}

// hostFolders returns those of some patterns of every host's that do not depend on the workspace, as absolute patterns.
func (c *Confinement) hostFolders(patterns func(*hosts.Host) []string) (folders []string) {
	p := c.rules[0].Policy
	for _, h := range all.Hosts {
		for _, pattern := range withAliases(patterns(h), p.protections.aliases, p.base.Home) {
			if folder := paths.ExpandHome(pattern, p.base.Home); path.IsAbs(folder) && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// readableFolders returns those beyond the project in which the Project grant may let a program read a file.
func (c *Confinement) readableFolders() []string {
	folders := slices.Clone(c.skillFolders)
	for _, pattern := range c.hostFolders(func(h *hosts.Host) []string {
		return slices.Concat(h.SkillRoots, h.Files.Notes, h.Files.Output, h.Files.Instructions)
	}) {
		fixed, _ := doublestar.SplitPattern(strings.Replace(pattern, hosts.ProjectName, "*", 1) + "/*")
		folders = append(folders, fixed)
	}
	return folders
}
