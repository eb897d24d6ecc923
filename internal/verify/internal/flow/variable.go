package flow

import (
	"slices"
	"sort"
)

// variable returns the values of the assignments that can reach the Name n.
func (p *program) variable(n *Node) []value {
	h := p.variables[variable{n.Scope, n.Text}]
	if h == nil {
		if n.Scope != 0 {
			return nil
		}
		return []value{p.global(n.Text)}
	}
	all := h.assignments
	if h.shared || all[0].owner != n.owner {
		return p.anyOf(all)
	}
	next := sort.Search(len(all), func(i int) bool { return all[i].order > n.order })
	first, certain := next, false
	for first > 0 && !certain && next-first <= p.width {
		first--
		certain = all[first].block != nil && all[first].block.end >= n.order
	}
	out := p.anyOf(all[first:next])
	if n.loop != nil && (!certain || all[first].order < n.loop.start) {
		// What the last round of the loop assigned. What it appended changes
		// only the end of a value that is already counted.
		for _, a := range all[next:min(len(all), next+p.width)] {
			p.spend(1)
			if a.order <= n.loop.end && a.added == nil {
				out = p.union(slices.Clip(out), p.values(a.value))
			}
		}
	}
	if !certain && n.Scope == 0 && p.language.rules[n.Text] != nil || next == 0 && n.Scope == 0 {
		out = append(slices.Clip(out), p.global(n.Text))
	}
	return out
}

// anyOf returns the values that a run of assignments may leave, where only the
// first is sure to have been made.
func (p *program) anyOf(run []assignment) []value {
	if len(run) == 1 {
		return p.values(run[0].value)
	}
	var out []value
	for i, a := range run {
		if p.spend(1); i == p.width || p.exhausted {
			return append(out, value{text: hole})
		}
		if a.added == nil || i == 0 {
			out = p.union(out, p.values(a.value))
			continue
		}
		wasEmpty := slices.ContainsFunc(out, func(v value) bool { return v.items != nil && len(v.items) == 0 })
		out = p.combine(out, p.values(a.added), func(v, added value) value {
			if len(v.items) > 0 {
				v = appendItem(v, value{text: hole, name: optional, many: true})
			}
			return add(v, added)
		})
		if wasEmpty {
			out = append(out, listOf())
		}
	}
	return out
}

// parameter returns what the callers of a function pass for one parameter.
func (p *program) parameter(n *Node) []value {
	f := n.owner
	if f.given != nil && n.Scope == 0 && n.Key != rest {
		return p.values(f.given)
	}
	calls, escapes := f.calls, false
	if f.node.Text != "" && len(calls) == 0 {
		m := p.mentionsOf(f.node)
		calls, escapes = m.calls, f.node.Op == Func && m.count > len(m.calls)
	}
	var out []value
	called := false
	for _, site := range calls {
		if p.spend(1); p.exhausted {
			break
		}
		if site.owner == f && f.node.Op == Func && passesOn(site, n) {
			continue
		}
		// A method with a name as common as "get" may well be another object's.
		if callee := site.Kids[0]; callee.Op == Attr && p.language.verbs[callee.Text] != 0 {
			if vs := p.values(callee); !slices.ContainsFunc(vs, func(v value) bool { return v.node == f.node }) {
				escapes = escapes || slices.ContainsFunc(vs, value.blank)
				continue
			}
		}
		called = true
		c := call{Node: site, args: site.Kids[1:]}
		vs := p.argument(c, n.Scope, n.Text)
		if n.Key == rest {
			vs = p.remaining(c, n.Scope)
		}
		from := &origin{callee: f, call: site}
		if len(out) >= p.width {
			escapes = true
			break
		}
		for _, v := range vs {
			switch {
			case v.from != nil && v.from.line != 0:
				v.from = &origin{f, site, v.from.line}
			case v.text != hole || v.items != nil || v.is(Dict):
				v.from = &origin{f, site, site.Line}
			default:
				v.from = from
			}
			out = p.union(out, []value{v})
		}
	}
	if escapes || !called {
		out = append(out, value{text: hole})
	}
	return out
}

// passesOn reports whether a recursive call passes a parameter on as it is.
func passesOn(site, param *Node) bool {
	if param.Scope+1 >= len(site.Kids) {
		return false
	}
	arg := site.Kids[param.Scope+1]
	return arg.Op == Name && arg.Text == param.Text
}
