package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
)

// Where the host cannot put a question to the owner, the call is denied with the question and a
// code. The owner answers "guard allow CODE", and the same call then passes.

// askByCode keeps the event's question for the owner, and returns how they can say yes.
func (j *judge) askByCode(calls []policy.Call, v *verdict, question string) (ways string) {
	s := j.chat.Session
	code := s.AskByCode(j.keyOfActions(calls), *v.approval, question, j.partsOfQuestion())
	ways = "run `clawguard allow " + code + "` in their own terminal"
	if !s.AgentMayType {
		ways = "send the message `guard allow " + code + "`, or " + ways
	}
	ways = "To say yes, the owner can " + ways + ". Then make the same call again."
	if command := j.grantCommand(v); command != "" {
		ways += j.withTildes(" To allow it ahead of time, they can " + command + ".")
	}
	return ways
}

// denyWithCode returns the denial of calls whose question, v, the host cannot ask, and its message.
func (j *judge) denyWithCode(calls []policy.Call, v verdict) (denial verdict, message string) {
	question, ruling := j.phrase(), *v.Ruling
	message = question + " The call has not run, as nobody can be asked here: stop, and show the owner this message. " + j.askByCode(calls, &v, question)
	if at := slices.IndexFunc(j.questions, func(q verdict) bool { return q.denial != nil }); at >= 0 {
		ruling, v.Kind, v.Resource, v.by = *j.questions[at].denial, j.questions[at].Kind, j.questions[at].Resource, j.questions[at].by
		if v.by == nil && len(j.active) == 1 {
			v.by = j.active[0]
		}
		if ruling.Reach != nil { // it names the protection, and how to lift that for good
			message += " " + j.withTildes(sentence(ruling.Why))
		}
	}
	ruling.Effect, v.Ruling = policy.Deny, &ruling
	return v, message
}

// takeYes lets the calls pass if the owner has said yes to their code, and returns their verdict.
func (j *judge) takeYes(calls []policy.Call, verdicts []verdict, worst verdict) verdict {
	if !j.chat.Session.HoldsYes() || !j.chat.ownerCanAnswer() || !worst.Allowed() && !worst.isQuestion() {
		return worst
	}
	if !j.chat.Session.TakeYes(j.keyOfActions(calls), j.partsOfQuestion()) {
		return worst
	}
	for i, v := range verdicts {
		if v.isQuestion() {
			verdicts[i].Ruling = &policy.Ruling{Effect: policy.Allow, Rule: v.Rule, Why: "the owner approved it"}
		}
	}
	return strictest(verdicts)
}

// partsOfQuestion returns a digest of each thing that the owner is asked about. Once a yes
// to some is remembered, the others are the same as they were.
func (j *judge) partsOfQuestion() (parts []string) {
	add := func(what string, about any) { parts = append(parts, hosts.KeyOf(what, map[string]any{"": about})) }
	for _, v := range j.questions {
		for _, x := range v.Reach {
			if x.Span() == reach.ForSkill {
				add(x.What(), v.by.grant(x.Entry))
			} else {
				add(x.What(), x.Entry)
			}
		}
		if v.Reach == nil {
			add(v.Why, cmp.Or(v.approval, &session.Grant{}))
		} else if v.Also != "" {
			add(v.Also, session.Grant{})
		}
	}
	return parts
}

// remarks are the parameters that a model words anew with each command, and that change nothing of what it does.
var remarks = []string{"description", "explanation", "justification", "goal", "timeout", "timeout_ms"}

// keyOfActions is the same for calls that do the same, however a command is quoted or
// described. What a tool writes, or gives to something that the guard cannot read, must not differ at all.
func (j *judge) keyOfActions(calls []policy.Call) string {
	var all []any
	for i := range calls {
		call, exact := &calls[i], false
		steps := j.operator.steps(call)
		for _, step := range steps {
			all = append(all, step.Kind, step.Resource(), step.Path, step.Dir, step.Argv, step.Env, step.Recursive)
			exact = exact || step.Unknown || slices.ContainsFunc(step.Argv, func(word action.Word) bool { return word.Unknown })
		}
		params := maps.Clone(call.Params)
		switch command, isText := params["command"].(string); {
		case len(steps) == 0:
		case policy.KindOf(call.Tool) == action.Read:
			params = nil
		case policy.KindOf(call.Tool) == action.Exec && isText:
			maps.DeleteFunc(params, func(name string, _ any) bool { return slices.Contains(remarks, name) })
			if !exact && !strings.Contains(command, "<<") { // no step holds a heredoc's text
				params["command"] = operatorsIn(command)
			}
		default:
			params = j.chat.Event.Input // the call may hold only what the policy reads
		}
		all = append(all, call.Tool, params)
	}
	return hosts.KeyOf("actions", map[string]any{"": all})
}

// operatorsIn returns the characters that join a command's steps, which tell > from >> and && from ||.
func operatorsIn(command string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune("<>|&!", c) {
			return c
		}
		return -1
	}, command)
}

// answerIn returns the code in a message that starts "guard allow CODE", or "".
func answerIn(words []string) (code string) {
	if len(words) < 3 || strings.TrimPrefix(bare(words[0]), "claw") != "guard" || bare(words[1]) != "allow" {
		return ""
	}
	if code = strings.ToUpper(bare(strings.TrimRight(words[2], ",;:"))); !session.IsCode(code) {
		return ""
	}
	return code
}

// allow obeys the owner's "guard allow CODE".
func (c *Chat) allow(ctx context.Context, code string) (notice string) {
	question := c.Session.Question(code)
	switch {
	case question == "":
		return fmt.Sprintf("ClawGuard: no question in this chat has the code %s. A code lasts an hour; have the agent try again for a new one.", reach.Plain(code))
	case c.Session.AgentMayType:
		return fmt.Sprintf("ClawGuard: the agent has run a program that could have sent this message, so it is no yes. Run `clawguard allow %s` in your own terminal.", code)
	}
	answers, _ := c.Session.Allow(code)
	return strings.TrimSpace("ClawGuard: you said yes to this, and the agent can now try again. " + question + " " + c.remember(ctx, answers))
}

var answersForOwner = &policy.Ruling{Reason: policy.PolicyDenied, Rule: "protect-guard", Firm: true,
	Why: "the built-in protection protect-guard covers the answer to a question that waits for the owner, since only they can give that; tell them in your reply"}

// refuseOwnAnswer denies a call that would hand on the owner's answer: anywhere in a
// command, or as all or the start of another text, such as a subagent's task or a scheduled message.
func (j *judge) refuseOwnAnswer(call *policy.Call) []verdict {
	s := j.chat.Session
	if len(s.Waiting()) == 0 {
		return nil
	}
	var holds func(value any) bool
	holds = func(value any) bool {
		switch value := value.(type) {
		case string:
			return s.Question(answerIn(strings.Fields(value))) != ""
		case []any:
			return slices.ContainsFunc(value, holds)
		case map[string]any:
			return slices.ContainsFunc(slices.Collect(maps.Values(value)), holds)
		}
		return false
	}
	command, _ := call.Params["command"].(string)
	inCommand := regexp.MustCompile(`(?i)guard\W+allow\W+(\w+)`).FindAllStringSubmatch(command, -1)
	if holds(j.chat.Event.Input) || slices.ContainsFunc(inCommand, func(match []string) bool { return s.Question(match[1]) != "" }) {
		return []verdict{ruled(call, nil, answersForOwner)}
	}
	return nil
}
