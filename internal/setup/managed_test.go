//go:build unix

package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/internal/team"
)

func TestAManagedHookMustBeEveryonesToRunAndOnlyRootsToChange(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	team.SystemRoot = root
	t.Cleanup(func() { team.SystemRoot = "/" })
	program := write(t, root+"/opt/clawguard-hook", "")
	o := setup.Options{Hook: root + "/clawguard-hook"}
	require.NoError(t, os.Symlink(program, o.Hook))
	require.NoError(t, os.Chmod(program, 0o755))

	assert.ErrorContains(t, setup.CheckManagedFiles(o), "only root can use "+root+"/opt")
	require.NoError(t, os.Chmod(root+"/opt", 0o777))
	assert.ErrorContains(t, setup.CheckManagedFiles(o), "a user other than root can change "+root+"/opt")
	require.NoError(t, os.Chmod(root+"/opt", 0o755))
	assert.NoError(t, setup.CheckManagedFiles(o))
}
