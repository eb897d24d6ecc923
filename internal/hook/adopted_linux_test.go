package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/install"
)

// adoptAgreed does what the background refresh would, and returns how many skills waited for that.
func (c *chat) adoptAgreed() (waited int) {
	all, _, err := grants.Store{Home: c.settings().Home}.All()
	require.NoError(c, err)
	for _, one := range all {
		if one.ToAdopt {
			waited++
			require.NoError(c, install.AdoptAgreed(c.Context(), c.registry(), one))
		}
	}
	return waited
}

func TestAYesToItsCodeAdoptsASkill(t *testing.T) {
	standInForNeeds(t)
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", granting("Project", "mcp__unasked")+"## Blocked Tools\n- Read(./private/**)")
	run := c.script("tool", weatherHost)
	c.load("tool").runs()
	c.sh(run).asks("pins those files")
	c.approve()
	assert.Equal(t, 1, c.adoptAgreed())
	assert.Zero(t, c.adoptAgreed())
	c.sh(run).runs()

	c.session = "s2"
	bound := c.ticketOf(c.sh(run).runs()).Skills[0]
	m, err := c.registry().Conn.Snapshots.Manifest(bound.Hash)
	require.NoError(t, err)
	assert.Equal(t, []string{"Project", weatherHost}, m.AllowedTools)
	assert.Equal(t, []string{"Read(./private/**)"}, m.BlockedTools)

	_, err = c.request([]string{"tool"}).Remove(t.Context())
	require.NoError(t, err)
	c.sh(run).asks("weather.example")
	c.revoke("tool")
	c.sh(run).denied("SKILL_REVOKED")
}

func TestAYesAdoptsNothingMoreThanItWasAbout(t *testing.T) {
	standInForNeeds(t)
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.sh(c.script("tool", weatherHost)).asks()
	c.approve()
	c.write(c.skillDir("tool")+"/scripts/run.py", "print(22)\n")
	assert.Equal(t, 1, c.adoptAgreed())

	c.skill("closed", "", granting("Bash(python3:*)", weatherHost, "mcp__unasked"))
	plugin := c.plugin("1")
	c.write(plugin+"/needs.json", `["`+weatherHost+`"]`)
	for _, run := range []string{c.script("closed", weatherHost), "sh " + plugin + "/bin/run.sh"} {
		assert.NotContains(t, c.sh(run).asks("weather.example").Message, "pins")
		c.approve()
	}
	assert.Zero(t, c.adoptAgreed())
	installs, err := c.registry().Conn.Snapshots.Installs()
	require.NoError(t, err)
	assert.Empty(t, installs)
}

func TestAnAdoptedPluginsScriptHasThePluginsGrants(t *testing.T) {
	standInForNeeds(t)
	c := newChat(t, claudecode.Name)
	dir := c.plugin("1")
	c.write(dir+"/needs.json", `["Env(API_TOKEN)"]`)
	c.write(dir+"/skills/plain/run.sh", "echo\n")
	plugin := c.adopt(dir)[0]
	bound := c.ticketOf(c.sh("sh " + dir + "/bin/run.sh").runs()).Skills[0]
	assert.Equal(t, plugin.ManifestHash, bound.Hash)
	assert.Contains(t, bound.Declaration.AllowedTools, weatherHost)

	bound = c.ticketOf(c.sh("sh " + dir + "/skills/plain/run.sh").runs()).Skills[0]
	assert.NotContains(t, bound.Declaration.AllowedTools, weatherHost)
	assert.Equal(t, plugin.ManifestHash, bound.Plugin.Hash, "the sandbox stops it once the plugin is revoked")
}
