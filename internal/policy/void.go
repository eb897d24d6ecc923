package policy

import (
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// VoidLimits describes the entries of a valid declaration that seem to limit it, but that a wider grant beside them undoes.
func VoidLimits(d *manifest.Declaration) (found []string) {
	compiled, _ := abstractScope().declare("", d) // [Validate] reports an error
	for _, b := range compiled.secrets {
		if grantsVariable(d, b.Name) {
			found = set.Add(found, fmt.Sprintf("%s hides nothing, as Env or allowed-env also gives the code the real $%s: delete that grant", b, b.Name))
		}
	}
	var limited, whole []clause
	for _, c := range compiled.entries.clauses {
		switch {
		case c.broad || c.kind != action.Net:
		case c.specific && c.host.PicksRequests():
			limited = append(limited, c)
		default:
			whole = append(whole, c)
		}
	}
	for _, c := range limited {
		if at := slices.IndexFunc(whole, func(wide clause) bool { return wide.covers(&c) }); at >= 0 {
			found = set.Add(found, fmt.Sprintf("%s limits nothing, as %s grants every request to that host: delete one of them", c.ruling.Rule, whole[at].ruling.Rule))
		}
	}
	return found
}
