package python

import (
	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

// startsExpression reports whether an expression can start at the current token.
func (p *parser) startsExpression() bool {
	switch p.token.text {
	case "(", "[", "{", "-", "+", "~", "*", "**", ".":
		return true
	case "if", "else", "for", "in", "as", "and", "or", "is", "from", "import", "async":
		return false
	}
	return p.token.kind == name || p.token.kind == number || p.token.kind == literal
}

// sequence reads one item, or a tuple of them with no brackets.
func (p *parser) sequence(item func() *flow.Node) *flow.Node {
	first := item()
	if !p.is(",") {
		return first
	}
	list := flow.New(flow.List, first.Line, first)
	for p.accept(",") && p.startsExpression() {
		list.Kids = append(list.Kids, item())
	}
	return list
}

// namedExpression reads an expression, which may be an assignment with ":=".
func (p *parser) namedExpression() *flow.Node {
	n := p.expression()
	if p.accept(":=") {
		return p.assign(n, p.expression())
	}
	return n
}

func (p *parser) expression() *flow.Node {
	p.enter()
	defer func() { p.depth-- }()
	line := p.token.line
	switch {
	case p.accept("lambda"):
		return p.function(line, ":", func() []*flow.Node {
			return []*flow.Node{flow.New(flow.Return, line, p.expression())}
		})
	case p.accept("yield"):
		p.accept("from")
		return flow.New(flow.Other, line, flow.New(flow.Return, line, flow.New(flow.Other, line, p.sequence(p.expression))))
	case p.accept("*"):
		return flow.New(flow.Spread, line, p.expression())
	}
	n := p.binary(1)
	if p.accept("if") {
		condition := p.binary(1)
		if p.accept("else") {
			n = flow.New(flow.Either, line, n, p.expression())
		}
		return flow.New(flow.Last, line, condition, n)
	}
	return n
}

// Levels of precedence that other code names.
const (
	comparison = 3
	bitwise    = 4
)

// binaryOperator returns the precedence of an operator, or 0 for anything else.
func binaryOperator(text string) (int, flow.Op) {
	switch text {
	case "or":
		return 1, flow.Either
	case "and":
		return 2, flow.Last
	case "in", "not", "is", "<", ">", "<=", ">=", "==", "!=":
		return comparison, flow.Other
	case "|", "&", "^", "<<", ">>":
		return bitwise, flow.Other
	case "+":
		return 5, flow.Add
	case "-":
		return 5, flow.Other
	case "/":
		return 6, flow.Divide
	case "%":
		return 6, flow.Percent
	case "*", "//", "@", "**":
		return 6, flow.Other
	}
	return 0, flow.Other
}

func (p *parser) binary(lowest int) *flow.Node {
	n, own := p.unary(), false
	for {
		level, op := binaryOperator(p.token.text)
		if level < lowest {
			return n
		}
		if p.accept("not") {
			p.accept("in")
		} else {
			p.advance()
		}
		if !own || n.Op != op {
			n, own = flow.New(op, n.Line, n), true
		}
		n.Kids = append(n.Kids, p.binary(level+1))
	}
}

func (p *parser) unary() *flow.Node {
	line, changed := p.token.line, false
	for p.is("-") || p.is("+") || p.is("~") || p.is("not") || p.is("await") {
		changed = changed || !p.is("await")
		p.advance()
	}
	n := p.trailers(p.atom())
	if changed {
		return flow.New(flow.Other, line, n)
	}
	return n
}

// trailers reads the attributes, calls and subscripts that follow n.
func (p *parser) trailers(n *flow.Node) *flow.Node {
	for {
		line := p.token.line
		switch {
		case p.accept("."):
			n = flow.Named(flow.Attr, line, p.token.text, n)
			if p.token.kind == name {
				p.advance()
			}
		case p.is("("):
			args, _ := p.items(")")
			n = flow.New(flow.Call, line, append([]*flow.Node{n}, args...)...)
		case p.is("["):
			if keys, several := p.items("]"); len(keys) == 1 && !several {
				n = flow.New(flow.Index, line, n, keys[0])
			} else {
				n = flow.New(flow.Other, line, append(keys, n)...)
			}
		default:
			return n
		}
	}
}

func (p *parser) atom() *flow.Node {
	t := p.token
	switch {
	case t.kind == literal:
		n := t.node
		if p.advance(); p.token.kind == literal {
			for n = flow.New(flow.Concat, t.line, n); p.token.kind == literal; p.advance() {
				n.Kids = append(n.Kids, p.token.node)
			}
		}
		return n
	case t.kind == number:
		p.advance()
		if p.token.kind == name && p.startsExpression() && !p.is("not") {
			p.advance()
			return flow.New(flow.Other, t.line)
		}
		return flow.Named(flow.Text, t.line, t.text)
	case p.is("("):
		items, several := p.items(")")
		if len(items) == 1 && !several {
			return items[0]
		}
		return flow.New(flow.List, t.line, items...)
	case p.is("["):
		items, _ := p.items("]")
		if len(items) == 1 && items[0].Op == flow.Loop {
			return items[0]
		}
		return flow.New(flow.List, t.line, items...)
	case p.is("{"):
		items, _ := p.items("}")
		if len(items) > 0 && items[0].Op == flow.Text {
			return flow.New(flow.List, t.line, items...) // a set
		}
		return flow.New(flow.Dict, t.line, items...)
	case t.kind != name || !p.startsExpression():
		return flow.New(flow.Other, t.line)
	}
	p.advance()
	switch t.text {
	case "None":
		return flow.New(flow.Nothing, t.line)
	case "True":
		return flow.Named(flow.Text, t.line, "true")
	case "False":
		return flow.Named(flow.Text, t.line, "false")
	case "self", "cls":
		for s := p.scope; s != nil; s = s.parent {
			if s.class != "" {
				return flow.New(flow.Self, t.line)
			}
		}
	}
	return p.name(t.line, t.text)
}

// items reads from an opening bracket to closer. It reports whether there was a
// comma or a colon.
func (p *parser) items(closer string) (items []*flow.Node, several bool) {
	line := p.token.line
	for p.advance(); !p.accept(closer); {
		switch {
		case p.token.kind == end || p.is(")") || p.is("]") || p.is("}"):
			p.fail(line, "a bracket is not closed")
			return items, true
		case p.accept("**"):
			spread := flow.New(flow.Last, line, p.expression())
			spread.Key = "**"
			items = append(items, spread)
		case p.is("for") || p.is("async"):
			items = []*flow.Node{p.comprehension(line, items)}
		case p.startsExpression():
			items = append(items, p.item(closer))
		default:
			several = true
			p.advance()
		}
	}
	return items, several
}

// item reads an element, a keyword argument or an entry.
func (p *parser) item(closer string) *flow.Node {
	n := p.namedExpression()
	switch {
	case p.accept("="):
		return flow.Keyed(n.Text, p.expression())
	case p.accept("as"): // in a bracketed "with"
		return p.assign(p.binary(bitwise), n)
	case closer == "}" && p.accept(":"):
		if n.Op == flow.Text {
			return flow.Keyed(n.Text, p.expression())
		}
		return flow.New(flow.Last, n.Line, n, p.expression())
	}
	return n
}

// comprehension reads the clauses that follow the elements. Its variables are
// taken for those of the enclosing function, assigned in a loop.
func (p *parser) comprehension(line int, elements []*flow.Node) *flow.Node {
	loop := flow.New(flow.Loop, line)
	for {
		switch {
		case p.accept("async"):
		case p.accept("for"):
			loop.Kids = append(loop.Kids, p.forClause(func() *flow.Node { return p.binary(1) }))
		case p.accept("if"):
			loop.Kids = append(loop.Kids, p.binary(1))
		default:
			loop.Kids = append(loop.Kids, elements...)
			return loop
		}
	}
}

// forClause reads "targets in source".
func (p *parser) forClause(source func() *flow.Node) *flow.Node {
	target := p.sequence(func() *flow.Node {
		if line := p.token.line; p.accept("*") {
			return flow.New(flow.Spread, line, p.binary(bitwise))
		}
		return p.binary(bitwise)
	})
	p.accept("in")
	return p.assign(target, flow.New(flow.Each, target.Line, source()))
}
