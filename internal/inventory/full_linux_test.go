//go:build anvil

package inventory_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The disk is a small tmpfs, in a mount namespace of the test's own. Each job is
// given more room until it has enough, so that one write after another is the one to fail.
func TestAFullDisk(t *testing.T) {
	const diskVariable = "INVENTORY_TEST_DISK"
	t.Parallel()
	disk := os.Getenv(diskVariable)
	if disk == "" {
		filled(t)
		inner := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		inner.Env = append(os.Environ(), diskVariable+"="+t.TempDir())
		inner.SysProcAttr = &syscall.SysProcAttr{
			Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := inner.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "--- PASS: "+t.Name())
		return
	}

	require.NoError(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=4m"))
	ballast := filepath.Join(disk, "ballast")
	leave := func(pages int) {
		require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 4<<20), 0o600), syscall.ENOSPC)
		info, err := os.Stat(ballast)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(ballast, info.Size()-int64(pages*os.Getpagesize())))
	}
	before := filledIn(t, disk).violations()
	for _, job := range jobs {
		for pages, enough := 0, false; !enough; pages += 1 + pages/3 {
			s := filledIn(t, disk)
			leave(pages)
			out, ok := s.try(job)
			if enough = ok && !strings.Contains(out, "no space"); !enough {
				assert.Regexp(t, s.home+".*no space left on device.*free some space", out, "%s with %d pages", job, pages)
			}
			require.False(t, enough && pages == 0, "%s wrote nothing", job)
			require.NoError(t, os.Remove(ballast))
			s.must("doctor", job)
			require.Equal(t, before, s.violations())
		}
	}

	// In audit mode, exactly the calls that were recorded have run.
	s := filledIn(t, disk)
	s.auditMode()
	recorded := s.violations()
	leave(0)
	for ok := true; ok; {
		var out string
		if out, ok = s.try("hook counted wallet.transfer"); ok {
			recorded++
		} else {
			assert.Regexp(t, "could not be recorded.*no space left on device; free some space", out)
		}
	}
	assert.ErrorContains(t, s.ask("defi-reader wallet.transfer")[0], "free some space")
	assert.Contains(t, s.refused("doctor"), "free some space")
	require.NoError(t, os.Remove(ballast))
	assert.Equal(t, recorded, s.violations())
	s.must("hook counted wallet.transfer", "audit sync", "audit verify", "doctor")
}
