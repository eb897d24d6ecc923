package paths

import (
	"math"
	"slices"
)

// node is where the patterns that share some first segments have got to.
type node struct {
	lowest int32 // the lowest id at or under the node

	// starts holds the first bytes of the names that may lead on from here.
	starts byteSet

	// Ascending ids of the patterns that end here, that end here with "**", and
	// that go on with no "**" but a trailing one.
	here, below, inside []int32

	// Literal segments. The first stays out of the map, since most nodes have one.
	name  string
	child *node
	named map[string]*node

	// Stars and globs, by their literal end or else their literal start.
	bySuffix, byPrefix *affix

	deep *node     // after a "**" that is not trailing
	run  []segment // for a node with deep, the segments since the "**" before
	span int       // for a deep node, how far from a path's end a match can start
}

type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }

// addFirst adds the first byte of text or, if it has none, every byte.
func (s *byteSet) addFirst(text string) {
	if text == "" {
		*s = byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	} else {
		s[text[0]/64] |= 1 << (text[0] % 64)
	}
}

// affix is a trie of bytes that leads to the globs which a name could match.
type affix struct {
	bytes []byte
	next  []*affix
	globs []*branch
}

// branch is a star or glob, and the node after it.
type branch struct {
	segment
	node
	sure bool // the affix is all that the segment asks for
}

func (n *node) add(segments []segment, id int32) {
	open := endsDeep(segments)
	if open {
		segments = segments[:len(segments)-1]
	}
	lastDeep := -1
	for i := range segments {
		if segments[i].kind == deep {
			lastDeep = i
		}
	}
	runStart := 0
	for i := range segments {
		if segments[i].kind != deep {
			if lastDeep < 0 || i > lastDeep+1 {
				n.inside = append(n.inside, id)
			}
			n = n.follow(&segments[i], id)
			continue
		}
		if n.deep == nil {
			n.deep = &node{lowest: id}
			if runStart > 0 {
				n.run = segments[runStart:i]
			}
		}
		n, runStart = n.deep, i+1
		n.span = max(n.span, len(segments)-runStart)
		if open || i < lastDeep {
			n.span = math.MaxInt
		}
	}
	if open {
		n.below = append(n.below, id)
	} else {
		n.here = append(n.here, id)
	}
}

// follow returns the node after s, and makes it if there is none.
func (n *node) follow(s *segment, id int32) *node {
	if s.kind != literal {
		n.starts.addFirst(s.prefix)
		a := n.affixOf(s)
		i := slices.IndexFunc(a.globs, func(b *branch) bool { return b.text == s.text })
		if i < 0 {
			sure := s.kind == star && (s.prefix == "" || s.suffix == "")
			i, a.globs = len(a.globs), append(a.globs, &branch{*s, node{lowest: id}, sure})
		}
		return &a.globs[i].node
	}
	n.starts.addFirst(s.text)
	if next := n.literal(s.text); next != nil {
		return next
	}
	next := &node{lowest: id}
	switch {
	case n.child == nil:
		n.name, n.child = s.text, next
	case n.named == nil:
		n.named = map[string]*node{s.text: next}
	default:
		n.named[s.text] = next
	}
	return next
}

func (n *node) literal(name string) *node {
	if name == n.name {
		return n.child
	}
	if n.named == nil {
		return nil
	}
	return n.named[name]
}

// affixOf returns the place for s, under the longer of its literal ends.
func (n *node) affixOf(s *segment) *affix {
	root, key := &n.byPrefix, []byte(s.prefix)
	if len(s.suffix) >= len(s.prefix) {
		root, key = &n.bySuffix, []byte(s.suffix)
		slices.Reverse(key)
	}
	if *root == nil {
		*root = new(affix)
	}
	a := *root
	for _, c := range key {
		next := a.step(c)
		if next == nil {
			next = new(affix)
			a.bytes, a.next = append(a.bytes, c), append(a.next, next)
		}
		a = next
	}
	return a
}

func (a *affix) step(c byte) *affix {
	for i, b := range a.bytes {
		if b == c {
			return a.next[i]
		}
	}
	return nil
}
