package openclaw

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

const (
	// maxCommandName is the length at which OpenClaw cuts short the command for a skill.
	maxCommandName = 32
	// sandboxWorkspace is where its sandbox shows the workspace.
	sandboxWorkspace = "/workspace"
)

// commandName returns the command for a skill, such as release_notes for release-notes.
func commandName(name string) string {
	command := hosts.Slug(name, "_")
	if command == "" {
		return name
	}
	return strings.TrimSuffix(command[:min(len(command), maxCommandName)], "_")
}

// isLibraryName reports whether a name is s_SLUG_ID, for a skill in skill-library/ID/revisions/HASH.
func isLibraryName(dir, name string) bool {
	const idLength = 20
	revisions := filepath.Dir(dir)
	id := strings.ReplaceAll(filepath.Base(filepath.Dir(revisions)), "-", "")
	return filepath.Base(revisions) == "revisions" && len(id) >= idLength && strings.HasPrefix(name, "s_") && strings.HasSuffix(name, "_"+id[:idLength])
}

// referenced returns the skills that OpenClaw lists before a message that names them.
func referenced(prompt string) (names []string) {
	_, list, _ := strings.Cut(prompt, "Read each skill's SKILL.md before acting:\n")
	for line := range strings.Lines(list) {
		item, ok := strings.CutPrefix(line, "- ")
		if !ok {
			break
		}
		name, _, _ := strings.Cut(item, " (SKILL.md: ")
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// readElsewhere returns the skill whose SKILL.md a path names in the sandbox or on a node, if it names one.
func readElsewhere(path string) []string {
	if !strings.HasSuffix(path, "/SKILL.md") || strings.Contains(path, "/../") {
		return nil
	}
	found := regexp.MustCompile(`^(?:/workspace|node://[^/]+|(?:.*/)?\.openclaw/sandbox-skills)/skills/(?:.+/)?([^/]+)/SKILL\.md$`).FindStringSubmatch(path)
	if found == nil || hosts.Exists(path) {
		return nil
	}
	return found[1:]
}

// outsideSandbox returns a call's parameters with the path that this machine has for one in the sandbox.
func outsideSandbox(params map[string]any, workspace string) map[string]any {
	path, _ := params["path"].(string)
	rest, ok := strings.CutPrefix(path+"/", sandboxWorkspace+"/")
	if !ok || workspace == "" || strings.Contains(rest, "..") || hosts.Exists(sandboxWorkspace) {
		return params
	}
	params = maps.Clone(params)
	params["path"] = filepath.Join(workspace, rest)
	return params
}
