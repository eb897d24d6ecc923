package sandbox

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/shell"
)

// maxSettings is the size of the largest dotenv file or git configuration that is read.
const maxSettings = 1 << 20

// readSettings reads a small, ordinary file, which the command may have replaced with anything.
func readSettings(name string) (text string, ok bool) {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSettings+1))
	return string(data), err == nil && len(data) <= maxSettings
}

// onlySettings reports whether a dotenv file holds just words, numbers, keys and loopback
// URLs. With no other host and no path, it can neither run code nor redirect a program.
func onlySettings(name string) bool {
	const value = `(?:[\w+=@-]*|[a-z]+://(?:[\w:-]+@)?(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/[\w/-]*)?)`
	setting := regexp.MustCompile(`^(?:(?:export )?([A-Za-z_]\w*)=(?:` + value + `|"` + value + `"|'` + value + `')|#[^\r]*|)\s*$`)
	// A bare word is a relative path too, and hosts hand a workspace's dotenv file on to the guard.
	steers := regexp.MustCompile(`(?i)proxy|tls|ssl|command|cmd|sandbox|config|(?:home|dirs?|path|file)$|^(?:clawguard|openclaw|gemini_cli|claude_code|git)_`)
	text, ok := readSettings(name)
	for line := range strings.Lines(text) {
		parts := setting.FindStringSubmatch(line)
		ok = ok && parts != nil && !shell.LoadsCode(parts[1]) && !steers.MatchString(parts[1])
	}
	return ok
}

// madeByGit reports whether a file is one that git's init, clone or worktree leaves, and runs nothing.
func (s *sweep) madeByGit(name string) bool {
	text, ok := readSettings(name)
	switch dir := path.Dir(name); {
	case strings.HasSuffix(dir, "/.git/hooks"):
		return strings.HasSuffix(name, ".sample")
	case strings.HasSuffix(name, "/.git/config"):
		return ok && harmlessEdit("", text, s.runsNoHooks)
	case path.Base(name) == "commondir":
		return text == "../..\n" && strings.HasSuffix(path.Dir(dir), "/.git/worktrees")
	case path.Base(name) == ".git":
		// With no link on the way, the configuration and hooks that it leads to are protected by name.
		target, named := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "gitdir: ")
		resolved, err := filepath.EvalSymlinks(target)
		return named && err == nil && path.IsAbs(target) && resolved == target && s.madeByGit(target+"/commondir")
	}
	return false
}

// runsNoHooks reports whether a push to a remote runs nothing that the command could have written.
// A bare repository's hooks are not protected by name, as those in a folder .git are.
func (s *sweep) runsNoHooks(remote string) bool {
	if regexp.MustCompile(`^(?:(?:https?|ssh|git)://[^\s";#]+|(?:[\w.-]+@)?\w[\w.-]*:/?[\w~][\w./~-]*)$`).MatchString(remote) {
		return true
	}
	remote = strings.TrimPrefix(remote, "file://")
	dir, err := filepath.EvalSymlinks(remote)
	if err != nil || !path.IsAbs(remote) || strings.ContainsAny(remote, `";#%`) || strings.TrimSpace(remote) != remote {
		return false // git may take it for another folder
	} else if reach, _ := s.rules.Path(action.Write, dir+"/hooks/update"); reach != policy.Granted {
		return true
	}
	_, notBare := os.Lstat(dir + "/HEAD")
	_, noTwin := os.Lstat(remote + ".git")
	return os.IsNotExist(notBare) && os.IsNotExist(noTwin)
}
