// Package grants keeps what the user has allowed and blocked: for a skill, and for a project.
//
// The entries come from `clawguard grant`, and from a yes to a question. They are kept
// under grants/ in the home folder, where no call may touch them, and never in the skill.
package grants

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/storage"
)

const format = 1

// List is some entries, as under a skill's Allowed Tools and Blocked Tools.
type List struct {
	Allow []string `json:"allow,omitempty"`
	Block []string `json:"block,omitempty"`
}

// Version is one state of a skill's files. Its grants follow those files into any folder, and end when they change.
type Version struct {
	ID string `json:"id"`
	// Digest is that of the files. It is zero for a linked skill, which is known by its folder.
	Digest storage.Hash `json:"digest,omitzero"`
	// BareDigest leaves out the lock files of an `npm install`, if there are any. It cannot be told whether they are the author's.
	BareDigest storage.Hash `json:"bareDigest,omitzero"`
	// Dir is where it was last granted something. A block holds there whatever the files become.
	Dir string `json:"dir"`
}

// Is reports whether the two stand for the same files.
func (v Version) Is(other Version) bool {
	if v.Digest.IsZero() || other.Digest.IsZero() {
		return v.Digest == other.Digest && v.Dir == other.Dir
	}
	return v.Digest == other.Digest || cmp.Or(v.BareDigest, v.Digest) == cmp.Or(other.BareDigest, other.Digest)
}

// Skill is what the user has said of one version of a skill.
type Skill struct {
	Version `json:",inline"`
	List    `json:",inline"`
	// Reviewed says that the user has agreed to the reach that its code needs.
	Reviewed bool `json:"reviewed,omitzero"`
	// ToAdopt says that this is to adopt the files, which the background refresh has yet to do.
	ToAdopt bool `json:"toAdopt,omitzero"`
	// Accepted says that the user has let these files work in place of the ones that were adopted.
	Accepted bool `json:"accepted,omitzero"`
}

// Project is what the user has said for one project, under any skill.
type Project struct {
	// Root is its folder, or its repository's main one.
	Root string `json:"root"`
	List `json:",inline"`
	// Approved are the built-in protections that the owner has lifted there, when asked.
	Approved []string `json:"approved,omitempty"`
}

// Store is the grants of one home.
type Store struct{ Home config.Home }

// file is the one for a skill's id, or a project's root.
func (s Store) file(kind, key string) string {
	sum := sha256.Sum256([]byte(key))
	return s.Home.Path("grants", kind+"-"+hex.EncodeToString(sum[:16])+".json")
}

// read leaves the value as it is if there is no file.
func read(file string, value any) error {
	err := durable.ReadJSON(file, format, value)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return durable.IfDamaged(err, "delete it, and give those grants and blocks again")
}

// Versions returns what is stored for the skills with an id.
func (s Store) Versions(id string) (versions []Skill, err error) {
	err = read(s.file("skill", id), &versions)
	return versions, err
}

// Find returns what holds for a version, among all with its id.
func Find(versions []Skill, v Version) Skill {
	found := Skill{Version: v}
	for _, stored := range versions {
		if stored.Is(v) {
			found.Allow, found.Reviewed, found.ToAdopt, found.Accepted = stored.Allow, stored.Reviewed, stored.ToAdopt, stored.Accepted
		}
		if stored.Is(v) || stored.Dir == v.Dir {
			found.Block = set.Add(found.Block, stored.Block...)
		}
	}
	return found
}

// Project returns what is stored for a project.
func (s Store) Project(root string) (Project, error) {
	project := Project{Root: root}
	err := read(s.file("project", root), &project)
	return project, err
}

// ChangeSkill passes what holds for a version to change, and stores the result.
func (s Store) ChangeSkill(ctx context.Context, v Version, change func(*Skill)) error {
	var versions []Skill
	return s.change(ctx, s.file("skill", v.ID), &versions, func() (keep bool) {
		now := Find(versions, v)
		change(&now)
		// An older version in this folder may live on in another, with its grants.
		for i := range versions {
			if versions[i].Dir == v.Dir {
				versions[i].Block = slices.DeleteFunc(versions[i].Block, func(block string) bool { return !slices.Contains(now.Block, block) })
			}
		}
		versions = append(slices.DeleteFunc(versions, func(old Skill) bool { return old.Is(v) }), now)
		versions = slices.DeleteFunc(versions, func(one Skill) bool { return len(one.Allow)+len(one.Block) == 0 && !one.Reviewed && !one.Accepted })
		return len(versions) > 0
	})
}

// ForgetSkill drops all that is stored for a version, and for any other that was in its folder.
func (s Store) ForgetSkill(ctx context.Context, v Version) error {
	var versions []Skill
	return s.change(ctx, s.file("skill", v.ID), &versions, func() (keep bool) {
		versions = slices.DeleteFunc(versions, func(old Skill) bool { return old.Is(v) || old.Dir == v.Dir })
		return len(versions) > 0
	})
}

// ChangeProject is [Store.ChangeSkill] for a project.
func (s Store) ChangeProject(ctx context.Context, root string, change func(*Project)) error {
	project := Project{Root: root}
	return s.change(ctx, s.file("project", root), &project, func() (keep bool) {
		change(&project)
		return len(project.Allow)+len(project.Block)+len(project.Approved) > 0
	})
}

func (s Store) change(ctx context.Context, file string, value any, change func() (keep bool)) error {
	unlock, err := durable.Lock(ctx, s.Home.Path("locks", "grants"))
	if err != nil {
		return err
	}
	defer unlock()
	if err := read(file, value); err != nil {
		return err
	}
	if !change() {
		return os.RemoveAll(file)
	}
	return durable.WriteJSON(file, format, value)
}

// All returns everything that is stored, and why any file could not be read.
func (s Store) All() (skills []Skill, projects []Project, err error) {
	files, _ := fs.Glob(os.DirFS(s.Home.Path("grants")), "*-*.json") // the pattern is sound
	for _, name := range files {
		var versions []Skill
		var project Project
		switch kind, _, _ := strings.Cut(name, "-"); kind {
		case "skill":
			err = errors.Join(err, read(s.Home.Path("grants", name), &versions))
		case withdrawnKind:
			err = errors.Join(err, read(s.Home.Path("grants", name), new([]string)))
		default:
			err = errors.Join(err, read(s.Home.Path("grants", name), &project))
		}
		if skills = append(skills, versions...); project.Root != "" {
			projects = append(projects, project)
		}
	}
	return skills, projects, err
}

// Stamp returns a text that changes when any grant does. It is empty while there are none.
func (s Store) Stamp() (stamp string) {
	entries, _ := os.ReadDir(s.Home.Path("grants")) // reading a grant reports a failure
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			stamp += fmt.Sprintln(entry.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// Answer is a yes that outlasts its session.
type Answer struct {
	// Entry may be empty for a skill, whose code needs nothing further.
	Entry string `json:"entry,omitempty"`
	// Skill is set if the answer is about one, and else Project is the project's root.
	Skill   *Version `json:"skill,omitempty"`
	Project string   `json:"project,omitempty"`
	// Protected says that the entry lifts a protection, and Reviewed that it is among all that a skill's code needs.
	Protected bool `json:"protected,omitzero"`
	Reviewed  bool `json:"reviewed,omitzero"`
	// ToAdopt and Accepted are as in [Skill].
	ToAdopt  bool `json:"toAdopt,omitzero"`
	Accepted bool `json:"accepted,omitzero"`
}

// Remember stores some answers.
func (s Store) Remember(ctx context.Context, answers ...Answer) (err error) {
	for _, a := range answers {
		if a.Skill != nil {
			err = errors.Join(err, s.ChangeSkill(ctx, *a.Skill, func(skill *Skill) {
				skill.Reviewed, skill.ToAdopt, skill.Accepted = skill.Reviewed || a.Reviewed, skill.ToAdopt || a.ToAdopt, skill.Accepted || a.Accepted
				if a.Entry != "" {
					skill.Allow = set.Add(skill.Allow, a.Entry)
				}
			}))
			continue
		}
		err = errors.Join(err, s.ChangeProject(ctx, a.Project, func(project *Project) {
			if a.Protected {
				project.Approved = set.Add(project.Approved, a.Entry)
			} else {
				project.Allow = set.Add(project.Allow, a.Entry)
			}
		}))
	}
	return err
}
