package teamview

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// Skill is one that was published to the team, or curated for it.
type Skill struct {
	ID    string `json:"skillId"`
	Owner string `json:"owner"`
	// MayRevoke says that this home's member may.
	MayRevoke bool `json:"mayRevoke"`
	// Versions has the newest first.
	Versions []Version `json:"versions"`
}

// Version is one version of a skill.
type Version struct {
	Version   uint32       `json:"version"`
	Hash      storage.Hash `json:"manifestHash"`
	Curated   bool         `json:"curated"`
	By        string       `json:"by"`
	Time      time.Time    `json:"time"`
	RevokedBy string       `json:"revokedBy"`
	// Machines counts those that say that they have it.
	Machines int `json:"machines"`
}

// Skills lists the team's by id, as one member sees them. machines may be nil.
func Skills(state *team.State, member string, machines *Machines) (skills []Skill) {
	counts := map[Held]int{}
	for m := range machines.reporting {
		for _, held := range m.Has.Skills {
			counts[Held{Skill: held.Skill, Version: held.Version}]++
		}
	}
	self, _ := state.Member(member) // one who has been removed has no role
	for _, id := range slices.Sorted(maps.Keys(state.Skills)) {
		published := state.Skills[id]
		skill := Skill{ID: id, Owner: published.Owner, MayRevoke: published.MayBeChangedBy(self)}
		for _, v := range slices.Backward(published.Versions) {
			skill.Versions = append(skill.Versions, Version{v.Version, v.File.SHA256, v.Curated, v.By, v.Time, v.RevokedBy, counts[Held{Skill: id, Version: v.Version}]})
		}
		skills = append(skills, skill)
	}
	return skills
}

// reporting yields the machines that have said what they have.
func (all *Machines) reporting(yield func(Machine) bool) {
	for i := 0; all != nil && i < len(all.Machines); i++ {
		if all.Machines[i].Has != nil && !yield(all.Machines[i]) {
			return
		}
	}
}

// Revocation names what a person saw, and agreed to revoke.
type Revocation struct {
	Skill   string       `json:"skill"`
	Version uint32       `json:"version"`
	Hash    storage.Hash `json:"manifestHash"`
	// All revokes every version, of which that one must be the newest.
	All bool `json:"all"`
}

// Revoke does as `clawguard revoke` does, unless the hub shows that the skill is no longer as it was seen.
func Revoke(ctx context.Context, client *registry.Client, seen Revocation) (*registry.Revocation, error) {
	ref := snapshot.Ref{Name: seen.Skill + "." + team.Parent}
	if !seen.All {
		ref.Version = seen.Version
	}
	return client.Revoke(hubclient.OnlyIf(ctx, seen.check), ref)
}

func (seen Revocation) check(state *team.State) error {
	switch versions := state.Skills[seen.Skill].Versions; {
	case seen.Version == 0 || uint64(seen.Version) > uint64(len(versions)) || versions[seen.Version-1].File.SHA256 != seen.Hash:
		return snapshot.Refuse(snapshot.ErrNotFound, "the team has no version %d of %.80q with those files, so nothing was revoked; look at its versions again", seen.Version, seen.Skill)
	case seen.All && int(seen.Version) < len(versions):
		return fmt.Errorf("version %d of %s has been published since you looked, so nothing was revoked; look at its versions again", len(versions), seen.Skill)
	}
	return nil
}
