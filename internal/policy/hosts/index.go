package hosts

import (
	"math"
	"net/netip"
	"slices"
	"strings"
)

// Index finds the first of many patterns that a URL matches. The zero Index is
// empty. Once every pattern is added it is safe for concurrent use.
//
// A pattern is filed under its address block, or under the domain that all its
// names end with. Only those filed under a URL's host are tried.
type Index struct {
	domains map[string][]rule // "" holds the patterns that have neither
	blocks  map[netip.Prefix][]rule
	sizes   []int // the lengths of the keys of blocks
}

type rule struct {
	id      int32
	pattern *Pattern
}

// Add adds p under id, which is no lower than any id added before.
func (x *Index) Add(p Pattern, id int32) {
	if x.domains == nil {
		x.domains, x.blocks = map[string][]rule{}, map[netip.Prefix][]rule{}
	}
	switch r, block := (rule{id, &p}), p.host.block; p.host.kind {
	case addresses:
		x.blocks[block] = append(x.blocks[block], r)
		if !slices.Contains(x.sizes, block.Bits()) {
			x.sizes = append(x.sizes, block.Bits())
		}
	case names:
		x.domains[p.host.domain()] = append(x.domains[p.host.domain()], r)
	default:
		x.domains[""] = append(x.domains[""], r)
	}
}

// First returns the lowest id, from from on, of a pattern that matches u, or
// [math.MaxInt32]. u comes from [Parse]. First does not allocate.
func (x *Index) First(u *URL, from int32) int32 {
	first := int32(math.MaxInt32)
	try := func(rules []rule) {
		for i := 0; i < len(rules) && rules[i].id < first; i++ {
			if rules[i].id >= from && rules[i].pattern.matches(u) {
				first = rules[i].id
			}
		}
	}
	try(x.domains[""])
	for domain := u.Host; domain != "" && !u.IP.IsValid(); _, domain, _ = strings.Cut(domain, ".") {
		try(x.domains[domain])
	}
	for _, ip := range [...]netip.Addr{u.IP, carried(u.IP)} {
		for _, size := range x.sizes {
			if ip.IsValid() && size <= ip.BitLen() {
				try(x.blocks[netip.PrefixFrom(ip, size).Masked()])
			}
		}
	}
	return first
}
