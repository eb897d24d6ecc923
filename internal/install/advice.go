package install

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
)

// PluginGap is said wherever a plugin is shown.
const PluginGap = "A plugin's own hooks and MCP servers run outside the guard, with all your access. A pin only shows that they change."

// CurationNeeded takes the place of advice to adopt, where that would not let a skill run.
const CurationNeeded = "The team's policy denies every skill but the team's own, even one that you adopt. Ask an admin to curate any other that you need."

// Advice says what to do first about the changed and unpinned skills of a list. It is empty if there are none.
func Advice(list []*Present) string {
	changed := keep(list, func(p *Present) bool { return p.State == Changed })
	unpinned := keep(list, func(p *Present) bool { return p.State == Unpinned && !p.Bundled })
	switch {
	case slices.ContainsFunc(changed, (*Present).Adoptable):
		return "`clawguard adopt` shows what has changed, and pins it if you agree."
	case len(changed) > 0:
		return changed[0].NextStep()
	case slices.ContainsFunc(unpinned, (*Present).AwaitsAdd):
		return "`clawguard add` shows what the lock file's skills need, and pins them after one question. `clawguard adopt` does that for any other."
	case slices.ContainsFunc(unpinned, (*Present).Adoptable):
		return "`clawguard adopt` shows what the unpinned ones need, and pins them after one question."
	case len(unpinned) > 0:
		return unpinned[0].NextStep()
	}
	return ""
}

// NextStep says how a changed or unpinned skill gets pinned. It is empty for any other.
func (p *Present) NextStep() string {
	folder := policy.Quote(p.Folder)
	switch {
	case p.State != Changed && p.State != Unpinned:
		return ""
	case p.OneFile:
		return CannotPin(p.found).Error() + "."
	case p.CanAdopt():
		return fmt.Sprintf("`clawguard adopt %s` shows what it needs, and pins it if you agree.", folder)
	case p.Status == StatusUnconfirmed:
		return fmt.Sprintf("`clawguard inspect %s` says why the network does not confirm it.", p.Name)
	case p.authored:
		return fmt.Sprintf("You publish %s yourself: `clawguard diff %s` shows your edits, and `clawguard publish %[2]s` makes them the next version.", p.SkillID, folder)
	}
	return fmt.Sprintf("%s is an edited copy of a published skill: `clawguard diff %s` shows the edits. "+
		"To undo them, move the folder away and run `clawguard add %s`; to keep them, adopt a copy of the folder.", p.SkillID, folder, p.Name)
}

// CanAdopt reports whether `adopt` would offer it, if it were named.
func (p *Present) CanAdopt() bool {
	return (p.State == Unpinned || p.State == Changed) && !p.OneFile && (p.Item == nil || p.IsAdopted())
}
