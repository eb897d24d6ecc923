package command

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

func TestTheIndexFindsWhatTryingEachPatternFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(most int, from ...string) []string {
		list := []string{[]string{"git", "npm"}[random.IntN(2)]}
		for range random.IntN(most + 1) {
			list = append(list, from[random.IntN(len(from))])
		}
		return list
	}
	base := paths.Base{Workspace: "/ws", Home: "/home", AsWritten: true}
	matched := 0
	for round := range 400 {
		var index Index
		var patterns []Pattern
		for id := range int32(random.IntN(30)) {
			text := strings.Join(words(6, "push", "push", "origin", "main", "-f", "-C", "*", "ma*", "a/b", "''"), " ")
			pattern, err := parse(text, base, round%2 == 0)
			require.NoError(t, err)
			index.Add(pattern, id)
			patterns = append(patterns, pattern)
		}
		for range 50 {
			a := action.Action{Kind: action.Exec, Dir: "/ws"}
			for i, text := range words(6, "push", "push", "origin", "main", "-f", "--force", "-C", "a/b", "") {
				a.Argv = append(a.Argv, action.Word{Text: text, Unknown: i > 0 && random.IntN(20) == 0, Single: random.IntN(2) == 0})
			}
			from, want := random.IntN(5), int32(math.MaxInt32)
			for id := len(patterns) - 1; id >= from; id-- {
				if p := &patterns[id]; p.stages[0][0].name() == a.Argv[0].Text && p.matches(p.stages[0], &a) {
					want, matched = int32(id), matched+1
				}
			}
			require.Equal(t, want, index.First(&a, &Line{}, int32(from)), "round %d: %+v", round, a.Argv)
		}
	}
	require.Greater(t, matched, 2000)
}
