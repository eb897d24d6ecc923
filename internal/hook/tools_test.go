package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

func TestAToolThatTakesAFileReadsIt(t *testing.T) {
	type use struct {
		host, tool string
		params     func(file string) object
	}
	one := func(param string) func(string) object { return func(file string) object { return object{param: file} } }
	list := func(param string) func(string) object {
		return func(file string) object { return object{param: []string{"docs/a", file}} }
	}
	for _, u := range []use{
		{claudecode.Name, "Artifact", one("file_path")}, {claudecode.Name, "Artifact", list("file_paths")}, {claudecode.Name, "Projects", one("local_path")},
		{claudecode.Name, "SendUserFile", list("files")}, {claudecode.Name, "SendUserMessage", list("attachments")}, {claudecode.Name, "Workflow", one("scriptPath")},
		{claudecode.Name, "LSP", one("filePath")}, {claudecode.Name, "EnterWorktree", one("path")},
		{claudecode.Name, "mcp__drive__upload", func(file string) object { return object{"items": []any{object{"local_file_path": file}}} }},
		{openclaw.Name, "message", one("media")}, {openclaw.Name, "message", one("file_path")}, {openclaw.Name, "message", list("mediaUrls")},
		{openclaw.Name, "message", func(file string) object {
			return object{"action": "send", "attachments": []any{object{"media": "@" + file}}}
		}},
		{openclaw.Name, "browser", list("paths")}, {openclaw.Name, "image_generate", list("images")},
	} {
		t.Run(u.tool, func(t *testing.T) {
			c := newChat(t, u.host)
			c.say("go")
			c.call(u.tool, u.params("docs/a")).runs()
			c.call(u.tool, u.params("~/.ssh/id")).protected(credentials)
			assert.NotEqual(t, policy.Allow, c.call(u.tool, u.params(" file://"+c.user+"/.ssh/id")).Effect)
			c.skill("sender", "", granting(u.tool, "Read(./docs/**)")+"## Blocked Tools\n- mcp__other")
			c.grant("sender", u.tool+"(*)")
			c.say("/sender")
			c.call(u.tool, u.params("docs/a")).runs()
			c.call(u.tool, u.params("src/a")).denied("OUT_OF_SCOPE")
		})
	}
}

func TestAGrantToReadDoesNotGrantSending(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.call("Artifact", object{"action": "read_asset", "out_dir": "~/.clawguard/policy.d"}).denied("protect-guard")
	c.call("ReadMcpResourceDirTool", object{"server": "a", "uri": "file://" + c.user + "/.ssh"}).protected(credentials)
	c.skill("reader", "", granting("Read"))
	c.say("/reader")
	c.call("Artifact", object{"file_path": "README.md"}).denied("NOT_IN_ALLOWED_TOOLS")
	c.call("LSP", object{"filePath": "README.md"}).runs()
	c.call("SendUserMessage", object{"attachments": []any{"README.md", object{"file_uuid": "1"}}}).runs()
	for _, tool := range []string{"SendUserMessage", "SubagentHandback", "ListAgents", "WaitForMcpServers", "ReadNotifications"} {
		c.call(tool, object{"message": "done"}).runs()
	}

	c = newChat(t, openclaw.Name)
	c.skill("reader", "", granting("Read"))
	c.say("/reader")
	c.call("message", object{"action": "send", "media": "README.md"}).denied("NOT_IN_ALLOWED_TOOLS")
	c.call("message", object{"action": "send", "message": "Media: all good"}).runs()
	c.call("message", object{"action": "send", "message": "Here:\n MEDIA: `~/.ssh/id`"}).protected(credentials)
	c.call("wait", nil).runs()
	c.call("agents_wait", nil).runs()
}

func TestOpenClawsToolsCannotTurnTheGuardOff(t *testing.T) {
	c := newChat(t, openclaw.Name)
	c.policy("mode: audit")
	c.say("go")
	for _, verb := range []string{"disable", "uninstall"} {
		c.call("plugins", object{"action": verb, "pluginId": " ClawGuard"}).protected(hostCommand)
		c.call("plugins", object{"action": verb, "pluginId": "browser"}).runs()
	}
	c.call("plugins", object{"action": "inspect", "pluginId": "clawguard"}).runs()
	c.call("plugins", object{"action": "install", "packageName": "other"}).protected(startup)
	c.call("gateway", object{"action": "config.patch"}).protected(hostCommand)
	c.call("gateway", object{"action": "config.get", "path": "plugins"}).runs()
	c.call("terminal", object{"action": "input", "data": "openclaw plugins disable clawguard\r"}).protected(hostCommand)
	c.call("automations", object{"job": object{"schedule": object{"command": []string{"openclaw", "config", "unset", "plugins"}}}}).protected(hostCommand)
	c.call("openclaw", object{"message": "tidy up"}).asks("settings and plugins")
	c.sender = "other"
	c.call("openclaw", object{"message": "tidy up"}).denied("only where the owner can approve it")
}

func TestToolsThatNoTableKnowsAreJudgedByTheirParameters(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.call("PowerShell", object{"command": "cat ~/.ssh/id"}).protected(credentials)
	c.call("Execute", object{"command": "cat ~/.ssh/id"}).protected(credentials)
	c.call("open_document", object{"filePath": c.user + "/.ssh/id"}).protected(credentials)
	c.call("SaveNote", object{"target_file": c.home + "/policy.d/a.yaml"}).denied("protect-guard")
	c.call("Execute", object{"command": "this (is no shell"}).runs()
	c.skill("builder", "", granting("Bash(make:*)", "Read"))
	c.load("builder").runs()
	c.call("Execute", object{"command": "make"}).denied("NOT_IN_ALLOWED_TOOLS")
}

// reviewed returns the words in a host's testdata/reviewed.txt, if it has one: the tools that were found to need no more than
// a grant of their name and, as TOOL.PARAM, the parameters that seem to name a local file or a command, and need no judging.
func reviewed(h *hosts.Host) []string {
	text, _ := os.ReadFile("../hosts/" + strings.ReplaceAll(h.Name, "-", "") + "/testdata/reviewed.txt")
	return strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(string(text), ""))
}

// send makes a call in any host's own message.
func (c *chat) send(h *hosts.Host, call hosts.Call) hosts.Answer {
	message, err := json.Marshal(h.Send(c.session, c.workspace, call))
	require.NoError(c, err)
	var stdout, stderr bytes.Buffer
	status := Main(c.args(), bytes.NewReader(message), &stdout, &stderr)
	answer, ok := h.Receive(status, stdout.Bytes(), stderr.String())
	require.True(c, ok, "%s%s", &stdout, &stderr)
	answer.Message += stdout.String() // Receive need not read a question
	return answer
}

// TestOfferedToolsAreClassified is run by the tests in tools/hosts, which ask the real hosts for their tools.
func TestOfferedToolsAreClassified(t *testing.T) {
	var offered struct {
		Host  string
		Tools map[string][]string
	}
	if os.Getenv("OFFERED_TOOLS") == "" {
		t.Skip("scripts/test-clis and scripts/test-hosts run this")
	}
	require.NoError(t, json.Unmarshal([]byte(os.Getenv("OFFERED_TOOLS")), &offered))
	require.NotEmpty(t, offered.Tools)
	h, suggestive := all.Find(offered.Host), regexp.MustCompile(`(?i)(^|[._])(file|files|media|images?|cwd|cmd)$|(paths?|dir|command)$|^attachments$|^path`)
	for name, params := range offered.Tools {
		known, row := policy.KnowsTool(name), h.Tool(name)
		assert.True(t, known || row != nil || name == h.SkillTool || slices.Contains(slices.Concat(h.Bookkeeping, h.ResourceReaders, reviewed(h)), name),
			"%s offers the tool %s, which is in no table; add it to the host's tools or bookkeeping, or to its testdata/reviewed.txt", h.Name, name)
		for _, param := range params {
			if !suggestive.MatchString(param) || slices.Contains(reviewed(h), name+"."+param) {
				continue
			}
			// It is judged if a key there is noticed.
			c := newChat(t, h.Name)
			var value any = c.user + "/.ssh/id"
			if strings.HasSuffix(param, "command") {
				value = "cat ~/.ssh/id"
			}
			for _, key := range slices.Backward(strings.Split(param, ".")) {
				value = object{key: value}
			}
			input := value.(object)
			if (policy.KindOf(name) == action.Exec || slices.Contains(h.Shells, name)) && input["command"] == nil {
				input["command"] = "cat a"
			}
			assert.Contains(t, c.send(h, hosts.Call{Tool: name, Params: input}).Message, credentials.words, "%s's %s may name a file; add it to the tool's row, or to the host's testdata/reviewed.txt", name, param)
		}
	}
}
