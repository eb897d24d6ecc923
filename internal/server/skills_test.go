package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

func TestASkillDoesNotBorrowAnothersRule(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(file, []byte("version: 1\ndefaults: {effect: deny}\nrules: [{effect: allow, action: [pay, both], when: {skill: bb}}]\n"), 0o600))
	s := serveOn(t, sidecar.Config{Policy: file}, server.Config{})
	aa := devnet.Skill(t, "aa", "## Allowed Tools\n- pay\n- both\n")
	require.NoError(t, s.Activate(t.Context(), "s", aa))
	require.NoError(t, s.Activate(t.Context(), "s", devnet.Skill(t, "bb", "## Allowed Tools\n- both\n")))
	assert.Equal(t, policy.PolicyDenied, s.judge(fields{"tool": "pay", "session": "s"}).Reason)
	assert.Equal(t, policy.PolicyDenied, s.judge(fields{"tool": "both", "session": "s", "skill": aa}).Reason)
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "both", "session": "s"}).Effect)
}
