package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/team"
)

// saveRemoval is [settings.save] for edits that take out "the hook" or "the plugin". It deletes
// a file that is left with nothing but the header, which may be nil.
func (s *settings) saveRemoval(h *hosts.Host, o Options, what string, header map[string]any) ([]string, error) {
	changes, err := s.save(h.Name, o, "drop "+what)
	hasComment := strings.Contains(s.text, "/")
	if err != nil || changes == nil || !sameJSON(s.values, header) || hasComment {
		return changes, err
	}
	if info, err := os.Lstat(s.path); err != nil || !info.Mode().IsRegular() { // a link is the user's
		return changes, err
	}
	changes[len(changes)-1] = "delete " + s.path + ", which held only " + what
	return changes, deleteFromHost(h, o, s.path)
}

// deleteFromHost deletes a file or folder, and each folder above it that is then empty, since that would
// make the host seem installed. The homes stay, and so does a folder that one of the host's variables names.
func deleteFromHost(h *hosts.Host, o Options, path string) error {
	if o.DryRun {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	tops := []string{o.UserHome, o.Home}
	if o.Managed {
		tops = append(tops, team.SystemRoot)
	}
	for _, variable := range h.Protected.Variables {
		if moved := os.Getenv(variable.Name); moved != "" {
			tops = append(tops, filepath.Clean(paths.ExpandHome(moved, o.UserHome)))
		}
	}
	for dir := filepath.Dir(path); !slices.Contains(tops, dir); dir = filepath.Dir(dir) {
		belowTop := slices.ContainsFunc(tops, func(top string) bool { return paths.Within(dir, top) })
		if !belowTop || syscall.Rmdir(dir) != nil { // which refuses a link, and a folder that holds anything
			break
		}
	}
	return nil
}
