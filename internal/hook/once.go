package hook

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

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
			return h.repeat(first, event, kept.Event)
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
		kept.Effect = answer.Effect
		if answer.Effect != policy.Allow { // a notice is shown once
			kept.Message = strings.ToValidUTF8(answer.Message, "\uFFFD")
		}
		if answer.Params != nil {
			params, err := json.Marshal(answer.Params, json.Deterministic(true))
			if err != nil {
				return hosts.Answer{}, err
			}
			kept.Rewritten = h.digest(event, answer.Params)
			kept.Sealed = crypt(sealingKey(&kept, event), params)
		}
		s.Keep(hook, kept)
	}
	return answer, nil
}

// digest is the same for each copy of an event. Hooks that are told of different users share no answer.
func (h *handler) digest(event *hosts.Event, input map[string]any) string {
	return hosts.KeyOf(strings.Join([]string{h.userHome, event.Stamp, event.Tool, event.Text}, "\x00"), input)
}

// sealingKey is made from a call's own parameters, which the session does not hold.
func sealingKey(kept *session.Answered, event *hosts.Event) string {
	return hosts.KeyOf("key of "+kept.Rewritten, event.Input)
}

func shortDigest(text string) string { return hosts.KeyOf(text, nil)[:8] }

// repeat returns a first hook's answer, less what the host shows that it has already acted on.
func (h *handler) repeat(first *session.Answered, event *hosts.Event, digest string) (hosts.Answer, error) {
	answer := hosts.Answer{Effect: first.Effect, Message: first.Message}
	if first.Rewritten != "" && digest != first.Rewritten {
		if json.Unmarshal(crypt(sealingKey(first, event), first.Sealed), &answer.Params) != nil {
			return hosts.Answer{}, errors.New("the answer that another hook gave to this call cannot be read; make the call again")
		}
	}
	if answer.Effect == policy.Ask && h.host.AsksAtOnce {
		answer.Effect, answer.Message = policy.Allow, ""
	}
	return answer, nil
}
