// Package hosts describes the agents that people run: their messages, their tools, how
// they spell paths, and where they keep skills.
//
// Each host is a [Host] in a package of its own below this one, and the package all
// lists them. A host's Read turns its message into an [Event], a [Site] says what the
// event's calls would do, and its Reply gives the [Answer] back. Nothing here decides.
package hosts

import (
	"io"

	"github.com/clawguard/clawguard/internal/policy"
)

// Host is what is known of one agent host.
type Host struct {
	Name string
	// Read translates a message to the hook. Reply translates the answer, and returns the
	// hook's exit status. Its event is nil if the message could not be read.
	Read  func(h *Host, message []byte) (Event, error)
	Reply func(about *Event, answer Answer, stdout, stderr io.Writer) int
	// CanAsk says that the host puts a hook's question to its user. Elsewhere an
	// ask is a denial.
	CanAsk bool

	// SkillRoots hold skills, in order of precedence. "~/" is the user's home, and any
	// other is in the workspace or a folder above it. A "/*/" is any one folder.
	SkillRoots []string
	// NestedRoot, if set, holds skills in any folder of the workspace.
	NestedRoot string
	// UsualWorkspace, if set, is a folder of the home whose protections hold for any workspace.
	UsualWorkspace string
	// SkillTool is the tool by which the model loads a skill, and SkillParam names the skill.
	SkillTool, SkillParam string

	// ReadsByShell says that it has no tool that reads, so a grant to read covers `cat`.
	ReadsByShell bool
	// Shells are the tools whose command a hook can rewrite, and OtherShells those
	// that run commands which the guard cannot read.
	Shells, OtherShells []string
	// KeepsFolder says that a cd in one command holds for the next.
	KeepsFolder bool
	// TakesForcedParams says that the policy's exec.force applies to its shell.
	TakesForcedParams bool

	// Bookkeeping tools need no grant, and are not counted.
	Bookkeeping []string
	// Tools do more than their names tell the policy. GuestTools are those of other
	// programs that read this host's settings, and so run its hook.
	Tools, GuestTools []Tool
	// ResourceReaders are the tools that read an MCP server's resource.
	ResourceReaders []string
	// Uploads is the parameter of any MCP tool that makes the host send a local file.
	Uploads string
	// FlattensNames says that it turns the hyphens and dots in MCP names into underscores.
	FlattensNames bool

	// Spellings are how it changes a path after the hook has seen it.
	Spellings []Spelling
	// Media, if set, returns the paths or URLs that it takes a file to view or send for.
	Media func(s Speller, name string) []string
}

// Confines reports whether the host's commands can be sent through the sandbox.
func (h *Host) Confines() bool { return h.Shells != nil }

// Site is where a host makes a call.
type Site struct {
	Host  *Host
	Event *Event
	policy.Place
	// Moved are where the host keeps its files, beside those that the environment names.
	Moved []policy.Alias
	// SkillDirs are the folders of the skills that the session has loaded.
	SkillDirs []string
}
