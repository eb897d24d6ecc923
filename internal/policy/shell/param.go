package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// parameter adds the value of $name or ${...}.
func (e *expansion) parameter(p *syntax.ParamExp, q quoting) {
	r := e.r
	if p.Param == nil {
		r.opaque("an expansion of an unknown form")
		return
	}
	name := p.Param.Value
	items, spread := r.lookup(p)
	switch {
	case p.Names != 0:
		items = []string{someWords}
	case p.Excl && spread != "":
		items = []string{someNumbers}
		if r.get(name).has(associative) {
			items = []string{someWords}
		}
	case p.Excl:
		items = r.indirect(strings.Join(items, " "), p)
	case p.Length:
		items, spread = []string{someNumber}, ""
	}
	switch {
	case p.Slice != nil:
		r.arithmetic(p.Slice.Offset, p.Slice.Length)
		items = unknownPart(items, spread)
	case p.Repl != nil:
		items = r.replace(items, spread, p.Repl)
	case p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull:
		if e.fallback(p, items, q) {
			return
		}
	case p.Exp != nil:
		items = r.transform(items, spread, p.Exp)
	}
	if spread == "*" && q.quoted() && r.get("IFS") != nil && len(items) > 1 {
		items = unknownPart(items, "")
	}
	if spread == "" || e.whole || spread == "*" && q.quoted() {
		e.result(oneWord(strings.Join(items, " ")), q)
		return
	}
	for i, item := range items {
		if i > 0 {
			e.end()
		}
		e.result(item, q)
	}
}

// showsValue reports whether an expansion may give some of a variable's value, as ${#a} and ${a:+b} do not.
func showsValue(p *syntax.ParamExp) bool {
	return !p.Length && (p.Exp == nil || p.Exp.Op != syntax.AlternateUnset && p.Exp.Op != syntax.AlternateUnsetOrNull)
}

// lookup returns the items that an expansion names, and "@" or "*" if it names all of an array.
func (r *reader) lookup(p *syntax.ParamExp) (items []string, spread string) {
	name, index := p.Param.Value, 0
	r.noteGuardVariable(name)
	if r.inScript() && r.get(name) == nil && !setByShell(name) && syntax.ValidName(name) {
		r.variable(name)
	} else if p != r.tested && showsValue(p) {
		r.noteSecret(name)
	}
	if word, ok := p.Index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") {
		items = r.items(name)
		r.spend(len(items))
		return items, word.Lit()
	}
	switch {
	case name == "@" || name == "*":
		items = r.items("@")
		r.spend(len(items))
		return items, name
	case isDigits(name) && name != "0":
		index, _ = strconv.Atoi(name) // out of range, it is past every argument
		name, index = "@", index-1
	case p.Index != nil:
		index = r.subscript(name, p.Index)
	}
	items = r.items(name)
	r.spend(len(items) / bytesPerStep)
	if index < 0 || slices.ContainsFunc(items[:min(index+1, len(items))], isSplit) {
		h := summarize(items)
		if nameLength(p.Param.Value) > 0 {
			h.name = p.Param.Value
		}
		return []string{h.String()}, ""
	}
	if index >= len(items) {
		return nil, ""
	}
	return items[index : index+1], ""
}

func isSplit(word string) bool { return holes(word)&split != 0 }

// subscript reads an array's index, and returns it if it is a plain number, else -1.
func (r *reader) subscript(name string, index syntax.ArithmExpr) int {
	word, isWord := index.(*syntax.Word)
	if isWord && r.get(name).has(associative) {
		r.text(word, bare)
		return -1
	}
	r.arithmetic(index)
	if isWord {
		if n, err := strconv.ParseUint(word.Lit(), 10, 16); err == nil && n < 8 {
			return int(n) // larger ones may be octal
		}
	}
	return -1
}

// indirect returns the value of ${!x}, where x holds target.
func (r *reader) indirect(target string, p *syntax.ParamExp) []string {
	r.variable("*")
	if p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		r.assignNamed(target, someText)
	}
	r.reference(target)
	if syntax.ValidName(target) {
		return []string{r.scalar(target)}
	}
	return []string{someText}
}

// unknownPart stands for some unknown part or form of the items.
func unknownPart(items []string, spread string) []string {
	h := summarize(items)
	if spread != "" {
		h.kind |= split
	}
	return []string{h.String()}
}

// fallback reads ${x:-word} and its like. It reports whether it added the value.
func (e *expansion) fallback(p *syntax.ParamExp, items []string, q quoting) bool {
	r, op, word := e.r, p.Exp.Op, p.Exp.Word
	current := strings.Join(items, " ")
	colon := strings.HasPrefix(op.String(), ":")
	missing := len(items) == 0 || colon && current == ""
	unsure := !known(current) && fill(current, func(hole) string { return "" }) == ""
	alternate := op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull
	assigns := op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull
	if !q.quoted() {
		q = inOperand
	}
	before := r.st
	switch {
	case op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull || !unsure && missing == alternate:
		r.text(word, q) // judged, though it is not used
		r.st = before
		if alternate {
			e.result("", q)
		}
		return alternate
	case !unsure && !assigns:
		e.started = e.started || q.quoted()
		if word != nil {
			e.parts(word.Parts, q)
		}
		return true
	}
	text := r.text(word, q)
	if unsure {
		if r.st != before {
			r.st = r.merge(r.st, before)
		}
		h := hole{kind: (holes(current) | holes(text)) &^ split, guess: sample(text)}
		if nameLength(p.Param.Value) > 0 {
			h.name = p.Param.Value
		}
		if knownPart(current) != "" {
			h.kind |= computed
		}
		if knownPart(text) == "" {
			h.guess = knownPart(current)
		} else if !isNumber(text) {
			h.kind |= inherited
		}
		text = h.String()
	}
	if assigns && p.Index != nil {
		r.assignElement(p.Param.Value, text)
	} else if assigns && !p.Excl {
		r.assign(p.Param.Value, text)
	}
	e.result(text, q)
	return true
}

// patternOf expands the pattern in ${x#pattern} or ${x/pattern/text}.
func (r *reader) patternOf(word *syntax.Word) (glob string, ok bool) {
	if word == nil {
		return "", true
	}
	e := expansion{r: r}
	e.parts(word.Parts, bare)
	exact := !slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			return false
		}
		return true
	})
	return string(e.pattern), exact && len(e.done) == 0 && known(string(e.pattern))
}

// transform reads ${x%pattern}, ${x^^}, ${x@Q} and their like.
func (r *reader) transform(items []string, spread string, exp *syntax.Expansion) []string {
	glob, ok := r.patternOf(exp.Word)
	if exp.Op == syntax.OtherParamOps {
		if glob == "P" {
			r.prompt(strings.Join(items, " "))
		}
		return []string{someText}
	}
	if !ok || len(items) != 1 || !known(items[0]) || len(items[0]) > maxPath {
		return unknownPart(items, spread)
	}
	text := items[0]
	switch {
	case exp.Op == syntax.UpperAll && glob == "":
		return []string{strings.ToUpper(text)}
	case exp.Op == syntax.LowerAll && glob == "":
		return []string{strings.ToLower(text)}
	case exp.Op > syntax.RemLargePrefix:
		return unknownPart(items, spread)
	}
	matcher := r.matcher(glob, 0)
	if matcher == nil || !r.spend(len(text)*len(text)/(8*bytesPerStep)) {
		return unknownPart(items, spread)
	}
	for size := range len(text) + 1 {
		if exp.Op == syntax.RemLargeSuffix || exp.Op == syntax.RemLargePrefix {
			size = len(text) - size
		}
		cut, kept := text[:size], text[size:]
		if exp.Op == syntax.RemSmallSuffix || exp.Op == syntax.RemLargeSuffix {
			kept, cut = text[:len(text)-size], text[len(text)-size:]
		}
		if matcher.MatchString(cut) {
			return []string{kept}
		}
	}
	return items
}

// replace reads ${x/old/new}, exactly where old is plain text.
func (r *reader) replace(items []string, spread string, repl *syntax.Replace) []string {
	old, ok := r.patternOf(repl.Orig)
	with := r.text(repl.With, bare)
	if !ok || old == "" || pattern.HasMeta(old, 0) || strings.ContainsAny(old, `\#%`) || strings.Contains(with, "&") ||
		len(items) != 1 || !known(items[0]) || len(items[0])*len(with) > MaxBytes {
		return unknownPart(append(slices.Clip(items), with), spread)
	}
	if repl.All {
		return []string{strings.ReplaceAll(items[0], old, with)}
	}
	return []string{strings.Replace(items[0], old, with, 1)}
}

// prompt reads text that bash expands as it does a prompt.
func (r *reader) prompt(text string) {
	if !known(text) || strings.Contains(text, `\`) {
		r.opaque("the prompt " + text)
		return
	}
	r.rescan(text)
}
