package snapshot

import (
	"os"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/manifest"
)

// To see past an installer's rewriting of a file takes its gist, which an author's manifest does not
// hold. So a home that has had the files keeps the gists in gists/SHA256.json, by their archive's hash.
const gistsFormat = 1

func (s *Store) gistsPath(m *manifest.Manifest) string {
	return s.home.Path("gists", m.Archive.SHA256.String()+".json")
}

func readGists(path string) (files map[string]manifest.File, _ error) {
	err := durable.ReadJSON(path, gistsFormat, &files)
	return files, durable.IfDamaged(err, "delete it, and `clawguard verify` on the skill writes it again")
}

// LacksGists reports whether [Store.WriteGists] has anything to add to a manifest.
func (s *Store) LacksGists(m *manifest.Manifest) bool {
	if m.Origin != nil || len(m.Files) == 0 {
		return false
	}
	_, err := readGists(s.gistsPath(m))
	return err != nil
}

// WriteGists keeps the gists of a manifest's own files. It is only a cache: without it, a rewritten file counts as changed.
func (s *Store) WriteGists(m *manifest.Manifest, contents []manifest.Content) {
	if !s.LacksGists(m) {
		return
	}
	files := map[string]manifest.File{}
	for i, c := range contents {
		file := m.Files[i]
		file.Gist, file.Mark = marks.Gist(c.Path, c.Data), marks.IsAdded(c.Path, c.Data, marks.ReaderIn(""))
		if file != m.Files[i] {
			files[c.Path] = file
		}
	}
	_ = durable.WriteJSON(s.gistsPath(m), gistsFormat, files)
}

// withGists returns a copy of an author's manifest with the gists that the home has, or else m itself.
func (s *Store) withGists(m *manifest.Manifest) *manifest.Manifest {
	if m.Origin != nil {
		return m
	}
	known, err := readGists(s.gistsPath(m))
	if err != nil {
		return m
	}
	filled := *m
	filled.Files = slices.Clone(m.Files)
	for i, file := range m.Files {
		filled.Files[i].Gist, filled.Files[i].Mark = known[file.Path].Gist, known[file.Path].Mark
	}
	return &filled
}

// CompareCopy is [manifest.Manifest.CompareCopy], with the gists that the home has.
func (s *Store) CompareCopy(m *manifest.Manifest, dir string) ([]manifest.Change, error) {
	return s.withGists(m).CompareCopy(dir)
}

// Resembles reports whether the changes in a folder are all of the kinds that installers make, though
// not in a shape that can be trusted. A revoked skill is known even so. Where only a gist could
// tell a mark from an edit, and the home has none, the change counts as a mark.
func (s *Store) Resembles(m *manifest.Manifest, dir string, changes []manifest.Change) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()
	files, lacksGists := s.withGists(m).Files, s.LacksGists(m)
	isMark := func(c manifest.Change) bool {
		if marks.MayBeAdded(c.Path) && (c.Kind == manifest.Added || lacksGists) {
			return true
		} else if c.Kind != manifest.Changed {
			return false
		}
		data, err := limits.ReadFile(root.OpenFile, c.Path, marks.MaxSize)
		if err != nil {
			return false
		}
		want := files[slices.IndexFunc(files, func(file manifest.File) bool { return file.Path == c.Path })]
		return marks.Alike(c.Path, data, want.SHA256, want.Gist) || lacksGists && marks.IsByGh(c.Path, data) && !declaresOtherwise(dir, m)
	}
	return !slices.ContainsFunc(changes, func(c manifest.Change) bool { return !isMark(c) })
}

// declaresOtherwise reports whether the skill in a folder asks for other tools than a manifest, which no installer brings about.
func declaresOtherwise(dir string, m *manifest.Manifest) bool {
	read, err := manifest.Read(dir, m.SkillID)
	if err != nil {
		return false
	}
	return !slices.Equal(slices.Compact(slices.Sorted(slices.Values(read.Declaration.AllowedTools))), m.AllowedTools)
}
