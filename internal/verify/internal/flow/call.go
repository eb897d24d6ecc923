package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/use"
)

// call is a call with one of the things that its callee may be.
type call struct {
	*Node
	args     []*Node
	rule     *Rule
	callee   value
	receiver []value
}

// targets returns the rules that the call n may fall under.
func (p *program) targets(n *Node) []call {
	c := call{Node: n, args: n.Kids[1:]}
	callee := n.Kids[0]
	if callee.Op == Attr {
		switch name := callee.Text; {
		case name == "call" || name == "apply":
			if direct := p.resolve(c, callee); len(direct) > 0 {
				return direct
			}
			c.args = c.args[min(1, len(c.args)):]
			if name == "apply" && len(c.args) > 0 {
				c.args = []*Node{New(Spread, n.Line, c.args[0])}
			}
			return p.resolve(c, callee.Kids[0])
		case p.language.verbs[name] == 0 && name != "default" && p.variables[variable{fields, name}] == nil && !p.entryNames[name]:
			return nil
		}
		c.receiver = p.values(callee.Kids[0])
	}
	out := p.resolve(c, callee)
	if callee.Op == Attr && len(out) == 0 && p.variables[variable{fields, callee.Text}] == nil {
		if c.rule = p.language.rules["*."+callee.Text]; c.rule != nil {
			out = append(out, c)
		}
	}
	return out
}

func (p *program) resolve(c call, callee *Node) []call {
	var out []call
	p.spend(len(p.values(callee)) / 8)
	for _, v := range p.values(callee) {
		if v.name == computed {
			p.report(use.Opaque, c.Line, "a call of a computed member of a powerful module")
		}
		c.callee, c.rule = v, p.language.rules[v.name]
		// A rule about the receiver sees all of its values at once.
		if c.rule != nil && !slices.ContainsFunc(out, func(d call) bool {
			return d.rule == c.rule && (c.rule.At == Receiver || d.callee.text == v.text)
		}) {
			out = append(out, c)
		}
	}
	return out
}

// argument returns the argument at a position, or with one of the keywords.
func (p *program) argument(c call, at int, keywords string) []value {
	if vs, ok := p.keyword(c, keywords); ok {
		return vs
	}
	if at == Receiver {
		return c.receiver
	}
	for i, arg := range c.args {
		switch {
		case arg.Op == Spread && arg.Key == "":
			return p.members(p.list(c.args), []value{{text: strconv.Itoa(at)}})
		case i == at && arg.Key == "":
			return p.values(arg)
		case arg.Key == "**":
			return unknown()
		}
	}
	return nil
}

func (p *program) keyword(c call, keywords string) ([]value, bool) {
	p.spend(len(c.args) / 8)
	for key := range strings.FieldsSeq(keywords) {
		for _, arg := range c.args {
			if arg.Key == key {
				return p.values(arg), true
			}
		}
	}
	return nil, false
}

// subject returns the argument that the rule points to, and next the one after.
func (p *program) subject(c call) []value { return orUnknown(p.argument(c, c.rule.At, c.rule.Key)) }

func (p *program) next(c call, keywords string) []value { return p.argument(c, c.rule.At+1, keywords) }

// remaining returns the list of the positional arguments from a position on.
func (p *program) remaining(c call, from int) []value {
	from = min(from, len(c.args))
	if slices.ContainsFunc(c.args[:from], func(n *Node) bool { return n.Op == Spread }) {
		return unknown()
	}
	return p.list(c.args[from:])
}

// option returns a keyword argument, or an entry of an object that is passed.
func (p *program) option(c call, keys string) []value {
	if vs, ok := p.keyword(c, keys); ok {
		return vs
	}
	var out []value
	for _, arg := range c.args {
		if arg.Key == "" || arg.Key == "**" {
			for _, v := range p.values(arg) {
				out = p.union(out, p.field(v, keys))
			}
		}
	}
	return out
}

// field returns what v, if it is a Dict, plainly has under the first of keys.
func (p *program) field(v value, keys string) []value {
	if !v.is(Dict) {
		return nil
	}
	p.spend(len(v.node.Kids) / 8)
	for key := range strings.FieldsSeq(keys) {
		for _, kid := range slices.Backward(v.node.Kids) {
			if kid.Key == key {
				return inherit(p.values(kid), v)
			}
		}
	}
	return nil
}

// result returns what the call n may give.
func (p *program) result(n *Node) []value {
	var out []value
	if targets := p.targets(n); len(targets) > 0 {
		for _, c := range targets {
			out = p.union(out, p.give(c))
		}
		return out
	}
	callee := n.Kids[0]
	if callee.Op == Attr && p.variables[variable{fields, callee.Text}] == nil && !p.entryNames[callee.Text] {
		return unknown()
	}
	for _, f := range orUnknown(p.values(callee)) {
		switch {
		case f.is(Self):
			out = append(out, f)
		case (f.is(Func) || f.is(Method)) && len(f.node.owner.returns) > 0:
			for _, r := range f.node.owner.returns {
				p.spend(1 + len(p.values(r))/8)
				for _, v := range p.values(r) {
					if v.from != nil && v.from.callee == f.node.owner {
						if v.from.call != n {
							continue
						}
						v.from = nil
					}
					out = p.union(out, []value{v})
				}
			}
		default:
			out = p.union(out, unknown())
		}
	}
	return out
}

// give returns the result of a library function.
func (p *program) give(c call) []value {
	r := c.rule
	switch r.Do {
	case Fixed:
		return []value{{text: r.Gives, name: r.Key}}
	case Template:
		return []value{c.callee}
	case Make:
		return classed(orUnknown(p.option(c, r.Key)), r.Gives)
	case Same, Partial:
		return p.subject(c)
	case Load:
		return p.each(p.subject(c), func(v value) value { return p.module(v.text) })
	case Getattr:
		return p.members(p.subject(c), p.next(c, ""))
	case Getenv:
		names := p.each(p.subject(c), func(v value) value { return environment(v.text) })
		if fallback := p.next(c, "default"); len(fallback) > 0 && names[0].name == setting && fallback[0].text != "" {
			return fallback
		}
		return names
	case Lookup:
		return p.union(p.members(p.subject(c), p.next(c, "")), p.argument(c, r.At+2, "default"))
	case Entries:
		return p.each(p.subject(c), func(v value) value { return p.entries(v, r.Gives) })
	case Join, Append:
		return classed(p.joined(c), r.Gives)
	case Parent:
		return p.each(p.subject(c), parent)
	case Sibling:
		return classed(p.combine(p.each(p.subject(c), parent), p.next(c, ""), joinPath), Path)
	case URL:
		return p.combine(p.next(c, ""), p.subject(c), resolveURL)
	case URLJoin:
		return p.combine(p.subject(c), p.next(c, ""), resolveURL)
	case Extend:
		return p.fold(p.subject(c), c.args, func(a, b value) value {
			if a.items != nil && b.items == nil && b.text != hole {
				return appendItem(a, b)
			}
			return add(a, b)
		})
	case Glue:
		return p.combine(p.subject(c), p.next(c, ""), glue)
	case Split:
		if separator := p.next(c, "sep"); r.At == Receiver && len(separator) > 0 && separator[0].text != " " {
			return unknown()
		}
		return p.each(p.subject(c), split)
	case Format:
		return p.format(c)
	}
	return unknown()
}

func (p *program) joined(c call) []value {
	if len(c.args) == 0 && c.rule.At != Receiver {
		return []value{{text: "."}}
	}
	join := resolvePath
	if c.rule.Do == Append {
		join = joinPath
	}
	return p.fold(p.subject(c), c.args[c.rule.At+1:], join)
}
