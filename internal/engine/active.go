package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/manifest"
)

// activeSkill is a skill in force, ready to judge.
type activeSkill struct {
	skill.Resolved
	// account is the name under which its calls are counted. It is the same for every version.
	account string
	// refusal, if set, answers every call.
	refusal *policy.Ruling
	// terms are what its declaration was made from. grantsStamp and operator are the engine's, as they were then.
	terms       terms
	grantsStamp *string
	operator    *operator
	// watcher notes its uses outside a chat, unless that is a dry run.
	watcher *usage.Watcher

	// The rest is set only in a chat.
	loaded *skill.Loaded
	// binding says that it is held to its closed list, and muted that another is, beside which its Project grant does not count.
	binding, muted bool
	// unconfirmed says that it could not be checked for revocation.
	unconfirmed bool
	// change is set if it goes on, or may after a yes, although it is not what was adopted.
	change *change
	// list, if set, is the skill under its closed list, which still grants once it no longer binds.
	// wider, if set, is a linked skill under its new declaration, which needs approval.
	// successor, if set, takes its place if the owner agrees, since it can no longer be used.
	list, wider, successor *activeSkill

	compiled atomic.Pointer[compiled]
}

func newActiveSkill(resolved skill.Resolved, account string) *activeSkill {
	m := &activeSkill{Resolved: resolved, account: account}
	if resolved.Err != nil {
		m.refusal = Refusal(resolved.Err)
	}
	return m
}

// compiled is a skill under one policy. Each form is compiled when it is first needed.
type compiled struct {
	under *operator
	// whole has the operator's rules and the skill's declaration. The next two have one each.
	// whole also has the team's rules, which team has alone.
	whole, operator, declaration, team func() (*policy.Rules, error)
}

func (m *activeSkill) under(o *operator) *compiled {
	if c := m.compiled.Load(); c != nil && c.under == o {
		return c
	}
	compile := func(p *policy.Policy, s policy.Skill) func() (*policy.Rules, error) {
		return sync.OnceValues(func() (*policy.Rules, error) { return p.Compile(s) })
	}
	undeclared := m.Skill
	undeclared.Declaration, undeclared.Agreed = nil, nil
	c := &compiled{o, compile(o.whole, m.Skill), compile(o.rules, undeclared), compile(o.manifests, m.Skill), nil}
	if o.file.Above != nil {
		s := m.Skill
		c.team = sync.OnceValues(func() (*policy.Rules, error) { return o.whole.CompileForTeam(s) })
	}
	m.compiled.Store(c)
	return c
}

// answer returns what one form of the skill's rules says of a call.
func (m *activeSkill) answer(form func() (*policy.Rules, error), call *policy.Call) verdict {
	if m.refusal != nil {
		return ruled(call, m, m.refusal)
	}
	rules, err := form()
	if err != nil {
		return ruled(call, m, Refusal(err))
	}
	return verdict{Decision: rules.Decide(call), by: m, rules: rules}
}

// grantsCount reports whether a chat's skill can grant a call.
func (m *activeSkill) grantsCount() bool { return !m.Trusted && !m.muted }

// limit returns how many calls the skill may make in a session, or nil.
func (m *activeSkill) limit() *int {
	if m.Declaration == nil {
		return nil
	}
	return m.Declaration.Constraints.MaxExternalCallsPerSession
}

func (m *activeSkill) overLimit() *policy.Ruling {
	return &policy.Ruling{Reason: policy.SessionLimitExceeded, Rule: "max_external_calls_per_session",
		Why: fmt.Sprintf("the session has reached %s's max_external_calls_per_session of %d; start a new session", m.ID, *m.limit())}
}

// Refusal returns the ruling on every call of a skill that failed to resolve.
func Refusal(err error) *policy.Ruling {
	ruling := &policy.Ruling{Reason: policy.FetchError, Rule: "S-01", Why: err.Error(), Firm: true}
	switch {
	case errors.Is(err, snapshot.ErrRevoked):
		ruling.Reason, ruling.Rule = policy.SkillRevoked, "S-05"
	case errors.Is(err, snapshot.ErrTampered):
		ruling.Reason, ruling.Rule = policy.ManifestTampered, "S-03"
	case errors.Is(err, snapshot.ErrNotFound), errors.Is(err, manifest.ErrUndeclared), errors.Is(err, fs.ErrNotExist):
		ruling.Reason = policy.ManifestNotFound
	}
	return ruling
}
