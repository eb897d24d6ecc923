package paths

import (
	"slices"
	"strings"
)

// Covers reports whether p surely matches every path that other matches.
// False means that it does not, or that it cannot be told.
func (p Pattern) Covers(other Pattern) bool {
	for _, narrow := range other.forms {
		if !slices.ContainsFunc(p.forms, func(wide form) bool { return wide.covers(narrow) }) {
			return p.Everything()
		}
	}
	return true
}

// covers matches f against the segments of other as if they were a path, in
// which a "**" can be taken only by a "**".
func (f form) covers(other form) bool {
	if other.folded && !f.folded {
		return false
	}
	wide, narrow := f.segments, other.segments
	w, n := 0, 0
	retryW, retryN := -1, 0 // just after the latest "**" of f
	for n < len(narrow) {
		switch {
		case w < len(wide) && wide[w].kind == deep:
			w++
			retryW, retryN = w, n
		case w < len(wide) && wide[w].covers(narrow[n], f.folded && !other.folded):
			w, n = w+1, n+1
		case retryW >= 0:
			retryN++
			w, n = retryW, retryN
		default:
			return false
		}
	}
	return w == len(wide) || w == len(wide)-1 && endsDeep(wide)
}

// covers reports whether s matches every name that other does, after folding
// that name if fold is set.
func (s *segment) covers(other segment, fold bool) bool {
	switch {
	case other.kind == deep:
		return false
	case other.kind == literal && fold:
		return s.matches(foldString(other.text))
	case other.kind == literal:
		return s.matches(other.text)
	case fold:
		return s.anyName()
	case s.kind == star:
		return strings.HasPrefix(other.prefix, s.prefix) && strings.HasSuffix(other.suffix, s.suffix)
	}
	return *s == other
}
