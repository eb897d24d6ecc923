package hook

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

func TestEachHostsTools(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: X\n+text\n*** End Patch\n"
	path := [2]string{"~/project/notes", "~/.ssh/id"}
	command, url := [2]string{"cat README.md", "cat ~/.ssh/id"}, [2]string{"https://example.com/a", "http://10.0.0.1/a"}
	for _, tt := range []struct {
		host, tool, param, form string
		values                  [2]string
	}{
		{claudecode.Name, "Bash", "command", "X", command}, {claudecode.Name, "Monitor", "command", "X", command},
		{claudecode.Name, "Read", "file_path", "X", path}, {claudecode.Name, "Write", "file_path", "X", path}, {claudecode.Name, "Edit", "file_path", "X", path},
		{claudecode.Name, "Grep", "path", "X", path}, {claudecode.Name, "NotebookEdit", "notebook_path", "X", path},
		{claudecode.Name, "WebFetch", "url", "X", url},
		{codex.Name, "Bash", "command", "X", command}, {codex.Name, "apply_patch", "command", patch, path},
		{gemini.Name, "run_shell_command", "command", "X", command}, {gemini.Name, "read_file", "file_path", "X", path},
		{gemini.Name, "write_file", "file_path", "X", path}, {gemini.Name, "replace", "file_path", "X", path}, {gemini.Name, "read_many_files", "include", "X", path},
		{gemini.Name, "grep_search", "dir_path", "X", path},
		{gemini.Name, "web_fetch", "prompt", "Compare https://example.org and (X), briefly", url},
		{openclaw.Name, "exec", "command", "X", command}, {openclaw.Name, "read", "path", "X", path}, {openclaw.Name, "apply_patch", "input", patch, path},
		{openclaw.Name, "web_fetch", "url", "X", url}, {openclaw.Name, "browser", "targetUrl", "X", url},
	} {
		t.Run(tt.host+" "+tt.tool, func(t *testing.T) {
			c := newChat(t, tt.host)
			call := func(value string) reply {
				return c.call(tt.tool, object{tt.param: strings.Replace(tt.form, "X", strings.Replace(value, "~", c.user, 1), 1)})
			}
			assert.Empty(t, call(tt.values[0]).runs().Message)
			if tt.values == url {
				call(tt.values[1]).protected(addresses)
			} else {
				call(tt.values[1]).protected(credentials)
			}
		})
	}
}

func TestListingReadsNothingButIsStillJudged(t *testing.T) {
	for _, tt := range [][3]string{{claudecode.Name, "Glob", "path"}, {gemini.Name, "list_directory", "dir_path"}, {gemini.Name, "glob", "dir_path"}} {
		c := newChat(t, tt[0])
		c.call(tt[1], object{tt[2]: c.user + "/.ssh"}).runs()
		c.call(tt[1], object{tt[2]: c.home}).denied("protect-guard")
	}
}

func TestGeminiNamesAnMCPToolByItsContext(t *testing.T) {
	c := newChat(t, gemini.Name)
	c.policy("defaults: {effect: allow}\nrules: [{effect: deny, action: mcp__my_db__drop}]")
	c.raw(c.message(hosts.ToolCall, object{"tool_name": "mcp_my_db_drop", "mcp_context": object{"server_name": "my_db", "tool_name": "drop"}})).denied()
	c.raw(c.message(hosts.ToolCall, object{"tool_name": "mcp_my_db_drop", "mcp_context": object{"server_name": "my", "tool_name": "db_drop"}})).runs()
}

func TestMessagesThatAreNoFault(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.raw(`{"hook_event_name":"SessionStart"}`).runs()
	c.raw(strings.Replace(c.message(hosts.Prompt, object{"prompt": "HALF"}), "HALF", `cut \ud83d`, 1)).runs()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestUnreadableMessagesDeny(t *testing.T) {
	eachHost(t, func(c *chat) {
		good := c.message(hosts.ToolCall, object{"tool_name": "Bash", "tool_input": object{"command": "ls"}})
		for _, message := range []string{"", "null", "[]", "{}", good[:len(good)-1], good + good, strings.Repeat("[", 100_000),
			strings.ReplaceAll(good, `"command":"ls"`, `"command":"rm x","command":"ls"`), strings.ReplaceAll(good, `"s1"`, `""`),
			strings.ReplaceAll(good, `"ls"`, `7`), c.message(hosts.ToolCall, nil),
			c.message(hosts.ToolCall, object{"hook_event_name": " PreToolUse", "event": " tool", "tool_name": "Bash", "tool_input": object{"command": "ls"}})} {
			c.raw(message).denied("ClawGuard: ")
		}
		silent, writer := io.Pipe()
		defer writer.Close()
		for want, stdin := range map[string]io.Reader{
			"larger than 64 MiB": readerFunc(func(p []byte) (int, error) { return len(p), nil }),
			"panicked":           readerFunc(func([]byte) (int, error) { panic("fault") }),
			"closed pipe":        iotest.ErrReader(io.ErrClosedPipe),
			"within 1ms":         silent,
		} {
			deadline := Deadline
			if stdin == io.Reader(silent) {
				deadline = time.Millisecond
			}
			var stdout, stderr bytes.Buffer
			c.read(answerWithin(deadline, c.args(), stdin, &stdout, &stderr), &stdout, &stderr).denied(want)
		}
	})
}

func TestWrongArgumentsDeny(t *testing.T) {
	c := newChat(t, claudecode.Name)
	for _, args := range [][]string{nil, {"emacs"}, {claudecode.Name, "--help"}, {claudecode.Name, "more"}, {claudecode.Name, "--also", "/x"}} {
		var stdout, stderr bytes.Buffer
		c.read(Main(args, strings.NewReader("{}"), &stdout, &stderr), &stdout, &stderr).denied("usage")
	}
}

func TestABrokenPolicyDeniesCallsButNotTheChat(t *testing.T) {
	eachHost(t, func(c *chat) {
		c.policy("mode: audit\nrules: [{efect: allow}]")
		c.sh("ls").denied("policy.yaml", "efect")
		c.say("why?").runs()
	})
}

func TestDamageBlocksOnlyWhatCouldLoosenTheGuard(t *testing.T) {
	eachHost(t, func(c *chat) {
		file := session.Files{Home: config.Home(c.home)}.Path(c.host, "s1")
		for _, damage := range [][3]string{
			{file, `{"format":1,"ski`, "damaged"}, {file, `{}`, "damaged"}, {file, `{"format":2}`, "newer"},
			{config.Home(c.home).ConfigFile(), "nonsense: [", "config.yaml"},
		} {
			c.write(damage[0], damage[1])
			c.sh("ls").denied(damage[2])
			c.approve()
			c.say("what is wrong?").runs(damage[2])
			c.say("/deploy now").denied(damage[2])
		}
		if c.sender = "other"; c.host == openclaw.Name {
			c.say("hello").denied()
		}
	})
}

func TestASessionThatStaysLockedDenies(t *testing.T) {
	c := newChat(t, codex.Name)
	unlock, err := durable.Lock(t.Context(), session.Files{Home: config.Home(c.home)}.Path(c.host, "s1")+".lock")
	require.NoError(t, err)
	defer unlock()
	var stdout, stderr bytes.Buffer
	stdin := strings.NewReader(c.message(hosts.ToolCall, object{"tool_name": "update_plan"}))
	c.read(answerWithin(20*time.Millisecond, c.args(), stdin, &stdout, &stderr), &stdout, &stderr).denied("FETCH_ERROR")
}

func TestOldSessionsAreCleaned(t *testing.T) {
	sessions := session.Files{Home: config.Home(t.TempDir())}
	for _, id := range []string{"old", "new"} {
		require.NoError(t, sessions.Update(t.Context(), codex.Name, id, func(*session.Session) {}))
	}
	require.NoError(t, os.Chtimes(sessions.Path(codex.Name, "old"), time.Time{}, time.Now().Add(-session.Life-time.Hour)))
	require.NoError(t, sessions.Clean())
	left, err := filepath.Glob(sessions.Home.Path("sessions", "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{sessions.Path(codex.Name, "new"), sessions.Path(codex.Name, "new") + ".lock"}, left)
}

func (c *chat) violations() (reasons []string) {
	for record, err := range audit.Open(config.Home(c.home).AuditDir()).List(audit.Filter{}) {
		require.NoError(c, err)
		reasons = append(reasons, record.Reason)
	}
	return reasons
}

func buildHook(t *testing.T) string {
	hook := filepath.Join(t.TempDir(), "clawguard-hook.exe")
	out, err := exec.Command("go", "build", "-o", hook, "../../cmd/clawguard-hook").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return hook
}

func TestFiftyProcessesShareOneLimit(t *testing.T) {
	hook := buildHook(t)
	c := newChat(t, claudecode.Name)
	c.skill("counted", "", granting("Bash(ls:*)")+"## Constraints\n- max_external_calls_per_session: 10")
	c.load("counted").runs()

	var hooks [50]*exec.Cmd
	var stdout, stderr [50]bytes.Buffer
	var inputs [50]io.WriteCloser
	for i := range hooks {
		hooks[i] = exec.Command(hook, c.args()...)
		hooks[i].Stdout, hooks[i].Stderr = &stdout[i], &stderr[i]
		input, err := hooks[i].StdinPipe()
		require.NoError(t, err)
		inputs[i] = input
		require.NoError(t, hooks[i].Start())
		_, err = io.WriteString(inputs[i], c.message(hosts.ToolCall, object{"tool_name": "Bash", "tool_input": object{"command": "ls"}}))
		require.NoError(t, err)
	}
	for _, input := range inputs { // all are waiting by now
		require.NoError(t, input.Close())
	}
	allowed := 0
	for i, cmd := range hooks {
		_ = cmd.Wait() // its status is read below
		if r := c.read(cmd.ProcessState.ExitCode(), &stdout[i], &stderr[i]); r.Effect == policy.Allow {
			allowed++
		} else {
			r.denied("SESSION_LIMIT_EXCEEDED")
		}
	}
	assert.Equal(t, 10, allowed)
}

func TestTheHookStaysLean(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../../cmd/clawguard-hook").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "clawguard/internal/hook\n")
	assert.NotRegexp(t, `(?m)go-ethereum|^net(/http)?$|clawguard/(verify|registry|chain|internal/sandbox)|esbuild|sitter|opentelemetry`, string(out))
}
