package paths

import (
	"slices"
	"strings"
)

// question is what a pattern must match to be found.
type question uint8

const (
	thePath question = iota
	allBelow
	someBelow
)

// search is one look-up in a trie. It meets each node at most once for each
// segment of the path, and keeps no state but the best id so far.
type search struct {
	from, best int32
	want       question
}

// take notes the lowest of ids that counts. Most lists are empty, and this much inlines.
func (s *search) take(ids []int32) {
	if len(ids) > 0 {
		s.takeLowest(ids)
	}
}

func (s *search) takeLowest(ids []int32) {
	i := 0
	if ids[0] < s.from {
		if i, _ = slices.BinarySearch(ids, s.from); i == len(ids) {
			return
		}
	}
	s.best = min(s.best, ids[i])
}

// walk matches rest, which is empty or starts with a slash, from n. scope is what
// was left of the path at the latest "**".
func (s *search) walk(n *node, rest, scope string) {
	for n != nil && n.lowest < s.best {
		s.take(n.below)
		if n.deep != nil && (n.run == nil || !metBefore(n.run, scope[:len(scope)-len(rest)])) {
			s.float(n.deep, rest)
		}
		if rest == "" {
			switch s.want {
			case thePath:
				s.take(n.here)
			case someBelow:
				s.take(n.inside)
			}
			return
		}
		if len(rest) > 1 && !n.starts.has(rest[1]) {
			return
		}
		end := segmentEnd(rest)
		name := rest[1:end]
		rest = rest[end:]
		if n.bySuffix != nil {
			s.globs(n.bySuffix, name, len(name)-1, -1, rest, scope)
		}
		if n.byPrefix != nil {
			s.globs(n.byPrefix, name, 0, 1, rest, scope)
		}
		n = n.literal(name)
	}
}

// globs reads name from index i, by step, and walks on from each glob that matches.
func (s *search) globs(a *affix, name string, i, step int, rest, scope string) {
	for ; a != nil; i += step {
		for _, b := range a.globs {
			if b.lowest < s.best && (b.sure || b.matches(name)) {
				s.walk(&b.node, rest, scope)
			}
		}
		if i < 0 || i >= len(name) {
			return
		}
		a = a.step(name[i])
	}
}

// float walks from the deep node n at each segment of scope where a match can start.
func (s *search) float(n *node, scope string) {
	for i, left := len(scope)-2, n.span; i >= 0; i-- {
		if scope[i] != '/' {
			continue
		}
		if n.starts.has(scope[i+1]) {
			s.walk(n, scope[i:], scope)
		}
		if left--; left <= 0 {
			return
		}
	}
}

// metBefore reports whether run, which matches the end of path, also matches
// earlier in it. A "**" after the earliest match finds all that it would after a
// later one, so skipping those keeps the search linear. Each call reads back only
// as far as the match before.
func metBefore(run []segment, path string) bool {
	for path != "" {
		if path = parentOf(path); endsWith(path, run) {
			return true
		}
	}
	return false
}

func endsWith(path string, run []segment) bool {
	for i := len(run) - 1; i >= 0; i-- {
		above := parentOf(path)
		if path == "" || !run[i].matches(path[len(above)+1:]) {
			return false
		}
		path = above
	}
	return true
}

// parentOf drops the last segment of path. The root is "".
func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// segmentEnd returns the index after the first segment of rest. Names are short,
// so a loop beats a call to IndexByte.
func segmentEnd(rest string) int {
	end := 1
	for end < len(rest) && rest[end] != '/' {
		end++
	}
	return end
}
