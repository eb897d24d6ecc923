package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/enforce"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/snapshot"
)

// maxAsked is how many open questions a session remembers.
const maxAsked = 64

// Guard answers one host's events.
type Guard struct {
	Host     *Host
	Settings *config.Settings
	// UserHome, if set, is the user's home folder, whatever the environment says.
	UserHome string
	// Aliases are where the host keeps its files, beside those that the environment names.
	Aliases []policy.Alias
	// Refresh asks for snapshots to be refreshed and the log shipped, and does not wait.
	Refresh func()

	// A rehearsal may have a policy of its own, in place of the home's.
	rehearsal  *Rehearsal
	policyPath string
}

// turn is the handling of one event, with its session locked.
type turn struct {
	*Guard
	event     Event
	session   *Session
	place     policy.Place
	snapshots *snapshot.Store
	// judged is what judged the event's calls, once the policy has loaded.
	judged *judge
}

// Handle answers an event.
func (g *Guard) Handle(ctx context.Context, event Event) Answer {
	if event.Session == "" {
		return g.Host.failed(&event, errors.New("the host's message names no session"))
	}
	id := event.Session
	if event.Source == scheduler {
		id += " (scheduled)"
	}
	t := &turn{Guard: g, event: event, snapshots: snapshot.NewStore(g.Settings)}
	answer, verdicts := noObjection, []verdict(nil)
	err := Sessions{g.Settings.Home}.Update(ctx, g.Host.Name, id, func(session *Session) {
		if err := t.enter(session); err != nil {
			answer = g.Host.failed(&event, err)
			return
		}
		switch event.Kind {
		case Tool:
			answer, verdicts = t.tool(ctx)
		case Approved:
			t.approved()
		case Prompt:
			answer = t.prompt()
		case Named:
			t.activateNamed(event.Skills)
		}
	})
	if err != nil {
		return g.Host.failed(&event, err)
	}
	switch err := t.record(verdicts); {
	case err == nil:
	case errors.Is(err, audit.ErrUnrecorded) && answer.Effect != policy.Deny:
		waived := verdicts[slices.IndexFunc(verdicts, func(v verdict) bool { return v.Waived })]
		waived.Decision = enforce.Unrecorded(waived.Decision, err)
		return waived.answer()
	default:
		answer.Message = strings.TrimSpace(answer.Message + " (ClawGuard: " + err.Error() + ")")
	}
	return answer
}

// failed answers an event that could not be handled. The chat goes on where
// missing the event loosens nothing: a call that has already run, and a message
// from the owner that loads no skill.
func (h *Host) failed(event *Event, err error) Answer {
	answer := failure(err)
	if event != nil && (event.Kind == Approved || event.Kind == Prompt && event.Source == owner && h.mentioned(strings.Fields(event.Text)) == nil) {
		answer.Effect = policy.Allow
	}
	return answer
}

func (t *turn) enter(session *Session) (err error) {
	t.session = session
	if session.Workspace = cmp.Or(session.Workspace, t.event.Workspace); session.Workspace == "" {
		return errors.New("the host has not said which folder is the workspace")
	}
	// A sender whom the host does not name is the last one, or else a stranger.
	t.event.Source = cmp.Or(t.event.Source, session.Source, stranger)
	if t.event.Kind != Tool && session.Scheduled != nil && slices.Contains(session.Scheduled, digestOf(t.event.Text)) {
		t.event.Source = stranger // the host gives it as its user's
	}
	t.place, err = policy.PlaceAt(session.Workspace, string(t.Settings.Home))
	t.place.Home = cmp.Or(t.UserHome, t.place.Home)
	return err
}

func digestOf(message string) string { return keyOf(strings.Join(strings.Fields(message), " "), nil) }

func (t *turn) approved() {
	if i := slices.IndexFunc(t.session.Asked, func(a Asked) bool { return a.Key == t.event.Key }); i >= 0 {
		t.session.apply(t.session.Asked[i].Grant)
		t.session.Asked = slices.Delete(t.session.Asked, i, i+1)
	}
}

// prompt starts a turn, if the owner speaks, and obeys "guard release [SKILL]".
func (t *turn) prompt() Answer {
	s := t.session
	t.Refresh()
	if s.Source = t.event.Source; s.Source == owner {
		s.Turn++
	}
	if s.Source != stranger { // scheduled runs have turns too, in a session of their own
		s.Skills = slices.DeleteFunc(s.Skills, func(a Active) bool { return a.Advisory })
	}
	words := strings.Fields(t.event.Text)
	if id, ok := releases(words); ok && s.Source == owner {
		released := s.Release(id)
		return Answer{Effect: policy.Allow, Message: "ClawGuard released " + cmp.Or(strings.Join(released, ", "), "nothing, as no such skill is active")}
	}
	t.activateNamed(t.Host.mentioned(words))
	return noObjection
}

// releases reads "guard release [SKILL]", as it is typed or pasted from a denial.
func releases(words []string) (id string, ok bool) {
	word := func(i int) string { return strings.ToLower(strings.Trim(words[i], "/$`\"'“”‘’.!")) }
	if len(words) < 2 || len(words) > 3 || word(0) != "guard" || word(1) != "release" {
		return "", false
	} else if len(words) == 2 {
		return "", true
	}
	return word(2), word(2) != ""
}

// mentioned returns the skills that a message names: a leading /name and, where the
// host has no tool that loads skills, any $name.
func (h *Host) mentioned(words []string) (names []string) {
	seen := map[string]bool{}
	for i, word := range words {
		word = strings.TrimLeft(word, "([`\"'")
		if h.skillTool == "" && strings.HasPrefix(word, "$") || i == 0 && strings.HasPrefix(word, "/") {
			name := word[1:]
			if end := strings.IndexAny(name, "])`\"',;!?"); end >= 0 {
				name = name[:end]
			}
			if name = strings.TrimRight(name, ".:"); name != "" && !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

// activateNamed loads the skills that a message names. Only the owner may add a
// declared skill beside another, since its grants add to that one's.
func (t *turn) activateNamed(names []string) {
	for _, dir := range t.find(names...) {
		if a := t.load(dir); t.event.Source == owner || t.limiter(&a) < 0 {
			t.session.apply(Grant{Activate: []Active{a}})
		}
	}
}

// limiter returns the index of an active skill whose limits loading this one could loosen, or -1.
func (t *turn) limiter(next *Active) int {
	if !next.Declared() || slices.ContainsFunc(t.session.Skills, func(a Active) bool { return a.Dir == next.Dir }) {
		return -1
	}
	return slices.IndexFunc(t.session.Skills, func(a Active) bool { return a.Declared() })
}

// tool judges a call, and changes the session as its outcome demands.
func (t *turn) tool(ctx context.Context) (Answer, []verdict) {
	j, err := t.newJudge()
	if err != nil {
		refusal := &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Firm: true, Why: err.Error()}
		v := verdict{call: t.event.Calls[0], mode: policy.Strict, Decision: policy.Decision{Ruling: refusal, Tool: t.event.Calls[0].Tool}}
		return v.answer(), []verdict{v}
	}
	t.judged = j
	verdicts := j.judgeAll(ctx)
	worst := strictest(verdicts)
	answer := worst.answer()
	if answer.Effect == policy.Deny {
		return answer, []verdict{worst}
	}
	if t.event.Schedules != "" {
		t.session.Scheduled = appendNew(t.session.Scheduled, digestOf(t.event.Schedules))
	}
	if t.Host.Name == OpenClaw {
		answer.Params = j.operator.ForcedParams(&t.event.Calls[0])
	}
	if confined, denial := j.confine(ctx, answer.Params, worst.approval); denial != nil {
		return denial.answer(), []verdict{*denial}
	} else if confined != nil {
		answer.Params = confined
	}
	if answer.Effect == policy.Ask {
		j.running.add(worst.approval)
		asked := slices.DeleteFunc(t.session.Asked, func(a Asked) bool { return a.Key == t.event.Key })
		t.session.Asked = append(asked[max(0, len(asked)+1-maxAsked):], Asked{t.event.Key, j.running})
		return answer, nil
	}
	t.session.apply(j.running)
	return answer, verdicts
}

func (v verdict) answer() Answer {
	message := fmt.Sprintf("ClawGuard: %s: %s", v.Reason, v.Message())
	switch {
	case v.Waived && v.mode == policy.Permissive:
		return Answer{Effect: policy.Allow, Message: message}
	case v.Allowed():
		return noObjection
	}
	return Answer{Effect: v.Effect, Message: message}
}
