package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is the surroundings of a part of a word.
type quoting uint8

const (
	bare      quoting = iota
	assigned          // bare, and a tilde also expands after a colon
	inOperand         // bare, inside ${x:-...}, where spaces split
	inQuotes
	inHeredoc
	verbatim // a heredoc with a quoted delimiter
)

func (q quoting) quoted() bool { return q >= inQuotes }

const (
	defaultIFS = " \t\n"
	usualWord  = 64 // bytes
)

// expansion builds the fields of one word.
type expansion struct {
	r       *reader
	whole   bool // the word is not split, and holds no globs
	done    []string
	text    []byte
	pattern []byte // the text, with quoted characters escaped
	started bool
	glob    bool
}

// plainText returns the text of a word that needs no work, as most do not.
func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		for i := range len(part.Value) {
			switch part.Value[i] {
			case '\\', '~', '*', '?', '[', '{':
				return part.Value, len(part.Value) == 1 && part.Value == "[" || part.Value == "{}"
			}
		}
		return part.Value, true
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			if lit, ok := part.Parts[0].(*syntax.Lit); ok {
				return lit.Value, strings.IndexByte(lit.Value, '\\') < 0
			}
		}
	}
	return "", false
}

// fields appends the arguments that words expand to.
func (r *reader) fields(to []string, words ...*syntax.Word) []string {
	for _, word := range words {
		if !r.spend(1) {
			break
		}
		if text, ok := plainText(word); ok {
			to = append(to, r.restore(text))
		} else {
			buffer := make([]byte, 2*usualWord)
			e := expansion{r: r, done: to, text: buffer[:0:usualWord], pattern: buffer[usualWord:usualWord]}
			spelled := [][]syntax.WordPart{word.Parts}
			if r.st.modes&posixOnly == 0 {
				spelled = r.braces(word)
				r.bashism = r.bashism || len(spelled) != 1 || !slices.Equal(spelled[0], word.Parts)
			}
			for _, parts := range spelled {
				e.parts(parts, bare)
				e.end()
			}
			to = e.done
		}
		if len(to) > MaxWords {
			r.fail(limitError(MaxWords, "words in one command"))
		}
	}
	return to
}

// text expands a word that is not split.
func (r *reader) text(word *syntax.Word, q quoting) string {
	if word == nil {
		return ""
	}
	if text, ok := plainText(word); ok && !q.quoted() {
		return r.restore(text)
	}
	e := expansion{r: r, whole: true}
	e.parts(word.Parts, q)
	return oneWord(string(e.text))
}

// constant returns the text of a word that holds nothing but quoting.
func (r *reader) constant(word *syntax.Word) (string, bool) {
	if text, ok := plainText(word); ok {
		return r.restore(text), true
	}
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
		case *syntax.Lit:
			if active := withoutEscaped(part.Value); strings.ContainsAny(active, "*?[") ||
				strings.HasPrefix(active, "~") || strings.Contains(active, "=~") || strings.Contains(active, ":~") {
				return "", false
			}
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				if _, ok := inner.(*syntax.Lit); !ok {
					return "", false
				}
			}
		default:
			return "", false
		}
	}
	if all := r.braces(word); len(all) != 1 || len(all[0]) != len(word.Parts) || all[0][0] != word.Parts[0] {
		return "", false
	}
	return r.text(word, bare), r.err == nil
}

func withoutEscaped(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		out = append(out, text[i])
		if text[i] == '\\' {
			i++
		}
	}
	return string(out)
}

func (e *expansion) parts(parts []syntax.WordPart, q quoting) {
	r := e.r
	for i, part := range parts {
		if !r.spend(1) {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			e.literal(r.restore(part.Value), q, i == 0, i == len(parts)-1)
		case *syntax.SglQuoted:
			switch text := r.restore(part.Value); {
			case q.quoted():
				// Inside "${x:-'...'}" the single quotes are text, and hide nothing.
				if part.Dollar {
					text = unescape(text)
				}
				r.rescan(text)
				e.add("'"+text+"'", true)
			case part.Dollar:
				e.add(unescape(text), true)
			default:
				e.add(text, true)
			}
		case *syntax.DblQuoted:
			e.started = e.started || len(part.Parts) == 0
			e.parts(part.Parts, inQuotes)
		case *syntax.ParamExp:
			if r.enter() {
				e.parameter(part, q)
				r.leave()
			}
		case *syntax.CmdSubst:
			e.result(r.substitute(part.Stmts), q)
		case *syntax.ArithmExp:
			r.arithmetic(part.X)
			e.add(someNumber, true)
		case *syntax.ProcSubst:
			r.substitute(part.Stmts)
			e.add("/dev/fd/63", true)
		case *syntax.ExtGlob:
			r.rescan(part.Pattern.Value)
			if strings.Contains(part.Pattern.Value, "<(") || strings.Contains(part.Pattern.Value, ">(") {
				r.opaque(part.Pattern.Value)
			}
			e.extendedGlob(part)
		default:
			e.result(someText, q)
		}
	}
}

// extendedGlob adds a pattern such as @(a|b), as a star that matches at least as much.
func (e *expansion) extendedGlob(part *syntax.ExtGlob) {
	e.text = append(e.text, part.Op.String()+part.Pattern.Value+")"...)
	if len(e.pattern) == 0 || e.pattern[len(e.pattern)-1] == '/' {
		if part.Op != syntax.GlobExcept && strings.Contains("|"+part.Pattern.Value, "|.") {
			e.pattern = append(e.pattern, '.')
		}
	}
	e.pattern = append(e.pattern, '*')
	e.started, e.glob = true, true
}

// literal adds text from the line, less its backslashes and with tildes expanded.
func (e *expansion) literal(text string, q quoting, first, last bool) {
	if q == verbatim {
		e.add(text, true)
		return
	}
	tilde := first && !q.quoted()
	// An argument that looks like an assignment has its tildes expanded like one.
	equals := strings.IndexByte(text, '=')
	if !tilde || q != bare || equals < 0 || !syntax.ValidName(text[:equals]) {
		equals = -1
	}
	for at := 0; at < len(text); {
		rest := text[at:]
		if tilde && rest[0] == '~' {
			end := strings.IndexAny(rest, "/:")
			if end < 0 && last {
				end = len(rest)
			}
			if end > 0 && !strings.Contains(rest[:end], `\`) {
				e.add(e.r.tilde(rest[1:end]), true)
				at, tilde = at+end, false
				continue
			}
		}
		size := strings.IndexAny(rest, `\:=`)
		switch {
		case size < 0:
			size = len(rest)
		case size == 0:
			size = 1
		}
		tilde = at == equals || rest[0] == ':' && (q == assigned || equals >= 0)
		switch {
		case rest[0] == '\\' && len(rest) > 1 && escapes(rest[1], q):
			size = 2
			if rest[1] != '\n' {
				e.add(rest[1:2], true)
			}
		case q == inOperand:
			e.result(rest[:size], q)
		default:
			e.add(rest[:size], q.quoted() || rest[0] == '\\')
		}
		at += size
	}
}

// escapes reports whether a backslash quotes the character after it.
func escapes(c byte, q quoting) bool {
	return !q.quoted() || c == '$' || c == '`' || c == '\\' || c == '\n' || c == '"' && q == inQuotes
}

func (e *expansion) add(text string, quoted bool) {
	if len(e.text)+len(text) > MaxBytes {
		e.r.fail(limitError(MaxBytes, "bytes in one word"))
	}
	if !e.r.spend(len(text) / bytesPerStep) {
		return
	}
	e.started = true
	e.text = append(e.text, text...)
	if e.whole {
		return
	}
	for i := range len(text) {
		switch c := text[i]; c {
		case '*', '?', '[', ']', '\\':
			if quoted {
				e.pattern = append(e.pattern, '\\')
			} else if c != ']' && c != '\\' {
				e.glob = true
			}
		}
		e.pattern = append(e.pattern, text[i])
	}
}

// result adds the value of an expansion, which is split unless it is quoted.
func (e *expansion) result(text string, q quoting) {
	if q.quoted() || e.whole {
		e.add(text, true)
		return
	}
	ifs := defaultIFS
	if v := e.r.get("IFS"); v != nil && len(v.items) > 0 {
		ifs = v.items[0]
	}
	if !known(ifs) && text != "" {
		e.add(hole{kind: computed | split, guess: sample(text)}.String(), true)
		return
	}
	for text != "" {
		before, h, after, found := cutHole(text)
		for before != "" && e.r.spend(1+len(ifs)/bytesPerStep) {
			end := strings.IndexAny(before, ifs)
			if end < 0 {
				e.add(before, false)
				break
			}
			if end > 0 || !strings.Contains(defaultIFS, before[:1]) {
				e.add(before[:end], false)
			}
			e.end()
			before = before[end+1:]
		}
		if found {
			if h.kind != number || h.name == "" {
				h.kind |= split
			}
			e.add(h.String(), true)
		}
		text = after
	}
}

// end finishes a field.
func (e *expansion) end() {
	switch {
	case !e.started:
	case e.glob && e.r.st.modes&noGlob == 0:
		e.done = append(e.done, e.r.glob(string(e.pattern), string(e.text))...)
	default:
		e.done = append(e.done, string(e.text))
	}
	if len(e.done) > MaxWords {
		e.r.fail(limitError(MaxWords, "words in one command"))
	}
	e.text, e.pattern, e.started, e.glob = e.text[:0], e.pattern[:0], false, false
}
