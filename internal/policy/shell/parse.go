package shell

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxFrames is the deepest that the parser's stack may grow. It is well above
// what MaxDepth levels of any construct need.
const maxFrames = 4000

// carriage stands in for a carriage return. To bash that is a letter like any
// other; the parser would take it for a space, and so see other commands.
const carriage = "\U0010FFFD"

// source feeds the parser, which asks for about a kilobyte at a time, and cuts
// it off once it has recursed too deep. The parser has no limit of its own.
type source struct {
	text    strings.Reader
	started bool
}

// Read implements io.Reader.
func (s *source) Read(p []byte) (int, error) {
	if s.started && s.text.Len() > 0 {
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, limitError(MaxDepth, "levels of nesting")
		}
	}
	s.started = true
	return s.text.Read(p)
}

// maskReturns returns text as the parser must see it.
func (r *reader) maskReturns(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	r.returns = true
	return strings.ReplaceAll(text, "\r", carriage)
}

func (r *reader) open(text string) *source {
	r.spend(len(text) / bytesPerStep)
	r.source.text.Reset(text)
	r.source.started = false
	return &r.source
}

// restore puts back the carriage returns in text from the parser.
func (r *reader) restore(text string) string {
	if r.returns {
		return strings.ReplaceAll(text, carriage, "\r")
	}
	return text
}

func (r *reader) parse(text string) (*syntax.File, error) {
	if strings.Contains(text, carriage) {
		return nil, errors.New("the command holds the private character U+10FFFD; remove it")
	}
	r.moves = r.moves || strings.Contains(text, "cd") || strings.Contains(text, "pushd")
	file, err := r.parseAsBash(r.maskReturns(text))
	if err != nil && r.err == nil && !errors.Is(err, ErrLimit) {
		err = fmt.Errorf("the command is not valid bash: %w", err)
	}
	return file, err
}

// script reads text as commands of the current shell. Text that is known only
// in part could be anything, but what is known of it is read too.
func (r *reader) script(text string) flow {
	in := r.st.alone()
	open := holes(text)&^(number|split) != 0
	if open {
		r.opaque(text)
	}
	file, err := r.parse(fill(text, func(h hole) string {
		if h.kind&^split == number {
			return "${?}"
		}
		return "${_}"
	}))
	if err != nil {
		if !open || errors.Is(err, ErrLimit) {
			r.fail(err)
		}
		return either(in)
	}
	r.texts++
	out := r.list(file.Stmts, in)
	r.texts--
	r.inLine = r.inLine && r.texts > 0
	if open {
		return either(r.union(in, r.all(out)))
	}
	return out
}

// shell reads text as all that one shell runs, traps included.
func (r *reader) shell(text string) {
	saved, st := r.scope, r.st
	r.scope = scope{level: saved.level, calls: saved.calls}
	r.runTraps(r.script(text))
	r.scope, r.st = saved, st
}

// posix reads text once more where a POSIX shell sees other commands in it than bash does.
func (r *reader) posix(text string) {
	differs := func(form string) bool { return strings.Contains(strings.ReplaceAll(text, "$((", ""), form) }
	if !known(text) || !r.bashism && !slices.ContainsFunc([]string{"((", "[[", "$[", "$'", "&>", "+="}, differs) {
		return
	}
	// Such a shell reads &> as two operators, and runs what comes before an error.
	text = strings.NewReplacer("&>", "& >", "$((", "$((", "((", "( (", "$'", `\$'`).Replace(text)
	file, _ := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(r.open(r.maskReturns(text)), "")
	r.repeated = true
	r.setMode(posixOnly, true)
	r.texts++
	r.subshell(r.st.alone(), file.Stmts...)
	r.texts--
}

// rescan reads the substitutions in text that the parser left as data, but that bash expands.
func (r *reader) rescan(text string) {
	if !strings.ContainsAny(text, "$`") || !r.enter() {
		return
	}
	defer r.leave()
	seen := r.maskReturns(text)
	word, err := r.parser.Document(r.open(seen))
	if err != nil || word == nil || len(r.checkTree(word, seen)) > 0 {
		r.opaque(text)
		return
	}
	r.text(word, inHeredoc)
}
