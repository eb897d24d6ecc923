package hosts

import (
	"fmt"

	"github.com/clawguard/clawguard/internal/policy/effect"
)

// Kind is what a host reports.
type Kind uint8

// The kinds of [Event].
const (
	// Other is an event that is none of the guard's business.
	Other Kind = iota
	// ToolCall is a call that is about to run.
	ToolCall
	// Approved is a call that has run, or that the owner has agreed to.
	Approved
	// Prompt is a message to the agent.
	Prompt
	// Named is a skill that the sender asked for by name, within a message.
	Named
	// SessionNews says only that the session is a fork, or has a further folder.
	SessionNews
	// Start is the start of a chat, or its resumption.
	Start
)

// The senders of a message, as policy conditions name them.
const (
	Owner     = "trusted_ui"
	Stranger  = "untrusted_dm"
	Scheduler = "system"
)

// Event is a host's message, in no host's form.
type Event struct {
	Kind    Kind
	Session string
	// Workspace is the session's, if this event starts one. Cwd is the call's own folder.
	Workspace, Cwd string
	// Parent is the session that started this one, if this is a subagent with a session of its own.
	Parent string
	// Stamp is the same in each copy of a message that the host sends to several hooks, and empty if nothing
	// in the message tells it from a later one. UniqueStamp says that a later one surely has another.
	Stamp       string
	UniqueStamp bool
	// SenderIsSure says that no other host can have sent the message, so it need not be parsed again to find out.
	SenderIsSure bool
	// HookSource, if the host says, is where it found the hook. It tells apart two hooks with the same command.
	HookSource string
	// Parents are the sessions that this one may be a fork of.
	Parents []string
	// Added are further folders in which the host looks for skills as it does in the workspace.
	// Plugins are those that it has been told to load as plugins.
	Added, Plugins []string
	// Installation is the folder of the host's own package, if it says.
	Installation string
	// Transcript is the file in which it records the conversation.
	Transcript string
	// Source is the sender, if the host says. Else it is that of the last message.
	Source string
	// CannotAsk says that the host could not show a question now. Headless says that it may not, and would
	// then deny the call with the question's text. Either way the owner gets a code by which to say yes.
	CannotAsk, Headless bool
	// CannotRewrite says that the host runs this command as it stands, whatever the answer.
	CannotRewrite bool

	// Tool and Input are the call as the host gave it.
	Tool  string
	Input map[string]any
	// Calls are what the tool would do. Each must pass.
	Calls []Call
	// Served is the tool's name as mcp__SERVER__TOOL, if the host spells that in another way.
	Served string
	// ToProcess marks input to a running process, which starts no program of its own.
	ToProcess bool
	// Bookkeeping marks calls that need no grant.
	Bookkeeping bool
	// Key tells one use of a tool from another, so that an approval finds its question.
	Key string
	// Skills are those that the event loads, by name. NotBundled says that none of them ships with the host.
	Skills     []string
	NotBundled bool
	// RunBy names the skill that runs this command itself, as it loads. LoadKey is the Key of the call that loads it.
	RunBy, LoadKey string
	// Text is a message, and Schedules one that the call has the host send later.
	Text, Schedules string
}

// Call is a call of a tool, by the name under which the policy is to judge it.
type Call struct {
	Tool   string
	Params map[string]any
	// Alias, if set, is the host's own name for the tool, which a rule may use too.
	Alias string
}

// Answer is the guard's reply. The zero Answer denies.
type Answer struct {
	Effect  effect.Effect
	Message string
	// Params, if set, are what the tool is to run with.
	Params map[string]any
}

// Failure is the answer to an event that could not be handled.
func Failure(err error) Answer {
	return Answer{Message: fmt.Sprintf("ClawGuard: FETCH_ERROR: %s", err)}
}
