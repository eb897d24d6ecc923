package scratch

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckRootAgreesWithMake(t *testing.T) {
	shared, usual := t.TempDir(), resolvedShared
	resolvedShared = func() []string { return []string{shared} }
	t.Cleanup(func() { resolvedShared = usual })
	folders := Of(t.TempDir(), "notes", "/skills/notes")

	require.NoError(t, CheckRoot())
	require.NoError(t, folders.Make())
	require.NoError(t, CheckRoot())

	require.NoError(t, os.Chmod(Root(), 0o755))
	require.ErrorContains(t, CheckRoot(), Root())
	require.ErrorContains(t, folders.Make(), RootRemedy)
}
