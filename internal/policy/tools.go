package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
)

// tool is what is known of one tool name.
type tool struct {
	name string
	kind action.Kind
	// params hold the command, paths, URL or resource. Without any, the kind's apply.
	params []string
	// lesser marks a tool that a rule on its kind covers, though a rule on the
	// tool covers only itself. Its path is optional.
	lesser bool
	// bound marks a tool that is granted by its own name, though its kind's
	// blocks, scopes and protections bind it.
	bound bool
	// recursive marks a tool that acts on all that is inside a folder.
	recursive bool
	// fetches marks a tool that sends GET, unless its parameters say otherwise.
	fetches bool
	// globs hold a search's own file patterns.
	globs []string
	// patches hold a patch, beside "input".
	patches []string
}

var builtinTools = []tool{
	{name: "Bash", kind: action.Exec},
	{name: "exec", kind: action.Exec},
	{name: "run_shell_command", kind: action.Exec},
	{name: "shell.exec", kind: action.Exec},
	{name: "shell.execute", kind: action.Exec},
	{name: "cmd.run", kind: action.Exec},

	{name: "Read", kind: action.Read},
	{name: "read", kind: action.Read},
	{name: "read_file", kind: action.Read},
	{name: "fs.read", kind: action.Read},
	{name: "Glob", kind: action.Read, lesser: true, recursive: true, globs: []string{"pattern"}},
	{name: "Grep", kind: action.Read, lesser: true, recursive: true, globs: []string{"glob", "include"}},
	{name: "ls", kind: action.Read, lesser: true},
	{name: "NotebookRead", kind: action.Read, bound: true, params: []string{"notebook_path"}},
	{name: "read_many_files", kind: action.Read, bound: true, recursive: true, params: []string{"paths", "include"}},

	{name: "Write", kind: action.Write},
	{name: "Edit", kind: action.Write},
	{name: "write", kind: action.Write},
	{name: "edit", kind: action.Write},
	{name: "write_file", kind: action.Write},
	{name: "replace", kind: action.Write},
	{name: "fs.write", kind: action.Write},
	{name: "apply_patch", kind: action.Write, patches: []string{"patch", "command"}},
	{name: "MultiEdit", kind: action.Write, bound: true},
	{name: "NotebookEdit", kind: action.Write, bound: true, params: []string{"notebook_path"}},

	{name: "WebFetch", kind: action.Net, fetches: true},
	{name: "web_fetch", kind: action.Net, fetches: true},
	{name: "web.fetch", kind: action.Net, fetches: true},
	{name: "net.http", kind: action.Net, fetches: true},
	{name: "browser", kind: action.Net, bound: true},

	{name: "Skill", params: []string{"skill"}},
	{name: "Agent", params: []string{"subagent_type"}},
	{name: "Task", params: []string{"subagent_type"}},
}

// kinds are the kinds that have many names.
var kinds = []action.Kind{action.Exec, action.Read, action.Write, action.Net}

var kindParams = [...][]string{
	action.Exec:  {"command"},
	action.Read:  {"path", "file_path", "paths"},
	action.Write: {"path", "file_path", "paths"},
	action.Net:   {"url", "targetUrl"},
}

// KindOf returns the kind of a built-in tool. Any other is [action.Use].
func KindOf(name string) action.Kind {
	if i := builtinIndex(name); i >= 0 {
		return builtinTools[i].kind
	}
	return action.Use
}

// KnowsTool reports whether the built-in table holds exactly this tool name.
func KnowsTool(name string) bool { return builtinIndex(name) >= 0 }

func builtinIndex(name string) int {
	return slices.IndexFunc(builtinTools, func(t tool) bool { return t.name == name })
}

// toolTable is the built-in tools and the operator's.
type toolTable struct {
	byName map[string]*tool
	// variants are found by folded name. Some hosts ignore a name's case, so
	// "BASH" is no way round the rules on commands.
	variants map[string]*tool
}

func newToolTable(mappings map[string]ToolMapping) (toolTable, error) {
	size := len(builtinTools) + len(mappings)
	table := toolTable{byName: make(map[string]*tool, size), variants: make(map[string]*tool, size)}
	list := slices.Clone(builtinTools)
	for _, name := range slices.Sorted(maps.Keys(mappings)) {
		mapped, err := mapTool(name, mappings[name])
		if err != nil {
			return table, fmt.Errorf("tools.%s: %w", name, err)
		}
		list = append(list, mapped)
	}
	for i := range list {
		t := &list[i]
		if t.params == nil {
			t.params = kindParams[t.kind]
		}
		table.byName[t.name] = t
		if t.kind != action.Use {
			variant := *t
			variant.bound = true
			table.variants[fold(t.name)] = &variant
		}
	}
	return table, nil
}

// mapTool reads an operator's mapping. On a built-in tool it adds parameters.
func mapTool(name string, mapping ToolMapping) (tool, error) {
	mapped := tool{name: name}
	if i := slices.IndexFunc(kinds, func(k action.Kind) bool { return k.String() == mapping.Kind }); i >= 0 {
		mapped.kind = kinds[i]
	} else if mapping.Kind != "" || len(mapping.Params) == 0 {
		return mapped, fmt.Errorf("the kind %q is not shell.execute, fs.read, fs.write or net.http", mapping.Kind)
	}
	if !isValidName(name) || strings.Contains(name, "*") {
		return mapped, fmt.Errorf("%q is not one tool's name", name)
	}
	if i := slices.IndexFunc(builtinTools, func(t tool) bool { return t.name == name && t.kind != action.Use }); i >= 0 {
		if builtinTools[i].kind != mapped.kind {
			return mapped, fmt.Errorf("it is built in as %s", builtinTools[i].kind)
		}
		mapped = builtinTools[i]
		mapped.params = slices.Concat(mapped.params, kindParams[mapped.kind])
	}
	mapped.params = append(mapped.params, mapping.Params...)
	mapped.recursive = mapped.recursive || mapping.Recursive
	return mapped, nil
}

// coverage is what a tool pattern in a rule covers.
type coverage struct {
	// names match tools of no known kind.
	names []string
	kinds []action.Kind
	// lesser are covered though their kind is not.
	lesser []*tool
}

// coverageOf returns what a name or pattern covers: itself, an MCP server's tools,
// and each kind of which it matches a name. A broad one ignores letter case.
func (table toolTable) coverageOf(pattern string, broad bool) coverage {
	spell := func(name string) string { return name }
	if broad {
		spell = fold
	}
	r := coverage{names: []string{spell(pattern)}}
	if server, ok := strings.CutPrefix(r.names[0], "mcp__"); ok && !strings.Contains(server, "__") {
		r.names = append(r.names, r.names[0]+"__*")
	}
	cover := func(t *tool) {
		switch {
		case t == nil || t.kind == action.Use || t.bound:
		case t.lesser:
			r.lesser = append(r.lesser, t)
		case !slices.Contains(r.kinds, t.kind):
			r.kinds = append(r.kinds, t.kind)
		}
	}
	if !strings.Contains(r.names[len(r.names)-1], "*") && (!broad || table.variants[r.names[0]] == nil) {
		cover(table.byName[pattern])
		return r
	}
	for _, name := range r.names {
		parts := strings.Split(name, "*")
		for _, t := range table.byName {
			if !slices.Contains(r.lesser, t) && command.MatchStars(parts, spell(t.name)) {
				cover(t)
			}
		}
	}
	slices.Sort(r.kinds)
	r.lesser = slices.DeleteFunc(r.lesser, func(t *tool) bool { return slices.Contains(r.kinds, t.kind) })
	return r
}
