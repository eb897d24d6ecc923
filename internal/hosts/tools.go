package hosts

import (
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
)

// Tool is what a host's tool does, where its name alone does not tell the policy.
// Lists are separated by spaces. In a parameter's name, a dot goes into an object
// or into each item of a list, and ** goes to any depth.
type Tool struct {
	Names string
	// As is the policy's tool that does the same, and Rename pairs the parameters, as THEIRS=OURS.
	As, Rename string
	// Calls, if set, returns the calls that the tool amounts to.
	Calls func(call policy.Call) []policy.Call
	// Reads and Writes are the parameters that name a local file or a URL. Commands
	// hold a command, which only blocks and protections bind.
	Reads, Writes, Commands string
	// Viewer says that a grant to read those files grants the tool.
	Viewer bool
	// Describe, if set, adds what else a call does.
	Describe func(d *Description)
	// Question, if set, is why the owner must approve each call.
	Question string
	// Schedules is the parameter with a message that the host will later send as its user's.
	Schedules string
}

func findTool(tools []Tool, name string) *Tool {
	for i := range tools {
		for known := range strings.FieldsSeq(tools[i].Names) {
			if known == name {
				return &tools[i]
			}
		}
	}
	return nil
}

// Tool returns what is known of a tool of the host's or of a guest's, or nil.
func (h *Host) Tool(name string) *Tool {
	if t := findTool(h.Tools, name); t != nil {
		return t
	}
	return findTool(h.GuestTools, name)
}

// ignoredParams change what a command means to the policy, but not to a tool that is judged as another.
var ignoredParams = []string{"workdir", "env", "args"}

// Calls returns a call of one of the host's tools as the policy is to judge it.
func (h *Host) Calls(name string, params map[string]any) []policy.Call {
	call, t := policy.Call{Tool: name, Params: params}, h.Tool(name)
	switch {
	case t != nil && t.Calls != nil:
		return t.Calls(call)
	case t == nil || t.As == "":
		return []policy.Call{call}
	}
	call.Tool = t.As
	if t.As == "Grep" {
		params = asGrep(params)
		call.Params = params
	}
	if findTool(h.GuestTools, name) != nil { // a rule may name it as its own host does
		call.Served = &policy.Served{Native: true, Alias: name}
	}
	renamed, clash := call, false
	renamed.Params = maps.Clone(params)
	for key := range params {
		if slices.Contains(ignoredParams, strings.ToLower(key)) {
			delete(renamed.Params, key)
			clash = true
		}
	}
	for pair := range strings.FieldsSeq(t.Rename) {
		theirs, ours, _ := strings.Cut(pair, "=")
		values := valuesAt(params, theirs, sameName)
		if len(values) == 0 {
			continue
		}
		delete(renamed.Params, theirs)
		renamed.Params[ours] = values
		if len(values) == 1 {
			renamed.Params[ours] = values[0]
		}
		clash = clash || params[ours] != nil
	}
	if clash { // releases differ on which parameters they take
		return []policy.Call{renamed, call}
	}
	return []policy.Call{renamed}
}

func sameName(a, b string) bool { return a == b }

// likeName takes filePath and file_path for one name, as some hosts do.
func likeName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// valuesAt returns the values of a parameter.
func valuesAt(value any, name string, equal func(a, b string) bool) (values []any) {
	first, rest, _ := strings.Cut(name, ".")
	if name == "" && value != nil {
		return []any{value}
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			values = append(values, valuesAt(item, name, equal)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch {
			case first == "**" && equal(key, rest):
				values = append(values, valuesAt(value[key], "", equal)...)
			case first == "**":
				values = append(values, valuesAt(value[key], name, equal)...)
			case equal(key, first):
				values = append(values, valuesAt(value[key], rest, equal)...)
			}
		}
	}
	return values
}

// TextOf returns a parameter that is text, without the space round it.
func TextOf(params map[string]any, name string) string {
	text, _ := params[name].(string)
	return TrimSpace(text)
}
