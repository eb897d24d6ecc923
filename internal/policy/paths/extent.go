package paths

import (
	"os"
	"slices"
	"strings"
)

// Root is the literal start of one reading of a pattern.
type Root struct {
	Path string
	// Written is the same place, before links were followed.
	Written string
}

// Roots returns the paths at or below which p matches. That of a pattern which
// matches anywhere is "/".
func (p Pattern) Roots() (roots []Root) {
	for _, f := range p.forms {
		var names []string
		for _, s := range f.segments[:f.literals()] {
			names = append(names, s.text)
		}
		roots = append(roots, Root{"/" + strings.Join(names, "/"), f.written})
	}
	return roots
}

// Moved reports whether a root of p is not where it is written.
func (p Pattern) Moved() bool {
	return slices.ContainsFunc(p.forms, func(f form) bool { return f.moved })
}

// Without returns p less the readings whose root is written so.
func (p Pattern) Without(written string) Pattern {
	return Pattern{slices.DeleteFunc(slices.Clone(p.forms), func(f form) bool { return f.written == written })}
}

// Enters reports whether dir is at or below a root of p, and could hold a match.
func (p Pattern) Enters(dir string) bool {
	for _, f := range p.forms {
		if f.enters(dir) {
			return true
		}
	}
	return false
}

func (f form) enters(dir string) bool {
	if f.folded {
		dir = foldString(dir)
	}
	at := 0
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		if at < len(f.segments) && f.segments[at].kind == deep {
			return true
		}
		if at == len(f.segments) || !f.segments[at].matches(name) {
			return false
		}
		at++
	}
	return at >= f.literals() && at < len(f.segments)
}

// literals counts the segments before the first wildcard.
func (f form) literals() (n int) {
	for n < len(f.segments) && f.segments[n].kind == literal {
		n++
	}
	return n
}

// Within reports whether a clean path is dir, or inside it. Nothing is within "".
func Within(path, dir string) bool {
	_, ok := Cut(path, dir)
	return ok
}

// Cut is [Within], and also returns the path from dir on, which is "" for dir itself.
func Cut(path, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir)
	switch {
	case !ok || dir == "":
		return "", false
	case rest == "" || os.IsPathSeparator(dir[len(dir)-1]):
		return rest, true
	case os.IsPathSeparator(rest[0]):
		return rest[1:], true
	}
	return "", false
}
