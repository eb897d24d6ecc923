// Package hosts describes the agents that people run: their messages, their tools, how
// they spell paths, and where they keep skills.
//
// Each host is a [Host] in a package of its own below this one, and the package all
// lists them. A host's [Protocol] turns its message into an [Event], and gives the [Answer]
// back. Nothing here decides, and nothing here imports the policy, which imports the hosts.
package hosts

import (
	"io"
	"strings"
)

// Protocol is how a host and the hook speak to each other.
type Protocol interface {
	// Read translates a message to the hook.
	Read(h *Host, message []byte) (Event, error)
	// Reply translates the answer, and returns the hook's exit status. The event is nil if the message could not be read.
	Reply(about *Event, answer Answer, stdout, stderr io.Writer) int
	// Send and Receive play the host, for the canary. Send returns the message that it
	// sends before a call, and Receive what it makes of the hook's reply, if it is one.
	Send(session, workspace string, call Call) any
	Receive(status int, stdout []byte, stderr string) (answer Answer, ok bool)
}

// Host is what is known of one agent host.
type Host struct {
	// Name is the host's on the command line, and Title in a sentence.
	Name, Title string
	Protocol
	// RunsHooksOf names the other hosts whose settings it reads, and Sent tells its messages from theirs.
	RunsHooksOf []string
	Sent        func(Fields) bool
	Protected   Protected
	Setup       Setup
	// CanAsk says that the host puts a hook's question to its user. Elsewhere the
	// call is denied, with the question and a code by which the owner says yes.
	CanAsk bool
	// AsksAtOnce says that it puts each hook's question as it gets it, and runs the next hook only after a yes.
	AsksAtOnce bool
	// DropsRewriteOnAsk says that, after a yes, it runs a command as it was first written. So it is not asked about one that is confined.
	DropsRewriteOnAsk bool
	// SubagentTool, if set, starts a subagent that has a session of its own, and does not name its Parent.
	SubagentTool string
	// Enforces is the rest of what the guard can and cannot do in it.
	Enforces Enforces
	// ModelHost, if set, is where its program calls a model by default, with the secret in the variable ModelKey.
	ModelHost, ModelKey string

	// SkillRoots hold skills, in order of precedence. "~/" is the user's home, and any
	// other is in the workspace or a folder above it. A "/*/" is any one folder.
	SkillRoots []string
	// LinkedRoots, if set, returns the folders elsewhere that the host's records in a root point to.
	LinkedRoots func(root string) []string
	// InstalledPlugins, if set, returns those that its installer has put in a root, and the folders
	// there from which it loads nothing else. Only a list relies on that: the guard searches them all.
	InstalledPlugins func(root string) (plugins []InstalledPlugin, unloaded []string)
	// RemovesPlugin is the command that uninstalls a plugin, if its name follows. Not every host has one.
	RemovesPlugin string
	// CommandFolder, if set, names the folders in which each Markdown file is a skill.
	CommandFolder string
	// FileSkills says that a Markdown file with frontmatter, right in one of the SkillRoots, is a skill.
	FileSkills bool
	// PluginMarks are the files in a plugin's folder that say what it is. Each is JSON, and may give its name.
	PluginMarks []string
	// PluginServer, if set, returns the name that it gives a plugin's MCP server, in place of the server's own.
	PluginServer func(plugin, server string) string
	// ReportsStart says that it reports the start of a chat. In another host, the owner's first message stands for that.
	ReportsStart bool
	// Bundled are the names of the skills that are built into it. A skill of the same name takes the place of one.
	Bundled []string
	// BundledRoots hold the skills that ship with it. Each is a pattern in the user's
	// home, after "~/", or else in the event's Installation.
	BundledRoots []string
	// FoldName, if set, returns the same for all the names that it takes for one skill's.
	FoldName func(name string) string
	// AnswersTo, if set, reports whether it has made up that name for the skill in a folder.
	AnswersTo func(dir, name string) bool
	// LoadedFrom, if set, returns the folder from which a transcript says that a skill was loaded, or "".
	LoadedFrom func(transcript, name string) string
	// NestedRoot, if set, holds skills in any folder of the workspace.
	NestedRoot string
	// UsualWorkspace, if set, is a folder of the home whose protections hold for any workspace.
	UsualWorkspace string
	// SkillTool is the tool by which the model loads a skill, and SkillParam names the skill.
	SkillTool, SkillParam string

	// ReadsByShell says that it has no tool that reads, so `cat` does not count as a command to confine.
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
	// InProject are the further tools that the Project grant covers: subagents, skills and web search.
	InProject []string
	// Files are where it has its agent read and write, outside the project.
	Files Files
	// Tools do more than their names tell the policy.
	Tools []Tool
	// ResourceReaders are the tools that read an MCP server's resource.
	ResourceReaders []string
	// Uploads is the parameter of any MCP tool that makes the host send a local file.
	Uploads string
	// MCPPrefixes start its names for MCP tools that do not say which server's they are.
	MCPPrefixes []string
	// FlattensNames says that it turns the hyphens and dots in MCP names into underscores.
	FlattensNames bool

	// Spellings are how it changes a path after the hook has seen it.
	Spellings []Spelling
	// Media, if set, returns the paths or URLs that it takes a file to view or send for.
	Media func(s Speller, name string) []string
}

// Confines reports whether the host's commands can be sent through the sandbox.
func (h *Host) Confines() bool { return h.Shells != nil }

// CutMCPPrefix returns a tool's name without one of the host's MCPPrefixes, if it has one.
func (h *Host) CutMCPPrefix(tool string) (name string, found bool) {
	for _, prefix := range h.MCPPrefixes {
		if name, found = strings.CutPrefix(tool, prefix); found {
			break
		}
	}
	return name, found
}

// Mentioned returns the skills that a message names: a leading /name and, where the
// host has no tool that loads skills, a leading /skill NAME and any $name.
func (h *Host) Mentioned(words []string) (names []string) {
	seen := map[string]bool{}
	if h.SkillTool == "" && len(words) > 1 && strings.EqualFold(words[0], "/skill") {
		names, seen[words[1]] = append(names, words[1]), true
	}
	for i, word := range words {
		word = strings.TrimLeft(word, "([`\"'")
		if h.SkillTool == "" && strings.HasPrefix(word, "$") || i == 0 && strings.HasPrefix(word, "/") {
			name := word[1:]
			if end := strings.IndexAny(name, "])`\"',;!?"); end >= 0 {
				name = name[:end]
			}
			if name = strings.TrimRight(name, ".:"); name != "" && !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}
