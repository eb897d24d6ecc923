package policy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// ErrGuardsOwn means that a target is part of the guard, which no exception lifts.
var ErrGuardsOwn = errors.New("it is part of the guard itself, and nothing lifts that protection")

const newExceptions = "# Paths and hosts that are let off the built-in protections.\n# `clawguard policy allow` adds to the list. Delete a line to protect it again.\nversion: 1\n"

// FileFor returns the file to write: the source itself if that is a file or is
// named like one, and else the given name inside it.
func (s Source) FileFor(name string) string {
	info, err := os.Stat(s.Path)
	if err == nil && !info.IsDir() || err != nil && hasPolicyExtension(s.Path) {
		return s.Path
	}
	return filepath.Join(s.Path, name)
}

// Exception is a target as it stands under a policy's exceptions.
type Exception struct {
	Target string `json:"target"`
	// Protected says that a protection covers it. A pattern is taken to be.
	Protected bool `json:"protected"`
}

// ExceptionFor reads a target as a person types it, or as a denial prints it. A
// URL becomes its host and port, and a relative path starts at the workspace.
func ExceptionFor(typed string, source Source, place Place) (Exception, error) {
	if strings.TrimSpace(typed) == "" || !utf8.ValidString(typed) {
		return Exception{}, errors.New("the target must be a path, a host or a URL, in UTF-8")
	}
	e, literal := Exception{Target: typed, Protected: true}, ""
	switch {
	case !IsHostException(typed):
		e.Target, literal = pathException(typed, place)
	case strings.Contains(typed, "://") && !strings.Contains(typed, "*"):
		url, err := hosts.Parse(typed)
		if err != nil {
			return e, err
		}
		return Exception{url.Target(), url.Private()}, nil
	}
	// Compiling it checks the pattern. Whatever it then fails to lift is the guard's.
	lifted, err := New(&File{Exceptions: Strings{e.Target}}, source, place)
	if err != nil || literal == "" {
		return e, err
	}
	bare, err := New(&File{}, source, place)
	if err != nil {
		return e, err
	}
	covers := func(p *Policy, recursive bool) (found bool, err error) {
		write := action.Action{Kind: action.Write, Target: literal, Dir: place.Workspace, Recursive: recursive}
		err = new(query).locate(&write, func(t *Target) {
			ruling := p.protections.check(t)
			found = found || ruling != nil && (p == bare || ruling.Rule == guardClass.rule)
		})
		return found, err
	}
	if own, err := covers(lifted, false); own {
		return e, fmt.Errorf("%s: %w", typed, ErrGuardsOwn)
	} else if err != nil {
		return e, err
	}
	e.Protected, err = covers(bare, true)
	return e, err
}

// pathException returns a path's pattern, and the one path or folder that it
// names, if it does.
func pathException(typed string, place Place) (pattern, literal string) {
	name := paths.ExpandHome(typed, place.Home)
	if !path.IsAbs(name) {
		name = place.Workspace + "/" + name
	}
	// A file that exists is meant, even if its name looks like a pattern.
	if _, err := os.Lstat(name); err != nil {
		stem, all := strings.CutSuffix(typed, "/**")
		plain, ok := unescape(stem)
		if !ok || strings.HasPrefix(typed, "$") {
			return typed, ""
		}
		if name = paths.ExpandHome(plain, place.Home); all {
			return typed, name
		} else if !path.IsAbs(name) {
			name = place.Workspace + "/" + name
		}
	}
	if resolved, err := paths.Resolve("/", name, true); err == nil && strings.Contains(name, "..") {
		name = resolved.Path
	}
	return paths.Escape(path.Clean(name)), name
}

// unescape returns the text that a pattern spells, unless it has a wildcard.
func unescape(pattern string) (string, bool) {
	var text []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		} else if strings.IndexByte("*?[{", pattern[i]) >= 0 {
			return "", false
		}
		text = append(text, pattern[i])
	}
	return string(text), true
}

// AddException adds a target to the source's file, or to exceptions.yaml in its
// folder, while it holds the lock file. It keeps the file's comments and mode,
// and reports false if the target was there already.
func (s Source) AddException(ctx context.Context, target, lock string) (name string, added bool, err error) {
	unlock, err := durable.Lock(ctx, lock)
	if err != nil {
		return "", false, err
	}
	defer unlock()

	name = s.FileFor("exceptions.yaml")
	text, err := os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.EqualFold(filepath.Ext(name), ".json"):
		text = []byte("{\"version\": 1}\n")
	case errors.Is(err, fs.ErrNotExist):
		text = []byte(newExceptions)
	case err != nil:
		return name, false, err
	}
	before, err := parseStored(name, text)
	if err != nil || slices.Contains(before.Exceptions, target) {
		return name, false, err
	}
	text = withException(text, strconv.Quote(target))
	if after, err := ParseFile(name, text); err != nil || !addsOnly(before, after, target) {
		return name, false, fmt.Errorf("%s is laid out in a way that cannot be edited safely; add %q to its exceptions by hand", name, target)
	}
	destination, err := filepath.EvalSymlinks(name)
	if err != nil {
		destination = name
	}
	return name, true, durable.WriteFile(destination, text)
}

// withException inserts a quoted item into the text, which an encoder would lay out anew.
func withException(text []byte, item string) []byte {
	body := bytes.TrimPrefix(text, []byte("\uFEFF"))
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	offset := func(node *yaml.Node) int {
		rest := body
		for range node.Line - 1 {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		for range node.Column - 1 {
			_, size := utf8.DecodeRune(rest)
			rest = rest[size:]
		}
		return len(text) - len(rest)
	}
	insert := func(at int, more string) []byte {
		at = min(at, len(text))
		return slices.Concat(text[:at], []byte(more), text[at:])
	}
	prepend := func(flow *yaml.Node, item string) []byte {
		if len(flow.Content) > 0 {
			item += ", "
		}
		return insert(offset(flow)+1, item)
	}

	var document yaml.Node
	root := &yaml.Node{Column: 1}
	if yaml.Unmarshal(text, &document) == nil && len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		root = document.Content[0]
	}
	indent := strings.Repeat(" ", root.Column-1)
	for i := 0; i+1 < len(root.Content); i += 2 {
		switch list := root.Content[i+1]; {
		case root.Content[i].Value != "exceptions":
		case list.Style&yaml.FlowStyle != 0:
			return prepend(list, item)
		case list.Kind == yaml.SequenceNode:
			return insert(offset(list), "- "+item+newline+strings.Repeat(" ", list.Column-1))
		case list.Value == "":
			return insert(offset(list), " ["+item+"]")
		case root.Style&yaml.FlowStyle != 0: // JSON, where the only item is quoted
			at := offset(list)
			quoted, _ := strconv.QuotedPrefix(string(text[at:]))
			return slices.Concat(text[:at], []byte("["+item+", "+quoted+"]"), text[at+len(quoted):])
		default:
			dash := newline + indent + "  - "
			return insert(offset(list), dash+item+dash)
		}
	}
	if root.Style&yaml.FlowStyle != 0 {
		return prepend(root, `"exceptions": [`+item+"]")
	}
	if len(body) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, newline...)
	}
	return fmt.Appendf(text, "%sexceptions:%s%[1]s  - %[3]s%[2]s", indent, newline, item)
}

// addsOnly reports whether after is before, with one more exception. It clears their rules' places.
func addsOnly(before, after *File, target string) bool {
	for _, file := range []*File{before, after} {
		for i := range file.Rules {
			file.Rules[i].Place = ""
		}
	}
	want := *before
	want.Exceptions = append(Strings{target}, before.Exceptions...)
	return reflect.DeepEqual(&want, after)
}
