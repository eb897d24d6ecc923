package sandbox

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/internal/scratch"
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
	// scratchRoot holds every skill's temporary folder.
	scratchRoot string
}

func newAccess(plan *Plan, rules *policy.Confinement) *access {
	a := &access{plan: plan, rules: rules, outline: plan.outline, scratchRoot: scratch.Root()}
	if rules != plan.rules {
		a.outline = rules.Outline()
	}
	for _, pattern := range a.outline.Refused {
		a.rooted.Add(pattern, 0)
	}
	return a
}

func (a *access) isRooted(name string) bool { return a.rooted.First(name, 0) == 0 }

// verdict is the answer about one path. Ruling says why it is not granted.
type verdict struct {
	reach    policy.Access
	ruling   *policy.Ruling
	kind     action.Kind
	path     string
	isFolder bool
}

var granted = verdict{reach: policy.Granted}

func (v verdict) granted() bool { return v.reach == policy.Granted }

// refused is a verdict of the sandbox's own.
func refused(reach policy.Access, kind action.Kind, name, why string) verdict {
	return verdict{reach: reach, ruling: &policy.Ruling{Reason: policy.OutOfScope, Rule: "sandbox", Why: why}, kind: kind, path: name}
}

// ask returns the rules' own verdict.
func (a *access) ask(kind action.Kind, f supervisor.File, unprotected bool) verdict {
	if paths.Within(f.Path, a.scratchRoot) {
		return refused(policy.Forbidden, kind, f.Path, "that holds other skills' temporary files; a copy elsewhere in /tmp may be used")
	}
	use := policy.Use{Kind: kind, Path: f.Path, Named: f.Named, Type: f.Mode.Type(), Unprotected: unprotected}
	reach, ruling := a.rules.File(use)
	if use.Path = a.plan.gitName(f.Path); use.Path != f.Path && reach != policy.Forbidden {
		reach, ruling = a.rules.File(use)
	}
	if reach == policy.Granted && a.outline.Project && a.isAnotherPrograms(f) {
		return refused(policy.Ungranted, kind, f.Path, "that leads to another program, or holds its login")
	}
	return verdict{reach, ruling, kind, f.Path, f.Mode.IsDir()}
}

// sessionFiles are where programs keep sockets, logins and shared memory, in the temporary folders.
var sessionFiles = strings.Fields("/dev/shm/* /tmp/.X* /tmp/.ICE-unix /tmp/xauth* /tmp/krb5cc* /tmp/ssh-* /tmp/tmux-* /tmp/systemd-private-*")

const channelModes = fs.ModeSocket | fs.ModeNamedPipe | fs.ModeDevice

// isAnotherPrograms reports whether a file in a temporary folder is a way into a program outside.
func (a *access) isAnotherPrograms(f supervisor.File) bool {
	top, isShared := scratch.Top(f.Path)
	if !isShared || a.plan.inWorkspace(f.Path) {
		return false
	}
	_, isOwn := a.plan.channels.Load(f.Path)
	isChannel := f.Exists && f.Mode&channelModes != 0 && !isOwn
	return (isChannel || slices.ContainsFunc(sessionFiles, func(pattern string) bool { return matches(pattern, top) })) && !a.plan.mayUseShared(f.Path, f.Exists)
}

// isHostsOwn reports whether a path is among Claude Code's temporary files, but for those in a chat's scratchpad.
func (a *access) isHostsOwn(name string) bool {
	const scratchpad = 5 // as in /tmp/claude-UID/PROJECT/CHAT/scratchpad
	if !strings.HasPrefix(name, "/tmp/claude-") || a.plan.inWorkspace(name) {
		return false
	}
	parts := strings.Split(name, "/")
	return len(parts) <= scratchpad+1 || parts[scratchpad] != "scratchpad"
}

func (a *access) read(f supervisor.File) verdict {
	switch {
	case slices.Contains(kernelSecrets, f.Path):
		return refused(policy.Ungranted, action.Read, f.Path, "that is about the whole machine")
	case isProcOrDev(f.Path), a.plan.inScratch(f.Path):
		return granted
	}
	// Programs hold files such as cacert.pem, which a rule about every *.pem is not meant for.
	isProgram := a.plan.isProgram(f.Path)
	if isProgram && !a.plan.searched[path.Dir(f.Path)] && !a.plan.inWorkspace(f.Path) && !a.isRooted(f.Path) {
		return granted
	}
	v := a.ask(action.Read, f, false)
	if v.reach == policy.Ungranted && (isProgram || a.plan.isPublic(f.Path) || f.Mode.IsDir() && a.mayList(f.Path) || a.plan.mayUseShared(f.Path, f.Exists)) {
		return granted
	}
	return v
}

// mayList reports whether a folder that is not granted shows only the way to files that are.
func (a *access) mayList(dir string) bool {
	if a.plan.mounted(dir) < stage.ReadOnly { // it would seem empty
		return a.plan.leadsToMount(dir)
	}
	return scratch.IsShared(dir) || slices.Contains(a.outline.Workspaces, dir) ||
		leadsTo(a.outline.Grants[action.Read], dir)
}

// leadsTo reports whether a folder could hold a match of some pattern.
func leadsTo(patterns []paths.Pattern, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern paths.Pattern) bool { return pattern.Enters(dir) }) ||
		slices.ContainsFunc(roots(patterns), func(root string) bool { return paths.Within(root, dir) })
}

// write is for any change to a file or to its name.
func (a *access) write(f supervisor.File) verdict {
	// In the first, only devices can be written.
	if isProcOrDev(f.Path) || a.plan.inScratch(f.Path) && !slices.Contains(a.plan.Own, f.Path) {
		return granted
	}
	return a.writeUnder(f, false)
}

func (a *access) writeUnder(f supervisor.File, unprotected bool) verdict {
	if a.isHostsOwn(f.Path) {
		return refused(policy.Forbidden, action.Write, f.Path, "Claude Code keeps its own files under that name; use its scratchpad, or another name in /tmp")
	}
	v := a.ask(action.Write, f, unprotected)
	if isShown := a.plan.mounted(f.Path) == stage.Writable; !isShown && v.granted() { // it would not be kept
		return refused(policy.Ungranted, action.Write, f.Path, "the sandbox was started without that folder")
	} else if !isShown {
		return v
	}
	if v.reach == policy.Ungranted && (a.plan.mayUseShared(f.Path, f.Exists) || f.Mode.IsDir() && !f.Exists && leadsTo(a.outline.Grants[action.Write], f.Path)) {
		return granted
	}
	return v
}
