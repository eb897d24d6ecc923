package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// IsSkill reports whether a full name is that of a team's skill.
func IsSkill(name string) bool {
	_, parent, _ := strings.Cut(name, ".")
	return parent == Parent
}

// VersionWith returns the number of the last version that has a manifest, or 0.
func (s Skill) VersionWith(manifest storage.Hash) uint32 {
	for _, v := range slices.Backward(s.Versions) {
		if v.File.SHA256 == manifest {
			return v.Version
		}
	}
	return 0
}

func checkFile(c *Change) error {
	if c.File.Size <= 0 || c.File.Root.IsZero() || c.File.SHA256.IsZero() {
		return fmt.Errorf("a change of the kind %s must name a file", c.Kind)
	}
	return nil
}

func checkManifest(c *Change) error {
	if !manifest.ValidLabel(c.Skill) {
		return fmt.Errorf("%.80q is not a skill's id", c.Skill)
	}
	return checkFile(c)
}

// MayBeChangedBy reports whether a member may publish its next version, and revoke any.
func (s Skill) MayBeChangedBy(m Member) bool {
	return m.Role == Admin || m.Role == Publisher && s.Owner == m.Name
}

func mayChange(id string, skill Skill, by Member) error {
	if !skill.MayBeChangedBy(by) {
		return fmt.Errorf("%w: the team's skill %s belongs to %s, and only they or an admin may change it", ErrForbidden, id, skill.Owner)
	}
	return nil
}

func (s *State) publish(c *Change, by Member) error {
	skill, exists := s.Skills[c.Skill]
	if !exists {
		skill = Skill{Publisher: by.ID, Owner: by.Name}
	}
	if err := errors.Join(checkManifest(c), mayChange(c.Skill, skill, by)); err != nil {
		return err
	}
	switch same := skill.VersionWith(c.File.SHA256); {
	case c.Curated && by.Role != Admin:
		return lacksRole(by, Admin, "curate skills")
	case int(c.Version) != len(skill.Versions)+1:
		return fmt.Errorf("the next version of %s is %d, not %d", c.Skill, len(skill.Versions)+1, c.Version)
	case same != 0 && skill.Versions[same-1].RevokedBy != "":
		return fmt.Errorf("this very content of %s was revoked, which is permanent; change the skill, then publish it", c.Skill)
	}
	skill.Versions = append(slices.Clip(skill.Versions), Version{Change: c, By: by.Name})
	s.Skills[c.Skill] = skill
	return nil
}

// revoke applies to a manifest, and so to every version that has it.
func (s *State) revoke(c *Change, by Member) error {
	skill, exists := s.Skills[c.Skill]
	if !exists || uint64(c.Version) > uint64(len(skill.Versions)) {
		return fmt.Errorf("the team has no such version of %.80q; `clawguard hub log` lists what was published", c.Skill)
	}
	if err := mayChange(c.Skill, skill, by); err != nil {
		return err
	}
	skill.Versions = slices.Clone(skill.Versions)
	for i, v := range skill.Versions {
		if v.RevokedBy == "" && (c.Version == 0 || v.File.SHA256 == skill.Versions[c.Version-1].File.SHA256) {
			skill.Versions[i].RevokedBy = by.Name
		}
	}
	if c.Version == 0 {
		skill.RevokedThrough = uint32(len(skill.Versions))
	}
	s.Skills[c.Skill], s.HasRevoked = skill, true
	return nil
}

func (s *State) block(c *Change, _ Member) error {
	s.Blocked, s.HasRevoked = append(s.Blocked, c), true
	return checkManifest(c)
}

func (s *State) attest(c *Change, by Member) error {
	others := slices.DeleteFunc(slices.Clone(s.Badges[c.Manifest]), func(b Badge) bool { return b.By.ID == by.ID })
	s.Badges[c.Manifest] = append(others, Badge{Change: c, By: by})
	return checkFile(c)
}

// NextPolicyVersion is the version that the next change of the policy must have.
func (s *State) NextPolicyVersion() uint32 {
	if s.Policy == nil {
		return 1
	}
	return s.Policy.Version + 1
}

func (s *State) setPolicy(c *Change, _ Member) error {
	if next := s.NextPolicyVersion(); c.Version != next {
		return fmt.Errorf("the next version of the team's policy is %d, not %d", next, c.Version)
	}
	s.Policy = c
	if c.File == (storage.Ref{}) {
		return nil
	}
	return checkFile(c)
}
