package shell_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

func TestReadScript(t *testing.T) {
	actions, err := shell.ReadScript("/skill/bin/a.sh", `here=$(cd "$(dirname -- "$0")/.." && pwd)
cd "$here"
eval 'one
two' "$NAME"
python <<E
print($1)
E`, shell.Context{Dir: "/nowhere"})
	require.NoError(t, err)
	var got []string
	for _, a := range actions {
		if a.Line > 2 && a.Kind == action.Exec && !a.Unknown {
			got = append(got, fmt.Sprintf("%d %s %v %q", a.Line, a.Dir, a.Argv[:min(1, len(a.Argv))], a.Target))
		}
	}
	assert.Equal(t, []string{
		`3 /skill [] "NAME"`, `3 /skill [{eval false false}] ""`, `3 /skill [{one false false}] ""`, `3 /skill [{two false false}] ""`,
		`5 /skill [{python false false}] "print(${_})\n"`,
	}, got)
}
