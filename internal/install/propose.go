package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/discover"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// errPluginRuns is why a revoked plugin, unlike a revoked skill, is a failure even if nobody named it.
var errPluginRuns = errors.New("its hooks and MCP servers still run until you uninstall it in its host")

// IsRevokedAsMeant reports whether a failure of [ProposeAll] only says that a skill is revoked, and so does not run.
func IsRevokedAsMeant(err error) bool {
	return errors.Is(err, snapshot.ErrRevoked) && !errors.Is(err, errPluginRuns)
}

// Proposal is what would become of a skill or plugin that was found.
type Proposal struct {
	*Adoption
	Item *discover.Item `json:"-"`
}

// ProposeAll reads the items, several at a time, and changes nothing. It tells progress how many are read, one call at a time.
// If ctx ends, it returns nothing.
func ProposeAll(ctx context.Context, c *registry.Client, items []*discover.Item, acceptPublisher bool, progress func(done int)) (proposals []Proposal, failures []error) {
	listed := map[*discover.Item]bool{}
	for _, item := range items {
		listed[item] = true
	}
	adoptions, errs := make([]*Adoption, len(items)), make([]error, len(items))
	var mu sync.Mutex
	var done, held int
	inParallel(indexesOf(items), func(i int) {
		if ctx.Err() != nil {
			return
		}
		adoptions[i], errs[i] = proposeChecked(ctx, c, items[i], listed[items[i].Plugin], acceptPublisher)
		mu.Lock()
		defer mu.Unlock()
		if errs[i] == nil {
			held = adoptions[i].Shrink(held)
		}
		done++
		progress(done)
	})
	if ctx.Err() != nil {
		return nil, nil
	}
	revoked := map[*discover.Item]bool{} // of the plugins, each of which comes before its skills
	for i, item := range items {
		switch err := errs[i]; {
		case revoked[item.Plugin]:
		case item.IsPlugin() && errors.Is(err, snapshot.ErrRevoked):
			revoked[item], failures = true, append(failures, fmt.Errorf("cannot pin %w; %w", err, errPluginRuns))
		case err != nil:
			failures = append(failures, fmt.Errorf("cannot pin %w", err))
		default:
			proposals = append(proposals, Proposal{adoptions[i], item})
		}
	}
	return proposals, failures
}

// proposeChecked also checks the item's signer and, unless that is proposed with it, the plugin around it.
func proposeChecked(ctx context.Context, c *registry.Client, item *discover.Item, withPlugin, acceptPublisher bool) (*Adoption, error) {
	adoption, err := ProposeFound(ctx, c, item)
	if err == nil && !withPlugin {
		err = CheckPluginAround(c, item.Dir)
	}
	if err == nil {
		err = adoption.CheckSigner(acceptPublisher)
	}
	return adoption, err
}

// Copies are the folders that hold one skill, which a person is asked about once.
type Copies []Proposal

// ToAsk groups the proposals. It leaves out what is pinned already, and puts the risky first.
func ToAsk(proposals []Proposal) (rows []Copies) {
	at := map[storage.Hash]int{}
	for _, p := range proposals {
		if i, isCopy := at[p.Content]; isCopy {
			rows[i] = append(rows[i], p)
		} else if !p.Pinned {
			at[p.Content], rows = len(rows), append(rows, Copies{p})
		}
	}
	slices.SortStableFunc(rows, func(x, y Copies) int { return len(y[0].Risks) - len(x[0].Risks) })
	return rows
}
