package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// Violation is a call that was not allowed. Its fields are in clear.
type Violation struct {
	SkillID     string
	BlockedTool string
	AgentID     string
	Time        time.Time
	SessionID   string
	Reason      policy.Reason
	Rule        string
	Message     string
	// Resource is the program, path or host that decided, if one did.
	Resource string
	// Ran says that the mode let the call go ahead.
	Ran bool
	// ManifestHash is zero for a skill that is unpublished or unresolved.
	ManifestHash storage.Hash
}

// Refuse records a violation that the caller has found, such as a failed verification.
// Unless the ruling is firm, a mode other than strict waives it.
func (e *Engine) Refuse(ctx context.Context, call *policy.Call, ruling *policy.Ruling) policy.Decision {
	waived := !ruling.Firm && e.operator.Load().modeFor(ruling) != policy.Strict
	return e.Record(ctx, call, policy.Decision{Ruling: ruling, Tool: call.Tool, Waived: waived})
}

// Record records a decision that was made elsewhere, as by a sandbox, and returns it as it then stands.
func (e *Engine) Record(ctx context.Context, call *policy.Call, decision policy.Decision) policy.Decision {
	var by *skill.Resolved
	if s, _ := e.find(call.Skill, false); s != nil {
		by = &s.current(ctx, e).Resolved
	}
	return e.RecordUnder(by, call, decision)
}

// RecordUnder is [Engine.Record] for a skill that the caller has resolved, or for none.
func (e *Engine) RecordUnder(by *skill.Resolved, call *policy.Call, decision policy.Decision) policy.Decision {
	j, v := judge{Engine: e, operator: e.operator.Load()}, verdict{Decision: decision}
	if by != nil {
		v.by = newActiveSkill(*by, "")
	}
	if by != nil && by.Err == nil && j.operator.err == nil {
		v.rules, _ = j.operator.manifests.Compile(by.Skill) // without them the record only keeps more private
	}
	if err := j.record(call, &v); err != nil {
		e.cfg.Logger.Error("clawguard: "+err.Error(), "reason", v.Reason)
	}
	return v.Decision
}

// record puts a violation on disk and then tells the handlers, or notes an allowed call where
// that is asked for. A violation that cannot be written runs in no mode, since the
// record is what a mode gives in place of the denial.
func (j *judge) record(call *policy.Call, v *verdict) (err error) {
	log, mode := j.cfg.Log, j.operator.mode()
	if log == nil || v.Effect == policy.Allow && !j.cfg.RecordAllowed && !mode.RecordsAll() && call.StateHash == "" {
		return nil
	}
	event := j.event(call, v)
	if v.Effect == policy.Allow {
		log.Observe(event)
	} else if err = log.Append(event); err != nil && v.Waived {
		denial := *v.Ruling
		denial.Effect, denial.Firm = policy.Deny, true
		denial.Why += ". The mode would let it run, but " + err.Error()
		v.Ruling, v.Waived = &denial, false
	}
	j.announce(call, v)
	err = errors.Join(err, j.noteActions(call, v, event))
	if v.Effect == policy.Allow {
		return err
	}
	violation := Violation{
		SkillID: event.SkillID, BlockedTool: call.Tool, AgentID: event.AgentID, Time: event.Time, SessionID: call.Session,
		Reason: v.Reason, Rule: v.Rule, Message: v.Message(), Resource: v.Resource, Ran: v.Waived, ManifestHash: event.ManifestHash,
	}
	for _, handler := range j.cfg.Handlers {
		j.notify(handler, violation)
	}
	return err
}

// event describes a verdict for the log, and says which of its fields are public already.
func (j *judge) event(call *policy.Call, v *verdict) audit.Event {
	by := cmp.Or(v.by, &activeSkill{})
	event := audit.Event{
		Time: time.Now(), SkillID: cmp.Or(by.ID, call.Skill), AgentID: j.cfg.AgentID, Session: call.Session, Tool: call.Tool, Resource: v.Resource,
		Reason: string(v.Reason), Rule: v.Rule, Mode: string(j.operator.modeFor(v.Ruling)), ManifestHash: by.Hash, Ran: v.Waived, Public: audit.PublicAgent,
		StateHash: call.StateHash,
	}
	if event.AgentID == "" && call.Principal != "" { // the caller chose this one
		event.AgentID, event.Public = call.Principal, 0
	}
	public := by.Name != "" && !snapshot.IsAdopted(by.Name) && !team.IsSkill(by.Name) // only this home, or its team, has those manifests
	published := public && v.rules != nil && !by.Hash.IsZero()
	if public {
		event.Public |= audit.PublicSkill
	}
	if !v.Team && (!v.Entry || published && !slices.Contains(by.UserBlocks, v.Rule)) {
		event.Public |= audit.PublicRule
	}
	if policy.KnowsTool(call.Tool) || published && v.rules.Spells(call.Tool) && !slices.Contains(by.UserBlocks, call.Tool) {
		event.Public |= audit.PublicTool
	}
	return event
}

// noteActions keeps what `clawguard suggest` needs. A call that no skill answered
// for may be that of any which is in force.
func (j *judge) noteActions(call *policy.Call, v *verdict, event audit.Event) (err error) {
	if j.operator.mode() == policy.Strict || v.Ruling == needsNoGrant || j.masked != nil {
		return nil
	}
	o, described := j.operator, j.describe(call)
	steps := func() []policy.Step {
		_, steps := o.inProject().Explain(described)
		return steps
	}
	if v.by != nil || len(j.active) == 0 {
		return suggest.Note(j.cfg.Log, event, v.Decision, steps)
	}
	for _, m := range j.active {
		event.SkillID = m.ID
		err = errors.Join(err, suggest.Note(j.cfg.Log, event, v.Decision, steps))
	}
	return err
}

// announce writes the warning or the trace that the mode calls for.
func (j *judge) announce(call *policy.Call, v *verdict) {
	switch mode := j.operator.modeFor(v.Ruling); {
	case mode == policy.Permissive && v.Waived:
		j.cfg.Logger.Warn("clawguard: "+v.Message(), "reason", v.Reason, "rule", v.Rule)
	case mode == policy.Debug:
		var actions []string
		if v.rules != nil && j.masked == nil {
			_, steps := v.rules.Explain(j.describe(call))
			for _, step := range steps {
				actions = append(actions, fmt.Sprintf("%s %q: %s", step.Kind, step.Resource(), step.Verdict()))
			}
		}
		j.cfg.Logger.Info("clawguard: "+v.Message(), "effect", v.Effect, "rule", v.Rule, "actions", actions)
	}
}

func (e *Engine) notify(handler func(Violation), violation Violation) {
	defer func() {
		if cause := recover(); cause != nil {
			e.cfg.Logger.Error("clawguard: a violation handler panicked", "panic", cause)
		}
	}()
	handler(violation)
}
