package snapshot

import (
	"crypto/sha256"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// A skill of the team that the home has joined is named ID.team. Such a name is always on the team's
// hub, whichever network the home uses for other names.

func (s *Store) team() team.Home { return team.Home{Home: s.home} }

// NotInTeam is the refusal of a team's skill in a home that is in no team.
func NotInTeam(name string) error {
	return Refuse(ErrNotFound, "%s is a team's skill, and %s", name, team.ErrNotJoined)
}

// Parent returns the name under which a skill is published, unless it is given another.
func (s *Store) Parent() string {
	if !s.chosen && s.team().Joined() {
		return team.Parent
	}
	return s.parent
}

// ParsePublished is [ParseRef] under [Store.Parent]. In a team's home, an id still means a skill that
// the home knows on its own network, until it has used the team's skill with that id.
func (s *Store) ParsePublished(text string) (Ref, error) {
	ref, err := ParseRef(text, s.Parent())
	if err == nil && team.IsSkill(ref.Name) && !s.hasPin(ref.Name) {
		if own, err := ParseRef(text, s.parent); err == nil && s.hasPin(own.Name) {
			return own, nil
		}
	}
	return ref, err
}

// ageInTeam lets one look at the hub confirm every answer, for as long as the team's skills are as they were.
func (s *Store) ageInTeam(asked Moment, now time.Time) time.Duration {
	seen, err := s.team().Seen()
	confirmed := asked.Time
	if seen.Confirmed.After(confirmed) {
		confirmed = seen.Confirmed
	}
	if err != nil || seen.SkillsMark != *asked.Team || now.Before(confirmed) {
		return math.MaxInt64
	}
	return now.Sub(confirmed)
}

// ConfirmedByTeam reports whether a look at the hub, since some time, has confirmed a version of a team's skill.
func (s *Store) ConfirmedByTeam(ref Ref, verifiers []string, since time.Time) bool {
	if !team.IsSkill(ref.Name) {
		return false
	}
	snap, err := s.Read(ref)
	return err == nil && snap.Refusal == nil && snap.HasBadges(verifiers) && s.Age(snap.Asked) <= time.Since(since)
}

// ForgetUseByName drops the answer for the bare name of a team's skill, by which the hub would be told that it is still in force here.
func (s *Store) ForgetUseByName(name string) {
	if team.IsSkill(name) {
		_ = os.Remove(s.path(Ref{Name: name})) // it may never have been used so
	}
}

// CopyOf returns a home's copy of the manifest, or the list of revoked files, that has a hash. It is nil if there is no sound one.
func CopyOf(home config.Home, hash storage.Hash) []byte {
	s := Store{home: home}
	for _, path := range []string{s.manifestPath(hash), s.blockedPath(hash)} {
		if data, err := os.ReadFile(path); err == nil && sha256.Sum256(data) == hash {
			return data
		}
	}
	return nil
}

// ForgetTeam drops the snapshots of the team's skills, and the records that hold an author's
// folders to what was published there. The pins stay, in case the home joins that team again.
func ForgetTeam(home config.Home) error {
	files := os.DirFS(string(home))
	snapshots, _ := fs.Glob(files, "snapshots/*") // the patterns are sound
	snapshots = slices.DeleteFunc(snapshots, func(name string) bool { return !team.IsSkill(name) })
	authored, _ := fs.Glob(files, "installs/authored/"+team.Parent+"-*.json")
	for _, name := range append(snapshots, authored...) {
		if err := os.RemoveAll(home.Path(name)); err != nil {
			return err
		}
	}
	return nil
}
