//go:build unix

package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/clawguard/clawguard/internal/team"
)

// checkSystemFile wants a file that every user can use, and only root can change. It looks at the path, at where
// that leads, and at each folder above either, up to the system's root. What does not exist is passed over.
func checkSystemFile(path string) error {
	root, err := os.Stat(team.SystemRoot)
	if err != nil {
		return err
	}
	resolved, _ := filepath.EvalSymlinks(path) // it may not exist yet
	for _, name := range []string{path, resolved} {
		for ; name != team.SystemRoot && strings.HasPrefix(name, team.SystemRoot); name = filepath.Dir(name) {
			info, err := os.Stat(name)
			if err != nil {
				continue
			}
			stat := info.Sys().(*syscall.Stat_t)
			owned := stat.Uid == 0 || stat.Uid == root.Sys().(*syscall.Stat_t).Uid
			shared := info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && stat.Gid != 0
			sticky := info.IsDir() && info.Mode()&os.ModeSticky != 0 // nobody can replace another's file there
			if !owned || shared && !sticky {
				return fmt.Errorf("a user other than root can change %s", name)
			} else if info.Mode()&0o005 == 0 {
				return fmt.Errorf("only root can use %s", name)
			}
		}
	}
	return nil
}
