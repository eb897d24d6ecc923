package flow

import (
	"slices"
	"strings"
)

// rest is the Key of a parameter that takes all further arguments.
const rest = "..."

// spend counts work against a budget that grows with the size of the program.
func (p *program) spend(n int) {
	if p.budget -= n; p.budget < 0 {
		p.exhausted = true
	}
}

// values returns what n may be. No value at all means null. The result is
// shared, and must not be changed.
func (p *program) values(n *Node) []value {
	if n == nil {
		return nil
	}
	if vs, ok := p.known[n]; ok {
		return vs
	}
	if p.depth > 10*MaxDepth {
		p.exhausted = true
	}
	if p.exhausted {
		return unknown()
	}
	p.known[n] = p.circular
	p.depth++
	vs := slices.Clip(p.evaluate(n))
	p.depth--
	p.known[n] = vs
	return vs
}

func (p *program) evaluate(n *Node) []value {
	switch n.Op {
	case Nothing:
		return nil
	case Text:
		return []value{{text: n.Text}}
	case Name:
		return p.variable(n)
	case Module:
		return []value{p.module(n.Text)}
	case Self, Dict, Func, Method:
		return []value{{text: hole, node: n}}
	case Entry, Last, Assign:
		return p.values(n.Kids[len(n.Kids)-1])
	case Attr:
		return p.members(p.values(n.Kids[0]), []value{{text: n.Text}})
	case Index:
		return p.members(p.values(n.Kids[0]), p.values(n.Kids[1]))
	case Each:
		return p.elements(p.values(n.Kids[0]))
	case Call:
		return p.result(n)
	case passed:
		return p.parameter(n)
	case List:
		return p.list(n.Kids)
	case Concat:
		return p.fold([]value{{}}, n.Kids, concat)
	case Add:
		return p.fold(p.values(n.Kids[0]), n.Kids[1:], add)
	case Divide:
		return classed(p.fold(p.values(n.Kids[0]), n.Kids[1:], resolvePath), Path)
	case Percent:
		return p.fold(p.values(n.Kids[0]), n.Kids[1:], percent)
	case Either:
		var out []value
		for _, kid := range n.Kids {
			// The default of an environment variable is what the code itself chose.
			if vs := p.values(kid); len(vs) > 0 {
				out = p.union(slices.DeleteFunc(out, func(v value) bool { return v.name == setting }), vs)
			}
		}
		return out
	}
	return unknown()
}

func (p *program) fold(vs []value, nodes []*Node, f func(a, b value) value) []value {
	for _, n := range nodes {
		vs = p.combine(vs, p.values(n), f)
	}
	return vs
}

func classed(vs []value, class string) []value {
	vs = slices.Clone(vs)
	for i := range vs {
		vs[i].name = class
	}
	return vs
}

func (p *program) list(nodes []*Node) []value {
	out := []value{listOf()}
	for i, n := range nodes {
		switch {
		case i == maxItems:
			return p.combine(out, nil, add)
		case n.Op == Spread:
			out = p.combine(out, p.values(n.Kids[0]), add)
		case n.Key != "":
		case len(out) == 1 && len(p.values(n)) == 1 && p.values(n)[0].from == nil:
			out[0].items = append(out[0].items, p.values(n)[0])
		default:
			out = p.combine(out, p.values(n), appendItem)
		}
	}
	return out
}

func (p *program) module(name string) value {
	return p.language.named(strings.TrimPrefix(name, "node:"))
}

func (p *program) global(name string) value {
	for _, module := range p.stars[:min(len(p.stars), maxCombined)] {
		if full := p.module(module).name + "." + name; p.language.rules[full] != nil || p.language.rules[full+".join"] != nil {
			return p.language.named(full)
		}
	}
	return p.language.named(name)
}
