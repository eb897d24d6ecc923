package manifest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

const foreverPublic = ", and published files are public for good"

var errChanged = errors.New("it changed while it was being read: try again")

// Package is a skill ready to be stored.
type Package struct {
	Manifest *Manifest
	// Bytes is the encoded manifest, and Hash its SHA-256.
	Bytes []byte
	Hash  storage.Hash
	// Archive is the tar file that the manifest names.
	Archive []byte
	// GitIgnored counts the files and folders that git's rules from outside the folder left out.
	GitIgnored int
}

// Pack pins the files of a skill that [Read] returned. It leaves out what git
// ignores, and refuses secrets and links that leave the folder, since what is stored
// is public for good. secretPaths are further patterns to refuse, at any depth, such
// as ".aws". Every error is a [*Problem].
func (s *Skill) Pack(secretPaths ...string) (*Package, error) {
	if !s.Declared {
		return nil, &Problem{File: s.File, cause: ErrUndeclared,
			Message: ErrUndeclared.Error() + ": run `clawguard init`, or add an `## Allowed Tools` section with one bullet for each tool"}
	}
	if !ValidLabel(s.ID) {
		return nil, &Problem{File: s.File,
			Message: fmt.Sprintf("neither the skill's name nor its folder's, %q, is a valid id: pass --name, and %s", s.ID, labelRule)}
	}
	f, err := openFolder(s.Dir, filepath.Dir(s.File), nil, false)
	if err != nil {
		return nil, err
	}
	defer f.root.Close()
	m, archive, err := s.pin(f, secretPaths)
	if err != nil {
		return nil, err
	}
	return f.encode(m, archive)
}

// pin returns the manifest and the archive of a folder's members.
func (s *Skill) pin(f *folder, secretPaths []string) (*Manifest, []byte, error) {
	files, archive, err := f.pack(secretPaths)
	if err != nil {
		return nil, nil, err
	}
	// The declaration must come from the very bytes that are pinned. A plugin has none.
	if !s.digest.IsZero() && !slices.ContainsFunc(files, func(f File) bool { return filename.IsSkillFile(f.Path) && f.SHA256 == s.digest }) {
		return nil, nil, fileProblem(s.File, errChanged)
	}
	return &Manifest{
		Schema:      schema,
		SkillID:     s.ID,
		Declaration: s.Declaration.canonical(),
		Generated:   slices.Sorted(maps.Keys(f.generated)),
		Files:       files,
		Archive:     storage.RefOf(archive),
	}, archive, nil
}

func (f *folder) encode(m *Manifest, archive []byte) (*Package, error) {
	data, err := m.Encode()
	if err != nil {
		return nil, fileProblem(f.shown, err)
	}
	return &Package{Manifest: m, Bytes: data, Hash: sha256.Sum256(data), Archive: archive, GitIgnored: f.gitIgnored}, nil
}

// pack lays out the archive, and then reads each file straight into its place.
// It refuses secrets, but in a whole copy only if it is given secretPaths.
func (f *folder) pack(secretPaths []string) ([]File, []byte, error) {
	if len(f.members) > limits.MaxFiles {
		return nil, nil, f.problem("", fmt.Errorf("%d files are more than the limit of %d: name what the skill does not need in %s", len(f.members), limits.MaxFiles, ignoreFile))
	}
	files, offsets := make([]File, len(f.members)), make([]int64, len(f.members))
	private := f.whole && len(secretPaths) == 0
	paths, size, secrets := pathSet{}, int64(0), filename.SecretsWith(secretPaths)
	for i, m := range f.members {
		files[i], offsets[i] = File{Path: m.path, Size: m.info.Size(), Executable: m.executable()}, size
		err := cmp.Or(m.fault, paths.add(m.path))
		if err == nil && !private {
			if secret := secrets.Check(m.path); secret != nil {
				err = fmt.Errorf("%w%s", secret, foreverPublic)
			}
		}
		if size += int64(len(tarHeader(files[i]))) + padded(min(files[i].Size, limits.MaxArchiveSize)); size+2*tarBlock > limits.MaxArchiveSize {
			err = fmt.Errorf("this file takes the skill past the limit of %d MiB", limits.MaxArchiveSize>>20)
		}
		if err != nil {
			return nil, nil, f.refusal(m.path, 0, err)
		}
	}

	archive := make([]byte, size+2*tarBlock)
	err := f.each(func(i int, m member) error {
		place := archive[offsets[i]:]
		data := place[copy(place, tarHeader(files[i])):][:files[i].Size]
		if err := f.readInto(data, m.path); err != nil {
			return f.problem(m.path, err)
		}
		if files[i].SHA256 = sha256.Sum256(data); private {
			return nil
		}
		if line := findPrivateKey(m.path, data); line > 0 {
			return f.refusal(m.path, line, errors.New("this is a private key"+foreverPublic))
		}
		return nil
	})
	return files, archive, err
}

func (f *folder) refusal(p string, line int, err error) *Problem {
	problem := f.problem(p, err)
	problem.Line = line
	if !filename.IsSkillFile(p) && !f.whole {
		problem.Message += "; remove the file, or name it in " + ignoreFile
	}
	return problem
}

// readInto fills data with a file that must be exactly that long.
func (f *folder) readInto(data []byte, p string) error {
	file, err := limits.OpenRegular(f.root.OpenFile, p)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.ReadFull(file, data)
	if extra, _ := file.Read(make([]byte, 1)); extra > 0 || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errChanged
	}
	return err
}
