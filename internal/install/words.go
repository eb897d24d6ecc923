package install

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// entriesOf returns all that a declaration grants, with its metadata's lists written as entries.
func entriesOf(d *manifest.Declaration) []string {
	entries := slices.Clone(d.AllowedTools)
	for _, key := range []struct {
		start, end string
		list       []string
	}{{"Bash(", ":*)", d.ExecBins}, {"Read(", ")", d.FSRead}, {"Write(", ")", d.FSWrite}, {"WebFetch(domain:", ")", d.NetHosts}, {"Env(", ")", d.Env}} {
		for _, written := range key.list {
			entries = append(entries, key.start+written+key.end)
		}
	}
	return entries
}

// reachOf says what some grants allow. Each phrase finishes the sentence "It may …".
func reachOf(entries []string) []string {
	if slices.Contains(entries, manifest.Project) {
		return append([]string{"work in the project"}, beyondProject(entries)...)
	} else if len(entries) == 0 {
		return []string{"use no tool"}
	}
	return []string{"use only " + strings.Join(entries, ", ")}
}

// beyondProject is [reachOf] for what the Project grant does not cover anyway, with one phrase for each kind.
func beyondProject(entries []string) (phrases []string) {
	var kinds []reach.Kind
	targets := map[reach.Kind][]string{}
	for _, text := range entries {
		if x := policy.ReachOfEntry(text); !staysInProject(text) {
			kinds, targets[x.Kind] = set.Add(kinds, x.Kind), set.Add(targets[x.Kind], x.Target)
		}
	}
	for _, kind := range kinds {
		// What would cut a long list short.
		phrases = append(phrases, strings.Replace(reach.Reach{Kind: kind, Target: "TARGETS"}.What(), "TARGETS", strings.Join(targets[kind], ", "), 1))
	}
	return phrases
}

// staysInProject errs on the side of showing an entry.
func staysInProject(text string) bool {
	entry, err := manifest.ParseEntry(text)
	switch kind := policy.KindOf(entry.Tool); {
	case err != nil, kind == action.Net:
		return false
	case kind == action.Use:
		return text == manifest.Project || all.StaysInProject(entry.Tool)
	case kind == action.Exec:
		return !entry.Scoped
	}
	return !strings.Contains(entry.Scope, "..") && strings.IndexAny(entry.Scope, "/~$") != 0
}
