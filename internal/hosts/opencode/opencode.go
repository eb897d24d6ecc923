// Package opencode describes OpenCode, and the messages of ClawGuard's plugin for it.
package opencode

import (
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Name is the host's on the command line.
const Name = "opencode"

// Host is OpenCode. It never calls a plugin's permission hook, so it cannot ask.
var Host = &hosts.Host{
	Name: Name, Title: "OpenCode", Protected: protected, Setup: setup, Protocol: protocol{},
	SkillTool: "skill", SkillParam: "name", Shells: []string{"bash"},
	Enforces: hosts.Enforces{NamedSkills: hosts.Yes, Subagents: hosts.Yes, Tested: hosts.ForReal,
		HookMissing: hosts.Blocked, HookCrashes: hosts.Blocked, HookHangs: hosts.Blocked},
	// plugin/skills.js searches the same folders.
	SkillRoots: []string{".agents/skills", ".opencode/skills", ".opencode/skill", ".claude/skills",
		"~/.agents/skills", "~/.config/opencode/skills", "~/.config/opencode/skill", "~/.opencode/skills", "~/.opencode/skill", "~/.claude/skills", "~/.cache/opencode/skills"},
	Bundled:     []string{"customize-opencode"},
	Bookkeeping: []string{"todowrite", "todoread", "question", "invalid", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates"},
	InProject:   []string{"Task", "Skill", "websearch", "lsp"},
	Files: hosts.Files{
		Notes:        []string{"~/.local/share/opencode/plans"},
		Output:       []string{"~/.local/share/opencode/tool-output"},
		Instructions: []string{"~/.config/opencode/AGENTS.md"},
	},
	Tools: []hosts.Tool{
		{Names: "bash", Calls: hosts.JudgedAs("Bash", "command workdir timeout")},
		{Names: "read", Calls: hosts.JudgedAs("Read", "filePath=file_path")},
		{Names: "write", Calls: hosts.JudgedAs("Write", "filePath=file_path content")},
		{Names: "edit", Calls: hosts.JudgedAs("Edit", "filePath=file_path oldString=old_string newString=new_string replaceAll=replace_all")},
		{Names: "apply_patch", Calls: hosts.JudgedAs("apply_patch", "patchText=input")},
		{Names: "glob", Calls: hosts.JudgedAs("Glob", "pattern path")},
		{Names: "grep", Calls: hosts.JudgedAs("Grep", "pattern path include")},
		{Names: "webfetch", Calls: hosts.JudgedAs("WebFetch", "url")},
		{Names: "skill", Calls: hosts.JudgedAs("Skill", "name=skill")},
		{Names: "task", Calls: hosts.JudgedAs("Task", "subagent_type prompt description")},
		{Names: "lsp", Reads: "filePath", Viewer: true},
	},
	ResourceReaders: []string{"read_mcp_resource"},
	Spellings:       []hosts.Spelling{hosts.Cleaned, takesLiterally},
}

// takesLiterally takes ~ and file: for names in the folder, which matters if the path leaves that name again.
func takesLiterally(s hosts.Speller, name string) []string {
	first, _, _ := strings.Cut(name, "/")
	special := strings.HasPrefix(first, "~") || strings.Contains(first, ":")
	if !special || !strings.Contains(name, "..") && !hosts.Exists(s.Join(first)) {
		return nil
	}
	return []string{s.Join(name)}
}

type message struct {
	hosts.PluginMessage
	// Worktree is the top of the repository, or "/" outside one.
	Worktree string `json:"worktree"`
	// Server is the MCP server whose name starts the tool's.
	Server string `json:"server"`
}

type protocol struct{ hosts.PluginProtocol }

func (protocol) Read(h *hosts.Host, data []byte) (hosts.Event, error) {
	var m message
	if err := hosts.DecodePlugin(data, &m); err != nil {
		return hosts.Event{}, err
	}
	e, err := m.Translate(h)
	own := h.Tool(m.Tool) != nil || slices.Contains(h.Bookkeeping, m.Tool) || slices.Contains(h.ResourceReaders, m.Tool)
	if tool, ok := strings.CutPrefix(m.Tool, m.Server+"_"); ok && m.Server != "" && !own {
		e.Served = "mcp__" + m.Server + "__" + tool
	} else if m.Tool == "task" {
		e.Calls = append(e.Calls, attachments(hosts.TextOf(m.Params, "prompt"), m.Worktree)...)
	}
	return e, err
}

// attachments returns a read for each @PATH in a subagent's task. OpenCode puts those files in the task, and tells no hook.
func attachments(task, worktree string) (calls []hosts.Call) {
	ends := func(c rune) bool { return c == '`' || c == ',' || hosts.TrimSpace(string(c)) == "" }
	for at, c := range task {
		if c != '@' || at > 0 && (hosts.IsAlphanumeric(rune(task[at-1])) || task[at-1] == '_' || task[at-1] == '`') {
			continue
		}
		name := task[at+1 : min(len(task), at+2+paths.MaxLength)]
		if end := strings.IndexFunc(name, ends); end >= 0 {
			name = name[:end]
		}
		if name == "" {
			continue
		} else if dots := strings.Index(name[1:], ".."); dots >= 0 {
			name = name[:1+dots]
		}
		name = name[:1] + strings.TrimSuffix(name[1:], ".")
		if !strings.HasPrefix(name, "~/") {
			name = hosts.Speller{Dir: worktree}.Join(name)
		}
		switch info, err := os.Stat(name); {
		case err == nil && info.IsDir():
			calls = append(calls, hosts.Call{Tool: "ls", Params: map[string]any{"path": name}})
		case err == nil || strings.HasPrefix(name, "~/"):
			calls = append(calls, hosts.Call{Tool: "Read", Params: map[string]any{"file_path": name}})
		}
	}
	return calls
}
