package console

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/manifest"
)

func TestAnAdoptedSkillIsShownWithoutItsText(t *testing.T) {
	side, send := start(t)
	client, dir, name := side.Engine.Registry, t.TempDir(), ""
	for _, secret := range []string{"hunter1", "hunter2"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("The password is "+secret), 0o600))
		adoption, err := install.Propose(t.Context(), client, dir, manifest.Origin{})
		require.NoError(t, err)
		require.NoError(t, install.Adopt(t.Context(), client, []*install.Adoption{adoption}, func(_ *install.Adoption, err error) { require.NoError(t, err) }))
		name = adoption.Name
	}
	for target, says := range map[string]string{
		"/api/skills?list=installed":              name,
		"/api/skills":                             `"total":0`,
		"/api/skill?version=2&name=" + name:       `"allowedTools":["Project"]`,
		"/api/diff?from=1&version=2&name=" + name: `"path":"SKILL.md"`,
	} {
		reply := send("GET", target, "").Body.String()
		assert.Contains(t, reply, says)
		assert.NotContains(t, reply, "hunter")
	}
}
