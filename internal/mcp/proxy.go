// Package mcp puts a guard between a Model Context Protocol client and a server.
//
// A [Proxy] reads each message of the client whole, and passes it on unchanged
// or answers it itself. The server's messages pass unchanged too, apart from
// lists of tools. It keeps no state of the protocol but what a question to the user
// needs (questions.go, elicit.go), so it serves every revision.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/live"
	"github.com/clawguard/clawguard/internal/mcp/oauth"
	"github.com/clawguard/clawguard/internal/policy"
)

// Proxy guards one server, with [Proxy.Run] or [Proxy.Listen].
type Proxy struct {
	Engine *engine.Engine
	// Close stops the engine.
	Close func() error
	// Name is the SERVER of mcp__SERVER__TOOL. It may be empty.
	Name string
	// Pins, if set, holds the server to the tools that were accepted.
	Pins *Pins
	// AuthOrigins are origins that a sign-in may reach, beside those that it may anyway.
	AuthOrigins []*url.URL
	Logger      *slog.Logger

	folders   folders
	questions questions
}

// Config says which server to guard, and how. Its Default, if set, is the one skill.
type Config struct {
	engine.Config
	// The server is started by Argv, or is at URL.
	Argv []string
	URL  string
	// Name is [Proxy.Name]. Pin holds the server to the tools that it first lists.
	Name string
	Pin  bool
	// AuthOrigins are as in [Proxy].
	AuthOrigins []string
}

// Open starts a proxy's engine, which records every call.
func Open(ctx context.Context, cfg Config) (p *Proxy, err error) {
	p = &Proxy{Name: cfg.Name, Logger: cfg.Logger}
	for _, text := range cfg.AuthOrigins {
		origin, err := oauth.ParseOrigin(text)
		if err != nil {
			return nil, fmt.Errorf("--auth-origin: %w", err)
		}
		p.AuthOrigins = append(p.AuthOrigins, origin)
	}
	if cfg.Pin {
		unnamed := sha256.Sum256(fmt.Appendf(nil, "%q %q", cfg.URL, cfg.Argv))
		p.Pins, err = OpenPins(cfg.Settings.Home, cmp.Or(cfg.Name, hex.EncodeToString(unnamed[:8])))
	} else if cfg.Name != "" {
		err = checkServerName(cfg.Name)
	}
	if err != nil {
		return nil, err
	} else if cfg.Default != "" {
		cfg.Skills = []string{cfg.Default}
	}
	cfg.RecordAllowed, cfg.Approve = true, approve
	running, err := live.Start(ctx, cfg.Config)
	if err != nil {
		return nil, err
	}
	p.Engine = running.Engine
	p.Close = func() error {
		p.endAll(errCancelled, every)
		return running.Close()
	}
	return p, nil
}

func checkServerName(name string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,99}$`).MatchString(name) {
		return fmt.Errorf("%.100q cannot be a server's name: use up to 100 letters, digits and _ . -", name)
	}
	return nil
}

// client is the sender of a message.
type client struct {
	session string
	// elicits says that its handshake has offered to put questions to its user.
	elicits bool
}

// outcome is what becomes of a client's message. At most one field is set.
type outcome struct {
	// forward goes to the server, and reply to the client.
	forward, reply []byte
	// question is to be put with [Proxy.await].
	question *question
}

// take reads a client's message for answers to the proxy's questions, which the server never sees, and judges any other.
func (p *Proxy) take(ctx context.Context, c client, data []byte, m *message) outcome {
	p.folders.noteAnswers(m)
	switch {
	case m.method == "" && isOwnID(m.id):
		p.endAll(refusalIn(m.result), func(q *question) bool { return q.id == m.id && q.session == c.session })
		return outcome{}
	case m.method == cancelled:
		p.endAll(errCancelled, func(q *question) bool { return q.m.id == m.params["requestId"] && q.session == c.session })
	case isOwnID(m.params["requestState"]):
		return p.retry(ctx, c, data, m)
	}
	return p.judge(ctx, c, data, m, nil)
}

// judge puts a message to the engine. yes, if set, is the question about it that the user has agreed to.
func (p *Proxy) judge(ctx context.Context, c client, data []byte, m *message, yes *question) outcome {
	a := &asking{yes: yes, mayAsk: c.mayAsk(m)}
	ctx = context.WithValue(ctx, askingKey{}, a)
	for _, name := range m.names {
		call := policy.Call{Session: c.session, Served: &policy.Served{Server: p.Name}}
		var err error
		switch m.method {
		case callTool:
			call.Tool, call.Params = name, m.arguments
			err = p.folders.site().Describe(call.Served, name, m.arguments)
			if p.Pins != nil {
				call.Served.Refusal = p.Pins.refusal(name)
			}
		case getPrompt:
			call.Tool, call.Resource = getPrompt, name
		default:
			call.Tool, call.Resource = readResource, name
			call.Served.Actions, err = servers.ResourceActions(name)
		}
		if err != nil {
			call.Served.Refusal = describe.Unreadable(err)
		}
		decision, _ := p.Engine.Decide(ctx, &call) // which holds the error
		if a.needed != nil {
			q := &question{session: c.session, request: data, m: m, call: call, decision: decision, approval: *a.needed}
			if p.hold(q) {
				return q.put()
			}
			decision = q.decision
		}
		if !decision.Allowed() {
			return outcome{reply: m.denial(data, explain(decision))}
		}
	}
	return outcome{forward: data}
}

func explain(denial policy.Decision) string {
	return fmt.Sprintf("clawguard: %s: %s", denial.Reason, denial.Message())
}

// refuse records a message that cannot be judged, and returns its answer.
func (p *Proxy) refuse(ctx context.Context, session string, data []byte, cause error) []byte {
	denied := p.Engine.Refuse(ctx, &policy.Call{Tool: "MCP message", Session: session}, describe.Unreadable(cause))
	if !bytes.Contains(data, []byte(`"method"`)) {
		data = nil // the id of an answer is the server's, and may be that of another request
	}
	if errors.Is(cause, errHeaderMismatch) {
		return failure(data, codeHeaderMismatch, explain(denied))
	}
	return failure(data, codeInvalid, explain(denied))
}

var (
	errTooLong        = errors.New("it is longer than 16 MiB")
	errHeaderMismatch = errors.New("a header does not match the body")
)

// rulesOut reports whether no call of a tool could be allowed.
func (p *Proxy) rulesOut(ctx context.Context, tool string) bool {
	served := &policy.Served{Server: p.Name}
	servers.Outline(served, tool)
	return p.Engine.RulesOut(ctx, &policy.Call{Tool: tool, Served: served})
}
