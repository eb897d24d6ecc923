package search

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
)

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"KEY", `^a\(b\|c\)\{1,2\}$`, `(?i)[[:alpha:]\d]+(?=x)`, `\<a\>|.*`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		for _, syntax := range []action.Syntax{action.Fixed, action.Basic, action.Extended, action.Perl} {
			m := new(Walker).compile(&action.Lines{Patterns: []string{pattern}, Syntax: syntax})
			if m == nil || strings.ContainsAny(pattern, "\r\n") {
				continue // it is taken to match
			}
			for _, literal := range m.literals {
				require.True(t, m.matches("a "+literal+" b"), "plain text matches itself")
			}
		}
	})
}

func FuzzIndex(f *testing.F) {
	entry := strings.Repeat("\x00", 61) + "\x01a\x00"
	f.Add("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + strings.Repeat("\x00", 20))
	f.Fuzz(func(t *testing.T, data string) {
		if names, ok := parseIndex(data, 20); ok {
			require.NotContains(t, names, "")
		}
	})
}
