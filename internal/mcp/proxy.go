// Package mcp puts a guard between a Model Context Protocol client and a server.
//
// A [Proxy] reads each message of the client whole, and passes it on unchanged
// or answers it itself. The server's messages pass unchanged too, apart from
// lists of tools. It keeps no state of the protocol, so it serves every revision.
package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
)

// Proxy guards one server, with [Proxy.Run] or [Proxy.Handler].
type Proxy struct {
	Guard *engine.Engine
	// Name is the SERVER of mcp__SERVER__TOOL. It may be empty.
	Name string
	// Pins, if set, holds the server to the tools that were accepted.
	Pins   *Pins
	Logger *slog.Logger

	folders folders
}

// judge returns the answer to a message that the server must not see, or nil.
func (p *Proxy) judge(ctx context.Context, session string, data []byte, m *message) []byte {
	p.folders.noteRoots(m.result)
	for _, name := range m.names {
		call := policy.Call{Session: session, Served: &policy.Served{Server: p.Name}}
		var err error
		switch m.method {
		case callTool:
			call.Tool, call.Params = name, m.arguments
			if err = p.folders.site().Describe(call.Served, name, m.arguments); p.Pins != nil {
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
		if decision, _ := p.Guard.Decide(ctx, &call); !decision.Allowed() { // which holds the error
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
	denied := p.Guard.Refuse(ctx, &policy.Call{Tool: "MCP message", Session: session}, describe.Unreadable(cause))
	if !bytes.Contains(data, []byte(`"method"`)) {
		data = nil // the id of an answer is the server's, and may be that of another request
	}
	return failure(data, codeInvalid, explain(denied))
}

var errTooLong = errors.New("it is longer than 16 MiB")

// rulesOut reports whether no call of a tool could be allowed.
func (p *Proxy) rulesOut(ctx context.Context, tool string) bool {
	served := &policy.Served{Server: p.Name}
	servers.Outline(served, tool)
	return p.Guard.RulesOut(ctx, &policy.Call{Tool: tool, Served: served})
}
