package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/host/servers"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
)

// serve describes a call as the MCP proxy would, if it is of a server's tool or of a
// server's resource, or of a tool of the host's that takes files. A host starts its
// servers in the workspace, and names that as their root.
func (j *judge) serve(call *policy.Call, members []*member) {
	rest, isMCP := strings.CutPrefix(cmp.Or(j.event.Served, call.Tool), "mcp__")
	var err error
	switch server, tool, _ := strings.Cut(rest, "__"); {
	case call.Served != nil:
	case isMCP && server != "" && tool != "":
		if call.Served = (&policy.Served{Server: server}); j.event.Served != "" {
			call.Served.Alias = call.Tool
		} else if j.Host.Name == Codex {
			call.Served.Alias = respell(server, tool, j.toolNames(members))
		}
		err = j.describeServed(call, tool)
	case strings.HasPrefix(call.Tool, cursorMCP):
		call.Served = &policy.Served{Alias: call.Tool}
		err = j.describeServed(call, strings.TrimPrefix(call.Tool, cursorMCP))
	case slices.Contains(j.Host.resourceReaders, call.Tool):
		err = serveResource(call)
	default:
		err = j.describeOwn(call)
	}
	if err != nil {
		call.Served.Refusal = unreadable(err)
	}
}

func unreadable(err error) *policy.Ruling {
	return &policy.Ruling{Reason: policy.UnreadableCall, Rule: "S-01", Why: err.Error(), Firm: true}
}

// describeServed adds what a server's tool does, and the files that the host uploads to it.
func (j *judge) describeServed(call *policy.Call, tool string) error {
	call.Tool = tool
	d := j.newDescription(call)
	err := d.site.Describe(call.Served, tool, call.Params)
	if d.files(j.Host.uploads, action.Read, action.Direct); d.actions != nil {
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
	if call.Served = (&policy.Served{Server: server, Alias: call.Tool}); server != "" {
		call.Tool = "resources/read"
	}
	call.Resource = uri
	call.Served.Actions, err = servers.ResourceActions(uri)
	return err
}

// toolNames lists what the rules in force call tools, with those that may deny first.
func (j *judge) toolNames(members []*member) []string {
	var blocks, grants []string
	for _, rule := range j.file.Rules {
		blocks = append(blocks, rule.Action...)
	}
	for _, m := range members {
		if d := m.skill.Declaration; d != nil {
			blocks, grants = append(blocks, d.BlockedTools...), append(grants, d.AllowedTools...)
		}
	}
	return append(blocks, grants...)
}

// respell returns a tool's name as the rules write it, where Codex has turned its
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
