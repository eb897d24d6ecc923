package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
)

const (
	// maxMoved is how many files a folder may hold to be renamed.
	maxMoved = 2_000_000
	// maxOpened is how many opened files are remembered. Past it, any change of the rules stops the command.
	maxOpened = 1_000_000
)

// judge decides on the file operations of one command, for its supervisor.
type judge struct {
	refusals refusals

	// changing is shared by the judgements under way, and guards access.
	changing sync.RWMutex
	access   *access

	noting sync.Mutex
	opened map[use]bool
	// changedFiles holds the paths that were not what the repository has for them.
	changedFiles sync.Map
}

// use is a file that the command may still have open.
type use struct {
	kind action.Kind
	file supervisor.File
}

func newJudge(plan *Plan) *judge {
	return &judge{access: newAccess(plan, plan.rules), opened: map[use]bool{}, refusals: refusals{report: plan.command.Refused}}
}

// Allow implements [supervisor.Judge].
func (j *judge) Allow(r *supervisor.Request) error {
	j.changing.RLock()
	defer j.changing.RUnlock()
	a := j.access
	if r.Op == supervisor.Read && a.plan.isStale(r.File) {
		return syscall.ENOENT
	}
	if r.Absent || r.Op == supervisor.Enter {
		return j.allowUnseen(r)
	}
	if r.Op == supervisor.Link && !a.write(r.File).granted() && a.read(r.File).granted() {
		return syscall.EXDEV // on which programs copy the file instead
	}
	v := j.decide(r)
	switch {
	case v.granted():
		j.note(r)
		a.noteUse(r)
		return nil
	case r.Probe, v.kind == action.Write && a.plan.isOptional(v.path):
	default:
		j.refusals.add(v, a)
		// Git only warns of a file that it cannot replace, and would then commit the old one over the new.
		r.Stop = r.Op == supervisor.Remove && r.IsBy("git") && isInIndex(r.Path)
	}
	return syscall.EACCES
}

// allowUnseen judges a path that the sandbox lacks. If it is only out of sight, a change must not fail as
// if it were missing: after `cd ../other`, `rm -rf build` would else seem to have worked. A read does, since
// tools look for many settings that they do without, but the refusal is reported all the same.
func (j *judge) allowUnseen(r *supervisor.Request) error {
	a, outside := j.access, r.Path
	if r.Op == supervisor.Create {
		outside = path.Dir(r.Path)
	}
	if a.plan.mounted(r.Path) >= stage.ReadOnly || isProcOrDev(r.Path) {
		return syscall.ENOENT
	}
	info, err := os.Stat(outside)
	switch {
	case err != nil:
	case r.Op == supervisor.Enter && info.IsDir():
		return nil
	case r.Op == supervisor.Read && !a.plan.isTriedUnasked(r.Path):
		if v := a.ask(action.Read, supervisor.File{Path: r.Path, Mode: info.Mode(), Exists: true}, false); !v.granted() {
			j.refusals.add(v, a)
		}
	case r.Op == supervisor.Create, r.Op == supervisor.Remove:
		if v := a.write(r.File); !v.granted() && !a.plan.isOptional(r.Path) {
			j.refusals.add(v, a)
		}
		return syscall.EACCES
	}
	return syscall.ENOENT
}

func (j *judge) decide(r *supervisor.Request) verdict {
	a := j.access
	switch r.Op {
	case supervisor.Read:
		v := a.read(r.File)
		if !v.granted() && (r.IsBy("git") || a.isProjectSettings(r.File)) && j.isTracked(r.File) {
			return granted
		}
		return v
	case supervisor.Rename, supervisor.Link:
		return a.move(r)
	case supervisor.Touch, supervisor.Chmod:
		if isProcOrDev(r.Path) { // a descriptor of the user's terminal has such a path too
			return refused(policy.Ungranted, action.Read, r.Path, "a device cannot be changed")
		}
	case supervisor.Write:
		if r.Probe && a.mayCreateIn(r.File) {
			return granted
		}
	}
	return a.change(r)
}

// mayCreateIn reports whether a file is a folder in which the command may make some name.
func (a *access) mayCreateIn(f supervisor.File) bool {
	return f.Mode.IsDir() && (leadsTo(a.outline.Grants[action.Write], f.Path) || a.write(supervisor.File{Path: path.Join(f.Path, "\x00")}).granted())
}

// change judges an operation on one name.
func (a *access) change(r *supervisor.Request) verdict {
	if v := a.checkGitChange(r); !v.granted() {
		return v
	}
	v := a.write(r.File)
	if v.reach == policy.Forbidden && a.writeUnder(r.File, true).granted() && (a.isGitsOwnWork(r) || a.isPackagesOwnFile(r)) {
		return granted
	}
	return v
}

// move judges a rename or a link. A folder takes all that it holds along.
func (a *access) move(r *supervisor.Request) verdict {
	if r.Op == supervisor.Rename && a.replacesGitConfig(r) {
		return a.write(r.File)
	}
	// A hard link is a second way to write a file, so it needs more than the right to remove a name.
	if r.Op == supervisor.Link {
		if v := a.write(r.File); !v.granted() {
			return v
		}
	}
	// What it replaces is judged as well: that may be someone else's temporary file.
	if r.To.Exists {
		if v := a.change(&supervisor.Request{Op: supervisor.Rename, File: r.To, IsBy: r.IsBy}); !v.granted() {
			return v
		}
	}
	v := a.moveOne(r, r.File, r.To)
	if !v.granted() || !r.File.Mode.IsDir() || a.plan.inScratch(r.Path) && a.plan.inScratch(r.To.Path) {
		return v
	}
	count := 0
	err := filepath.WalkDir(r.Path, func(name string, entry fs.DirEntry, err error) error {
		count++
		if err != nil || name == r.Path {
			return err
		} else if count > maxMoved {
			return fmt.Errorf("it holds over %d files", maxMoved)
		}
		from := supervisor.File{Path: name, Mode: entry.Type(), Exists: true}
		if v = a.moveOne(r, from, supervisor.File{Path: r.To.Path + name[len(r.Path):]}); !v.granted() {
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return refused(policy.Ungranted, action.Write, r.Path, "a folder is renamed only once all in it is judged: "+err.Error())
	}
	return v
}

// moveOne judges the change of one path to another: that of the request, or of a file in its folder.
func (a *access) moveOne(r *supervisor.Request, from, to supervisor.File) verdict {
	to.Mode = from.Mode
	if v := a.change(&supervisor.Request{Op: supervisor.Remove, File: from}); !v.granted() {
		return v
	}
	v := a.change(&supervisor.Request{Op: supervisor.Rename, File: to, IsBy: r.IsBy})
	if carried := from.Path != r.Path; !v.granted() && (!carried || !a.movesWithRepository(from, to)) {
		return v
	}
	// The new name must not show what the old one hid.
	if v := a.read(from); !v.granted() && a.read(to).reach > v.reach {
		return v
	}
	return granted
}

// Changed implements [supervisor.Judge].
func (j *judge) Changed(name string, exists bool) {
	j.changing.RLock()
	defer j.changing.RUnlock()
	for _, folders := range j.access.plan.scratch {
		folders.Note(name, exists)
	}
}

// note remembers a file that the command has opened.
func (j *judge) note(r *supervisor.Request) {
	if r.Op == supervisor.Create && r.File.Mode&channelModes != 0 {
		j.access.plan.channels.Store(r.Path, true)
	}
	u := use{action.Write, supervisor.File{Path: r.Path, Mode: r.File.Mode.Type(), Exists: true}}
	if r.Op == supervisor.Read {
		u.kind = action.Read
	}
	if r.Op > supervisor.Create || r.Probe || u.file.Mode.IsDir() || j.access.plan.inScratch(r.Path) {
		return
	}
	j.noting.Lock()
	defer j.noting.Unlock()
	if len(j.opened) < maxOpened {
		j.opened[u] = true
	}
}

// applyRules puts new rules in force. It names something that they take from the command, if
// there is any: a file that it has opened, or a place that a rule names.
func (j *judge) applyRules(rules *policy.Confinement) (lost string) {
	j.changing.Lock()
	defer j.changing.Unlock()
	old, next := j.access, newAccess(j.access.plan, rules)
	j.access = next
	if len(j.opened) == maxOpened {
		return "keep the very many files that it has opened"
	}
	uses := slices.Collect(maps.Keys(j.opened))
	for _, root := range roots(slices.Concat(next.outline.Refused, slices.Concat(old.outline.Grants[:]...))) {
		file := supervisor.File{Path: root, Exists: true}
		uses = append(uses, use{action.Read, file}, use{action.Write, file})
	}
	for _, u := range uses {
		if u.kind == action.Read && old.read(u.file).granted() && !next.read(u.file).granted() {
			return fmt.Sprintf("use %q", u.file.Path)
		} else if u.kind == action.Write && old.write(u.file).granted() && !next.write(u.file).granted() {
			return fmt.Sprintf("write %q", u.file.Path)
		}
	}
	return ""
}
