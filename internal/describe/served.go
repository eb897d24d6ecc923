package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
)

// Rules is what describing a call needs to know of the rules in force.
type Rules interface {
	// Maps reports whether the policy knows what a tool does.
	Maps(tool string) bool
	// ToolNames lists what the rules call tools, with those that may deny first.
	ToolNames() []string
}

// Describe says what a call would do, where its name does not tell the policy: if it is of
// a server's tool or resource, or of a tool of the host's that takes files. A host starts
// its servers in the workspace, and names that as their root.
func (s *Site) Describe(call *policy.Call, rules Rules) {
	rest, isMCP := strings.CutPrefix(cmp.Or(s.Event.Served, call.Tool), "mcp__")
	bare, prefixed := s.Host.CutMCPPrefix(call.Tool)
	var err error
	switch server, tool, _ := strings.Cut(rest, "__"); {
	case call.Served != nil:
	case isMCP && server != "" && tool != "":
		call.Served = &policy.Served{Server: server}
		if s.Event.Served != "" {
			call.Served.Alias = call.Tool
		} else if s.Host.FlattensNames {
			call.Served.Alias = respell(server, tool, rules.ToolNames())
		}
		err = s.describeServed(call, tool)
	case prefixed:
		call.Served = &policy.Served{Alias: call.Tool}
		err = s.describeServed(call, bare)
	case slices.Contains(s.Host.ResourceReaders, call.Tool):
		err = serveResource(call)
	default:
		err = s.describeOwn(call, rules)
	}
	if err != nil {
		call.Served.Refusal = Unreadable(err)
	}
}

// IsServed reports whether a tool's name is any host's for that of an MCP server.
func IsServed(tool string) bool {
	_, prefixed := all.Unnamed().CutMCPPrefix(tool)
	return prefixed || strings.HasPrefix(tool, "mcp__")
}

// Unreadable refuses a call that cannot be described.
func Unreadable(err error) *policy.Ruling {
	return &policy.Ruling{Reason: policy.UnreadableCall, Rule: "S-01", Why: err.Error(), Firm: true}
}

// describeServed adds what a server's tool does, and the files that the host uploads to it.
func (s *Site) describeServed(call *policy.Call, tool string) error {
	call.Tool = tool
	d := description{site: s, call: call}
	err := s.servers().Describe(call.Served, tool, call.Params)
	d.files(s.Host.Uploads, action.Read, action.Direct)
	if d.actions != nil {
		call.Served.Actions, call.Served.Bound = append(call.Served.Actions, d.actions...), true
	}
	return cmp.Or(err, d.err)
}

// serveResource makes a host's tool that reads a resource the request that it sends.
func serveResource(call *policy.Call) (err error) {
	uri, _ := call.Params["uri"].(string)
	server, _ := call.Params["server"].(string)
	if before, after, _ := strings.Cut(uri, ":"); server == "" && strings.Contains(after, ":/") && !strings.HasPrefix(after, "/") {
		server, uri = before, after // Gemini CLI's SERVER:URI
	}
	call.Served = &policy.Served{Server: server, Alias: call.Tool}
	if server != "" {
		call.Tool = "resources/read"
	}
	call.Resource = uri
	call.Served.Actions, err = servers.ResourceActions(uri)
	return err
}

// respell returns a tool's name as the rules write it, where a host has turned its
// hyphens and dots into underscores.
func respell(server, tool string, names []string) string {
	flat := strings.NewReplacer("-", "_", ".", "_")
	spelled := []string{server, tool}
	for _, name := range slices.Backward(names) {
		rest, isMCP := strings.CutPrefix(name, "mcp__")
		s, t, _ := strings.Cut(rest, "__")
		if !isMCP || flat.Replace(s) != server {
			continue
		} else if s != server {
			spelled[0] = s
		}
		if t != tool && flat.Replace(t) == tool {
			spelled[1] = t
		}
	}
	return "mcp__" + strings.Join(spelled, "__")
}
