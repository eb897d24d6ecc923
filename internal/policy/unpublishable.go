package policy

import (
	"slices"
	"strings"
)

// SecretPaths returns the patterns of the files that no call may read, without the
// folder that they start from. Give them to [manifest.Skill.Pack], since a copy of
// such a file in a skill is as secret as the original.
func SecretPaths() (patterns []string) {
	for _, pattern := range slices.Concat(guardClass.touched, settingsClass.touched, credentialClass.touched) {
		if start, rest, _ := strings.Cut(pattern, "/"); start == "~" || start == "**" {
			patterns = append(patterns, rest)
		}
	}
	return patterns
}
