package policy

import (
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
)

// ReachesOnly reports whether the program can surely reach nothing but these secrets' hosts, by HTTPS.
func (c *Confinement) ReachesOnly(secrets []secret.Binding) bool {
	grantsMore := func(entry clause) bool {
		covers := func(b secret.Binding) bool {
			host, err := hosts.ParsePattern("https://"+b.Address(), false)
			return err == nil && host.Covers(*entry.host)
		}
		return entry.kind == action.Net && !entry.broad && (!entry.specific || !slices.ContainsFunc(secrets, covers))
	}
	return !slices.ContainsFunc(c.rules, func(r *Rules) bool {
		needsGrants := !r.skill.None && !r.skill.Trusted && (r.hasProject || r.scoped[action.Net])
		return !needsGrants || r.grantsAll(action.Net) || slices.ContainsFunc(r.entries.clauses, grantsMore)
	})
}
