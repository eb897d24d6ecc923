// Package snapshot keeps what the registry package has verified, so that a
// guard can decide without the network.
//
// In the home folder:
//
//	pins/DEPLOYMENT/NAME.json         what this home trusts for a name: a [Pin]
//	snapshots/NAME/NETWORK[@…].json   the last answer for a [Ref]: a [Snapshot]
//	manifests/HASH.json               a manifest's canonical bytes
//	epoch                             eight bytes that change with any answer
//
// Pins are memory and cannot be rebuilt. The rest is a cache.
package snapshot

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const (
	snapshotFormat = 1
	refetch        = "delete it, or leave it to be fetched again when it is next needed"
)

// Snapshot is the last answer that the network gave for one [Ref].
type Snapshot struct {
	Deployment storage.Hash `json:"deployment"`
	Version    uint32       `json:"version"`
	Hash       storage.Hash `json:"manifestHash"`
	// Badges holds the verdict of each verifier that a guard has asked about, or "" for none.
	Badges map[string]string `json:"badges,omitempty"`
	// Refusal, if set, says why the skill may not run.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Asked says when the network was asked.
	Asked Moment `json:"look"`
}

// HasBadges reports whether each of the verifiers was asked about.
func (s *Snapshot) HasBadges(verifiers []string) bool {
	return !slices.ContainsFunc(verifiers, func(verifier string) bool { _, asked := s.Badges[verifier]; return !asked })
}

// Moment is a point in time, by the clock and by the embedded chain.
type Moment struct {
	Time time.Time `json:"time"`
	// Chain is the state of the embedded chain, on the local network.
	Chain string `json:"chain,omitempty"`
	// Team is the state of the team's skills, for an answer from its hub.
	Team *storage.Hash `json:"team,omitempty"`
}

// Store holds one home's snapshots of one network, and of its adopted skills and its team's.
type Store struct {
	home    config.Home
	parent  string
	network string
	local   bool
	// chosen is as in [config.Network].
	chosen bool
	// adopted is the network of adopted skills.
	adopted func() string
}

// NewStore does no I/O.
func NewStore(settings *config.Settings) *Store {
	return &Store{home: settings.Home, parent: settings.Network.Parent, network: settings.Network.Fingerprint(), local: settings.Network.IsLocal(), chosen: settings.Network.Chosen,
		adopted: sync.OnceValue(func() string { return settings.OnLocal().Network.Fingerprint() })}
}

// Now returns the present moment. Take it before asking the network.
func (s *Store) Now() Moment {
	now := Moment{Time: time.Now().Round(0)}
	if s.local {
		now.Chain = s.chainState()
	} else if s.network == team.Parent {
		seen, _ := s.team().Seen() // one that cannot be read confirms nothing
		now.Team = &seen.SkillsMark
	}
	return now
}

func (s *Store) chainState() string {
	info, err := os.Stat(s.home.Path("local", "chain.log"))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}

// Age returns how long an answer has gone unconfirmed. One from the local
// network is new until that chain changes; one from the future is never trusted.
func (s *Store) Age(asked Moment) time.Duration {
	now := time.Now().Round(0)
	switch {
	case asked.Team != nil:
		return s.ageInTeam(asked, now)
	case asked.Chain != "" && asked.Chain == s.chainState():
		return 0
	case asked.Chain != "" && s.isAdoptingSince(asked.Chain):
		return time.Nanosecond
	case s.local || asked.Chain != "" || now.Before(asked.Time):
		return math.MaxInt64
	}
	return now.Sub(asked.Time)
}

func (s *Store) path(ref Ref) string {
	network := s.network
	if IsAdopted(ref.Name) {
		network = s.adopted()
	} else if team.IsSkill(ref.Name) {
		network = team.Parent
	}
	return s.home.Path("snapshots", ref.Name, network+ref.suffix()+".json")
}

// Read returns the last answer for ref, however old.
func (s *Store) Read(ref Ref) (Snapshot, error) {
	snap, err := readSnapshot(s.path(ref))
	if errors.Is(err, fs.ErrNotExist) {
		if curated, found := s.curatedAnswer(ref); found {
			return curated, nil
		}
	}
	if err == nil && snap.Refusal == nil && (!ref.Hash.IsZero() && snap.Hash != ref.Hash || ref.Version != 0 && snap.Version != ref.Version) {
		return Snapshot{}, fmt.Errorf("%s is not a snapshot of %s; %s", s.path(ref), ref, refetch)
	}
	return snap, err
}

func readSnapshot(path string) (snap Snapshot, _ error) {
	if err := durable.ReadJSON(path, snapshotFormat, &snap); err != nil {
		return Snapshot{}, durable.IfDamaged(err, refetch)
	}
	return snap, nil
}

// IsCurrent reports whether a version was confirmed on the local chain as that is now, so that asking again would change nothing.
func (s *Store) IsCurrent(ref Ref, verifiers []string) bool {
	snap, err := s.Read(ref)
	return err == nil && snap.Refusal == nil && snap.HasBadges(verifiers) && snap.Asked.Chain != "" && s.Age(snap.Asked) == 0
}

// Knows reports whether the home has had any answer about a name, for any version.
func (s *Store) Knows(name string) bool {
	_, err := os.Stat(s.home.Path("snapshots", name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Write records an answer. If it differs from the last, running guards are told.
func (s *Store) Write(ref Ref, snap Snapshot) error {
	last, err := s.Read(ref) // a damaged one differs
	if errors.Is(err, durable.ErrNewerFormat) {
		return err
	}
	if err := durable.WriteJSON(s.path(ref), snapshotFormat, snap); err != nil {
		return err
	}
	if last.Hash == snap.Hash && maps.Equal(last.Badges, snap.Badges) && (last.Refusal == nil) == (snap.Refusal == nil) {
		return nil
	}
	return s.advanceEpoch()
}

// Amend passes each snapshot of a name, from every network, to edit, stores the
// result and tells running guards. A snapshot that cannot be read is left, as
// no guard can use it either.
func (s *Store) Amend(name string, edit func(*Snapshot)) error {
	dir := s.home.Path("snapshots", name)
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		snap, err := readSnapshot(path)
		if err != nil || !strings.HasSuffix(path, ".json") {
			continue
		}
		edit(&snap)
		if err := durable.WriteJSON(path, snapshotFormat, snap); err != nil {
			return err
		}
	}
	return s.advanceEpoch()
}

// Clear forgets every snapshot of this network, and tells running guards.
func (s *Store) Clear() error {
	root := s.home.Path("snapshots")
	files, err := fs.Glob(os.DirFS(root), "*/"+s.network+"*.json")
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := os.Remove(filepath.Join(root, file)); err != nil {
			return err
		}
	}
	return s.advanceEpoch()
}

func (s *Store) manifestPath(hash storage.Hash) string {
	return s.home.Path("manifests", hash.String()+".json")
}

// Manifest returns a cached manifest, after checking its hash.
func (s *Store) Manifest(hash storage.Hash) (*manifest.Manifest, error) {
	return readManifest(s.manifestPath(hash))
}

func readManifest(path string) (*manifest.Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, durable.Explain(err)
	}
	if storage.Hash(sha256.Sum256(data)).String()+".json" != filepath.Base(path) {
		return nil, &durable.Fault{Err: fmt.Errorf("%w: %s no longer has that hash", ErrTampered, path), Remedy: refetch}
	}
	if bytes.HasPrefix(data, []byte(`{"skillId"`)) { // ours start with their schema
		m, _, err := original.Decode(data)
		return m, err
	}
	return manifest.Decode(data)
}

// WriteManifest caches the bytes that a manifest's hash is of, for one or more.
func (s *Store) WriteManifest(encoded ...[]byte) error {
	files := map[string][]byte{}
	for _, data := range encoded {
		files[s.manifestPath(sha256.Sum256(data))] = data
	}
	return durable.WriteFiles(files)
}
