package compare

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/clawguard/clawguard/internal/policy"
)

// Policies returns the lines in which two versions of a team's policy differ, as a unified diff.
func Policies(old, next policy.Bundle) (patch string) {
	texts := map[string][2]string{}
	for side, bundle := range []policy.Bundle{old, next} {
		for _, file := range bundle.Files {
			both := texts[file.Name]
			both[side] = file.Text
			texts[file.Name] = both
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		patch += udiff.Unified("a/"+name, "b/"+name, texts[name][0], texts[name][1])
	}
	return patch
}
