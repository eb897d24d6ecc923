package sandbox

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// kernelSecrets are the files of /proc that tell root about the whole machine.
var kernelSecrets = strings.Fields("/proc/keys /proc/kpagecgroup /proc/kpagecount /proc/kpageflags /proc/slabinfo /proc/timer_list /proc/vmallocinfo")

// access says whether a command may read or write one path, under one set of rules.
type access struct {
	plan    *Plan
	rules   *policy.Confinement
	outline policy.Outline
	// rooted indexes the refusals that name a place. Only those bind installed programs.
	rooted paths.Index
}

func newAccess(plan *Plan, rules *policy.Confinement) *access {
	a := &access{plan: plan, rules: rules, outline: plan.outline}
	if rules != plan.rules {
		a.outline = rules.Outline()
	}
	for _, pattern := range a.outline.Refused {
		a.rooted.Add(pattern, 0)
	}
	return a
}

// verdict is the answer about one path. Ruling says why it is not granted.
type verdict struct {
	reach  policy.Reach
	ruling *policy.Ruling
	kind   action.Kind
	path   string
}

var granted = verdict{reach: policy.Granted}

func (v verdict) granted() bool { return v.reach == policy.Granted }

// refused is a verdict of the sandbox's own.
func refused(reach policy.Reach, kind action.Kind, name, why string) verdict {
	return verdict{reach, &policy.Ruling{Reason: policy.OutOfScope, Rule: "sandbox", Why: why}, kind, name}
}

// ask returns the rules' own verdict.
func (a *access) ask(kind action.Kind, f supervisor.File, unprotected bool) verdict {
	if paths.Within(f.Path, a.plan.own.all) {
		return refused(policy.Forbidden, kind, f.Path, "that holds other skills' temporary files")
	}
	use := policy.Use{Kind: kind, Path: f.Path, Named: f.Named, Type: f.Mode.Type(), Unprotected: unprotected}
	reach, ruling := a.rules.File(use)
	if use.Path = a.plan.gitName(f.Path); use.Path != f.Path && reach != policy.Forbidden {
		reach, ruling = a.rules.File(use)
	}
	return verdict{reach, ruling, kind, f.Path}
}

func (a *access) read(f supervisor.File) verdict {
	switch {
	case slices.Contains(kernelSecrets, f.Path):
		return refused(policy.Ungranted, action.Read, f.Path, "that is about the whole machine")
	case isSandboxOwn(f.Path), a.plan.own.holds(f.Path):
		return granted
	}
	// Programs hold files such as cacert.pem, which a rule about every *.pem is not meant for.
	isProgram := a.plan.isProgram(f.Path)
	if isProgram && !a.plan.searched[path.Dir(f.Path)] && !a.plan.inWorkspace(f.Path) && a.rooted.First(f.Path, 0) != 0 {
		return granted
	}
	v := a.ask(action.Read, f, false)
	if v.reach == policy.Ungranted && (isProgram || f.Mode.IsDir() && a.mayList(f.Path) || a.plan.own.mayUseShared(f.Path, f.Exists)) {
		return granted
	}
	return v
}

// mayList reports whether a folder that is not granted shows only the way to files that are.
func (a *access) mayList(dir string) bool {
	return a.plan.mounted(dir) < stage.ReadOnly || slices.Contains(a.plan.own.shared, dir) || slices.Contains(a.outline.Workspaces, dir) ||
		leadsTo(a.outline.Grants[action.Read], dir)
}

// leadsTo reports whether a folder could hold a match of some pattern.
func leadsTo(patterns []paths.Pattern, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern paths.Pattern) bool { return pattern.Enters(dir) }) ||
		slices.ContainsFunc(roots(patterns), func(root string) bool { return paths.Within(root, dir) })
}

// write is for any change to a file or to its name.
func (a *access) write(f supervisor.File) verdict {
	switch own := &a.plan.own; {
	case isSandboxOwn(f.Path): // only devices can be written there
		return granted
	case own.holds(f.Path) && f.Path != own.temp && f.Path != own.cache:
		return granted
	}
	return a.writeUnder(f, false)
}

func (a *access) writeUnder(f supervisor.File, unprotected bool) verdict {
	v := a.ask(action.Write, f, unprotected)
	if v.reach == policy.Ungranted && (a.plan.own.mayUseShared(f.Path, f.Exists) || f.Mode.IsDir() && !f.Exists && leadsTo(a.outline.Grants[action.Write], f.Path)) {
		return granted
	}
	return v
}
