package snapshot

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const installFormat = 1

// Install is a folder that `clawguard add` filled or linked, or that `clawguard adopt` pinned. The home keeps
//
//	installs/folders/KEY.json   the record; KEY is the SHA-256 of Dir
//	installs/ids/ID/KEY         an empty file, by which a skill's id finds it
//
// A record outlives its folder, so Dir may no longer exist.
type Install struct {
	// Name is the full ENS name.
	Name string `json:"name"`
	// Dir is absolute, and had no link in it when it was recorded.
	Dir string `json:"dir"`
	// Linked marks an author's own folder. It has no pin: the rest is zero.
	Linked     bool         `json:"linked,omitempty"`
	Deployment storage.Hash `json:"deployment,omitzero"`
	Entry      storage.Hash `json:"entry,omitzero"`
	Version    uint32       `json:"version,omitempty"`
	Hash       storage.Hash `json:"manifestHash,omitzero"`
	// Next is written before the folder is replaced. Once the folder holds that
	// version, readers are given Next in this record's place.
	Next *Install `json:"next,omitempty"`
}

func installKey(dir string) string { return storage.Hash(sha256.Sum256([]byte(dir))).String() }

func (s *Store) installPath(key string) string {
	return s.home.Path("installs", "folders", key+".json")
}

func (s *Store) installIndex(name string) string {
	return s.home.Path("installs", "ids", Ref{Name: name}.SkillID())
}

// Installed returns the installs of a full name or, given an id alone, of every
// name with that id, in order of folder.
func (s *Store) Installed(name string) ([]Install, error) {
	installs, err := s.readInstalls(s.installIndex(name))
	return slices.DeleteFunc(installs, func(in Install) bool { return in.Name != name && Ref{Name: in.Name}.SkillID() != name }), err
}

// Installs returns every install, in order of folder.
func (s *Store) Installs() ([]Install, error) {
	return s.readInstalls(s.home.Path("installs", "folders"))
}

// InstalledAt returns the install in a folder, if there is one. A link that has
// taken an installed folder's place is still that install.
func (s *Store) InstalledAt(dir string) (install Install, found bool, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return Install{}, false, err
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(dir)); err == nil {
		dir = filepath.Join(parent, filepath.Base(dir))
	}
	if install, found, err = s.readInstall(installKey(dir)); found || err != nil {
		return install, found, err
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil && target != dir {
		return s.readInstall(installKey(target))
	}
	return Install{}, false, nil
}

func (s *Store) readInstalls(index string) (installs []Install, err error) {
	files, err := os.ReadDir(index)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		install, found, err := s.readInstall(strings.TrimSuffix(file.Name(), ".json"))
		if err != nil {
			return nil, err
		} else if found {
			installs = append(installs, install)
		}
	}
	slices.SortFunc(installs, func(a, b Install) int { return strings.Compare(a.Dir, b.Dir) })
	return installs, nil
}

func readInstallFile(path string) (install Install, _ error) {
	err := durable.ReadJSON(path, installFormat, &install)
	return install, durable.IfDamaged(err, "delete it, and install the skill again with `clawguard add`, or `clawguard adopt` it")
}

func (s *Store) readInstall(key string) (install Install, found bool, err error) {
	switch install, err = readInstallFile(s.installPath(key)); {
	case errors.Is(err, fs.ErrNotExist):
		return Install{}, false, nil
	case err != nil:
		return Install{}, false, err
	case install.Next == nil:
		return install, true, nil
	}
	if m, err := s.Manifest(install.Next.Hash); err == nil {
		if changes, err := s.CompareCopy(m, install.Dir); err == nil && len(changes) == 0 {
			return *install.Next, true, nil
		}
	}
	return install, true, nil
}

// WriteInstall records each install in place of any other in its folder, and
// tells running guards.
func (s *Store) WriteInstall(installs ...Install) error {
	index, records := map[string][]byte{}, map[string]Install{}
	for _, install := range installs {
		key := installKey(install.Dir)
		index[filepath.Join(s.installIndex(install.Name), key)] = nil
		records[s.installPath(key)] = install
	}
	if err := durable.WriteFiles(index); err != nil {
		return err
	}
	if err := durable.WriteEachJSON(installFormat, records); err != nil {
		return err
	}
	return s.advanceEpoch()
}

// ForgetInstall drops an install's record, and tells running guards.
func (s *Store) ForgetInstall(install Install) error {
	key := installKey(install.Dir)
	if err := os.Remove(s.installPath(key)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(s.installIndex(install.Name), key)) // without the record it finds nothing
	return s.advanceEpoch()
}

// OnDisk drops the installs whose folders cannot be found.
func OnDisk(installs []Install) []Install {
	return slices.DeleteFunc(installs, func(in Install) bool {
		_, err := os.Lstat(in.Dir)
		return err != nil
	})
}
