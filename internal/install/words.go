package install

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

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
		if x := policy.ReachOfEntry(text); !policy.StaysInProject(text) {
			kinds, targets[x.Kind] = set.Add(kinds, x.Kind), set.Add(targets[x.Kind], x.Target)
		}
	}
	for _, kind := range kinds {
		if kind == reach.BoundSecret { // each has a host of its own
			for _, target := range targets[kind] {
				phrases = append(phrases, reach.Reach{Kind: kind, Target: target}.What())
			}
			continue
		}
		// What would cut a long list short.
		phrases = append(phrases, strings.Replace(reach.Reach{Kind: kind, Target: "TARGETS"}.What(), "TARGETS", strings.Join(targets[kind], ", "), 1))
	}
	return phrases
}
