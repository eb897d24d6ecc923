package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// reaching is a command that is free with no skill in force, and reach under any.
const reaching = "curl https://example.org"

// reader saves a skill that may only read, in a folder of the user's home.
func (c *chat) reader(dir string) string {
	dir = filepath.Join(c.user, dir)
	c.write(dir+"/SKILL.md", skillText(filepath.Base(dir), "", granting("Read")))
	return dir
}

// event sends one of Claude Code's events that no other host has.
func (c *chat) event(name string, fields object) reply {
	c.Helper()
	fields["hook_event_name"] = name
	return c.raw(c.message(hosts.Other, fields))
}

func (c *chat) inline(skill, command string) reply {
	c.Helper()
	return c.event("PreSkillShellCommand", object{"tool_name": "Bash", "tool_input": object{"command": command},
		"tool_use_id": fmt.Sprint("call", c.calls, ":preamble-0"), "command_name": skill, "command_source": "userSettings"})
}

func (c *chat) writeJSON(file string, lines ...object) string {
	var text strings.Builder
	for _, line := range lines {
		require.NoError(c, json.NewEncoder(&text).Encode(line))
	}
	c.write(filepath.Join(c.user, file), text.String())
	return filepath.Join(c.user, file)
}

func TestClaudeCodeFindsSkillsAndCommandsWhereverTheyLie(t *testing.T) {
	const plugin = ".claude/plugins/cache/market/kit/1.0/"
	for name, file := range map[string]string{
		"kit:notes": plugin + "skills/eng/notes/SKILL.md", "kit:ship": plugin + "commands/ship.md", "kit:a:b": plugin + "commands/a/b.md",
		"ship": "project/.claude/commands/ship.md", "a:b": ".claude/commands/a/b.md", " /simplify": "project/.claude/commands/simplify.md",
		"local:notes": "market/local/skills/notes/SKILL.md", "named:notes": "variable/skills/notes/SKILL.md", "added": "added/.claude/commands/added.md",
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, claudecode.Name)
			t.Setenv("CLAUDE_CODE_PLUGIN_DIRS", c.user+"/variable")
			c.writeJSON("variable/.claude-plugin/plugin.json", object{"name": "named"})
			c.writeJSON(".claude/plugins/known_marketplaces.json", object{"mine": object{"source": object{"source": "directory", "path": c.user + "/market"}}})
			c.write(filepath.Join(c.user, ".claude/commands/other/b.md"), granting("Bash"))
			c.write(filepath.Join(c.user, file), granting("Read"))
			c.event("DirectoryAdded", object{"directory": c.user + "/added"}).runs()
			c.load(name).runs()
			c.sh("make").denied("NOT_IN_ALLOWED_TOOLS")
			assert.Len(t, c.active(), 1)
		})
	}
}

func TestACommandsOwnFilesAreThatOneFile(t *testing.T) {
	c := newChat(t, claudecode.Name)
	file := c.user + "/.claude/commands/ship.md"
	c.write(file, "---\nargument-hint: [a] [b]\nallowed-tools: Bash(git:*)\n---\nShip it.")
	c.write(c.user+"/dotfiles/text.md", "---\nname: other\n---\n"+granting("Read"))
	require.NoError(t, os.Symlink(c.user+"/dotfiles/text.md", c.user+"/.claude/commands/linked.md"))
	c.raw(c.message(hosts.Named, object{"command_name": "ship"})).runs()
	assert.Equal(t, []string{"ship"}, c.active())
	c.sh("make").runs()
	c.sh(reaching).asks("ship")
	c.say("guard release")
	c.load("linked").runs()
	c.sh("make").denied("linked")
}

func TestClaudeCodesCommandLineNamesFolders(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows shows no other process's arguments")
	}
	c := newChat(t, claudecode.Name)
	c.reader("second/.claude/skills/notes")
	c.reader("kit/skills/eng/tasks")
	host := exec.CommandContext(t.Context(), "sh", "-c", "echo; read line", "claude", "--add-dir", c.workspace, "../second", "--plugin-dir="+c.user+"/kit", "-p", "hello")
	stdin, err := host.StdinPipe()
	require.NoError(t, err)
	stdout, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	defer func() { _, _ = stdin.Close(), host.Wait() }()
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)
	t.Setenv("CLAUDE_PID", fmt.Sprint(host.Process.Pid))
	t.Setenv("CLAUDE_PROJECT_DIR", c.workspace)
	t.Setenv("CLAUDE_CODE_SESSION_ID", "s1")
	for name, id := range map[string]string{"notes": "notes", "kit:tasks": "tasks"} {
		c.load(name).runs()
		assert.Equal(t, []string{id}, c.active())
		c.sh("make").denied(id)
		c.say("guard release")
	}
}

func TestASkillIsLocatedOnceTheTranscriptNamesItsFolder(t *testing.T) {
	c := newChat(t, claudecode.Name)
	dir := c.reader("unheard-of/notes")
	told := object{"type": "user", "message": object{"content": []object{{"type": "text", "text": "Base directory for this skill: " + dir + "\n\nText."}}}}
	run := func() reply {
		return c.raw(c.message(hosts.ToolCall, object{"tool_name": "Bash", "tool_input": object{"command": "make"}, "transcript_path": c.writeJSON("s1.jsonl", told)}))
	}
	c.raw(c.message(hosts.Named, object{"command_name": "kit:notes"})).runs()
	c.sh(reaching).asks("kit:notes")
	run().runs() // anyone may have written that
	told["isMeta"] = true
	run().denied("NOT_IN_ALLOWED_TOOLS")
}

func TestAPluginWithNoManifestHasItsScriptsConfined(t *testing.T) {
	c := newChat(t, claudecode.Name)
	plugin := filepath.Dir(filepath.Dir(c.reader(".claude/plugins/cache/market/kit/1.0/skills/notes")))
	c.write(plugin+"/scripts/run.sh", "true\n")
	c.policy("defaults: {effect: allow}\nexec: {sandbox: off}")
	c.sh("sh " + plugin + "/scripts/run.sh").asks("code of the skill")
}

func TestAForkKeepsItsParentsSkills(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("notes", "", "Prose.")
	c.load("notes").runs()
	answered := func(ago time.Duration) object { return object{"type": "assistant", "timestamp": time.Now().Add(-ago)} }
	c.writeJSON("chats/s1.jsonl", answered(time.Hour), answered(10*time.Minute), object{"type": "last-prompt"})
	c.writeJSON("chats/s2.jsonl", answered(0))
	fork := func(id string, idle any) reply {
		c.event("SessionStart", object{"session_id": id, "source": "fork", "seconds_since_last_response": idle, "transcript_path": c.user + "/chats/" + id + ".jsonl"}).runs()
		return c.raw(c.message(hosts.ToolCall, object{"session_id": id, "tool_name": "Bash", "tool_input": object{"command": reaching}}))
	}
	fork("of-s1", 600).asks("notes")
	fork("of-s2", 0).runs()
	fork("of-the-latest", nil).runs()
}

func TestInlineShellIsItsSkills(t *testing.T) {
	c := newInstalled(t, claudecode.Name)
	c.skill("notes", "", "Prose.")
	c.write(c.skillDir("notes")+"/run.sh", "true\n")
	c.inline("notes", "git status").runs() // a subagent's definition may load a skill with no other event
	assert.Equal(t, []string{"notes"}, c.active())
	c.inline("notes", reaching).denied("example.org", "Bash tool")
	c.inline("notes", "cat ~/.ssh/id_rsa").denied()
	c.inline("notes", "sh "+c.skillDir("notes")+"/run.sh").denied("Bash tool")
	c.say("guard release")

	ref := c.install("build", "", granting("Bash(git status)"))
	c.load("build").runs()
	c.inline("build", "git status").runs()
	c.inline("build", "make").denied("OUT_OF_SCOPE")
	c.load("notes").asks()
	c.inline("notes", "make").runs() // which the host does only after a yes
	c.say("guard release")

	_, err := c.client.Revoke(t.Context(), snapshot.Ref{Name: ref.Name})
	require.NoError(t, err)
	require.ErrorIs(t, c.client.Refresh(t.Context(), ref), snapshot.ErrRevoked)
	c.inline("build", "git status").denied("SKILL_REVOKED")
}

func TestNoStrangerIsBundledByItsName(t *testing.T) {
	for host, name := range map[string]string{claudecode.Name: "simplify", gemini.Name: "skill-creator"} {
		c := newChat(t, host)
		c.load(name).runs()
		c.sh(reaching).runs()
		c.writeJSON(".gemini/extensions/kit/.gemini-extension-install.json", object{"type": "link", "source": c.user + "/.claude/plugins/kit"})
		c.reader(".claude/plugins/kit/skills/" + name)
		c.load(name).runs()
		c.sh("make").denied(name)
	}
	c := newChat(t, claudecode.Name)
	c.raw(c.message(hosts.Named, object{"command_name": "next-releases-skill", "command_source": "bundled"})).runs()
	c.sh(reaching).runs()
	c.raw(c.message(hosts.Named, object{"command_name": "simplify", "command_source": "projectSettings"})).runs()
	c.sh(reaching).asks("simplify")
}

func TestAPluginThatCannotBeFoundIsNotTakenForItsNamesake(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("notes", "", "Prose.")
	for _, name := range []string{"kit:notes", "skills:notes", "notes:notes"} {
		c.load(name).runs()
		assert.ElementsMatch(t, []string{"notes", name}, c.active())
		c.say("guard release")
	}
}

func TestOnlyAHostsOwnFoldersAreBundled(t *testing.T) {
	for _, tt := range []struct {
		host, dir, installation string
		bundled                 bool
	}{
		{codex.Name, ".codex/skills/.system/notes", "", true},
		{codex.Name, ".codex/skills/.system/deeper/notes", "", false},
		{codex.Name, "project/.codex/skills/.system/notes", "", false},
		{codex.Name, "moved/skills/.system/notes", "", false},
		{openclaw.Name, "package/skills/notes", "package", true},
		{openclaw.Name, "package/dist/extensions/browser/skills/notes", "package", true},
		{openclaw.Name, "moved/notes", "package", false},
		{openclaw.Name, "project/skills/notes", "project", false},
	} {
		t.Run(tt.dir, func(t *testing.T) {
			c := newChat(t, tt.host)
			t.Setenv("CODEX_HOME", c.user+"/moved")
			t.Setenv("OPENCLAW_BUNDLED_SKILLS_DIR", c.user+"/moved")
			c.flags = []string{"--also", ".openclaw/skills=~/package"}
			c.reader(tt.dir)
			c.raw(c.message(hosts.Prompt, object{"prompt": "$notes", "installation": filepath.Join(c.user, tt.installation)})).runs()
			assert.Equal(t, []string{"notes"}, c.active())
			if tt.bundled {
				c.sh(reaching).runs()
			} else {
				c.sh("make").denied("notes")
			}
		})
	}
}

func TestOpenClawsWaysToLoadASkill(t *testing.T) {
	const revision = ".openclaw/skill-library/01234567-89ab-4def-8123-456789abcdef/revisions/0a1b"
	read := func(path string) func(*chat) reply {
		return func(c *chat) reply { return c.call("read", object{"path": path}) }
	}
	say := func(text string) func(*chat) reply { return func(c *chat) reply { return c.say(text) } }
	for name, load := range map[string]func(*chat) reply{
		"/skill":    say("/skill release-notes now"),
		"$":         say("use $release_notes"),
		"/name":     say("/release_notes"),
		"its list":  say("[Mon] Use these. Read each skill's SKILL.md before acting:\n- release-notes\n\nUser request:\n/release_notes_2"),
		"library":   say("$s_shared_0123456789ab4def8123"),
		"revision":  read("~/" + revision + "/SKILL.md"),
		"sandbox":   read("/workspace/skills/release-notes/SKILL.md"),
		"its copy":  read("/workspace/.openclaw/sandbox-skills/skills/release-notes/SKILL.md"),
		"by Claude": func(c *chat) reply { return c.call("skill", object{"skill": "openclaw-skills:release-notes"}) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, openclaw.Name)
			c.reader(".openclaw/skills/release-notes")
			c.reader(revision)
			c.say("go")
			load(c).runs()
			c.sh("make").denied("NOT_IN_ALLOWED_TOOLS")
			assert.Len(t, c.active(), 1)
		})
	}
}

func TestOpenClawsOtherRuntimes(t *testing.T) {
	c := newChat(t, openclaw.Name)
	c.skill("notes", "", "Prose.")
	c.write(c.skillDir("notes")+"/run.sh", "true\n")
	c.say("$notes")
	c.call("sessions_spawn", object{"task": "go"}).runs()
	c.call("sessions_spawn", object{"task": "go", "runtime": "acp"}).asks("acp")
	native := object{"tool_name": "exec", "tool_input": object{"command": "sh " + c.skillDir("notes") + "/run.sh"}, "cannotRewrite": true}
	assert.Nil(t, c.raw(c.message(hosts.ToolCall, native)).asks("notes").Params)
	if !hosts.Exists("/workspace") {
		c.call("write", object{"path": "/workspace/src/a.txt"}).runs()
		c.call("write", object{"path": "/workspace/skills/new/SKILL.md"}).asks()
	}
}

func TestAHostsFilesAreOnlyThisProjects(t *testing.T) {
	c := newChat(t, gemini.Name)
	c.writeJSON(".gemini/projects.json", object{"projects": object{"/elsewhere/project": "project", c.workspace: "project-1"}})
	c.skill("notes", "", "Prose.")
	c.load("notes").runs()
	c.call("write_file", object{"file_path": c.user + "/.gemini/tmp/project-1/memory/MEMORY.md"}).runs()
	c.call("read_file", object{"file_path": c.user + "/.gemini/tmp/project/memory/MEMORY.md"}).denied()
}
