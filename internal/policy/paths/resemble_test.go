package paths_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func TestAPatternResemblesEveryPathThatItMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(names ...string) string {
		picked := make([]string, 1+random.IntN(3))
		for i := range picked {
			picked[i] = names[random.IntN(len(names))]
		}
		return strings.Join(picked, "/")
	}
	matched := 0
	for range 20_000 {
		text := []string{"~/", "/", "**/"}[random.IntN(3)] + join(".ssh", "Keys", "k*", "*", "**", `a\[1\]`, "é", "ß", ".", "..", "a~")
		pattern, err := paths.ParsePattern(text, paths.Base{Home: "/home", Workspace: "/work", AsWritten: true, FoldCase: random.IntN(2) == 0}, true)
		if err != nil {
			continue
		}
		var index paths.Index
		index.Add(pattern, 0)
		path := []string{"/", "/home/"}[random.IntN(2)] + join(".ssh", ".ßh", "Keys", "keys", "\u212aeys", "a[1]", "é", "e\u0301", "ss", "a~")
		if index.First(path, 0) != math.MaxInt32 {
			matched++
			require.True(t, paths.Resembles(path)(text), "%s matches %s", text, path)
		}
	}
	assert.Greater(t, matched, 1000)
	assert.False(t, paths.Resembles("/work/src/main.go")("**/.git/hooks"))
}
