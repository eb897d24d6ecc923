package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/titanous/json5"

	"github.com/clawguard/clawguard/internal/hosts"
)

// syntax is what a host can read in its settings.
type syntax int

const (
	plainJSON syntax = iota
	withComments
	fullJSON5
)

var json5Token = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}\[\]:,]|[^\s\x{feff}{}\[\]:,/"']+`)

// document is a JSON or JSON5 object that is edited in place, so that what is not
// edited keeps its bytes. A path is keys, or places in a list, joined by dots.
type document struct {
	syntax syntax
	text   string
	tokens []token
	values map[string]any
	// newline and indent are the text's own.
	newline, indent string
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

func parse(text string, syntax syntax) *document {
	d := &document{syntax: syntax, newline: "\n", indent: "  "}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	d.splice(0, 0, text)
	if len(d.values) > 0 {
		lead := text[d.tokens[0].end:d.tokens[1].start]
		if at := strings.LastIndexByte(lead, '\n'); at >= 0 && strings.Trim(lead[at+1:], " \t") == "" {
			d.indent = lead[at+1:]
		}
	}
	return d
}

// splice replaces a stretch of the text, and reads it again.
func (d *document) splice(start, end int, with string) {
	d.text, d.tokens, d.values = d.text[:start]+with+d.text[end:], nil, nil
	// The decoder gets blanks for comments, so that its offsets are the text's.
	bare := []byte(d.text)
	for _, at := range json5Token.FindAllStringIndex(d.text, -1) {
		text := d.text[at[0]:at[1]]
		switch {
		case text[0] == '/' && d.syntax == plainJSON:
			d.fail(errors.New("it has a comment, which the host cannot read"))
		case text[0] == '/':
			copy(bare[at[0]:], strings.Repeat(" ", len(text)))
			continue
		case (text == "}" || text == "]") && d.syntax != fullJSON5 && len(d.tokens) > 0 && d.tokens[len(d.tokens)-1].text == ",":
			d.fail(errors.New("it has a comma before a closing bracket, which the host cannot read"))
		}
		d.tokens = append(d.tokens, token{text, at[0], at[1]})
	}
	d.decode(bare)
}

func (d *document) decode(bare []byte) {
	name, err := "JSON", error(nil)
	if d.syntax == fullJSON5 {
		name, err = "JSON5", json5.Unmarshal(bytes.ReplaceAll(bare, []byte(byteOrderMark), []byte("   ")), &d.values)
	} else {
		err = json.Unmarshal(bare, &d.values)
	}
	lineOf := func(offset int64) int { return 1 + strings.Count(d.text[:min(int(offset), len(d.text))], "\n") }
	if cause, ok := errors.AsType[*json5.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", lineOf(cause.Offset), err)
	} else if cause, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("line %d: %w", lineOf(cause.ByteOffset), err)
	}
	if err != nil {
		d.fail(fmt.Errorf("it is not a %s object (%w)", name, err))
	} else if d.values == nil {
		d.fail(errors.New("it holds null, not an object"))
	}
}

func (d *document) fail(err error) { d.err = cmp.Or(d.err, err) }

func (d *document) Get(path string) any { return hosts.Lookup(d.values, path) }

func (d *document) List(path string) []any {
	list, _ := d.Get(path).([]any)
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
	for left = strings.Split(path, "."); len(left) > 0; left = left[1:] {
		bracket, found := d.tokens[it.value].text, false
		if bracket != "{" && bracket != "[" {
			break
		}
		for i, inner := range d.items(it.value) { // of two with one key, the last stands
			if bracket == "{" && keyOf(d.tokens[inner.first].text) == left[0] || bracket == "[" && strconv.Itoa(i) == left[0] {
				it, found = inner, true
			}
		}
		if !found {
			break
		}
	}
	return it, left
}

// keyOf returns a member's name without its quotes, if it has any.
func keyOf(text string) (key string) {
	if json5.Unmarshal([]byte(text), &key) != nil {
		return text
	}
	return key
}

// expect fails if a path holds a value that does not start with the bracket.
func (d *document) expect(path, bracket, kind string) {
	if d.err != nil {
		return
	} else if it, left := d.find(path); len(left) == 0 && d.tokens[it.value].text != bracket {
		d.fail(fmt.Errorf("%s is not %s", path, kind))
	}
}

func (d *document) Set(path string, value any) {
	if d.err != nil || sameJSON(d.Get(path), value) {
		return
	}
	it, left := d.find(path)
	depth := strings.Count(path, ".") + 1 - len(left)
	if len(left) == 0 {
		d.splice(d.tokens[it.value].start, d.tokens[it.last].end, d.encode(value, depth))
		return
	}
	for _, key := range slices.Backward(left[1:]) {
		value = map[string]any{key: value}
	}
	d.insert(it, "{", depth, d.encode(left[0], 0)+": "+d.encode(value, depth+1))
}

func (d *document) Add(path string, value any) {
	if d.Get(path) == nil {
		d.Set(path, []any{value})
	} else if d.err == nil && d.index(path, value) < 0 {
		it, _ := d.find(path)
		depth := strings.Count(path, ".") + 1
		d.insert(it, "[", depth, d.encode(value, depth+1))
	}
}

// index returns the place of a value in the list at a path, or -1.
func (d *document) index(path string, value any) int {
	return slices.IndexFunc(d.List(path), func(held any) bool { return sameJSON(held, value) })
}

// insert puts a text on a line of its own in a bracket. In JSON it goes last, since a host may know
// a hook by its place. In JSON5 it goes first, where no final comma or comment is in the way.
func (d *document) insert(into item, bracket string, depth int, text string) {
	open := d.tokens[into.value]
	if open.text != bracket {
		d.fail(fmt.Errorf("the value of %s should begin with %s", d.tokens[into.first].text, bracket))
		return
	}
	items := d.items(into.value)
	text = d.margin(depth+1) + text
	if len(items) > 0 && d.syntax == fullJSON5 {
		d.splice(open.end, open.end, text+",")
		return
	}
	last, comma := into.value, ""
	if len(items) > 0 {
		last, comma = items[len(items)-1].last, ","
	}
	start, end := d.tokens[last].end, d.tokens[last+1].start
	d.splice(start, end, comma+trimEnd(d.text[start:end])+text+d.margin(depth))
}

func (d *document) Remove(path string) {
	if d.err != nil {
		return
	}
	it, left := d.find(path)
	if len(left) > 0 {
		return
	}
	if emptied, dot := d.cut(it), strings.LastIndexByte(path, '.'); emptied && dot > 0 {
		d.Remove(path[:dot])
	}
}

func (d *document) Drop(path string, value any) {
	d.Remove(fmt.Sprintf("%s.%d", path, d.index(path, value)))
}

// cut deletes an item with one comma, and keeps the comments round it. It reports
// whether that leaves nothing between the brackets.
func (d *document) cut(it item) (emptied bool) {
	before, after := d.tokens[it.first-1], d.tokens[it.last+1]
	start, end := before.end, d.tokens[it.last].end
	kept := d.text[start:d.tokens[it.first].start]
	if after.text == "," {
		kept, end = kept+strings.TrimLeft(d.text[end:after.start], " \t\r\n"), after.end
	} else if before.text == "," {
		start = before.start
	}
	if trimEnd(kept) == "" || strings.HasPrefix(d.text[end:], d.newline) { // else it may end a line's comment
		kept = trimEnd(kept)
	}
	rest := strings.TrimLeft(d.text[end:], " \t\r\n")
	if emptied = kept == "" && before.text != "," && (rest[0] == '}' || rest[0] == ']'); emptied {
		end = len(d.text) - len(rest)
	}
	d.splice(start, end, kept)
	return emptied
}

func trimEnd(text string) string { return strings.TrimRight(text, " \t\r\n") }

// margin starts a line at a depth.
func (d *document) margin(depth int) string { return d.newline + strings.Repeat(d.indent, depth) }

func (d *document) encode(value any, depth int) string {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent(d.indent))
	d.fail(err)
	return strings.ReplaceAll(string(text), "\n", d.margin(depth))
}

// compact returns a value as JSON in one form, or nothing if JSON cannot hold it.
func compact(value any) string {
	text, _ := json.Marshal(value, json.Deterministic(true))
	return string(text)
}

func sameJSON(a, b any) bool { return compact(a) != "" && compact(a) == compact(b) }
