//go:build unix

package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/codex"
)

func TestTheOwnersMessageStartsARefreshWithNoneOfTheProjectsVariables(t *testing.T) {
	hook, c := buildHook(t), newChat(t, codex.Name)
	standIn := "#!/bin/sh\necho \"$* [$HTTPS_PROXY]\" > started\n"
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(hook), "clawguard.exe"), []byte(standIn), 0o700))
	cmd := exec.Command(hook, c.args()...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + c.user, "HTTPS_PROXY=set"}, strings.NewReader(c.message(hosts.Prompt, object{"prompt": "hello"}))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err)
	assert.Empty(t, string(out))
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		started, _ := os.ReadFile(filepath.Join(c.home, "started"))
		assert.Equal(t, "session refresh --home "+c.home+" []\n", string(started))
	}, time.Minute, 5*time.Millisecond)
}
