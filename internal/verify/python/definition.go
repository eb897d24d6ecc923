package python

import "github.com/clawguard/clawguard/internal/verify/internal/flow"

// definition reads what follows "def".
func (p *parser) definition(line, indent int) *flow.Node {
	title, class := p.token.text, p.scope.class
	p.advance()
	if p.is("[") {
		p.items("]")
	}
	if !p.accept("(") {
		return flow.New(flow.Other, line, p.suite(indent)...)
	}
	f := p.function(line, ")", func() []*flow.Node { return p.suite(indent) })
	switch {
	case class == "":
		p.nameFunction(f, title)
	case title == "__init__":
		// Its callers are those of the class.
		f.Text = class
		if outer := p.scope.parent; outer.parent != nil {
			outer.names = append(outer.names, f)
		}
	default:
		f.Op, f.Text = flow.Method, title
	}
	return p.assign(p.name(line, title), f)
}

// nameFunction gives f the name by which its scope calls it.
func (p *parser) nameFunction(f *flow.Node, title string) {
	f.Text = title
	p.scope.names = append(p.scope.names, f)
}

// function reads parameters up to closer, and then a body.
func (p *parser) function(line int, closer string, body func() []*flow.Node) *flow.Node {
	params := flow.New(flow.List, line)
	f := flow.New(flow.Func, line, params)
	var targets []*flow.Node
	for !p.accept(closer) {
		if p.token.kind == end || p.token.kind == newline {
			p.fail(line, "a list of parameters is not closed")
			break
		}
		star, keywords := p.accept("*"), p.accept("**")
		if p.token.kind != name {
			if !p.is(closer) {
				p.advance()
			}
			continue
		}
		target := flow.Named(flow.Name, p.token.line, p.token.text)
		p.advance()
		param := target
		if closer == ")" && p.accept(":") {
			f.Kids = append(f.Kids, p.expression())
		}
		if p.accept("=") {
			param = flow.New(flow.Either, line, target, p.expression())
		}
		targets = append(targets, target)
		switch {
		case len(targets) == 1 && (target.Text == "self" || target.Text == "cls"):
		case keywords:
			f.Kids = append(f.Kids, flow.New(flow.Assign, line, target, flow.New(flow.Other, line)))
		case star:
			params.Kids = append(params.Kids, flow.New(flow.Spread, line, target))
		default:
			params.Kids = append(params.Kids, flow.Keyed(target.Text, param))
		}
	}
	p.openScope("")
	p.scope.names = targets
	for _, target := range targets {
		p.declare(target)
	}
	f.Kids = append(f.Kids, body()...)
	p.closeScope()
	return f
}

// class reads what follows "class".
func (p *parser) class(line, indent int) []*flow.Node {
	title := p.token.text
	if p.token.kind != name {
		return p.suite(indent)
	}
	p.advance()
	bases := p.trailers(flow.New(flow.Other, line))
	p.openScope(title)
	body := p.suite(indent)
	p.closeScope()
	return append(body, bases, p.assign(p.name(line, title), flow.New(flow.Self, line)))
}
