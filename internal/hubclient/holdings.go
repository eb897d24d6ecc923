package hubclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/clawguard/clawguard/internal/team"
)

const (
	// HoldingsPath takes a machine's [Holdings] by PUT, in place of its last. Admins read them at [MachinesPath].
	HoldingsPath = "/v1/holdings"
	// MaxHeld is how many versions one machine may name.
	MaxHeld = 2000
	// MaxHoldingsSize is the most bytes that it may send.
	MaxHoldingsSize = 32 << 10
)

// Holdings is a machine's own word on what it has of its team's. A version of a skill is given by
// the number of the change that published it, so no skill but the team's can be named.
type Holdings struct {
	// Policy is the version that binds the machine, or 0.
	Policy uint32 `json:"policy"`
	// Installed are the versions whose files it has, and InForce the others that it runs by name or has active in a chat.
	Installed []int `json:"installed,omitempty"`
	InForce   []int `json:"inForce,omitempty"`
	// Partial says that it has more than [MaxHeld].
	Partial bool `json:"partial,omitzero"`
	// Received is set by the hub.
	Received time.Time `json:"received,omitzero"`
}

// Len counts the versions.
func (h *Holdings) Len() int { return len(h.Installed) + len(h.InForce) }

// Check refuses holdings that name what the team does not have.
func (h *Holdings) Check(state *team.State) error {
	if h.Len() > MaxHeld {
		return fmt.Errorf("a machine may name up to %d versions, not %d", MaxHeld, h.Len())
	} else if h.Policy >= state.NextPolicyVersion() {
		return fmt.Errorf("the team's policy has no version %d", h.Policy)
	}
	named := map[int]bool{}
	for _, list := range [][]int{h.Installed, h.InForce} {
		for _, number := range list {
			if number < 1 || number > len(state.History) || state.History[number-1].Kind != team.Publish || named[number] {
				return fmt.Errorf("change %d published none of the team's skills, or is named twice", number)
			}
			named[number] = true
		}
	}
	return nil
}

// SendHoldings returns once the hub has stored them.
func (c *Conn) SendHoldings(ctx context.Context, h Holdings) error {
	body, _ := json.Marshal(h) // integers always encode
	return c.Call(ctx, http.MethodPut, HoldingsPath, body, nil)
}
