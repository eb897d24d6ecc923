package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/set"
)

// unguarded is one hook, server or the like that a host runs by itself. No declaration covers it.
type unguarded struct {
	// what names it in a sentence, and settings are the same only if it is.
	what, settings string
}

// gainedUnguarded says what a host would run for the next side, and not in that form for the old one.
func gainedUnguarded(old, next side) (widening []string) {
	had, has := old.unguarded(), next.unguarded()
	for u := range has {
		if !had[u] {
			widening = append(widening, "adds to or changes its "+u.what+", which the host runs outside the guard")
		}
	}
	slices.Sort(widening)
	return slices.Compact(widening)
}

func (s side) unguarded() map[unguarded]bool {
	found := map[unguarded]bool{}
	for _, mark := range s.pluginMarks() {
		for _, part := range hosts.PluginParts {
			s.addPart(found, part, mark)
		}
	}
	for file, data := range s.data {
		if !mayHaveHooks(file) {
			continue
		}
		if hooks := frontmatterHooks(data); hooks != "" {
			found[unguarded{"hooks in the frontmatter of " + reach.Plain(file), hooks}] = true
		}
	}
	return found
}

// pluginMarks returns the files that make the side a plugin, for any host. One with no SKILL.md needs none, and gets "".
func (s side) pluginMarks() (marks []string) {
	for _, host := range all.Hosts {
		for _, mark := range host.PluginMarks {
			if _, has := s.data[mark]; has {
				marks = set.Add(marks, mark)
			}
		}
	}
	if marks == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(s.data)), filename.IsSkillFile) {
		return []string{""}
	}
	return marks
}

func (s side) addPart(found map[unguarded]bool, part hosts.PluginPart, mark string) {
	for file, settings := range part.SettingsIn(s.record(mark), s.record) {
		if _, has := s.files[file]; settings == nil && file != "" && (has || file != part.File) { // the host may read what this cannot
			found[unguarded{part.Words + " in " + reach.Plain(file), string(s.data[file])}] = true
		}
		for name, value := range settings {
			if _, isText := value.(string); isText { // such as a description
				continue
			}
			items, isList := value.([]any)
			if !isList {
				items = []any{value}
			}
			for _, item := range items {
				text, _ := json.Marshal(item) // it was JSON
				found[unguarded{part.Words + " (" + reach.Plain(name) + ")", string(text)}] = true
			}
		}
	}
}

// record returns the JSON object in a file, or nil.
func (s side) record(file string) (record map[string]any) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(s.data[file]), "\ufeff")), &record)
	return record
}

// mayHaveHooks reports whether a file is a skill's, a command's or an agent's prompt.
func mayHaveHooks(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return filename.OpensAsSkillFile(path.Base(file)) || strings.EqualFold(path.Ext(file), ".md") && (top == "commands" || top == "agents")
}

var hooksKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*["']?hooks["']?\s*:`) })

// frontmatterHooks returns "" if there are none, and all of a frontmatter that names them but cannot be read.
func frontmatterHooks(data []byte) string {
	rest, has := strings.CutPrefix(strings.TrimLeft(string(data), "\ufeff \r\n"), "---")
	if !has {
		return ""
	}
	front, _, _ := strings.Cut(rest, "\n---")
	var fields struct{ Hooks map[string]any }
	switch {
	case len(front) > limits.MaxYAMLSize || yaml.Unmarshal([]byte(front), &fields) != nil:
		if hooksKey().MatchString(front) {
			return front
		}
	case len(fields.Hooks) > 0:
		return fmt.Sprintf("%q", fields.Hooks)
	}
	return ""
}
