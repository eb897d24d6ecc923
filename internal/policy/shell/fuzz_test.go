package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

func FuzzRead(f *testing.F) {
	for _, command := range slices.Concat(running, hidden, ordinary) {
		f.Add(command)
	}
	for _, c := range operands {
		f.Add(c[0])
	}
	ctx := workspace(f)
	f.Fuzz(func(t *testing.T, command string) {
		argv, simple := shell.Simple(command)
		actions, err := shell.Read(command, ctx)
		if err != nil {
			require.Empty(t, actions)
			return
		}
		require.NotEmpty(t, actions)
		for _, a := range actions {
			require.NotContains(t, a.Target+a.Dir, "\x00")
			if a.Role == action.Direct || a.Role == action.Builtin {
				require.NotEmpty(t, a.Argv)
			}
		}
		if simple {
			var words []string
			for _, word := range actions[0].Argv {
				words = append(words, word.Text)
			}
			require.Equal(t, argv, words)
		}
		_, _ = shell.ReadArgv(strings.Fields(command), ctx) // it must not panic
	})
}
