package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
)

// sweep sets aside the forbidden files that have appeared in writable folders. No
// mount can stand at a name that matches anywhere, before it exists.
//
// Its exported fields go to [Sweep] as a gob. Both ends are the same program, so
// there is no version.
type sweep struct {
	Protections policy.Protections
	Mounts      []stage.Mount
	// Guarded are the files that the command cannot change, by which one that its owner has moved is known.
	Guarded []stamp
	// Scratch is a folder of the sandbox's on the host, or empty.
	Scratch string

	rules   *policy.Confinement
	listed  *sync.Map
	known   map[string]bool
	workers workers
	mu      sync.Mutex
	found   []policy.Decision
}

// newSweep returns nil if the command can write to none of the host's files.
func newSweep(p *Plan) *sweep {
	if !slices.ContainsFunc(p.Mounts, func(m stage.Mount) bool { return m.Kind == stage.Bind && m.Write }) {
		return nil
	}
	s := &sweep{Protections: p.rules.Protections(), Mounts: p.Mounts, listed: &p.listed}
	for _, m := range p.Mounts {
		if m.Kind == stage.Hidden || m.Kind == stage.Bind && !m.Write {
			if stamp, _, err := stampOf(m.Path); err == nil {
				s.Guarded = append(s.Guarded, stamp)
			}
		}
	}
	return s
}

// Sweep clears up after a sandbox whose process was killed, and returns the files that
// it refused. The input is what [Command.Heir] is given. It applies the built-in
// protections alone.
func Sweep(input io.Reader) (refused []policy.Decision, err error) {
	s := &sweep{listed: new(sync.Map)}
	if err := gob.NewDecoder(input).Decode(s); err != nil {
		return nil, fmt.Errorf("reading what to sweep: %w", err)
	}
	if s.rules, err = s.Protections.Confine(); err != nil {
		return nil, err
	}
	stage.Clear(s.Mounts)
	err = errors.Join(s.run(), os.RemoveAll(s.Scratch))
	return s.refused(), err
}

func (s *sweep) run() (err error) {
	s.known, s.workers = map[string]bool{}, newWorkers()
	for _, m := range s.Mounts {
		s.known[m.Path] = m.Kind != stage.Pin
	}
	for _, m := range s.Mounts {
		if m.Kind == stage.Bind && m.Write && !slices.Contains(s.Mounts, stage.Mount{Kind: stage.Hidden, Path: m.Path}) {
			err = errors.Join(err, s.folder(m.Path))
		}
	}
	return err
}

func (s *sweep) folder(dir string) error {
	now, mode, err := stampOf(dir)
	if err != nil || mode&syscall.S_IFMT != syscall.S_IFDIR || strings.HasSuffix(dir, "/.git/objects") {
		return unlessGone(err)
	}
	if mode&0o700 != 0o700 && syscall.Chmod(dir, mode|0o700) == nil { // or it could hide what it holds
		defer syscall.Chmod(dir, mode) //nolint:errcheck // the same call has just worked
	}
	var folders []string
	if before, ok := s.listed.Load(dir); ok && before.(*listing).stamp == now {
		folders = before.(*listing).folders
	} else {
		folders, err = s.files(dir)
	}
	failures := make([]error, len(folders))
	var work sync.WaitGroup
	for i, base := range folders {
		if name := dir + "/" + base; !s.known[name] {
			s.workers.spread(&work, func() { failures[i] = s.folder(name) })
		}
	}
	work.Wait()
	return errors.Join(err, errors.Join(failures...))
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// files sweeps those of one folder, and returns the folders in it.
func (s *sweep) files(dir string) (folders []string, err error) {
	var failed error
	_, err = readFolder(dir, func(base string, kind fs.FileMode) {
		if kind.IsDir() {
			folders = append(folders, base)
		} else if name := dir + "/" + base; !s.known[name] {
			failed = errors.Join(failed, s.file(name, kind))
		}
	})
	return folders, errors.Join(unlessGone(err), failed)
}

func (s *sweep) file(name string, kind fs.FileMode) error {
	reach, ruling := s.rules.Path(action.Write, name)
	if kind == fs.ModeSymlink && reach != policy.Forbidden && slices.Contains(hostFolders, path.Base(name)) {
		reach, ruling = s.rules.Path(action.Write, name+"/.mcp.json")
	}
	if reach != policy.Forbidden || s.isSetAside(name) || s.wasGuarded(name) {
		return nil
	}
	switch mayStay := kind.IsRegular() && s.rules.OnlyProtected(name); {
	case mayStay && s.madeByGit(name):
	case mayStay && ruling.Rule == "protect-dotenv" && onlySettings(name):
		s.refuse(name, *ruling, "it appeared while the command ran, and stays, as it may be yours and runs nothing")
	default:
		return s.setAside(name, *ruling)
	}
	return nil
}

// wasGuarded reports whether a file, or a folder above it, is one of those. The time
// tells it from a new file that was given a deleted one's number.
func (s *sweep) wasGuarded(name string) bool {
	for ; name != "/" && !s.known[name]; name = path.Dir(name) {
		if now, _, err := stampOf(name); err == nil && slices.ContainsFunc(s.Guarded, func(old stamp) bool {
			now.Changed = old.Changed // a move changes that
			return now == old
		}) {
			return true
		}
	}
	return false
}

// setAside moves a file to a name that nothing loads, and that no call may read. One in a
// protected folder leaves that.
func (s *sweep) setAside(name string, ruling policy.Ruling) error {
	dir := path.Dir(name)
	for dir != "/" && s.rules.Folder(action.Write, dir) == policy.Forbidden {
		dir = path.Dir(dir)
	}
	file, err := os.CreateTemp(dir, fmt.Sprintf("_%.50s.*.refused", path.Base(name)))
	if err == nil {
		err = errors.Join(file.Close(), os.Rename(name, file.Name()))
	}
	if err != nil {
		s.refuse(name, ruling, "it appeared while the command ran")
		return fmt.Errorf("%s is forbidden, and could not be set aside; remove it: %w", name, err)
	}
	s.refuse(name, ruling, "it appeared while the command ran, and is now "+file.Name()+"; if it is yours, move it back")
	return nil
}

// isSetAside reports whether a file is where a sweep, perhaps another sandbox's, would put it.
func (s *sweep) isSetAside(name string) bool {
	named, _ := path.Match("_*.refused", path.Base(name)) // the pattern is well formed
	return named && s.rules.Folder(action.Write, path.Dir(name)) != policy.Forbidden
}

func (s *sweep) refuse(name string, ruling policy.Ruling, outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ruling.Why += "; " + outcome
	s.found = append(s.found, policy.Decision{Ruling: &ruling, Tool: action.Write.String(), Kind: action.Write, Resource: name})
}

// refused returns one decision for each file, in order of path.
func (s *sweep) refused() []policy.Decision {
	slices.SortStableFunc(s.found, func(a, b policy.Decision) int { return strings.Compare(a.Resource, b.Resource) })
	return slices.CompactFunc(s.found, func(a, b policy.Decision) bool { return a.Resource == b.Resource })
}
