package enforce

import (
	"cmp"
	"fmt"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/policy"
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

// Origin is where a decision was made.
type Origin struct {
	AgentID string
	Mode    policy.Mode
	SkillID string
	// Named says that the skill goes by a public name, and is not just a folder.
	Named bool
	// Hash and Rules are those of the manifest in force, if there is one.
	Hash  storage.Hash
	Rules *policy.Rules
}

// Event describes a decision for the log, and says which of its fields are public already.
func (o Origin) Event(call *policy.Call, decision policy.Decision) audit.Event {
	event := audit.Event{
		Time: time.Now(), SkillID: cmp.Or(o.SkillID, call.Skill), AgentID: o.AgentID, Session: call.Session, Tool: call.Tool, Resource: decision.Resource,
		Reason: string(decision.Reason), Rule: decision.Rule, Mode: string(o.Mode), ManifestHash: o.Hash, Ran: decision.Waived, Public: audit.PublicAgent,
		StateHash: call.StateHash,
	}
	if o.AgentID == "" && call.Principal != "" { // the caller chose this one
		event.AgentID, event.Public = call.Principal, 0
	}
	published := o.Rules != nil && !o.Hash.IsZero()
	if o.Named {
		event.Public |= audit.PublicSkill
	}
	if published || !decision.Entry {
		event.Public |= audit.PublicRule
	}
	if policy.KnowsTool(call.Tool) || published && o.Rules.Spells(call.Tool) {
		event.Public |= audit.PublicTool
	}
	return event
}

// Unrecorded returns what becomes of a violation that could not be written. No
// mode lets it run, since the record is what a mode gives in place of the denial.
func Unrecorded(decision policy.Decision, err error) policy.Decision {
	if decision.Waived {
		ruling := *decision.Ruling
		ruling.Effect, ruling.Firm = policy.Deny, true
		ruling.Why += ". The mode would let it run, but " + err.Error()
		decision.Ruling, decision.Waived = &ruling, false
	}
	return decision
}

// record puts a violation on disk and then tells the handlers, or notes an
// allowed call where that is asked for.
func (g *Guard) record(s *standing, call *policy.Call, decision *policy.Decision) {
	if g.log == nil {
		return
	}
	mode := s.operator.mode()
	event := Origin{AgentID: g.agentID, Mode: mode, SkillID: s.skill.ID, Named: s.named, Hash: s.hash, Rules: s.rules}.Event(call, *decision)
	if decision.Effect != policy.Allow {
		if err := g.log.Append(event); err != nil {
			g.logger.Error("clawguard: "+err.Error(), "reason", event.Reason)
			*decision = Unrecorded(*decision, err)
		}
	} else if g.recordAllowed || mode.RecordsAll() || call.StateHash != "" {
		g.log.Observe(event)
	}
	g.announce(mode, s, call, *decision)
	if s.rules != nil {
		if err := suggest.Note(g.log, event, *decision, func() []policy.Step { _, steps := s.rules.Explain(call); return steps }); err != nil {
			g.logger.Error("clawguard: a call's actions could not be noted", "error", err)
		}
	}
	if decision.Effect == policy.Allow {
		return
	}
	violation := Violation{
		SkillID: event.SkillID, BlockedTool: call.Tool, AgentID: event.AgentID, Time: event.Time, SessionID: call.Session,
		Reason: decision.Reason, Rule: decision.Rule, Message: decision.Message(), Resource: decision.Resource, Ran: decision.Waived,
		ManifestHash: event.ManifestHash,
	}
	for _, handler := range g.handlers {
		g.notify(handler, violation)
	}
}

// announce writes the warning or the trace that the mode calls for.
func (g *Guard) announce(mode policy.Mode, s *standing, call *policy.Call, decision policy.Decision) {
	switch {
	case mode == policy.Permissive && decision.Waived:
		g.logger.Warn("clawguard: "+decision.Message(), "reason", decision.Reason, "rule", decision.Rule)
	case mode == policy.Debug:
		var actions []string
		if s.refusal == nil && s.rules != nil {
			_, steps := s.rules.Explain(call)
			for _, step := range steps {
				actions = append(actions, fmt.Sprintf("%s %q: %s", step.Kind, step.Resource(), step.Verdict()))
			}
		}
		g.logger.Info("clawguard: "+decision.Message(), "effect", decision.Effect, "rule", decision.Rule, "actions", actions)
	}
}

func (g *Guard) notify(handler func(Violation), violation Violation) {
	defer func() {
		if cause := recover(); cause != nil {
			g.logger.Error("clawguard: a violation handler panicked", "panic", cause)
		}
	}()
	handler(violation)
}
