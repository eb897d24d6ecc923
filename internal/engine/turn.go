package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/skill"
)

// Outcome is the answer to a call in a chat.
type Outcome struct {
	policy.Decision
	Mode policy.Mode
	// Question is what the owner is asked, if the decision is to ask. Objection is the message of a denial, or of one that the mode waives.
	Question, Objection string
	// Params, if set, are what the tool is to run with.
	Params map[string]any
	// Unrecorded says why the log could not be written.
	Unrecorded error
}

// DecideIn answers the call in a chat's event, records it, and changes the session as the
// answer demands. A question is no violation if the host puts it to the owner.
func (e *Engine) DecideIn(ctx context.Context, c *Chat) (o Outcome) {
	j := &judge{Engine: e, operator: e.operator.Load(), counter: c.Session, chat: c, running: &session.Grant{}}
	calls, verdicts := j.judgeEvent(ctx)
	worst := strictest(verdicts)
	if worst.Effect != policy.Deny || worst.Waived {
		o.Params, worst = j.runWith(ctx, worst)
	}
	if o.Params != nil && c.Host.DropsRewriteOnAsk {
		c.Event.CannotAsk = true
	}
	worst = j.takeYes(calls, verdicts, worst)
	switch {
	case worst.isQuestion() && !c.canAsk():
		worst, o.Objection = j.denyWithCode(calls, worst)
		o.Unrecorded = j.record(&calls[0], &worst)
	case worst.isQuestion():
		j.running.Add(*worst.approval)
		j.running.Notes = j.notesOfEvent(verdicts)
		c.Session.Ask(c.Event.Key, *j.running)
		o.Question = j.phrase()
		if c.Event.Headless {
			o.Question += " If this run cannot ask, stop, and show the owner this message. " + j.askByCode(calls, &worst, o.Question)
		}
	case worst.Allowed():
		for i := range verdicts {
			o.Unrecorded = errors.Join(o.Unrecorded, j.record(&calls[i], &verdicts[i]))
		}
		if worst = strictest(verdicts); worst.Allowed() { // it is not, if a violation could not be recorded
			c.noteUses(j.notesOfEvent(verdicts))
			c.Session.Apply(*j.running)
		}
	default:
		at := max(0, slices.IndexFunc(verdicts, func(v verdict) bool { return v.Ruling == worst.Ruling }))
		o.Unrecorded = j.record(&calls[at], &worst)
	}
	if !worst.Allowed() && !worst.isQuestion() {
		o.Params = nil
	} else {
		j.noteMessages()
	}
	if worst.Effect != policy.Allow && !worst.isQuestion() && o.Objection == "" {
		o.Objection = j.withTildes(worst.Message())
	}
	c.noteLoads()
	o.Decision, o.Mode = worst.Decision, j.operator.modeFor(worst.Ruling)
	return o
}

// noteMessages remembers how a call that may run could send the chat a message as its owner.
func (j *judge) noteMessages() {
	c := j.chat
	c.Session.AgentMayType = c.Session.AgentMayType || j.mayType
	if c.Event.Schedules != "" {
		c.Session.Schedule(digestOf(c.Event.Schedules))
	}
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
	var err error
	j.project = j.operator.whole.Project()
	if j.remembered, err = j.grants.Project(j.project.Root()); err != nil {
		return calls, []verdict{ruled(&calls[0], nil, Refusal(err))}
	}
	j.remembered.Allow = append(j.remembered.Allow, c.Session.Granted.EntriesOf("")...)
	j.approved = slices.Concat(c.Session.Granted.Approved, j.remembered.Approved)
	j.operator = j.operator.approving(j.approved...)
	j.active = j.prepareAll(ctx, c.Session.Skills)
	named := c.loadNamed(c.Event.Skills, true)
	for i := range calls {
		calls[i].Downloaded = c.Session.Granted.Downloaded
		v := j.judgeInChat(ctx, j.describe(&calls[i]), calls[i].Tool, named, c.Event.ToProcess && i == 0)
		v.Tool = calls[i].Tool
		if v.payer != nil {
			j.running.Add(session.Grant{Charge: []string{v.payer.account}})
		}
		verdicts = append(verdicts, v)
	}
	if worst := strictest(verdicts); j.code.found() && (worst.Effect != policy.Deny || worst.Waived) {
		if objections := j.askAboutCode(ctx, &calls[0]); objections != nil {
			calls, verdicts = append(calls, calls[0]), append(verdicts, j.conclude(objections, nil))
		}
	}
	return calls, verdicts
}

// judgeInChat judges a described call of a host's tool, which loads the named skills. typed is as in [exemption].
func (j *judge) judgeInChat(ctx context.Context, call *policy.Call, tool string, named []skill.Loaded, typed bool) verdict {
	c := j.chat
	opinions, operator, steps := j.askOperatorAndOwner(call)
	read, onlyReads := c.skillsRead(steps)
	exemption := exemption{free: onlyReads || c.IsBookkeeping() && !takesFiles(call), typed: typed}
	if exemption.free {
		waiveDefault(&operator, steps)
	}
	// The team's objection goes first, as advice on lifting another would not help.
	opinions = slices.Concat(j.refuseOwnAnswer(call), j.askTeam(call, j.active, exemption.free), opinions, []verdict{operator})
	judging := slices.Clone(j.active)
	for _, next := range slices.Concat(named, c.loadRead(read)) {
		opinions = append(opinions, j.admit(ctx, call, &next)...)
		if exemption.free { // a skill does not stand in the way of its own loading
			judging = slices.DeleteFunc(judging, func(m *activeSkill) bool { return m.loaded.Is(&next) })
		}
	}
	j.findCode(steps)
	if slices.ContainsFunc(steps, mentionsURL) && j.confinesLine(ctx, steps) {
		call = policy.InSandbox(call)
	}
	skills, _, payer := j.askSkills(ctx, call, judging, exemption)
	opinions = append(opinions, skills...)
	for _, m := range judging {
		opinions = append(opinions, j.askAboutPin(call, m)...)
	}
	opinions = append(opinions, j.askUser(call)...)
	j.noteWrites(steps)
	j.mayType = j.mayType || slices.ContainsFunc(steps, policy.Step.MayPrompt)
	if !onlyReads {
		opinions = append(opinions, j.diverted(call, judging, steps)...)
	}
	if t := c.Host.Tool(tool); t != nil && t.Question != "" {
		opinions = append(opinions, j.askOwner(call, t.Question))
	}
	return j.conclude(opinions, payer)
}

func mentionsURL(step policy.Step) bool {
	return step.Kind == action.Net && step.Role == action.Mention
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
