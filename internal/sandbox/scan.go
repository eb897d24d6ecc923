package sandbox

import (
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// view is what the mounts so far make of a folder's entries.
type view struct {
	// read and write say how the host's files are shown. With neither, they are not.
	read, write bool
	// underRead says that a folder above is readable, so that nothing here can be write-only.
	underRead, private, program bool
	// like holds the answers for the entries whose names no rule picks. It is nil for any other.
	like *likeness
}

func (v view) shown() bool { return v.read || v.write }

// access returns what the rules give a file, or the names that a folder may come to hold.
func (p *Plan) access(name string, folder bool, in view) (read, write bool) {
	var reach reaches
	switch {
	case in.like == nil:
		reach = p.judge(name, folder)
	case folder:
		reach = in.like.folder
	default:
		reach = in.like.file
	}
	if reach[action.Read] == policy.Forbidden { // or it could be renamed, and read next time
		return false, false
	}
	read = reach[action.Read] == policy.Granted || in.program
	return read, reach[action.Write] == policy.Granted && (read || !in.underRead)
}

// entry returns the mounts for a path and all below it: one wherever the rules differ from the view.
func (p *Plan) entry(name string, kind fs.FileMode, m *mark, in view) []stage.Mount {
	in.program = m.program || in.program && !m.project
	// Python would run what is there in place of the source that was published.
	if in.shown() && !in.write && path.Base(name) == "__pycache__" && slices.ContainsFunc(p.outline.Skills, func(dir string) bool { return paths.Within(name, dir) }) {
		return []stage.Mount{{Kind: stage.Hidden, Path: name}}
	} else if kind.IsDir() {
		return p.folder(name, m, in, false)
	}
	read, write := p.access(name, false, in)
	switch isLink := kind&fs.ModeSymlink != 0; {
	case isLink && !in.shown():
		if target, err := os.Readlink(name); err == nil && (m.link || read) {
			return []stage.Mount{{Kind: stage.Link, Path: name, Target: target}}
		}
		return nil
	case isLink && in.write && slices.Contains(hostFolders, path.Base(name)):
		write = false
	case !isLink && !kind.IsRegular(): // a socket, a pipe or a device leads outside
		read, write = false, false
	}
	switch {
	case read == in.read && write == in.write:
		return nil
	case read || write:
		return []stage.Mount{{Kind: stage.Bind, Path: name, Read: read, Write: write}}
	}
	return []stage.Mount{{Kind: stage.Hidden, Path: name}}
}

// folder is entry for a folder, which may be missing and yet to be made.
func (p *Plan) folder(name string, m *mark, in view, missing bool) []stage.Mount {
	next := view{underRead: in.underRead, program: in.program}
	if in.like != nil {
		next.like = in.like.below
	} else {
		next.like = new(likeness)
	}
	if name != "/run" && name != "/dev" && name != "/sys" && name != "/dev/shm" {
		next.read, next.write = p.access(name, true, in)
	}
	own := stage.Mount{Kind: stage.Bind, Path: name}
	if missing || (m.reserved || m.make != stage.Nothing) && p.inWorkspace(path.Dir(name)) && isPlaceholder(name) {
		own.Make = stage.Folder
	}
	next.write = next.write && (missing || !p.sealed(name, m))
	own.Read, own.Write, next.underRead = next.read, next.write, in.underRead || next.read
	changed := next.read != in.read || next.write != in.write
	switch isProject := m.project && m.granted; {
	case next.shown():
	case m.private && !isProject:
		own.Kind, own.Write, next.private, changed = stage.Private, true, true, true
	case in.shown(), m.private, in.private && m.granted:
		own.Kind, changed = stage.Empty, true // a write that would be lost fails
	default:
		next.private = in.private
	}
	below := p.children(name, m, next, missing)
	switch {
	case own.Make == stage.Folder && m.reserved && in.write && !own.Write && below == nil: // another sandbox's placeholder
		own = stage.Mount{Kind: stage.Reserved, Path: name, Make: stage.Folder}
	case own.Kind == stage.Empty && below == nil && in.shown() && !m.granted:
		own.Kind = stage.Hidden
	case changed:
	case in.write && (below != nil || missing):
		own = stage.Mount{Kind: stage.Pin, Path: name, Make: own.Make}
	case !in.shown() && below == nil && (name == p.Dir || m.project && m.granted):
		own.Kind = stage.Empty
	default:
		return below
	}
	return append([]stage.Mount{own}, below...)
}

// isPlaceholder reports whether a folder is empty, and has the mark of one that another
// sandbox made, or has just been removed by that sandbox.
func isPlaceholder(dir string) bool {
	if info, err := os.Lstat(dir); err != nil || info.Mode()&fs.ModeSticky == 0 {
		return os.IsNotExist(err)
	}
	entries, err := os.ReadDir(dir)
	return os.IsNotExist(err) || err == nil && len(entries) == 0
}

// sealed reports whether a writable folder must take no new names, since a protected one is missing.
func (p *Plan) sealed(dir string, m *mark) bool {
	if slices.Contains(hostFolders, path.Base(dir)) && m.reserved {
		return true
	}
	if dir != p.home && p.inWorkspace(dir) && !p.inWorkspace(p.home) {
		return false
	}
	for base, child := range m.children {
		if _, exists := p.look(path.Join(dir, base)); !exists && p.guards(path.Join(dir, base), child) && !slices.Contains(p.outline.Workspaces, dir) {
			return true
		}
	}
	return dir == p.home
}

// guards reports whether a path that may not be created is at or below a mark.
func (p *Plan) guards(name string, m *mark) bool {
	if reach, _ := p.rules.Path(action.Write, name); m.reserved && (reach == policy.Forbidden || slices.Contains(hostFolders, path.Base(name))) {
		return true
	}
	for base, child := range m.children {
		if child.refused && p.guards(path.Join(name, base), child) {
			return true
		}
	}
	return false
}

// missing returns the mounts for a marked path that does not exist: a placeholder
// where it may not be created, and the thing itself where only it may be.
func (p *Plan) missing(name string, m *mark, in view) []stage.Mount {
	switch {
	case in.write && m.reserved && p.guards(name, &mark{reserved: true}):
		return []stage.Mount{{Kind: stage.Reserved, Path: name, Make: stage.Folder}}
	case in.write && m.refused && p.guards(name, m):
		return p.folder(name, m, in, true)
	case m.private && !in.shown():
		return []stage.Mount{{Kind: stage.Private, Path: name, Write: true}}
	case in.write || !m.granted:
		return nil
	}
	if read, write := p.access(name, m.make != stage.File, in); write && m.make == stage.File {
		return []stage.Mount{{Kind: stage.Bind, Path: name, Make: stage.File, Read: read, Write: true}}
	} else if write && m.make == stage.Folder {
		return p.folder(name, m, in, true)
	}
	if below := p.children(name, m, in, true); below != nil {
		return append([]stage.Mount{{Kind: stage.Rule, Path: name, Make: stage.Folder}}, below...)
	}
	return nil
}
