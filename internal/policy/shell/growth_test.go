package shell_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/shell"
)

func TestALongPathThatIsRepeatedCountsAsWork(t *testing.T) {
	ctx, long, names := workspace(t), strings.Repeat("d/", 50_000), strings.Repeat(" a", 20_000)
	for name, script := range map[string]string{
		"nested folders": strings.Repeat("cd d1; cat f\n", 25_000),
		"only folders":   strings.Repeat("cd a\n", 100_000),
		"reading":        "cd " + long + "; cat" + names,
		"writing":        "cd " + long + "; rm" + names,
		"copying":        "cp" + names + " " + long,
		"unpacking":      "unzip x.zip -d " + long + names,
		"downloading":    "wget -P " + long + names,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := shell.ReadScript("/skill/a.sh", script, ctx)
		runtime.ReadMemStats(&after)
		assert.ErrorIs(t, err, shell.ErrLimit, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(300<<20), name)
	}
}

func TestReadingsThatShareStepsShareTheLimit(t *testing.T) {
	ctx := workspace(t)
	ctx.Steps = new(0)
	_, err := shell.Read("cat a b", ctx)
	require.NoError(t, err)
	once := *ctx.Steps

	*ctx.Steps = shell.MaxSteps - once
	_, err = shell.Read("cat a b", ctx)
	require.NoError(t, err)
	_, err = shell.Read("cat a b", ctx)
	assert.ErrorIs(t, err, shell.ErrLimit)
}
