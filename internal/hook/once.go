package hook

import (
	"context"
	"strings"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
)

// answerOnce answers an event that the host may send to several hooks, one for each file that names the guard.
// Whichever locks the session first judges, counts and records it. The others repeat that answer.
// None relies on another having run: a hook that finds no answer in the session judges the event itself.
func (h *handler) answerOnce(ctx context.Context, chat *engine.Chat) (hosts.Answer, error) {
	event, s := chat.Event, chat.Session
	canRepeat := event.Stamp != "" && (event.Kind == hosts.ToolCall || event.Kind == hosts.Prompt)
	var kept session.Answered
	hook := shortDigest(event.HookSource + "\x00" + strings.Join(h.args, "\x00"))
	if canRepeat {
		kept = session.Answered{Event: h.digest(event, event.Input), Stamp: shortDigest(event.Stamp)}
		if first := s.Recall(kept.Event, hook, !event.UniqueStamp); first != nil {
			return h.repeat(first, kept.Event), nil
		}
	}
	answer, err := h.answer(ctx, chat)
	if err != nil {
		return answer, err
	}
	if event.Kind == hosts.ToolCall && answer.Effect == policy.Allow {
		s.Withdraw(event.Key) // a like call may have had this key, and that this one runs is no yes to it
	}
	if canRepeat {
		kept.Effect, kept.Params = answer.Effect, answer.Params
		if answer.Effect != policy.Allow { // a notice is shown once
			kept.Message = strings.ToValidUTF8(answer.Message, "\uFFFD")
		}
		if answer.Params != nil {
			kept.Rewritten = h.digest(event, answer.Params)
		}
		s.Keep(hook, kept)
	}
	return answer, nil
}

// digest is the same for each copy of an event. Hooks that are told of different users share no answer.
func (h *handler) digest(event *hosts.Event, input map[string]any) string {
	return hosts.KeyOf(strings.Join([]string{h.userHome, event.Stamp, event.Tool, event.Text}, "\x00"), input)
}

func shortDigest(text string) string { return hosts.KeyOf(text, nil)[:8] }

// repeat returns a first hook's answer, less what the host shows that it has already acted on.
func (h *handler) repeat(first *session.Answered, digest string) hosts.Answer {
	answer := hosts.Answer{Effect: first.Effect, Message: first.Message, Params: first.Params}
	if digest == first.Rewritten {
		answer.Params = nil
	}
	if answer.Effect == policy.Ask && h.host.AsksAtOnce {
		answer.Effect, answer.Message = policy.Allow, ""
	}
	return answer
}
