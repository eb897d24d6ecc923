// Package servers knows what the tools of well-known MCP servers do. A [Site]
// describes a call to one, for the policy to judge.
package servers

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

// mapping says what a well-known server's tool does.
type mapping struct {
	params []param
	// browser marks Playwright's tools, which need a grant of their own.
	browser bool
	// runsCode marks a tool that runs the caller's code, and listsRoots one that
	// any grant to read covers.
	runsCode, listsRoots bool
	// moves marks a tool that acts on all that is inside its source.
	moves bool
}

// param is a parameter that holds paths or URLs.
type param struct {
	name                string
	kind                action.Kind
	role                action.Role
	recursive, optional bool
}

var (
	reads    = mapping{params: []param{{name: "path", kind: action.Read}}}
	searches = mapping{params: []param{{name: "path", kind: action.Read, recursive: true}}}
	writes   = mapping{params: []param{{name: "path", kind: action.Write}}}

	// browses covers every Playwright tool, as they share their parameters' names.
	browses = mapping{browser: true, params: []param{
		{name: "url", kind: action.Net, optional: true},
		{name: "paths", kind: action.Read, optional: true},
		{name: "filename", kind: action.Write, optional: true},
	}}
	loads = []param{{name: "filename", kind: action.Read, optional: true}}
)

var mappings = map[string]mapping{
	"read_file":                 reads,
	"read_text_file":            reads,
	"read_media_file":           reads,
	"read_multiple_files":       {params: []param{{name: "paths", kind: action.Read}}},
	"list_directory":            reads,
	"list_directory_with_sizes": reads,
	"get_file_info":             reads,
	"directory_tree":            searches,
	"search_files":              searches,
	"list_allowed_directories":  {listsRoots: true},
	"write_file":                writes,
	"create_directory":          writes,
	// Its answer quotes the file, so blocks on reading hold too.
	"edit_file": {params: []param{{name: "path", kind: action.Write}, {name: "path", kind: action.Read, role: action.Mention, optional: true}}},
	"move_file": {moves: true, params: []param{
		{name: "source", kind: action.Write}, {name: "destination", kind: action.Write},
		{name: "source", kind: action.Read, role: action.Mention, optional: true},
	}},

	"browser_navigate":          {browser: true, params: []param{{name: "url", kind: action.Net}}},
	"browser_evaluate":          {browser: true, runsCode: true, params: browses.params},
	"browser_run_code":          {browser: true, runsCode: true, params: loads},
	"browser_run_code_unsafe":   {browser: true, runsCode: true, params: loads},
	"browser_set_storage_state": {browser: true, params: loads},
}

// always returns the actions of every call of the tool.
func (m mapping) always() []action.Action {
	switch {
	case m.runsCode:
		return []action.Action{{Kind: action.Exec, Target: "JavaScript", Unknown: true}}
	case m.listsRoots:
		return []action.Action{{Kind: action.Read, Role: action.ByName}}
	}
	return nil
}

// Describe adds what a call does, if its tool is a well-known one.
func (s Site) Describe(served *policy.Served, tool string, arguments map[string]any) error {
	known, mapped := mappings[tool]
	if !mapped && strings.HasPrefix(tool, "browser_") {
		known, mapped = browses, true
	}
	served.Mapped, served.Bound, served.Actions = mapped, known.browser, known.always()
	movesFolder := false
	for _, param := range known.params {
		for key, value := range arguments {
			if FoldKey(key) != param.name {
				continue
			}
			targets, err := hosts.Texts(key, value)
			if err != nil {
				return err
			}
			for _, target := range targets {
				actions, err := s.actions(param, target, known.browser)
				if err != nil {
					return err
				}
				for _, a := range actions {
					movesFolder = movesFolder || known.moves && IsFolder(a.Target)
					a.Recursive = a.Recursive || movesFolder
					served.Actions = append(served.Actions, a)
				}
			}
		}
	}
	return nil
}

// IsURL reports whether what a host's own tool is given as a file is a URL instead.
func IsURL(target string) bool {
	return slices.Contains([]string{"http", "https", "file", "data", "media"}, schemeOf(target))
}

// Locate returns what it amounts to when a host's own tool reads or writes a path or a URL.
func (s Site) Locate(target string, kind action.Kind, role action.Role) (actions []action.Action, err error) {
	if IsURL(target) {
		actions, err = ResourceActions(target)
	} else {
		actions, err = s.actions(param{kind: kind, optional: true}, target, false)
	}
	for i := range actions {
		if actions[i].Role = role; actions[i].Kind == action.Read {
			actions[i].Kind = kind
		}
	}
	return actions, err
}

// Outline adds what every call of a tool does, whatever its arguments.
func Outline(served *policy.Served, tool string) {
	known, mapped := mappings[tool]
	served.Mapped, served.Bound, served.Actions = mapped, known.browser, known.always()
	for _, param := range known.params {
		if !param.optional {
			served.Actions = append(served.Actions, action.Action{Kind: param.kind, Role: action.ByName})
		}
	}
}

// FoldKey reads a name as the laxest of servers would.
func FoldKey(key string) string {
	key, _, _ = strings.Cut(key, "\x00")
	return strings.ToLower(strings.ToUpper(strings.TrimSpace(key)))
}
