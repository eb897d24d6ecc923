package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
)

// Choose returns the hosts that are meant when none is named: those that are installed or set up or, to
// remove, those for which that would change something. With Managed, each that has system settings is
// set up, since root does not see what users have installed, or will.
func Choose(o Options, remove bool) (names []string) {
	setUp := Hosts(o)
	trial := o
	trial.DryRun = true
	for _, h := range all.Hosts {
		meant := slices.Contains(setUp, h)
		if remove {
			changes, err := Edit(h.Name, trial, true)
			meant = changes != nil || err != nil && (meant || o.Managed)
		} else {
			meant = meant || isInstalled(h, o.UserHome) || o.Managed && HasSystemSettings(h.Name)
		}
		if meant {
			names = append(names, h.Name)
		}
	}
	return names
}

// isInstalled looks for a host's programs and folders. It runs nothing.
func isInstalled(h *hosts.Host, userHome string) bool {
	for _, program := range h.Setup.Programs {
		if _, err := exec.LookPath(program); err == nil {
			return true
		}
	}
	for _, folder := range h.Setup.Folders {
		if hosts.Exists(filepath.Join(userHome, folder)) {
			return true
		}
		for _, variable := range h.Protected.Variables {
			rest, moves := strings.CutPrefix(folder+"/", variable.Usual+"/")
			if moved := os.Getenv(variable.Name); moves && moved != "" && hosts.Exists(filepath.Join(moved, variable.Within, rest)) {
				return true
			}
		}
	}
	return false
}
