package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
)

func TestWhatNoCallMayReadCannotBePublished(t *testing.T) {
	pack := func(name string) error {
		dir := t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("## Allowed Tools\n- Read\n"), 0o600))
		skill, err := manifest.Read(dir, "sample")
		require.NoError(t, err)
		_, err = skill.Pack(SecretPaths()...)
		return err
	}
	names := []string{".npmrc", "a/.NETRC", ".aws/credentials", "backup/.ssh/config", ".npmrc.bak", ".pypirc copy", ".claude/settings.local - Copy.json"}
	for _, pattern := range slices.Concat(guardClass.touched, credentialClass.touched, dotenvClass.touched) {
		if pattern[0] != '/' {
			names = append(names, strings.NewReplacer("~/", "", "**/", "a/", "*", "x").Replace(pattern))
		}
	}
	for _, name := range names {
		assert.ErrorContains(t, pack(name), "remove the file", name)
	}
	for _, name := range []string{".npmrc.example", "npmrc.md", "aws/credentials.md", "settings.json", ".kube-linter.yaml", ".claude/commands/a.md", ".config/tool.toml"} {
		assert.NoError(t, pack(name), name)
	}
}
