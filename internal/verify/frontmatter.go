package verify

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/limits"
)

// cutFrontmatter splits a document, and says where its body starts. The
// frontmatter keeps its opening lines, so that its lines count as the file's.
func cutFrontmatter(name, text string) (front, body string, at place) {
	size, rules := 0, 0
	for line := range strings.Lines(text) {
		switch mark := strings.TrimRight(line, " \t\n"); {
		case mark == "---" && rules == 1:
			if front = text[:size]; strings.Contains(front, "\n```") {
				return front, text, place{name, 1} // an agent would take it for the body
			}
			return front, text[size+len(line):], place{name, strings.Count(front, "\n") + 2}
		case mark == "---":
			rules++
		case mark != "" && rules == 0:
			return "", text, place{name, 1}
		}
		size += len(line)
	}
	return "", text, place{name, 1}
}

// field returns the value of a frontmatter's key, or nil. Where YAML rejects the
// whole, as it does in many skills, the key's own lines are read.
func field(front, key string) (*yaml.Node, error) {
	if !strings.Contains(front, key) {
		return nil, nil
	}
	var fields map[string]yaml.Node
	if len(front) > limits.MaxYAMLSize || yaml.Unmarshal([]byte(front), &fields) != nil {
		lines, inside := strings.Split(front, "\n"), false
		for i, line := range lines {
			if line != "" && !strings.ContainsAny(line[:1], " \t#") {
				inside = strings.HasPrefix(strings.TrimLeft(line, `"'`), key)
			}
			if !inside {
				lines[i] = ""
			}
		}
		own := strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
		if len(own) > limits.MaxYAMLSize {
			return nil, fmt.Errorf("it is larger than %d KiB", limits.MaxYAMLSize>>10)
		}
		if err := yaml.Unmarshal([]byte(own), &fields); err != nil {
			return nil, err
		}
	}
	if node, ok := fields[key]; ok {
		return &node, nil
	}
	return nil, nil
}

// valuesOf returns the values of a key at any depth.
func valuesOf(root *yaml.Node, key string) (values []*yaml.Node) {
	seen := map[*yaml.Node]bool{nil: true}
	var walk func(node *yaml.Node)
	walk = func(node *yaml.Node) {
		if seen[node] {
			return
		}
		seen[node] = true
		walk(node.Alias)
		for i, child := range node.Content {
			if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == key {
				if child.Alias != nil {
					child = child.Alias
				}
				values = append(values, child)
			}
			walk(child)
		}
	}
	walk(root)
	return values
}

// hooks reads the commands that a host runs for a skill, with no tool call.
func (f *found) hooks(name, front string) {
	hooks, err := field(front, "hooks")
	if err != nil {
		f.cannotRead(place{name, 1}, KindUnreadable, "hooks", "the frontmatter's hooks cannot be read: "+err.Error())
	}
	f.inHook = name
	defer func() { f.inHook = "" }()
	for _, command := range valuesOf(hooks, "command") {
		at := place{name, command.Line}
		f.firstHook = cmp.Or(f.firstHook, at)
		if command.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			at.line++
		}
		f.commands(at, strings.ReplaceAll(command.Value, "{baseDir}", "${CLAUDE_SKILL_DIR}"))
	}
}

// required returns the names that the metadata lists under requires and a key.
func required(front, key string) (names []string) {
	metadata, _ := field(front, "metadata") // a hint that cannot be read is no hint
	for _, requires := range valuesOf(metadata, "requires") {
		for _, list := range valuesOf(requires, key) {
			for _, item := range append([]*yaml.Node{list}, list.Content...) {
				if item.Value != "" {
					names = append(names, item.Value)
				}
			}
		}
	}
	return names
}
