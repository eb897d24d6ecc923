package command

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func TestPlainWordsAreReadAsTheShellParserReadsThem(t *testing.T) {
	words := append(strings.Fields(`git * a* ./x/* /bin/ls -n 2 : . a:* a=b $x ~ @test if then elif else fi for in do done
		while until case esac select function time coproc declare export let local nameref readonly typeset eval exec`), "")
	base := paths.Base{Workspace: "/w", Home: "/h", AsWritten: true}
	for _, first := range words {
		for _, second := range words {
			for _, broad := range []bool{false, true} {
				text := first + " " + second
				want, wantErr := parseShell(text, base, broad)
				got, err := parse(text, base, broad)
				require.Equal(t, wantErr, err, text)
				require.Equal(t, want, got, text)
			}
		}
	}
}
