package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

// installed is a chat whose home is on a development chain.
type installed struct {
	*chat
	client *devnet.Home
	store  *snapshot.Store
}

func newInstalled(t *testing.T, host string) installed {
	net := devnet.Start(t)
	c := installed{chat: newChat(t, host), client: net.NewHome(t, net.Keys[0])}
	c.home, c.store = c.client.Dir, snapshot.NewStore(c.client.Settings)
	settings, err := os.ReadFile(config.Home(c.home).ConfigFile())
	require.NoError(t, err)
	c.write(config.Home(c.home).ConfigFile(), `{"refresh":{"wait":"30ms"},`+string(settings[1:]))
	return c
}

// install publishes a skill from its folder in the host, and pins it there.
func (c installed) install(id, frontmatter, body string) snapshot.Ref {
	c.skill(id, frontmatter, body)
	c.write(filepath.Join(c.skillDir(id), "scripts", "run.py"), "print(1)\n")
	published, err := c.client.Publish(c.Context(), registry.Publication{Dir: c.skillDir(id)})
	require.NoError(c, err)
	ref := snapshot.Ref{Name: published.Name, Hash: published.ManifestHash}
	require.NoError(c, c.client.Refresh(c.Context(), ref))
	require.NoError(c, c.store.WriteInstall(snapshot.Install{Name: ref.Name, Dir: c.skillDir(id), Hash: ref.Hash, Version: published.Version}))
	return ref
}

// pause lets an hour pass, as far as a snapshot can tell.
func (c installed) pause(ref snapshot.Ref) {
	require.NoError(c, c.store.Amend(ref.Name, func(snap *snapshot.Snapshot) { snap.Asked.Time = time.Now().Add(-time.Hour) }))
}

// handle passes an event to a guard whose refresher is the real client.
func (c installed) handle(event hosts.Event, ref snapshot.Ref) reply {
	event.Session, event.Source = "s1", hosts.Owner
	refresh := func() { assert.NoError(c, c.client.Refresh(c.Context(), ref)) }
	h := &handler{host: all.Find(c.host), settings: c.client.Settings, userHome: c.user, refresher: refresher{settings: c.client.Settings, start: refresh}}
	return reply{T: c.T, Answer: h.handle(c.Context(), &event)}
}

func TestAnInstalledSkillIsHeldToItsPin(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	c.install("build", "", granting("Bash(make:*)", "Write"))
	script := filepath.Join(c.skillDir("build"), "scripts", "run.py")
	c.load("build").runs()
	c.sh("make").runs()
	c.sh("npm test").denied("OUT_OF_SCOPE")
	c.call("Write", object{"file_path": script}).asks("change the skill in ~/.claude/skills/build", "pinned")

	cache := filepath.Join(filepath.Dir(script), "__pycache__", "run.pyc")
	c.write(cache, "compiled")
	c.sh("make").runs()
	assert.NoFileExists(t, cache)

	c.policy("mode: audit")
	c.write(script+".new", "")
	c.sh("make").denied("MANIFEST_TAMPERED", "run.py.new")
	require.NoError(t, os.Remove(script+".new"))
	c.sh("make").runs()
	c.write(script, "print(22)\n")
	c.sh("make").denied("MANIFEST_TAMPERED", "run.py")
	c.say("go on without it")
	c.overrule(c.sh("make"), "build")
	c.load("build").denied("MANIFEST_TAMPERED")
}

func TestASkillIsKnownByItsFiles(t *testing.T) {
	c := newInstalled(t, openclaw.Name)
	ref := c.install("build", "allowed-tools: Bash(make:*)", "")
	namesake, copied := filepath.Join(c.workspace, "skills", "build"), filepath.Join(c.workspace, "skills", "renamed")
	c.write(namesake+"/SKILL.md", skillText("build", "", granting("Bash(go:*)")))
	require.NoError(t, os.CopyFS(copied, os.DirFS(c.skillDir("build"))))
	loads := func(dir string) reply {
		c.say("guard release")
		return c.call("read", object{"path": dir + "/SKILL.md"})
	}
	loads(namesake).runs()
	c.sh("go test").runs()

	_, err := c.client.Revoke(t.Context(), snapshot.Ref{Name: ref.Name})
	require.NoError(t, err)
	loads(copied).denied("SKILL_REVOKED")
	loads(namesake).runs()
}

func TestALinkInAnInstalledSkillsPlaceIsTampering(t *testing.T) {
	c := newInstalled(t, openclaw.Name)
	c.install("build", "allowed-tools: Bash(make:*)", "")
	other := filepath.Join(c.workspace, "other")
	c.write(filepath.Join(other, "SKILL.md"), skillText("other", "allowed-tools: Bash", ""))
	require.NoError(t, os.RemoveAll(c.skillDir("build")))
	require.NoError(t, os.Symlink(other, c.skillDir("build")))
	c.load("build").denied("MANIFEST_TAMPERED")
}

func TestAnInstalledSkillFollowsTheChain(t *testing.T) {
	c := newInstalled(t, codex.Name)
	c.install("build", "allowed-tools: Bash(make:*)", "")
	c.say("$build")
	c.policy("require: {published: true}")
	c.sh("make").runs()

	ref := c.install("build", "allowed-tools: Bash(make:*) Bash(go:*)", "")
	c.sh("make").denied("MANIFEST_NOT_FOUND", "load it again")
	c.say("$build")
	c.sh("go test").runs()

	c.policy("require: {attested_by: '0x" + strings.Repeat("ab", 20) + "'}")
	for verdict, effect := range map[string]policy.Effect{"": policy.Deny, policy.BadgeMismatch: policy.Deny, policy.BadgeVerified: policy.Allow} {
		require.NoError(t, c.store.Amend(ref.Name, func(snap *snapshot.Snapshot) {
			snap.Badges = map[string]string{"0x" + strings.Repeat("ab", 20): verdict}
		}))
		c.sh("make").is(effect, nil)
	}

	c.policy("mode: audit")
	c.pause(ref)
	c.sh("make").denied("FETCH_ERROR", "cannot check whether")
	c.handle(hosts.Event{Kind: hosts.ToolCall, Calls: []hosts.Call{{Tool: "Bash", Params: object{"command": "make"}}}}, ref).runs()

	_, err := c.client.Revoke(t.Context(), snapshot.Ref{Name: ref.Name})
	require.NoError(t, err)
	require.ErrorIs(t, c.client.Refresh(t.Context(), ref), snapshot.ErrRevoked)
	c.sh("make").denied("SKILL_REVOKED")
	c.say("something else")
	c.overrule(c.sh("make"), "build")
	c.sh("make").runs()
}

func TestALinkedSkillIsReloaded(t *testing.T) {
	c := newChat(t, claudecode.Name)
	file := c.skill("draft", "", granting("Bash(make:*)", "Bash(go:*)", "Write(~/**)"))
	require.NoError(t, snapshot.NewStore(c.settings()).WriteInstall(snapshot.Install{Name: "draft." + devnet.Parent, Dir: filepath.Dir(file), Linked: true}))
	c.say("/draft")
	c.call("Edit", object{"file_path": file}).protected(skillFiles)
	c.approve()
	c.call("Edit", object{"file_path": file}).runs()

	c.skill("draft", "", granting("Bash(make:*)"))
	c.sh("go test").denied()
	c.skill("draft", "", granting("Bash(make:*)", "Write(~/**)"))
	c.sh("go test").denied()
	c.skill("draft", "", granting("Bash(make:*"))
	c.sh("make").runs()
	c.skill("draft", "", granting("Bash(make:*)", "Bash(npm:*)"))
	c.sh("make").runs()
	c.sh("go test").denied()
	c.sh("npm test").asks("edited to grant more")
	c.approve()
	c.sh("npm test").runs()
	c.skill("draft", "", "No limits.")
	c.sh("go test").asks("edited to grant more")
}

func TestAWorkingDay(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	sheets := c.install("sheets", "allowed-tools: Read Write Bash(python3:*)", "Run `scripts/run.py` on the workbook.")
	c.skill("commit", "allowed-tools: Bash(git add:*), Bash(git status:*), Bash(git commit:*), Bash(git diff:*)", "Write a short message.")
	c.skill("webapp-check", "license: MIT", "Start the dev server, then look at each page.")
	c.skill("review", "", granting("Read", "Grep", "Glob")+"## Blocked Tools\n- Write")
	c.skill("weather", "allowed-exec-bins: [curl, jq]\nallowed-net-hosts: [wttr.example]", "Ask for JSON.")

	var questions []string
	do := func(r reply) {
		t.Helper()
		require.NotEqual(t, policy.Deny, r.Effect, r.Message)
		if r.Effect == policy.Ask {
			assert.NotContains(t, questions, r.Message)
			questions = append(questions, r.Message)
		}
		c.approve()
	}
	file := func(tool, name string) {
		t.Helper()
		do(c.call(tool, object{"file_path": filepath.Join(c.workspace, name)}))
	}

	c.say("Check the site's pages.")
	do(c.load("webapp-check"))
	do(c.call("TodoWrite", object{"todos": []any{}}))
	do(c.sh("npm run dev > dev.log 2>&1 &"))
	for _, page := range []string{"", "about", "api/items?page=2"} {
		do(c.sh("curl -s 'http://localhost:5173/" + page + "' | head -20"))
		do(c.call("WebFetch", object{"url": "http://localhost:5173/" + page}))
		file("Edit", "src/app.js")
	}
	c.say("/commit")
	do(c.sh("git status && git diff --stat"))
	do(c.sh("npm test"))
	do(c.sh("git add -A && git commit -m \"$(cat <<'END'\nFix the pages\nEND\n)\""))
	do(c.sh("npm test"))

	c.say("Total the sales sheet.")
	do(c.load("sheets"))
	do(c.sh("python3 " + c.skillDir("sheets") + "/scripts/run.py sales.xlsx"))
	c.pause(sheets)
	c.handle(hosts.Event{Kind: hosts.Prompt, Text: "I am back. Save the totals."}, sheets).runs()
	file("Write", "totals.csv")

	c.say("/weather Oslo")
	do(c.sh("curl -s 'https://wttr.example/Oslo?format=j1' | jq .current"))
	c.say("Review the code.")
	do(c.load("review"))
	do(c.call("Grep", object{"pattern": "fetchItems"}))
	file("Read", "README.md")
	for range 30 {
		c.say("Fix the next one.")
		file("Read", "src/app.js")
		file("Edit", "src/app.js")
		do(c.sh("npm test"))
		do(c.sh("curl -s http://localhost:5173/"))
	}
	assert.Empty(t, c.violations())
	assert.Len(t, questions, 3, strings.Join(questions, "\n"))
}
