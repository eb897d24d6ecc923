package skill

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// LockFile is the name of the file that lists a checkout's skills.
const LockFile = "clawguard.lock"

const (
	lockFormat  = 1
	maxLockSize = 16 << 20
	addressSize = 20
)

// Lock is indented JSON, with a line for each value and the skills in order
// of folder:
//
//	{"format": 1, "skills": [{folder, name, version, manifestHash, entry, chainId, registry}]}
//
// It comes from the workspace, so it is not trusted. It only ever narrows what
// the home's own network and pins would accept.
type Lock struct {
	Format int      `json:"format"`
	Skills []Locked `json:"skills"`

	// Checkout is the folder that holds the file, without links.
	Checkout string `json:"-"`
	changed  bool
}

// Locked is one skill of a lock file.
type Locked struct {
	// Folder is relative to the checkout, with forward slashes, and ends in the skill's id.
	Folder   string       `json:"folder"`
	Name     string       `json:"name"`
	Version  uint32       `json:"version"`
	Hash     storage.Hash `json:"manifestHash"`
	Entry    storage.Hash `json:"entry"`
	ChainID  uint64       `json:"chainId"`
	Registry string       `json:"registry"`
}

// ReadLock reads the lock file of a checkout, which need not have one.
func ReadLock(checkout string) (_ *Lock, err error) {
	lock := &Lock{Format: lockFormat}
	if lock.Checkout, err = RealPath(checkout); err != nil {
		return nil, err
	}
	data, err := readLockText(lock.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	} else if err != nil {
		return nil, err
	}
	if err := lock.decode(data); errors.Is(err, durable.ErrNewerFormat) {
		return nil, fmt.Errorf("%s was %w", lock.Path(), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w; mend it, or delete it and add its skills again", lock.Path(), err)
	}
	return lock, nil
}

func readLockText(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s must be a regular file, and not a link", path)
	}
	data, err := limits.ReadFile(os.OpenFile, path, maxLockSize)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}

// Path is the file's.
func (l *Lock) Path() string { return filepath.Join(l.Checkout, LockFile) }

func (l *Lock) decode(data []byte) error {
	if bytes.Contains(data, []byte("\n<<<<<<< ")) {
		return errors.New("it holds a merge conflict")
	}
	var head struct {
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return err
	case head.Format > lockFormat:
		return durable.ErrNewerFormat
	case head.Format != lockFormat:
		return errors.New("it names no known format")
	}
	if err := json.Unmarshal(data, l, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	for _, skill := range l.Skills {
		ref, err := snapshot.ParseRef(skill.Name, "")
		if err != nil || ref != (snapshot.Ref{Name: skill.Name}) || skill.Version == 0 || skill.Hash.IsZero() || skill.Entry.IsZero() {
			return fmt.Errorf("%.240q needs a full ENS name, a version, a manifestHash and an entry", skill.Name)
		}
		if address, err := hex.DecodeString(strings.TrimPrefix(skill.Registry, "0x")); err != nil || len(address) != addressSize {
			return fmt.Errorf("the registry of %s must be an address, not %.80q", skill.Name, skill.Registry)
		}
		if !lockable(skill.Folder) || path.Base(skill.Folder) != ref.SkillID() {
			return fmt.Errorf("the folder %.240q must be inside the checkout, outside .git, and end in %s", skill.Folder, ref.SkillID())
		}
	}
	return nil
}

// lockable reports whether a lock file may name the folder.
func lockable(folder string) bool {
	_, err := filepath.Localize(folder)
	return err == nil && !strings.ContainsAny(folder, `\:`) && !slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool {
		name = strings.ToLower(strings.TrimRight(name, ". "))
		return name == ".git" || name == "git~1"
	})
}

// folderOf returns the name that the lock file has for a real path, if it can have one.
func (l *Lock) folderOf(dir string) (folder string, inside bool) {
	folder, err := filepath.Rel(l.Checkout, dir)
	folder = filepath.ToSlash(folder)
	return folder, err == nil && lockable(folder)
}

// DirOf returns the real path of a skill's folder, which no link may lead out of the checkout.
func (l *Lock) DirOf(skill Locked) (string, error) {
	parent, err := RealPath(filepath.Join(l.Checkout, filepath.FromSlash(path.Dir(skill.Folder))))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, path.Base(skill.Folder))
	if _, inside := l.folderOf(dir); !inside {
		return "", fmt.Errorf("%s names the folder %s, which a link leads to %s; its folders must be inside the checkout, and outside .git", l.Path(), skill.Folder, dir)
	}
	return dir, nil
}

// Find returns the place of the skill in a real path, or -1.
func (l *Lock) Find(dir string) int {
	return slices.IndexFunc(l.Skills, func(skill Locked) bool {
		if path.Base(skill.Folder) != filepath.Base(dir) {
			return false
		}
		its, err := l.DirOf(skill)
		return err == nil && its == dir
	})
}

// Set lists a version for its folder, and reports false if that is outside the checkout.
func (l *Lock) Set(in snapshot.Install, chainID uint64, registry string) bool {
	folder, inside := l.folderOf(in.Dir)
	if !inside {
		return false
	}
	skill := Locked{folder, in.Name, in.Version, in.Hash, in.Entry, chainID, registry}
	if at := l.Find(in.Dir); at < 0 {
		l.Skills, l.changed = append(l.Skills, skill), true
	} else if skill.Folder = l.Skills[at].Folder; skill != l.Skills[at] {
		l.Skills[at], l.changed = skill, true
	}
	return true
}

// Write saves the file, if it has changed.
func (l *Lock) Write() error {
	if !l.changed {
		return nil
	}
	slices.SortFunc(l.Skills, func(a, b Locked) int { return strings.Compare(a.Folder, b.Folder) })
	data, err := json.Marshal(l, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return maybe.WriteFile(l.Path(), append(data, '\n'), 0o644)
}

// RealPath is the absolute form, without links, of a path whose end need not exist.
func RealPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return filepath.EvalSymlinks(dir)
	}
	parent, err := RealPath(filepath.Dir(dir))
	return filepath.Join(parent, filepath.Base(dir)), err
}
