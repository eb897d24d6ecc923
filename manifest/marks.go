package manifest

import (
	"runtime"
	"slices"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
)

// withoutMarks drops the changes that are only installers' marks. It reads a file again only if that differs from its pin.
func (f *folder) withoutMarks(m *Manifest, list []Change) []Change {
	if len(list) == 0 {
		return nil
	}
	// An installer that drops the executable bit drops every one. A plugin's hooks run outside the guard.
	lostBits := !slices.ContainsFunc(m.Files, func(file File) bool { return file.Executable }) && (m.Origin == nil || m.Origin.Plugin == "")
	list = slices.DeleteFunc(list, func(c Change) bool {
		want := f.pinned[c.Path]
		if c.Kind == Missing {
			return want.Mark && marks.MayBeAdded(c.Path)
		}
		i, _ := f.search(c.Path)
		found := f.members[i]
		if (c.Kind == Added || want.Mark) && f.isMark(found) {
			return true
		}
		return c.Kind == Changed && f.isMarked(found, want, lostBits)
	})
	if len(list) == 0 {
		return nil
	}
	return list
}

// isMark reports whether a member is a file that some tool has added.
func (f *folder) isMark(m member) bool {
	if m.fault != nil || !marks.MayBeAdded(m.path) {
		return false
	}
	data, err := limits.ReadFile(f.root.OpenFile, m.path, marks.MaxSize)
	return err == nil && marks.IsAdded(m.path, data, marks.ReaderIn(f.root.Name()))
}

// isMarked reports whether a member is a pinned file that some tool has rewritten, or given another mode.
func (f *folder) isMarked(m member, want File, lostBits bool) bool {
	if m.fault != nil {
		return false
	}
	gainedBit := m.executable() && !want.Executable && runtime.GOOS != "windows"
	if m.info.Size() > marks.MaxSize {
		want.Executable = m.executable()
		return !gainedBit && f.matches(m, want)
	}
	data, err := limits.ReadFile(f.root.OpenFile, m.path, marks.MaxSize)
	return err == nil && marks.Same(m.path, data, want.SHA256, want.Gist) && (!gainedBit || lostBits && marks.MayBeMadeExecutable(m.path, data))
}

// noteMarks records what a comparison needs to know of the pinned files, which it will not have.
func (f *folder) noteMarks(files []File, contents []Content) {
	for i, c := range contents {
		files[i].Gist, files[i].Mark = marks.Gist(c.Path, c.Data), marks.IsAdded(c.Path, c.Data, marks.ReaderIn(f.root.Name()))
	}
}
