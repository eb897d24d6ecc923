package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

const (
	// timeLimit leaves the user time to unlock a password manager.
	timeLimit = 30 * time.Second
	maxOutput = 64 << 10
	// daemonWait is how long a process that the program leaves running, such as an agent, may keep its output open.
	daemonWait = 200 * time.Millisecond
)

// projectVariables would lead a program back to the project, from any folder.
var projectVariables = strings.Fields("PWD OLDPWD GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE")

// program prints a secret.
type program struct {
	// name is what an error calls it.
	name  string
	argv  []string
	input string
	// set are added to the user's variables, and unset are taken from them.
	set, unset []string
}

// output runs a program in the root folder, with no terminal, and returns what it prints.
// Either of its streams may hold the value, so an error has nothing from them.
func (f Finder) output(ctx context.Context, p program) (string, error) {
	folders := f.trustedFolders()
	path, found := findIn(folders, p.argv[0])
	if !found {
		return "", fmt.Errorf("%s cannot run, as %s is not installed", p.name, p.argv[0])
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	printed := &limitedOutput{full: cancel}
	cmd := exec.CommandContext(ctx, path, p.argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = "/", strings.NewReader(p.input), printed, daemonWait
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(projectVariables, name) || slices.Contains(p.unset, name)
	})
	cmd.Env = append(append(cmd.Env, p.set...), "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
	isolate(cmd)
	err := cmd.Run()
	value := strings.TrimSpace(string(printed.data))
	switch {
	case len(printed.data) > maxOutput:
		return "", fmt.Errorf("%s printed more than %d KiB", p.name, maxOutput>>10)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("%s did not finish within %s", p.name, timeLimit)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s failed (%w)", p.name, err)
	case value == "":
		return "", fmt.Errorf("%s printed nothing", p.name)
	}
	return value, nil
}

// trustedFolders returns those of PATH that are outside the project. A skill could put
// a program of its own into one that is inside, such as an active .venv/bin.
func (f Finder) trustedFolders() []string {
	home, _ := os.UserHomeDir() // without it, every folder of the project counts
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		resolved, err := filepath.EvalSymlinks(folder)
		return err != nil || !filepath.IsAbs(folder) || slices.ContainsFunc(f.Project, func(project string) bool {
			// One that holds the whole home holds the user's own programs too.
			return !paths.Within(home, project) && (paths.Within(folder, project) || paths.Within(resolved, project))
		})
	})
}

func findIn(folders []string, name string) (path string, found bool) {
	if strings.HasPrefix(name, "/") {
		return name, true
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, true
		}
	}
	return "", false
}

// limitedOutput keeps what a program prints, and calls full once that is too much.
type limitedOutput struct {
	data []byte
	full func()
}

func (o *limitedOutput) Write(p []byte) (int, error) {
	if o.data = append(o.data, p...); len(o.data) > maxOutput {
		o.full()
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}
