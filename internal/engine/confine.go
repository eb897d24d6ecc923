package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/describe"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/manifest"
)

// Confinement holds the terms on which a call in a chat runs in the sandbox, once it is approved.
type Confinement struct {
	// Skills are those whose grants the command gets.
	Skills []skill.Resolved
	// NotedAs holds, by its folder, the versions under which each skill's uses are kept.
	NotedAs map[string][]grants.Version
	// Exceptions and Approved are the protections that the owner has lifted.
	Exceptions, Approved []string
	// Params are the call's, and hold a command.
	Params map[string]any
	// At is where each program that is to be confined stands in the command, as in
	// [action.Action.At]. Without any, all of the command is. Env names the variables that they are given.
	At  []int
	Env []string
}

// Sandbox is how a way in confines commands.
type Sandbox interface {
	// Unavailable says why a call with these parameters cannot be confined, or returns nil.
	Unavailable(params map[string]any) error
	// Needs returns the entries for the reach that a skill's code seems to need.
	Needs(ctx context.Context, version grants.Version) ([]string, error)
	// Rewrite returns the parameters with which a call runs in the sandbox, or nil if it need not.
	Rewrite(Confinement) (map[string]any, error)
}

// whyNoSandbox returns nil if the event's command can be confined.
func (j *judge) whyNoSandbox() error {
	c := j.chat
	_, isText := c.Event.Input["command"].(string)
	switch {
	case j.operator.file.Exec.Sandbox.In(c.Host.Name) == policy.ConfineNone:
		return errors.New("the sandbox is turned off in the policy")
	case !c.Host.Confines() || c.Event.CannotRewrite:
		return fmt.Errorf("%s does not let a hook confine this command", c.Host.Title)
	case !isText || !slices.Contains(c.Host.Shells, c.Event.Tool):
		return fmt.Errorf("only a command given to %s can be confined", c.Host.Shells[0])
	}
	return c.Sandbox.Unavailable(j.params())
}

// params are the event's, with those that the policy forces.
func (j *judge) params() map[string]any {
	if forced := j.forcedParams(); forced != nil {
		return forced
	}
	return j.chat.Event.Input
}

func (j *judge) forcedParams() map[string]any {
	if !j.chat.Host.TakesForcedParams {
		return nil
	}
	return j.operator.whole.ForcedParams(&j.chat.Given()[0])
}

// confines reports whether commands are confined at all. The sandbox would stop what other modes than strict let run.
func (j *judge) confines() bool { return j.chat.Sandbox != nil && j.operator.mode() == policy.Strict }

// confinesLine reports whether every program that a line starts is a skill's code, which runs in the sandbox or not at all.
func (j *judge) confinesLine(ctx context.Context, line []policy.Step) bool {
	runsOutside := func(step policy.Step) bool {
		return step.Kind == action.Exec && step.Role == action.Direct && !slices.Contains(j.code.at, int(step.At))
	}
	return j.confines() && !slices.ContainsFunc(line, runsOutside) && len(j.ownersOfCode(ctx)) > 0 && j.whyNoSandbox() == nil
}

// askAboutCode finds the skills under which the event's code runs, and returns the objections to running it.
func (j *judge) askAboutCode(ctx context.Context, call *policy.Call) (objections []verdict) {
	owners := j.ownersOfCode(ctx)
	for _, m := range owners {
		if m.refusal != nil {
			objections = append(objections, ruled(call, m, m.refusal))
		}
		objections = append(objections, j.askAboutPin(call, m)...)
	}
	j.authors = slices.Clone(owners)
	for _, m := range j.active {
		inPlugin := slices.ContainsFunc(owners, func(plugin *activeSkill) bool { return paths.Within(m.Dir, plugin.Dir) })
		if j.code.written && m.grantsCount() || inPlugin && !m.Trusted {
			j.authors = set.Add(j.authors, cmp.Or(m.successor, m))
		}
	}
	if len(j.authors) == 0 || !j.confines() {
		return objections
	}
	noSandbox := j.whyNoSandbox()
	for _, m := range j.authors {
		switch itsOwn := slices.Contains(owners, m); {
		case m.refusal != nil:
		case noSandbox != nil && j.operator.file.MustConfine(j.chat.Host.Name):
			objections = append(objections, ruled(call, m, &policy.Ruling{Reason: policy.PolicyDenied, Rule: "exec.sandbox", Firm: true, Team: true, Why: fmt.Sprintf(
				"the team's policy lets code under the skill %s run only in the sandbox, and %s; only an admin of the team can change that", m.ID, noSandbox)}))
		case noSandbox != nil && !slices.Contains(m.terms.user.Allow, reserved.Unconfined):
			objections = append(objections, askToRunUnconfined(call, m, itsOwn, noSandbox))
		case noSandbox == nil && itsOwn && j.chat.canAsk() && !m.terms.agreed && !m.terms.user.Reviewed:
			objections = append(objections, j.askAboutNeeds(ctx, call, m)...)
		}
	}
	return objections
}

// ownersOfCode returns the skills and plugins whose files the event runs, loaded or not, but for trusted ones.
func (j *judge) ownersOfCode(ctx context.Context) (owners []*activeSkill) {
	for _, dir := range j.code.skills {
		loaded := j.chat.load(dir)
		if at := slices.IndexFunc(j.active, func(m *activeSkill) bool { return m.loaded.Is(&loaded) }); at >= 0 {
			owners = set.Add(owners, j.active[at])
		} else {
			owners = append(owners, j.prepare(ctx, &loaded))
		}
	}
	return slices.DeleteFunc(owners, func(m *activeSkill) bool { return m.Trusted })
}

func askToRunUnconfined(call *policy.Call, m *activeSkill, itsOwn bool, cause error) verdict {
	what := "code that the agent has written under the skill " + shown(m.ID)
	if itsOwn {
		what = "code of the skill " + shown(m.ID)
	}
	v := ruled(call, m, nil).question("unconfined code", fmt.Sprintf("it runs %s, with all your access, since %s", what, cause),
		"lets "+shown(m.ID)+" run code that way "+m.grantsLast(), m.grant(reserved.Unconfined))
	v.lacks = reserved.Unconfined
	return v
}

// askAboutNeeds lists the reach that a skill's code needs, before it first runs. If that cannot be told, it runs with none.
func (j *judge) askAboutNeeds(ctx context.Context, call *policy.Call, m *activeSkill) []verdict {
	version, err := m.loaded.Version()
	if err != nil {
		return nil
	}
	needs, _ := j.chat.Sandbox.Needs(ctx, version)
	needs, own := j.withUsersHosts(j.withEarlierSecrets(needs, m.loaded, version))
	adopts := len(needs) > 0 && j.yesAdopts(m)
	granted := slices.Concat(m.terms.user.Allow, m.terms.project.Allow, j.approved)
	if !m.terms.closed {
		granted = append(granted, m.terms.adopted...)
	}
	approval := session.Grant{Remember: []grants.Answer{{Skill: &version, Reviewed: true, ToAdopt: adopts}}}
	chosen := m.terms.user.Allow
	var whats, lifted []string
	for _, entry := range needs {
		x := policy.ReachOfEntry(entry)
		// The call runs only after a yes, so its terms can hold what that allows.
		switch {
		case slices.Contains(granted, x.Entry), j.metBySecret(x, chosen), x.Protected() && x.Span() != reach.ForProject:
			continue
		case x.Protected():
			approval.Remember = append(approval.Remember, grants.Answer{Entry: x.Entry, Protected: true, Project: j.project.Root()})
			j.approved, lifted = append(j.approved, x.Entry), append(lifted, x.Allows())
		default:
			approval.Remember = append(approval.Remember, grants.Answer{Entry: entry, Skill: &version})
			m.terms.user.Allow = append(slices.Clip(m.terms.user.Allow), entry)
		}
		what := x.What()
		if caution := x.Caution(); caution != "" && !slices.Contains(own, entry) {
			what += " (risky: " + caution + ")"
		}
		whats, granted = append(whats, what), append(granted, x.Entry)
	}
	if whats == nil {
		return nil
	}
	why := fmt.Sprintf("it runs code of the skill %s, in a sandbox that holds it to this project. That code also asks to %s. Whatever it can read, it can send to a host that it may reach",
		shown(m.ID), strings.Join(whats, "; to "))
	if slices.ContainsFunc(needs, func(entry string) bool { return policy.ReachOfEntry(entry).Kind == reach.Package }) {
		why += ". The code cannot download those packages itself, so the agent must install them first, with a separate command"
	}
	yes := "allows this skill all of that " + m.grantsLast()
	if lifted != nil {
		yes += ", and allows " + strings.Join(lifted, " and ") + " " + forProject
	}
	if adopts {
		yes += ", and pins those files, so that you are told if they do change"
	}
	return []verdict{ruled(call, m, nil).question("skill's code", why, yes, approval)}
}

// withEarlierSecrets asks for a Secret in place of a variable, if the user chose that for the folder before its files changed.
func (j *judge) withEarlierSecrets(needs []string, l *skill.Loaded, now grants.Version) []string {
	versions, _ := j.grants.Versions(l.GrantID()) // they have just been read
	for _, earlier := range slices.Backward(versions) {
		if earlier.Dir != now.Dir || earlier.Is(now) {
			continue
		}
		asked := needs
		for _, entry := range earlier.Allow {
			b, isSecret := policy.SecretIn(entry)
			if variable := "Env(" + b.Name + ")"; isSecret && slices.Contains(asked, variable) && !slices.Contains(earlier.Allow, variable) {
				needs = set.Add(slices.DeleteFunc(slices.Clone(needs), func(need string) bool { return need == variable }), entry)
			}
		}
	}
	return needs
}

// metBySecret reports whether a Secret among the user's grants to a skill meets a need more narrowly than a yes would:
// with a placeholder for the variable, or with the one local server that the policy lets it reach.
func (j *judge) metBySecret(need reach.Reach, granted []string) bool {
	return slices.ContainsFunc(granted, func(entry string) bool {
		b, isSecret := policy.SecretIn(entry)
		if !isSecret {
			return false
		} else if need.Protected() {
			return need.Entry == policy.ReachOfEntry("WebFetch(domain:"+b.Host+")").Entry && j.operator.whole.ProtectedIn(entry) == ""
		}
		return need.Entry == "Env("+b.Name+")"
	})
}

// yesAdopts reports whether a yes to the reach of a skill's code can also pin it, and change nothing else. A pin
// would agree to all of a closed list, or have more commands confined. A plugin has hooks that the question does not show.
func (j *judge) yesAdopts(m *activeSkill) bool {
	l, level := m.loaded, j.operator.file.Exec.Sandbox.In(j.chat.Host.Name)
	closed := l.Declaration != nil && !l.Advisory && !slices.Contains(l.Declaration.AllowedTools, manifest.Project)
	if l.Name != "" || closed || level == policy.ConfinePublished || level == policy.ConfineDeclared {
		return false
	}
	return hosts.Exists(filepath.Join(l.Dir, "SKILL.md")) && !skill.IsInPlugin(l.Dir)
}

// runWith returns the parameters with which a call runs, if they are not its own. A call
// that must be confined and cannot be gets a denial in place of its verdict.
func (j *judge) runWith(ctx context.Context, v verdict) (map[string]any, verdict) {
	if !j.confines() {
		return j.forcedParams(), v
	}
	terms, skills := Confinement{Params: j.params(), Env: j.code.env}, j.authors
	cause := j.confinesEverything(ctx, v)
	switch {
	case cause != nil:
		skills = slices.Concat(j.authors, slices.DeleteFunc(j.afterApproval(ctx, v), func(m *activeSkill) bool { return !m.grantsCount() }))
	case len(skills) == 0 || j.whyNoSandbox() != nil:
		return j.forcedParams(), v
	case !slices.Contains(j.code.at, 0):
		terms.At = j.code.at
	}
	params, err := j.confine(terms, skills, v)
	j.confined = err == nil
	switch {
	case err == nil && params == nil:
		return j.forcedParams(), v
	case err == nil:
		return params, v
	case cause == nil:
		return nil, ruled(&j.chat.Given()[0], skills[0], Refusal(fmt.Errorf("the command cannot be confined: %w", err)))
	}
	whose, who, byTeam := "the operator's", "the operator", j.operator.file.TeamSetsSandbox(j.chat.Host.Name)
	if byTeam {
		whose, who = "the team's policy's", "an admin of the team"
	}
	return nil, ruled(&j.chat.Given()[0], cause, &policy.Ruling{Reason: policy.PolicyDenied, Rule: "exec.sandbox", Team: byTeam, Why: fmt.Sprintf(
		"%s exec.sandbox confines commands while the skill %s is active, but %s; the owner can %s, or %s can set that to `code` for %s",
		whose, cause.ID, err, j.chat.wayToRelease(cause.ID), who, j.chat.Host.Name)})
}

// afterApproval returns the skills that are in force once the call runs.
func (j *judge) afterApproval(ctx context.Context, v verdict) (active []*activeSkill) {
	after := &session.Session{Skills: slices.Clone(j.chat.Session.Skills)}
	after.Apply(session.Grant{Activate: j.running.Activate})
	if v.approval != nil {
		after.Apply(session.Grant{Activate: v.approval.Activate, Release: v.approval.Release})
	}
	return j.prepareAll(ctx, after.Skills)
}

// confinesEverything returns a skill under which the operator has all of the event's command confined, or nil.
func (j *judge) confinesEverything(ctx context.Context, v verdict) *activeSkill {
	level := j.operator.file.Exec.Sandbox.In(j.chat.Host.Name)
	if level != policy.ConfinePublished && level != policy.ConfineDeclared || !j.startsPrograms() {
		return nil
	}
	for _, m := range j.afterApproval(ctx, v) {
		if l := m.loaded; !m.Trusted && (l.Name != "" || level == policy.ConfineDeclared && l.Declared() && !l.Advisory) {
			return m
		}
	}
	return nil
}

// confine gives the command each skill's own grants, what the call's question would add to them, and every block in force.
func (j *judge) confine(terms Confinement, skills []*activeSkill, v verdict) (map[string]any, error) {
	if err := j.whyNoSandbox(); err != nil {
		return nil, err
	}
	terms.Exceptions, terms.Approved = j.chat.Session.Granted.Exceptions, set.Add(nil, j.approved...)
	terms.NotedAs = map[string][]grants.Version{}
	var blocks []string
	for _, m := range j.active {
		if m.terms.declared != nil && !m.Trusted && m.loaded.Turn == j.chat.Session.Turn && !slices.Contains(skills, m) {
			blocks = append(blocks, m.terms.declared.BlockedTools...)
		}
	}
	for _, m := range skills {
		if m.refusal != nil {
			return nil, errors.New(m.refusal.Why)
		} else if slices.ContainsFunc(terms.Skills, func(other skill.Resolved) bool { return other.Dir == m.Dir && other.ID == m.ID }) {
			continue
		}
		held, t := m.Resolved, m.terms
		// A closed list is for the skill's own code, and for the turn in which it was loaded.
		t.closed = t.closed && (m.binding || slices.Contains(j.code.skills, m.Dir))
		for _, x := range v.Reach {
			if x.Entry != "" && !x.Protected() {
				t.user.Allow = append(slices.Clip(t.user.Allow), x.Entry)
			}
		}
		t.hold(&held.Skill, set.Add(j.userBlocks(), t.user.Block...))
		held.Declaration.BlockedTools = append(held.Declaration.BlockedTools, blocks...)
		terms.Skills = append(terms.Skills, held)
		terms.NotedAs[m.Dir] = notedAs(&m.Resolved, m.loaded, true)
	}
	return j.chat.Sandbox.Rewrite(terms)
}

// startsPrograms reports whether the event's tool would start any that does more than print files.
func (j *judge) startsPrograms() bool {
	c := j.chat
	_, isText := c.Event.Input["command"].(string)
	if slices.Contains(c.Host.OtherShells, c.Event.Tool) || isText && slices.Contains(c.Host.Shells, c.Event.Tool) {
		return true
	}
	return !c.Event.ToProcess && slices.ContainsFunc(c.Given(), func(call policy.Call) bool {
		call.Cwd = c.Event.Cwd
		steps := j.operator.steps(&call)
		return slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Kind == action.Exec }) && (!c.Host.ReadsByShell || !describe.OnlyReads(steps))
	})
}
