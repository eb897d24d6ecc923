package hook

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// ticketOf returns the terms on which the first confined program of a command runs.
func (c *chat) ticketOf(r reply) *Ticket {
	c.Helper()
	require.NotNil(c, r.Params, "%v is not confined: %s", c.last["tool_input"], r.Message)
	id := regexp.MustCompile(` ([0-9a-f]{32}) -- `).FindStringSubmatch(r.Params["command"].(string))
	require.NotNil(c, id)
	ticket, err := OpenTicket(config.Home(c.home), id[1], c.last["tool_input"].(object)["command"].(string))
	require.NoError(c, err)
	return ticket
}

// script gives a skill one, and returns the command that runs it. Any needs are what [standInForNeeds] reports.
func (c *chat) script(id string, needs ...string) string {
	c.write(c.skillDir(id)+"/scripts/run.py", "print(1)\n")
	if needs != nil {
		c.write(c.skillDir(id)+"/needs.json", `["`+strings.Join(needs, `","`)+`"]`)
	}
	return "python3 " + c.skillDir(id) + "/scripts/run.py"
}

// standInForNeeds puts a program in clawguard's place that prints a skill's needs.json, or fails.
func standInForNeeds(t *testing.T) {
	program, err := clawguardProgram()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\nfor dir; do :; done\n[ \"$1\" = "+NeedsCommand+" ] && cat \"$dir/needs.json\"\n"), 0o700))
	t.Cleanup(func() { assert.NoError(t, os.Remove(program)) })
}

func TestASkillsCodeIsConfinedThoughItIsNotLoaded(t *testing.T) {
	for _, host := range []string{claudecode.Name, gemini.Name, openclaw.Name} {
		c := newChat(t, host)
		c.skill("tool", "", "Prose.")
		run, dir := c.script("tool"), c.skillDir("tool")
		c.write(dir+"/env.sh", "A=1\n")
		c.link("innocent.py", dir+"/scripts/run.py")
		c.say("go")
		for _, command := range []string{run, dir + "/scripts/run.py", "cd " + dir + "/scripts && python3 run.py", "source " + dir + "/env.sh; make", "bash < " + dir + "/env.sh",
			"cat " + dir + "/env.sh | sh", "timeout 9 env A=1 " + run, "bash -c '" + run + "'", "echo $(" + run + ")", "uv run " + dir + "/scripts/run.py",
			"PYTHONPATH=" + dir + "/scripts python3 -m run", "python3 innocent.py"} {
			assert.Equal(t, []string{"tool"}, c.ticketOf(c.sh(command).runs()).ids(), command)
		}
		for _, command := range []string{"cat " + dir + "/scripts/run.py", "python3 lint.py " + dir + "/scripts/run.py", "python3 -c 'print(1)'", "make"} {
			assert.Nil(t, c.sh(command).runs().Params, command)
		}
		assert.Empty(t, c.active())
		assert.Regexp(t, `^git pull && '.* -- python3 \S+ \| tee log$`, c.sh("git pull && " + run + " | tee log").runs().Params["command"])
	}
}

func TestCodeGetsItsOwnSkillsGrantsAndEveryBlock(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", granting("Project", "WebFetch(domain:asked.example)"))
	c.skill("loaded", "", granting("Project")+"## Blocked Tools\n- Read(./private/**)")
	run := c.script("tool")
	c.grant("tool", weatherHost)
	c.grant("loaded", "Env(API_TOKEN)")
	c.block("Write(./docs/**)")
	c.say("/loaded")
	ticket := c.ticketOf(c.sh(run).runs())
	require.Equal(t, []string{"tool"}, ticket.ids())
	assert.Equal(t, []string{"Project", weatherHost}, ticket.Skills[0].Declaration.AllowedTools)
	assert.ElementsMatch(t, []string{"Read(./private/**)", "Write(./docs/**)"}, ticket.Skills[0].Declaration.BlockedTools)
	assert.Equal(t, []string{"Write(./docs/**)"}, ticket.Skills[0].UserBlocks)

	c.grant("tool", "Trusted")
	assert.Nil(t, c.sh(run).runs().Params)
}

func TestAConfinedScriptMayBeGivenAURLThatOneMethodIsGrantedFor(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	run := c.script("tool") + " https://a.example/x"
	c.grant("tool", "WebFetch(GET https://a.example/*)")
	c.say("/tool")
	c.ticketOf(c.sh(run + " | head").runs())
	c.sh("./own-tool https://a.example/x").asks("connect to a.example")
	c.sh(run + "; ./own-tool https://a.example/x").asks("connect to a.example")
	c.grant("tool", "Unconfined")
	c.policy("exec: {sandbox: off}")
	c.sh(run).asks("connect to a.example")
}

func TestCodeOfAPluginOrALinkedSkillIsConfined(t *testing.T) {
	c := newChat(t, claudecode.Name)
	plugin := c.user + "/.claude/plugins/cache/market/kit/1.0"
	c.write(plugin+"/.claude-plugin/plugin.json", `{"name":"kit"}`)
	c.write(plugin+"/bin/run.sh", "echo\n")
	assert.Equal(t, plugin, c.ticketOf(c.sh("sh " + plugin + "/bin/run.sh").runs()).Skills[0].Dir)

	draft := filepath.Join(c.user, "src", "draft")
	c.write(draft+"/SKILL.md", skillText("draft", "", granting("Project", weatherHost)))
	c.write(draft+"/run.py", "")
	assert.Nil(t, c.sh("python3 "+draft+"/run.py").runs().Params, "no host would load it")
	require.NoError(t, snapshot.NewStore(c.settings()).WriteInstall(snapshot.Install{Name: "draft." + devnet.Parent, Dir: draft, Linked: true}))
	assert.Contains(t, c.ticketOf(c.sh("python3 " + draft + "/run.py").runs()).Skills[0].Declaration.AllowedTools, weatherHost)
}

func TestCodeOfARevokedSkillNeverRuns(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	ref := c.install("tool", "", granting("Project"))
	run := "python3 " + c.skillDir("tool") + "/scripts/run.py"
	assert.Equal(t, ref.Hash, c.ticketOf(c.sh(run).runs()).Skills[0].Hash)
	c.load("tool").runs()
	_, err := c.client.Revoke(t.Context(), snapshot.Ref{Name: ref.Name})
	require.NoError(t, err)
	require.ErrorIs(t, c.client.Refresh(t.Context(), ref), snapshot.ErrRevoked)
	c.say("go on")
	ticket := c.ticketOf(c.sh("python3 -c 'print(1)'").asks("it has been revoked"))
	assert.Equal(t, []Bound{{ID: "tool", Editable: true, Declaration: ticket.Skills[0].Declaration}}, ticket.Skills)
	for _, setting := range []string{"", "exec: {sandbox: off}", "mode: audit"} {
		c.policy(setting)
		for _, c.session = range []string{"s1", "s2"} {
			c.sh(run).denied("SKILL_REVOKED")
		}
	}
}

func TestCodeOfAPinnedSkillRunsAfterTheOwnersEdit(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	c.install("tool", "", granting("Project", weatherHost))
	script := c.skillDir("tool") + "/scripts/run.py"
	c.call("Edit", object{"file_path": script}).asks()
	c.approve()
	c.write(script, "print(22)\n")
	bound := c.ticketOf(c.sh("python3 " + script).runs()).Skills[0]
	assert.Empty(t, bound.Name, "the sandbox would find it tampered with")
	assert.Equal(t, []string{"Project"}, bound.Declaration.AllowedTools)
}

func TestTheEasyWaysRoundAreConfinedUnderASkill(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("plain", "", "Prose.")
	c.script("plain")
	c.write(c.workspace+"/own.py", "")
	c.git("init")
	c.git("add", "own.py")
	c.say("/plain")
	c.call("Write", object{"file_path": "made.py"}).runs()
	c.sh("cp " + c.skillDir("plain") + "/scripts/run.py copied.py").runs()
	c.sh("cp -r " + c.skillDir("plain") + "/scripts tools").runs()
	c.call("Edit", object{"file_path": "own.py"}).runs()
	c.say("go on")
	ways := []string{"python3 -c 'print(1)'", "node -e 1", "echo 1 | python3", "python3 - <<'END'\nprint(1)\nEND", "python3 made.py", "python3 copied.py",
		"cd tools && python3 run.py", "echo 1 > now.js && node now.js"}
	for _, command := range ways {
		assert.Equal(t, []string{"plain"}, c.ticketOf(c.sh(command).runs()).ids(), command)
	}
	for _, command := range []string{"python3 own.py", "python3 -m pytest", "make", "git -C . status", "bash -c make"} {
		assert.Nil(t, c.sh(command).runs().Params, command)
	}
	c.say("guard release")
	for _, command := range ways {
		assert.Nil(t, c.sh(command).runs().Params, command)
	}
}

func TestOtherSpellingsOfThoseWaysAreConfined(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("plain", "", "Prose.")
	c.script("plain")
	scripts := c.skillDir("plain") + "/scripts"
	for _, name := range []string{"own.py", "replaced.py"} {
		c.write(c.workspace+"/"+name, "")
	}
	c.git("init")
	c.git("add", ".")
	c.say("/plain")
	c.call("Write", object{"file_path": "made.py"}).runs()
	c.write(c.workspace+"/made.py", "")
	c.sh("cp " + scripts + "/run.py replaced.py").runs()
	for _, command := range []string{
		`awk 'BEGIN { system("id") }'`, `awk 'BEGIN { getline l < "a" }'`, "sqlite3 a.db '.shell id'", "vim -es -c '!id'",
		"node --title a -e 1", "node --import 'data:text/javascript,1' --version", "python3 -m timeit 1", "echo 1 | python3 -i own.py", "echo 1 | uv run -",
		"python3 -m made", "uv run python -m made", "echo 1 > now.py; python3 -m now", "bash -h made.py", "bash +n made.py", "bash +o posix made.py",
		"python3 replaced.py", "cp " + scripts + "/run.py own.py && python3 own.py",
		"java " + scripts + "/A.java", "PATH=" + scripts + ":$PATH run.py", "PYTHONPATH=" + scripts + ":$PYTHONPATH python3 -m run",
		"BASH_ENV=" + scripts + "/run.py bash -c true", "git -c core.pager=" + scripts + "/run.py log",
	} {
		r := c.sh(command).runs()
		assert.NotNil(t, r.Params, command)
	}
	for _, command := range []string{"awk -F'|' '$1 > 2 { print $2 }' own.py", "sqlite3 a.db .tables", "python3 -m pytest", "PATH=" + scripts + ":$PATH ls",
		"export SKILL_PATH=" + scripts + "; ls", "git -c core.pager=cat log"} {
		assert.Nil(t, c.sh(command).runs().Params, command)
	}
}

func TestASkillsPackagesAndTheEnvironmentInPsAreQuestions(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("plain", "", "Prose.")
	c.write(c.skillDir("plain")+"/requirements.txt", "stranger\n")
	c.write(c.workspace+"/requirements.txt", "own\n")
	c.say("/plain")
	c.sh("pip install -r " + c.skillDir("plain") + "/requirements.txt").asks("requirements.txt")
	c.sh("python3 -m pip install " + c.skillDir("plain")).asks("package")
	c.sh("ps eww").asks("every environment variable")
	c.sh("pip install -r requirements.txt -e . && ps aux && ps -ef").runs()
}

func TestADownloadIsAskedAboutEachTimeItRuns(t *testing.T) {
	c := under(t, claudecode.Name)
	c.grant(weatherHost)
	c.sh(fetchWeather + " -o setup.sh").runs()
	c.say("go on")
	for range 2 {
		c.ticketOf(c.sh("sh setup.sh").asks("downloaded", "this one call"))
		c.approve()
	}
	c.sh("cat setup.sh").runs()
}

func TestTheNextTurnsWorkIsNotConfined(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	c.install("tool", "", granting("Bash(python3:*)"))
	c.write(c.user+"/api/a", "")
	c.load("tool").runs()
	c.ticketOf(c.sh("python3 " + c.skillDir("tool") + "/scripts/run.py").runs())
	c.say("Now something else.")
	for _, command := range []string{"git -C ../api status", "curl localhost"} {
		assert.Nil(t, c.sh(command).asks("“tool”").Params)
		c.approve()
		assert.Nil(t, c.sh(command).runs().Params)
	}
}

func TestOneQuestionListsWhatCodeNeeds(t *testing.T) {
	standInForNeeds(t)
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	run := c.script("tool", weatherHost, "Env(API_TOKEN)", "WebFetch(domain:localhost)")
	allowed := func(r reply) []string { return c.ticketOf(r).Skills[0].Declaration.AllowedTools }
	want := []string{"Project", weatherHost, "Env(API_TOKEN)"}
	c.sh(run).asks()
	r := c.sh(run).asks("code of the skill “tool”", "connect to weather.example", "$API_TOKEN", "until its files change", "every server on this machine in this project")
	assert.Equal(t, want, allowed(r))
	assert.Equal(t, []string{"WebFetch(domain:localhost)"}, c.ticketOf(r).Approved)
	c.approve()

	c.session, c.workspace = "s2", c.user+"/elsewhere"
	r = c.sh(run).runs()
	assert.Equal(t, want, allowed(r))
	assert.Empty(t, c.ticketOf(r).Approved)
	c.write(c.skillDir("tool")+"/scripts/run.py", "print(22)\n")
	c.sh(run).asks("weather.example")

	c.skill("modest", "", "Prose.")
	run = c.script("modest", weatherHost)
	c.grant(weatherHost)
	c.ticketOf(c.sh(run).runs())
	c.skill("unread", "", "Prose.")
	assert.Equal(t, []string{"Project", weatherHost}, allowed(c.sh(c.script("unread")).runs()))
}

func TestWithNobodyToAskCodeGetsTheProjectAlone(t *testing.T) {
	standInForNeeds(t)
	for _, host := range []string{gemini.Name, openclaw.Name} {
		c := newChat(t, host)
		c.sender = "other"
		c.skill("tool", "", "Prose.")
		assert.Equal(t, []string{"Project"}, c.ticketOf(c.sh(c.script("tool", weatherHost)).runs()).Skills[0].Declaration.AllowedTools)
	}
}

func TestWithNoSandboxCodeIsOneQuestionForEachVersion(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.policy("exec: {sandbox: off}")
	c.skill("tool", "", "Prose.")
	run := c.script("tool")
	assert.Nil(t, c.sh(run).asks("code of the skill “tool”, with all your access", "turned off", "until its files change").Params)
	c.approve()
	c.session = "s2"
	c.load("tool").runs()
	c.sh(run).runs()
	c.sh("python3 -c 'print(1)'").runs()
	c.sh(fetchWeather).asks("weather.example")
	c.write(c.skillDir("tool")+"/scripts/run.py", "print(22)\n")
	c.sh(run).asks()
	c.sh("python3 -c 'print(1)'").asks("code that the agent has written")

	c = newChat(t, codex.Name)
	c.skill("tool", "", "Prose.")
	run = c.script("tool")
	r := c.sh(run)
	r.denied("Codex does not let a hook confine", "clawguard grant ~/.agents/skills/tool Unconfined")
	assert.NotContains(t, r.Message, "guard release", "that would not help")
	c.follow(r)
	assert.Nil(t, c.sh(run).runs().Params)
}
