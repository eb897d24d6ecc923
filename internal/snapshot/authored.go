package snapshot

import (
	"errors"
	"io/fs"
	"os"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
)

// An author's folder is one that this home has published a skill from. The home keeps the
// version that was last published from it in installs/authored/NETWORK-KEY.json, in the form
// of an [Install]. It is apart from the installs, as nothing may ever replace or delete such a folder.

func (s *Store) authoredPath(network, dir string) string {
	return s.home.Path("installs", "authored", network+"-"+installKey(dir)+".json")
}

// authoredOn returns the network whose record of a folder counts: the team's, if that has one.
func (s *Store) authoredOn(dir string) string {
	if _, err := os.Lstat(s.authoredPath(team.Parent, dir)); err == nil && !s.chosen {
		return team.Parent
	}
	return s.network
}

// AuthoredAt returns the version that was last published from a folder, or else the zero
// value. The folder is absolute, and has no link in it.
func (s *Store) AuthoredAt(dir string) (Install, error) {
	version, err := readAuthored(s.authoredPath(s.authoredOn(dir), dir))
	if errors.Is(err, fs.ErrNotExist) {
		return Install{}, nil
	}
	return version, err
}

func readAuthored(path string) (version Install, _ error) {
	err := durable.ReadJSON(path, installFormat, &version)
	return version, durable.IfDamaged(err, "delete it, and run `clawguard publish` on the skill's folder again")
}

// WriteAuthored records that a version was published from its folder. That takes the place of
// an adoption of the folder, which would go on holding it to older files.
func (s *Store) WriteAuthored(version Install) error {
	path := s.authoredPath(s.network, version.Dir)
	if last, _ := readAuthored(path); last != version { // a damaged one differs
		if err := durable.WriteJSON(path, installFormat, version); err != nil {
			return err
		}
	}
	if was, _, _ := s.InstalledAt(version.Dir); IsAdopted(was.Name) { // a damaged one is reported when it is used
		return s.ForgetInstall(was)
	}
	return nil
}

// ForgetAuthored drops a folder's record, if it has one.
func (s *Store) ForgetAuthored(dir string) error {
	if err := os.Remove(s.authoredPath(s.authoredOn(dir), dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// isAuthors reports whether the named skill is published from a folder, and not installed in it.
func (s *Store) isAuthors(name, dir string) bool {
	if version, err := s.AuthoredAt(dir); err != nil || name == "" || version.Name != name {
		return false
	}
	_, installed, err := s.InstalledAt(dir)
	return err == nil && !installed
}

// Changes returns how a folder differs from the named skill's manifest. What git ignores is no
// change in its author's folder, as that was never published.
func (s *Store) Changes(name string, m *manifest.Manifest, dir string) ([]manifest.Change, error) {
	if s.isAuthors(name, dir) {
		return m.CompareDir(dir)
	}
	return s.CompareCopy(m, dir)
}
