// Package host puts the agents that people run under the guard.
//
// A host starts the hook for each event. [Main] translates the host's message
// into an [Event], and [Guard.Handle] answers it from files in the home folder:
// the policy, the snapshots and the session, which tracks the active skills. The
// package never uses the network, and leaves that to `clawguard session refresh`.
package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/policy"
)

// Host is what is known of one agent host.
type Host struct {
	Name string
	// CanAsk says that the host puts a hook's question to its user. Elsewhere an
	// ask is a denial.
	CanAsk bool
	// roots hold skills, in order of precedence. "~/" is the user's home, and any
	// other is in the workspace or a folder above it. A "/*/" is any one folder.
	roots []string
	// nested, if set, holds skills in any folder of the workspace.
	nested string
	// skillTool is the tool by which the model loads a skill, and skillParam names the skill.
	skillTool, skillParam string
	// readsByShell says that it has no tool that reads, so a grant to read covers `cat`.
	readsByShell bool
	// shells are the tools whose command a hook can rewrite, and otherShells those
	// that run commands which the guard cannot read.
	shells, otherShells []string
	// keepsFolder says that a cd in one command holds for the next.
	keepsFolder bool
	// bookkeeping tools need no grant, and are not counted.
	bookkeeping []string
	// tools do more than their names tell the policy. guestTools are those of other
	// programs that read this host's settings, and so run its hook.
	tools, guestTools []tool
	// resourceReaders are the tools that read an MCP server's resource.
	resourceReaders []string
	// uploads is the parameter of any MCP tool that makes the host send a local file.
	uploads string
	// spellings are how it changes a path after the hook has seen it.
	spellings []spelling
	// media, if set, returns the paths or URLs that it takes a file to view or send for.
	media func(s speller, name string) []string
}

// The hosts' names.
const (
	ClaudeCode = "claude-code"
	Codex      = "codex"
	Gemini     = "gemini"
	OpenClaw   = "openclaw"
)

// Hosts lists those that can be guarded.
var Hosts = []*Host{&claudeCode, &codex, &gemini, &openClaw}

// Find returns the host of that name, or nil.
func Find(name string) *Host {
	for _, h := range Hosts {
		if h.Name == name {
			return h
		}
	}
	return nil
}

// skillRoots returns the folders in which the host looks for skills.
func (h *Host) skillRoots(workspace, home string, aliases []policy.Alias) (roots []string) {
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
	for _, root := range h.roots {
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
