package paths

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Base holds the absolute folders that patterns start from, and how to read them.
type Base struct {
	Workspace, Home string
	// Skill is the skill's folder. If it is empty, patterns under it match nothing.
	Skill string
	// Plugin is the folder of the plugin that the skill is part of. If it is empty, the skill's own stands for it.
	Plugin string
	// FoldCase makes broad patterns ignore letter case and Unicode normalisation.
	FoldCase bool
	// AsWritten leaves a pattern's root unresolved, so that parsing does no I/O.
	AsWritten bool
}

// Pattern is a set of paths. The zero Pattern matches nothing.
type Pattern struct{ forms []form }

// form is one absolute, brace-free reading of a pattern.
type form struct {
	segments []segment
	written  string // the literal root, before links were followed
	moved    bool   // the root is elsewhere than that
	implied  bool   // the final "**" was not written
	folded   bool   // it is matched against the folded path
}

const skillVariable, pluginVariable = "$CLAUDE_SKILL_DIR", "$CLAUDE_PLUGIN_ROOT"

// ParsePattern reads a rule's path.
//
// It is relative to the workspace, or starts with "/", "~" or "$HOME", with the skill's
// folder (${CLAUDE_SKILL_DIR} or {baseDir}), or with ${CLAUDE_PLUGIN_ROOT}. "*", "?"
// and classes stay in a segment, "**" crosses segments, braces give choices and a
// backslash escapes. "x/**" matches x too. A pattern that ends in a literal name or
// in "/" also matches what is inside.
//
// The literal root is resolved here, once. A narrow pattern, for a grant, matches
// only under the resolved root, and nothing if that cannot be resolved. A broad
// one, for a block, matches under the written root too, and anywhere if it starts
// with "**/" or has no slash.
func ParsePattern(text string, base Base, broad bool) (Pattern, error) {
	if len(text) > MaxLength {
		return Pattern{}, fmt.Errorf("the path pattern has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	var p Pattern
	if err := p.parse(text, base, broad); err != nil {
		return Pattern{}, fmt.Errorf("path pattern %q: %w", text, err)
	}
	return p, nil
}

func (p *Pattern) parse(text string, base Base, broad bool) error {
	if text == "" || strings.IndexByte(text, 0) >= 0 {
		return errors.New(`it is empty or holds a NUL byte; write "./**" for the workspace`)
	}
	if strings.ContainsAny(text, "${") {
		text = strings.ReplaceAll(text, "${HOME}", "$HOME")
		text = strings.ReplaceAll(text, "${CLAUDE_PLUGIN_ROOT}", pluginVariable)
		for _, name := range [...]string{"${CLAUDE_SKILL_DIR}", "{baseDir}"} {
			text = strings.ReplaceAll(text, name, skillVariable)
		}
	}
	choices, err := expand(nil, text, splitBraces)
	if err != nil {
		return err
	}
	var globs []string
	for _, choice := range choices {
		dir, rest, err := base.anchor(choice, broad)
		if err != nil {
			return err
		}
		if dir == "" {
			continue
		}
		seen := len(globs)
		if globs, err = expand(globs, rest, splitStars); err != nil {
			return err
		}
		for _, rest := range globs[seen:] {
			if err := p.addGlob(dir, rest, base, broad); err != nil {
				return err
			}
		}
	}
	return nil
}

// anchor splits text into the folder that it starts from and the rest. The folder
// is empty if text matches nothing.
func (b Base) anchor(text string, broad bool) (dir, rest string, err error) {
	if first, rest, _ := strings.Cut(strings.TrimLeft(text, "/"), "/"); first == skillVariable || first == pluginVariable {
		dir = b.Skill
		if first == pluginVariable {
			dir = cmp.Or(b.Plugin, dir)
		}
		if dir == "" {
			return "", "", nil
		}
		return dir, rest, absolute("skill's", dir)
	}
	first, rest, slash := strings.Cut(text, "/")
	switch {
	case text == "":
		return "", "", nil
	case first == "":
		return "/", rest, nil
	case first == "~" || first == "$HOME":
		return b.Home, rest, absolute("home", b.Home)
	case broad && slash && (first[0] == '~' || first[0] == '$'):
		// Taken literally, the block would silently miss what its author meant.
		return "", "", fmt.Errorf("%q is no known folder; write the path in full, or a backslash before a literal name", first)
	case broad && (text == "*" || text == "**/*"):
		return "/", "**", nil
	case broad && (first == "**" || !slash && text != "." && text != ".."):
		return "/", "**/" + text, nil
	}
	return b.Workspace, text, absolute("workspace", b.Workspace)
}

func absolute(what, dir string) error {
	if !path.IsAbs(dir) {
		return fmt.Errorf("the %s folder %q is not an absolute path", what, dir)
	}
	return nil
}

// addGlob adds the forms of the brace-free glob text under dir.
func (p *Pattern) addGlob(dir, text string, base Base, broad bool) error {
	root := dir
	var tail []segment
	var last segment
	for part := range strings.SplitSeq(text, "/") {
		switch last = parseSegment(part); {
		case last.kind != literal:
			tail = appendSegment(tail, last)
		case last.text == "" || last.text == ".":
		case tail == nil:
			root = strings.TrimSuffix(root, "/") + "/" + last.text
		case last.text == "..":
			return errors.New(`".." cannot follow a wildcard`)
		default:
			tail = append(tail, last)
		}
	}
	implied := last.kind == literal && !endsDeep(tail)
	if implied {
		tail = append(tail, segment{kind: deep})
	}
	written := root
	for _, root := range roots(written, base, broad) {
		segments := make([]segment, 0, strings.Count(root, "/")+len(tail))
		for name := range strings.SplitSeq(root, "/") {
			if name != "" {
				segments = append(segments, segment{text: name})
			}
		}
		f := form{segments: append(segments, tail...), written: written, moved: root != written, implied: implied}
		fold := broad && base.FoldCase
		// Folding can change what a wildcard takes ("?" and "ß"), so those keep both forms.
		if !fold || slices.ContainsFunc(tail, func(s segment) bool { return s.kind == star || s.kind == glob }) {
			p.forms = append(p.forms, f)
		}
		if fold {
			p.forms = append(p.forms, f.fold())
		}
	}
	return nil
}

// appendSegment keeps one spelling for each run of wildcards: "**/**" is "**",
// and "**/*" is "*/**".
func appendSegment(segments []segment, s segment) []segment {
	switch {
	case endsDeep(segments) && s.kind == deep:
		return segments
	case endsDeep(segments) && s.anyName():
		return slices.Insert(segments, len(segments)-1, s)
	}
	return append(segments, s)
}

func endsDeep(segments []segment) bool {
	return len(segments) > 0 && segments[len(segments)-1].kind == deep
}

// roots returns the clean paths that a pattern's literal root stands for.
func roots(root string, base Base, broad bool) []string {
	if base.AsWritten || root == "/" {
		return []string{path.Clean(root)}
	}
	if !broad {
		if r, err := Resolve("/", root, false); err == nil {
			return []string{r.Path}
		}
		return nil
	}
	// A root that is a link is blocked itself, and so is where it leads.
	found := []string{path.Clean(root)}
	r, err := Resolve("/", root, true)
	if err == nil && r.Exists && !r.IsDir {
		found = append(found, r.Path)
		r, err = Resolve(path.Dir(r.Path), path.Base(r.Path), false)
	}
	if err == nil {
		found = append(found, r.Path)
	}
	return slices.Compact(found)
}

func (f form) fold() form {
	f.segments, f.folded = slices.Clone(f.segments), true
	for i, s := range f.segments {
		switch s.kind {
		case literal:
			f.segments[i].text = foldString(s.text)
		case star, glob:
			f.segments[i] = parseSegment(foldString(s.text))
		}
	}
	return f
}

// Alone returns p without the contents that a final literal name or "/" implies.
func (p Pattern) Alone() Pattern {
	forms := slices.Clone(p.forms)
	for i, f := range forms {
		if f.implied {
			forms[i].segments, forms[i].implied = f.segments[:len(f.segments)-1], false
		}
	}
	return Pattern{forms}
}

// Everything reports whether p matches every path, as "/**" and a broad "**" do.
// A narrow "**" is only the workspace.
func (p Pattern) Everything() bool {
	return slices.ContainsFunc(p.forms, func(f form) bool { return len(f.segments) == 1 && endsDeep(f.segments) })
}
