// Package describe says what a host's call would do, and which skills a host would load.
// A [Site] applies the tables of a [hosts.Host], and those of well-known MCP servers, to
// one event. Nothing here decides.
package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
)

// Site is where a host makes a call.
type Site struct {
	Host  *hosts.Host
	Event *hosts.Event
	policy.Place
	// Moved are where the host keeps its files, beside those that the environment names.
	Moved []policy.Alias
	// SkillDirs are the folders of the skills that the session has loaded.
	SkillDirs []string
}

// IsBookkeeping reports whether an event's calls need no grant.
func (s *Site) IsBookkeeping() bool {
	e := s.Event
	return e.Bookkeeping || len(e.Skills) > 0 || len(e.Calls) > 0 && slices.Contains(s.Host.Bookkeeping, e.Calls[0].Tool)
}

// Given returns the event's calls, with their paths as the host gave them.
func (s *Site) Given() (calls []policy.Call) {
	for _, given := range s.Event.Calls {
		call := policy.Call{Tool: given.Tool, Params: given.Params}
		if given.Alias != "" {
			call.Served = &policy.Served{Native: true, Alias: given.Alias}
		}
		calls = append(calls, call)
	}
	return calls
}

// pathParams are the parameters in which the policy's own tools take a path.
var pathParams = []string{"path", "file_path", "paths", "notebook_path", "include", "workdir", "cwd", "dir_path", "directory"}

// Calls returns the event's calls, and then one for each further reading of a path in them.
func (s *Site) Calls() []policy.Call {
	calls := s.Given()
	for _, call := range calls {
		if kind := policy.KindOf(call.Tool); kind == action.Use || kind == action.Net {
			continue
		}
		for _, param := range pathParams {
			names, _ := hosts.Texts(param, call.Params[param]) // the policy refuses what is not text
			for _, name := range names {
				readings, err := s.readings(&call, name)
				if err == nil && len(calls) > maxReadings {
					err = fmt.Errorf("more than %d of its paths may be read in several ways; name fewer at once", maxReadings)
				}
				if err != nil {
					return []policy.Call{{Tool: call.Tool, Served: &policy.Served{Native: true, Refusal: Unreadable(err)}}}
				}
				for _, reading := range readings {
					other := call
					other.Params = maps.Clone(call.Params)
					other.Params[param] = reading
					calls = append(calls, other)
				}
			}
		}
	}
	return calls
}

// maxReadings is how many further readings one path, or one call, may have.
const maxReadings = 256

// readings returns the other paths that the host may take one for. It tries the host's
// spellings in every order and any number of times, since tools and releases differ in that.
func (s *Site) readings(call *policy.Call, name string) ([]string, error) {
	if len(name) > paths.MaxLength {
		return nil, fmt.Errorf("a path has %d bytes, and the limit is %d", len(name), paths.MaxLength)
	}
	speller, all := s.speller(call), []string{name}
	for i := 0; i < len(all); i++ {
		for _, spell := range s.Host.Spellings {
			all = set.Add(all, spell(speller, all[i])...)
			if len(all) > maxReadings {
				return nil, fmt.Errorf("the host may take %.300q for any of more than %d paths; give it in full", name, maxReadings)
			}
		}
	}
	return all[1:], nil
}

func (s *Site) speller(call *policy.Call) hosts.Speller {
	return hosts.Speller{Call: hosts.Call{Tool: call.Tool, Params: call.Params}, Dir: s.dir(), Home: s.Home,
		SkillFolders: func() []string { return set.Add(s.roots(), s.SkillDirs...) }}
}

// dir is the folder in which the call is made.
func (s *Site) dir() string { return cmp.Or(s.Event.Cwd, s.Workspace) }
