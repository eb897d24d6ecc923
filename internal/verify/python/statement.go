package python

import (
	"strings"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

// scope is a module, a class or a function.
type scope struct {
	parent *scope
	class  string          // the name of the class, if it is one
	local  map[string]bool // false for a name declared global or nonlocal
	names  []*flow.Node    // the names in it that are not yet resolved
}

// parser reads Python leniently: a token that fits nowhere is passed over, so
// that Python 2 and fragments from documents are read too.
type parser struct {
	lexer
	token       token
	scope       *scope
	scopes      int
	depth       int
	header      bool // the next colon ends the header of a compound statement
	problem     string
	problemLine int
	tokens      int // how many have been read
}

func (p *parser) name(line int, text string) *flow.Node {
	n := flow.Named(flow.Name, line, text)
	if p.scope.parent != nil {
		p.scope.names = append(p.scope.names, n)
	}
	return n
}

// declare makes the names in a target local.
func (p *parser) declare(target *flow.Node) {
	switch target.Op {
	case flow.Name:
		if _, declared := p.scope.local[target.Text]; !declared {
			p.scope.local[target.Text] = true
		}
	case flow.List, flow.Spread:
		for _, kid := range target.Kids {
			p.declare(kid)
		}
	}
}

func (p *parser) assign(target, value *flow.Node) *flow.Node {
	p.declare(target)
	if p.scope.class != "" && target.Op == flow.Name {
		field := flow.Named(flow.Attr, target.Line, target.Text, flow.New(flow.Self, target.Line))
		value = flow.New(flow.Assign, target.Line, field, value)
	}
	return flow.New(flow.Assign, target.Line, target, value)
}

func (p *parser) openScope(class string) {
	p.scope = &scope{parent: p.scope, class: class, local: map[string]bool{}}
}

// closeScope numbers the scope's own names, and leaves the rest to the next
// function out: a method does not see the names of its class.
func (p *parser) closeScope() {
	s := p.scope
	p.scope = s.parent
	p.scopes++
	outer := s.parent
	for outer.class != "" {
		outer = outer.parent
	}
	for _, n := range s.names {
		if s.local[n.Text] {
			n.Scope = p.scopes
		} else if outer.parent != nil {
			outer.names = append(outer.names, n)
		}
	}
}

// block reads the statements that are indented more than outer.
func (p *parser) block(outer int) (statements []*flow.Node) {
	p.depth += 9 // Python allows a hundred levels
	p.enter()
	for p.token.kind != end && p.indent > outer {
		statements = p.logicalLine(statements)
	}
	p.depth -= 10
	return statements
}

// suite reads the rest of a compound statement's line, and its block.
func (p *parser) suite(indent int) []*flow.Node {
	var statements []*flow.Node
	for p.token.kind != end && p.token.kind != newline {
		statements = append(statements, p.simple())
	}
	p.advance()
	return append(statements, p.block(indent)...)
}

// logicalLine appends a line, with any block that it opens, to statements.
func (p *parser) logicalLine(statements []*flow.Node) []*flow.Node {
	line, indent := p.token.line, p.indent
	p.accept("async")
	p.header = true
	switch {
	case p.accept("def"):
		return append(statements, p.definition(line, indent))
	case p.accept("class"):
		return append(statements, p.class(line, indent)...)
	case p.accept("for"):
		clause := p.forClause(func() *flow.Node { return p.sequence(p.expression) })
		return append(statements, flow.New(flow.Loop, line, append([]*flow.Node{clause}, p.suite(indent)...)...))
	case p.accept("while"):
		return append(statements, flow.New(flow.Loop, line, p.suite(indent)...))
	case p.accept("with"):
		return append(statements, p.suite(indent)...)
	case p.accept("if") || p.accept("elif") || p.accept("else") || p.accept("try") || p.accept("except") || p.accept("finally"):
		if p.startsExpression() {
			statements = append(statements, p.simple())
		}
		return append(statements, flow.New(flow.Branch, line, p.suite(indent)...))
	case p.is("case"):
		return append(statements, flow.New(flow.Branch, line, p.suite(indent)...))
	}
	p.header = false
	for p.token.kind != end && p.token.kind != newline {
		statements = append(statements, p.simple())
	}
	p.advance()
	return statements
}

// simple reads a simple statement, or passes over one token.
func (p *parser) simple() *flow.Node {
	line := p.token.line
	switch {
	case p.accept("import"):
		return p.imports(line, "")
	case p.accept("from"):
		if module := p.dotted(); p.accept("import") {
			return p.imports(line, module)
		}
		return flow.New(flow.Other, line)
	case p.accept("return"):
		if !p.startsExpression() {
			return flow.New(flow.Other, line)
		}
		return flow.New(flow.Return, line, p.sequence(p.expression))
	case p.accept("global") || p.accept("nonlocal"):
		for ; p.token.kind == name || p.is(","); p.advance() {
			p.scope.local[p.token.text] = false
		}
		return flow.New(flow.Other, line)
	case p.accept("raise"):
		raised := flow.New(flow.Other, line, p.expression())
		if p.accept("from") {
			raised.Kids = append(raised.Kids, p.expression())
		}
		return raised
	case p.accept("assert") || p.accept("del"):
		return flow.New(flow.Other, line)
	case p.is(")") || p.is("]") || p.is("}"):
		p.fail(line, "a bracket is closed that was not opened")
		return flow.New(flow.Other, line)
	case !p.startsExpression() || p.is("**"):
		p.header = p.header && !p.is(":")
		p.advance()
		return flow.New(flow.Other, line)
	}
	return p.assignment()
}

// assignment reads an expression, and what is assigned to it.
func (p *parser) assignment() *flow.Node {
	first := p.token
	n := p.sequence(p.namedExpression)
	switch op := p.token.text; {
	case p.accept("as"):
		if n.Op == flow.List && first.text != "(" { // "with a, b as c"
			return flow.New(flow.Other, n.Line, n, p.assign(p.binary(bitwise), n.Kids[len(n.Kids)-1]))
		}
		return p.assign(p.binary(bitwise), n)
	case p.accept("+="):
		return flow.New(flow.Grow, n.Line, n, p.sequence(p.expression))
	case len(op) > 1 && strings.HasSuffix(op, "="):
		p.advance()
		kind := flow.Other
		if op == "/=" {
			kind = flow.Divide
		}
		return flow.New(flow.Assign, n.Line, n, flow.New(kind, n.Line, n, p.sequence(p.expression)))
	case p.is(":") && (n.Op == flow.Name || n.Op == flow.Attr) && !p.header:
		p.advance()
		if !p.startsExpression() {
			return n
		}
		annotation := p.expression()
		if !p.accept("=") {
			return flow.New(flow.Other, n.Line, n, annotation)
		}
		return flow.New(flow.Other, n.Line, annotation, p.assign(n, p.sequence(p.expression)))
	}
	var targets []*flow.Node
	for p.accept("=") {
		targets = append(targets, n)
		n = p.sequence(p.expression)
	}
	for _, target := range targets {
		if n.Op == flow.Func && n.Text == "" && target.Op == flow.Name {
			p.nameFunction(n, target.Text)
		}
		n = p.assign(target, n)
	}
	return n
}

func (p *parser) dotted() string {
	var path strings.Builder
	for afterName := false; p.is(".") || !afterName && p.token.kind == name && !p.is("import"); p.advance() {
		afterName = p.token.kind == name
		path.WriteString(p.token.text)
	}
	return path.String()
}

// imports reads what follows "import", which is from module unless that is "".
func (p *parser) imports(line int, module string) *flow.Node {
	all := flow.New(flow.Other, line)
	if p.accept("*") {
		return flow.Named(flow.Star, line, module, flow.Named(flow.Module, line, module))
	}
	bracketed := p.accept("(")
	for p.token.kind == name {
		path := p.dotted()
		bound, _, _ := strings.Cut(path, ".")
		if p.accept("as") {
			bound = p.token.text
			p.advance()
		} else {
			path = bound
		}
		value := flow.Named(flow.Module, line, path)
		if module != "" {
			value = flow.Named(flow.Attr, line, path, flow.Named(flow.Module, line, module))
		}
		all.Kids = append(all.Kids, p.assign(p.name(line, bound), value))
		if !p.accept(",") {
			break
		}
	}
	if bracketed && !p.accept(")") {
		p.fail(line, "a bracket is not closed")
	}
	return all
}
