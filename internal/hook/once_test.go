package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/policy"
)

const twoCalls = "## Constraints\n- max_external_calls_per_session: 2"

func TestACallIsCountedAndRecordedOnceInOneSession(t *testing.T) {
	eachSetUp(t, func(e *editor) {
		e.skill("counted", granting("Bash(ls:*)")+twoCalls)
		e.say("/counted now").runs()
		e.sh("make").denied("OUT_OF_SCOPE")
		e.sh("ls").runs()
		e.sh("ls").runs()
		e.sh("ls").denied("SESSION_LIMIT_EXCEEDED")
		assert.Equal(e, []string{"OUT_OF_SCOPE", "SESSION_LIMIT_EXCEEDED"}, e.violations())
		sessions := e.sessions()
		require.Len(e, sessions, 1)
		assert.Equal(e, []any{e.host, 1}, []any{sessions[0].Host, sessions[0].Turn})
	})
}

func TestAQuestionIsAskedOnceAndOnlyAYesIsRemembered(t *testing.T) {
	eachSetUp(t, func(e *editor) {
		e.refuses = true
		e.sh("cat .env").protected(dotenv)
		e.refuses = false
		e.sh("cat .env").protected(dotenv)
		if e.host != cursor.Name {
			e.sh("cat .env").runs()
			assert.Equal(e, 2, e.questions)
		}
	})
}

// A project could name the hook so that its answer is thrown away, and any hook may fail to start.
func TestEachHookDeniesWhateverBecameOfTheOthers(t *testing.T) {
	eachSetUp(t, func(e *editor) {
		for first := range e.hooks {
			e.calls++
			m := e.fields("PreToolUse")
			m["tool_name"], m["tool_input"] = "Read", object{"file_path": e.home + "/config.yaml"}
			for _, args := range e.hooks[first:] {
				reply{T: e.T, Answer: e.one(args, m)}.denied("protect-guard")
			}
		}
		assert.Len(e, e.violations(), len(e.hooks))
	})
}

// Copilot CLI gives calls no id, and a model may use one id again.
func TestALikeCallIsNotTakenForACopy(t *testing.T) {
	for _, e := range []*editor{newEditor(t, copilot.Name, "copilot", "claude-code"), newEditor(t, claudecode.Name)} {
		e.skill("counted", granting("Bash(ls:*)")+twoCalls)
		e.say("/counted").runs()
		for _, want := range []policy.Effect{policy.Allow, policy.Allow, policy.Deny} {
			e.calls = 7
			e.sh("ls").is(want, nil)
		}
	}
	e := newEditor(t, copilot.Name, "copilot", "claude-code")
	e.refuses = true
	for range 2 {
		e.calls = 7
		e.sh("cat .env").asks()
	}
}

// Copilot CLI sends all the calls that the model makes together to one hook, and then to the next, which may have the same command.
func TestManyCallsAtOnceAreEachCountedOnce(t *testing.T) {
	e := newEditor(t, copilot.Name)
	e.skill("counted", granting("Bash(ls:*)")+"## Constraints\n- max_external_calls_per_session: 20")
	e.say("/counted").runs()
	m := e.fields("PreToolUse")
	m["tool_name"], m["tool_input"] = "Bash", object{"command": "ls"}
	for _, folder := range []string{"/user", "/project"} {
		t.Setenv("COPILOT_HOOK_DIR", folder)
		for range 20 {
			e.toAll(m).runs()
		}
		e.toAll(m).denied("SESSION_LIMIT_EXCEEDED")
	}
	assert.Len(t, e.violations(), 1)
	e.sh("ls").denied("SESSION_LIMIT_EXCEEDED")
	assert.LessOrEqual(t, len(e.sessions()[0].Answered), 16)
}

func TestACallThatRunsLaterIsNoYesToAnOldQuestion(t *testing.T) {
	e := newEditor(t, copilot.Name)
	e.skill("plain", "Fetch things.")
	e.refuses = true
	e.say("/plain").runs()
	e.sh("curl https://a.example").asks()
	e.say("guard release").runs()
	e.sh("curl https://a.example").runs()
	e.say("/plain").runs()
	e.sh("curl https://a.example").asks()
}

func TestAHookOfAnotherUserSharesNoAnswer(t *testing.T) {
	e := newEditor(t, claudecode.Name, "claude-code", "claude-code")
	e.hooks[0] = append(e.hooks[0], "--user-home", t.TempDir())
	e.sh("cat " + e.user + "/.ssh/id").protected(credentials)
}
