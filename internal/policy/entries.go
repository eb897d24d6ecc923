package policy

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/manifest"
)

// EntriesOf returns all that a declaration grants, with its metadata's lists written as entries.
func EntriesOf(d *manifest.Declaration) []string {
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

// ReachIn returns those of them that go beyond the project.
func ReachIn(d *manifest.Declaration) []string {
	return slices.DeleteFunc(EntriesOf(d), func(entry string) bool {
		isNarrowed := d.NetHosts != nil && KindOf(entry) == action.Net && !builtinTools[builtinIndex(entry)].bound // the key's hosts stand for it
		return isNarrowed || StaysInProject(entry)
	})
}

// HasEntry reports whether a list holds an entry. A secret's may be spelled in any way.
func HasEntry(list []string, entry string) bool {
	b, isSecret := SecretIn(entry)
	return slices.Contains(list, entry) || isSecret && slices.ContainsFunc(list, func(listed string) bool {
		other, _ := SecretIn(listed)
		return other == b
	})
}

// Without returns the grants that are left when some are taken back. That never widens
// them: a secret goes too, if the last rule on its host's methods or paths does.
func Without(grants, taken []string) []string {
	kept := slices.Clone(grants)
	if len(taken) == 0 {
		return kept
	}
	kept = slices.DeleteFunc(kept, func(entry string) bool { return HasEntry(taken, entry) })
	unlimited := LosingLimits(grants, kept)
	return slices.DeleteFunc(kept, func(entry string) bool { return slices.Contains(unlimited, entry) })
}

// StaysInProject reports whether the Project grant surely covers an entry.
func StaysInProject(text string) bool {
	entry, err := manifest.ParseEntry(text)
	switch kind := KindOf(entry.Tool); {
	case err != nil, kind == action.Net:
		return false
	case kind == action.Use:
		return text == manifest.Project || all.StaysInProject(entry.Tool)
	case kind == action.Exec:
		return !entry.Scoped
	}
	return !strings.Contains(entry.Scope, "..") && strings.IndexAny(entry.Scope, "/~$") != 0
}
