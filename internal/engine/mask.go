package engine

import (
	"fmt"

	"github.com/clawguard/clawguard/internal/policy"
)

// A call may hold secrets that must be judged and not recorded. Replacing their text would miss a host
// that was put in lower case, or a path that was cleaned, so nothing that was read from the call is kept.

// mask returns a verdict without what it says of a call that holds secrets.
func (j *judge) mask(v verdict) verdict {
	if j.masked == nil {
		return v
	}
	v.Resource, v.Subcommand = "", ""
	switch v.Reason {
	case policy.FetchError, policy.ManifestNotFound, policy.ManifestTampered, policy.SkillRevoked, policy.SessionLimitExceeded, policy.SessionStopped:
		return v // these are about the skill or the session
	}
	v = v.because(fmt.Sprintf("the rule %q decides it once its secrets are filled in, so no more is said", v.Rule))
	v.Reach, v.Also = nil, ""
	return v
}

// maskCall returns a call as a person may see it.
func (j *judge) maskCall(call policy.Call) policy.Call {
	if j.masked != nil {
		call.Params, call.Resource = j.masked, ""
	}
	return call
}
