package replay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// record is one account of a call. Most calls have several.
type record struct {
	id, name string
	params   jsontext.Value
	// after is the user's message just before it, in a snapshot.
	after *message
}

// An origin is a kind of record. Each tells of a call at most once.
type origin uint8

const (
	byMessage origin = iota
	bySnapshot
	byTranscript
	byRuntime
	byWrapper
	origins
)

type digest [16]byte

func (c *chat) digest(text string) digest {
	sum := sha256.Sum256([]byte(c.id + "\x00" + text))
	return digest(sum[:16])
}

// nestedPrefix starts the id of a call that another made: PREFIX PARENT:TOOL:NUMBER.
const nestedPrefix = "tool_search_code:"

// aliases are the other names under which OpenClaw takes a tool.
var aliases = map[string]string{"bash": "exec", "apply-patch": "apply_patch", "cron": "automations"}

// isNew counts a record. Some models use an id again, so a call is new if this
// kind of record has now seen its id more often than any other has.
func (r *replay) isNew(from origin, id, name string) bool {
	if inner, nested := strings.CutPrefix(id, nestedPrefix); nested {
		id = strings.TrimRightFunc(inner, unicode.IsDigit)
	}
	// OpenClaw drops the punctuation from ids for some models.
	key := r.chat.digest(strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return -1
	}, cmp.Or(id, name)))
	counts := r.seen[key]
	most := slices.Max(counts[:])
	counts[from]++
	r.seen[key] = counts
	return counts[from] > most
}

// handle judges a call, unless that has been done.
func (r *replay) handle(ctx context.Context, from origin, s record) {
	if s.name == "" || s.name == cutValue {
		r.gap("the call's name is missing")
		return
	}
	s.name = cmp.Or(aliases[s.name], s.name)
	if r.err != nil || !r.isNew(from, s.id, s.name) {
		return
	}
	if r.summary.Calls == maxCalls {
		r.err = fmt.Errorf("it holds more than %d calls; split it by session", maxCalls)
		return
	}
	if s.after != nil {
		r.waiting = s.after.prompt(r.chat)
	}
	call := Call{Line: r.line, Session: r.chat.id, ID: s.id, Name: s.name}
	if s.params != nil && decode(s.params, &call.Params) != nil {
		call.Unknown = "its parameters were not recorded as an object"
	}
	if strings.HasPrefix(s.id, nestedPrefix) {
		call.Via = "script"
	}
	var wrapper map[string]any
	if target, _ := call.Params["id"].(string); s.name == "tool_call" {
		args, isObject := call.Params["args"].(map[string]any)
		if target != "" && target != cutValue && (isObject || len(call.Params) == 1) {
			name := target[strings.LastIndexByte(target, ':')+1:] // SOURCE:OWNER:NAME
			wrapper, call.Name, call.Params, call.Via = call.Params, cmp.Or(aliases[name], name), args, s.name
			r.isNew(byWrapper, s.id+call.Name, "")
		} else if from == bySnapshot {
			call.Unknown = "the call that it wraps cannot be read"
		}
	}
	if from == bySnapshot && (call.isScript() || call.Name == "tool_search_code") {
		call.Unknown = "the calls that this script made were not recorded"
	}
	r.judge(ctx, call, wrapper)
}

// isScript reports whether a call is Code Mode's exec. One with a command may have
// reached a shell, whatever else it has.
func (c *Call) isScript() bool {
	return c.Name == "exec" && c.Params["code"] != nil && c.Params["command"] == nil
}

// splitName returns the MCP server that a tool's name speaks of, if any, and the
// server's own name for the tool. OpenClaw writes SERVER__TOOL. Other spellings
// could be a native tool's, so they count only for the servers that are named.
func splitName(name string, servers []string) (server, tool string) {
	for _, known := range servers {
		for _, gap := range []string{"__", "_", ".", "-", ":", "/"} {
			for _, lead := range []string{"", "mcp" + gap, "workspace" + gap} {
				if rest, ok := strings.CutPrefix(name, lead+known+gap); ok && rest != "" && len(known) > len(server) {
					server, tool = known, rest
				}
			}
		}
	}
	if server != "" {
		return server, tool
	}
	for _, spelled := range []string{strings.TrimPrefix(name, "mcp__"), name} {
		if server, tool, _ = strings.Cut(spelled, "__"); server != "" && tool != "" {
			return server, tool
		}
	}
	return "", name
}
