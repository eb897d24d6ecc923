package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// Content is one file of a skill, with its bytes.
type Content struct {
	// Path is relative, with forward slashes.
	Path       string
	Data       []byte
	Executable bool
	// Fault, if set, says why there is no Data, as for a link that leaves the folder.
	Fault error
}

// Contents reads the files that [Skill.Pack] would take, in order of path,
// though the skill be undeclared or hold what may not be published.
func (s *Skill) Contents() ([]Content, error) { return s.contents(false) }

// WithIgnored adds, to what [Skill.Contents] gave, the files that git's rules leave
// out. An agent can run those too, and in a stranger's folder the rules are the
// stranger's. If they cannot be read, a .gitignore has a Fault.
func (s *Skill) WithIgnored(packed []Content) []Content {
	i := slices.IndexFunc(packed, func(c Content) bool { return path.Base(c.Path) == ignoreFile })
	if i < 0 && !s.hasGitIgnored() {
		return packed
	}
	all, err := s.contents(true)
	if err != nil {
		all = slices.Clone(packed)
		if i < 0 {
			all, i = slices.Insert(all, 0, Content{Path: ignoreFile}), 0
		}
		all[i].Data, all[i].Fault = nil, fmt.Errorf("what it leaves out is too much, or closed to this user; verify a copy without that (%w)", err)
	}
	return slices.DeleteFunc(all, func(c Content) bool { return slices.ContainsFunc(strings.Split(c.Path, "/"), neverPacked) })
}

// hasGitIgnored reports whether rules from outside the folder may leave anything out.
func (s *Skill) hasGitIgnored() bool {
	f, err := openFolder(s.Dir, filepath.Dir(s.File), nil, false)
	if err != nil {
		return true
	}
	defer f.root.Close()
	return f.gitIgnored > 0
}

func (s *Skill) contents(whole bool) ([]Content, error) {
	f, err := openFolder(s.Dir, filepath.Dir(s.File), nil, whole)
	if err != nil {
		return nil, err
	}
	defer f.root.Close()
	var size int64
	for _, m := range f.members {
		size += min(m.info.Size(), limits.MaxArchiveSize+1)
	}
	if len(f.members) > limits.MaxFiles || size > limits.MaxArchiveSize {
		return nil, f.problem("", fmt.Errorf("it is past the limit of %d files or %d MiB", limits.MaxFiles, limits.MaxArchiveSize>>20))
	}
	contents := make([]Content, len(f.members))
	err = f.each(func(i int, m member) error {
		contents[i] = Content{Path: m.path, Executable: m.executable(), Fault: m.fault}
		if m.fault != nil {
			return nil
		}
		contents[i].Data = make([]byte, m.info.Size())
		if err := f.readInto(contents[i].Data, m.path); err != nil {
			return f.problem(m.path, err)
		}
		return nil
	})
	return contents, err
}

// VersionIn returns the [Skill.Version] of the SKILL.md among a skill's files, or "" if that cannot be read.
func VersionIn(files []Content) string {
	i := slices.IndexFunc(files, func(c Content) bool { return filename.IsSkillFile(c.Path) })
	if i < 0 || len(files[i].Data) > limits.MaxSkillFileSize {
		return ""
	}
	skill, err := parse(filename.SkillFile, files[i].Data)
	if err != nil {
		return ""
	}
	return skill.Version
}

// Unpack returns the files of the very archive that m names, and of no other.
// Their paths are m's, and so cannot leave a folder.
func (m *Manifest) Unpack(archive []byte) ([]Content, error) {
	changes, err := m.CompareArchive(archive)
	if err != nil {
		return nil, err
	}
	if len(changes) > 0 {
		return nil, fmt.Errorf("%w: the archive's %q is %s", storage.ErrTampered, changes[0].Path, changes[0].Kind)
	}
	entries, err := readTar(archive)
	contents := make([]Content, len(entries))
	for i, e := range entries {
		contents[i] = e.Content
	}
	return contents, err
}
