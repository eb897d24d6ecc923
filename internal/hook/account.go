package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/shell"
	"github.com/clawguard/clawguard/internal/team"
)

// accountHome returns the user's home folder as the system records it. One managed command serves every
// user, and must not take that from HOME, as a policy's ~ would then be about any folder.
func accountHome(ctx context.Context) (string, error) {
	id := fmt.Sprint(os.Getuid())
	home, found := shell.HomeOf("#" + id)
	if !found { // macOS, or a directory service. Both programs print a line as in /etc/passwd.
		ask := exec.CommandContext(ctx, "/usr/bin/getent", "passwd", id)
		if runtime.GOOS == "darwin" {
			ask = exec.CommandContext(ctx, "/usr/bin/id", "-P")
		}
		ask.Env = []string{}
		line, _ := ask.Output() // a failure gives no folder
		if fields := strings.Split(string(line), ":"); len(fields) >= 7 {
			home = fields[len(fields)-2]
		}
	}
	if !strings.HasPrefix(home, "/") {
		return "", errors.New("the system records no home folder for the user " + id + "; ask this machine's administrator to give them one")
	}
	return filepath.Join(team.SystemRoot, home), nil
}
