package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

// reachOfScript is that of running code which was downloaded, or decoded.
func (q *query) reachOfScript(t *Target, script programs.Script) []reach.Reach {
	// Such code is what another program of the line prints.
	isOutput := script.Stdin && t.Piped || script.Inline && script.Unknown || strings.HasPrefix(script.File, "/dev/fd/")
	switch {
	case isOutput && q.downloads():
		return []reach.Reach{{Kind: reach.Download, Target: "a script from a pipe"}}
	case isOutput && slices.ContainsFunc(q.line.Actions, decodes):
		return []reach.Reach{{Kind: reach.Hidden, Target: "a script that is decoded first"}}
	case strings.Contains(script.File, "://"), script.File != "" && q.wasDownloaded(absoluteIn(t.Dir, script.File)):
		return []reach.Reach{{Kind: reach.Download, Target: script.File}}
	}
	return nil
}

// downloads reports whether the command line fetches anything.
func (q *query) downloads() bool { return slices.ContainsFunc(q.line.Actions, downloads) }

// Downloads reports whether the step runs a program that fetches a URL.
func (s Step) Downloads() bool { return downloads(s.Action) }

func downloads(a action.Action) bool { return runsOneOf(programs.Downloaders, &a) }

func decodes(a action.Action) bool { return runsOneOf(programs.Decoders, &a) }

func runsOneOf(set programs.Set, a *action.Action) bool {
	return len(a.Argv) > 0 && set.Has(programs.BaseName(a.Argv[0].Text))
}

// wasDownloaded reports whether this command line or an earlier one may have saved a download at a path.
func (q *query) wasDownloaded(file string) bool {
	saves := func(a action.Action) bool {
		return a.Kind == action.Write && path.Clean(absoluteIn(a.Dir, a.Target)) == path.Clean(file)
	}
	if first := slices.IndexFunc(q.line.Actions, downloads); first >= 0 && slices.ContainsFunc(q.line.Actions[first:], saves) {
		return true
	}
	if len(q.downloaded) == 0 {
		return false
	}
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	return slices.Contains(q.downloaded, resolved.Path)
}
