package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// Outcome is the answer to a call in a chat.
type Outcome struct {
	policy.Decision
	Mode policy.Mode
	// Params, if set, are what the tool is to run with.
	Params map[string]any
	// Unrecorded says why the log could not be written.
	Unrecorded error
}

// DecideIn answers the call in a chat's event, records it, and changes the session as the
// answer demands. A question is no violation: the host puts it to the owner.
func (e *Engine) DecideIn(ctx context.Context, c *Chat) (o Outcome) {
	j := &judge{Engine: e, operator: e.operator.Load(), counter: c.Session, chat: c, running: &session.Grant{}}
	calls, verdicts := j.judgeEvent(ctx)
	worst := strictest(verdicts)
	if worst.Effect != policy.Deny || worst.Waived {
		o.Params, worst = j.runWith(ctx, worst)
	}
	switch {
	case worst.isQuestion():
		j.running.Add(*worst.approval)
		c.Session.Ask(c.Event.Key, *j.running)
	case worst.Allowed():
		for i := range verdicts {
			o.Unrecorded = errors.Join(o.Unrecorded, j.record(&calls[i], &verdicts[i]))
		}
		if worst = strictest(verdicts); worst.Allowed() { // it is not, if a violation could not be recorded
			c.Session.Apply(*j.running)
		}
	default:
		at := max(0, slices.IndexFunc(verdicts, func(v verdict) bool { return v.Ruling == worst.Ruling }))
		o.Unrecorded = j.record(&calls[at], &worst)
	}
	if !worst.Allowed() && !worst.isQuestion() {
		o.Params = nil
	} else if c.Event.Schedules != "" {
		c.Session.Schedule(digestOf(c.Event.Schedules))
	}
	o.Decision, o.Mode = worst.Decision, j.operator.mode()
	return o
}

// judgeEvent returns each call that the event amounts to, and its verdict.
func (j *judge) judgeEvent(ctx context.Context) (calls []policy.Call, verdicts []verdict) {
	c := j.chat
	calls = slices.Clone(c.Calls())
	for i := range calls {
		calls[i].Cwd, calls[i].Source, calls[i].Session, calls[i].Principal = c.Event.Cwd, c.Event.Source, c.Event.Session, c.Host.Name
	}
	if j.operator.err != nil {
		return calls, []verdict{ruled(&calls[0], nil, j.operator.refusal)}
	}
	named := c.FindSkills(c.Event.Skills...)
	for i := range c.Session.Skills {
		j.active = append(j.active, j.prepare(ctx, &c.Session.Skills[i]))
	}
	for i := range calls {
		v := j.judgeInChat(ctx, j.describe(&calls[i]), calls[i].Tool, named)
		v.Tool = calls[i].Tool
		if v.payer != nil {
			j.running.Add(session.Grant{Charge: []string{v.payer.account}})
		}
		verdicts = append(verdicts, v)
	}
	return calls, verdicts
}

// judgeInChat judges a described call of a host's tool, which loads the skills in the named folders.
func (j *judge) judgeInChat(ctx context.Context, call *policy.Call, tool string, named []string) verdict {
	c := j.chat
	opinions, operator, steps := j.askOperatorAndOwner(call)
	read, onlyReads := c.skillsRead(steps)
	exemption := exemption{free: onlyReads || c.IsBookkeeping() && !takesFiles(call)}
	if exemption.free {
		waiveDefault(&operator, steps)
	}
	if c.Host.ReadsByShell && call.Served == nil {
		exemption.read = describe.AsRead(steps)
	}
	opinions = append(opinions, operator)
	judging := j.active
	for _, dir := range slices.Concat(named, read) {
		next := c.load(dir)
		opinions = append(opinions, j.admit(ctx, call, &next)...)
		if exemption.free { // a skill does not stand in the way of its own loading
			judging = slices.DeleteFunc(slices.Clone(judging), func(m *activeSkill) bool { return m.Dir == next.Dir })
		}
	}
	skills, _, payer := j.askSkills(ctx, call, judging, exemption)
	opinions = append(opinions, skills...)
	if !onlyReads {
		opinions = append(opinions, j.diverted(call, judging, steps)...)
	}
	if t := c.Host.Tool(tool); t != nil && t.Question != "" {
		opinions = append(opinions, j.askOwner(call, t.Question))
	}
	return j.conclude(opinions, payer)
}

// takesFiles reports whether a call surely names a file or a URL, as a message with an attachment does.
func takesFiles(call *policy.Call) bool {
	return call.Served != nil && slices.ContainsFunc(call.Served.Actions, func(a action.Action) bool { return a.Role == action.Direct })
}

// waiveDefault lets a call pass that the operator refuses only by default.
func waiveDefault(v *verdict, steps []policy.Step) {
	if !v.IsDefault() {
		return
	}
	v.Ruling = needsNoGrant
	for _, step := range steps { // the default on one step may hide a rule on the next
		if ruling := step.Ruling(); ruling != nil && !ruling.IsDefault() && ruling.Effect < v.Effect {
			v.Ruling, v.Kind, v.Resource = ruling, step.Kind, step.Resource()
		}
	}
}

// prepare resolves one of a chat's skills.
func (j *judge) prepare(ctx context.Context, loaded *skill.Loaded) *activeSkill {
	var wider *skill.Loaded
	if loaded.Linked {
		wider = j.reload(loaded)
	}
	m := newActiveSkill(j.resolver.Resolve(ctx, loaded), loaded.Dir)
	m.loaded, m.wider = loaded, wider
	if m.refusal == nil {
		m.refusal = j.operator.manifests.Unmet(m.Skill)
	}
	return m
}

// reload takes a linked skill's edits, or returns them if they widen it. While its
// SKILL.md cannot be read, the last declaration stands, so that it can be mended.
func (j *judge) reload(l *skill.Loaded) (wider *skill.Loaded) {
	read, err := manifest.Read(l.Dir, "")
	if err != nil {
		return nil
	}
	edited := *l
	edited.Declare(read)
	// A first declaration narrows, unless its grants add to another skill's.
	narrows := !slices.ContainsFunc(j.chat.Session.Skills, func(other skill.Loaded) bool { return other.Dir != l.Dir && other.Declared() })
	if l.Declaration != nil {
		narrows = edited.Declaration != nil && (l.Advisory || !edited.Advisory) && len(policy.Widening(l.Declaration, edited.Declaration)) == 0
	}
	if !narrows {
		return &edited
	}
	*l = edited
	return nil
}

// admit returns the objections to loading a skill, which is active once the call runs.
func (j *judge) admit(ctx context.Context, call *policy.Call, next *skill.Loaded) (objections []verdict) {
	m := j.prepare(ctx, next)
	j.running.Add(activating(*next))
	if m.refusal != nil {
		objections = append(objections, ruled(call, m, m.refusal))
	}
	load := &policy.Call{Tool: "Skill", Params: map[string]any{"skill": next.ID}}
	grants := func(m *activeSkill) bool { return m.loaded.Declared() && j.declares(m, load).Allowed() }
	if i := j.chat.loosenedBy(next); i >= 0 && !slices.ContainsFunc(j.active, grants) {
		objections = append(objections, ruled(call, j.active[i], nil).question("Skill", session.Grant{},
			"the skill %s is active, and does not grant Skill(%s); approving loads %[2]s, with its grants", j.active[i].ID, next.ID))
	}
	return objections
}
