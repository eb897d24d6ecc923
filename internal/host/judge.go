package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/enforce"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
)

// maxExceptions is how many protected targets one question may cover.
const maxExceptions = 8

// verdict is a decision, with the skill that it came from, if any.
type verdict struct {
	policy.Decision
	by *member
	// steps are the call's, in a verdict of the operator's.
	steps []policy.Step
	// approval is what the owner's yes to a question would change.
	approval Grant
	call     policy.Call
	mode     policy.Mode
}

// judge decides one event's calls. The operator and the skills answer apart, so
// that overruling a skill never overrules the operator.
type judge struct {
	*turn
	source policy.Source
	file   *policy.File
	// operator holds the operator's rules, and manifests what skills are compiled under.
	operator, manifests *policy.Policy
	// running is what changes in the session if the calls run.
	running Grant
	// read, if set, is the call in hand as a reading tool would make it.
	read *policy.Call
}

func (t *turn) newJudge() (j *judge, err error) {
	j = &judge{turn: t}
	if j.source, err = enforce.PolicySource(t.Settings.Home, t.policyPath); err != nil {
		return nil, err
	}
	j.source.NoEvidence = true
	if j.file, err = j.source.Read(); err == nil {
		err = j.except(t.session.Granted.Exceptions...)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, so every call is denied until it is mended: %w", enforce.ErrPolicy, err)
	}
	return j, nil
}

// except compiles the policy with more exceptions.
func (j *judge) except(targets ...string) error {
	j.file.Exceptions = append(j.file.Exceptions, targets...)
	whole, err := policy.NewLazy(j.file, j.source, j.place)
	if err == nil {
		whole.Protect(j.aliases()...)
		j.operator, j.manifests = whole.Split()
	}
	return err
}

func (j *judge) canAsk() bool { return j.Host.CanAsk && !j.event.CannotAsk && j.event.Source == owner }

// judgeAll returns a verdict for each call.
func (j *judge) judgeAll(ctx context.Context) (verdicts []verdict) {
	named := j.find(j.event.Skills...)
	var members []*member
	for i := range j.session.Skills {
		members = append(members, j.prepare(ctx, &j.session.Skills[i]))
	}
	for _, call := range j.respelled() {
		call.Cwd, call.Source, call.Session, call.Principal = j.event.Cwd, j.event.Source, j.event.Session, j.Host.Name
		tool := call.Tool
		j.serve(&call, members)
		bookkeeping := j.isBookkeeping() && !takesFiles(&call)
		opinions := j.askOperator(&call, members)
		operator := &opinions[len(opinions)-1]
		read, onlyReads := j.skillsRead(operator.steps)
		if bookkeeping || onlyReads {
			operator.waiveDefault()
		}
		if j.Host.readsByShell && call.Served == nil {
			j.read = asRead(operator.steps)
		}
		judging := members
		for _, dir := range slices.Concat(named, read) {
			next := j.load(dir)
			opinions = append(opinions, j.admit(ctx, &call, &next, members)...)
			if bookkeeping || onlyReads { // a skill does not stand in the way of its own loading
				judging = slices.DeleteFunc(slices.Clone(judging), func(m *member) bool { return m.Dir == next.Dir })
			}
		}
		opinions = append(opinions, j.askSkills(&call, judging, bookkeeping || onlyReads)...)
		if !onlyReads {
			opinions = append(opinions, j.diverted(&call, judging, operator.steps)...)
		}
		if t := j.Host.tool(tool); t != nil && t.question != "" {
			opinions = append(opinions, j.askOwner(&call, t.question))
		}
		for i := range opinions {
			j.settle(&opinions[i])
		}
		v := strictest(opinions)
		v.call, v.mode = call, j.operator.Mode()
		v.Tool, v.call.Tool = tool, tool
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func (j *judge) isBookkeeping() bool {
	return j.event.Bookkeeping || len(j.event.Skills) > 0 || slices.Contains(j.Host.bookkeeping, j.event.Calls[0].Tool)
}

// takesFiles reports whether a call surely names a file or a URL, as a message with an attachment does.
func takesFiles(call *policy.Call) bool {
	return call.Served != nil && slices.ContainsFunc(call.Served.Actions, func(a action.Action) bool { return a.Role == action.Direct })
}

// askOwner returns a question that no mode or policy lifts, or a denial if the owner cannot be asked.
func (j *judge) askOwner(call *policy.Call, why string) verdict {
	ruling := &policy.Ruling{Effect: policy.Ask, Reason: policy.ConfirmationRequired, Rule: "protect-guard", Firm: true, Why: why + "; approving allows this one call"}
	if !j.canAsk() {
		ruling.Effect, ruling.Reason, ruling.Why = policy.Deny, policy.PolicyDenied, why+", so it runs only where the owner can approve it"
	}
	return ruled(call, nil, ruling)
}

// steps returns what a call would do, whatever skills are active.
func (j *judge) steps(call *policy.Call) []policy.Step {
	rules, _ := j.manifests.Compile(policy.Skill{}) // only a skill can be wrong
	_, steps := rules.Explain(call)
	return steps
}

// settle applies the mode, and denies what nobody can be asked.
func (j *judge) settle(v *verdict) {
	switch {
	case v.Effect == policy.Allow:
	case j.operator.Mode() != policy.Strict && !v.Firm:
		v.Waived = true
	case v.Effect == policy.Ask && !j.canAsk():
		denial := *v.Ruling
		denial.Effect, denial.Why = policy.Deny, denial.Why+"; nobody can be asked here"
		if v.by == nil {
			denial.Why += ", so only the operator's policy can allow it"
		} else {
			denial.Why += fmt.Sprintf(", but the owner can say \"guard release %s\", or run `clawguard session release`", v.by.ID)
		}
		v.Ruling = &denial
	}
}

// strictest returns the verdict that stands. If that is a question, it stands
// for all the questions, and says what each would change.
func strictest(verdicts []verdict) verdict {
	worst := slices.MinFunc(verdicts, func(a, b verdict) int { return cmp.Compare(a.strictness(), b.strictness()) })
	if worst.Effect != policy.Ask || worst.Waived {
		return worst
	}
	var whys []string
	ruling, all := *worst.Ruling, Grant{}
	for _, v := range verdicts {
		if v.Effect == policy.Ask && !v.Waived {
			all.add(v.approval)
			whys = appendNew(whys, v.Why)
		}
	}
	ruling.Why = strings.Join(whys, ". Also, ")
	worst.Ruling, worst.approval = &ruling, all
	return worst
}

// strictness orders verdicts from a denial, through an ask and a waived denial, to
// an allow. Of two denials a firm one comes first, and of two allows a skill's.
func (v verdict) strictness() int {
	switch {
	case v.Waived:
		return 3
	case v.Effect == policy.Deny && v.Firm:
		return 0
	case v.Effect != policy.Allow:
		return 1 + int(v.Effect)
	case v.by != nil:
		return 4
	}
	return 5
}

// question turns a verdict into a question about the same action.
func (v verdict) question(rule string, approval Grant, format string, args ...any) verdict {
	v.Ruling = &policy.Ruling{Effect: policy.Ask, Reason: policy.ConfirmationRequired, Rule: rule, Firm: v.Ruling != nil && v.Firm, Why: fmt.Sprintf(format, args...)}
	v.approval = approval
	return v
}

func ruled(call *policy.Call, by *member, ruling *policy.Ruling) verdict {
	return verdict{by: by, Decision: policy.Decision{Ruling: ruling, Tool: call.Tool}}
}

var needsNoGrant = &policy.Ruling{Effect: policy.Allow, Rule: "bookkeeping", Free: true}

// waiveDefault lets a call pass that the operator refuses only by default.
func (v *verdict) waiveDefault() {
	if !v.IsDefault() {
		return
	}
	v.Ruling = needsNoGrant
	for _, step := range v.steps { // the default on one step may hide a rule on the next
		if ruling := step.Ruling(); ruling != nil && !ruling.IsDefault() && ruling.Effect < v.Effect {
			v.Ruling, v.Kind, v.Resource = ruling, step.Kind, step.Resource()
		}
	}
}

// askOperator applies the protections and the operator's rules. With the owner
// present, some protections become a question. The last verdict is on all else.
func (j *judge) askOperator(call *policy.Call, members []*member) []verdict {
	first := j.operatorOn(call, members)
	last, lifted := first, []string(nil)
	for last.Exception != "" && j.canAsk() && len(lifted) < maxExceptions && j.except(last.Exception) == nil {
		lifted = append(lifted, last.Exception)
		last = j.operatorOn(call, members)
	}
	if lifted == nil {
		return []verdict{last}
	}
	return []verdict{first.question(first.Rule, Grant{Exceptions: lifted}, "%s protects it; approving allows %s for this session", first.Rule, strings.Join(lifted, " and ")), last}
}

// operatorOn judges a call as each active skill's, since a rule may test which
// that is. The policy's default counts only where no rule speaks for any of them.
func (j *judge) operatorOn(call *policy.Call, members []*member) verdict {
	var all, byRule []verdict
	for i := range max(1, len(members)) {
		var skill policy.Skill
		if len(members) > 0 {
			skill = members[i].skill
			skill.Declaration = nil
		}
		rules, err := j.operator.Compile(skill)
		if err != nil {
			return ruled(call, nil, enforce.Refusal(err))
		}
		var v verdict
		v.Decision, v.steps = rules.Explain(call)
		if all = append(all, v); !v.IsDefault() && v.Rule != "" {
			byRule = append(byRule, v)
		}
	}
	if byRule == nil {
		byRule = all
	}
	v := strictest(byRule)
	if len(members) == 1 && v.Effect == policy.Deny {
		v.by = members[0]
	}
	return v
}
