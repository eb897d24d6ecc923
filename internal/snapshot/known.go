package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// A home knows the files that its team has curated or revoked, wherever they lie. So that a guard need not
// read the team's history for that, the registry package derives an index from it:
//
//	team/known/index.json   a [KnownIndex]
//	team/known/XX.json      each [Known] whose fingerprint starts with that byte, or that is curated and whose manifest's hash does
//	team/known/complete     an empty file, once the home has the file of each
const (
	knownFormat = 1
	makeAgain   = "`clawguard session refresh` makes it again"
)

// Known is some files that the team has curated or revoked.
type Known struct {
	Fingerprint storage.Hash `json:"fingerprint"`
	SkillID     string       `json:"skillId"`
	// Version is 0 for files that were never published. File is then the hash of their list, and else their manifest's.
	Version uint32       `json:"version,omitzero"`
	File    storage.Hash `json:"file"`
	Curated bool         `json:"curated,omitzero"`
	// RevokedBy is the member who revoked them, if one has.
	RevokedBy string `json:"revokedBy,omitempty"`
}

// IsBlock reports whether the files were revoked without having been published.
func (k Known) IsBlock() bool { return k.Version == 0 }

// ByAdmin reports whether they are an admin's to decide on, and not a publisher's own skill.
func (k Known) ByAdmin() bool { return k.Curated || k.IsBlock() }

// Ref selects the version, if the files are one.
func (k Known) Ref() Ref { return Ref{Name: k.SkillID + "." + team.Parent, Hash: k.File} }

// KnownIndex says which state of which team the index is of.
type KnownIndex struct {
	Team       storage.Hash `json:"team"`
	TeamName   string       `json:"teamName"`
	SkillsMark storage.Hash `json:"skillsMark"`
	// Parts holds the first bytes that have a file, in order.
	Parts []byte `json:"parts"`
}

func (s *Store) knownPath(name string) string { return s.team().File("known", name) }

func (s *Store) knownPartPath(first byte) string { return s.knownPath(fmt.Sprintf("%02x.json", first)) }

// KnownIndex returns the zero value if the home is in no team, or lacks the index of a team that has revoked nothing.
func (s *Store) KnownIndex() (index KnownIndex, _ error) {
	if !s.team().Joined() {
		return index, nil
	}
	err := durable.ReadJSON(s.knownPath("index.json"), knownFormat, &index)
	if err == nil {
		return index, nil
	} else if errors.Is(err, fs.ErrNotExist) {
		if seen, _ := s.team().Seen(); !seen.HasRevoked { // a damaged one is reported when a skill is confirmed
			return index, nil
		}
		err = durable.Damaged(s.knownPath("index.json"), "it is missing")
	}
	s.WantKnown()
	return KnownIndex{}, durable.IfDamaged(err, makeAgain)
}

// KnownBy returns the entries with a fingerprint, in the order in which they count.
func (s *Store) KnownBy(index KnownIndex, fingerprint storage.Hash) ([]Known, error) {
	part, err := s.knownPart(index, fingerprint[0])
	return slices.DeleteFunc(part, func(k Known) bool { return k.Fingerprint != fingerprint }), err
}

func (s *Store) knownPart(index KnownIndex, first byte) ([]Known, error) {
	if !slices.Contains(index.Parts, first) {
		return nil, nil
	}
	part, err := readKnownPart(s.knownPartPath(first))
	if err != nil {
		s.WantKnown()
	}
	return part, err
}

func readKnownPart(path string) (part []Known, _ error) {
	err := durable.ReadJSON(path, knownFormat, &part)
	if errors.Is(err, fs.ErrNotExist) {
		err = durable.Damaged(path, "it is missing")
	}
	return part, durable.IfDamaged(err, makeAgain)
}

// curatedAnswer is the snapshot of a curated version that the home has not used yet. So its first call waits for nothing.
func (s *Store) curatedAnswer(ref Ref) (_ Snapshot, found bool) {
	if !team.IsSkill(ref.Name) || ref.Hash.IsZero() {
		return Snapshot{}, false
	}
	index, _ := s.KnownIndex() // without these, the hub is asked
	part, _ := s.knownPart(index, ref.Hash[0])
	for _, k := range part {
		if k.Ref() == ref && k.Curated && k.RevokedBy == "" {
			return Snapshot{Deployment: index.Team, Version: k.Version, Hash: k.File, Asked: Moment{Team: &index.SkillsMark}}, true
		}
	}
	return Snapshot{}, false
}

// WriteKnown replaces the index, and tells running guards if that changes it. It writes only the parts that differ.
func (s *Store) WriteKnown(state *team.State, entries []Known) error {
	var parts [256][]Known
	for _, k := range entries {
		parts[k.Fingerprint[0]] = append(parts[k.Fingerprint[0]], k)
		if k.Curated && k.File[0] != k.Fingerprint[0] {
			parts[k.File[0]] = append(parts[k.File[0]], k)
		}
	}
	index, changed := KnownIndex{Team: state.ID(), TeamName: state.Name, SkillsMark: state.SkillsMark}, map[string][]Known{}
	for first, part := range parts {
		if part == nil {
			continue
		}
		path := s.knownPartPath(byte(first))
		index.Parts = append(index.Parts, byte(first))
		if last, _ := readKnownPart(path); !slices.Equal(last, part) { // a damaged one differs
			changed[path] = part
		}
	}
	if last, _ := s.KnownIndex(); last.SkillsMark == index.SkillsMark && len(changed) == 0 {
		return nil
	}
	s.WantKnown()
	if err := durable.WriteEachJSON(knownFormat, changed); err != nil {
		return err
	}
	if err := durable.WriteJSON(s.knownPath("index.json"), knownFormat, index); err != nil {
		return err
	}
	return s.advanceEpoch()
}

// KnownIsComplete reports whether the index is of one state of the team's skills, and nothing is left to fetch for it.
func (s *Store) KnownIsComplete(skillsMark storage.Hash) bool {
	index, _ := s.KnownIndex() // a damaged one is of no state
	_, err := os.Lstat(s.knownPath("complete"))
	return err == nil && index.SkillsMark == skillsMark
}

// CompleteKnown notes that nothing is left to fetch, and tells running guards.
func (s *Store) CompleteKnown() error {
	if err := s.advanceEpoch(); err != nil {
		return err
	}
	return durable.Explain(os.WriteFile(s.knownPath("complete"), nil, 0o600))
}

// WantKnown has the next look at the hub check the index, and fetch what it lacks.
func (s *Store) WantKnown() {
	_ = os.Remove(s.knownPath("complete")) // it may be gone already
}

// HasFileOf reports whether the home has the manifest, or the list, of some known files. It does not read that.
func (s *Store) HasFileOf(k Known) bool {
	_, err := os.Lstat(s.pathOf(k))
	return err == nil
}

// WriteFilesOf keeps those manifests and lists, whose hashes have been checked.
func (s *Store) WriteFilesOf(fetched map[Known][]byte) error {
	files := map[string][]byte{}
	for k, data := range fetched {
		files[s.pathOf(k)] = data
	}
	return durable.WriteFiles(files)
}

// WantFileOf has the next look at the hub fetch one again, in place of any that is damaged.
func (s *Store) WantFileOf(k Known) {
	_ = os.Remove(s.pathOf(k)) // it may be missing
	s.WantKnown()
}

func (s *Store) pathOf(k Known) string {
	if k.IsBlock() {
		return s.blockedPath(k.File)
	}
	return s.manifestPath(k.File)
}
