package enforce

import (
	"errors"
	"fmt"

	"github.com/clawguard/clawguard/policy"
)

// pollInterval is how often a guard looks for edits to the operator's policy.
const pollInterval = policy.SettleTime

// ErrPolicy is the cause of every denial while the operator's policy is broken.
var ErrPolicy = errors.New("the operator's policy does not load")

// operator is the operator's policy as it was last loaded.
type operator struct {
	stamp  string
	policy *policy.Policy
	// A policy that did not load denies everything, with this ruling.
	refusal *policy.Ruling
	err     error
}

func (o *operator) mode() policy.Mode {
	if o.err != nil {
		return policy.Strict
	}
	return o.policy.Mode()
}

func (o *operator) verifiers() []string {
	if o.err != nil {
		return nil
	}
	return o.policy.Verifiers()
}

func (g *Guard) loadPolicy(stamp string) {
	loaded := &operator{stamp: stamp}
	if loaded.policy, loaded.err = policy.Load(g.source, g.place); loaded.err != nil {
		loaded.err = fmt.Errorf("%w, so every call is denied until it is mended: %w", ErrPolicy, loaded.err)
		loaded.refusal = &policy.Ruling{Reason: policy.PolicyDenied, Rule: "S-01", Why: loaded.err.Error(), Firm: true}
		g.logger.Error("clawguard: " + loaded.err.Error())
	} else {
		for _, finding := range loaded.policy.Overridden() {
			g.logger.Warn("clawguard: " + finding.String())
		}
	}
	g.operator.Store(loaded)
}

// pollPolicy loads an edit once it has stood for a whole interval, as a file
// that is half written may be a valid, looser policy. It takes the stamp of the
// last poll, and returns this one's.
func (g *Guard) pollPolicy(last string) string {
	stamp := g.source.Stamp()
	if stamp == last && stamp != g.operator.Load().stamp {
		g.loadPolicy(stamp)
	}
	return stamp
}
