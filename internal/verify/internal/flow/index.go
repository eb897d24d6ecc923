package flow

import "strconv"

// span is a block of statements, up to the order of its last node.
type span struct{ start, end int32 }

// function is a function of the file.
type function struct {
	node    *Node
	returns []*Node
	calls   []*Node // calls of it that do not go by its name
	given   *Node   // its first argument, if it is a callback that we understand
}

type variable struct {
	scope int
	name  string
}

// fields is the scope of the attributes of the file's own classes.
const fields = -1

// assignment is one place that gives a variable a value.
type assignment struct {
	value *Node
	order int32
	owner *function
	block *span // nil if it never replaces earlier values
	added *Node // what it appends, if value is the variable and this
}

// history is all that is assigned to a variable.
type history struct {
	assignments []assignment
	shared      bool // several functions assign to it
	environ     bool // it may hold the table of environment variables
}

// mentions is how a name is used.
type mentions struct {
	count int
	calls []*Node
}

// place is where in the program a node is.
type place struct {
	owner       *function
	block, loop *span
	depth       int
	inPath      bool // it is the start of a longer path expression
}

// index records n and all that it holds, in the order of execution.
func (p *program) index(n *Node, at place) {
	if n.order != 0 {
		return
	}
	if at.depth++; at.depth > 4*MaxDepth {
		p.exhausted = true
		return
	}
	p.clock++
	n.order, n.owner, n.loop = p.clock, at.owner, at.loop
	inPath := at.inPath
	at.inPath = n.Op == Divide || n.Op == Add
	switch n.Op {
	case Assign:
		p.index(n.Kids[1], at)
		p.assign(n.Kids[0], n.Kids[1], at)
		return
	case Func, Method:
		p.indexFunction(n, at)
		return
	case Branch, Loop:
		block := &span{start: p.clock}
		defer func() { block.end = p.clock }()
		at.block = block
		if n.Op == Loop && at.loop == nil {
			at.loop = block
		}
	}
	for _, kid := range n.Kids {
		p.index(kid, at)
	}
	switch n.Op {
	case Name:
		p.mentionsOf(n).count++
	case Attr:
		p.mentionsOf(n).count++
		p.sites = append(p.sites, n)
	case Index, Module, Tagged:
		p.sites = append(p.sites, n)
	case Call:
		p.indexCall(n, at)
	case Entry:
		if op := n.Kids[0].Op; op == Func || op == Method || op == Name || op == Attr {
			p.entryNames[n.Key] = true
		}
	case Star:
		p.stars = append(p.stars, n.Text)
	case Grow:
		p.grow(n.Kids[0], n.Kids[1], at)
	case Return:
		at.owner.returns = append(at.owner.returns, n.Kids[0])
	case Text:
		p.credentials = p.credentials || mayNameCredentials(n.Text)
	}
	if !inPath && (n.Op == Call || n.Op == Divide || n.Op == Add || n.Op == Concat) {
		p.paths = append(p.paths, n)
	}
}

func (p *program) indexFunction(n *Node, at place) {
	n.owner = &function{node: n}
	at = place{owner: n.owner, block: p.whole, depth: at.depth}
	for i, param := range n.Kids[0].Kids {
		arg := &Node{Op: passed, Line: n.Line, Scope: i, Text: param.Key, owner: n.owner}
		if param.Op == Entry {
			param = param.Kids[0]
		}
		if param.Op == Spread {
			arg.Key, param = rest, param.Kids[0]
		}
		p.assign(param, arg, at)
	}
	for _, kid := range n.Kids[1:] {
		p.index(kid, at)
	}
}

func (p *program) indexCall(n *Node, at place) {
	p.sites = append(p.sites, n)
	callee, args := n.Kids[0], n.Kids[1:]
	switch callee.Op {
	case Func:
		if callee.owner != nil {
			callee.owner.calls = append(callee.owner.calls, n)
		}
	case Name, Attr:
		m := p.mentionsOf(callee)
		m.calls = append(m.calls, n)
	}
	if callee.Op != Attr || len(args) == 0 {
		return
	}
	receiver := callee.Kids[0]
	switch callee.Text {
	case "append", "push":
		p.grow(receiver, New(List, n.Line, args...), at)
	case "extend":
		p.grow(receiver, args[0], at)
	case "insert", "unshift":
		if callee.Text == "insert" {
			if args[0].Op != Text || args[0].Text != "0" {
				p.grow(receiver, New(List, n.Line, args[1:]...), at)
				return
			}
			args = args[1:]
		}
		p.define(receiver, assignment{value: New(Add, n.Line, New(List, n.Line, args...), receiver), block: at.block}, at)
	case "then", "forEach", "map":
		if args[0].Op == Func && args[0].owner != nil {
			if callee.Text != "then" {
				receiver = New(Each, n.Line, receiver)
			}
			args[0].owner.given = receiver
		}
	}
}

// assign records that target, which may be a pattern, is given value.
func (p *program) assign(target, value *Node, at place) {
	part := func(n *Node) *Node {
		p.sites = append(p.sites, n)
		return n
	}
	switch line := target.Line; target.Op {
	case List:
		for i, kid := range target.Kids {
			if kid.Op == Spread {
				value = New(Other, line)
			}
			p.assign(kid, New(Index, line, value, Named(Text, line, strconv.Itoa(i))), at)
		}
	case Dict:
		for _, kid := range target.Kids {
			if kid.Op == Entry {
				p.assign(kid.Kids[0], part(Named(Attr, kid.Line, kid.Key, value)), at)
			} else {
				p.assign(kid, value, at)
			}
		}
	case Spread:
		p.assign(target.Kids[0], value, at)
	case Either:
		for _, kid := range target.Kids[1:] {
			p.index(kid, at)
		}
		p.assign(target.Kids[0], New(Either, line, value, target.Kids[len(target.Kids)-1]), at)
	case Name:
		p.define(target, assignment{value: value, block: at.block}, at)
	default:
		for _, kid := range target.Kids {
			p.index(kid, at)
		}
		if _, ok := variableOf(target); ok {
			p.define(target, assignment{value: value}, at)
		} else if target.Op == Index || target.Op == Attr {
			// A changed element leaves the whole in doubt.
			if v, ok := variableOf(target.Kids[0]); ok && p.variables[v] != nil {
				p.define(target.Kids[0], assignment{value: New(Other, line)}, at)
			}
		}
	}
}

func (p *program) grow(target, added *Node, at place) {
	p.define(target, assignment{value: New(Add, target.Line, target, added), block: at.block, added: added}, at)
}

func (p *program) define(target *Node, a assignment, at place) {
	v, ok := variableOf(target)
	if !ok {
		return
	}
	h := p.variables[v]
	if h == nil {
		h = &history{}
		p.variables[v] = h
	}
	p.clock++
	a.order, a.owner = p.clock, at.owner
	h.assignments = append(h.assignments, a)
	h.shared = h.shared || a.owner != h.assignments[0].owner
	h.environ = h.environ || p.mayBeEnviron(a.value)
	if namesBaseURL(v.name) {
		p.bases = append(p.bases, a.value)
	}
}

// variableOf returns the variable that n is, if it is one.
func variableOf(n *Node) (variable, bool) {
	if n.Op == Attr && n.Kids[0].Op == Self {
		return variable{fields, n.Text}, true
	}
	return variable{n.Scope, n.Text}, n.Op == Name
}

// mentionsOf returns the record of a Name, or of all attributes of one name.
func (p *program) mentionsOf(n *Node) *mentions {
	v := variable{n.Scope, n.Text}
	if n.Op == Attr || n.Op == Method {
		v.scope = fields
	}
	m := p.mentions[v]
	if m == nil {
		m = &mentions{}
		p.mentions[v] = m
	}
	return m
}

// mayBeEnviron is a quick test that spares working out every receiver.
func (p *program) mayBeEnviron(n *Node) bool {
	if n.Op == Either {
		n = n.Kids[len(n.Kids)-1]
	}
	if n.Op == Index {
		n = n.Kids[1]
	}
	if v, ok := variableOf(n); ok && p.variables[v] != nil {
		return p.variables[v].environ
	}
	return p.language.may(n.Text, Environ)
}
