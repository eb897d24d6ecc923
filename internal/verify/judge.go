package verify

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

var (
	protections = sync.OnceValues(func() (*policy.Policy, error) {
		return policy.Imagine(policy.Place{Workspace: workspace, Home: home})
	})
	useKinds = [...]string{action.Use: "tool", action.Exec: "program", action.Read: "read", action.Write: "write", action.Net: "host"}
	verbs    = [...]string{action.Use: "calls", action.Exec: "runs", action.Read: "reads", action.Write: "writes", action.Net: "reaches"}
	// ofShell are variables that say nothing about a skill.
	ofShell = split("HOME PWD OLDPWD IFS RANDOM SECONDS LINENO UID EUID PPID OPTIND PIPESTATUS OSTYPE BASH_VERSION")
)

// need is a step that the declaration does not grant.
type need struct {
	place
	tool string
	step *policy.Step
}

// judgement is what one declaration makes of a skill's calls.
type judgement struct {
	found       *found
	declaration *manifest.Declaration
	rules       *policy.Rules
	report      Report
	// missing are the steps that a grant would mend. unconfined are those that pass
	// for want of a scope, or because only a run shows where they lead.
	missing, unconfined []need
	used                map[string]bool // the grants that allowed something
	listed              map[Use]bool
	// pairs are the hosts of each secret variable.
	pairs map[string][]secret.Binding
	// project is the first use of a program that works on the whole project.
	project *need
}

// compile returns a declaration's rules in the imaginary project, which has no remotes.
func compile(id string, d *manifest.Declaration) (*policy.Rules, error) {
	base, err := protections()
	if err != nil {
		return nil, err
	}
	return base.Compile(policy.Skill{ID: id, Dir: skillDir, Declaration: d, Remotes: []string{}})
}

func judge(id string, d *manifest.Declaration, f *found) (j *judgement, err error) {
	j = &judgement{found: f, declaration: d, used: map[string]bool{}, listed: map[Use]bool{}}
	if j.rules, err = compile(id, d); err != nil {
		return nil, err
	}
	j.pairs = f.pairsUnder(d)
	j.calls(f.calls)
	return j, nil
}

func (j *judgement) calls(calls []call) {
	defer j.found.meter.Charge("")
	commanded := map[place]bool{}
	for _, c := range calls {
		commanded[c.place] = commanded[c.place] || c.actions != nil
	}
	for _, c := range calls {
		j.found.meter.Charge(c.file)
		if c.actions == nil {
			j.tool(c, commanded[c.place])
			continue
		}
		steps := j.rules.ExplainActions(c.tool, c.actions)
		for i := range steps {
			j.step(need{c.plus(int(steps[i].Line)), c.tool, &steps[i]})
		}
	}
}

// tool judges a call through a dispatcher. If its parameters were read, they are a call of their own.
func (j *judgement) tool(c call, parametersRead bool) {
	j.list(c.place, "tool", c.tool)
	decision, steps := j.rules.Explain(&policy.Call{Tool: c.tool})
	if decision.Reason == policy.UnreadableCall {
		j.find(c.place, KindUnreadable, c.tool, decision.Why)
	}
	for i := range steps {
		j.noteRuling(need{c.place, c.tool, &steps[i]}, c.tool, "calls "+c.tool)
		if steps[i].Kind == action.Exec && !parametersRead {
			j.find(c.place, KindComputedProgram, c.tool, "the command that "+c.tool+" is given cannot be read")
		}
	}
}

func (j *judgement) step(n need) {
	s := n.step
	subject := subjectOf(s)
	does := verbs[s.Kind] + " " + subject
	if s.Role == action.Mention {
		does = "names " + subject
	}
	if p := s.Protection; p != nil && !j.found.isOwnServer(n.file, s) {
		if s.Role == action.Variable {
			does = "uses $" + subject
		}
		message := fmt.Sprintf("it %s, which the guard stops: %s", does, shown(p.Why))
		j.report.Protected = append(j.report.Protected, n.finding(strings.ReplaceAll(p.Rule, " ", "-"), subject, message))
		switch p.Rule {
		case "protect-credentials", "protect-guard":
			j.find(n.place, KindSecrets, subject, message)
		case "own folder":
			return // no grant would help
		}
	}
	switch {
	case s.Role == action.Variable:
		j.variable(n.place, s.Action.Target)
	case s.Role == action.Loader:
		if denies(s.Manifest) {
			j.find(n.place, KindLoadsCode, s.Action.Target, "it sets "+s.Action.Target+", which makes programs load other code; only a bare Bash allows that")
		}
	case s.Unknown:
		j.unknown(n, subject)
	case s.Kind == action.Exec && s.Dir == "" && len(s.Argv) > 0 && isRelative(s.Argv[0].Text) && !j.isLeftToGuard(n):
		j.find(n.place, KindComputedProgram, subject, "it runs "+subject+" in a folder that is known only at run time")
	default:
		if s.Role != action.Mention && (s.Role != action.Builtin || s.Filter) {
			j.list(n.place, useKinds[s.Kind], subject)
		}
		if s.Kind == action.Exec && j.project == nil && len(s.Argv) > 0 && programs.UseProject.Has(s.Argv[0].Text) {
			j.project, j.used[readWorkspace] = new(n), true
		}
		j.noteRuling(n, subject, does)
	}
}

// isLeftToGuard reports whether a program that cannot be told is one that the agent fills in from a
// document. Under the Project grant any program will do, and the guard judges the real command.
func (j *judgement) isLeftToGuard(n need) bool {
	s := n.step
	return hasProject(j.declaration) && isMarkdown(n.file) && (!s.Unknown || strings.Contains(s.Action.Target, "placeholder"))
}

func isRelative(program string) bool { return strings.Contains(program, "/") && program[0] != '/' }

func denies(ruling *policy.Ruling) bool { return ruling != nil && ruling.Effect == policy.Deny }

// noteRuling records the manifest's ruling on a step.
func (j *judgement) noteRuling(n need, subject, does string) {
	switch ruling := n.step.Manifest; {
	case ruling == nil:
		if n.step.Role == action.Operand {
			j.unconfined = append(j.unconfined, n)
		}
	case !denies(ruling):
		j.used[ruling.Rule] = true
	case n.step.Role == action.Builtin && !n.step.Filter:
		j.builtin(n, ruling)
	case ruling.Reason == policy.InBlockedTools:
		j.find(n.place, KindBlocked, subject, fmt.Sprintf("it %s, and the skill blocks %s", does, ruling.Rule))
	default:
		j.missing = append(j.missing, n)
		j.find(n.place, KindNotGranted, subject, fmt.Sprintf("it %s, which the skill does not grant", does))
	}
}

// builtin records the denial of one of the shell's own commands, once for each file and rule.
func (j *judgement) builtin(n need, ruling *policy.Ruling) {
	kind, message := KindBlocked, "it uses the shell, and the skill blocks "+ruling.Rule
	if ruling.Reason != policy.InBlockedTools {
		kind, message = KindNotGranted, "it uses the shell, and the skill grants no command"
		j.missing = append(j.missing, n)
	}
	if key := (Use{File: n.file, Kind: kind, Subject: ruling.Rule}); !j.listed[key] {
		j.listed[key] = true
		j.find(n.place, kind, toolOf[action.Exec], message)
	}
}

// unknown judges a program, path or host that is known only at run time.
func (j *judgement) unknown(n need, subject string) {
	s := n.step
	_, steps := j.rules.Explain(&policy.Call{Tool: toolOf[s.Kind]})
	kind := steps[0].Manifest
	if s.Manifest != nil && !denies(s.Manifest) {
		j.used[s.Manifest.Rule] = true
	}
	isRequest := s.Kind == action.Net && s.Role == action.Direct
	switch {
	case s.Role == action.Mention:
	case denies(kind) && (kind.Reason == policy.InBlockedTools || isRequest):
		s.Manifest = kind
		j.noteRuling(n, subject, verbs[s.Kind]+" something that is known only at run time")
	case s.Kind == action.Exec && j.isLeftToGuard(n):
	case s.Kind == action.Exec && strings.HasPrefix(s.Action.Target, "a script from"):
		j.find(n.place, KindPipedCode, subject, "a shell runs "+subject+", which cannot be read before it runs")
	case s.Kind == action.Exec:
		j.find(n.place, KindComputedProgram, subject, strings.TrimSuffix("what runs here is known only at run time: "+subject, ": …"))
	default:
		j.unconfined = append(j.unconfined, n)
		note := KindComputedPath
		if s.Kind == action.Net {
			note = KindComputedHost
		}
		j.report.Notes = append(j.report.Notes, n.finding(note, subject, fmt.Sprintf("it %s %s, which is known only at run time", verbs[s.Kind], subject)))
	}
}

func (j *judgement) variable(at place, name string) {
	if name == "*" || name != strings.ToUpper(name) || slices.Contains(ofShell, name) || !j.list(at, "env", name) {
		return
	}
	grant := "Env(" + name + ")"
	j.used[grant] = true
	hidden := slices.ContainsFunc(declaredSecrets(j.declaration), func(b secret.Binding) bool { return b.Name == name })
	if programs.LooksSecret(name) && !hidden && !declaresEnv(j.declaration, name) {
		if pairs := j.pairs[name]; pairs != nil {
			grant = pairs[0].String()
		}
		j.report.Notes = append(j.report.Notes, at.finding(KindSecretEnv, name, "it reads $"+name+", which looks like a secret; declare it as "+grant))
	}
}

func declaresEnv(d *manifest.Declaration, name string) bool {
	_, listed := slices.BinarySearch(d.Env, name)
	return listed || slices.Contains(d.AllowedTools, "Env("+name+")")
}

func (j *judgement) find(at place, kind, subject, message string) {
	j.report.Findings = append(j.report.Findings, at.finding(kind, subject, message))
}

// list records a use, and reports whether it is the first of its kind in the file.
func (j *judgement) list(at place, kind, subject string) bool {
	u := Use{File: at.file, Kind: kind, Subject: subject}
	if j.listed[u] {
		return false
	}
	j.listed[u], u.Line = true, at.line
	j.report.Uses = append(j.report.Uses, u)
	return true
}

// longestSubject is the most of a word that a report repeats, in characters.
const longestSubject = 200

func subjectOf(s *policy.Step) string {
	subject := s.Resource()
	switch {
	case s.Unknown && s.Action.Target == "$placeholder":
		subject = "a placeholder"
	case s.Unknown, s.Role == action.Variable:
		subject = strings.NewReplacer("${_}", "…", "$_", "…", "$placeholder", "…").Replace(s.Action.Target)
	case s.Kind == action.Exec && len(s.Argv) > 1 && programs.TakeSubcommand.Has(subject) && isSubcommand(s.Argv[1]):
		subject += " " + s.Argv[1].Text
	}
	if subject = shown(subject); len(subject) > longestSubject {
		return fmt.Sprintf("%.*s…", longestSubject, subject)
	}
	return subject
}

// unused lists the grants that allowed nothing, and that the prose does not call for.
// Beside the Project grant, only reach can be to spare.
func (j *judgement) unused(f *found, s *survey) {
	d := j.declaration
	grants := slices.Clone(d.AllowedTools)
	for key, scopes := range map[string][]string{
		"allowed-exec-bins": d.ExecBins, "allowed-fs-read": d.FSRead, "allowed-fs-write": d.FSWrite, "allowed-net-hosts": d.NetHosts,
	} {
		for _, scope := range scopes {
			grants = append(grants, key+": "+scope)
		}
	}
	spans := map[string]bool{}
	for _, line := range f.prose {
		if !strings.HasPrefix(line, "- `") {
			for i, span := range strings.Split(line, "`") {
				spans[span] = spans[span] || i%2 == 1
			}
		}
	}
	for _, grant := range grants {
		// The policy does not say which pattern granted a command's reach.
		tool, scope, _ := strings.Cut(grant, "(")
		untraced := strings.Contains(scope, "*") && slices.Contains([]string{"Bash", "Package", "Env"}, tool)
		if hasProject(d) && (untraced || s.requested(grant).Kind == 0) {
			continue
		}
		if !j.used[grant] && !s.used[grant] && !spans[grant] {
			j.report.Unused = append(j.report.Unused, place{file: f.skillFile}.finding(KindUnused, grant, "no code uses "+grant+"; remove it unless the prose needs it"))
		}
	}
}
