package engine

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheDecisionPathIsLean(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../../cmd/clawguard-hook").Output()
	require.NoError(t, err)
	require.Contains(t, string(imports), "clawguard/internal/policy\n")
	require.NotContains(t, string(imports), "go-ethereum")
	require.NotContains(t, string(imports), "net/http\n")
	require.NotContains(t, string(imports), "runtime/cgo", "where there is a C compiler, `go install` would link the C library")
}
