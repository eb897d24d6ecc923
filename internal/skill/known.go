package skill

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
)

// What a team says of some files comes before what the home has recorded of their folder. In this order:
//
//  1. Files that an admin has revoked are denied.
//  2. Files that an admin has curated are held to their newest curated version, unless they are
//     linked, or are revoked in this home.
//  3. The files of a publisher's revoked skill are denied, unless the folder is another of the team's
//     skills. So a publisher cannot stop a colleague's skill by publishing a copy and revoking that.

// holdToTeam changes l by what the team says of the files in its folder, if it says anything.
func (r *Resolver) holdToTeam(l *Loaded) error {
	index, candidates, err := r.knownLike(l.Dir)
	if err != nil {
		return err
	}
	for _, known := range candidates {
		if known.RevokedBy == "" && r.holdsCurated(l.Dir, known) {
			return r.holdToCurated(l, known)
		} else if known.RevokedBy == "" || !known.ByAdmin() && r.isOtherTeamSkill(l, known) {
			continue
		}
		if holds, err := r.holdsRevoked(l.Dir, known); err != nil {
			return fmt.Errorf("the team %s has revoked a skill like the one in %s, and the two cannot be compared: %w", index.TeamName, l.Dir, err)
		} else if holds {
			l.Revoked = revokedWords(index.TeamName, known, l.Dir)
			return nil
		}
	}
	return nil
}

func (r *Resolver) hasTeam() bool { return team.Home{Home: r.Settings.Home}.Joined() }

// withTeam is [Resolver.holdToTeam] after a folder has been identified with an error, or none.
// The team's word needs nothing that could have caused that error.
func (r *Resolver) withTeam(l *Loaded, own error) error {
	if err := r.holdToTeam(l); err != nil || l.Curated || l.Revoked != "" {
		return err
	}
	return own
}

// knownLike returns the files, curated or revoked, that have a folder's fingerprint.
func (r *Resolver) knownLike(dir string) (snapshot.KnownIndex, []snapshot.Known, error) {
	if dir == "" {
		return snapshot.KnownIndex{}, nil, nil
	}
	index, err := r.snapshots.KnownIndex()
	if err != nil || len(index.Parts) == 0 {
		return index, nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return index, nil, nil //nolint:nilerr // a command has no files of its own, and a folder that is gone has none
	}
	fingerprint := fingerprintOf(dir)
	candidates, err := r.snapshots.KnownBy(index, fingerprint)
	if fingerprint == Fingerprint(nil) { // many plugins have that one, and no publisher's skill can
		candidates = slices.DeleteFunc(candidates, func(k snapshot.Known) bool { return !k.ByAdmin() })
	}
	return index, candidates, err
}

func (r *Resolver) holdsCurated(dir string, known snapshot.Known) bool {
	m, err := r.snapshots.Manifest(known.File)
	if err != nil {
		r.snapshots.WantFileOf(known)
		return false
	}
	changes, err := r.changesFrom(known.Ref().Name, m, dir, true)
	return err == nil && len(changes) == 0
}

func (r *Resolver) holdsRevoked(dir string, known snapshot.Known) (bool, error) {
	lacks := func(err error) error {
		r.snapshots.WantFileOf(known)
		return fmt.Errorf("this home lacks its list of files, which `clawguard session refresh` fetches from the hub (%s)", err) //nolint:errorlint // the skill is not at fault
	}
	if known.IsBlock() {
		files, err := r.snapshots.Blocked(known.File)
		if err != nil {
			return false, lacks(err)
		}
		return files.AreIn(dir), nil
	}
	m, err := r.snapshots.Manifest(known.File)
	if err != nil {
		return false, lacks(err)
	}
	changes, err := r.changesFrom(known.Ref().Name, m, dir, known.Curated)
	// The fingerprint has shown that SKILL.md is the same, but for marks.
	changes = slices.DeleteFunc(changes, func(c manifest.Change) bool { return c.Kind == manifest.Changed && filename.IsSkillFile(c.Path) })
	return err == nil && r.snapshots.Resembles(m, dir, changes), err
}

// changesFrom leaves out litter. The answer for a plugin is kept by the hash of its
// archive, so only a manifest that is trusted to give that hash may have it kept.
func (r *Resolver) changesFrom(name string, m *manifest.Manifest, dir string, trusted bool) ([]manifest.Change, error) {
	if trusted && snapshot.IsPlugin(m) {
		return r.snapshots.PluginChanges(name, m, dir)
	}
	changes, err := r.snapshots.CompareCopy(m, dir)
	return slices.DeleteFunc(changes, manifest.Change.IsLitter), err
}

// isOtherTeamSkill reports whether a folder is held to one of the team's skills, whose own check then decides.
func (r *Resolver) isOtherTeamSkill(l *Loaded, revoked snapshot.Known) bool {
	authored, _ := r.snapshots.AuthoredAt(l.Dir) // a damaged record excuses nothing
	return team.IsSkill(l.Name) && l.Hash != revoked.File || team.IsSkill(authored.Name) && authored.Hash != revoked.File
}

func revokedWords(teamName string, known snapshot.Known, dir string) string {
	if known.IsBlock() {
		return fmt.Sprintf("the files in %s are those of %s, which %s has revoked for the whole team %s, for good; uninstall them, or ask that admin for a version that may run",
			dir, known.SkillID, known.RevokedBy, teamName)
	}
	return fmt.Sprintf("the team has revoked version %d of %s, for good, and %s holds its files; only another version can run (%s of the team %s revoked it)",
		known.Version, known.Ref().Name, dir, known.RevokedBy, teamName)
}

// holdToCurated leaves a skill the id that its own SKILL.md gives it, as the user's blocks and rules know it by that.
func (r *Resolver) holdToCurated(l *Loaded, known snapshot.Known) error {
	if l.Linked {
		return nil
	}
	revoked, err := r.revokedHere(l)
	pin := cmp.Or(revoked, known.Ref())
	if err != nil || l.Curated && pin == l.pin() {
		return err
	}
	if read, err := manifest.Read(l.Dir, ""); err != nil || !manifest.ValidLabel(read.Name) {
		l.ID = pin.SkillID()
	}
	l.Name, l.Hash, l.Curated = pin.Name, pin.Hash, pin != revoked
	l.Declaration, l.Advisory, l.Unadded, l.Fault, l.Tampered = nil, false, false, "", false
	return nil
}

// asCurated completes the answer about a curated copy. Once that is edited, it may go on as a stranger's, as an adopted skill may.
func (r *Resolver) asCurated(l *Loaded, resolved *Resolved) {
	resolved.ID = l.ID
	if resolved.Declaration == nil || resolved.isPlugin || !errors.Is(resolved.Err, snapshot.ErrTampered) {
		return
	}
	if m, err := r.snapshots.Manifest(l.Hash); err == nil {
		resolved.Changes, _ = r.snapshots.CompareCopy(m, l.Dir) // without them it stays refused
	}
}

// revokedHere returns the version, revoked by this home's user or by a publisher outside the team, whose files a folder holds.
func (r *Resolver) revokedHere(l *Loaded) (snapshot.Ref, error) {
	for _, id := range slices.Compact([]string{snapshot.IDFor(l.ID), snapshot.IDFor(filepath.Base(l.Dir))}) {
		revoked, _, err := r.snapshots.Recognisable(id, l.Dir)
		if err != nil {
			return snapshot.Ref{}, err
		}
		for _, ref := range revoked {
			m, err := r.snapshots.Manifest(ref.Hash)
			if errors.Is(err, os.ErrNotExist) { // this home has never had its files
				continue
			} else if err != nil {
				return snapshot.Ref{}, err
			}
			if changes, err := r.changesFrom(ref.Name, m, l.Dir, snapshot.IsAdopted(ref.Name)); err == nil && r.snapshots.Resembles(m, l.Dir, changes) {
				return ref, nil
			}
		}
	}
	return snapshot.Ref{}, nil
}

// askTeamAgain holds a skill that was loaded earlier, and its plugin, to what the team says now. The files of
// a pinned one are checked on each call anyway, so it is looked up again only once some answer in the home has changed.
func (r *Resolver) askTeamAgain(l *Loaded) error {
	if l.Dir == "" || l.Revoked != "" || r.IgnoreFiles {
		return nil
	}
	now, inTeam, err := r.teamEpoch()
	if !inTeam || err != nil || l.Epoch == now && (l.Name != "" || l.Plugin != nil) {
		return err
	}
	if err := r.holdToTeam(l); err != nil || l.Revoked != "" {
		return err
	}
	plugin, err := r.pluginAround(l.Dir)
	if err != nil {
		return err
	}
	if plugin != nil && (l.Plugin == nil || l.Plugin.Curated || plugin.Curated || plugin.Revoked != "") {
		l.Plugin = plugin
	}
	l.Epoch = now
	return nil
}

// teamEpoch returns the home's epoch, if it is in a team that has curated or revoked anything.
func (r *Resolver) teamEpoch() (now uint64, inTeam bool, _ error) {
	if index, err := r.snapshots.KnownIndex(); err != nil || len(index.Parts) == 0 {
		return 0, false, err
	}
	epoch, err := r.epoch()
	if err != nil {
		return 0, true, fmt.Errorf("the home folder cannot be used: %w", err)
	}
	return epoch.Value(), true, nil
}

// RefuseRevoked returns [snapshot.ErrRevoked] if the team has revoked the files in a folder, which are about to be pinned as a version.
func (r *Resolver) RefuseRevoked(dir string, as snapshot.Ref) error {
	l := Loaded{Dir: dir, Name: as.Name, Hash: as.Hash}
	return cmp.Or(r.holdToTeam(&l), l.refusal())
}

// IsKnown reports whether a folder is a skill's wherever it lies: if it may be installed, or an admin may have revoked its files.
func (r *Resolver) IsKnown(dir string) bool {
	if r.MayBeInstalled(dir) {
		return true
	}
	_, candidates, err := r.knownLike(dir)
	return err != nil || slices.ContainsFunc(candidates, func(known snapshot.Known) bool {
		if known.RevokedBy == "" || !known.ByAdmin() {
			return false
		}
		holds, err := r.holdsRevoked(dir, known)
		return holds || err != nil
	})
}

// knowsAsOf reports whether the index of the team's files is as new as the home's copy of the history, which any command may have advanced.
func (r *Resolver) knowsAsOf(seen team.Seen) bool {
	index, _ := r.snapshots.KnownIndex() // a damaged one is of no state
	return index.SkillsMark == seen.SkillsMark
}
