package policy

import (
	"fmt"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/effect"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

// Call is one use of a tool by an agent.
type Call struct {
	Tool   string         `json:"tool"`
	Params map[string]any `json:"params"`
	// Session groups the calls that share a limit. Calls with none share one.
	Session string `json:"session"`
	// Skill picks one of a guard's skills.
	Skill string `json:"skill"`
	// Cwd is the folder against which the call's relative paths resolve.
	Cwd string `json:"cwd"`
	// Source says where the request behind the call came from.
	Source string `json:"source"`
	// Principal is the agent or person on whose behalf the call is made.
	Principal string `json:"principal"`
	// Tenant and Labels are whatever the caller's own system says of the call.
	Tenant string   `json:"tenant_id"`
	Labels []string `json:"labels"`
	// Resource is what a tool of no known kind acts on, if the caller knows.
	Resource string `json:"resource"`
	// Served is set on a call to an MCP server's tool.
	Served *Served `json:"-"`
	// Downloaded are the paths at which the session has saved downloads.
	Downloaded []string `json:"-"`
	// StateHash sums up the terminal or desktop in which the call was made, for its record.
	StateHash string `json:"-"`

	inSandbox bool
}

// InSandbox returns a copy of a call, for a command whose programs will all run in the sandbox. That judges
// each request by its method, so a URL among their arguments passes here if it would with some method.
func InSandbox(call *Call) *Call {
	call = new(*call)
	call.inSandbox = true
	return call
}

// Effect is the answer to a call. The zero value denies, and a lower value is stricter.
type Effect = effect.Effect

// The effects.
const (
	Deny  = effect.Deny
	Ask   = effect.Ask
	Allow = effect.Allow
)

// Reason says why a call was not allowed.
type Reason string

// The reasons.
const (
	NotInAllowedTools    Reason = "NOT_IN_ALLOWED_TOOLS"
	InBlockedTools       Reason = "IN_BLOCKED_TOOLS"
	OutOfScope           Reason = "OUT_OF_SCOPE"
	PolicyDenied         Reason = "POLICY_DENIED"
	UnreadableCall       Reason = "UNREADABLE_CALL"
	ConfirmationRequired Reason = "CONFIRMATION_REQUIRED"
	SessionLimitExceeded Reason = "SESSION_LIMIT_EXCEEDED"
	FetchError           Reason = "FETCH_ERROR"
	ManifestNotFound     Reason = "MANIFEST_NOT_FOUND"
	ManifestTampered     Reason = "MANIFEST_TAMPERED"
	SkillRevoked         Reason = "SKILL_REVOKED"
	VerificationFailed   Reason = "VERIFICATION_FAILED"
	SessionStopped       Reason = "SESSION_STOPPED"
)

// Ruling is what one rule says. Rulings are made when rules are compiled, so
// that matching allocates nothing, and are never changed.
type Ruling struct {
	Effect Effect
	// Reason is empty for an allow.
	Reason Reason
	// Rule is a manifest's entry as written, an operator rule's id, or the name
	// of a constraint or a protection.
	Rule string
	// Why finishes the sentence "TOOL is denied: …", with what would lift it.
	Why string
	// Entry says that Rule is a manifest's entry, and so as private as that manifest.
	Entry bool
	// Firm says that no mode lets the call run.
	Firm bool
	// Team says that the team's policy made it.
	Team bool
	// Free says that the call does not count against a session's limit.
	Free bool
	// Reach is what a person's yes would allow: all that an ask under the Project grant is
	// about, or the one thing that a protection denies, if the owner may lift it.
	Reach []reach.Reach
	// Also is why a question about reach would be asked even without that, if it would.
	Also string
	// catchAll marks an operator's default, or a rule about everything.
	catchAll bool
	// checks are an operator rule's require_verification.
	checks Checks
}

// IsDefault reports whether the ruling is the operator's on whatever no other rule is about.
func (r *Ruling) IsDefault() bool { return r.catchAll }

// weight orders rulings: of several on one call, the heaviest is reported.
func (r *Ruling) weight() int {
	switch {
	case r == nil:
		return 0
	case r.Firm:
		return 6
	case r.Reason == InBlockedTools:
		return 5
	case r.Free:
		return 1
	}
	return 4 - int(r.Effect)
}

// heavier returns the ruling that outweighs the other, or a on a tie. Either may be nil.
func heavier(a, b *Ruling) *Ruling {
	if b.weight() > a.weight() {
		return b
	}
	return a
}

// Decision is the answer to one call.
type Decision struct {
	*Ruling
	Tool string
	// Resource is the program, path or host that decided, of the given Kind. It
	// is never a whole command line or URL.
	Resource string
	Kind     action.Kind
	// Subcommand, if set, follows that program in the command.
	Subcommand string
	// Waived says that the mode lets the call run in spite of the ruling.
	Waived bool
	// RunsProgram says that the call would start one, and Used is what it would use of a watched skill's grants. Do not change that.
	RunsProgram bool
	Used        []Used
}

// Allowed reports whether the call may run. The zero Decision may not.
func (d Decision) Allowed() bool { return d.Ruling != nil && (d.Effect == Allow || d.Waived) }

// Message explains the decision to a person or a model.
func (d Decision) Message() string {
	verdict := [...]string{"is denied", "needs approval", "is allowed"}[d.Effect]
	if d.Waived {
		verdict = "runs only because the mode is not strict"
	}
	if d.Resource == "" || d.Effect == Allow {
		return fmt.Sprintf("%.200q %s: %s", d.Tool, verdict, d.Why)
	}
	return fmt.Sprintf("%.200q %s, as it would %s %.300q: %s", d.Tool, verdict, verbs[d.Kind], d.Subject(), d.Why)
}

// Subject is the resource that decided, with any subcommand.
func (d Decision) Subject() string { return strings.TrimSpace(d.Resource + " " + d.Subcommand) }

// Grant returns a narrow grant for the action that decided, or "" if none can name it.
func (d Decision) Grant() string {
	switch {
	case d.Kind == action.Use:
		return toolEntry(d.Tool)
	case d.Kind == action.Exec && !strings.Contains(d.Resource, " "):
		return reach.Entry("Bash", d.Subject(), ":*")
	case d.Kind == action.Net && !strings.Contains(d.Resource, " "):
		return reach.Entry("WebFetch", "domain:"+d.Resource, "")
	case d.Kind == action.Read && strings.HasPrefix(d.Resource, "/"):
		return reach.Entry("Read", d.Resource, "")
	case d.Kind == action.Write && strings.HasPrefix(d.Resource, "/"):
		return reach.Entry("Write", d.Resource, "")
	}
	return ""
}

// take makes a ruling on an action the decision, if it outweighs those before it.
func (d *Decision) take(ruling *Ruling, t *Target) {
	d.RunsProgram = d.RunsProgram || t.Kind == action.Exec
	if ruling.weight() <= d.weight() {
		return
	}
	d.Ruling, d.Kind, d.Resource, d.Subcommand = ruling, t.Kind, t.Resource(), ""
	if ruling.Effect != Allow && len(t.Argv) > 1 && programs.TakeSubcommand.Has(d.Resource) && isSubcommand(t.Argv[1]) {
		d.Subcommand = t.Argv[1].Text
	}
}

// isSubcommand reports whether an argument is a plain word, and so nothing private.
func isSubcommand(word action.Word) bool {
	return !word.Unknown && !strings.HasPrefix(word.Text, "-") && strings.Trim(word.Text, "abcdefghijklmnopqrstuvwxyz-") == ""
}

var verbs = [...]string{action.Use: "act on", action.Exec: "run", action.Read: "read", action.Write: "write", action.Net: "reach"}
