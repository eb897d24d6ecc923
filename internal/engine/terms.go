package engine

import (
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/reserved"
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
	// adopted is reach that the user has agreed to by adopting, apart from the declaration.
	adopted []string
}

// userGrants returns what the user has said of a skill.
func (e *Engine) userGrants(l *skill.Loaded) (grants.Skill, error) {
	if l.Dir == "" {
		return grants.Skill{}, nil
	}
	versions, err := e.grants.Versions(l.GrantID())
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
func (t *terms) trusted(o *operator) bool {
	return slices.Contains(t.user.Allow, reserved.Trusted) && o.file.Lets(policy.MayTrust)
}

// entries returns the user's grants to the skill, but for those that no declaration can hold.
func (t *terms) entries() []string {
	return slices.DeleteFunc(slices.Clone(t.user.Allow), reserved.ForUser)
}

// withProject returns the Project grant with all that the user has agreed to, under the skill's own blocks and limits.
func (t *terms) withProject() *manifest.Declaration {
	var d manifest.Declaration
	if t.declared != nil && t.agreed {
		d = *t.declared
	} else if t.declared != nil {
		d.BlockedTools, d.Constraints = t.declared.BlockedTools, t.declared.Constraints
	}
	d.AllowedTools = slices.Concat([]string{manifest.Project}, d.AllowedTools, t.adopted, t.entries())
	d.AllowedTools = append(d.AllowedTools, policy.KeepingLimits(d.AllowedTools, t.project.Allow)...)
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

// hold holds a skill to its closed list if it has one, and else to the Project grant. It adds the user's blocks.
func (t *terms) hold(s *policy.Skill, userBlocks []string) {
	s.Declaration, s.Agreed, s.UserBlocks = t.withProject(), nil, userBlocks
	if t.closed {
		t.asList(s)
	}
	s.Declaration.BlockedTools = slices.Concat(s.Declaration.BlockedTools, userBlocks)
}

// withUserGrants applies the user's grants to a skill that a program has named, which is agreement to it.
func (e *Engine) withUserGrants(now skill.Resolved, l *skill.Loaded, o *operator) skill.Resolved {
	if now.Err != nil || now.Declaration == nil || o.err != nil {
		return now
	}
	project, unreadProject := e.grants.Project(o.whole.Project().Root())
	user, unreadSkill := e.userGrants(l)
	if now.Err = errors.Join(unreadProject, unreadSkill); now.Err != nil {
		return now
	}
	t := newTerms(now.Declaration, true, user, project)
	if now.Err = e.addAdopted(&t, &now); now.Err != nil {
		return now
	}
	now.Trusted = t.trusted(o)
	if now.Trusted {
		t.declared, t.closed = nil, false
	}
	t.hold(&now.Skill, slices.Concat(user.Block, project.Block))
	return now
}
