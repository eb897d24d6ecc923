package replay

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/lines"
)

// The limits of one trajectory. OpenClaw exports at most 250,000 events.
const (
	maxLine     = 64 << 20
	maxCalls    = 1_000_000
	maxSessions = 100_000
	maxName     = 4096 // of a session or a workspace, which are kept
)

const (
	schema        = "openclaw-trajectory"
	schemaVersion = 1
	whatToGive    = "give the events.jsonl that `openclaw sessions export-trajectory` writes"
)

// line is an event of a trajectory, which has Data, or an entry of a session's
// transcript, which begins with one of the type "session".
type line struct {
	Schema    string         `json:"traceSchema"`
	Version   float64        `json:"schemaVersion"`
	Type      string         `json:"type"`
	Source    string         `json:"source"`
	Session   string         `json:"sessionId"`
	Workspace string         `json:"workspaceDir"`
	Data      jsontext.Value `json:"data"`

	ID      jsontext.Value `json:"id"`
	Cwd     string         `json:"cwd"`
	Message jsontext.Value `json:"message"`
}

// data is what the events that matter hold.
type data struct {
	Trigger   string         `json:"trigger"`
	Prompt    any            `json:"prompt"`
	Message   jsontext.Value `json:"message"`
	Snapshot  jsontext.Value `json:"messagesSnapshot"`
	History   jsontext.Value `json:"messages"`
	CallID    string         `json:"toolCallId"`
	Name      string         `json:"name"`
	Args      jsontext.Value `json:"args"`
	Arguments jsontext.Value `json:"arguments"`
}

// decode takes half a surrogate pair, which JavaScript writes, as the plugin does.
func decode(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowInvalidUTF8(true))
}

// read takes every line in turn.
func (r *replay) read(ctx context.Context, input io.Reader) error {
	scanner := lines.NewScanner(input, maxLine)
	for scanner.Scan() && r.err == nil && ctx.Err() == nil {
		r.line++
		if len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		var l line
		err := decode(scanner.Bytes(), &l)
		known := l.Schema == schema || l.Schema == "" && (l.Type == "session" || len(r.chats) > 0 || l.Message != nil && l.Type == "message" ||
			l.Data != nil && slices.Contains(eventTypes, l.Type))
		switch {
		case l.Schema == schema && l.Version > schemaVersion:
			return fmt.Errorf("line %d has version %v of the trajectory format, and this release reads version %d; update ClawGuard", r.line, l.Version, schemaVersion)
		case err == nil && known && l.Type != "":
			r.event(ctx, &l)
		case len(r.chats) == 0:
			return fmt.Errorf("line %d is no event of an OpenClaw trajectory, which has one JSON object a line; %s", r.line, whatToGive)
		case errors.Is(err, io.ErrUnexpectedEOF):
			r.gap("the line breaks off, so a call may be missing; export the trajectory again")
		default:
			r.gap("the line is no event, so a call may be missing")
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB; %s", r.line+1, maxLine>>20, whatToGive)
	}
	return cmp.Or(r.err, scanner.Err(), ctx.Err())
}

// eventTypes are those whose data is read.
var eventTypes = []string{"session.started", "prompt.submitted", "model.completed", "tool.call", "user.message", "assistant.message", "message.custom"}

func (r *replay) event(ctx context.Context, l *line) {
	if l.Type == "session" {
		_ = decode(l.ID, &l.Session) // one with no id goes on as the last
		l.Workspace = l.Cwd
	}
	if len(l.Session) > maxName || len(l.Workspace) > maxName {
		r.err = fmt.Errorf("line %d names a session or a workspace in more than %d bytes", r.line, maxName)
		return
	}
	c := r.enter(l.Session)
	// The transcript's events name the folder of the export, which need not be the agent's.
	if l.Workspace != "" && (l.Source != "transcript" || c.workspace == "") {
		c.workspace = l.Workspace
	}
	var d data
	if l.Data != nil && slices.Contains(eventTypes, l.Type) && decode(l.Data, &d) != nil {
		r.gap("the data of this " + l.Type + " event cannot be read, so a call may be missing")
		return
	}
	switch l.Type {
	case "session.started":
		c.trigger = strings.Clone(d.Trigger[:min(len(d.Trigger), 16)])
	case "session.reset", "reset":
		r.dryRun.reset(c.id)
	case "prompt.submitted":
		r.deliver()
		if !c.transcribed {
			r.snapshot(ctx, d.History)
		}
		text, _ := d.Prompt.(string)
		r.waiting, c.unfinished = &prompt{chat: c, text: text}, r.line
	case "model.completed":
		c.unfinished = 0
		if !c.transcribed && !r.snapshot(ctx, d.Snapshot) && !c.itemised {
			r.gap("OpenClaw cut this run's messages short, so calls may be missing")
		}
	case "tool.call":
		c.itemised = true
		from := byRuntime
		if l.Source == "transcript" {
			from = byTranscript
		}
		r.handle(ctx, from, record{id: d.CallID, name: d.Name, params: firstOf(d.Args, d.Arguments)})
	case "message", "user.message", "assistant.message", "message.custom":
		c.itemised, c.transcribed = true, true
		r.transcribed(ctx, firstOf(d.Message, l.Message))
	}
}

func firstOf(values ...jsontext.Value) jsontext.Value {
	if i := slices.IndexFunc(values, func(v jsontext.Value) bool { return v != nil }); i >= 0 {
		return values[i]
	}
	return nil
}
