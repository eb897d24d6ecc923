// Package python finds what Python source does, without running it.
package python

import (
	"bytes"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/internal/flow"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// Scan returns the uses in src, in the order of lines. Source that cannot be
// read gives one Opaque use, as does more than 16 MiB or 3 million tokens of it,
// or nesting beyond 100 blocks or 1,000 expressions.
func Scan(src []byte) []use.Use {
	if len(src) > flow.MaxSize {
		return flow.Unreadable(1, "it is larger than %d MiB", flow.MaxSize>>20)
	}
	if bytes.IndexByte(src, 0) >= 0 {
		return flow.Unreadable(1, "it is not UTF-8 text")
	}
	text := strings.TrimPrefix(string(src), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if encoding := foreignEncoding(text); encoding != "" {
		return flow.Unreadable(1, "it declares the encoding %q; save it as UTF-8", encoding)
	}
	p := &parser{lexer: lexer{src: text, line: 1}, token: token{kind: newline}, scope: &scope{local: map[string]bool{}}}
	p.advance()
	root := flow.New(flow.Other, 1, p.block(-1)...)
	if p.problem != "" {
		return flow.Unreadable(p.problemLine, "%s", p.problem)
	}
	return flow.Uses(library(), root)
}

// foreignEncoding returns the encoding that text declares, unless its code
// reads the same as UTF-8. In UTF-7, for one, a comment can hide a statement.
func foreignEncoding(text string) string {
	lines := strings.SplitN(text, "\n", 3)
	for _, line := range lines[:min(2, len(lines))] {
		_, after, found := strings.Cut(strings.ReplaceAll(line, "coding=", "coding:"), "coding:")
		fields := strings.Fields(after)
		if !found || len(fields) == 0 || !strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		plain := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(fields[0]))
		if !slices.ContainsFunc([]string{"utf8", "ascii", "usascii", "latin", "iso8859", "cp125", "windows125"},
			func(family string) bool { return strings.HasPrefix(plain, family) }) {
			return fields[0]
		}
	}
	return ""
}
