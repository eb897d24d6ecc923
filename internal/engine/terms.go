package engine

import (
	"slices"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// What a skill is held to comes from its declaration and from the user's grants. A stranger's
// declaration is a request: it narrows by itself, and adds reach only once the user has agreed.

// terms are the parts of that.
type terms struct {
	// declared is nil if the skill declares nothing. closed says that it is a list without
	// the Project grant, and agreed that the user has agreed to it.
	declared       *manifest.Declaration
	closed, agreed bool
	user           grants.Skill
	project        grants.Project
}

// userGrants returns what the user has said of a skill.
func (e *Engine) userGrants(l *skill.Loaded) (grants.Skill, error) {
	if l.Dir == "" {
		return grants.Skill{}, nil
	}
	versions, err := e.grants.Versions(l.ID)
	if err != nil || versions == nil {
		return grants.Skill{}, err
	}
	version, err := l.Version()
	return grants.Find(versions, version), err
}

func newTerms(declared *manifest.Declaration, agreed bool, user grants.Skill, project grants.Project) terms {
	closed := declared != nil && !slices.Contains(slices.Concat(declared.AllowedTools, user.Allow), manifest.Project)
	return terms{declared: declared, closed: closed, agreed: agreed, user: user, project: project}
}

// trusted reports whether the skill is held to nothing of its own.
func (t *terms) trusted() bool { return slices.Contains(t.user.Allow, reach.Trusted) }

// entries returns the user's grants to the skill, but for those that no declaration can hold.
func (t *terms) entries() []string {
	return slices.DeleteFunc(slices.Clone(t.user.Allow), func(entry string) bool { return entry == reach.Trusted || entry == reach.Unconfined })
}

// withProject returns the Project grant with all that the user has agreed to, under the skill's own blocks and limits.
func (t *terms) withProject() *manifest.Declaration {
	var d manifest.Declaration
	if t.declared != nil && t.agreed {
		d = *t.declared
	} else if t.declared != nil {
		d.BlockedTools, d.Constraints = t.declared.BlockedTools, t.declared.Constraints
	}
	d.AllowedTools = slices.Concat([]string{manifest.Project}, d.AllowedTools, t.entries(), t.project.Allow)
	return &d
}

// asList holds a skill to its closed list, as the user has widened it.
func (t *terms) asList(s *policy.Skill) {
	list := *t.declared
	list.AllowedTools = slices.Concat(list.AllowedTools, t.entries())
	s.Declaration, s.Agreed = &list, nil
	if !t.agreed {
		s.Agreed = t.withProject()
	}
}

// hold holds a skill to its closed list if it has one, and else to the Project grant. It adds further blocks.
func (t *terms) hold(s *policy.Skill, blocks ...string) {
	if s.Declaration = t.withProject(); t.closed {
		t.asList(s)
	}
	s.Declaration.BlockedTools = slices.Concat(s.Declaration.BlockedTools, blocks)
}

// withUserGrants applies the user's grants to a skill that a program has named, which is agreement to it.
func (e *Engine) withUserGrants(now skill.Resolved, linked bool) skill.Resolved {
	o := e.operator.Load()
	if now.Err != nil || now.Declaration == nil || o.err != nil {
		return now
	}
	var user grants.Skill
	project, err := e.grants.Project(o.whole.Project().Root())
	if err == nil {
		user, err = e.userGrants(&skill.Loaded{ID: now.ID, Dir: now.Dir, Linked: linked})
	}
	t := newTerms(now.Declaration, true, user, project)
	switch blocks := slices.Concat(user.Block, project.Block); {
	case err != nil:
		now.Err = err
	case t.trusted():
		now.Declaration = &manifest.Declaration{AllowedTools: []string{"*", "Read(/**)", "Write(/**)"}, BlockedTools: blocks}
	default:
		t.hold(&now.Skill, blocks...)
	}
	return now
}
