package engine

import (
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/usage"
)

// An engine with a log notes which grants each call that runs has used. A failure to do so denies nothing.

// skillUses is what a call uses of one skill's grants.
type skillUses struct {
	by   *activeSkill
	used []policy.Used
}

// notedAs returns the versions under which a skill's uses are kept. Only exact reads its files: until a
// skill that has neither a pin nor grants goes beyond the project, its folder is enough to say that it ran.
func notedAs(s *skill.Resolved, l *skill.Loaded, exact bool) []grants.Version {
	v := grants.Version{ID: l.GrantID(), Dir: l.Dir}
	switch {
	case l.Linked:
	case s.Name != "" && !s.Hash.IsZero():
		v.Digest = s.Hash
	case !l.Digest.IsZero():
		v.Digest, v.BareDigest = l.Digest, l.BareDigest
	case l.Dir == "":
		return nil
	case exact:
		v, _ = l.Version() // if they cannot be read, it has no grants either
	}
	if p := s.Plugin; p != nil && p.Dir != l.Dir {
		return []grants.Version{v, {ID: p.GrantID(), Dir: p.Dir, Digest: p.Hash}}
	}
	return []grants.Version{v}
}

// beginNote returns a note that a skill has run with its present grants.
func beginNote(s *skill.Resolved, l *skill.Loaded, exact bool) usage.Note {
	n := usage.Note{Skills: notedAs(s, l, exact)}
	if n.Skills != nil && (l.Linked || !n.Skills[0].Digest.IsZero()) && s.Declaration != nil {
		n.Held = policy.ReachIn(s.Declaration)
		if s.Agreed != nil {
			n.Held = append(n.Held, policy.ReachIn(s.Agreed)...)
		}
	}
	return n
}

// Watcher returns one for a skill's uses, or nil for a dry run.
func (e *Engine) Watcher(begin func(goesBeyond bool) usage.Note) *usage.Watcher {
	if e.cfg.Log == nil {
		return nil
	}
	return &usage.Watcher{Store: usage.Store{Home: e.cfg.Settings.Home}, Begin: begin, Failed: func(err error) {
		e.cfg.Logger.Warn("clawguard: what a skill has used could not be noted", "error", err)
	}}
}

// watch has the uses of a skill that a program has named noted, by the engine and by a sandbox.
func (e *Engine) watch(m *activeSkill, l *skill.Loaded) {
	exact := sync.OnceValue(func() usage.Note { return beginNote(&m.Resolved, l, true) })
	m.watcher = e.Watcher(func(goesBeyond bool) usage.Note {
		if goesBeyond {
			return exact()
		}
		return beginNote(&m.Resolved, l, false)
	})
	if m.watcher != nil {
		m.Watched, m.NoteUse = true, m.watcher.NoteUse
	}
}

// noteUse notes a call that runs outside a chat. asked is its verdict before any approval.
func (j *judge) noteUse(v, asked *verdict) {
	if len(j.active) == 1 {
		j.noteUseBy(j.active[0], v.Used, v.RunsProgram, asked)
		return
	}
	for _, u := range j.used {
		j.noteUseBy(u.by, u.used, j.runsProgram, asked)
	}
}

func (j *judge) noteUseBy(m *activeSkill, used []policy.Used, runsProgram bool, asked *verdict) {
	if m.watcher == nil {
		return
	}
	if asked.Reach != nil && asked.by == m {
		used = slices.Concat(used, usesOfReach(asked.Reach, false))
	}
	if j.masked != nil { // a host or a path may be a secret
		used = slices.Clone(used)
		for i := range used {
			used[i].Target = ""
		}
	}
	m.watcher.Note(used, m.Trusted || runsProgram && !j.cfg.Confines)
}

// usesOfReach returns those of reach that no entry granted. With remembered, the yes to it has made entries.
func usesOfReach(asked []reach.Reach, remembered bool) (uses []policy.Used) {
	for _, x := range asked {
		entry := ""
		if remembered && x.Span() >= reach.ForSkill {
			entry = x.Entry
		}
		if u := policy.UsedBy(x, entry); !x.Protected() && u != (policy.Used{}) {
			uses = append(uses, u)
		}
	}
	return uses
}

// notesOfEvent returns what to note if the event's calls run. That a skill has run at all is noted once after it is loaded.
func (j *judge) notesOfEvent(verdicts []verdict) (notes []usage.Note) {
	if j.cfg.Log == nil {
		return nil
	}
	skills := slices.Clone(j.active)
	for _, m := range j.authors {
		if !slices.Contains(skills, m) {
			skills = append(skills, m)
		}
	}
	for _, m := range skills {
		used, runsCode := j.usesOf(m, verdicts), slices.Contains(j.authors, m)
		if m.refusal != nil || used == nil && !runsCode && (m.loaded.Noted || m.loaded.Browsed) {
			continue
		}
		n := beginNote(&m.Resolved, m.loaded, used != nil || runsCode)
		n.Used, n.Unconfined = used, m.Trusted || runsCode && !j.confined
		if slices.Contains(m.terms.user.Allow, reserved.Unconfined) {
			n.Held = append(n.Held, reserved.Unconfined)
		}
		if n.Skills != nil {
			notes = append(notes, n)
		}
	}
	return notes
}

func (j *judge) usesOf(m *activeSkill, verdicts []verdict) (used []policy.Used) {
	for _, u := range j.used {
		if u.by == m {
			used = append(used, u.used...)
		}
	}
	for _, v := range slices.Concat(j.questions, slices.DeleteFunc(slices.Clone(verdicts), func(v verdict) bool { return !v.Waived })) {
		if v.by == m {
			used = append(used, usesOfReach(v.Reach, !v.Waived)...)
		}
	}
	return used
}

// noteUses stores the notes of an event whose calls run. The store itself keeps the fact of a failure.
func (c *Chat) noteUses(notes []usage.Note) {
	const maxReceipts = 16
	s, store := c.Session, usage.Store{Home: c.home}
	for _, n := range notes {
		if !slices.Contains(s.Receipts, store.Receipt(n)) && store.Add(n) == nil {
			s.Receipts = append(s.Receipts[max(0, len(s.Receipts)+1-maxReceipts):], store.Receipt(n))
		}
		for i := range s.Skills {
			l := &s.Skills[i]
			l.Noted = l.Noted || l.Dir == n.Skills[0].Dir
		}
	}
}
