package verify

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/set"
)

// maxPartNames is how many of a plugin's events or servers a line names.
const maxPartNames = 8

// plugin lists what a host runs for a plugin by itself, and asks for the tools of its MCP servers.
func (s *survey) plugin(id string) {
	host, mark := s.pluginHost()
	if host == nil {
		return
	}
	own := s.record(mark)
	for _, part := range hosts.PluginParts {
		file, names := s.pluginPart(part, mark, own)
		if file == "" {
			continue
		}
		what := "have the host run its " + part.Words
		if len(names) > maxPartNames {
			what += " (" + reach.Plain(strings.Join(names[:maxPartNames], ", ")) + " and more)"
		} else if len(names) > 0 {
			what += " (" + reach.Plain(strings.Join(names, ", ")) + ")"
		}
		s.add(Reach{What: what, From: FromDeclaration, File: file, Guard: Unguarded, Risk: "they run outside the guard, with all your access", Kind: reach.Command})
		for _, server := range names {
			if part != hosts.PluginServers {
				break
			} else if host.PluginServer != nil {
				server = host.PluginServer(cmp.Or(hosts.TextOf(own, "name"), id), server)
			}
			s.call(call{place: place{file: file}, tool: "mcp__" + server}, origin{from: FromDeclaration, guessed: true})
		}
	}
}

// pluginHost returns the first host whose plugin the files are, and the mark that says so. They may have none, if they are no skill.
func (s *survey) pluginHost() (*hosts.Host, string) {
	for _, host := range all.Hosts {
		for _, mark := range host.PluginMarks {
			if s.files[mark] != nil {
				return host, mark
			}
		}
	}
	if at := slices.IndexFunc(all.Hosts, func(h *hosts.Host) bool { return h.PluginServer != nil }); s.files[s.skillFile] == nil && at >= 0 {
		return all.Hosts[at], ""
	}
	return nil, ""
}

// pluginPart returns the first file that gives a part, or "", and the names of its events or servers.
// own is the JSON object in the plugin's mark.
func (s *survey) pluginPart(part hosts.PluginPart, mark string, own map[string]any) (first string, names []string) {
	for file, settings := range part.SettingsIn(own, s.record) {
		switch isFile := file != ""; {
		case isFile && s.files[file] != nil && (settings == nil || len(settings) > 0): // the host may read what this cannot
			first = cmp.Or(first, file)
		case len(settings) > 0, isFile && s.files[file] == nil && file != part.File:
			first = cmp.Or(first, mark)
		}
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if _, isText := settings[name].(string); !isText { // such as a description
				names = set.Add(names, name)
			}
		}
		if len(names) > maxDrafted {
			break
		}
	}
	return first, names
}

// record returns the JSON object in a file, or nil.
func (s *survey) record(name string) (record map[string]any) {
	if file := s.files[name]; file != nil {
		text, _ := decode(file.Data)
		_ = json.Unmarshal([]byte(text), &record)
	}
	return record
}
