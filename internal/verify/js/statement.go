package js

import (
	ast "github.com/tdewolff/parse/v2/js"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

// lowering turns a syntax tree into a flow tree. It must visit the tree in the
// order of the source, for the sake of its cursor.
type lowering struct {
	cursor
	scopes  map[*ast.Var]int
	depth   int
	tooDeep bool
}

func (l *lowering) node(op flow.Op, kids ...*flow.Node) *flow.Node {
	return flow.New(op, l.line, kids...)
}

// statements lowers a block. Functions and imports go first, as they are hoisted.
func (l *lowering) statements(list []ast.IStmt) []*flow.Node {
	var hoisted, others []*flow.Node
	for i, s := range list {
		list[i] = nil // so that both trees of a large file are never in memory whole
		n := l.statement(s)
		_, isImport := s.(*ast.ImportStmt)
		if _, isFunc := s.(*ast.FuncDecl); isFunc || isImport {
			hoisted = append(hoisted, n)
		} else {
			others = append(others, n)
		}
	}
	return append(hoisted, others...)
}

func (l *lowering) statement(s ast.IStmt) *flow.Node {
	switch s := s.(type) {
	case *ast.ExprStmt:
		return l.expression(s.Value)
	case *ast.VarDecl:
		return l.expression(s)
	case *ast.FuncDecl:
		return l.expression(s)
	case *ast.ClassDecl:
		return l.expression(s)
	case *ast.BlockStmt:
		if s != nil {
			return l.node(flow.Branch, l.statements(s.List)...)
		}
	case *ast.IfStmt:
		return l.node(flow.Other, l.expression(s.Cond), l.node(flow.Branch, l.statement(s.Body)), l.node(flow.Branch, l.statement(s.Else)))
	case *ast.DoWhileStmt:
		return l.node(flow.Loop, l.statement(s.Body), l.expression(s.Cond))
	case *ast.WhileStmt:
		return l.node(flow.Loop, l.expression(s.Cond), l.statement(s.Body))
	case *ast.ForStmt:
		return l.node(flow.Other, l.expression(s.Init), l.node(flow.Loop, l.expression(s.Cond), l.expression(s.Post), l.statement(s.Body)))
	case *ast.ForInStmt:
		return l.loop(s.Init, s.Value, s.Body, flow.Other)
	case *ast.ForOfStmt:
		return l.loop(s.Init, s.Value, s.Body, flow.Each)
	case *ast.SwitchStmt:
		n := l.node(flow.Other, l.expression(s.Init))
		for _, c := range s.List {
			n.Kids = append(n.Kids, l.expression(c.Cond), l.node(flow.Branch, l.statements(c.List)...))
		}
		return n
	case *ast.ReturnStmt:
		return l.node(flow.Return, l.expression(s.Value))
	case *ast.ThrowStmt:
		return l.expression(s.Value)
	case *ast.WithStmt:
		// Any name in the body may be a member of the object.
		with := l.node(flow.Call, flow.Named(flow.Module, l.line, withStatement))
		return l.node(flow.Other, with, l.expression(s.Cond), l.statement(s.Body))
	case *ast.LabelledStmt:
		l.pass(s.Label)
		return l.statement(s.Value)
	case *ast.BranchStmt:
		l.pass(s.Label)
	case *ast.DirectivePrologueStmt:
		l.pass(s.Value)
	case *ast.TryStmt:
		return l.node(flow.Other, l.statement(s.Body),
			l.node(flow.Assign, l.binding(s.Binding), l.node(flow.Other)), l.statement(s.Catch), l.statement(s.Finally))
	case *ast.ImportStmt:
		return l.imports(s)
	case *ast.ExportStmt:
		for _, alias := range s.List {
			l.pass(alias.Name)
			l.pass(alias.Binding)
		}
		if s.Module != nil {
			return l.module(s.Module, s.Attributes)
		}
		return l.expression(s.Decl)
	}
	return l.node(flow.Other)
}

func (l *lowering) loop(init, source ast.IExpr, body *ast.BlockStmt, element flow.Op) *flow.Node {
	var target *flow.Node
	if declared, ok := init.(*ast.VarDecl); ok && len(declared.List) > 0 {
		target = l.element(declared.List[0])
	} else {
		target = l.expression(init)
	}
	return l.node(flow.Loop, l.node(flow.Assign, target, l.node(element, l.expression(source))), l.statement(body))
}

func (l *lowering) module(quoted []byte, attributes []ast.ImportAttribute) *flow.Node {
	l.pass(quoted)
	n := flow.Named(flow.Module, l.line, unquote(quoted))
	for _, a := range attributes {
		l.pass(a.Value)
	}
	return n
}

func (l *lowering) imports(s *ast.ImportStmt) *flow.Node {
	module := l.module(s.Module, s.Attributes)
	all := l.node(flow.Other, module)
	bind := func(name []byte, value *flow.Node) {
		if name != nil {
			all.Kids = append(all.Kids, l.node(flow.Assign, flow.Named(flow.Name, l.line, unescape(name)), value))
		}
	}
	bind(s.Default, module)
	for _, alias := range s.List {
		switch {
		case string(alias.Name) == "*":
			bind(alias.Binding, module)
		case alias.Name == nil:
			bind(alias.Binding, flow.Named(flow.Attr, l.line, unquote(alias.Binding), module))
		default:
			bind(alias.Binding, flow.Named(flow.Attr, l.line, unquote(alias.Name), module))
		}
	}
	return all
}

// binding lowers the target of a declaration.
func (l *lowering) binding(b ast.IBinding) *flow.Node {
	switch b := b.(type) {
	case *ast.Var:
		return l.variable(b)
	case *ast.BindingArray:
		return l.elements(b.List, b.Rest)
	case *ast.BindingObject:
		n := l.node(flow.Dict)
		for _, item := range b.List {
			v, _ := item.Value.Binding.(*ast.Var)
			n.Kids = append(n.Kids, l.property(item.Key, v, func() *flow.Node { return l.element(item.Value) }))
		}
		if b.Rest != nil {
			n.Kids = append(n.Kids, l.node(flow.Spread, l.variable(b.Rest)))
		}
		return n
	}
	return l.node(flow.Other)
}

func (l *lowering) elements(list []ast.BindingElement, rest ast.IBinding) *flow.Node {
	n := l.node(flow.List)
	for _, e := range list {
		n.Kids = append(n.Kids, l.element(e))
	}
	if rest != nil {
		n.Kids = append(n.Kids, l.node(flow.Spread, l.binding(rest)))
	}
	return n
}

func (l *lowering) element(e ast.BindingElement) *flow.Node {
	if e.Default == nil {
		return l.binding(e.Binding)
	}
	return l.node(flow.Either, l.binding(e.Binding), l.expression(e.Default))
}

func (l *lowering) function(params ast.Params, body *ast.BlockStmt) *flow.Node {
	f := l.node(flow.Func, l.elements(params.List, params.Rest))
	f.Kids = append(f.Kids, l.statements(body.List)...)
	return f
}

// assign lowers an assignment, which gives a function the name it is called by.
func (l *lowering) assign(target, value *flow.Node) *flow.Node {
	if value.Op == flow.Func && value.Text == "" {
		value.Text, value.Scope = target.Text, target.Scope
		if target.Op == flow.Attr {
			value.Op = flow.Method
		}
	}
	return l.node(flow.Assign, target, value)
}

func (l *lowering) class(c *ast.ClassDecl) *flow.Node {
	name := l.node(flow.Other)
	if c.Name != nil {
		name = l.variable(c.Name)
	}
	n := l.node(flow.Last, l.expression(c.Extends))
	field := func(key ast.ClassElementName) *flow.Node {
		if key.Private != nil {
			return flow.Named(flow.Attr, l.line, l.variable(key.Private).Text, l.node(flow.Self))
		}
		l.pass(key.Literal.Data)
		n.Kids = append(n.Kids, l.expression(key.Computed))
		return flow.Named(flow.Attr, l.line, unquote(key.Literal.Data), l.node(flow.Self))
	}
	for _, item := range c.List {
		var member *flow.Node
		switch {
		case item.StaticBlock != nil:
			member = l.statement(item.StaticBlock)
		case item.Method != nil:
			target, f := field(item.Method.Name), l.function(item.Method.Params, &item.Method.Body)
			if target.Text == "constructor" {
				f.Text, f.Scope = name.Text, name.Scope
			}
			member = l.assign(target, f)
		default:
			member = l.assign(field(item.Name), l.expression(item.Init))
		}
		n.Kids = append(n.Kids, member)
	}
	n.Kids = append(n.Kids, l.node(flow.Assign, name, l.node(flow.Self)))
	return n
}
