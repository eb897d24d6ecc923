package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser and bash disagree on a few forms, in ways that could hide a
// command. This file corrects those that people write, and refuses the rest.

const continuation = "\\\n"

// mayParseDifferently reports whether text could hold one of those forms.
func mayParseDifferently(text string) bool {
	return strings.ContainsAny(text, "`(") || strings.Contains(text, continuation) ||
		strings.Contains(text, "<<") || strings.Contains(text, "let")
}

// parseAsBash parses text as bash would.
func (r *reader) parseAsBash(text string) (*syntax.File, error) {
	file, err := r.parser.Parse(r.open(text), "")
	if !mayParseDifferently(text) || errors.Is(err, ErrLimit) {
		return file, err
	}
	for r.spend(len(text) / 8) {
		plain := r.endComments(text)
		if plain != text {
			file, err = r.parser.Parse(r.open(plain), "")
		}
		if err != nil {
			return nil, err
		}
		lets := r.checkTree(file, text)
		if len(lets) == 0 {
			break
		}
		// To bash, let takes plain words, and | or & ends them. Quoted, it does for the parser too.
		slices.Sort(lets)
		var quoted strings.Builder
		from := 0
		for _, at := range lets {
			quoted.WriteString(text[from:at] + "''")
			from = at
		}
		text, r.inLine = quoted.String()+text[from:], false
		file, err = r.parser.Parse(r.open(text), "")
	}
	return file, r.err
}

// endComments blanks each backslash that ends a comment. To bash the line ends
// there; the parser would join the next one to the command.
func (r *reader) endComments(text string) string {
	var suspects []int
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		if strings.HasSuffix(line, continuation) && strings.Contains(line, "#") {
			suspects = append(suspects, offset-len(continuation))
		}
	}
	if len(suspects) == 0 || r.inWords(text, suspects) {
		return text
	}
	for _, at := range suspects {
		if r.err == nil && !r.inWords(text, []int{at}) {
			text = text[:at] + " " + text[at+1:]
		}
	}
	return text
}

// inWords reports whether no offset is in a comment: marks that are put there turn up in words.
func (r *reader) inWords(text string, offsets []int) bool {
	const mark = "\U0010FFFC"
	var marked strings.Builder
	from := 0
	for _, at := range offsets {
		marked.WriteString(strings.ReplaceAll(text[from:at], mark, "_") + mark)
		from = at
	}
	marked.WriteString(strings.ReplaceAll(text[from:], mark, "_"))
	r.spend(len(text) / 8)
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(r.open(marked.String()), "")
	words := 0
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Comment:
			if strings.Contains(node.Text, mark) {
				return false
			}
		case *syntax.Lit:
			words += strings.Count(node.Value, mark)
		case *syntax.SglQuoted:
			words += strings.Count(node.Value, mark)
		}
	}
	// A mark that breaks the syntax is not in a comment, unless the syntax was broken already.
	return words == len(offsets) || err != nil && len(offsets) == 1 && r.parses(text)
}

func (r *reader) parses(text string) bool {
	_, err := r.parser.Parse(r.open(text), "")
	return err == nil
}

// checkTree checks a tree against its text, and returns the offsets of its let commands.
func (r *reader) checkTree(root syntax.Node, text string) (lets []int) {
	for _, rest := range strings.Split(text, "$"+continuation)[1:] {
		if rest != "" && (nameLength(rest) > 0 || strings.ContainsAny(rest[:1], `({[\'"@*`)) {
			r.fail(errors.New("a line ends between a $ and what it expands; join the two lines"))
		}
	}
	refuse := func(node syntax.Node, problem string) {
		r.fail(fmt.Errorf("%s: %s", node.Pos(), problem))
	}
	hidesProcess := func(words ...*syntax.Word) {
		for _, word := range words {
			if word == nil {
				continue
			}
			if bare := withoutEscaped(literalText(word)); strings.Contains(bare, "<(") || strings.Contains(bare, ">(") {
				refuse(word, "bash may run the <( or >( here; quote it, or set a variable to it first")
			}
		}
	}
	var substitutedTo uint // where the last $(...) so far ends
	inQuotes := map[*syntax.CmdSubst]bool{}
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.LetClause:
			lets = append(lets, int(node.Let.Offset()))
		case *syntax.DblQuoted:
			for _, part := range node.Parts {
				if subst, ok := part.(*syntax.CmdSubst); ok && subst.Backquotes {
					inQuotes[subst] = true
				}
			}
		case *syntax.CmdSubst:
			if node.Backquotes {
				r.backquotes(node, text, inQuotes[node])
				return false
			}
			substitutedTo = max(substitutedTo, node.Right.Offset())
		case *syntax.ProcSubst:
			substitutedTo = max(substitutedTo, node.Rparen.Offset())
		case *syntax.ArrayExpr:
			after := text[min(len(text), int(node.Rparen.Offset())+1):]
			for strings.HasPrefix(after, continuation) {
				after = after[len(continuation):]
			}
			if strings.HasPrefix(after, "#") {
				refuse(node, "a # right after a list starts no comment; put a space before it")
			}
		case *syntax.ParamExp:
			if node.Exp != nil {
				hidesProcess(node.Exp.Word)
			} else if node.Repl != nil {
				hidesProcess(node.Repl.Orig, node.Repl.With)
			}
		case *syntax.BinaryTest:
			if word, ok := node.Y.(*syntax.Word); ok {
				hidesProcess(word)
			}
		case *syntax.Redirect:
			if node.Hdoc != nil {
				r.heredocEnd(node, text, node.OpPos.Offset() < substitutedTo)
			}
		}
		return r.err == nil
	})
	return lets
}

// literalText returns the unquoted text of a word, with a hole for each other part.
func literalText(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
		} else {
			text.WriteString(someText)
		}
	}
	return text.String()
}

// backquotes parses `...` again as bash does: up to the next backquote, less one level of backslashes.
func (r *reader) backquotes(subst *syntax.CmdSubst, text string, inQuotes bool) {
	var inner []byte
	at := int(subst.Left.Offset()) + 1
	for ; at < len(text) && text[at] != '`'; at++ {
		if text[at] == '\\' && at+1 < len(text) {
			if at++; text[at] == '\n' {
				continue
			}
			if !escapes(text[at], inHeredoc) && (text[at] != '"' || !inQuotes) {
				inner = append(inner, '\\')
			}
		}
		inner = append(inner, text[at])
	}
	if at != int(subst.Right.Offset()) {
		r.fail(fmt.Errorf("%s: the backquotes have no clear end; write $(...) instead", subst.Pos()))
		return
	}
	file, err := r.parseAsBash(string(inner))
	if err != nil {
		r.fail(err)
		return
	}
	subst.Stmts = file.Stmts
}

// heredocEnd refuses a heredoc that bash would end before the parser does.
func (r *reader) heredocEnd(rd *syntax.Redirect, text string, substituted bool) {
	stop, _ := r.constant(rd.Word)
	body := []string{literalText(rd.Hdoc)}
	for _, part := range rd.Hdoc.Parts {
		if _, ok := part.(*syntax.Lit); !ok {
			written := text[min(len(text), int(part.Pos().Offset())):min(len(text), int(part.End().Offset()))]
			r.spend(len(written) / bytesPerStep)
			body = append(body, "$"+strings.ReplaceAll(written, continuation, ""))
		}
	}
	// Inside $(...), a line that starts with the delimiter and holds a ")" ends it too.
	for line := range strings.Lines(r.restore(strings.Join(body, "\n"))) {
		if rd.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		rest, ok := strings.CutPrefix(line, stop)
		if ok && stop != "" && (rest == "\n" || substituted && strings.Contains(rest, ")")) {
			r.fail(fmt.Errorf("%s: the heredoc has no clear end; put %q on one line of its own, and start no other line with it", rd.Pos(), stop))
		}
	}
}
