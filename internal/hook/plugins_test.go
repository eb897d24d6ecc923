package hook

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/opencode"
	"github.com/clawguard/clawguard/internal/hosts/pi"
)

// tell sends a message as the plugins for OpenCode and Pi do.
func (c *chat) tell(fields object) reply {
	c.Helper()
	message := object{"event": "tool", "session": c.session, "workspace": c.workspace, "worktree": c.workspace}
	maps.Copy(message, fields)
	text, err := json.Marshal(message)
	require.NoError(c, err)
	var stdout bytes.Buffer
	require.Zero(c, Main(c.args(), bytes.NewReader(text), &stdout, &stdout))
	r := reply{T: c.T}
	require.NoError(c, json.Unmarshal(stdout.Bytes(), &r.Answer))
	return r
}

func (c *chat) use(tool string, params object) reply {
	c.Helper()
	return c.tell(object{"tool": tool, "params": params})
}

// underWorker returns a chat under a skill that may use the workspace, less some of it.
func underWorker(t *testing.T, host string) *chat {
	c := newChat(t, host)
	for _, name := range []string{"secret/key", "src/a.js", "Jo’s/list", "node_modules/@types/x"} {
		c.write(filepath.Join(c.workspace, name), "x")
	}
	c.skill("worker", "", granting("Read", "Write", "Bash", "Task")+"## Blocked Tools\n- Read(./secret/**)\n- Write(./secret/**)\n- Read(./Jo’s/**)")
	c.grant("worker", "mcp__my_db")
	c.tell(object{"event": "prompt", "sender": "owner", "prompt": "go", "skills": []string{"worker"}}).runs()
	return c
}

func TestOpenCodesTools(t *testing.T) {
	c := underWorker(t, opencode.Name)
	for _, tool := range []string{"read", "write", "edit"} {
		c.use(tool, object{"filePath": "src/a.js"}).runs()
		c.use(tool, object{"filePath": "secret/key", "path": "src/a.js"}).denied("IN_BLOCKED_TOOLS")
		c.use(tool, object{"filePath": "~/../secret/key"}).denied()
	}
	c.use("bash", object{"command": "cat a.js", "workdir": "src"}).runs()
	c.use("bash", object{"command": "cat key", "workdir": "secret"}).denied("IN_BLOCKED_TOOLS")
	c.use("grep", object{"pattern": "x", "path": "src"}).runs()
	c.use("grep", object{"pattern": "x", "paths": []string{"src"}, "glob": "*.js"}).denied("IN_BLOCKED_TOOLS")
	c.use("apply_patch", object{"patchText": "*** Begin Patch\n*** Add File: src/b\n+x\n*** End Patch"}).runs()
	c.use("apply_patch", object{"patchText": "*** Begin Patch\n*** Add File: secret/b\n+x\n*** End Patch"}).denied("IN_BLOCKED_TOOLS")
	c.use("webfetch", object{"url": "https://example.com"}).denied("example.com")
	c.tell(object{"tool": "my_db_query", "server": "my_db"}).runs()
	c.tell(object{"tool": "my_db_query", "server": "my"}).denied()
	c.tell(object{"tool": "apply_patch", "server": "apply", "params": object{"patchText": "*** Begin Patch\n*** Delete File: secret/key\n*** End Patch"}}).denied("IN_BLOCKED_TOOLS")
}

func TestOpenCodeReadsTheFilesThatATaskMentions(t *testing.T) {
	c := underWorker(t, opencode.Name)
	for _, task := range []string{"@secret/key", "see (@secret/key, too)", "@secret/key.", "@secret/key..x", "@secret/key\u00a0x", "@./secret/key", "@" + c.workspace + "/secret/key"} {
		c.use("task", object{"prompt": task}).denied("IN_BLOCKED_TOOLS")
	}
	c.use("task", object{"prompt": "@general: mail jo@secret/key about `@secret/key`, @types/x, @src and @src/a.js @ @."}).runs()
	c.session = "under no skill"
	c.use("task", object{"prompt": "@~/.ssh/id"}).denied("protect-credentials")
}

func TestPisTools(t *testing.T) {
	c := underWorker(t, pi.Name)
	for _, tool := range []string{"read", "write", "edit"} {
		c.use(tool, object{"path": "node_modules/@types/x"}).runs()
		c.use(tool, object{"path": "secret/key"}).denied("IN_BLOCKED_TOOLS")
		c.use(tool, object{"path": "@secret/key"}).denied("IN_BLOCKED_TOOLS")
	}
	c.use("read", object{"path": "Jo's/list"}).denied("IN_BLOCKED_TOOLS")
	c.use("bash", object{"command": "cat secret/key", "workdir": "src"}).denied("IN_BLOCKED_TOOLS")
	c.use("grep", object{"pattern": "x", "glob": "*.js"}).runs()
	c.use("grep", object{"pattern": "x", "include": "*.js"}).denied("IN_BLOCKED_TOOLS")
	c.use("mcp__my_db__query", nil).runs()
}

func TestAForkInheritsOnce(t *testing.T) {
	c := underWorker(t, pi.Name)
	c.session = "fork"
	for _, step := range []struct {
		prompt string
		active []string // in the parent and the fork together
	}{{"go on", []string{"worker", "worker"}}, {"guard release", []string{"worker"}}, {"go on", []string{"worker"}}} {
		c.tell(object{"event": "prompt", "sender": "owner", "prompt": step.prompt, "parents": []string{"s1"}}).runs()
		assert.Equal(t, step.active, c.active(), step.prompt)
	}
}

func TestStartingAHostWithoutItsPluginIsProtected(t *testing.T) {
	c := newChat(t, opencode.Name)
	for _, command := range []string{"opencode --pure run hi", "OPENCODE_PURE=1 opencode run hi", "env OPENCODE_PURE=1 opencode run hi",
		"export XDG_CONFIG_HOME=/tmp/x; npx opencode-ai run hi", "opencode run -c yes", "pi -ne -p hi", "pi --agent-dir /tmp/x -p hi",
		"PI_CODING_AGENT_DIR=/tmp/x pi -p hi", "npx @earendil-works/pi-coding-agent --no-extensions", "pi --session x -p yes",
		"rm ~/.config/opencode/plugins/clawguard.js", "rm -r ~/.pi/agent/extensions/clawguard"} {
		c.use("bash", object{"command": command}).denied("protect-guard")
	}
	c.use("write", object{"filePath": c.user + "/.config/opencode/plugins/clawguard/hook.js"}).denied("protect-guard")
	for _, folder := range []string{"plugin", "tool", "skill", "command", "agent", "mode"} {
		c.use("write", object{"filePath": ".opencode/" + folder + "/a/b"}).denied("protect-startup")
		c.use("write", object{"filePath": ".opencode/" + folder + "s/a/b"}).denied("protect-startup")
	}
	c.use("write", object{"filePath": ".opencode/plans/a.md"}).runs()
	for _, command := range []string{"opencode run hi", "CI=1 opencode --version", "pi -p hi", "XDG_CONFIG_HOME=/tmp/x make", "cat opencode.json"} {
		c.use("bash", object{"command": command}).runs()
	}
}

func TestASkillOfPisMayBeOneFile(t *testing.T) {
	c := newChat(t, pi.Name)
	root := filepath.Join(c.user, ".pi", "agent", "skills")
	c.write(filepath.Join(root, "README.md"), "My skills")
	c.write(filepath.Join(root, "one.md"), skillText("lister", "", granting("Bash(ls:*)")))
	c.tell(object{"event": "prompt", "sender": "owner", "prompt": "go"}).runs()
	for _, name := range []string{"README.md", "missing.md"} {
		c.use("read", object{"path": filepath.Join(root, name)}).runs()
	}
	assert.Empty(t, c.active())
	c.use("read", object{"path": filepath.Join(root, "one.md")}).runs()
	c.use("bash", object{"command": "ls"}).runs()
	c.use("bash", object{"command": "make"}).denied("OUT_OF_SCOPE", "Bash(ls:*)")

	c.session = "named"
	c.tell(object{"event": "named", "sender": "owner", "skills": []string{"lister"}}).runs()
	c.use("bash", object{"command": "make"}).denied("OUT_OF_SCOPE", "Bash(ls:*)")
}
