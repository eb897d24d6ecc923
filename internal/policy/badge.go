package policy

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/set"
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
	// Curated refuses a skill that is neither the team's nor a host's own.
	Curated bool `yaml:"curated,omitempty"`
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

// Verifiers returns the accounts, in lower case, whose badges the policy or the team's asks for.
func (p *Policy) Verifiers() []string {
	if p.team == nil {
		return p.verifiers
	}
	return set.Add(slices.Clone(p.verifiers), p.team.verifiers...)
}

// Unmet returns the ruling on every call of a skill that does not meet the requirements, the team's included, or nil.
func (p *Policy) Unmet(skill Skill) *Ruling {
	if p.team != nil && !p.teamOnTrial {
		return cmp.Or(p.team.unmet(skill), p.unmet(skill))
	}
	return p.unmet(skill)
}

func (p *Policy) unmet(skill Skill) *Ruling {
	who := p.by.who
	if p.by == byTeam {
		who = p.by.policy
	}
	switch {
	case skill.ID == "", skill.Ended:
		return nil
	case p.required.Curated && !skill.Curated:
		return p.ruling(Deny, "require.curated", fmt.Sprintf("%s requires every skill to be one of the team's, and %s as it is here is not; ask an admin to curate it", who, skill.ID))
	case p.required.Published && !skill.Published:
		return p.ruling(Deny, "require.published", fmt.Sprintf("%s requires skills to be published, and %s is not; install it with `clawguard add`, or pin it with `clawguard adopt`", who, skill.ID))
	case p.required.Declared && skill.Declaration == nil:
		return p.ruling(Deny, "require.declared", fmt.Sprintf("%s requires skills to declare their tools, and %s does not; `clawguard init` drafts that, and so does `clawguard adopt`", who, skill.ID))
	}
	const rule = "require.attested_by"
	vouched := len(p.verifiers) == 0
	for _, verifier := range p.verifiers {
		if skill.Badges[verifier] == BadgeMismatch {
			return p.ruling(Deny, rule, fmt.Sprintf("%s, whom %s trusts, attests that the code of %s oversteps its manifest", verifier, who, skill.ID))
		}
		vouched = vouched || skill.Badges[verifier] == BadgeVerified
	}
	if vouched {
		return nil
	}
	return p.ruling(Deny, rule, fmt.Sprintf("%s requires a VERIFIED badge on this very version of %s from %s, who can give one with `clawguard verify --attest`",
		who, skill.ID, strings.Join(p.verifiers, " or ")))
}
