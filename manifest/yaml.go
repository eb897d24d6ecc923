package manifest

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/limits"
)

// yamlReader reads the YAML of a frontmatter or of a [CAPABILITIES] block.
type yamlReader struct {
	*reader
	form  form
	first int            // the line of the file that is YAML's line 1
	seen  map[string]int // the line of each list's key
	nodes int            // visited so far, with aliases expanded
}

func (r *reader) newYAML(written form, source string, first int) *yamlReader {
	if len(strings.TrimRight(source, "\n")) > limits.MaxYAMLSize {
		r.fail(first, "the YAML is larger than the limit of %d KiB", limits.MaxYAMLSize>>10)
		return nil
	}
	return &yamlReader{reader: r, form: written, first: first, seen: map[string]int{}}
}

func (r *reader) capabilitiesYAML(source string, first int) {
	if y := r.newYAML(formCapabilities, source, first); y != nil {
		if err := y.read(source); err != nil {
			y.unreadable("the [CAPABILITIES] block", err)
		}
	}
}

// read takes in a mapping, or returns why source is not one.
func (y *yamlReader) read(source string) error {
	var doc, more yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(source))
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if err := dec.Decode(&more); err == nil {
		return errors.New("it holds more than one document")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	if len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return errors.New("expected lines of \"key: value\"")
	}
	y.mapping(doc.Content[0])
	return nil
}

// unreadable reports a YAML error at its line of the file.
func (y *yamlReader) unreadable(what string, err error) {
	line, message := y.first, strings.TrimPrefix(err.Error(), "yaml: ")
	number, rest, _ := strings.Cut(strings.TrimPrefix(message, "line "), ": ")
	if n, err := strconv.Atoi(number); err == nil {
		line, message = y.first+n-1, rest
	}
	y.fail(line, "cannot read %s as YAML: %.200s; check the indentation, and quote an entry that starts with * or holds \": \"", what, message)
}

func (y *yamlReader) line(n *yaml.Node) int { return y.first + n.Line - 1 }

func (y *yamlReader) mapping(m *yaml.Node) {
	for i := 0; i+1 < len(m.Content) && y.err == nil; i += 2 {
		name, value, line := resolve(m.Content[i]).Value, resolve(m.Content[i+1]), y.line(m.Content[i])
		switch key, exact := matchKey(name); {
		case exact && isConstraint(key):
			y.set(key, line, value.Value)
		case exact:
			y.list(name, key, line, value)
		case name == "constraints" && y.form == formCapabilities && value.Kind == yaml.MappingNode && y.seen[name] == 0:
			y.seen[name] = line
			y.mapping(value)
		case key != "" && (y.form == formCapabilities || key == keyAllowed):
			y.fail(line, "unknown key %q: did you mean %s?", name, y.spelling(key))
		case key != "":
			y.reportUnread(limiting(key), line, "unknown key %q: did you mean %s?", name, key)
		case y.form == formCapabilities:
			y.fail(line, "unknown key %.60q: a [CAPABILITIES] block has allowed_tools, blocked_tools, %s and %s", name, keyMaxCalls, keyConfirm)
		default:
			y.describeNode(name, value)
			y.unrelated(name, value, 1)
		}
	}
}

// spelling returns key as this form writes it.
func (y *yamlReader) spelling(key string) string {
	if y.form != formCapabilities {
		return key
	}
	return strings.ReplaceAll(strings.Replace(key, "disallowed", "blocked", 1), "-", "_")
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (y *yamlReader) list(name, key string, line int, value *yaml.Node) {
	if earlier, ok := y.seen[name]; ok {
		y.fail(line, "%s is also on line %d: merge the two", name, earlier)
	}
	y.seen[name] = line
	y.addForm(y.form)
	if y.form == formFrontmatter && name != key {
		y.warn(line, "%q is read as %s, but agent hosts may know only that spelling", name, key)
	}
	y.add(key, line, nil)

	items, separators := value.Content, ",\n"
	if value.Kind != yaml.SequenceNode {
		items, separators = []*yaml.Node{value}, ", \t\n"
	}
	tools := key == keyAllowed || key == keyBlocked
	add := func(line int, entries []string) {
		if tools && y.form == formFrontmatter {
			entries = y.withProjectReadings(key, line, entries)
		}
		y.add(key, line, entries)
	}
	for _, item := range items {
		line, item := y.line(item), resolve(item)
		switch text := strings.TrimSpace(item.Value); {
		case y.err != nil:
			return
		case item.Tag == "!!null" && (tools || text != "~"), tools && meansNone(text):
		case item.Kind != yaml.ScalarNode || item.Style&yaml.TaggedStyle != 0 || item.Tag == "!!null" || tools && item.Tag != "!!str":
			y.fail(line, "%s must be a list of names: quote an entry that YAML reads as something else, and start a remark with #", name)
		case value.Kind == yaml.SequenceNode && tools && checkEntry(text) != nil:
			entries, _, err := bulletEntries(text)
			if err != nil {
				y.fail(line, "in %s: %v", name, err)
			}
			add(line, entries)
		case value.Kind == yaml.SequenceNode && (tools || strings.HasPrefix(key, "allowed-fs-")):
			add(line, []string{text})
		default:
			add(line, splitList(text, separators))
		}
	}
}

// unrelated checks the value of a key that is not ours, for its size and for
// keys of ours that are indented under it.
func (y *yamlReader) unrelated(parent string, n *yaml.Node, depth int) {
	n = resolve(n)
	if y.nodes += 1 + len(n.Value)/16; y.nodes > limits.MaxYAMLNodes || depth > limits.MaxNesting {
		y.fail(y.line(n), "the YAML nests more than %d deep, or its aliases expand to more than %d values", limits.MaxNesting, limits.MaxYAMLNodes)
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		for text := range strings.Lines(n.Value) {
			if key := strayKey(strings.TrimSpace(text)); key != "" && yamlKey(text) != "" {
				y.reportUnread(limiting(key), y.line(n), "%s is part of the text of %.60q, so it is not read: unindent it", key, parent)
			}
		}
	}
	for i := 0; i < len(n.Content) && y.err == nil; i++ {
		name := parent
		if n.Kind == yaml.MappingNode {
			name = n.Content[i].Value
			key, exact := matchKey(name)
			if parent == "tools" && forbidding(name) {
				key, exact = keyBlocked, true
			}
			if exact {
				y.reportUnread(limiting(key), y.line(n.Content[i]), "%q is not read under %.60q: write %s at the top level", name, parent, key)
			}
			i++
		}
		y.unrelated(name, n.Content[i], depth+1)
	}
}

// describeNode passes a value to describe if it is text, and so too the fields of metadata.
func (y *yamlReader) describeNode(name string, value *yaml.Node) {
	if value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
		y.describe(name, value.Value)
	} else if name == "metadata" && value.Kind == yaml.MappingNode {
		for i := 0; i+1 < len(value.Content); i += 2 {
			y.describeNode("metadata."+resolve(value.Content[i]).Value, resolve(value.Content[i+1]))
		}
	}
}

// maxVersionSize is the size of the longest text that is taken for a version.
const maxVersionSize = 64

// describe keeps the frontmatter's name, description, address and version.
func (y *yamlReader) describe(name, value string) {
	value = strings.Join(strings.FieldsFunc(value, func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Cc, unicode.Bidi_Control)
	}), " ")
	switch s := &y.skill; {
	case name == "name":
		s.ID = value
	case name == "description":
		s.Description = value
	case name == "url", name == "homepage" && s.URL == "":
		s.URL = value
	case len(value) > maxVersionSize:
	case name == "version" && value != "", name == "metadata.version" && s.Version == "":
		s.Version = value
	}
}

// yamlKey returns the key that starts an unindented line, or "".
func yamlKey(raw string) string {
	name, rest, ok := strings.Cut(raw[:min(len(raw), longestName)], ":")
	name = strings.Trim(strings.TrimRight(name, " "), `"'`)
	if !ok || name == "" || name[0] == '-' || strings.ContainsFunc(name, func(c rune) bool { return !isAlnum(c) && c != '-' && c != '_' }) {
		return ""
	}
	if key, _ := matchKey(name); key == "" && rest != "" && !unicode.IsSpace(rune(rest[0])) {
		return ""
	}
	return name
}

// expandIndent turns leading tabs, which YAML forbids, into spaces.
func expandIndent(raw string) string {
	text := strings.TrimLeft(raw, " \t")
	return strings.ReplaceAll(raw[:len(raw)-len(text)], "\t", "  ") + text
}
