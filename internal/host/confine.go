package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
)

// Confines reports whether the host's commands can be sent through the sandbox.
func (h *Host) Confines() bool { return h.shells != nil }

// sandboxed reports whether the sandbox is on. It would stop what other modes than strict let run.
func (j *judge) sandboxed() bool {
	level := j.file.Exec.Sandbox.In(j.Host.Name)
	return level != "" && level != policy.ConfineNone && j.operator.Mode() == policy.Strict
}

// confinedUnder reports whether commands go through a sandbox that is on, while a skill is active.
func (j *judge) confinedUnder(a Active) bool {
	return a.Name != "" || j.file.Exec.Sandbox.In(j.Host.Name) == policy.ConfineDeclared && a.Declared() && !a.Advisory
}

// diverted denies what a link in one skill's write scope has brought within another's
// grant, as the sandbox does. Each skill's own rules know only its own scope.
func (j *judge) diverted(call *policy.Call, members []*member, steps []policy.Step) []verdict {
	var rules []*policy.Rules
	for _, m := range members {
		if m.rules != nil {
			rules = append(rules, m.rules)
		}
	}
	for _, d := range policy.Diversions(rules...) {
		for _, step := range steps {
			if d.Reaches(&step.Target) {
				v := ruled(call, nil, &policy.Ruling{Reason: policy.OutOfScope, Rule: "allowed tools", Why: d.Error()})
				v.Kind, v.Resource = step.Kind, step.Resource()
				return []verdict{v}
			}
		}
	}
	return nil
}

// confine returns the parameters with which a granted call runs in the sandbox, or
// nil if it need not. Forced, if set, stands in place of the call's own. A call
// that must be confined and cannot be gets a denial.
func (j *judge) confine(ctx context.Context, forced map[string]any, approval Grant) (map[string]any, *verdict) {
	if !j.sandboxed() {
		return nil, nil
	}
	after := Session{Skills: slices.Clone(j.session.Skills), Granted: Grant{Exceptions: slices.Clone(j.session.Granted.Exceptions)}}
	after.apply(j.running)
	after.apply(approval)
	i := slices.IndexFunc(after.Skills, j.confinedUnder)
	if i < 0 {
		return nil, nil
	}
	params := forced
	if params == nil {
		params = j.event.Input
	}
	params, err := j.rewrite(ctx, &after, params)
	if err == nil {
		return params, nil
	}
	v := ruled(&j.event.Calls[0], &member{Active: &after.Skills[i]}, &policy.Ruling{Reason: policy.PolicyDenied, Rule: "exec.sandbox", Why: fmt.Sprintf(
		"the operator's exec.sandbox confines commands while the skill %s is active, but %s; the owner can say \"guard release %[1]s\", or the operator can turn that off for %[3]s",
		after.Skills[i].ID, err, j.Host.Name)})
	v.call, v.mode = j.event.Calls[0], policy.Strict
	return nil, &v
}

// rewrite stores a ticket for the call, and returns the parameters that use it.
func (j *judge) rewrite(ctx context.Context, after *Session, params map[string]any) (map[string]any, error) {
	command, isText := params["command"].(string)
	elsewhere := params["host"] == "node" || params["host"] == "sandbox"
	switch isShell := isText && slices.Contains(j.Host.shells, j.event.Tool); {
	case !isShell && !j.startsPrograms():
		return nil, nil
	case !j.Host.Confines():
		return nil, fmt.Errorf("a hook cannot do that in %s", j.Host.Name)
	case !isShell:
		return nil, fmt.Errorf("only a command given to %s can be confined", j.Host.shells[0])
	case runtime.GOOS == "windows":
		return nil, errors.New("there is no sandbox on Windows")
	case elsewhere:
		return nil, fmt.Errorf("one with host %q runs where the guard cannot confine it", params["host"])
	}
	moves := false
	if j.Host.keepsFolder {
		var onlyMoves bool
		if moves, onlyMoves = changesFolder(command); onlyMoves {
			return nil, nil
		}
	}
	ticket := &Ticket{Format: ticketFormat, Host: j.Host.Name, Session: j.event.Session, Source: j.event.Source, Command: sha256.Sum256([]byte(command)),
		Workspace: j.place.Workspace, UserHome: j.place.Home, Aliases: append(policy.AliasesInEnvironment(), j.aliases()...), Exceptions: after.Granted.Exceptions, Moves: moves}
	shown := command
	if len(Quote(command)) > maxArgument {
		ticket.Text, shown = command, abridged(command)
	}
	for i := range after.Skills {
		if m := j.prepare(ctx, &after.Skills[i]); m.refusal != nil {
			return nil, errors.New(m.refusal.Why)
		} else if m.Declared() {
			ticket.Skills = append(ticket.Skills, Bound{ID: m.ID, Dir: m.Dir, Name: m.Name, Hash: m.Hash, Editable: m.skill.Editable, Declaration: m.skill.Declaration})
		}
	}
	params = maps.Clone(params)
	if env, ok := params["env"].(map[string]any); ok {
		// The host's shell and clawguard run unconfined, so only the command gets these.
		// OpenClaw keeps a parameter that is left out.
		ticket.Env, params["env"] = map[string]string{}, map[string]any{}
		for name, value := range env {
			ticket.Env[name] = fmt.Sprint(value)
		}
	}
	program, err := clawguardProgram()
	if err != nil {
		return nil, err
	}
	id, err := ticket.save(j.Settings.Home)
	if err != nil {
		return nil, err
	}
	line := fmt.Sprintf("%s %s --home %s %s -- %s", Quote(program), RunCommand, Quote(string(j.Settings.Home)), id, Quote(shown))
	if moves { // the command ends by printing its folder to descriptor 3, and the host's shell follows it there
		line = `{ clawguard_folder=$(` + line + ` 3>&1 >&4 4>&-); } 4>&1; clawguard_status=$?; ` +
			`[ "${clawguard_folder:-$PWD}" = "$PWD" ] || cd -- "$clawguard_folder"; (exit $clawguard_status)`
	}
	params["command"] = line
	return params, nil
}

// startsPrograms reports whether the event's tool would start any that does more
// than print files. Input to a running process starts none of its own.
func (j *judge) startsPrograms() bool {
	if slices.Contains(j.Host.otherShells, j.event.Tool) {
		return true
	} else if j.event.Tool == "process" {
		return false
	}
	return slices.ContainsFunc(j.event.Calls, func(call policy.Call) bool {
		call.Cwd = j.event.Cwd
		steps := j.steps(&call)
		return slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Kind == action.Exec }) && (!j.Host.readsByShell || asRead(steps) == nil)
	})
}

// Quote makes text one word of a POSIX shell's command.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// changesFolder reports whether a command may change its shell's folder, and whether it is just
// one `cd FOLDER`. That can run nothing, so it needs no sandbox.
func changesFolder(command string) (moves, only bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false, false
	}
	for node := range syntax.Preorder(file) {
		if word, ok := node.(*syntax.Word); ok && slices.Contains([]string{"cd", "pushd", "popd", "source", "eval"}, word.Lit()) {
			moves = true
		} else if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "." {
			moves = true
		}
	}
	words := strings.Fields(command)
	return moves, moves && words[0] == "cd" && len(file.Stmts) == 1 && !strings.ContainsAny(strings.TrimSpace(command), "`(){}[]<>|&;\\\n\r")
}
