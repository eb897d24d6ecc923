package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tool is what a host's tool does, where its name alone does not tell the policy.
// Lists are separated by spaces. In a parameter's name, a dot goes into an object
// or into each item of a list, and ** goes to any depth.
type Tool struct {
	Names string
	// As is the policy's tool that does the same, and Rename pairs the parameters, as THEIRS=OURS.
	As, Rename string
	// Searches, if set, says in the parameters of a tool that is judged as Grep how it searches.
	Searches func(params map[string]any)
	// Calls, if set, returns the calls that the tool amounts to.
	Calls func(call Call) []Call
	// Reads and Writes are the parameters that name a local file or a URL. Commands
	// hold a command, which only blocks and protections bind.
	Reads, Writes, Commands string
	// Viewer says that a grant to read those files grants the tool.
	Viewer bool
	// Mentions, if set, returns further files that a call may read, and AmountsTo the host's
	// own command that does the same as the call, if any. Only blocks and protections bind them.
	Mentions, AmountsTo func(params map[string]any) []string
	// Question, if set, is why the owner must approve each call.
	Question string
	// Schedules is the parameter with a message that the host will later send as its user's.
	Schedules string
}

// Tool returns what is known of a tool of the host's, or nil.
func (h *Host) Tool(name string) *Tool {
	for i := range h.Tools {
		for known := range strings.FieldsSeq(h.Tools[i].Names) {
			if known == name {
				return &h.Tools[i]
			}
		}
	}
	return nil
}

// ignoredParams change what a command means to the policy, but not to a tool that is judged as another.
var ignoredParams = []string{"workdir", "env", "args"}

// Calls returns a call of one of the host's tools as the policy is to judge it.
func (h *Host) Calls(name string, params map[string]any) []Call {
	call, t := Call{Tool: name, Params: params}, h.Tool(name)
	switch {
	case t != nil && t.Calls != nil:
		return t.Calls(call)
	case t == nil || t.As == "":
		return []Call{call}
	}
	call.Tool = t.As
	if t.As == "Grep" {
		params = t.asGrep(params)
		call.Params = params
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
		return []Call{renamed, call}
	}
	return []Call{renamed}
}

// JudgedAs returns the Calls of a tool that does what one of the policy's does, and that ignores any parameter
// but those listed. Each is NAME or THEIRS=OURS. The others are left out, so that none can mislead the policy.
func JudgedAs(tool, params string) func(Call) []Call {
	return func(call Call) []Call {
		judged := Call{Tool: tool, Params: map[string]any{}}
		for pair := range strings.FieldsSeq(params) {
			theirs, ours, _ := strings.Cut(pair, "=")
			if value := call.Params[theirs]; value != nil {
				judged.Params[cmp.Or(ours, theirs)] = value
			}
		}
		return []Call{judged}
	}
}

// asGrep returns the parameters of a search as Grep would have them. Such a tool
// ignores case, and ignores the parameters by which Grep searches less.
func (t *Tool) asGrep(params map[string]any) map[string]any {
	params = maps.Collect(maps.All(params))
	for _, name := range []string{"output_mode", "type", "glob", "literal"} {
		delete(params, name)
	}
	params["-i"] = true
	if t.Searches != nil {
		t.Searches(params)
	}
	return params
}

func sameName(a, b string) bool { return a == b }

// likeName takes filePath and file_path for one name, as some hosts do.
func likeName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// Values returns the values of a parameter that [Tool] names, however the call spells its name.
func Values(params map[string]any, name string) []any { return valuesAt(params, name, likeName) }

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

// maxTargets is the number of paths or URIs that one parameter may hold.
const maxTargets = 10_000

// Texts returns a parameter that is one text, a list of them, or null.
func Texts(key string, value any) (list []string, err error) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	if len(items) > maxTargets {
		return nil, fmt.Errorf("its %s names more than %d things at once", key, maxTargets)
	}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			return nil, fmt.Errorf("its %s is not text", key)
		}
		list = append(list, text)
	}
	return list, nil
}
