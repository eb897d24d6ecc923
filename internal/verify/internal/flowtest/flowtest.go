// Package flowtest holds the tests that every reader of a language must pass.
package flowtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/verify/use"
)

// Scan is a reader.
type Scan func(src []byte) []use.Use

// Describe writes uses as "1 program git status; 2 read a/?". A hole is "?",
// any number of words "*", and the source's folder "@".
func Describe(uses []use.Use) string {
	kinds := []string{"tool", "shell", "program", "reach", "read", "write", "env", "opaque", "sends", "exposes"}
	var out []string
	for _, u := range uses {
		s := fmt.Sprintf("%d %s", u.Line, kinds[u.Kind])
		if u.Kind != use.Opaque && u.Kind != use.Program {
			s += " " + u.Text
		}
		for _, w := range u.Argv {
			s += " " + w.Text
			if w.Single {
				s += "?"
			} else if w.Unknown {
				s += "*"
			}
		}
		out = append(out, s)
	}
	return strings.NewReplacer(use.Hole, "?", use.Here, "@").Replace(strings.Join(out, "; "))
}

// Table checks pairs of source and its description, with either line ending.
func Table(t *testing.T, scan Scan, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		assert.Equal(t, c[1], Describe(scan([]byte(c[0]))), c[0])
		assert.Equal(t, c[1], Describe(scan([]byte("\ufeff"+strings.ReplaceAll(c[0], "\n", "\r\n")))), "as saved on Windows: %s", c[0])
	}
}

// Planted checks that each plant, a line with its description, is all that is
// found wherever it is put among statements that do nothing.
func Planted(t *testing.T, scan Scan, statements []string, plants [][2]string) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (src string) {
		for range random.IntN(8) {
			src += statements[random.IntN(len(statements))] + "\n"
		}
		return src
	}
	for range 300 {
		before, plant := some(), plants[random.IntN(len(plants))]
		src := before + plant[0] + "\n" + some()
		require.Equal(t, fmt.Sprint(strings.Count(before, "\n")+1, " ", plant[1]), Describe(scan([]byte(src))), src)
	}
}

// Fuzz checks that any input gives uses on lines that it has.
func Fuzz(f *testing.F, scan Scan, seeds [][2]string) {
	for _, seed := range seeds {
		f.Add(seed[0])
	}
	f.Fuzz(func(t *testing.T, src string) {
		lines := 1
		for _, end := range []string{"\n", "\r", "\u2028", "\u2029"} {
			lines += strings.Count(src, end)
		}
		for _, u := range scan([]byte(src)) {
			require.True(t, 1 <= u.Line && u.Line <= lines, "line %d of %d", u.Line, lines)
			require.True(t, u.Text != "" || len(u.Argv) > 0)
		}
	})
}
