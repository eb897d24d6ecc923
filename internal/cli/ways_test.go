package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

// way is one way into ClawGuard. A new one joins the table of cases by a line in ways.
type way struct {
	name string
	// answer makes calls in a new session, under the machine's skills, and returns why each was denied.
	answer func(*machine, []wayCall) []policy.Reason
	// oneSkill says that only one can be in force. The others say that it can make only such calls.
	oneSkill, onlyServed, onlyCommands bool
	// asksOwner says that the owner is there, and can lift a protection.
	asksOwner bool
	// noViewer says that the host has no tool that views an image, so that such a tool is reach.
	noViewer bool
}

var ways = []way{
	{name: "check", answer: throughCheck, oneSkill: true},
	{name: "middleware", answer: throughMiddleware, oneSkill: true},
	{name: "mcp", answer: throughMCP, oneSkill: true, onlyServed: true},
	{name: "run", answer: throughRun, oneSkill: true, onlyCommands: true},
	{name: "replay", answer: throughReplay, asksOwner: true},
	{name: "serve", answer: func(m *machine, calls []wayCall) []policy.Reason { return throughSidecar(m, calls) }},
	{name: "serve on Redis", answer: throughFleet},
	{name: "claude-code", answer: throughHook("claude-code", "UserPromptSubmit", "PreToolUse", "Bash"), asksOwner: true, noViewer: true},
	{name: "codex", answer: throughHook("codex", "UserPromptSubmit", "PreToolUse", "Bash")},
	{name: "gemini", answer: throughHook("gemini", "BeforeAgent", "BeforeTool", "run_shell_command"), noViewer: true},
	{name: "openclaw", answer: throughOpenClaw, asksOwner: true},
}

// carried returns the calls of a case that can be made this way.
func (w way) carried(c wayCase) []wayCall {
	return slices.DeleteFunc(slices.Clone(c.calls), func(call wayCall) bool {
		return w.name == c.except || w.oneSkill && len(c.skills) > 1 || w.onlyServed && call.tool == "" || w.onlyCommands && call.command == "" ||
			w.noViewer && call.view && call.want == ""
	})
}

type fields = map[string]any

// spell returns a call's tool and parameters, where the shell and the MCP server have these names.
func (m *machine) spell(call wayCall, shell, server string) (string, fields) {
	switch {
	case call.command != "":
		return shell, fields{"command": call.command}
	case call.view:
		return "view_image", fields{"path": filepath.Join(m.user, call.path)}
	case call.path != "":
		return server + call.tool, fields{"path": filepath.Join(m.user, call.path)}
	}
	return server + call.tool, fields{}
}

func line(value any) string {
	text, _ := json.Marshal(value) // it holds only text
	return string(text) + "\n"
}

var reasonPattern = regexp.MustCompile(`\b[A-Z]+(_[A-Z]+)+\b`)

func reasonIn(text string) policy.Reason {
	if strings.Contains(text, `:"ask"`) { // a question to the owner names no reason
		return asks
	}
	return policy.Reason(reasonPattern.FindString(text))
}

// reasonOf runs a command that prints nothing but a denial, or an answer with no reason.
func (m *machine) reasonOf(cmd *exec.Cmd) policy.Reason {
	out, err := cmd.CombinedOutput()
	reason := reasonIn(string(out))
	require.True(m, err == nil || reason != "", "%v: %s", err, out)
	return reason
}

// reasonsOf returns the reason in each line that a command prints.
func (m *machine) reasonsOf(cmd *exec.Cmd) (reasons []policy.Reason) {
	out, _ := cmd.Output() // a denial is a failure too, and the lines tell
	for text := range strings.Lines(string(out)) {
		if !strings.HasPrefix(text, `{"type":"summary"`) {
			reasons = append(reasons, reasonIn(text))
		}
	}
	return reasons
}

func throughCheck(m *machine, calls []wayCall) []policy.Reason {
	var input string
	for _, call := range calls {
		tool, params := m.spell(call, "Bash", "mcp__s__")
		input += line(fields{"tool": tool, "params": params, "session": "s1"})
	}
	return m.reasonsOf(m.command(input, "clawguard", "check", m.folder("aa"), "--calls", "-", "--json"))
}

// throughMiddleware runs it in a process of its own, since it takes the user's home from the environment.
func throughMiddleware(m *machine, calls []wayCall) (reasons []policy.Reason) {
	var made []middleware.Call
	for _, call := range calls {
		tool, params := m.spell(call, "Bash", "mcp__s__")
		made = append(made, middleware.Call{Tool: tool, Params: params, Session: "s1"})
	}
	return m.reasonsOf(m.command("", "go-agent", m.folder("aa"), line(made)))
}

// goAgent makes calls through the middleware, and prints a line for each.
func goAgent(skill, made string) error {
	var calls []middleware.Call
	if err := json.Unmarshal([]byte(made), &calls); err != nil {
		return err
	}
	guard, err := middleware.New(context.Background(), middleware.Config{Skill: skill})
	if err != nil {
		return err
	}
	dispatch := guard.Wrap(func(context.Context, middleware.Call) (any, error) { return "done", nil })
	for _, call := range calls {
		result, err := dispatch(context.Background(), call)
		fmt.Printf("%q\n", fmt.Sprint(result, err))
	}
	return guard.Close()
}

// throughMCP has cat for a server, so a call that is allowed comes back.
func throughMCP(m *machine, calls []wayCall) []policy.Reason {
	var input string
	for i, call := range calls {
		tool, params := m.spell(call, "", "")
		input += line(fields{"jsonrpc": "2.0", "id": i, "method": "tools/call", "params": fields{"name": tool, "arguments": params}})
	}
	out, err := m.command(input, "clawguard", "mcp", "--skill", m.folder("aa"), "--name", "s", "--", "cat").Output()
	require.NoError(m, err)
	reasons := slices.Repeat([]policy.Reason{"unanswered"}, len(calls))
	for text := range strings.Lines(string(out)) {
		var message struct{ ID int }
		require.NoError(m, json.Unmarshal([]byte(text), &message))
		reasons[message.ID] = reasonIn(text)
	}
	return reasons
}

func throughRun(m *machine, calls []wayCall) (reasons []policy.Reason) {
	if out, err := exec.CommandContext(m.Context(), "bwrap", "--unshare-user", "--ro-bind", "/", "/", "true").CombinedOutput(); err != nil {
		m.Skipf("the sandbox cannot start here: %v: %s", err, out)
	}
	for _, call := range calls {
		words := strings.Fields(strings.ReplaceAll(call.command, "~", m.user))
		if strings.ContainsAny(call.command, "&|;$<>*'") {
			words = []string{"bash", "-c", call.command}
		}
		reasons = append(reasons, m.reasonOf(m.command("", "clawguard", append([]string{"run", "--json", m.folder("aa"), "--"}, words...)...)))
	}
	return reasons
}

func throughReplay(m *machine, calls []wayCall) []policy.Reason {
	said := func(message fields) string { return line(fields{"type": "message", "message": message}) }
	input := line(fields{"type": "session", "version": 3, "id": "s1", "cwd": m.project})
	input += said(fields{"role": "user", "content": "$" + strings.Join(m.skills, " $"), "__openclaw": fields{"senderIsOwner": true}})
	for i, call := range calls {
		tool, params := m.spell(call, "exec", "s__")
		input += said(fields{"role": "assistant", "content": []fields{{"type": "toolCall", "id": fmt.Sprint(i), "name": tool, "arguments": params}}})
	}
	return m.reasonsOf(m.command(input, "clawguard", "replay", "-", "--json", "--workspace", m.project))
}

func throughFleet(m *machine, calls []wayCall) []policy.Reason {
	if _, err := exec.LookPath("redis-server"); err != nil {
		m.Skip("redis-server is not installed")
	}
	return throughSidecar(m, calls, "--redis", redistest.Start(m).URL)
}

func throughSidecar(m *machine, calls []wayCall, flags ...string) (reasons []policy.Reason) {
	socket := filepath.Join(socketFolder(m.T, nil), "s")
	cmd := m.command("", "clawguard", append([]string{"serve", "--child", "--json", "--socket", socket}, flags...)...)
	in, err := cmd.StdinPipe()
	require.NoError(m, err)
	out, err := cmd.StdoutPipe()
	require.NoError(m, err)
	require.NoError(m, cmd.Start())
	require.NoError(m, json.NewDecoder(out).Decode(new(fields)))
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}}
	post := func(route string, body fields) (answer policy.Answer) {
		response, err := client.Post("http://localhost/v1/"+route, "application/json", strings.NewReader(line(body)))
		require.NoError(m, err)
		defer response.Body.Close()
		require.NoError(m, json.NewDecoder(response.Body).Decode(&answer))
		require.Equal(m, http.StatusOK, response.StatusCode, answer.Message)
		return answer
	}
	for _, id := range m.skills {
		post("activate", fields{"session": "s1", "skill": m.folder(id)})
	}
	for _, call := range calls {
		tool, params := m.spell(call, "Bash", "mcp__s__")
		reasons = append(reasons, post("check", fields{"session": "s1", "tool": tool, "params": params}).Reason)
	}
	require.NoError(m, in.Close())
	require.NoError(m, cmd.Wait())
	return reasons
}

// throughHook has the owner name each skill.
func throughHook(host, promptEvent, toolEvent, shell string) func(*machine, []wayCall) []policy.Reason {
	return func(m *machine, calls []wayCall) (reasons []policy.Reason) {
		send := func(message fields) policy.Reason {
			message["session_id"], message["cwd"] = "s1", m.project
			return m.reasonOf(m.command(line(message), "clawguard-hook", host))
		}
		for _, id := range m.skills {
			require.Empty(m, send(fields{"hook_event_name": promptEvent, "prompt": "/" + id}))
		}
		for _, call := range calls {
			tool, params := m.spell(call, shell, "mcp__s__")
			reasons = append(reasons, send(fields{"hook_event_name": toolEvent, "tool_name": tool, "tool_input": params}))
		}
		return reasons
	}
}

func throughOpenClaw(m *machine, calls []wayCall) (reasons []policy.Reason) {
	send := func(message fields) policy.Reason {
		message["session"], message["workspace"], message["sender"] = "s1", m.project, "owner"
		return m.reasonOf(m.command(line(message), "clawguard-hook", "openclaw"))
	}
	require.Empty(m, send(fields{"event": "prompt", "prompt": "$" + strings.Join(m.skills, " $")}))
	for _, call := range calls {
		tool, params := m.spell(call, "exec", "s__")
		reasons = append(reasons, send(fields{"event": "tool", "tool": tool, "params": params}))
	}
	return reasons
}
