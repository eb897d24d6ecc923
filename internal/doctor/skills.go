package doctor

import (
	"context"
	"fmt"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/registry"
)

// checkSkills says whether the skills here are pinned, if there are any.
func checkSkills(ctx context.Context, settings *config.Settings) []Check {
	place, err := policy.PlaceAt(".", string(settings.Home))
	if err != nil { // the policy's check says so
		return nil
	}
	client := registry.New(settings)
	defer client.Close()
	list, _ := install.OnMachine(ctx, client, discover.Search(place)) // the checks of the files and the network say what is wrong there
	counts := install.Tally(list)
	detail := fmt.Sprintf("%d pinned, %d unpinned, %d changed and %d revoked", counts[install.Pinned], counts[install.Unpinned], counts[install.Changed], counts[install.Revoked])
	switch {
	case len(list) == 0:
		return nil
	case counts[install.Changed]+counts[install.Unpinned] > 0 && policy.TeamRequiresCuration(settings.Home):
		return []Check{limited(detail+"; the team's policy denies every skill but the team's own", "ask an admin to curate any other that you need")}
	case counts[install.Changed] > 0:
		return []Check{limited(detail, "`clawguard list` names those that have changed. "+install.Advice(list))}
	case counts[install.Unpinned] > 0:
		return []Check{limited(detail+"; a change to an unpinned one goes unnoticed", install.Advice(list))}
	}
	return []Check{passed("%s", detail)}
}
