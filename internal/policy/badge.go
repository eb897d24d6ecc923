package policy

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// The verdicts of a badge that a policy heeds.
const (
	BadgeVerified = "VERIFIED"
	BadgeMismatch = "CAPABILITY_MISMATCH"
)

// Requirements are what a skill must meet before any of its calls may run.
type Requirements struct {
	// Declared refuses a skill that declares nothing, and Published one that is not pinned on chain. An adopted skill meets both.
	Declared  bool `yaml:"declared,omitempty"`
	Published bool `yaml:"published,omitempty"`
	// AttestedBy lists accounts. One must attest that the manifest in force is
	// VERIFIED, and none that it is a mismatch.
	AttestedBy Strings `yaml:"attested_by,omitempty"`
}

func parseVerifiers(required *Requirements) (verifiers []string, err error) {
	if required == nil {
		return nil, nil
	}
	for _, account := range required.AttestedBy {
		account = strings.ToLower(account)
		digits, prefixed := strings.CutPrefix(account, "0x")
		if raw, err := hex.DecodeString(digits); !prefixed || err != nil || len(raw) != 20 {
			return nil, fmt.Errorf("require.attested_by: item %d is not an address: want 0x and 40 hex digits", len(verifiers)+1)
		}
		verifiers = append(verifiers, account)
	}
	return verifiers, nil
}

// Verifiers returns the accounts, in lower case, whose badges the policy asks for.
func (p *Policy) Verifiers() []string { return p.verifiers }

// Unmet returns the ruling on every call of a skill that does not meet the requirements, or nil.
func (p *Policy) Unmet(skill Skill) *Ruling {
	switch {
	case skill.ID == "":
	case p.required.Published && !skill.Published:
		return operatorRuling(Deny, "require.published", fmt.Sprintf("the operator requires skills to be published, and %s is not; install it with `clawguard add`, or pin it with `clawguard adopt`", skill.ID))
	case p.required.Declared && skill.Declaration == nil:
		return operatorRuling(Deny, "require.declared", fmt.Sprintf("the operator requires skills to declare their tools, and %s does not; `clawguard init` drafts that, and so does `clawguard adopt`", skill.ID))
	}
	const rule = "require.attested_by"
	vouched := len(p.verifiers) == 0 || skill.ID == ""
	for _, verifier := range p.verifiers {
		if skill.Badges[verifier] == BadgeMismatch {
			return operatorRuling(Deny, rule, fmt.Sprintf("%s, whom the operator trusts, attests that the code of %s oversteps its manifest", verifier, skill.ID))
		}
		vouched = vouched || skill.Badges[verifier] == BadgeVerified
	}
	if vouched {
		return nil
	}
	return operatorRuling(Deny, rule, fmt.Sprintf("the operator requires a VERIFIED badge on this very version of %s from %s, who can give one with `clawguard verify --attest`",
		skill.ID, strings.Join(p.verifiers, " or ")))
}
