// Package mcp puts a guard between a Model Context Protocol client and a server.
//
// A [Proxy] reads each message of the client whole, and passes it on unchanged
// or answers it itself. The server's messages pass unchanged too, apart from
// lists of tools. It keeps no state of the protocol, so it serves every revision.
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
	"regexp"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/live"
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
	Pins   *Pins
	Logger *slog.Logger

	folders folders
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
}

// Open starts a proxy's engine, which records every call.
func Open(ctx context.Context, cfg Config) (p *Proxy, err error) {
	p = &Proxy{Name: cfg.Name, Logger: cfg.Logger}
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
	cfg.RecordAllowed = true
	running, err := live.Start(ctx, cfg.Config)
	if err != nil {
		return nil, err
	}
	p.Engine, p.Close = running.Engine, running.Close
	return p, nil
}

func checkServerName(name string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,99}$`).MatchString(name) {
		return fmt.Errorf("%.100q is no server's name: use up to 100 letters, digits and _ . -", name)
	}
	return nil
}

// judge returns the answer to a message that the server must not see, or nil.
func (p *Proxy) judge(ctx context.Context, session string, data []byte, m *message) []byte {
	p.folders.noteAnswers(m)
	for _, name := range m.names {
		call := policy.Call{Session: session, Served: &policy.Served{Server: p.Name}}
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
		if decision, _ := p.Engine.Decide(ctx, &call); !decision.Allowed() { // which holds the error
			return m.denial(data, explain(decision))
		}
	}
	return nil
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
