package describe

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
)

// InstallRoots returns the fewest folders in which a skill is found by all of some hosts: in the
// workspace or, with forUser, in the user's home. Between equals, a host's own order decides.
func InstallRoots(uncovered []*hosts.Host, place policy.Place, forUser bool) (roots []string) {
	for len(uncovered) > 0 {
		var best string
		rest := uncovered
		for _, host := range uncovered {
			for _, pattern := range host.SkillRoots {
				if path.Base(pattern) != "skills" || path.IsAbs(pattern) || strings.HasPrefix(pattern, "~/") != forUser {
					continue
				}
				others := slices.DeleteFunc(slices.Clone(uncovered), func(h *hosts.Host) bool { return slices.Contains(h.SkillRoots, pattern) })
				if len(others) < len(rest) {
					best, rest = pattern, others
				}
			}
		}
		if best == "" {
			break
		}
		root := filepath.Join(place.Workspace, best)
		if forUser {
			places := homeRoots(best, place.Home, policy.AliasesInEnvironment())
			root = places[len(places)-1] // where a variable has moved it, if one has
		}
		roots, uncovered = append(roots, root), rest
	}
	return roots
}
