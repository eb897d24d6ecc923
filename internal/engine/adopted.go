package engine

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// addAdopted completes a skill's terms with what adopting gave: less what the user has since
// taken back, and with its share of its plugin's grants.
func (e *Engine) addAdopted(t *terms, s *skill.Resolved) error {
	if snapshot.IsAdopted(s.Name) && t.agreed {
		kept, whole, err := e.reachKept(s.Name, s.Declaration)
		if err != nil {
			return err
		} else if !whole {
			t.agreed, t.adopted = false, kept
		}
	}
	if s.PluginGrants == nil || !s.Published { // it is in no plugin, or the user has left it out
		return nil
	}
	kept, _, err := e.reachKept(s.Plugin.Name, s.PluginGrants)
	if s.IsCommand() {
		t.agreed = false // its own list is still a request
	} else {
		kept = slices.DeleteFunc(kept, func(entry string) bool { return !strings.HasPrefix(entry, "mcp__") })
	}
	t.adopted = append(t.adopted, kept...)
	return err
}

// reachKept returns the reach in an adopted manifest that the user has not taken back, and whether that is all of it.
func (e *Engine) reachKept(name string, d *manifest.Declaration) (kept []string, whole bool, err error) {
	withdrawn, err := e.grants.Withdrawn(name)
	all := policy.ReachIn(d)
	kept = policy.Without(all, withdrawn)
	return kept, len(kept) == len(all), err
}
