package search

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// maxPatterns is the size of all of a search's patterns, in bytes. More are taken to match.
const maxPatterns = 64 << 10

// matcher holds a search's patterns. A nil one stands for those that cannot be read.
type matcher struct {
	// plain is for printable ASCII. On any other text programs and locales differ
	// about what a character or a word is, and loose matches wherever any would.
	plain, loose *regexp.Regexp
	// literals are the patterns that are only text.
	literals []string
	// size is how much work one byte of a file can take.
	size int
}

// Shows reports whether a search may show a line of a file that it reads.
func (w *Walker) Shows(s *action.Search, file File) bool {
	if s.Shows == action.NoLines {
		return false
	}
	if s.Shows == action.Everything {
		return true
	}
	text, ok := w.read(file.Path, maxFile)
	if !ok {
		return true
	}
	if s.Shows == action.Differences {
		other, ok := w.read(s.Against+"/"+file.Within, maxFile)
		return ok && other != text || !ok && exists(s.Against+"/"+file.Within)
	}
	m, known := w.matchers[s]
	if !known {
		if w.matchers == nil {
			w.matchers = map[*action.Search]*matcher{}
		}
		m = w.compile(&s.Lines)
		w.matchers[s] = m
	}
	// A file with a NUL may be UTF-16, or compressed, and some programs decode those.
	if m == nil || strings.Contains(text, "\x00") || !w.spend(m.size*len(text)/256) {
		return text != ""
	}
	if s.Multiline && (s.Invert || m.matches(text)) {
		return text != ""
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		holds := func(literal string) bool { return strings.Contains(line, literal) }
		if s.Invert && !slices.ContainsFunc(m.literals, holds) || !s.Invert && m.matches(line) {
			return true
		}
	}
	return false
}

func (m *matcher) matches(text string) bool {
	if !strings.ContainsFunc(text, func(c rune) bool { return c > '~' || c < ' ' && !strings.ContainsRune("\t\r\n", c) }) {
		return m.plain.MatchString(text) || strings.Contains(text, "\r") && m.plain.MatchString(withoutReturns(text))
	}
	return m.loose.MatchString(text) || m.loose.MatchString(withoutReturns(strings.TrimPrefix(text, "\ufeff")))
}

func withoutReturns(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\r")
}

func (w *Walker) compile(lines *action.Lines) *matcher {
	texts := slices.Clone(lines.Patterns)
	for _, file := range lines.PatternFiles {
		text, ok := w.read(file, maxPatterns)
		// An empty file holds no pattern, and grep keeps a return as part of one. Both match less, so -v shows more.
		if !ok || lines.Invert && (text == "" || strings.Contains(text, "\r")) {
			return nil
		}
		texts = append(texts, withoutReturns(strings.TrimSuffix(text, "\n")))
	}
	all := strings.Join(texts, "\n")
	if len(all) > maxPatterns || !w.spend(len(all)) {
		return nil
	}
	var m matcher
	var choices []string
	for pattern := range strings.SplitSeq(all, "\n") {
		expr, ok := translate(pattern, lines.Syntax)
		if !ok {
			return nil
		}
		choices = append(choices, "(?:"+expr+")")
		if lines.IgnoreCase { // it keeps both, as [^a] matches less without case
			choices = append(choices, "(?i:"+expr+")")
		}
		if !lines.WholeWords && !lines.WholeLines && (lines.Syntax == action.Fixed || regexp.QuoteMeta(pattern) == pattern) {
			m.literals = append(m.literals, pattern)
		}
	}
	expr := "(?:" + strings.Join(choices, "|") + ")"
	switch {
	case lines.WholeWords:
		expr = `(?:^|\W|\b)` + expr + `(?:$|\W|\b)`
	case lines.WholeLines:
		expr = "^" + expr + "$"
	}
	expr = "(?ms)" + expr
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil
	}
	m.size = len(tree.Simplify().String())
	if !w.spend(m.size) {
		return nil
	}
	if m.plain, err = regexp.Compile(expr); err != nil {
		return nil
	}
	if m.loose, err = regexp.Compile(loosen(tree).String()); err != nil {
		return nil
	}
	return &m
}

// loosen returns an expression in which a class also matches any character that is not
// printable ASCII, or one byte of it, and in which a word may start or end anywhere.
func loosen(re *syntax.Regexp) *syntax.Regexp {
	loose := *re
	switch re.Op {
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		other := &syntax.Regexp{Op: syntax.OpCharClass, Rune: []rune{0, '\b', '\v', '\f', 0x0e, 0x1f, 0x7f, 0x10ffff}}
		return &syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{re, other, {Op: syntax.OpEmptyMatch}}}
	default:
		loose.Sub = nil
		for _, sub := range re.Sub {
			loose.Sub = append(loose.Sub, loosen(sub))
		}
	}
	return &loose
}
