package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
)

// generatedFolders names the folder that an installer fills beside each file.
var generatedFolders = map[string]string{"package.json": "node_modules", "Pipfile": ".venv", "pyproject.toml": ".venv", "requirements.txt": ".venv"}

// generatedBy returns the generated folder that a pinned file implies, or "".
func generatedBy(file string) string {
	dir, name := path.Split(file)
	if folder, ok := generatedFolders[name]; ok {
		return dir + folder
	}
	return ""
}

// isNestedGit reports whether a path is a .git below the top. An adopted skill lists those among its
// generated folders: git rewrites them all the time, but one that appears later is a change.
func isNestedGit(p string) bool { return strings.HasSuffix(p, "/.git") }

// neverPacked reports whether a name is that of a tool's own clutter.
func neverPacked(name string) bool {
	name = filename.Fold(name)
	return name == ".git" || name == "git~1" || name == "__pycache__" || name == ".ds_store" || name == "thumbs.db"
}

// checkPath refuses a path that is unsafe to unpack or to print.
func checkPath(p string) error {
	switch {
	case len(p) > limits.MaxPathSize || strings.Count(p, "/") >= limits.MaxNesting:
		return fmt.Errorf("the path is past the limit of %d bytes or %d levels", limits.MaxPathSize, limits.MaxNesting)
	case !fs.ValidPath(p) || len(p) > 1 && p[1] == ':':
		return errors.New("not a clean relative path in UTF-8")
	case strings.ContainsFunc(p, func(c rune) bool {
		return c < ' ' || c == '\\' || c > '~' && unicode.In(c, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}):
		return errors.New("a name cannot hold a backslash, or a control or direction-changing character")
	}
	for name := range strings.SplitSeq(p, "/") {
		if filename.Fold(name) == "" || neverPacked(name) {
			return fmt.Errorf("a skill cannot hold the name %q", name)
		}
	}
	return nil
}

// pathSet holds paths that can all exist at once on any file system.
type pathSet map[foldedName]pathEntry

type foldedName struct{ dir, name string }

type pathEntry struct {
	path string
	leaf bool
}

func (s pathSet) add(p string) error {
	if err := checkPath(p); err != nil {
		return err
	}
	dir := ""
	for name := range strings.SplitSeq(p, "/") {
		entry := pathEntry{path: p[:len(dir)+len(name)]}
		entry.leaf = entry.path == p
		key := foldedName{dir, filename.Fold(name)}
		other, taken := s[key]
		if taken && other.path != entry.path {
			return fmt.Errorf("%q and %q are one name on macOS or Windows", other.path, entry.path)
		}
		if taken && (other.leaf || entry.leaf) {
			return fmt.Errorf("%q is listed twice, or as both a file and a folder", entry.path)
		}
		s[key] = entry
		dir = p[:min(len(p), len(entry.path)+1)]
	}
	return nil
}

// checkFiles checks the files and the generated folders, which are sorted.
func (m *Manifest) checkFiles() error {
	if len(m.Files) > limits.MaxFiles {
		return fmt.Errorf("it lists more than %d files", limits.MaxFiles)
	}
	isPlugin := m.Origin != nil && m.Origin.Plugin != ""
	if !isPlugin && !slices.ContainsFunc(m.Files, func(f File) bool { return filename.IsSkillFile(f.Path) }) {
		return errors.New("it lists no " + filename.SkillFile)
	}
	paths, implied, room := pathSet{}, map[string]bool{}, m.Archive.Size
	for _, f := range m.Files {
		if err := paths.add(f.Path); err != nil {
			return fmt.Errorf("file %.200q: %w", f.Path, err)
		}
		if f.Size < 0 || f.Size > room || f.SHA256.IsZero() {
			return fmt.Errorf("file %q has no hash, or a size that does not fit the archive", f.Path)
		}
		if m.Origin == nil && (f.Mark || !f.Gist.IsZero()) {
			return fmt.Errorf("file %q has a gist or a mark, which schema %d lacks", f.Path, schema)
		}
		room -= f.Size
		implied[generatedBy(f.Path)] = true
	}
	for _, dir := range m.Generated {
		if m.Origin != nil && isNestedGit(dir) && checkPath(strings.TrimSuffix(dir, "/.git")) == nil {
			continue
		}
		if err := paths.add(dir); err != nil {
			return fmt.Errorf("generated folder %.200q: %w", dir, err)
		}
		if !implied[dir] {
			return fmt.Errorf("no listed file generates the folder %q", dir)
		}
	}
	return nil
}
