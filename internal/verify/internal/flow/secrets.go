package flow

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// This file finds where secret variables end up. It goes by the names of functions and options, and
// takes no account of the order of statements. That is enough for a draft, which the sandbox enforces.

const (
	// keepText are the functions and methods whose result holds their arguments and their receiver.
	keepText programs.Set = "format replace b64encode btoa from Headers dict assign HTTPBasicAuth BasicAuth URL concat join"
	// serialize are those that also flatten an object, so that its entries are no headers.
	serialize programs.Set = "dumps stringify urlencode quote quote_plus encodeURIComponent URLSearchParams"
	// needValue are those that sign with a secret, store it, or log in with it by another protocol than HTTP.
	needValue programs.Set = "hmac jwt jsonwebtoken hashlib createHmac createHash createSign importKey sign write write_text writeFile writeFileSync dump login connect WebSocket"
	// setHeader are the methods that take a header's name and value, and setEntry those that take any entry's.
	setHeader programs.Set = "add_header add_unredirected_header setHeader setRequestHeader putheader"
	setEntry  programs.Set = "set append setdefault"
	// These are the names of options.
	headerOptions programs.Set = "headers default_headers defaultHeaders extra_headers"
	bodyOptions   programs.Set = "params json data body form query searchParams cookies"
	keyOptions    programs.Set = "api_key apiKey"
	baseOptions                = "base_url baseURL baseUrl prefixUrl api_base"
)

// held is a secret variable inside some value.
type held struct {
	variable string
	// key is the entry of the value that holds it, if the value is an object.
	key      string
	inHeader bool
}

// isHeader also counts an object of headers that is passed by position.
func (h held) isHeader() bool {
	return h.inHeader || secret.HoldsCredentials(h.key) && (strings.Contains(h.key, "-") || strings.EqualFold(h.key, "Authorization"))
}

// tracer follows the secret variables of a program.
type tracer struct {
	*program
	known map[*Node][]held
	// stored holds what is put into each variable's object, and constructions the calls of the file's classes.
	stored        map[variable][]*Node
	constructions []*Node
	walked        map[*Node]bool
}

// reportSecrets reports where the secret variables that the program reads are sent or exposed.
func (p *program) reportSecrets(root *Node) {
	read := slices.DeleteFunc(slices.Clone(p.uses), func(u use.Use) bool { return u.Kind != use.Env || !programs.LooksSecret(u.Text) })
	if len(read) == 0 {
		return
	}
	t := &tracer{program: p, known: map[*Node][]held{}, stored: map[variable][]*Node{}, walked: map[*Node]bool{}}
	if !p.exhausted && p.width == maxValues {
		p.budget = maxBudget
		t.findStores(root, 0)
		for _, n := range p.sites {
			if n.Op == Call && !p.exhausted {
				t.follow(n)
			}
		}
	}
	if p.exhausted || p.width != maxValues {
		for _, u := range read {
			p.report(use.Exposes, u.Line, u.Text)
		}
	}
}

func (t *tracer) findStores(n *Node, depth int) {
	if t.walked[n] || depth > 4*MaxDepth {
		return
	}
	t.walked[n] = true
	for _, kid := range n.Kids {
		t.findStores(kid, depth+1)
	}
	switch {
	case n.Op == Assign:
		if _, isVariable := variableOf(n.Kids[0]); !isVariable {
			t.store(n.Kids[0], n.Kids[1])
		}
	case n.Op != Call || len(n.Kids) < 2:
	case n.Kids[0].Op == Name && slices.ContainsFunc(t.values(n.Kids[0]), func(v value) bool { return v.is(Self) }):
		t.constructions = append(t.constructions, n)
	case n.Kids[0].Op == Attr:
		receiver, method, args := n.Kids[0].Kids[0], n.Kids[0].Text, n.Kids[1:]
		switch {
		case method == "update":
			t.store(receiver, New(Dict, n.Line, args...))
		case len(args) == 2 && setHeader.Has(method):
			t.store(receiver, Keyed("headers", Keyed(args[0].Text, args[1])))
		case len(args) == 2 && setEntry.Has(method):
			t.store(receiver, Keyed(args[0].Text, args[1]))
		}
	}
}

// store records that a part of some variable, such as session.headers["Authorization"], is given a value.
func (t *tracer) store(part, value *Node) {
	switch v, isVariable := variableOf(part); {
	case isVariable:
		t.stored[v] = append(t.stored[v], value)
	case part.Op == Attr:
		t.store(part.Kids[0], Keyed(part.Text, value))
	case part.Op == Index && !t.mayBeEnviron(part.Kids[0]):
		t.store(part.Kids[0], Keyed(t.keyOf(part.Kids[1]), value))
	}
}

func (t *tracer) keyOf(n *Node) string { return orUnknown(t.values(n))[0].text }

// follow reports what a call does with the secrets that it is given.
func (t *tracer) follow(n *Node) {
	callee, targets := n.Kids[0], t.targets(n)
	given := t.heldBy(n.Kids[1:]...)
	var urls []value
	exposes := needValue.Has(callee.Text) || callee.Op == Attr && needValue.Has(callee.Kids[0].Text)
	for _, c := range targets {
		switch do := c.rule.Do; {
		case do == Request || do == Download:
			if callee.Op == Attr {
				given = set.Add(given, t.heldBy(callee.Kids[0])...)
			}
			urls, exposes = append(urls, t.requested(c)...), true
		case do <= Fork: // a placeholder in a program's environment does as well as here
			given = t.heldBy(slices.DeleteFunc(slices.Clone(n.Kids[1:]), func(arg *Node) bool { return arg.Key == "env" })...)
			given, exposes = slices.DeleteFunc(given, func(h held) bool { return h.key == "env" }), true
		}
	}
	if len(given) == 0 || urls == nil && (t.passesOn(n) || t.ownFunctions(n) != nil) {
		return
	}
	c := call{Node: n, args: n.Kids[1:]}
	bases := t.option(c, baseOptions)
	if urls == nil && !exposes { // a client that is not known here
		urls = slices.DeleteFunc(slices.Concat(t.argument(c, 0, "url"), t.argument(c, 1, "")), func(v value) bool { return !strings.HasPrefix(v.text, "https://") })
		urls, exposes = append(urls, bases...), len(urls) > 0
	}
	for _, h := range given {
		if h.isHeader() || bases != nil && keyOptions.Has(h.key) {
			u := use.Use{Kind: use.Sends, Line: n.Line, Text: h.variable}
			for _, url := range urls {
				u.URLs = set.Add(u.URLs, url.text)
			}
			t.record(u)
		} else if exposes {
			t.report(use.Exposes, n.Line, h.variable)
		}
	}
}

// passesOn reports whether the result of a library's call holds what it was given.
func (t *tracer) passesOn(n *Node) bool {
	name := n.Kids[0].Text
	return keepText.Has(name) || serialize.Has(name) || slices.ContainsFunc(t.targets(n), func(c call) bool { return c.rule.Do == Same || c.rule.Do == Make })
}

func (t *tracer) ownFunctions(n *Node) (functions []*function) {
	for _, v := range t.values(n.Kids[0]) {
		if v.is(Func) || v.is(Method) {
			functions = append(functions, v.node.owner)
		}
	}
	return functions
}

// heldBy returns the secrets that any of some expressions may hold. The caller owns the result.
func (t *tracer) heldBy(nodes ...*Node) (all []held) {
	for _, n := range nodes {
		found, ok := t.known[n]
		if t.exhausted = t.exhausted || t.depth > 10*MaxDepth; !ok && !t.exhausted {
			t.known[n] = nil // for an expression that depends on itself
			t.depth++
			found = t.trace(n)
			t.depth--
			t.known[n] = found
		}
		t.spend(1 + len(found)*(1+len(all)/8))
		all = set.Add(all, found...)
	}
	return all
}

func (t *tracer) trace(n *Node) []held {
	if v, isVariable := variableOf(n); isVariable {
		sources := slices.Clone(t.stored[v])
		if h := t.variables[v]; h != nil {
			for _, a := range h.assignments {
				sources = append(sources, a.value)
			}
		}
		return t.heldBy(sources...)
	}
	switch n.Op {
	case Entry:
		return under(n.Key, t.heldBy(n.Kids[0]))
	case Attr:
		return t.entryOf(n.Kids[0], n.Text)
	case Index:
		return t.entryOf(n.Kids[0], t.keyOf(n.Kids[1]))
	case Last, Assign:
		return t.heldBy(n.Kids[len(n.Kids)-1])
	case Concat, Add, Percent, List, Dict, Spread, Either, Each:
		return t.heldBy(n.Kids...)
	case passed:
		return t.passedFor(n)
	case Call:
		return t.resultOf(n)
	}
	return nil
}

// under puts secrets into an entry of an object, or into an argument with a keyword.
func under(key string, secrets []held) []held {
	if key == "**" {
		return secrets
	}
	for i, h := range secrets {
		isHeader := h.inHeader || key == "auth" || headerOptions.Has(key) && secret.HoldsCredentials(h.key)
		secrets[i] = held{h.variable, key, isHeader && !bodyOptions.Has(key)}
	}
	return secrets
}

// entryOf takes an entry out of an object, which may be the environment.
func (t *tracer) entryOf(object *Node, key string) (found []held) {
	if t.mayBeEnviron(object) {
		return secretNamed(key)
	}
	for _, h := range t.heldBy(object) {
		if h.key == "" || h.key == key || strings.Contains(key, hole) {
			found = append(found, held{variable: h.variable, inHeader: h.inHeader})
		}
	}
	return found
}

func secretNamed(name string) []held {
	if secret.IsName(name) && programs.LooksSecret(name) {
		return []held{{variable: name}}
	}
	return nil
}

// passedFor returns the secrets that callers pass for a parameter.
func (t *tracer) passedFor(param *Node) []held {
	f := param.owner
	calls := f.calls
	if f.node.Text == "__init__" || f.node.Text == "constructor" {
		calls = t.constructions
	} else if f.node.Text != "" && len(calls) == 0 {
		calls = t.mentionsOf(f.node).calls
	}
	var args []*Node
	for _, site := range calls {
		t.spend(len(site.Kids))
		for i, arg := range site.Kids[1:] {
			if arg.Op == Entry && arg.Key == param.Text {
				args = append(args, arg.Kids[0])
			} else if arg.Key == "" && i == param.Scope {
				args = append(args, arg)
			}
		}
	}
	return t.heldBy(args...)
}

func (t *tracer) resultOf(n *Node) (found []held) {
	callee, args := n.Kids[0], n.Kids[1:]
	first := ""
	if len(args) > 0 {
		first = t.keyOf(args[0])
	}
	switch functions := t.ownFunctions(n); {
	case slices.ContainsFunc(t.targets(n), func(c call) bool { return c.rule.Do == Getenv }):
		found = t.heldBy(args...)
		for _, name := range t.argument(call{Node: n, args: args}, 0, "key") {
			found = append(found, secretNamed(name.text)...)
		}
	case secret.IsName(first) && strings.Contains(first, "_") && first == strings.ToUpper(first): // a helper that reads any variable
		found = secretNamed(first)
	case functions != nil:
		for _, f := range functions {
			found = set.Add(found, t.heldBy(f.returns...)...)
		}
	case callee.Op == Attr && callee.Text == "get" && !strings.ContainsAny(first, "/$"):
		found = t.entryOf(callee.Kids[0], first)
	case serialize.Has(callee.Text):
		for _, h := range t.heldBy(args...) {
			found = append(found, held{variable: h.variable})
		}
	case t.passesOn(n):
		if found = t.heldBy(args...); callee.Op == Attr {
			found = append(found, t.heldBy(callee.Kids[0])...)
		}
	}
	return found
}
