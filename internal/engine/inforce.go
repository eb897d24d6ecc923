package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

// prepareAll resolves the skills of a chat. While one is held to its closed list, the
// Project grant of another counts only if the owner has let that one in.
func (j *judge) prepareAll(ctx context.Context, skills []skill.Loaded) (active []*activeSkill) {
	for i := range skills {
		active = append(active, j.prepare(ctx, &skills[i]))
	}
	if slices.ContainsFunc(active, func(m *activeSkill) bool { return m.binding }) {
		for _, m := range active {
			m.muted = !m.binding && (!m.loaded.Widens || m.loaded.Turn != j.chat.Session.Turn)
		}
	} else {
		muteOldCopies(active)
	}
	return active
}

// prepare resolves one of a chat's skills, and settles what it is held to.
func (j *judge) prepare(ctx context.Context, loaded *skill.Loaded) *activeSkill {
	var edited *skill.Loaded
	if loaded.Linked {
		edited = reload(loaded)
	}
	j.takeUpAdoption(loaded)
	resolver := j.resolver
	if j.chat.Session.Granted.Offline {
		resolver = resolver.Offline()
	}
	resolved := resolver.Resolve(ctx, loaded)
	unconfirmed := errors.Is(resolved.Err, snapshot.ErrUnreachable) && !errors.Is(resolved.Err, skill.ErrTeamLimit) && j.chat.ownerCanAnswer()
	if unconfirmed {
		resolved = resolver.Offline().Resolve(ctx, loaded)
	}
	m := j.holdTo(resolved, loaded)
	m.unconfirmed = unconfirmed && m.refusal == nil
	if edited != nil && m.refusal == nil {
		resolved.Declaration = edited.Declaration
		m.wider = j.holdTo(resolved, edited)
	}
	return m
}

func (j *judge) holdTo(resolved skill.Resolved, l *skill.Loaded) *activeSkill {
	s := j.chat.Session
	// A pinned skill that the owner has agreed to change goes on as an unknown one.
	changed := errors.Is(resolved.Err, snapshot.ErrTampered) && resolved.Declaration != nil && slices.Contains(s.Granted.Approved, policy.EditEntry(l.Dir))
	change := j.changeIn(&resolved)
	if change != nil {
		changed, resolved.Err = change.accepted || j.chat.ownerCanAnswer(), snapshot.Refuse(snapshot.ErrTampered, "%s", change.words)
	}
	if changed {
		resolved = skill.Resolved{Skill: resolved.Skill}
		resolved.Published, resolved.Curated, resolved.Badges = false, false, nil
	}
	user, err := j.userGrants(l)
	resolved.Err = cmp.Or(resolved.Err, err)
	resolved.Remotes, resolved.Ended, resolved.Watched = s.Remotes, l.Ended, j.cfg.Log != nil
	resolved.Curated = resolved.Curated || l.Bundled
	m := newActiveSkill(resolved, l.Dir)
	m.loaded = l
	if m.refusal == nil {
		m.refusal = j.operator.manifests.Unmet(m.Skill)
	}
	if m.refusal != nil {
		return m
	}
	user.Allow = slices.Concat(user.Allow, s.Granted.EntriesOf(m.key()))
	m.terms = newTerms(resolved.Declaration, resolved.Published || l.Linked || l.Agreed, user, j.remembered)
	if err := j.addAdopted(&m.terms, &resolved); err != nil {
		m.refusal = Refusal(err)
		return m
	}
	m.change = change
	m.terms.closed = m.terms.closed && !l.Advisory && (!changed || l.Name == "")
	m.Trusted = m.terms.trusted(j.operator) || l.Bundled
	m.binding = m.terms.closed && !m.Trusted && l.Turn == s.Turn && !l.Browsed
	if m.binding {
		m.terms.asList(&m.Skill)
		return m
	}
	if m.terms.closed && m.terms.agreed && !l.Browsed {
		m.list = newActiveSkill(resolved, l.Dir)
		m.terms.asList(&m.list.Skill)
	}
	m.Declaration = m.terms.withProject()
	return m
}

// reload takes a linked skill's edits, or returns them if they widen it. While its
// SKILL.md cannot be read, the last declaration stands, so that it can be mended.
func reload(l *skill.Loaded) (wider *skill.Loaded) {
	read, err := manifest.Read(l.Dir, "")
	if err != nil {
		return nil
	}
	edited := *l
	edited.Declare(read)
	asks := func(l *skill.Loaded) *manifest.Declaration {
		if t := (terms{declared: l.Declaration, agreed: true}); l.Declaration == nil || l.Advisory {
			return t.withProject()
		}
		return l.Declaration
	}
	if len(policy.Widening(asks(l), asks(&edited))) > 0 {
		return &edited
	}
	*l = edited
	return nil
}

// holdsAny reports whether a skill is in force that is held to anything.
func (j *judge) holdsAny() bool {
	return slices.ContainsFunc(j.active, func(m *activeSkill) bool { return !m.Trusted })
}

// userBlocks returns the user's blocks for the project and for each skill in force.
func (j *judge) userBlocks() []string {
	blocks := slices.Clone(j.remembered.Block)
	for _, m := range j.active {
		blocks = append(blocks, m.terms.user.Block...)
	}
	return blocks
}

// askUser applies the user's blocks and, with no skill in force, asks about what destroys.
func (j *judge) askUser(call *policy.Call) []verdict {
	blocks, asks := j.userBlocks(), !j.holdsAny() && !j.chat.IsBookkeeping()
	if !asks && blocks == nil {
		return nil
	}
	d := &manifest.Declaration{AllowedTools: slices.Concat([]string{manifest.Project}, j.remembered.Allow), BlockedTools: blocks}
	v := j.declares(&activeSkill{Resolved: skill.Resolved{Skill: policy.Skill{None: true, Declaration: d, UserBlocks: blocks}}}, call)
	v.by = nil
	if v.Reason == policy.InBlockedTools || v.Reason == policy.FetchError || v.Effect == policy.Ask && asks {
		return []verdict{v}
	}
	return nil
}

// admit returns the objections to loading a skill, which is active once the call runs.
func (j *judge) admit(ctx context.Context, call *policy.Call, next *skill.Loaded) (objections []verdict) {
	m := j.prepare(ctx, next)
	if m.refusal != nil {
		objections = append(objections, ruled(call, m, m.refusal))
	}
	objections = append(objections, j.askAboutPin(call, m)...)
	closed := slices.IndexFunc(j.active, func(other *activeSkill) bool { return other.binding })
	counts := slices.ContainsFunc(j.active, func(other *activeSkill) bool { return other.loaded.Is(next) && !other.muted })
	load := &policy.Call{Tool: "Skill", Params: map[string]any{"skill": next.ID}}
	switch {
	case closed < 0 || counts || m.Trusted || next.Browsed:
	case slices.ContainsFunc(j.active, func(other *activeSkill) bool { return other.binding && j.declares(other, load).Allowed() }):
		next.Widens = true
	case j.chat.canAsk() || m.binding: // else it is loaded, and adds nothing
		next.Widens = true
		why := fmt.Sprintf("it loads the skill %s, which can do more than the list of tools that the skill %s holds the agent to", shown(next.ID), shown(j.active[closed].ID))
		v := ruled(call, j.active[closed], nil).question("Skill", why, "lets the agent use both skills", session.Grant{})
		v.lacks = reach.Entry("Skill", next.ID, "")
		objections = append(objections, v)
	}
	j.running.Add(activating(*next))
	return objections
}
