package paths_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func TestResolveUnderProc(t *testing.T) {
	for _, path := range []string{
		"/proc/self/cwd/x", "/proc/self/root/etc", "/proc/self/exe", "/proc/self/fd/987", "/proc/thread-self/cwd",
		"/proc/thread-self/../../root/etc", "/proc/self/task/99999999/cwd/x", "/proc/99999999/root/x", "//proc/./self/ns/net",
	} {
		_, err := paths.Resolve("/", path, false)
		assert.ErrorContains(t, err, "each process", path)
	}
	for path, want := range map[string]string{"/proc/self/status": "/proc/self/status", "/proc/mounts": "/proc/self/mounts"} {
		got, err := paths.Resolve("/", path, false)
		require.NoError(t, err)
		assert.Equal(t, paths.Resolved{Path: want, Exists: true}, got)
	}
}
