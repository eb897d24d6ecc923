package installer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/titanous/json5"
)

var json5Token = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}\[\]:,]|[^\s\x{feff}{}\[\]:,/"']+`)

// document is a JSON5 object that is edited in place, so that its comments and
// layout survive. A path is keys joined by dots.
type document struct {
	text   string
	tokens []token
	values map[string]any
	// err is the first failure. After it, no edit does anything.
	err error
}

// token is a stretch of the text that is neither space nor comment.
type token struct {
	text       string
	start, end int
}

// item is a member or an element, by the numbers of its tokens.
type item struct{ first, value, last int }

func parse(text string) *document {
	d := &document{text: text}
	d.splice(0, 0, "")
	return d
}

// splice replaces a stretch of the text, and reads it again.
func (d *document) splice(start, end int, with string) {
	if strings.Contains(d.text, "\r\n") && !strings.Contains(with, "\r") {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	d.text, d.tokens, d.values = d.text[:start]+with+d.text[end:], nil, nil
	// The decoder gets blanks for comments, so that its offsets are the text's.
	bare := []byte(strings.ReplaceAll(d.text, "\uFEFF", "   "))
	for _, at := range json5Token.FindAllStringIndex(d.text, -1) {
		if text := d.text[at[0]:at[1]]; text[0] != '/' {
			d.tokens = append(d.tokens, token{text, at[0], at[1]})
		} else {
			copy(bare[at[0]:], strings.Repeat(" ", len(text)))
		}
	}
	err := json5.Unmarshal(bare, &d.values)
	if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
		d.err = fmt.Errorf("it is not a JSON5 object (line %d: %w)", 1+strings.Count(d.text[:min(int(syntax.Offset), len(d.text))], "\n"), err)
	} else if err != nil {
		d.err = fmt.Errorf("it is not a JSON5 object (%w)", err)
	} else if d.values == nil {
		d.err = fmt.Errorf("it holds %s, not an object", d.tokens[0].text)
	}
}

// get returns the value at a path, or nil.
func (d *document) get(path string) any {
	var value any = d.values
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func (d *document) list(path string) []any {
	list, _ := d.get(path).([]any)
	return list
}

// items lists what the bracket at a token holds.
func (d *document) items(open int) (items []item) {
	for i := open + 1; d.tokens[i].text != "}" && d.tokens[i].text != "]"; {
		it := item{first: i, value: i}
		if d.tokens[open].text == "{" {
			it.value += 2
		}
		depth := 0
		for i = it.value; i == it.value || depth > 0; i++ {
			switch d.tokens[i].text {
			case "{", "[":
				depth++
			case "}", "]":
				depth--
			}
		}
		it.last = i - 1
		items = append(items, it)
		if d.tokens[i].text == "," {
			i++
		}
	}
	return items
}

// find follows a path as far as it exists, and returns the keys that are left.
func (d *document) find(path string) (it item, left []string) {
	left = strings.Split(path, ".")
	for len(left) > 0 && d.tokens[it.value].text == "{" {
		members := d.items(it.value)
		slices.Reverse(members) // of two with one key, the last stands
		i := slices.IndexFunc(members, func(m item) bool { return strings.Trim(d.tokens[m.first].text, `"'`) == left[0] })
		if i < 0 {
			break
		}
		it, left = members[i], left[1:]
	}
	return it, left
}

// set puts a value at a path, making the objects above it.
func (d *document) set(path string, value any) {
	if d.err != nil {
		return
	}
	it, left := d.find(path)
	indent := strings.Repeat("  ", strings.Count(path, ".")+1-len(left))
	if len(left) == 0 {
		d.splice(d.tokens[it.value].start, d.tokens[it.last].end, encode(value, indent))
		return
	}
	for _, key := range slices.Backward(left[1:]) {
		value = map[string]any{key: value}
	}
	d.insert(it, "{", indent, encode(left[0], "")+": "+encode(value, indent+"  "))
}

// add puts a text in the list at a path, unless it is there.
func (d *document) add(path, text string) {
	if d.get(path) == nil {
		d.set(path, []string{text})
	} else if d.err == nil && !slices.Contains(d.list(path), any(text)) {
		it, _ := d.find(path)
		d.insert(it, "[", strings.Repeat("  ", strings.Count(path, ".")+1), encode(text, ""))
	}
}

// insert makes a text the first item in a bracket.
func (d *document) insert(into item, bracket, indent, text string) {
	open := d.tokens[into.value]
	if open.text != bracket {
		d.err = fmt.Errorf("the value of %s should begin with %s", d.tokens[into.first].text, bracket)
		return
	}
	after := "\n" + indent
	if len(d.items(into.value)) > 0 {
		after = ","
	}
	d.splice(open.end, open.end, "\n  "+indent+text+after)
}

// remove deletes the value at a path, and each object above it that is then empty.
func (d *document) remove(path string) {
	if d.err != nil || d.get(path) == nil {
		return
	}
	it, _ := d.find(path)
	d.cut(it)
	if dot := strings.LastIndexByte(path, '.'); dot > 0 {
		if parent, _ := d.get(path[:dot]).(map[string]any); len(parent) == 0 {
			d.remove(path[:dot])
		}
	}
}

// drop takes a text out of the list at a path, and deletes a list that is then empty.
func (d *document) drop(path, text string) {
	switch i := slices.Index(d.list(path), any(text)); {
	case d.err != nil || i < 0:
	case len(d.list(path)) == 1:
		d.remove(path)
	default:
		it, _ := d.find(path)
		d.cut(d.items(it.value)[i])
	}
}

// cut deletes an item, with one comma, and the space before it unless that ends a comment.
func (d *document) cut(it item) {
	before, after := d.tokens[it.first-1], d.tokens[it.last+1]
	start, end := d.tokens[it.first].start, d.tokens[it.last].end
	between := d.text[before.end:start]
	if strings.TrimSpace(between) == "" {
		between = ""
	}
	switch {
	case after.text == ",":
		d.splice(before.end, after.end, between)
	case before.text == ",":
		d.splice(before.start, end, between)
	default:
		d.splice(before.end, end, between)
	}
}

func encode(value any, indent string) string {
	text, _ := json.MarshalIndent(value, indent, "  ") // only texts, flags, lists and maps are given
	return string(text)
}
