package verify

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/verify/use"
)

const (
	// onlyLook are the commands for which a placeholder does as well as the value.
	onlyLook programs.Set = "[ test : env"
	// headerOptions give curl or wget a header, and loginOptions what curl puts in Authorization.
	headerOptions programs.Set = "-H --header"
	loginOptions  programs.Set = "-u --user --oauth2-bearer"
	// longestWord and mostWords bound what is kept of a shell's variable.
	longestWord, mostWords = 512, 256
)

// shellWord is a word after expansion, with a hole for each computed part, and the secret variables in it.
type shellWord struct {
	text    string
	secrets []string
}

// shellTracer finds where a script's secret variables end up, which the policy's reader of commands does not keep.
type shellTracer struct {
	variables map[string][]shellWord
	// results has each function that is called for its output, with the secrets that it prints. printing are those commands.
	results  map[string][]string
	printing map[*syntax.CallExpr]string
	uses     []use.Use
}

func readsSecret(c call) bool {
	return slices.ContainsFunc(c.actions, func(a action.Action) bool { return a.Role == action.Variable && programs.LooksSecret(a.Target) })
}

// secretsInShell returns the uses that send or expose a script's secret variables.
func secretsInShell(text string) []use.Use {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil // it has a finding of its own
	}
	t := &shellTracer{variables: map[string][]shellWord{}, results: map[string][]string{}, printing: map[*syntax.CallExpr]string{}}
	for range 2 { // a function may stand before the variables that it uses
		t.uses = nil
		syntax.Walk(file, t.visit)
	}
	return t.uses
}

func (t *shellTracer) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Assign:
		t.assign(n)
	case *syntax.FuncDecl:
		t.findResults(n)
	case *syntax.CmdSubst:
		return !encodesLogin(n)
	case *syntax.Redirect:
		for _, word := range t.words(n.Word, n.Hdoc) {
			t.note(use.Exposes, n, word, nil)
		}
	case *syntax.CallExpr:
		t.command(n)
	}
	return true
}

// findResults marks the commands by which a function such as get_api_key gives its result.
func (t *shellTracer) findResults(function *syntax.FuncDecl) {
	if function.Name == nil {
		return
	}
	if _, isSubstituted := t.results[function.Name.Value]; !isSubstituted {
		return
	}
	syntax.Walk(function.Body, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			return len(n.Redirs) == 0
		case *syntax.BinaryCmd:
			return n.Op != syntax.Pipe
		case *syntax.CallExpr:
			if len(n.Args) > 1 && programs.Set("echo printf").Has(n.Args[0].Lit()) {
				t.printing[n] = function.Name.Value
			}
			return false
		}
		return true
	})
}

// resultOf returns the secrets in the output of a substitution.
func (t *shellTracer) resultOf(substitution *syntax.CmdSubst) []string {
	if encodesLogin(substitution) {
		return t.secretsIn(substitution)
	}
	if len(substitution.Stmts) != 1 {
		return nil
	}
	call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	name := call.Args[0].Lit()
	t.results[name] = slices.Clip(t.results[name]) // it is called for its output
	return t.results[name]
}

func (t *shellTracer) assign(a *syntax.Assign) {
	if a.Name == nil || a.Naked {
		return
	}
	was, words := t.variables[a.Name.Value], t.words(a.Value)
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			words = append(words, t.words(element.Value)...)
		}
	}
	if a.Append {
		words = slices.Concat(was, words)
	} else if len(was) == 1 && len(words) == 1 { // either assignment may be the one that runs
		words[0].secrets = set.Add(slices.Clone(words[0].secrets), was[0].secrets...)
	}
	t.variables[a.Name.Value] = words[:min(len(words), mostWords)]
}

func (t *shellTracer) command(call *syntax.CallExpr) {
	if function, isResult := t.printing[call]; isResult {
		t.results[function] = set.Add(t.results[function], t.secretsIn(call)...)
		return
	}
	words := t.words(call.Args...)
	if len(words) == 0 || onlyLook.Has(words[0].text) {
		return
	}
	var urls []string
	for _, word := range words {
		if strings.HasPrefix(word.text, "https://") || strings.HasPrefix(word.text, "http://") {
			urls = append(urls, word.text)
		}
	}
	program := path.Base(words[0].text)
	for i, word := range words[1:] {
		option, value := words[i].text, word.text
		if rest, joined := strings.CutPrefix(value, "--header="); joined {
			option, value = "--header", rest
		}
		header, _, _ := strings.Cut(value, ":")
		if headerOptions.Has(option) && secret.HoldsCredentials(header) || program == "curl" && loginOptions.Has(option) {
			t.note(use.Sends, call, word, urls)
		} else {
			t.note(use.Exposes, call, word, nil)
		}
	}
}

func (t *shellTracer) note(kind use.Kind, at syntax.Node, word shellWord, urls []string) {
	for _, name := range word.secrets {
		t.uses = append(t.uses, use.Use{Kind: kind, Line: int(at.Pos().Line()), Text: name, URLs: urls}) //nolint:gosec // a file has few lines
	}
}

// words expands some, which may be nil. An array gives a word for each of its elements.
func (t *shellTracer) words(written ...*syntax.Word) (words []shellWord) {
	for _, word := range written {
		if word == nil || len(word.Parts) == 0 {
			continue
		}
		parts := word.Parts
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 && len(quoted.Parts) == 1 {
			parts = quoted.Parts
		}
		if array, ok := parts[0].(*syntax.ParamExp); ok && array.Index != nil && array.Param != nil && !array.Length && len(parts) == 1 {
			words = append(words, t.variables[array.Param.Value]...)
		} else {
			words = append(words, t.join(parts))
		}
	}
	return words
}

func (t *shellTracer) join(parts []syntax.WordPart) (word shellWord) {
	for _, part := range parts {
		next := shellWord{text: use.Hole}
		switch p := part.(type) {
		case *syntax.Lit:
			next.text = p.Value
		case *syntax.SglQuoted:
			next.text = p.Value
		case *syntax.DblQuoted:
			next = t.join(p.Parts)
		case *syntax.ParamExp:
			next = t.parameter(p)
		case *syntax.CmdSubst:
			next.secrets = t.resultOf(p)
		}
		word.text, word.secrets = word.text+next.text, set.Add(word.secrets, next.secrets...)
		word.text = word.text[:min(len(word.text), longestWord)]
	}
	return word
}

func (t *shellTracer) parameter(p *syntax.ParamExp) shellWord {
	word := shellWord{text: use.Hole}
	if p.Param == nil || p.Length || p.Slice != nil { // these only describe a secret
		return word
	}
	name := p.Param.Value
	if values := t.variables[name]; len(values) > 0 {
		word = shellWord{values[0].text, slices.Clone(values[0].secrets)}
	}
	if programs.LooksSecret(name) {
		word.secrets = set.Add(word.secrets, name)
	}
	if p.Exp == nil || p.Exp.Word == nil {
		return word
	}
	switch other := t.join(p.Exp.Word.Parts); p.Exp.Op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return other
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if word.secrets = set.Add(word.secrets, other.secrets...); word.text == use.Hole {
			word.text = other.text
		}
	default:
	}
	return word
}

func (t *shellTracer) secretsIn(node syntax.Node) (secrets []string) {
	syntax.Walk(node, func(n syntax.Node) bool {
		p, isParameter := n.(*syntax.ParamExp)
		if isParameter {
			secrets = set.Add(secrets, t.parameter(p).secrets...)
		}
		return !isParameter
	})
	return secrets
}

// encodesLogin reports whether a substitution only prints text through base64, as for Basic authentication.
func encodesLogin(substitution *syntax.CmdSubst) bool {
	encodes, other := false, false
	syntax.Walk(substitution, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			program := call.Args[0].Lit()
			encodes, other = encodes || program == "base64", other || !programs.Set("echo printf base64 tr").Has(program)
		}
		return !other
	})
	return encodes && !other
}
