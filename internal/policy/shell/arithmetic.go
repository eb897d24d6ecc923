package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic reads expressions. Bash evaluates the text of each variable in
// one as a further expression, in which an array's subscript can run commands.
func (r *reader) arithmetic(exprs ...syntax.ArithmExpr) {
	if !r.enter() {
		return
	}
	defer r.leave()
	var targets []string
	// A stack, since a long sum is as deep as it is long.
	pending := slices.Clone(exprs)
	slices.Reverse(pending)
	for len(pending) > 0 && r.spend(1) {
		expr := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch expr := expr.(type) {
		case *syntax.Word:
			r.evaluate(r.text(expr, bare))
		case *syntax.ParenArithm:
			pending = append(pending, expr.X)
		case *syntax.UnaryArithm:
			if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
				targets = append(targets, r.target(expr.X))
			}
			pending = append(pending, expr.X)
		case *syntax.BinaryArithm:
			pending = append(pending, expr.Y)
			if assigns(expr.Op.String()) {
				targets = append(targets, r.target(expr.X))
			}
			if word, ok := expr.X.(*syntax.Word); !ok || expr.Op != syntax.Assgn || !syntax.ValidName(word.Lit()) {
				pending = append(pending, expr.X)
			}
		}
	}
	for _, name := range targets {
		r.maySetToNumber(name)
	}
}

func assigns(operator string) bool {
	return strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, operator)
}

// target returns the name of the variable that an expression assigns to.
func (r *reader) target(expr syntax.ArithmExpr) string {
	word, ok := expr.(*syntax.Word)
	if !ok {
		return someText
	}
	if p, ok := word.Parts[0].(*syntax.ParamExp); ok && p.Param != nil && p.Index != nil && !p.Dollar.IsValid() {
		return p.Param.Value
	}
	return r.text(word, bare)
}

// maySetToNumber records that arithmetic may have set a variable to a number.
func (r *reader) maySetToNumber(name string) {
	if !syntax.ValidName(name) {
		r.assignNamed(name, someNumber)
		return
	}
	old := r.get(name)
	if old == nil {
		r.assign(name, someNumber)
		return
	}
	r.setting(name, someNumber)
	counted := old.copied()
	counted.items = []string{someNumber}
	r.put(name, mergeValues(old, counted))
}

// evaluate reads text that bash takes as an arithmetic expression.
func (r *reader) evaluate(text string) {
	if !isNumber(text) {
		r.evaluateOnce(text, map[string]bool{})
	}
}

func (r *reader) evaluateOnce(text string, seen map[string]bool) {
	plain := knownPart(text)
	if holes(text)&computed != 0 || strings.ContainsAny(plain, "$`") {
		r.opaque("arithmetic on " + text)
		if known(text) {
			r.rescan(text)
		}
		return
	}
	if !r.spend(len(text)/4) || !r.enter() {
		return
	}
	defer r.leave()
	if before, _, _, found := cutHole(text); found && before != "" && syntax.ValidName(before[len(strings.TrimRightFunc(before, isNameRune)):]) {
		r.opaque("arithmetic on " + text) // the name of a variable is put together at run time
	}
	sets := strings.Contains(plain, "++") || strings.Contains(plain, "--") ||
		strings.Contains(strings.NewReplacer("==", "", "!=", "").Replace(plain), "=")
	for name := range strings.FieldsFuncSeq(plain, func(c rune) bool { return !isNameRune(c) }) {
		if seen[name] || !syntax.ValidName(name) {
			continue
		}
		seen[name] = true
		r.noteGuardVariable(name)
		for _, item := range r.items(name) {
			if r.spend(1) && !isNumber(item) {
				r.evaluateOnce(item, seen)
			}
		}
		if sets {
			r.maySetToNumber(name)
		}
	}
}

func isNameRune(c rune) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// reference reads text that bash takes as a variable, with perhaps a subscript.
func (r *reader) reference(text string) {
	name, index, indexed := strings.Cut(text, "[")
	switch {
	case holes(name)&computed != 0 || !known(name) && strings.Contains(knownPart(name), "["):
		r.opaque("the variable named by " + text)
	case indexed && (!r.get(name).has(associative) || holes(index)&computed != 0 || strings.ContainsAny(knownPart(index), "$`")):
		r.evaluate(index)
	}
}

// condition reads the inside of [[ ]].
func (r *reader) condition(expr syntax.TestExpr) {
	before := r.st
	operand := func(expr syntax.TestExpr) string {
		word, ok := expr.(*syntax.Word)
		if !ok {
			return someText
		}
		return r.text(word, bare)
	}
	for pending := []syntax.TestExpr{expr}; len(pending) > 0 && r.spend(1); {
		expr, pending = pending[len(pending)-1], pending[:len(pending)-1]
		switch expr := expr.(type) {
		case *syntax.Word:
			r.text(expr, bare)
		case *syntax.ParenTest:
			pending = append(pending, expr.X)
		case *syntax.UnaryTest:
			if expr.Op == syntax.TsVarSet || expr.Op == syntax.TsRefVar {
				r.reference(operand(expr.X))
			} else {
				if word, ok := expr.X.(*syntax.Word); ok && (expr.Op == syntax.TsEmpStr || expr.Op == syntax.TsNempStr) {
					r.tested = onlyTested(word)
				}
				pending = append(pending, expr.X)
			}
		case *syntax.BinaryTest:
			switch expr.Op {
			case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
				r.evaluate(operand(expr.X))
				r.evaluate(operand(expr.Y))
			default:
				pending = append(pending, expr.Y, expr.X)
			}
		}
	}
	if r.st != before {
		r.st = r.merge(r.st, before) // && and || may have skipped the assignment
	}
}
