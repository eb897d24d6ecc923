package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
)

// refreshSpacing is the least time between two starts of the refresher.
const refreshSpacing = time.Second

// clawguardProgram returns the path of clawguard, which is beside this program.
func clawguardProgram() (string, error) {
	hook, err := os.Executable()
	return filepath.Join(filepath.Dir(hook), "clawguard"+filepath.Ext(hook)), err
}

// startRefresh runs `clawguard session refresh`, and does not wait for it.
// If it cannot, snapshots go stale, and that denies.
func startRefresh(home config.Home, ignoreVariables bool) {
	mark := filepath.Join(home.LockDir(), "refresh.started")
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < refreshSpacing {
		return
	}
	program, err := clawguardProgram()
	if err != nil || os.MkdirAll(home.LockDir(), 0o700) != nil || os.WriteFile(mark, []byte{'\n'}, 0o600) != nil {
		return
	}
	cmd := exec.Command(program, "session", "refresh", "--home", string(home))
	cmd.Dir, cmd.Env = string(home), os.Environ()
	if ignoreVariables {
		// Proxies and certificates would redirect its requests as surely as our own variables.
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return !strings.HasPrefix(strings.ToUpper(variable), "SYSTEMROOT=") })
		cmd.Env = append(cmd.Env, "HOME="+string(home))
	}
	if detach(cmd); cmd.Start() == nil {
		go cmd.Wait() //nolint:errcheck // a sandbox outlives it, and must leave no zombie
	}
}
