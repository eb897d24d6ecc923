package install

import (
	"io/fs"
	"os"
	"path"
	"slices"
)

// installersFolders may hold the checkouts of dependencies, which are nobody's work.
var installersFolders = []string{"node_modules", ".venv"}

func isGit(p string) bool { return path.Base(p) == ".git" }

// holdsRepository reports whether a folder has a .git at any depth, whose history no pin has a copy of.
func holdsRepository(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(p string, entry fs.DirEntry, err error) error {
		if found = isGit(p); found {
			return fs.SkipAll
		} else if err == nil && entry.IsDir() && slices.Contains(installersFolders, entry.Name()) {
			return fs.SkipDir
		}
		return nil // what cannot be read cannot be deleted either
	})
	return found
}
