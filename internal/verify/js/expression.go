package js

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	ast "github.com/tdewolff/parse/v2/js"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
)

func (l *lowering) expression(e ast.IExpr) *flow.Node {
	if l.depth++; l.depth > 2*flow.MaxDepth {
		l.tooDeep, e = true, nil
	}
	defer func() { l.depth-- }()
	switch e := e.(type) {
	case nil:
		return l.node(flow.Nothing)
	case *ast.Var:
		return l.variable(e)
	case *ast.LiteralExpr:
		return l.literal(*e)
	case ast.LiteralExpr:
		return l.literal(e)
	case *ast.ImportMetaExpr:
		return flow.Named(flow.Module, l.line, "import.meta")
	case *ast.GroupExpr:
		return l.expression(e.X)
	case *ast.DotExpr:
		object := l.expression(e.X)
		name := l.expression(e.Y).Text
		if name == "constructor" && (object.Op == flow.Func || object.Text == name) {
			return l.node(flow.Last, object, flow.Named(flow.Module, l.line, "Function"))
		}
		return flow.Named(flow.Attr, l.line, name, object)
	case *ast.IndexExpr:
		return l.node(flow.Index, l.expression(e.X), l.expression(e.Y))
	case *ast.CallExpr:
		return l.call(e.X, &e.Args)
	case *ast.NewExpr:
		return l.call(e.X, e.Args)
	case *ast.TemplateExpr:
		return l.template(e)
	case *ast.ArrayExpr:
		n := l.node(flow.List)
		for _, item := range e.List {
			n.Kids = append(n.Kids, l.item(item.Value, item.Spread))
		}
		return n
	case *ast.ObjectExpr:
		return l.object(e)
	case *ast.UnaryExpr:
		switch operand := l.expression(e.X); e.Op {
		case ast.AwaitToken:
			return operand
		case ast.PreIncrToken, ast.PostIncrToken, ast.PreDecrToken, ast.PostDecrToken:
			return l.node(flow.Assign, operand, l.node(flow.Other))
		default:
			return l.node(flow.Other, operand)
		}
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.CondExpr:
		return l.node(flow.Last, l.expression(e.Cond), l.node(flow.Either, l.expression(e.X), l.expression(e.Y)))
	case *ast.CommaExpr:
		n := l.node(flow.Last)
		for _, item := range e.List {
			n.Kids = append(n.Kids, l.expression(item))
		}
		return n
	case *ast.YieldExpr:
		return l.node(flow.Other, l.expression(e.X))
	case *ast.VarDecl:
		n := l.node(flow.Other)
		for _, item := range e.List {
			n.Kids = append(n.Kids, l.assign(l.binding(item.Binding), l.expression(item.Default)))
		}
		return n
	case *ast.ArrowFunc:
		return l.function(e.Params, &e.Body)
	case *ast.MethodDecl:
		l.pass(e.Name.Literal.Data)
		key := l.expression(e.Name.Computed)
		f := l.function(e.Params, &e.Body)
		f.Op, f.Text, f.Kids = flow.Method, unquote(e.Name.Literal.Data), append(f.Kids, key)
		return flow.Keyed(f.Text, f)
	case *ast.FuncDecl:
		if e.Name == nil {
			return l.function(e.Params, &e.Body)
		}
		return l.assign(l.variable(e.Name), l.function(e.Params, &e.Body))
	case *ast.ClassDecl:
		return l.class(e)
	}
	return l.node(flow.Other)
}

func (l *lowering) variable(v *ast.Var) *flow.Node {
	l.find(v.Data)
	for v.Link != nil {
		v = v.Link
	}
	n := flow.Named(flow.Name, l.line, unescape(v.Data))
	if v.Decl != ast.NoDecl {
		if l.scopes[v] == 0 {
			l.scopes[v] = len(l.scopes) + 1
		}
		n.Scope = l.scopes[v]
	} else if n.Text == "undefined" {
		n.Op = flow.Nothing
	}
	return n
}

func (l *lowering) literal(e ast.LiteralExpr) *flow.Node {
	l.pass(e.Data)
	n := flow.Named(flow.Text, l.line, unquote(e.Data))
	switch e.TokenType {
	case ast.ThisToken, ast.SuperToken:
		n.Op = flow.Self
	case ast.NullToken:
		n.Op = flow.Nothing
	case ast.ImportToken:
		n.Op, n.Text = flow.Module, dynamicImport
	case ast.RegExpToken:
		n.Op = flow.Other
	}
	return n
}

func (l *lowering) item(e ast.IExpr, spread bool) *flow.Node {
	if spread {
		return l.node(flow.Spread, l.expression(e))
	}
	return l.expression(e)
}

func (l *lowering) call(callee ast.IExpr, args *ast.Args) *flow.Node {
	n := l.node(flow.Call, l.expression(callee))
	n.Line = l.line
	if args != nil {
		for _, arg := range args.List {
			n.Kids = append(n.Kids, l.item(arg.Value, arg.Rest))
		}
	}
	return n
}

func (l *lowering) template(e *ast.TemplateExpr) *flow.Node {
	tag := l.expression(e.Tag)
	line := l.line
	text := l.node(flow.Concat)
	// A part is delimited by "`" or "}" before it, and "${" or "`" after.
	part := func(raw []byte, closer int) {
		l.pass(raw)
		text.Kids = append(text.Kids, flow.Named(flow.Text, l.line, unescape(raw[1:max(1, len(raw)-closer)])))
	}
	for _, p := range e.List {
		part(p.Value, 2)
		text.Kids = append(text.Kids, l.expression(p.Expr))
	}
	part(e.Tail, 1)
	text.Line = text.Kids[0].Line
	if e.Tag == nil {
		return text
	}
	return flow.New(flow.Tagged, line, tag, text)
}

func (l *lowering) object(e *ast.ObjectExpr) *flow.Node {
	n := l.node(flow.Dict)
	for _, p := range e.List {
		v, _ := p.Value.(*ast.Var)
		n.Kids = append(n.Kids, l.property(p.Name, v, func() *flow.Node {
			if p.Init != nil {
				return l.node(flow.Either, l.expression(p.Value), l.expression(p.Init))
			}
			return l.item(p.Value, p.Spread)
		}))
	}
	return n
}

// property lowers an entry of an object or a pattern, whose value may be the
// variable v.
func (l *lowering) property(key *ast.PropertyName, v *ast.Var, value func() *flow.Node) *flow.Node {
	switch {
	case key == nil:
		return value()
	case key.Computed != nil:
		name := l.expression(key.Computed)
		if name.Op == flow.Text {
			return flow.Keyed(name.Text, value())
		}
		return l.node(flow.Either, value(), name)
	case v == nil || !bytes.Equal(v.Data, key.Literal.Data):
		l.pass(key.Literal.Data)
		// The parser leaves out the quotes of a key that needs none.
		if l.offset < len(l.src) && (l.src[l.offset] == '"' || l.src[l.offset] == '\'') {
			l.offset++
		}
	}
	entry := flow.Keyed(unquote(key.Literal.Data), value())
	if f := entry.Kids[0]; f.Op == flow.Func && f.Text == "" {
		f.Op, f.Text = flow.Method, entry.Key
	}
	return entry
}

func (l *lowering) binary(e *ast.BinaryExpr) *flow.Node {
	if e.Op == ast.AddToken {
		// A long sum is flattened, so that its length is not depth.
		terms := []ast.IExpr{e}
		for sum, ok := e, true; ok && sum.Op == ast.AddToken; sum, ok = sum.X.(*ast.BinaryExpr) {
			terms = append(terms[:len(terms)-1], sum.Y, sum.X)
		}
		n := l.node(flow.Add)
		for _, term := range slices.Backward(terms) {
			n.Kids = append(n.Kids, l.expression(term))
		}
		n.Line = n.Kids[0].Line
		return n
	}
	x, y := l.expression(e.X), l.expression(e.Y)
	switch e.Op {
	case ast.EqToken:
		return l.assign(x, y)
	case ast.AddEqToken:
		return l.node(flow.Grow, x, y)
	case ast.OrEqToken, ast.NullishEqToken, ast.AndEqToken:
		return l.node(flow.Assign, x, l.node(flow.Either, x, y))
	case ast.OrToken, ast.NullishToken:
		return l.node(flow.Either, x, y)
	case ast.AndToken:
		return l.node(flow.Last, x, y)
	}
	return l.node(flow.Other, x, y)
}

// unquote returns the text of a string literal or of a name.
func unquote(token []byte) string {
	if len(token) > 1 && (token[0] == '"' || token[0] == '\'') {
		token = token[1 : len(token)-1]
	}
	return unescape(token)
}

func unescape(raw []byte) string {
	s := string(raw)
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(s, `\`)
		out.WriteString(before)
		if after == "" {
			return out.String()
		}
		r, _, tail, err := strconv.UnquoteChar(s[len(before):], 0)
		switch {
		case err == nil && after[0] != 'a' && after[0] != 'U':
			out.WriteRune(r)
		case strings.HasPrefix(after, "u{"):
			var digits string
			digits, tail, _ = strings.Cut(after[2:], "}")
			code, _ := strconv.ParseInt(digits, 16, 32)
			out.WriteRune(rune(code))
		case after[0] == '\n' || after[0] == '\r':
			tail = strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
		default:
			out.WriteByte(after[0])
			tail = after[1:]
		}
		s = tail
	}
}
