package sandbox

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// reaches are the rules' answers, by kind of action.
type reaches [action.Net]policy.Reach

// likeness is what the rules say of names that they cannot tell apart, as nearly all are.
// Folders with such names share the one below, so a large tree takes few decisions.
type likeness struct {
	once         sync.Once
	file, folder reaches
	below        *likeness
}

func (p *Plan) judge(name string, folder bool) (reach reaches) {
	for _, kind := range []action.Kind{action.Read, action.Write} {
		if folder {
			reach[kind] = p.rules.Folder(kind, name)
		} else {
			reach[kind], _ = p.rules.Path(kind, name)
		}
	}
	return reach
}

// stamp tells a file from any other, and from itself after a change.
type stamp struct {
	Device, Number   uint64
	Written, Changed int64
}

// listing is a writable folder as it was planned. The stamp is zero if it might not show a change.
type listing struct {
	stamp   stamp
	folders []string
}

// lists reports whether each of a folder's entries must be judged.
func (p *Plan) lists(dir string, m *mark, in view) bool {
	switch {
	case paths.Within(dir, "/sys"), dir == "/dev", dir == "/dev/shm", dir == "/run", strings.HasSuffix(dir, "/.git/objects"):
		return false
	case in.program && in.shown() && !in.write && !p.inWorkspace(dir):
		return m.listed || enters(p.outline.Refused, dir)
	}
	return in.shown() || (p.inWorkspace(dir) || enters(p.outline.Grants, dir)) && (!p.rules.Screens(dir) || enters(p.outline.Allowed, dir))
}

// child is an entry of a folder that may need a mount.
type child struct {
	name string
	kind fs.FileMode
	mark *mark
	like *likeness
}

// unmarked is the mark of whatever has none. It is never changed.
var unmarked = &mark{}

// list returns a folder's entries, less those with a mark, and the ordinary files that
// the view is right for. It is not ok if the folder must be hidden instead.
func (p *Plan) list(dir string, marks map[string]*mark, in view) (found []child, ok bool) {
	var folders []string
	var entries int64
	stamp, err := readFolder(dir, func(base string, kind fs.FileMode) {
		if entries++; kind.IsDir() {
			folders = append(folders, base)
		}
		switch m := marks[base]; {
		case m != nil && (m.visit || in.shown()):
		case m != nil || p.outline.Picks(base):
			found = append(found, child{base, kind, cmp.Or(m, unmarked), nil})
		default:
			in.like.once.Do(func() {
				name := path.Join(dir, base)
				in.like.file, in.like.folder, in.like.below = p.judge(name, false), p.judge(name, true), new(likeness)
			})
			if read, write := p.access("", false, in); !kind.IsRegular() || read != in.read || write != in.write {
				found = append(found, child{base, kind, unmarked, in.like})
			}
		}
	})
	if in.write {
		p.listed.Store(dir, &listing{stamp, folders})
	}
	return found, p.entries.Add(entries) <= maxEntries && (err == nil || !in.shown() || os.IsNotExist(err))
}

func (p *Plan) children(dir string, m *mark, in view, missing bool) (mounts []stage.Mount) {
	marks := m.children
	if in.write && path.Base(dir) == ".git" && marks["hooks"] == nil {
		marks = map[string]*mark{"hooks": {refused: true, reserved: true}}
		maps.Copy(marks, m.children)
	}
	var children []child
	if ok := false; !missing && p.lists(dir, m, in) {
		if children, ok = p.list(dir, marks, in); !ok {
			return []stage.Mount{{Kind: stage.Hidden, Path: dir}}
		}
	}
	in.like = nil
	for _, base := range slices.Sorted(maps.Keys(marks)) {
		if m, name := marks[base], path.Join(dir, base); !m.visit && !in.shown() {
			continue
		} else if kind, exists := p.look(name); exists {
			children = append(children, child{name: base, kind: kind, mark: m})
		} else {
			mounts = append(mounts, p.missing(name, m, in)...)
		}
	}
	slices.SortFunc(children, func(a, b child) int { return strings.Compare(a.name, b.name) })
	found := make([][]stage.Mount, len(children))
	var work sync.WaitGroup
	for i, c := range children {
		name, in := strings.TrimSuffix(dir, "/")+"/"+c.name, in
		in.like = c.like
		if visit := func() { found[i] = p.entry(name, c.kind, c.mark, in) }; !c.kind.IsDir() {
			visit()
		} else if name != "/proc" {
			p.workers.spread(&work, visit)
		}
	}
	work.Wait()
	return append(mounts, slices.Concat(found...)...)
}

// workers holds a token for each that is busy.
type workers chan struct{}

func newWorkers() workers { return make(workers, min(2*runtime.GOMAXPROCS(0), 16)) }

// spread does a job in the background if a worker is free, and else at once.
func (w workers) spread(work *sync.WaitGroup, job func()) {
	select {
	case w <- struct{}{}:
		work.Go(func() { job(); <-w })
	default:
		job()
	}
}
