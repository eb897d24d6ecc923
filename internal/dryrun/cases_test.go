package dryrun

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestAWrongExpectationIsNamed(t *testing.T) {
	for _, text := range []string{`{"tool": "a", "expect": "block"}`, "- {tool: a, expect: block}"} {
		_, err := readCases([]byte(text))
		require.ErrorContains(t, err, "block")
	}
}

func FuzzCases(f *testing.F) {
	f.Add("- {name: a, action: shell.execute, resource: make, context: {source: system, labels: [b]}, expect: allow}")
	f.Add(`{"tool": "shop.buy", "params": {"price": 12345678901234567890}, "want": "deny"}`)
	tester, err := NewTester(policy.Source{}, policy.Place{Workspace: f.TempDir(), Home: f.TempDir()}, true)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		outcomes, err := tester.JudgeFile("cases", []byte(text))
		require.Equal(t, err == nil, len(outcomes) > 0, "a file is judged whole, or is an error")
		for _, outcome := range outcomes {
			require.Positive(t, outcome.Line)
		}
	})
}
