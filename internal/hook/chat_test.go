package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

type object = map[string]any

// chat plays one host's side of a conversation, in that host's own messages.
type chat struct {
	*testing.T
	host, home, user, workspace string
	// sender is who speaks, for OpenClaw.
	sender  string
	session string
	flags   []string
	calls   int
	last    object
}

func newChat(t *testing.T, host string) *chat {
	user, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	c := &chat{T: t, host: host, user: user, home: filepath.Join(user, ".clawguard"), workspace: filepath.Join(user, "project"), sender: "owner", session: "s1"}
	c.write(filepath.Join(c.workspace, "README.md"), "hello")
	return c
}

func (c *chat) write(path, text string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(c, os.WriteFile(path, []byte(text), 0o600))
}

func (c *chat) policy(text string) {
	c.write(filepath.Join(config.Home(c.home).PolicyDir(), "policy.yaml"), "version: 1\n"+text)
}

func (c *chat) skillDir(id string) string {
	if c.host == claudecode.Name {
		return filepath.Join(c.user, ".claude", "skills", id)
	}
	return filepath.Join(c.user, ".agents", "skills", id)
}

func skillText(id, frontmatter, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Helps.\n%s\n---\n# %[1]s\n\n%[3]s\n", id, frontmatter, body)
}

// granting is the body of a skill that binds, as a list of pre-approvals does not.
func granting(tools ...string) string {
	return "## Allowed Tools\n- " + strings.Join(tools, "\n- ") + "\n"
}

// skill saves an unpublished skill, and returns its SKILL.md.
func (c *chat) skill(id, frontmatter, body string) string {
	file := filepath.Join(c.skillDir(id), "SKILL.md")
	c.write(file, skillText(id, frontmatter, body))
	return file
}

func (c *chat) args() []string {
	return append([]string{c.host, "--home", c.home, "--user-home", c.user}, c.flags...)
}

// reply is an answer as the host reads it.
type reply struct {
	*testing.T
	hosts.Answer
	// canAsk says that the owner was there to be asked.
	canAsk bool
}

func (c *chat) raw(message string) reply {
	c.Helper()
	var stdout, stderr bytes.Buffer
	return c.read(Main(c.args(), strings.NewReader(message), &stdout, &stderr), &stdout, &stderr)
}

// read fails the test on any reply but those that the host is documented to honour.
func (c *chat) read(status int, stdout, stderr *bytes.Buffer) reply {
	c.Helper()
	r := reply{T: c.T, canAsk: all.Find(c.host).CanAsk && c.sender == "owner"}
	if c.host == openclaw.Name {
		require.Zero(c, status)
		require.NoError(c, json.Unmarshal(stdout.Bytes(), &r.Answer))
		return r
	}
	if status != 0 {
		require.Equal(c, 2, status)
		r.Message = strings.TrimSpace(stderr.String())
		require.NotEmpty(c, r.Message)
		if stdout.Len() > 0 {
			require.Equal(c, claudecode.Name, c.host)
			reason, _ := json.Marshal(r.Message)
			require.JSONEq(c, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":`+string(reason)+`}}`, stdout.String())
		}
		return r
	}
	var out struct {
		SystemMessage      string
		HookSpecificOutput *struct {
			HookEventName, PermissionDecision, PermissionDecisionReason string
			UpdatedInput                                                object
			ToolInput                                                   object `json:"tool_input"`
		}
	}
	if stdout.Len() > 0 {
		decoder := json.NewDecoder(stdout)
		decoder.DisallowUnknownFields()
		require.NoError(c, decoder.Decode(&out))
	}
	r.Effect, r.Message = policy.Allow, out.SystemMessage
	switch specific := out.HookSpecificOutput; {
	case specific == nil:
	case c.host == gemini.Name:
		require.Equal(c, []string{"BeforeTool", ""}, []string{specific.HookEventName, specific.PermissionDecision})
		r.Params = specific.ToolInput
	case specific.PermissionDecision == "":
		require.Equal(c, []string{claudecode.Name, "PreToolUse"}, []string{c.host, specific.HookEventName})
		r.Params = specific.UpdatedInput
	default:
		r.Params = specific.UpdatedInput
		require.Equal(c, []string{claudecode.Name, "PreToolUse", "ask"}, []string{c.host, specific.HookEventName, specific.PermissionDecision})
		r.Effect, r.Message = policy.Ask, specific.PermissionDecisionReason
	}
	return r
}

func (r reply) is(effect policy.Effect, parts []string) reply {
	r.Helper()
	require.Equal(r, effect.String(), r.Effect.String(), r.Message)
	for _, part := range parts {
		assert.Contains(r, r.Message, part)
	}
	return r
}

func (r reply) runs(parts ...string) reply { r.Helper(); return r.is(policy.Allow, parts) }
func (r reply) asks(parts ...string) reply { r.Helper(); return r.is(policy.Ask, parts) }
func (r reply) denied(parts ...string)     { r.Helper(); r.is(policy.Deny, parts) }

// stopped expects a question where the owner can be asked, and else a denial.
func (r reply) stopped(parts ...string) {
	r.Helper()
	if r.canAsk {
		r.asks(parts...)
	} else {
		r.denied(parts...)
	}
}

// protection is a built-in one that the owner can lift: its name in a denial, and its words in a question.
type protection struct{ rule, words string }

var (
	credentials  = protection{"protect-credentials", "where credentials are kept"}
	dotenv       = protection{"protect-dotenv", "such files hold secrets"}
	hostSettings = protection{"protect-guard", "an agent's settings"}
	hostCommand  = protection{"protect-guard", "can turn ClawGuard off"}
	startup      = protection{"protect-startup", "runs code later"}
	skillFiles   = protection{"protect-startup", "change the skill in"}
	addresses    = protection{"protect-addresses", "trust whoever connects"}
)

func (r reply) protected(p protection) reply {
	r.Helper()
	if r.canAsk {
		return r.asks(p.words)
	}
	return r.is(policy.Deny, []string{"POLICY_DENIED", p.rule})
}

// message completes a message of a kind with what every one of the host's holds.
func (c *chat) message(kind hosts.Kind, fields object) string {
	names := map[hosts.Kind]string{hosts.ToolCall: "PreToolUse", hosts.Approved: "PostToolUse", hosts.Prompt: "UserPromptSubmit", hosts.Named: "UserPromptExpansion"}
	if c.host == gemini.Name {
		names = map[hosts.Kind]string{hosts.ToolCall: "BeforeTool", hosts.Approved: "AfterTool", hosts.Prompt: "BeforeAgent"}
	}
	m := object{"hook_event_name": names[kind], "session_id": c.session, "cwd": c.workspace, "transcript_path": nil, "permission_mode": "default"}
	if c.host == openclaw.Name {
		m = object{"event": map[hosts.Kind]string{hosts.ToolCall: "tool", hosts.Approved: "approved", hosts.Prompt: "prompt"}[kind], "session": c.session, "workspace": c.workspace,
			"sender": c.sender, "tool": fields["tool_name"], "params": fields["tool_input"], "callId": fields["tool_use_id"]}
	}
	for key, value := range fields {
		m[key] = value
	}
	text, err := json.Marshal(m)
	require.NoError(c, err)
	return string(text)
}

func (c *chat) say(text string) reply {
	c.Helper()
	return c.raw(c.message(hosts.Prompt, object{"prompt": text}))
}

func (c *chat) call(tool string, input object) reply {
	c.Helper()
	c.calls++
	c.last = object{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call", c.calls)}
	return c.raw(c.message(hosts.ToolCall, c.last))
}

func (c *chat) approve() { c.Helper(); c.raw(c.message(hosts.Approved, c.last)).runs() }

func (c *chat) sh(command string) reply {
	c.Helper()
	return c.call(map[string]string{claudecode.Name: "Bash", codex.Name: "Bash", gemini.Name: "run_shell_command", openclaw.Name: "exec"}[c.host], object{"command": command})
}

// load is the model loading a skill, as it does in this host.
func (c *chat) load(id string) reply {
	c.Helper()
	file := filepath.Join(c.skillDir(id), "SKILL.md")
	switch c.host {
	case claudecode.Name:
		return c.call("Skill", object{"skill": id})
	case gemini.Name:
		return c.call("activate_skill", object{"name": id})
	case codex.Name:
		return c.sh("sed -n '1,200p' " + file)
	}
	return c.call("read", object{"path": file})
}

// grant and block do what `clawguard grant` does in the workspace.
func (c *chat) grant(args ...string) {
	c.Helper()
	require.NoError(c, c.request(args).Add(c.Context(), false))
}
func (c *chat) block(args ...string) {
	c.Helper()
	require.NoError(c, c.request(args).Add(c.Context(), true))
}

func (c *chat) request(args []string) *edit.Request {
	c.Setenv("HOME", c.user)
	request, err := edit.Parse(c.settings(), c.workspace, args)
	require.NoError(c, err)
	return request
}

func (c *chat) settings() *config.Settings {
	settings, err := config.Load(config.Options{Home: c.home, Getenv: func(string) string { return "" }})
	require.NoError(c, err)
	return settings
}

func (c *chat) active() (ids []string) {
	sessions, err := session.Files{Home: config.Home(c.home)}.List()
	require.NoError(c, err)
	for _, session := range sessions {
		for _, a := range session.Skills {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// eachHost runs a test in the hosts that a chat can play. Another host's own package tests its messages.
func eachHost(t *testing.T, test func(c *chat)) {
	for _, name := range []string{claudecode.Name, codex.Name, gemini.Name, openclaw.Name} {
		t.Run(name, func(t *testing.T) { test(newChat(t, name)) })
	}
}
