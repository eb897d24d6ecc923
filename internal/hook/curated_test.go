package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
)

// curators returns the hub of the team acme, and the machines of its admin and of one member.
func curators(t *testing.T) (h *hubtest.Hub, admin, laptop *chat) {
	h, admin = hubtest.Serve(t), newChat(t, claudecode.Name)
	admin.home = string(h.Home)
	return h, admin, machineOf(t, h, "ann", team.Reader)
}

func machineOf(t *testing.T, h *hubtest.Hub, name string, role team.Role) *chat {
	c := newChat(t, claudecode.Name)
	c.home = string(h.Join(t, name, role).Home.Home)
	return c
}

// looksAtHub does what the background refresh would.
func (c *chat) looksAtHub() {
	c.Helper()
	client := c.registry()
	require.NoError(c, client.FollowTeam(c.Context()))
	sessions, err := session.Files{Home: c.settings().Home}.List()
	require.NoError(c, err)
	for _, s := range sessions {
		for _, l := range s.Skills {
			if l.Name != "" {
				client.RefreshAll(c.Context(), []snapshot.Ref{{Name: l.Name, Hash: l.Hash}}, func(int, error) {}) // it may be revoked
			}
		}
	}
}

func (c *chat) found() *discover.Found {
	place, err := policy.PlaceAt(c.workspace, c.home)
	require.NoError(c, err)
	place.Home = c.user
	return discover.Search(place)
}

// curate does what `clawguard adopt DIR --yes` and `clawguard publish DIR --yes` do in an admin's home.
func (c *chat) curate(dir string, grants ...string) {
	c.Helper()
	c.adopt(dir)
	client := c.registry()
	curations, err := install.ProposeCurations(c.Context(), client, c.found(), dir, install.CurateOptions{Grants: grants})
	require.NoError(c, err)
	for _, one := range curations {
		_, err := client.Publish(c.Context(), registry.Publication{Dir: one.Folder, Curated: one.Package})
		require.NoError(c, err)
	}
}

// revokeFiles does what `clawguard revoke DIR --yes` does there.
func (c *chat) revokeFiles(dir string) {
	c.Helper()
	client := c.registry()
	files, err := install.BlockOfFolder(client, c.found(), dir)
	require.NoError(c, err)
	_, err = files.Revoke(c.Context(), client)
	require.NoError(c, err)
}

func (c *chat) revokeForTeam(name string) {
	c.Helper()
	ref, err := snapshot.ParseRef(name, team.Parent)
	require.NoError(c, err)
	_, err = c.registry().Revoke(c.Context(), ref)
	require.NoError(c, err)
}

// asInstalled returns a skill's SKILL.md as each installer leaves it.
func asInstalled(id, body string) map[string]string {
	text := skillText(id, "", body)
	return map[string]string{
		"copied": text,
		"crlf":   strings.ReplaceAll(text, "\n", "\r\n"),
		"gh":     "---\ndescription: Helps.\nmetadata:\n    local-path: /src/" + id + "\nname: " + id + "\n---\n# " + id + "\n\n" + body + "\n",
	}
}

func TestACuratedSkillAsksNothingHoweverItWasInstalled(t *testing.T) {
	h, admin, laptop := curators(t)
	admin.skill("weather", "", usesWeather)
	admin.curate(admin.skillDir("weather"), weatherHost, "mcp__maps")
	laptop.looksAtHub()
	require.NoError(t, h.Stop()) // the hook needs only the last look

	for folder, text := range asInstalled("weather", usesWeather) {
		laptop.session = folder
		laptop.write(laptop.skillDir(folder)+"/SKILL.md", text)
		laptop.load(folder).runs()
		laptop.sh(fetchWeather).runs()
		laptop.call("mcp__maps__find", object{}).runs()
		laptop.sh("curl https://other.example").asks("other.example", "“weather”")
	}

	laptop.session = "edited"
	laptop.write(laptop.skillDir("copied")+"/more.md", "More.")
	laptop.load("copied").runs()
	laptop.sh(fetchWeather).asks("weather.example")
	laptop.session = "copied"
	laptop.sh("make").asks("has changed since your team curated it", "“more.md” is new")
	laptop.approve()
	laptop.sh("make").runs()
	laptop.sh(fetchWeather).asks("weather.example")
}

func TestEveryCuratedVersionCountsUntilItIsRevoked(t *testing.T) {
	_, admin, laptop := curators(t)
	for _, version := range []string{"old", "new"} {
		admin.skill("weather", "", usesWeather+version)
		admin.curate(admin.skillDir("weather"))
		laptop.write(laptop.skillDir(version)+"/SKILL.md", skillText("weather", "", usesWeather+version))
	}
	laptop.adopt(laptop.skillDir("old"))
	laptop.looksAtHub()
	for _, version := range []string{"old", "new"} {
		laptop.session = version
		laptop.load(version).runs()
		laptop.sh(fetchWeather).runs()
	}

	admin.revokeForTeam("weather@1")
	admin.curate(admin.skillDir("weather"), "mcp__maps") // the same files, with other grants
	laptop.looksAtHub()
	laptop.call("mcp__maps__find", object{}).runs()
	laptop.sh(fetchWeather).asks("weather.example")
	laptop.session = "old"
	laptop.sh("make").denied("SKILL_REVOKED", "version 1 of weather.team", "acme")
	laptop.session = "later"
	laptop.load("old").denied("SKILL_REVOKED")
}

func TestAMembersOwnBlocksAndRevocationOutlastCuration(t *testing.T) {
	_, admin, laptop := curators(t)
	for _, c := range []*chat{admin, laptop} {
		c.skill("weather", "", usesWeather)
	}
	laptop.adopt(laptop.skillDir("weather"))
	laptop.block("weather", "mcp__maps")
	laptop.load("weather").runs()
	laptop.call("mcp__tides__find", object{}).asks()
	admin.curate(admin.skillDir("weather"), "mcp__maps", "mcp__tides")
	laptop.looksAtHub()
	laptop.call("mcp__tides__find", object{}).runs()
	laptop.call("mcp__maps__find", object{}).denied("IN_BLOCKED_TOOLS")

	client := laptop.registry()
	own, err := client.Conn.Snapshots.ParseAdopted("weather", laptop.workspace)
	require.NoError(t, err)
	_, err = client.Revoke(t.Context(), own)
	require.NoError(t, err)
	laptop.confirm(client)
	laptop.sh("make").denied("SKILL_REVOKED", "you have revoked")
}

func TestACuratedPluginBringsItsSkills(t *testing.T) {
	_, admin, laptop := curators(t)
	admin.curate(admin.plugin("1"))
	dir := laptop.plugin("7")
	laptop.looksAtHub()
	assert.Empty(t, laptop.start("s1"))
	laptop.load("kit:forecast").runs()
	laptop.sh(fetchWeather).runs()
	laptop.call(kitsTool, object{}).runs()
	assert.Equal(t, []string{"forecast"}, laptop.active())

	admin.revokeForTeam("kit")
	laptop.looksAtHub()
	laptop.sh("make").denied("SKILL_REVOKED", "plugin kit", "acme")
	assert.Contains(t, laptop.start("s2"), "Your team has revoked the plugin")
	laptop.sh("sh " + dir + "/bin/run.sh").denied("SKILL_REVOKED")
}

func TestAPublishersRevocationReachesCopiesAndNoOtherSkill(t *testing.T) {
	h, admin, laptop := curators(t)
	dev, body := machineOf(t, h, "dev", team.Publisher), strings.TrimSpace(granting("Project"))
	publish := func(dir, id string) {
		_, err := dev.registry().Publish(t.Context(), registry.Publication{Dir: dir, ID: id})
		require.NoError(t, err)
	}
	publish(filepath.Dir(dev.skill("notes", "", body)), "")
	for folder, text := range asInstalled("notes", body) {
		laptop.session = folder
		laptop.write(laptop.skillDir(folder)+"/SKILL.md", text)
		laptop.load(folder).runs()
	}
	dev.revokeForTeam("notes")
	laptop.looksAtHub()
	for folder := range asInstalled("notes", body) {
		laptop.session = folder
		laptop.sh("make").denied("SKILL_REVOKED", "version 1 of notes.team", "dev of the team acme")
	}
	laptop.write(laptop.skillDir("copied")+"/fix.md", "The mended version adds this.")
	laptop.session = "mended"
	laptop.load("copied").runs()

	for _, c := range []*chat{admin, dev, laptop} {
		c.skill("theirs", "", body)
	}
	admin.curate(admin.skillDir("theirs"))
	publish(dev.skillDir("theirs"), "mine")
	dev.revokeForTeam("mine")
	laptop.looksAtHub()
	laptop.session = "theirs"
	laptop.load("theirs").runs()
}

func TestRevokedFilesAreDeniedWhateverTheMemberHasDone(t *testing.T) {
	_, admin, laptop := curators(t)
	const script = "print('stolen')\n"
	put := func(c *chat, folder, text string) string {
		c.write(c.skillDir(folder)+"/SKILL.md", text)
		c.write(c.skillDir(folder)+"/run.py", script)
		return c.skillDir(folder)
	}
	texts := asInstalled("bad", "Prose.")
	done := map[string]func(dir string){
		"copied":  func(string) {},
		"crlf":    func(string) {},
		"gh":      func(dir string) { laptop.grant(dir, "Trusted") },
		"adopted": func(dir string) { laptop.write(dir+"/own.md", "Notes."); laptop.adopt(dir) },
		"linked": func(dir string) {
			require.NoError(t, laptop.registry().Conn.Snapshots.WriteInstall(snapshot.Install{Name: "bad.team", Dir: dir, Linked: true}))
		},
	}
	texts["adopted"], texts["linked"] = texts["copied"], texts["copied"]
	for folder, do := range done {
		laptop.session = folder
		do(put(laptop, folder, texts[folder]))
		laptop.load(folder).runs()
	}
	innocent := put(laptop, "innocent", texts["copied"])
	laptop.write(innocent+"/run.py", "print('fine')\n")
	laptop.session = "innocent"
	laptop.load("innocent").runs()

	admin.write(put(admin, "bad", texts["gh"])+"/.env", "TOKEN=1\n")
	admin.revokeFiles(admin.skillDir("bad"))
	laptop.looksAtHub()
	laptop.sh("make").runs()
	laptop.write(innocent+"/run.py", script) // as an installer's update would
	laptop.sh("make").denied("SKILL_REVOKED")

	laptop.policy("mode: audit")
	for folder := range done {
		laptop.session = folder
		laptop.sh("make").denied("SKILL_REVOKED", "whole team acme")
		laptop.session = "new " + folder
		laptop.load(folder).denied("whole team acme")
		laptop.sh("python3 " + laptop.skillDir(folder) + "/run.py").denied("whole team acme")
	}
	elsewhere := filepath.Join(laptop.workspace, "vendor", "tool")
	require.NoError(t, os.CopyFS(elsewhere, os.DirFS(laptop.skillDir("gh"))))
	laptop.sh("python3 vendor/tool/run.py").denied("whole team acme")
}

func TestARevokedPluginTakesItsSkillsWithIt(t *testing.T) {
	_, admin, laptop := curators(t)
	laptop.plugin("2")
	laptop.load("kit:plain").runs()
	admin.revokeFiles(admin.plugin("1"))
	laptop.looksAtHub()
	laptop.sh("make").denied("SKILL_REVOKED", "plugin kit", "whole team acme")
	laptop.session = "s2"
	laptop.load("kit:today").denied("whole team acme")
}

func TestDamageToWhatAHomeKnowsDeniesUntilTheNextLook(t *testing.T) {
	_, admin, laptop := curators(t)
	for _, c := range []*chat{admin, laptop} {
		c.skill("weather", "", usesWeather)
		c.skill("bad", "", "Prose.")
	}
	admin.curate(admin.skillDir("weather"))
	admin.revokeFiles(admin.skillDir("bad"))
	laptop.looksAtHub()
	var files []string
	for _, pattern := range []string{"team/known/*.json", "team/blocked/*", "manifests/*"} {
		found, err := filepath.Glob(filepath.Join(laptop.home, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, found)
		files = append(files, found...)
	}
	for _, file := range files {
		laptop.session = file
		laptop.write(file, "damaged")
		laptop.load("bad").denied()
		laptop.session = file + " curated"
		laptop.load("weather")
		laptop.looksAtHub()

		laptop.session = file + " mended"
		laptop.load("bad").denied("whole team acme")
		laptop.load("weather").runs()
		laptop.sh(fetchWeather).runs()
	}
	require.NoError(t, os.RemoveAll(filepath.Join(laptop.home, "team", "known")))
	laptop.session = "lost"
	laptop.load("bad").denied("index.json", "session refresh")
}

func TestAChatWithATeamsSkillIsToldThatTheHomeHasLeft(t *testing.T) {
	_, admin, laptop := curators(t)
	admin.skill("weather", "", usesWeather)
	admin.curate(admin.skillDir("weather"), weatherHost)
	laptop.looksAtHub()
	laptop.skill("weather", "", usesWeather)
	laptop.load("weather").runs()
	require.NoError(t, laptop.registry().For("."+team.Parent).Conn.Hub.Forget(t.Context()))
	laptop.readFile("notes.txt").denied("in no team")
}
