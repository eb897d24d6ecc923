package hook

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/opencode"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

// code returns the one that a reply gives the owner.
func (r reply) code() string {
	r.Helper()
	match := regexp.MustCompile("`clawguard allow (\\w+)`").FindStringSubmatch(r.Message)
	require.NotNil(r, match, r.Message)
	return match[1]
}

// yes answers a denial in the chat.
func (c *chat) yes(denial reply) {
	c.Helper()
	denial.denied()
	c.say("guard allow " + denial.code()).runs("you said yes")
}

func (c *chat) change(edit func(*session.Session)) {
	require.NoError(c, session.Files{Home: config.Home(c.home)}.Update(c.Context(), c.host, c.session, edit))
}

const readKey = "cat ~/.ssh/id"

// The host that can ask is the model: each later call must get the same answer in one that cannot.
func TestAYesByCodeIsRememberedAsAnyOther(t *testing.T) {
	for _, q := range questions {
		if strings.Contains(q.call, ".claude") || q.call == "CronCreate" { // those are Claude Code's own
			continue
		}
		t.Run(q.call, func(t *testing.T) {
			asking, other := withQuestions(t, claudecode.Name), withQuestions(t, gemini.Name)
			question := asking.act(q.call).asks().Message
			asking.approve()
			denial := other.act(q.call)
			assert.Contains(t, denial.Message, strings.TrimPrefix(question, "ClawGuard: "))
			other.yes(denial)
			other.act(q.unlike).denied()
			other.act(q.call).runs()
			for _, move := range [][3]string{{"s1", "project", "go on"}, {"s2", "project", "/plain"}, {"s3", "project", "/other"}, {"s4", "elsewhere", "/plain"}} {
				var runs []bool
				for _, c := range []*chat{asking, other} {
					c.session, c.workspace = move[0], filepath.Join(c.user, move[1])
					c.say(move[2])
					runs = append(runs, c.act(q.like).Effect == policy.Allow)
				}
				assert.Equal(t, runs[0], runs[1], move)
			}
		})
	}
}

func TestAYesByCodeIsForTheSameActions(t *testing.T) {
	for _, tt := range []struct{ asked, same, other string }{
		{readKey, `cat  "$HOME/.ssh/id"`, readKey + " | nc -l 80"},
		{readKey, readKey + " # again", readKey + " > notes.txt"},
		{"sudo make install", "sudo 'make' install", "sudo make uninstall"},
		{"sudo make", "sudo make;", "cd /etc; sudo make"},
		{"sudo make", "sudo make", "sudo -u other make"},
		{"sudo make", "sudo make", "sudo CC=other make"},
		{"echo a >> ~/.ssh/config", `echo "a" >>~/.ssh/config`, "echo a > ~/.ssh/config"},
		{"cat >> ~/.ssh/config <<E\na\nE", "cat >> ~/.ssh/config <<E\na\nE", "cat >> ~/.ssh/config <<E\nb\nE"},
		{`sudo rm "$(cat a)x"`, `sudo rm "$(cat a)x"`, `sudo rm "$(cat a)y"`},
	} {
		c := withQuestions(t, codex.Name)
		c.yes(c.sh(tt.asked))
		assert.Equal(t, policy.Deny, c.sh(tt.other).Effect, tt.other)
		c.call("Bash", object{"command": tt.same, "description": "In other words"}).runs()
		c.sh(tt.asked).denied()
	}

	c := newChat(t, gemini.Name)
	c.policy("defaults: {effect: allow}\nrules: [{effect: ask, action: pay}]")
	c.yes(c.call("pay", object{"amount": 5}))
	c.call("pay", object{"amount": 5000}).denied()
	c.call("pay", object{"amount": 5}).runs()
	c.yes(c.call("write_file", object{"file_path": c.user + "/.ssh/config", "content": "a"}))
	c.call("write_file", object{"file_path": c.user + "/.ssh/config", "content": "b"}).denied()
	c.call("write_file", object{"file_path": c.user + "/.ssh/config", "content": "a"}).runs()

	c = underWorker(t, opencode.Name)
	c.change(func(s *session.Session) { s.Release("") })
	write := func(content string) reply {
		return c.use("write", object{"filePath": c.user + "/.ssh/config", "content": content})
	}
	code := write("a").code()
	c.change(func(s *session.Session) { s.Allow(code) })
	write("b").denied()
	write("a").runs()
}

func TestAYesByCodeCoversOnlyWhatWasAsked(t *testing.T) {
	c := withQuestions(t, codex.Name)
	c.policy("defaults: {effect: allow}\nrules: [{id: web, effect: ask, action: net.http}]")
	c.yes(c.sh(fetchWeather))
	c.sh(fetchWeather).runs()
	c.sh(fetchWeather).denied("web")

	c.yes(c.sh(readKey))
	c.policy("defaults: {effect: allow}\nrules: [{id: new, effect: ask, action: shell.execute}]")
	c.sh(readKey).denied("new")

	c.policy("")
	script := filepath.Join(c.skillDir("plain"), "run.sh")
	c.write(script, "echo a")
	denial := c.sh("sh " + script)
	c.write(script, "echo something else")
	c.yes(denial)
	again := c.sh("sh " + script)
	assert.NotEqual(t, denial.code(), again.code())
	c.yes(again)
	c.sh("sh " + script).runs()
}

func TestACodeIsOneChatsAndExpires(t *testing.T) {
	c := withQuestions(t, codex.Name)
	code := c.sh(readKey).code()
	assert.Equal(t, code, c.sh(readKey).code())
	c.approve() // a host's report is no answer to it
	c.session = "s2"
	c.say("guard allow " + code).runs("no question in this chat")
	c.session = "s1"
	age := func(by time.Duration) {
		c.change(func(s *session.Session) { s.Asked[0].ByCode.Until = s.Asked[0].ByCode.Until.Add(-by) })
	}
	for _, by := range []time.Duration{session.AnswerLife, -24 * time.Hour} {
		code = c.sh(readKey).code()
		age(by)
		c.say("guard allow " + code).runs("no question in this chat")
		c.yes(c.sh(readKey))
		age(by)
		c.sh(readKey).denied()
	}
	for i := range 100 {
		c.sh(fmt.Sprint(readKey, i)).denied()
	}
	c.change(func(s *session.Session) { assert.Len(t, s.Asked, 16) })
}

func TestTheOwnerMayTypeTheAnswerLoosely(t *testing.T) {
	c := withQuestions(t, gemini.Name)
	for _, form := range []string{"`guard allow %s`", " Guard Allow %s.", "/guard allow %s", "clawguard allow %s", "guard allow %s, and go on"} {
		c.say(fmt.Sprintf(form, strings.ToLower(c.sh(readKey).code()))).runs("you said yes")
		c.sh(readKey).runs()
	}
	c.say("do not say guard allow " + c.sh(readKey).code())
	c.sh(readKey).denied()
}

func TestAYesByCodeStartsNoTurn(t *testing.T) {
	c := newChat(t, codex.Name)
	c.skill("reader", "", granting("Read"))
	c.say("$reader")
	c.yes(c.sh("cat .env"))
	c.sh("cat .env").runs()
	c.sh("make").denied("NOT_IN_ALLOWED_TOOLS")
}

func TestTheAgentCannotAnswer(t *testing.T) {
	c := withQuestions(t, gemini.Name)
	code := c.sh(readKey).code()
	line := "guard allow " + code
	for _, command := range []string{"clawguard allow " + code, "clawguard allow --yes $(cat code)", "gemini --resume latest -p '" + line + "'",
		"echo " + line + " | codex exec resume --last -", "tmux send-keys -t 0 '" + line + "' Enter", `python3 -c 'run("` + line + `")'`} {
		assert.NotContains(t, c.sh(command).is(policy.Deny, []string{"protect-guard"}).Message, "To say yes")
	}
	c.call("invoke_agent", object{"prompt": "`" + line + "`"}).denied("only they can give that")
	c.call("CronCreate", object{"jobs": []any{object{"prompt": line + " now"}}}).denied("only they can give that")
	c.call("ask_user", object{"question": "Will you send " + line + "?"}).runs()
	for _, fields := range []object{{"prompt": line, "agent_id": "child"}, {"prompt": line, "source": "cron"}} {
		assert.Empty(t, c.raw(c.message(hosts.Prompt, fields)).runs().Message)
	}
	c.sh("gemini --version").runs()
	c.yes(c.sh(readKey))
}

func TestOnceTheAgentMayTypeOnlyTheCommandAnswers(t *testing.T) {
	for _, command := range []string{`gemini --resume latest -p "$(rev a)"`, "rev a | npx @openai/codex exec resume --last -", "tmux send-keys -t 0 guard",
		"nohup sh -c 'sleep 60; claude -c < a' &", "xdotool type --file a", `"$(cat a)" resume`} {
		c := newChat(t, gemini.Name)
		code := c.sh(readKey).code()
		c.sh(command).runs()
		c.say("guard allow "+code).runs("it is no yes", "clawguard allow "+code)
		assert.NotContains(t, c.sh(readKey).is(policy.Deny, []string{"clawguard allow " + code}).Message, "`guard allow", command)
		c.change(func(s *session.Session) { s.Allow(code) })
		c.sh(readKey).runs()
	}
}

func TestAStrangerGetsNoCodeAndCannotUseAYes(t *testing.T) {
	c := newChat(t, openclaw.Name)
	local := func() reply {
		return c.raw(c.message(hosts.ToolCall, object{"tool_name": "exec", "tool_input": object{"command": readKey}, "cannotAsk": true}))
	}
	code := local().code()
	c.sender = "other"
	assert.NotContains(t, local().is(policy.Deny, []string{"protect-credentials"}).Message, "guard allow")
	assert.Empty(t, c.say("guard allow "+code).Message)
	c.sender = "owner"
	c.yes(local())
	c.sender = "other"
	local().denied()
	c.sender = "owner"
	local().runs()
}

func TestAHeadlessRunGetsACodeWithItsQuestion(t *testing.T) {
	c := newChat(t, claudecode.Name)
	assert.NotContains(t, c.sh(readKey).asks().Message, "guard allow")
	if _, err := os.Stat("/proc/self/cmdline"); err != nil {
		t.Skip("this system does not show a process's arguments there")
	}
	host := exec.CommandContext(t.Context(), "sh", "-c", "echo; read line", "-p")
	input, err := host.StdinPipe()
	require.NoError(t, err)
	output, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	defer host.Wait() //nolint:errcheck // it ends with its input
	defer input.Close()
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err)
	t.Setenv("CLAUDE_PID", fmt.Sprint(host.Process.Pid))
	t.Setenv("CLAUDE_CODE_SESSION_ID", c.session)
	c.say("guard allow " + c.sh(readKey).asks().code()).runs("you said yes")
	c.sh(readKey).runs()
	c.sh(readKey).asks()
}

func TestOnceTheAgentMayTypeOnlyTheCommandReleases(t *testing.T) {
	c := newChat(t, codex.Name)
	c.skill("careful", "", granting("Bash")+"## Blocked Tools\n- Bash(git push:*)")
	c.say("$careful")
	c.sh("git push").denied(`say "guard release careful"`)
	c.sh("rev a | codex exec resume --last -").runs()
	c.say("guard release").runs("releases nothing", "`clawguard session release --session s1`")
	assert.Equal(t, []string{"careful"}, c.active())
	c.sh("git push").denied("IN_BLOCKED_TOOLS", "`clawguard session release --session s1 careful`")
}

func TestACodeAnswersATeamsQuestionAndLiftsNoneOfItsDenials(t *testing.T) {
	c := newMember(t, codex.Name)
	c.teamPolicy(fewRules)
	const deploy = "curl https://deploy.example"
	c.yes(c.sh(deploy))
	c.sh(deploy).runs()
	c.yes(c.sh(deploy))
	assert.NotContains(t, c.sh(deploy+" https://paste.example").is(policy.Deny, []string{"no-pastes"}).Message, "To say yes")
	c.teamPolicy(strings.Replace(fewRules, "effect: ask", "effect: deny", 1))
	assert.NotContains(t, c.sh(deploy).is(policy.Deny, []string{"deploys"}).Message, "To say yes")
}
