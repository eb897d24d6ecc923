package flow

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/use"
)

const (
	// maxBudget is the most work that following values may take, however large the program.
	maxBudget = 2_000_000
	// fewValues takes the place of maxValues once that is spent.
	fewValues = 4
)

// program is one file under analysis.
type program struct {
	language *Language

	clock       int32
	whole       *span
	variables   map[variable]*history
	mentions    map[variable]*mentions
	entryNames  map[string]bool // keys under which a Dict may hold a function
	stars       []string
	sites       []*Node // where a use may be
	paths       []*Node // what may be a path expression
	bases       []*Node // what may be the file's base URL
	credentials bool    // some string names a store of credentials

	known    map[*Node][]value // the values that have been worked out
	circular []value           // what a node is to those that its own value depends on

	depth, budget int
	exhausted     bool
	width         int // the most values that an expression may have

	uses         []use.Use
	seen         map[string]bool
	unknownHosts []int // the lines of requests whose host is unknown
}

// Uses returns what the program root does, in the order of lines. A program
// that takes too much work to follow for its size has an Opaque use as well.
func Uses(language *Language, root *Node) []use.Use {
	p := &program{
		language:   language,
		whole:      &span{end: math.MaxInt32},
		variables:  map[variable]*history{},
		mentions:   map[variable]*mentions{},
		entryNames: map[string]bool{},
		known:      map[*Node][]value{},
		width:      maxValues,
		circular:   unknown(),
		seen:       map[string]bool{},
	}
	p.index(root, place{owner: &function{}, block: p.whole})
	if left := p.visitAll(p.sites); p.exhausted {
		// A large bundle ends up here. What it does in plain sight is still found.
		p.width, p.exhausted, p.known = fewValues, false, map[*Node][]value{}
		p.visitAll(left)
		p.report(use.Opaque, 1, "code that is too intricate to follow")
	}
	p.reportSecrets(root)
	slices.SortStableFunc(p.uses, func(a, b use.Use) int { return cmp.Compare(a.Line, b.Line) })
	return p.uses
}

// visitAll visits sites within one budget, and returns those that it did not finish.
func (p *program) visitAll(sites []*Node) []*Node {
	p.budget = min(500_000+10*int(p.clock), maxBudget)
	for i, n := range sites {
		if p.visit(n); p.exhausted {
			return sites[i:]
		}
	}
	p.reportBaseURL()
	p.reportCredentials()
	return nil
}

func (p *program) report(kind use.Kind, line int, text string) {
	if text != "" {
		p.record(use.Use{Kind: kind, Line: line, Text: text})
	}
}

func (p *program) record(u use.Use) {
	key := fmt.Sprint(u)
	p.spend(1 + len(key)/16)
	if !p.seen[key] {
		p.seen[key] = true
		p.uses = append(p.uses, u)
	}
}

// line returns the line of the caller that v came from, or else of the call.
func (c call) line(v value) int {
	if v.from != nil && v.from.line != 0 {
		return v.from.line
	}
	return c.Line
}

func (p *program) reportEach(kind use.Kind, c call, vs []value) {
	for _, v := range orUnknown(vs) {
		p.report(kind, c.line(v), v.text)
	}
}

func (p *program) visit(n *Node) {
	switch n.Op {
	case Module:
		p.load(n.Line, n.Text)
	case Attr, Index:
		if !p.mayBeEnviron(n.Kids[0]) {
			return
		}
		names := []value{{text: n.Text}}
		if n.Op == Index {
			names = p.values(n.Kids[1])
		}
		for _, v := range p.values(n.Kids[0]) {
			if p.language.is(v.name, Environ) && (n.Op == Index || p.language.rules[v.name].Key == "attribute" && p.language.rules[v.name+"."+n.Text] == nil) {
				p.reportEach(use.Env, call{Node: n}, names)
			}
		}
	default:
		targets := p.targets(n)
		for _, c := range targets {
			p.perform(c)
		}
		if len(targets) == 0 {
			p.dispatch(n)
			p.callbacks(n)
		}
	}
}

// callbacks reports functions that run code and are handed to one we do not
// know, as in map(os.system, lines).
func (p *program) callbacks(n *Node) {
	for _, arg := range n.Kids[1:] {
		if arg.Op == Entry {
			arg = arg.Kids[0]
		}
		if arg.Op != Name && arg.Op != Attr || p.language.verbs[arg.Text]&(1<<Shell|1<<Command|1<<Spawn|1<<Evaluate) == 0 {
			continue
		}
		for _, c := range p.resolve(call{Node: n}, arg) {
			if c.rule.Do <= Fork || c.rule.Do == Evaluate && c.callee.name != "Function" {
				p.perform(c)
			}
		}
	}
}

// perform reports what a library function does.
func (p *program) perform(c call) {
	do := c.rule.Do
	if do == Spawn && c.Op == Tagged {
		do = Template
	}
	switch do {
	case Template:
		if c.Op == Tagged {
			p.reportEach(use.Shell, c, p.subject(c))
		}
	case Shell:
		p.reportEach(use.Shell, c, p.subject(c))
	case Command, Spawn, Words, ExecList, ExecVector, Fork:
		p.start(c)
	case Request:
		p.request(c)
	case Download:
		p.request(c)
		p.reportEach(use.Write, c, p.next(c, "filename"))
	case Connect, Dial:
		p.connect(c)
	case Read:
		p.reportEach(use.Read, c, p.subject(c))
	case Write:
		p.reportEach(use.Write, c, p.subject(c))
	case Copy:
		p.reportEach(use.Read, c, p.subject(c))
		p.reportEach(use.Write, c, p.next(c, "dst"))
	case Move:
		p.reportEach(use.Write, c, p.subject(c))
		p.reportEach(use.Write, c, p.next(c, "dst target"))
	case Open:
		p.open(c)
	case Getenv:
		p.reportEach(use.Env, c, p.subject(c))
	case Evaluate:
		p.report(use.Opaque, c.Line, "text run as code by "+c.callee.name)
	case Native:
		p.report(use.Opaque, c.Line, "machine code loaded by "+c.callee.name)
	case Unpickle:
		if slices.ContainsFunc(p.subject(c), func(v value) bool { return v.name == Decoded || v.text != hole }) {
			p.report(use.Opaque, c.Line, "embedded data run as code by "+c.callee.name)
		}
	case Load:
		for _, v := range p.subject(c) {
			p.load(c.Line, v.text)
		}
	case Getattr:
		if slices.ContainsFunc(p.values(c.Node), func(v value) bool { return v.name == computed }) {
			p.report(use.Opaque, c.Line, "a computed member of a powerful module")
		}
	case Forward, Partial:
		if at := c.rule.At; at+1 < len(c.args) && c.args[at+1].Key == "" {
			for _, inner := range p.resolve(call{Node: c.Node, args: c.args[at+1:]}, c.args[at]) {
				if inner.rule.Do != Forward && inner.rule.Do != Partial {
					p.perform(inner)
				}
			}
		}
	}
}

// load reports an import of code that is not there to be read.
func (p *program) load(line int, name string) {
	switch {
	case strings.Contains(name, hole):
		p.report(use.Opaque, line, "an import of a computed name")
	case strings.HasPrefix(name, "data:") || strings.HasPrefix(name, "http:") || strings.HasPrefix(name, "https:"):
		p.report(use.Opaque, line, "an import from a URL")
		if !strings.HasPrefix(name, "data:") {
			p.report(use.Reach, line, name)
		}
	case strings.HasSuffix(name, ".node") || p.language.is(name, Native):
		p.report(use.Opaque, line, "machine code loaded through "+name)
	}
}

func (p *program) open(c call) {
	modes := p.next(c, "mode flags")
	if len(modes) == 0 {
		modes = []value{{text: "r"}}
	}
	for _, mode := range modes {
		flag := strings.Contains(mode.name, ".O_")
		anyMode := strings.Contains(mode.text, hole) && !flag
		letters, _, _ := strings.Cut(mode.text, ":")
		if anyMode || strings.ContainsAny(letters, "r+") || strings.HasSuffix(mode.name, "O_RDONLY") || strings.HasSuffix(mode.name, "O_RDWR") {
			p.reportEach(use.Read, c, p.subject(c))
		}
		if anyMode || strings.ContainsAny(letters, "wax+") || flag && !strings.HasSuffix(mode.name, "O_RDONLY") {
			p.reportEach(use.Write, c, p.subject(c))
		}
	}
}
