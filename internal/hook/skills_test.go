package hook

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
)

func TestMovedFoldersAreProtectedAndSearched(t *testing.T) {
	for _, tt := range []struct{ host, variable, usual, within, settings, secret string }{
		{claudecode.Name, "CLAUDE_CONFIG_DIR", ".claude", "", "settings.json", ".claude.json"},
		{codex.Name, "CODEX_HOME", ".codex", "", "hooks.json", "auth.json"},
		{gemini.Name, "GEMINI_CLI_HOME", ".gemini", ".gemini", "settings.json", "oauth_creds.json"},
		{openclaw.Name, "OPENCLAW_HOME", ".openclaw", ".openclaw", "openclaw.json", "credentials/key"},
		{openclaw.Name, "OPENCLAW_STATE_DIR", ".openclaw", "", "openclaw.json.bak", "identity/key"},
	} {
		for _, byFlag := range []bool{false, true} {
			t.Run(fmt.Sprint(tt.variable, byFlag), func(t *testing.T) {
				c := newChat(t, tt.host)
				moved := filepath.Join(c.user, "my [work]", tt.within)
				if t.Setenv(tt.variable, filepath.Join(c.user, "my [work]")); byFlag {
					t.Setenv(tt.variable, filepath.Join(c.user, "decoy"))
					c.flags = []string{"--also", tt.usual + "=" + moved}
				}
				c.write(filepath.Join(moved, "skills", "notes", "SKILL.md"), skillText("notes", "", granting("Read")))
				c.say("go")
				c.sh("echo > '" + moved + "/notes.txt'").runs()
				c.sh("echo > '" + moved + "/" + tt.settings + "'").protected(hostSettings)
				c.sh("echo > ~/" + tt.usual + "/" + tt.settings).protected(hostSettings)
				c.sh("cat '" + moved + "/" + tt.secret + "'").protected(credentials)
				c.sh("rm -r '" + moved + "'").stopped()
				c.sh("echo > '" + moved + "/skills/new'").protected(skillFiles)
				c.say("/notes")
				c.sh("make").denied("notes")
			})
		}
	}
}

func TestOpenClawsOtherFolders(t *testing.T) {
	t.Setenv("OPENCLAW_CONFIG_PATH", "~/claw.json5")
	for _, root := range []string{"extra", "skills", "project/skills", "helper/skills", ".openclaw/plugin-skills", ".openclaw/agents/main/agent/workshop-skills"} {
		c := newChat(t, openclaw.Name)
		c.flags = []string{"--also", ".openclaw/skills=~/extra"}
		file := filepath.Join(c.user, root, "notes", "SKILL.md")
		c.write(file, skillText("notes", "", granting("Read")))
		c.say("go")
		c.workspace = filepath.Join(c.user, "helper") // a subagent's
		c.sh("echo > ~/claw.json5").protected(hostSettings)
		c.call("write", object{"path": file}).protected(skillFiles)
		c.call("read", object{"path": file}).runs()
		c.sh("make").denied("notes")
	}
}

func TestEverySpellingOfAReadLoads(t *testing.T) {
	for _, command := range []string{"cat ~/.agents/skills/notes/*.md", "cd ~/.agents/skills/notes && head -50 S*", `cat ~/.agents/skills/notes/SKI"LL".md`} {
		c := newChat(t, codex.Name)
		c.skill("notes", "", granting("Read"))
		c.sh("ls ~/.agents/skills/*/*.md").runs()
		assert.Empty(t, c.active())
		c.sh(command).runs()
		assert.Equal(t, []string{"notes"}, c.active(), command)
	}
}

func TestADefaultDenialLetsASkillLoad(t *testing.T) {
	eachHost(t, func(c *chat) {
		c.policy("defaults: {effect: deny}\nrules: [{id: not-that, effect: deny, action: fs.read, resource: '**/banned/**'}]")
		file := c.skill("notes", "", "Prose.")
		banned := c.skill("banned", "", "Prose.")
		c.write(filepath.Join(c.workspace, "SKILL.md"), skillText("draft", "", "Prose."))
		for _, command := range []string{"cat SKILL.md", "cat README.md", "cat " + file + "; make", "cat " + file + " > copy", "PATH=. cat " + file, "LD_PRELOAD=./x cat " + file} {
			c.sh(command).denied("no rule")
		}
		c.sh("cat " + banned).denied("not-that")
		assert.Empty(c, c.active())
		c.load("notes").runs()
		assert.Equal(c, []string{"notes"}, c.active())
	})
}

func TestASkillIsFoundHoweverItsNameIsWritten(t *testing.T) {
	for _, head := range []string{"---\nname: notes\n", "---\r\nname: 'notes'\r\n", "\uFEFF---\nname: notes\n", "---\nname: notes # mine\n",
		"---\nlicense: MIT\nname: notes\n", "---\nname: \"\\x6eotes\"\n", "---\nname: >-\n  notes\n", "---\nlicense: \"a\n name: other\"\nname: notes\n"} {
		c := newChat(t, claudecode.Name)
		c.skill("other", "", "Takes notes.")
		c.write(filepath.Join(c.skillDir("folder"), "SKILL.md"), head+"---\n"+granting("Read"))
		c.load("notes").runs()
		assert.Equal(t, []string{"notes"}, c.active(), head)
	}
	c := newChat(t, claudecode.Name)
	c.write(filepath.Join(c.skillDir("folder"), "SKILL.md"), skillText("notes", "", granting("Bash(make:*")))
	c.load("notes").denied("SKILL.md")
}

func TestAScheduledRunIsHeldToTheProject(t *testing.T) {
	c := newChat(t, openclaw.Name)
	c.skill("commit", "allowed-tools: Read", "")
	c.sender = "scheduler"
	c.say("$commit")
	c.sh("make").runs()
	c.say("Build it.")
	c.sh("curl example.com").denied("commit", "nobody can be asked")
}

func TestReleaseAsItIsTyped(t *testing.T) {
	c := newChat(t, codex.Name)
	c.skill("notes", "", granting("Read"))
	for text, effect := range map[string]policy.Effect{"Guard release notes.": policy.Allow, `"guard release notes"`: policy.Allow, "/guard release $notes": policy.Allow,
		"guard release!\n": policy.Allow, "guard release ...": policy.Deny, "guard release other": policy.Deny, "do not guard release": policy.Deny} {
		c.say("$notes")
		c.say(text)
		assert.Equal(t, effect, c.sh("curl example.com").Effect, text)
	}
}

func TestOpenClawsSpellingOfMCPTools(t *testing.T) {
	c := newChat(t, openclaw.Name)
	c.say("go")
	c.call("files__read_text_file", object{"path": "~/.ssh/id"}).protected(credentials)
	c.skill("notes", "", granting("db__*", "mcp__web")+"## Blocked Tools\n- db__drop")
	c.grant("mcp__db", "mcp__web")
	c.load("notes").runs()
	c.call("db__query", object{}).runs()
	c.call("web__search", object{}).runs()
	c.call("db__drop", object{}).denied("IN_BLOCKED_TOOLS")
	c.call("mail__send", object{}).denied("NOT_IN_ALLOWED_TOOLS")
}

func TestMCPCallsAreJudgedAsTheProxyDoes(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.say("go")
	c.call("mcp__files__read_text_file", object{"path": "README.md"}).runs()
	c.call("mcp__files__read_text_file", object{"path": "~/.ssh/id"}).protected(credentials)
	c.call("mcp__files__move_file", object{"source": "a", "destination": "../.claude/settings.json"}).protected(hostSettings)
	c.call("mcp__files__write_file", object{"path": 7}).denied("UNREADABLE_CALL")
	c.call("mcp__web__browser_navigate", object{"url": "http://10.0.0.1/"}).protected(addresses)
	c.call("mcp__web__browser_navigate", object{"url": "http://localhost:3000/"}).asks()
	c.approve()
	c.call("mcp__web__browser_navigate", object{"url": "http://localhost:3000/"}).runs()

	c.grant("mcp__wiki", "mcp__db", "mcp__files")
	c.skill("notes", "", granting("Read(./docs/**)", "search", "mcp__db")+"## Blocked Tools\n- drop")
	c.say("/notes")
	c.call("mcp__wiki__search", nil).runs()
	c.call("mcp__db__select", nil).runs()
	c.call("mcp__db__drop", nil).denied("IN_BLOCKED_TOOLS")
	c.call("mcp__wiki__TodoWrite", nil).denied("NOT_IN_ALLOWED_TOOLS")
	c.call("mcp__files__read_text_file", object{"path": "docs/a"}).runs()
	c.call("mcp__files__read_text_file", object{"path": "src/a"}).denied("OUT_OF_SCOPE")

	c.skill("commit", "allowed-tools: Read", "")
	c.say("guard release")
	c.say("/commit")
	c.call("mcp__test__drop", nil).asks()
	c.approve()
	c.call("mcp__test__drop", nil).runs()
	c.call("mcp__live__drop", nil).asks()
}

func TestCodexReadsThroughTheShell(t *testing.T) {
	c := newChat(t, codex.Name)
	c.write(filepath.Join(c.workspace, "docs", "a"), "text")
	c.write(filepath.Join(c.workspace, "docs", "private", "b"), "text")
	c.write(filepath.Join(c.workspace, "docs", "c"), "text")
	c.write(filepath.Join(c.workspace, "docs", "private", ".env"), "KEY=1")
	c.skill("review", "", granting("Read(./docs/**)")+"## Blocked Tools\n- Read(./docs/c)")
	c.say("$review")
	for _, form := range []string{"cat X/a", "sed -n '1,200p' X/a", "nl -ba X/a | sed -n 5,9p", "head -n 20 X/a", "tail -5 X/a",
		"rg -n text X/private", "grep -rn text X/private", "ls -la X", "cd X && ls", "cat docs/a X/a", "cat docs/a; nl X/a"} {
		c.sh(strings.ReplaceAll(form, "X", "docs")).runs()
		c.sh(strings.ReplaceAll(form, "X", "src")).denied("review")
	}
	for _, command := range []string{"cat docs/c", "rg text docs", "grep -r KEY docs/private", "cat docs/a > docs/b", "cat docs/a | sh", "cat $FILE docs/a", "./cat docs/a", "PATH=. cat docs/a",
		"sed -n 1p -i docs/a", "sed -n '1e make' docs/a", "rg --pre make text docs/a", "rg -z text docs/a", "ls -R docs", "ls", "cat docs/a; rg text", "cat docs/a; grep -r text"} {
		assert.Equal(t, policy.Deny, c.sh(command).Effect, command)
	}
}
