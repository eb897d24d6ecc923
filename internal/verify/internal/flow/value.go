package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/use"
)

const (
	hole = use.Hole
	// maxValues is the most values that one expression may have, and
	// maxCombined the most that combining two sets of them may add up to.
	maxValues   = 1024
	maxCombined = 32
	// maxText and maxItems bound a computed string and a list. What lies beyond
	// is unknown.
	maxText  = 64 << 10
	maxItems = 512
)

// value is one thing that an expression may be.
type value struct {
	text  string  // as a string, with holes
	name  string  // the qualified name of a library's object, or a class of value
	items []value // not nil for a list
	node  *Node   // a Dict, Func, Method or Self
	many  bool    // as an item, it stands for any number of items
	from  *origin
}

// origin is the call by which a value came into a function.
type origin struct {
	callee *function
	call   *Node
	line   int // of the first call that passed on something known, or 0
}

func unknown() []value { return []value{{text: hole}} }

func orUnknown(vs []value) []value {
	if len(vs) == 0 {
		return unknown()
	}
	return vs
}

func listOf(items ...value) value {
	if len(items) > maxItems {
		items = append(items[:maxItems:maxItems], value{text: hole, many: true})
	}
	if items == nil {
		items = []value{}
	}
	return value{text: hole, items: items}
}

// spread returns the items of v, which need not be a known list.
func (v value) spread() []value {
	if v.items == nil {
		return []value{{text: hole, many: true}}
	}
	return v.items
}

func (v value) is(op Op) bool { return v.node != nil && v.node.Op == op }

// blank reports whether nothing is known of v.
func (v value) blank() bool {
	return v.text == hole && v.name == "" && v.items == nil && v.node == nil
}

// fits reports whether v and w can occur together, which values from two calls
// of one function cannot.
func (v value) fits(w value) bool {
	return v.from == nil || w.from == nil || v.from.callee != w.from.callee || v.from.call == w.from.call
}

// union adds more to vs, which the caller owns.
func (p *program) union(vs, more []value) []value {
	p.spend(len(more))
	for _, v := range more {
		if len(vs) >= p.width {
			vs[p.width-1] = value{text: hole}
			break
		}
		repeated := v.items == nil && slices.ContainsFunc(vs[max(0, len(vs)-maxCombined):], func(w value) bool {
			return w.items == nil && w.text == v.text && w.name == v.name && w.node == v.node && w.from == v.from
		})
		if !repeated {
			vs = append(vs, v)
		}
	}
	return vs
}

// combine applies f to each pair that can occur. If there are too many, the
// second of each pair is unknown.
func (p *program) combine(as, bs []value, f func(a, b value) value) []value {
	as, bs = orUnknown(as), orUnknown(bs)
	if p.spend(len(as) * len(bs) / 16); p.exhausted {
		return unknown()
	}
	var out []value
	add := func(a, b value) {
		v := f(a, b)
		if len(v.text) > maxText {
			v.text = v.text[:maxText] + hole
		}
		v.from = a.from
		if a.from == nil || a.from.line == 0 && b.from != nil {
			v.from = b.from
		}
		p.spend(1 + len(v.text)/64 + len(v.items))
		out = append(out, v)
	}
	for _, a := range as {
		before := len(out)
		for _, b := range bs {
			if a.fits(b) {
				add(a, b)
			}
		}
		if len(out) == before {
			add(a, value{text: hole})
		}
		if len(out) > max(maxCombined, len(as)+len(bs)) {
			return p.combine(as, nil, f)
		}
	}
	return out
}

// each applies f to each value.
func (p *program) each(vs []value, f func(value) value) []value {
	return p.combine(vs, nil, func(v, _ value) value { return f(v) })
}

func concat(a, b value) value {
	if strings.HasSuffix(a.text, hole) {
		return value{text: a.text + strings.TrimPrefix(b.text, hole)}
	}
	return value{text: a.text + b.text}
}

func add(a, b value) value {
	if a.items == nil && b.items == nil {
		return concat(a, b)
	}
	return listOf(slices.Concat(a.spread(), b.spread())...)
}

func appendItem(list, item value) value {
	return listOf(append(slices.Clip(list.items), item)...)
}

func joinPath(a, b value) value {
	if a.text == "" || strings.HasPrefix(b.text, "~") || strings.HasPrefix(b.text, use.Here) {
		return value{text: b.text}
	}
	return value{text: strings.TrimSuffix(a.text, "/") + "/" + strings.TrimPrefix(b.text, "/")}
}

// resolvePath is joinPath where an absolute path starts afresh.
func resolvePath(a, b value) value {
	if strings.HasPrefix(b.text, "/") {
		return value{text: b.text}
	}
	return joinPath(a, b)
}

func parent(v value) value {
	switch dir, base := path.Split(v.text); {
	case base == use.Here || base == ".." || base == "~" || v.text == ".":
		v.text += "/.."
	case dir == "" && strings.Contains(base, hole):
		v.text = hole
	case dir == "":
		v.text = "."
	case dir == "/":
		v.text = dir
	default:
		v.text = strings.TrimSuffix(dir, "/")
	}
	return v
}

// resolveURL resolves ref against base, as far as finding the host needs.
func resolveURL(base, ref value) value {
	switch {
	case strings.Contains(ref.text, "://") || base.text == hole && !strings.HasPrefix(ref.text, "/"):
		return value{text: ref.text}
	case strings.HasPrefix(base.text, use.Here):
		return resolvePath(parent(base), ref)
	}
	return joinPath(base, ref)
}
