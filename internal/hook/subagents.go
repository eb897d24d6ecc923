package hook

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/session"
)

// subagentWait is how long after its start a subagent's first call is expected.
const subagentWait = time.Hour

// chatOf returns the session that an event belongs to. Some hosts give a subagent an id of its own,
// and it must still share the skills, the limits and the answers of its chat.
func (h *handler) chatOf(ctx context.Context, event *hosts.Event) (string, error) {
	sessions := session.Files{Home: h.settings.Home}
	switch {
	case event.Parent != "":
		parent, err := sessions.Read(h.host.Name, event.Parent)
		if err != nil {
			return "", err
		}
		chat := cmp.Or(parent.PartOf, event.Parent)
		return chat, sessions.Update(ctx, h.host.Name, event.Session, func(s *session.Session) { s.PartOf = chat })
	case h.host.SubagentTool == "" || strings.HasPrefix(event.Session, CanaryPrefix):
		return event.Session, nil
	}
	// The next subagent's id is not known yet, so a session that is named for the workspace stands in for it.
	next := "the next subagent in " + event.Workspace
	chat, err := h.guessChat(ctx, event, next)
	if err == nil && event.Tool == h.host.SubagentTool {
		err = sessions.Update(ctx, h.host.Name, next, func(s *session.Session) { s.PartOf, s.Since = chat, time.Now().UTC() })
	}
	return chat, err
}

// guessChat takes a new session that starts with a call, and not with a message, for the subagent that is expected next.
func (h *handler) guessChat(ctx context.Context, event *hosts.Event, next string) (string, error) {
	sessions := session.Files{Home: h.settings.Home}
	own, err := sessions.Read(h.host.Name, event.Session)
	if err != nil {
		return "", err
	} else if own.ID != "" || event.Kind != hosts.ToolCall {
		return cmp.Or(own.PartOf, event.Session), nil
	}
	expected, err := sessions.Read(h.host.Name, next)
	if err != nil || time.Since(expected.Since) > subagentWait {
		return event.Session, err
	}
	return expected.PartOf, sessions.Update(ctx, h.host.Name, event.Session, func(s *session.Session) { s.PartOf = expected.PartOf })
}
