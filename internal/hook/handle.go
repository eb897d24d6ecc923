package hook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// CanaryPrefix starts the id of a session that only tests the hook. No host makes
// such an id. Its call is judged like any other, and leaves nothing behind.
const CanaryPrefix = "\x00canary "

var noObjection = hosts.Answer{Effect: policy.Allow}

// handler answers one host's events.
type handler struct {
	host     *hosts.Host
	settings *config.Settings
	// userHome, if set, is the user's home folder, whatever the environment says.
	userHome string
	// moved are where the host keeps its files, beside those that the environment names.
	moved     []policy.Alias
	refresher refresher
	// args are the hook's, by which it differs from one that another file names.
	args []string
}

// handle answers an event, with its session locked.
func (h *handler) handle(ctx context.Context, event *hosts.Event) (answer hosts.Answer) {
	if event.Session == "" {
		return failed(h.host, event, errors.New("the host's message names no session; run `clawguard doctor`"))
	}
	chatID, err := h.chatOf(ctx, event)
	if err != nil {
		return failed(h.host, event, err)
	}
	event.Session = chatID
	sessions, id := session.Files{Home: h.settings.Home}, event.Session
	if event.Source == hosts.Scheduler {
		id += " (scheduled)"
	}
	chat := &engine.Chat{Site: describe.Site{Host: h.host, Event: event, Moved: h.moved}, Resolver: h.refresher.resolver(), Grants: &grants.Store{Home: h.settings.Home}}
	defer chat.Resolver.Close()
	chat.Resolver.CheckPluginsOnce()
	var unanswered error
	if event.Kind == hosts.Start { // it leaves nothing to remember
		chat.Session = &session.Session{}
		if answer, unanswered = h.answer(ctx, chat); unanswered != nil {
			return failed(h.host, event, unanswered)
		}
		return answer
	}
	err = sessions.Update(ctx, h.host.Name, id, func(s *session.Session) {
		chat.Session = s
		if s.Workspace != "" && event.Kind != hosts.SessionNews { // it has inherited already, and may since have released
			event.Parents = nil
		}
		for _, parentID := range event.Parents {
			parent, err := sessions.Read(h.host.Name, parentID)
			if err != nil { // the fork may hold any skill's text
				parent = &session.Session{Skills: []skill.Loaded{{ID: "unknown"}}}
			}
			s.Inherit(parent)
		}
		answer, unanswered = h.answerOnce(ctx, chat)
	})
	if err == nil && strings.HasPrefix(id, CanaryPrefix) {
		err = sessions.Remove(h.host.Name, id)
	}
	if err = errors.Join(unanswered, err); err != nil {
		return failed(h.host, event, err)
	}
	return answer
}

func (h *handler) answer(ctx context.Context, chat *engine.Chat) (hosts.Answer, error) {
	if err := chat.Enter(h.settings.Home, h.userHome); err != nil {
		return hosts.Answer{}, err
	}
	if chat.Event.Kind == hosts.Prompt {
		h.refresher.start()
	}
	if chat.Event.Kind != hosts.ToolCall {
		notice := chat.Hear(ctx)
		if chat.ToAdopt {
			h.refresher.start()
		}
		return hosts.Answer{Effect: policy.Allow, Message: notice}, nil
	}
	cfg := chat.Config(h.settings)
	cfg.RecordAllowed, cfg.Logger = true, slog.New(slog.DiscardHandler)
	cfg.Handlers = append(cfg.Handlers, func(engine.Violation) { h.refresher.start() }) // which ships the log
	if !strings.HasPrefix(chat.Event.Session, CanaryPrefix) {
		cfg.Log = audit.Open(h.settings.Home.AuditDir())
	}
	judge, err := engine.New(cfg)
	if err != nil {
		return hosts.Answer{}, err
	}
	chat.Sandbox = sandbox{h, chat}
	outcome := judge.DecideIn(ctx, chat)
	if cfg.Log != nil {
		outcome.Unrecorded = errors.Join(outcome.Unrecorded, cfg.Log.Close())
	}
	return answerOf(outcome), nil
}

func answerOf(o engine.Outcome) hosts.Answer {
	answer := hosts.Answer{Effect: o.Effect, Params: o.Params}
	if o.Allowed() {
		answer.Effect = policy.Allow
	}
	if o.Question != "" {
		answer.Message = "ClawGuard: " + o.Question
	} else if !o.Allowed() || o.Waived && o.Mode == policy.Permissive {
		answer.Message = fmt.Sprintf("ClawGuard: %s: %s", o.Reason, o.Objection)
	}
	if o.Unrecorded != nil && !strings.Contains(answer.Message, o.Unrecorded.Error()) {
		answer.Message = strings.TrimSpace(answer.Message + " (ClawGuard: " + o.Unrecorded.Error() + ")")
	}
	return answer
}

// failed answers an event that could not be handled. The chat goes on where
// missing the event loosens nothing: its start, a call that has already run, and a message
// from the owner that loads no skill.
func failed(h *hosts.Host, event *hosts.Event, err error) hosts.Answer {
	answer := hosts.Failure(err)
	if event != nil && (event.Kind == hosts.Approved || event.Kind == hosts.Start || event.Kind == hosts.Prompt && event.Source == hosts.Owner && event.Skills == nil && h.Mentioned(strings.Fields(event.Text)) == nil) {
		answer.Effect = policy.Allow
	}
	return answer
}
