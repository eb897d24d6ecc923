package hosts

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strings"
)

// Index finds the first of many patterns that a URL matches. The zero Index is
// empty. Once every pattern is added it is safe for concurrent use.
//
// It is a trie over labels or address blocks, then ports, then path segments. The
// trie picks the few patterns that could match, and each of those is then tried.
type Index struct {
	root   site // any host, and names by their labels from the right
	blocks map[netip.Prefix]*site
	sizes  []int // the lengths of the keys of blocks
}

// site holds the patterns of one domain or address block.
type site struct {
	labels map[string]*site
	ports  map[uint16]*site

	anyPath       rules
	narrow, broad folder
	broadPaths    rules // all that broad holds, for a Partial URL
}

// folder holds the patterns whose paths start with the same segments.
type folder struct {
	rules    rules
	segments map[string]*folder
}

// rules are in order of id.
type rules []rule

type rule struct {
	id      int32
	pattern *Pattern
}

// Add adds p under id, which is no lower than any id added before.
func (x *Index) Add(p Pattern, id int32) {
	s := &x.root
	switch p.host.kind {
	case addresses:
		s = child(&x.blocks, p.host.block)
		if !slices.Contains(x.sizes, p.host.block.Bits()) {
			x.sizes = append(x.sizes, p.host.block.Bits())
		}
	case names:
		for rest := p.host.domain(); rest != ""; {
			var label string
			rest, label = cutLastLabel(rest)
			s = child(&s.labels, label)
		}
	}
	if p.hasPort {
		s = child(&s.ports, p.port)
	}
	r := rule{id, &p}
	if !p.HasPath() {
		s.anyPath = append(s.anyPath, r)
		return
	}
	f := &s.narrow
	if p.broad {
		f, s.broadPaths = &s.broad, append(s.broadPaths, r)
	}
	for segment := range strings.SplitSeq(p.path.folders(), "/") {
		f = child(&f.segments, segment)
	}
	f.rules = append(f.rules, r)
}

// child returns the value under key, and makes it, and the map, if need be.
func child[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	v := (*m)[key]
	if v == nil {
		v = new(V)
		(*m)[key] = v
	}
	return v
}

func cutLastLabel(name string) (rest, label string) {
	i := strings.LastIndexByte(name, '.')
	return name[:max(i, 0)], name[i+1:]
}

// First returns the lowest id, from from on, of a pattern that matches u, or
// [math.MaxInt32]. u comes from [Parse]. First does not allocate.
func (x *Index) First(u *URL, from int32) int32 {
	q := search{from: from, best: math.MaxInt32}
	q.site(&x.root, u)
	if u.IP.IsValid() {
		for _, ip := range [...]netip.Addr{u.IP, carried(u.IP)} {
			for _, size := range x.sizes {
				if ip.IsValid() && size <= ip.BitLen() {
					q.site(x.blocks[netip.PrefixFrom(ip, size).Masked()], u)
				}
			}
		}
		return q.best
	}
	for s, rest := &x.root, u.Host; s != nil && s.labels != nil && rest != ""; {
		var label string
		rest, label = cutLastLabel(rest)
		s = s.labels[label]
		q.site(s, u)
	}
	return q.best
}

// search is one look-up in an Index.
type search struct{ from, best int32 }

func (q *search) site(s *site, u *URL) {
	if s == nil {
		return
	}
	q.try(s.anyPath, u)
	if s.ports != nil {
		q.site(s.ports[u.Port], u)
	}
	if u.Partial {
		q.try(s.broadPaths, u)
		return
	}
	if s.narrow.segments != nil {
		path, _, _ := strings.Cut(u.Path, "?")
		q.folder(&s.narrow, path, u)
	}
	if s.broad.segments != nil {
		first, second := u.loose.readings[0].path, u.loose.readings[1].path
		if q.folder(&s.broad, first, u); second != first {
			q.folder(&s.broad, second, u)
		}
	}
}

func (q *search) folder(f *folder, path string, u *URL) {
	for segment := range strings.SplitSeq(path, "/") {
		if f = f.segments[segment]; f == nil {
			return
		}
		q.try(f.rules, u)
	}
}

func (q *search) try(list rules, u *URL) {
	if len(list) > 0 && list[0].id < q.from {
		skip, _ := slices.BinarySearchFunc(list, q.from, func(r rule, id int32) int { return cmp.Compare(r.id, id) })
		list = list[skip:]
	}
	for i := 0; i < len(list) && list[i].id < q.best; i++ {
		if list[i].pattern.matches(u) {
			q.best = list[i].id
		}
	}
}
