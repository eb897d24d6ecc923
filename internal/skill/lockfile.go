package skill

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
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
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// LockFile is the name of the file that lists a checkout's skills.
const LockFile = "clawguard.lock"

// A file keeps the first format while it lists only published skills, so that older releases can read it.
const (
	publishedFormat = 1
	sourceFormat    = 2
)

const (
	maxLockSize = 16 << 20
	addressSize = 20
)

// Lock is indented JSON, with a line for each value and the skills in order
// of folder:
//
//	{"format": 1, "skills": [{folder, name, version, manifestHash, entry, chainId, registry}]}
//
// Format 2 may also list skills from a repository or a site:
//
//	{folder, source, path, ref, commit, digest, grants}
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

// Locked is one skill of a lock file. It has a Name if it is published, and else a Source.
type Locked struct {
	// Folder is relative to the checkout, with forward slashes, and ends in the skill's id.
	Folder   string       `json:"folder"`
	Name     string       `json:"name,omitzero"`
	Version  uint32       `json:"version,omitzero"`
	Hash     storage.Hash `json:"manifestHash,omitzero"`
	Entry    storage.Hash `json:"entry,omitzero"`
	ChainID  uint64       `json:"chainId,omitzero"`
	Registry string       `json:"registry,omitzero"`

	manifest.Origin `json:",inline"`
	// Digest is the [LockDigest] of its files.
	Digest storage.Hash `json:"digest,omitzero"`
	// Grants are those that were agreed to when it was listed. To anyone else they are only a request.
	Grants []string `json:"grants,omitempty"`
}

// IsPublished reports whether the skill comes from a registry.
func (s Locked) IsPublished() bool { return s.Source == "" }

// ReadLock reads the lock file of a checkout, which need not have one.
func ReadLock(checkout string) (_ *Lock, err error) {
	lock := &Lock{Format: publishedFormat}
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
		return withLine(err, data)
	case head.Format > sourceFormat:
		return durable.ErrNewerFormat
	case head.Format < publishedFormat:
		return errors.New("it names no known format")
	}
	if err := json.Unmarshal(data, l, json.RejectUnknownMembers(true)); err != nil {
		return withLine(err, data)
	}
	for _, skill := range l.Skills {
		check := skill.checkPublished
		if !skill.IsPublished() && l.Format == publishedFormat {
			return fmt.Errorf("%.240q has a source, which needs format %d", skill.Folder, sourceFormat)
		} else if !skill.IsPublished() {
			check = skill.checkFromSource
		}
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// withLine says on which line of some JSON its decoder failed.
func withLine(err error, data []byte) error {
	var offset int64
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = fault.ByteOffset
	} else if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		offset = fault.ByteOffset
	}
	before := data[:min(int(offset), len(data))]
	return fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
}

func (s Locked) checkPublished() error {
	ref, err := snapshot.ParseRef(s.Name, "")
	if err != nil || ref != (snapshot.Ref{Name: s.Name}) || snapshot.IsAdopted(s.Name) || s.Version == 0 || s.Hash.IsZero() || s.Entry.IsZero() {
		return fmt.Errorf("%.240q needs a source, or else a full ENS name, a version, a manifestHash and an entry", cmp.Or(s.Name, s.Folder))
	}
	if s.Origin != (manifest.Origin{}) || !s.Digest.IsZero() || s.Grants != nil {
		return fmt.Errorf("%s has fields that go only with a source", s.Name)
	}
	if address, err := hex.DecodeString(strings.TrimPrefix(s.Registry, "0x")); err != nil || len(address) != addressSize {
		return fmt.Errorf("the registry of %s must be an address, not %.80q", s.Name, s.Registry)
	}
	if !lockable(s.Folder) || path.Base(s.Folder) != ref.SkillID() {
		return fmt.Errorf("the folder %.240q must be inside the checkout, outside .git, and end in %s", s.Folder, ref.SkillID())
	}
	return nil
}

// checkFromSource leaves the address to package source, which checks it before each use.
func (s Locked) checkFromSource() error {
	switch {
	case !lockable(s.Folder) || !manifest.ValidLabel(path.Base(s.Folder)):
		return fmt.Errorf("the folder %.240q must be inside the checkout, outside .git, and end in the skill's id", s.Folder)
	case s.Commit == "" || s.Digest.IsZero():
		return fmt.Errorf("%.240q needs a commit and a digest", s.Folder)
	case s.Name+s.Registry+s.Plugin != "" || s.Version != 0 || s.ChainID != 0 || !s.Hash.IsZero() || !s.Entry.IsZero():
		return fmt.Errorf("%.240q has a source, so it takes only a path, a ref, a commit, a digest and grants", s.Folder)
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

// Set lists a skill in a real path, and reports false if that is outside the checkout.
func (l *Lock) Set(dir string, skill Locked) (inside bool) {
	if skill.Folder, inside = l.folderOf(dir); !inside {
		return false
	}
	at := l.Find(dir)
	if at < 0 {
		l.Skills, l.changed = append(l.Skills, skill), true
		return true
	}
	skill.Folder = l.Skills[at].Folder
	if !reflect.DeepEqual(skill, l.Skills[at]) {
		l.Skills[at], l.changed = skill, true
	}
	return true
}

// Drop takes the skill in a real path off the list.
func (l *Lock) Drop(dir string) {
	if at := l.Find(dir); at >= 0 {
		l.Skills, l.changed = slices.Delete(l.Skills, at, at+1), true
	}
}

// Write saves the file, if it has changed.
func (l *Lock) Write() error {
	if !l.changed {
		return nil
	}
	l.Format = publishedFormat
	if slices.ContainsFunc(l.Skills, func(skill Locked) bool { return !skill.IsPublished() }) {
		l.Format = sourceFormat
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
