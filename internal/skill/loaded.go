package skill

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Loaded is the skill in a folder, as it was when it was loaded. A session stores it in this form.
type Loaded struct {
	ID string `json:"id"`
	// SkillVersion is what its frontmatter says.
	SkillVersion string `json:"-"`
	// Dir is a file for a command, which has no folder. It is empty for a skill that the host has loaded from a place unknown.
	Dir string `json:"dir"`
	// Turn is the one in which it was last loaded.
	Turn int `json:"turn"`
	// Name and Hash are the pin of an installed skill, and Stamp is the state of
	// its files when they last matched.
	Name  string       `json:"name,omitempty"`
	Hash  storage.Hash `json:"manifestHash,omitzero"`
	Stamp storage.Hash `json:"stamp,omitzero"`
	// Plugin is the adopted plugin that it is part of, if any.
	Plugin *Loaded `json:"plugin,omitempty"`
	// Unadded marks a pin that only the checkout's lock file gives. It binds, and is no consent.
	Unadded bool `json:"unadded,omitzero"`
	// Declaration is an unpublished skill's own, as it was when it was loaded.
	Declaration *manifest.Declaration `json:"declaration,omitzero"`
	// Advisory marks one that is only a list of pre-approvals, and Linked one
	// that is under development.
	Advisory bool `json:"advisory,omitzero"`
	Linked   bool `json:"linked,omitzero"`
	// Digest is that of its files, when DigestStamp was their state. Both are set only once a grant depends on them.
	Digest      storage.Hash `json:"digest,omitzero"`
	DigestStamp storage.Hash `json:"digestStamp,omitzero"`
	// BareDigest is as in [grants.Version].
	BareDigest storage.Hash `json:"bareDigest,omitzero"`
	// Browsed marks one that was read along with others, and so is not held to its closed list.
	Browsed bool `json:"browsed,omitzero"`
	// Noted says that its usage record has been told that it runs.
	Noted bool `json:"noted,omitzero"`
	// Widens marks one that the owner has let in, so that its grants count beside another's closed list.
	Widens bool `json:"widens,omitzero"`
	// Bundled marks one that ships with the host.
	Bundled bool `json:"bundled,omitzero"`
	// Ended marks what the owner has put in the place of one that could no longer be used. It has no folder, and only the Project grant.
	Ended bool `json:"ended,omitzero"`
	// Agreed marks one that the user has named to a command, which is agreement to its declaration.
	Agreed bool `json:"-"`
	// Fault says why its declaration could not be read. Its calls are then denied.
	Fault string `json:"fault,omitempty"`
	// Tampered says that the fault is in files that are not the ones pinned.
	Tampered bool `json:"tampered,omitzero"`
	// Curated marks a pin that it has because the team has curated its files. Revoked, if set, says that the team has revoked them.
	Curated bool   `json:"curated,omitzero"`
	Revoked string `json:"revoked,omitempty"`
	// Epoch is the home's, from when its files were last looked up among the team's.
	Epoch uint64 `json:"epoch,omitzero"`
}

// refusal returns why its calls are denied, whatever the network says, or nil.
func (l *Loaded) refusal() error {
	switch {
	case l.Revoked != "":
		return snapshot.Refuse(snapshot.ErrRevoked, "%s", l.Revoked)
	case l.Fault == "":
		return nil
	case l.Tampered:
		return snapshot.Refuse(snapshot.ErrTampered, "%s", l.Fault)
	}
	return errors.New(l.Fault)
}

// Is reports whether the two are the same skill.
func (l *Loaded) Is(other *Loaded) bool {
	return l.Dir == other.Dir && (l.Dir != "" || l.ID == other.ID)
}

func (l *Loaded) pin() snapshot.Ref { return snapshot.Ref{Name: l.Name, Hash: l.Hash} }

// Declared reports whether the skill says what it may do.
func (l *Loaded) Declared() bool { return l.Name != "" || l.Declaration != nil || l.Fault != "" }

// State says in one word what the skill is held to.
func (l *Loaded) State() string {
	switch {
	case l.Revoked != "":
		return "revoked"
	case l.Fault != "":
		return "unreadable"
	case l.Ended:
		return "ended"
	case l.Name != "":
		return "pinned"
	case l.Linked:
		return "linked"
	case l.Advisory:
		return "advisory"
	case l.Declared():
		return "unpublished"
	}
	return "undeclared"
}

// Declare takes an unpublished skill at its word.
func (l *Loaded) Declare(read *manifest.Skill) {
	l.Declaration, l.Advisory, l.Fault = nil, false, ""
	if read.Declared {
		l.Declaration, l.Advisory = &read.Declaration, read.OnlyPreapproves()
	}
}

// Load says which skill is in a folder now.
func (r *Resolver) Load(dir string) Loaded {
	epoch, _, _ := r.teamEpoch() // from before the look, so that a change during it shows
	l, err := r.identify(dir)
	if _, broken := errors.AsType[*manifest.Problem](err); broken && r.holdToPublished(&l) == nil && l.Name != "" {
		err = nil // an edit that breaks a published declaration is a change like any other
	}
	if err == nil {
		err = r.holdToPublished(&l)
	}
	if err = r.withTeam(&l, err); err == nil {
		l.Plugin, err = r.pluginAround(dir)
	}
	l.Epoch = epoch
	if err != nil {
		l.Fault, l.Tampered = err.Error(), errors.Is(err, snapshot.ErrTampered)
	}
	return l
}

// MayBeInstalled reports whether a folder has the record of an install, or one that cannot be read.
func (r *Resolver) MayBeInstalled(dir string) bool {
	_, installed, err := r.snapshots.InstalledAt(dir)
	return installed || err != nil
}

// identify knows a skill by the record of its install, by its files, or by the lock file
// of its checkout. Any other is unpublished, and has only its own word.
func (r *Resolver) identify(dir string) (Loaded, error) {
	l := Loaded{ID: filepath.Base(dir), Dir: dir}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		l.Dir = resolved
	}
	if names := pluginNames(l.Dir); len(names) > 0 {
		l.ID = snapshot.IDFor(names[0])
		if plugin, err := r.adoptedPluginAt(dir); plugin != nil || err != nil {
			return *cmp.Or(plugin, &l), err
		}
	}
	read, unreadable := manifest.Read(l.Dir, "")
	if unreadable != nil && l.Dir != dir && strings.EqualFold(filepath.Ext(dir), ".md") { // a command may be a link to any file
		read, unreadable = manifest.Read(dir, "")
	}
	if unreadable == nil {
		l.ID, l.SkillVersion = read.ID, read.Version
	}
	install, installed, err := r.snapshots.InstalledAt(dir)
	pin := snapshot.Ref{Name: install.Name, Hash: install.Hash}
	if err == nil && !installed {
		pin, err = r.Recognise(l.Dir, l.ID, filepath.Base(dir))
	}
	if err == nil && pin.Name == "" {
		pin, err = lockedPin(dir, l.Dir)
		l.Unadded = pin.Name != ""
	}
	l.Linked = install.Linked
	switch {
	case err != nil:
		return l, err
	case !pin.Hash.IsZero():
		l.ID, l.Name, l.Hash = pin.SkillID(), pin.Name, pin.Hash
	case unreadable != nil && lacksSkillFile(l.Dir): // a plugin, or scripts that skills share
	case unreadable != nil:
		return l, unreadable
	default:
		l.Declare(read)
	}
	return l, nil
}

func lacksSkillFile(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filename.OpensAsSkillFile(entry.Name()) })
}

// Recognise returns the installed or revoked version, with one of the ids, whose files a folder holds.
func (r *Resolver) Recognise(dir string, ids ...string) (snapshot.Ref, error) {
	return r.recognise(dir, ids, false)
}

// recognise can be told to look only for a plugin, whose files it then reads only once.
func (r *Resolver) recognise(dir string, ids []string, onlyPlugins bool) (snapshot.Ref, error) {
	var resembled snapshot.Ref
	for _, id := range slices.Compact(ids) {
		revoked, installed, err := r.snapshots.Recognisable(snapshot.IDFor(id), dir)
		if err != nil {
			return snapshot.Ref{}, err
		}
		for i, ref := range slices.Concat(revoked, installed) {
			m, err := r.snapshots.Manifest(ref.Hash)
			if errors.Is(err, os.ErrNotExist) { // this home has never had its files
				continue
			} else if err != nil {
				return snapshot.Ref{}, err
			}
			if onlyPlugins && !snapshot.IsPlugin(m) {
				continue
			}
			changes, err := r.changesFrom(ref.Name, m, dir, onlyPlugins)
			switch {
			case err != nil:
			case len(changes) == 0:
				return ref, nil
			case i < len(revoked) && r.snapshots.Resembles(m, dir, changes):
				resembled = ref
			}
		}
	}
	return resembled, nil
}
