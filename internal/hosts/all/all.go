// Package all lists the hosts that can be guarded. A new host is a package beside
// this one, and a line here. The policy imports this list, so none can be loaded without
// the protections of every host.
package all

import (
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/hosts/opencode"
	"github.com/clawguard/clawguard/internal/hosts/pi"
	"github.com/clawguard/clawguard/internal/hosts/qwen"
	"github.com/clawguard/clawguard/internal/hosts/vscode"
)

// Hosts are in the order in which they are shown.
var Hosts = []*hosts.Host{
	claudecode.Host,
	codex.Host,
	gemini.Host,
	openclaw.Host,
	opencode.Host,
	pi.Host,
	copilot.Host,
	vscode.Host,
	cursor.Host,
	qwen.Host,
}

// Protected is what is protected of each host, and of the agents that cannot be guarded yet.
var Protected = append(each(func(h *hosts.Host) *hosts.Protected { return &h.Protected }), unguarded...)

func each[T any](part func(*hosts.Host) T) (parts []T) {
	for _, h := range Hosts {
		parts = append(parts, part(h))
	}
	return parts
}

// Gather joins one list from each of [Protected].
func Gather[T any](list func(*hosts.Protected) []T) (joined []T) {
	for _, p := range Protected {
		joined = append(joined, list(p)...)
	}
	return joined
}

// Names returns the hosts' names.
func Names() []string { return each(func(h *hosts.Host) string { return h.Name }) }

// WhereToInstall says in which of a project's folders each host looks for skills.
func WhereToInstall() string {
	return strings.Join(each(func(h *hosts.Host) string {
		folder := h.SkillRoots[slices.IndexFunc(h.SkillRoots, func(root string) bool { return root[0] != '/' && root[0] != '~' })]
		if folder == "skills" {
			return "skills/ is where " + h.Title + " looks"
		}
		return h.Title + " needs --dir " + folder
	}), "; ")
}

// StaysInProject reports whether some host's tool of this name only keeps its books, or is otherwise covered by the Project grant.
func StaysInProject(tool string) bool {
	return slices.ContainsFunc(Hosts, func(h *hosts.Host) bool {
		return slices.Contains(h.InProject, tool) || slices.Contains(h.Bookkeeping, tool)
	})
}

// Schedules reports whether some host's tool of this name has the host send the agent a message later.
func Schedules(tool string) bool {
	return slices.ContainsFunc(Hosts, func(h *hosts.Host) bool {
		t := h.Tool(tool)
		return t != nil && t.Schedules != ""
	})
}

// Find returns the host of that name, or nil.
func Find(name string) *hosts.Host {
	if i := slices.IndexFunc(Hosts, func(h *hosts.Host) bool { return h.Name == name }); i >= 0 {
		return Hosts[i]
	}
	return nil
}

// Unnamed stands for the host of a call that comes by another way than a hook. It has the
// tools with which any host views a file. Other names, such as "message", may mean anything there.
var Unnamed = sync.OnceValue(func() *hosts.Host {
	reads := map[string]string{}
	for _, h := range Hosts {
		for _, t := range h.Tools {
			if t.Viewer {
				reads[t.Names] += " " + t.Reads
			}
		}
	}
	unnamed := &hosts.Host{MCPPrefixes: slices.Concat(each(func(h *hosts.Host) []string { return h.MCPPrefixes })...)}
	for name, params := range reads {
		unique := slices.Compact(slices.Sorted(strings.FieldsSeq(params)))
		unnamed.Tools = append(unnamed.Tools, hosts.Tool{Names: name, Reads: strings.Join(unique, " "), Viewer: true})
	}
	return unnamed
})
