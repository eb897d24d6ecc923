package patch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/patch"
)

func envelope(body string) string { return "*** Begin Patch\n" + body + "\n*** End Patch\n" }

var cases = []struct {
	name, text string
	want       []string
}{
	{"every header", envelope("*** Add File: a b\n+x\n*** Delete File: c\n*** Update File: d\n*** Move to: e\n@@\n-x\n+y\n*** End of File"), []string{"a b", "c", "d", "e"}},
	{"heredoc", "<<'EOF'\n" + envelope("*** Environment ID: x\n*** Delete File: a") + "EOF", []string{"a"}},
	{"indented headers", envelope("  *** Add File: a \n+x\n *** Delete File: b\n\u00a0*** Update File: c\n *** Move to: d\n+x"), []string{"a", "b", "c", "d"}},
	{"content", envelope("*** Update File: a\n@@\n+*** Add File: x\n-*** Delete File: y\n *** Add File: z\n *** bold ***\n--- a/w\n+++ b/w"), []string{"a"}},
	{"other readings", envelope("*** Delete File: @/a\n*** Delete File: l/../b\n*** Delete File:  /c"), []string{"@/a", "/a", "l/../b", "b", "/c", " /c"}},
	{"unified", "prose\n--- a/x\t2020-01-01\n+++ b/y\t2020-01-01\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ src/z\n@@ -0,0 +1 @@\n+a\n", []string{"x", "y", "src/z"}},
	{"content like headers", "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n--- b\n+++ c\n@@ -9 +9 @@\n-a\n\\ No newline\n+b\n", []string{"x"}},
	{"miscounted hunk", "--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n-a\n+b\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n-a\n+b\n", []string{"x", "y"}},
	{"indented diff", "  --- a/x\n  +++ b/x\n  @@ -1,2 +1,2 @@\n  -a\n  +b\n  --- a/y\n", []string{"x", "y"}},
	{"other prefixes", "--- old/x\n+++ new/x\n", []string{"old/x", "new/x", "x"}},
	{"space without a tab", "+++ b/x y\n", []string{"x", "x y"}},
	{"mode only", "diff --git a/x b/y b/x b/y\nold mode 100644\nnew mode 100755\n", []string{"x b/y"}},
	{"quoted", "diff --git \"a/\\303\\251\" \"b/\\303\\251\"\n--- \"a/\\303\\251\"\n+++ /dev/null\n", []string{"é"}},
	{"rename", "diff --git a/p b/q b/r\nsimilarity index 100%\nrename from p b/q\nrename to r\n", []string{"p b/q", "r"}},
	{"copy", "diff --git a/p q b/r\ncopy from p q\ncopy to r\n", []string{"p q", "r"}},
}

func TestPaths(t *testing.T) {
	for _, c := range cases {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			got, err := patch.Paths(text)
			require.NoError(t, err, c.name)
			assert.Equal(t, c.want, got, c.name)
		}
	}
}

func TestPathsRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "names no file",
		envelope(""):                            "names no file",
		envelope("*** Copy File: a"):            "line 2",
		envelope("*** Add File: "):              "empty",
		envelope("*** Add File: a\u0085"):       "invisible",
		envelope("+x\r*** Delete File: a"):      "carriage return",
		"--- a/x\n+++ b/x\n*** Add File: y\n":   "no header",
		"--- \"a/x\n":                           "malformed",
		"diff --git a b c d\nnew file mode 1\n": "told apart",
		strings.Repeat("a", patch.MaxSize+1):    "limit",
	} {
		_, err := patch.Paths(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzPaths(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := patch.Paths(text); err == nil {
			require.NotEmpty(t, got)
			require.NotContains(t, got, "")
		}
		if got, err := patch.Paths(envelope(text + "\n*** Delete File: last")); err == nil {
			require.Contains(t, got, "last", "what comes before hid a header")
		}
	})
}
