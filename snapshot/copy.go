package snapshot

import (
	"os"
	"path"
	"strings"

	"github.com/clawguard/clawguard/manifest"
)

// CheckCopy returns [ErrTampered] unless dir holds exactly the files of the named
// skill's manifest. It first deletes the caches that Python would run in place of
// the pinned source.
func CheckCopy(name string, m *manifest.Manifest, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Refuse(ErrTampered, "the folder of %s cannot be read: %s", name, err)
	}
	defer root.Close()
	for _, file := range m.Files {
		if strings.HasSuffix(file.Path, ".py") {
			_ = root.RemoveAll(path.Join(path.Dir(file.Path), "__pycache__")) // one that stays is an added file
		}
	}
	changes, err := m.CompareCopy(dir)
	if err != nil || len(changes) == 0 {
		return err
	}
	return Refuse(ErrTampered, "the skill in %s is not the installed %s: %.200q is %s; `clawguard verify` lists the differences, and `clawguard update` takes a newer version",
		dir, name, changes[0].Path, changes[0].Kind)
}
