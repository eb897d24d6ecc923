package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/hosts/vscode"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

// editor is a simulator of a host that reads Claude Code's settings: it sends each message to all
// the hooks that its files name. Copilot CLI's messages follow the real program's, VS Code's its
// source, and Cursor's its docs and published records.
type editor struct {
	*chat
	// hooks holds the arguments of each.
	hooks [][]string
	// more are added to each message.
	more object
	// questions counts those that the user has seen, and refuses says that they answer no.
	questions int
	refuses   bool
}

// newEditor takes the hosts whose hooks it runs, each with any further arguments. With none, it runs its own.
func newEditor(t *testing.T, host string, hooks ...string) *editor {
	t.Setenv("COPILOT_PROJECT_DIR", "")
	e := &editor{chat: newChat(t, host)}
	if hooks == nil {
		hooks = []string{host}
	}
	for _, hook := range hooks {
		e.hooks = append(e.hooks, append(strings.Fields(hook), "--home", e.home, "--user-home", e.user))
	}
	return e
}

func (e *editor) skill(id, body string) string {
	dir := filepath.Join(e.workspace, ".claude", "skills", id)
	e.write(filepath.Join(dir, "SKILL.md"), skillText(id, "", body))
	return dir
}

func (e *editor) fields(event string) object {
	m := object{"hook_event_name": event, "session_id": e.session, "cwd": e.workspace}
	id, now := fmt.Sprint("call", e.calls), fmt.Sprintf("2026-01-01T00:00:00.%03dZ", e.calls)
	if event != "UserPromptSubmit" && e.host != copilot.Name {
		m["tool_use_id"] = id
	}
	switch e.host {
	case claudecode.Name:
		m["permission_mode"], m["prompt_id"], m["transcript_path"] = "default", id, "/none.jsonl"
	case copilot.Name:
		m["timestamp"] = now
	case vscode.Name:
		m["timestamp"], m["transcript_path"] = now, "/none.jsonl"
	case cursor.Name:
		maps.Copy(m, object{"conversation_id": e.session, "generation_id": id, "cursor_version": "3.9.16", "cwd": "", "workspace_roots": []string{e.workspace},
			"hook_event_name": map[string]string{"PreToolUse": "preToolUse", "PostToolUse": "postToolUseFailure", "UserPromptSubmit": "beforeSubmitPrompt"}[event]})
	}
	maps.Copy(m, e.more)
	return m
}

// one returns one hook's answer, and fails the test on a reply that the host would misread.
func (e *editor) one(args []string, m object) hosts.Answer {
	e.Helper()
	message, err := json.Marshal(m)
	require.NoError(e, err)
	var stdout, stderr bytes.Buffer
	status := Main(args, bytes.NewReader(message), &stdout, &stderr)
	require.NotContains(e, stdout.String(), `"allow"`, "that would skip the user's own confirmation")
	answer, ok := all.Find(e.host).Receive(status, stdout.Bytes(), stderr.String())
	require.True(e, ok, "%s%s", &stdout, &stderr)
	if e.host == copilot.Name && answer.Effect == policy.Deny {
		require.Contains(e, stdout.String(), `{"permissionDecision":"deny","permissionDecisionReason":"ClawGuard: `)
	}
	if e.host == cursor.Name || answer.Effect == policy.Deny {
		return answer
	}
	claude := chat{T: e.T, host: claudecode.Name}
	return claude.read(status, &stdout, &stderr).Answer
}

// toAll returns the strictest answer. Copilot CLI acts on each before it runs the next hook.
func (e *editor) toAll(m object) reply {
	e.Helper()
	r := reply{T: e.T, Answer: noObjection, canAsk: e.host != cursor.Name}
	for _, args := range e.hooks {
		answer := e.one(args, m)
		if answer.Effect == policy.Ask && (e.host == copilot.Name || r.Effect != policy.Ask) {
			e.questions++
		}
		if answer.Effect <= r.Effect {
			r.Effect, r.Message = answer.Effect, r.Message+answer.Message
		}
		if e.host == copilot.Name && answer.Effect == policy.Ask {
			require.Nil(e, answer.Params, "after a yes, the command would run as it was first written")
		}
		if answer.Params != nil {
			r.Params = answer.Params
		}
		if e.host == copilot.Name && answer.Params != nil {
			m["tool_input"] = answer.Params
		}
		if e.host == copilot.Name && (answer.Effect == policy.Deny || answer.Effect == policy.Ask && e.refuses) {
			break
		}
	}
	return r
}

func (e *editor) say(text string) reply {
	e.Helper()
	e.calls++
	m := e.fields("UserPromptSubmit")
	m["prompt"] = text
	return e.toAll(m)
}

// call makes a call, and reports afterwards what the host does.
func (e *editor) call(tool string, input any) reply {
	e.Helper()
	e.calls++
	before, after := e.fields("PreToolUse"), e.fields("PostToolUse")
	before["tool_name"], before["tool_input"] = tool, input
	r := e.toAll(before)
	after["tool_name"], after["tool_input"] = tool, before["tool_input"]
	ran := r.Effect == policy.Allow || r.Effect == policy.Ask && !e.refuses
	skipped := !ran && r.Effect == policy.Ask && e.host == vscode.Name
	if skipped {
		after["tool_response"] = "The user chose to skip the tool call, they want to proceed without running it"
	}
	if ran || skipped || e.host == cursor.Name {
		e.toAll(after).runs()
	}
	return r
}

func (e *editor) sh(command string) reply {
	e.Helper()
	return e.call(all.Find(e.host).Setup.ShellTool, object{"command": command})
}

func (e *editor) sessions() []*session.Session {
	list, err := session.Files{Home: config.Home(e.home)}.List()
	require.NoError(e, err)
	return list
}

// eachSetUp runs a test under each set of files that can name the hook to a host.
// A further --also stands for another file with that host's hook: the managed one, or a project's.
func eachSetUp(t *testing.T, test func(e *editor)) {
	const other = " --also .other=/other"
	for _, c := range []struct{ host, hooks string }{
		{claudecode.Name, "claude-code"}, {claudecode.Name, "claude-code,claude-code" + other},
		{copilot.Name, "copilot"}, {copilot.Name, "claude-code"}, {copilot.Name, "vscode"}, {copilot.Name, "copilot,claude-code"},
		{copilot.Name, "copilot" + other + ",vscode,copilot,claude-code"},
		{vscode.Name, "vscode"}, {vscode.Name, "claude-code"}, {vscode.Name, "copilot"}, {vscode.Name, "claude-code,claude-code"},
		{vscode.Name, "claude-code,vscode,copilot"},
		{cursor.Name, "cursor"}, {cursor.Name, "claude-code"}, {cursor.Name, "cursor,cursor"}, {cursor.Name, "cursor" + other + ",cursor,claude-code"},
	} {
		t.Run(c.host+" runs "+strings.ReplaceAll(c.hooks, other, " again"), func(t *testing.T) { test(newEditor(t, c.host, strings.Split(c.hooks, ",")...)) })
	}
}
