package suggest

import (
	"strings"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

// Version 0.1 noted actions, and not reach. Such a note's rule is the action's kind. Its resource is
// a path, a host, or a program and its subcommand, one a line, with a last line of "*" if more followed.

// earlierNotes judges such a note as the call that it amounts to.
func (d *drafter) earlierNotes(record audit.Record, in Folders) ([]note, error) {
	if record.Reason == "unknown" {
		return []note{{noteOther, "use " + record.Resource}}, nil
	}
	call := policy.Call{Tool: record.BlockedTool}
	switch record.Rule {
	case action.Exec.String():
		words := strings.Split(strings.TrimSuffix(record.Resource, "\n*"), "\n")
		for i := range words {
			words[i] = policy.Quote(words[i])
		}
		call = policy.Call{Tool: "Bash", Params: map[string]any{"command": strings.Join(words, " ")}}
	case action.Read.String():
		call = policy.Call{Tool: "Read", Params: map[string]any{"file_path": record.Resource}}
	case action.Write.String():
		call = policy.Call{Tool: "Write", Params: map[string]any{"file_path": record.Resource}}
	case action.Net.String():
		host := record.Resource
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		call = policy.Call{Tool: "WebFetch", Params: map[string]any{"url": "https://" + host + "/"}}
	}
	if d.projects[in] == nil {
		p, err := policy.New(&policy.File{}, policy.Source{}, policy.Place{Workspace: in.Workspace, Home: in.Home})
		if err != nil {
			return nil, err
		}
		if d.projects[in], err = p.Compile(Skill()); err != nil {
			return nil, err
		}
	}
	_, steps := d.projects[in].Explain(&call)
	return notesOf(steps), nil
}
