package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/gitignore"
	"github.com/clawguard/clawguard/internal/limits"
)

// repository is the git checkout that a folder is in. It knows what git ignores there
// by rules from outside the folder. The rules are read here, since git would say of an
// ignored folder that all in it is ignored.
type repository struct {
	// A path of the skill becomes one from the top of the checkout by losing
	// below, for a checkout inside the skill, and gaining above.
	above, below string
	rules        gitignore.Rules
	foldCase     bool
	// ignoresAll is set inside an ignored folder, where only tracked files count.
	ignoresAll bool
	// tracked holds the files in git's index, and their folders, from the folder on.
	tracked func() map[string]bool
}

// anyName is a name that only a rule for every name matches.
const anyName = "\x00\x00\x00\x00\x00\x00\x00\x00"

// openRepository returns the checkout that holds dir, or nil. below is dir's path in the skill.
func openRepository(dir, below string) (*repository, error) {
	r, top := &repository{below: below}, dir
	for !isCheckout(top) {
		if filepath.Dir(top) == top {
			return nil, nil
		}
		r.above, top = filepath.Base(top)+"/"+r.above, filepath.Dir(top)
	}
	r.tracked = sync.OnceValue(func() map[string]bool { return trackedIn(dir) })
	if err := r.readSettings(top); err != nil {
		return nil, err
	}

	folderIgnored, parent := false, ""
	for name := range strings.SplitAfterSeq(r.above, "/") {
		if name == "" {
			break
		}
		if err := r.readRules(filepath.Join(top, parent, ignoreFile), parent); err != nil {
			return nil, err
		}
		parent += name
		folderIgnored = folderIgnored || r.matches(strings.TrimSuffix(parent, "/"), true)
	}
	switch {
	case below != "" || !folderIgnored && !r.matches(r.above+filename.SkillFile, false):
	case r.tracked()[filename.SkillFile] || r.tracked()[strings.ToLower(filename.SkillFile)]:
		r.ignoresAll = folderIgnored
	default:
		// The skill as a whole is kept out of git. That says nothing about its files,
		// but a rule such as *.log still does.
		r.rules = slices.DeleteFunc(r.rules, func(rule gitignore.Rule) bool { return rule.Matches(r.above+anyName, true, r.foldCase) })
	}
	return r, nil
}

func isCheckout(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil
}

// readSettings reads core.ignoreCase, the user's own excludes and the repository's.
func (r *repository) readSettings(top string) error {
	gitDir, askIn := checkout.CommonDir(top), top
	if info, err := os.Stat(gitDir); err != nil || !info.IsDir() {
		askIn = filepath.Dir(top) // git refuses to run in a worktree that has lost its repository
	}

	excludes, err := gitSetting(askIn, "--path", "core.excludesFile")
	if err != nil {
		return err
	}
	ignoreCase, err := gitSetting(askIn, "--bool", "core.ignoreCase")
	if err != nil {
		return err
	}
	r.foldCase = ignoreCase == "true"
	home, _ := os.UserHomeDir() // without one there is no such file
	excludes = cmp.Or(excludes, filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git", "ignore"))
	if !filepath.IsAbs(excludes) {
		excludes = filepath.Join(top, excludes)
	}
	return cmp.Or(r.readRules(excludes, ""), r.readRules(filepath.Join(gitDir, "info", "exclude"), ""))
}

// readRules adds a file's rules for dir, if there is such a file.
func (r *repository) readRules(file, dir string) error {
	if info, err := os.Stat(file); err != nil && !errors.Is(err, fs.ErrPermission) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	data, err := limits.ReadFile(os.OpenFile, file, limits.MaxIgnoreSize)
	if err == nil {
		r.rules, err = appendIgnore(r.rules, dir, data)
	}
	if err != nil {
		return fileProblem(file, err)
	}
	return nil
}

// matches reports whether the rules from outside ignore a path from the top of the checkout.
func (r *repository) matches(p string, isDir bool) bool {
	_, ignored := r.rules.Match(p, isDir, r.foldCase)
	return ignored
}

// ignores reports whether git's rules ignore a path of the skill, whose own rules come first.
func (r *repository) ignores(own gitignore.Rules, p string, isDir bool) bool {
	if r.ignoresAll {
		return true
	}
	if matched, ignored := own.Match(p, isDir, r.foldCase); matched {
		return ignored
	}
	return r.matches(r.above+p[len(r.below):], isDir)
}

// enter returns the checkout as it is inside a folder of the skill. r may be nil.
func (r *repository) enter(own gitignore.Rules, dir string) *repository {
	if r == nil || !r.ignores(own, dir, true) {
		return r
	}
	inside := *r
	inside.ignoresAll = true
	return &inside
}

// tracks reports whether a path of the skill is in git's index, which no rule applies to.
func (r *repository) tracks(p string) bool { return r.tracked()[p[len(r.below):]] }

// trackedIn is empty if git cannot list its index, so that the rules leave out more.
func trackedIn(dir string) map[string]bool {
	list, _ := git(dir, "ls-files", "-z")
	return withFolders(strings.Split(list, "\x00"))
}

// withFolders returns the set of the paths and of all the folders above them.
func withFolders(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, p := range paths {
		for ; !set[p]; p = path.Dir(p) {
			set[p] = true
		}
	}
	return set
}

// gitSetting is empty if the setting is not set, or git is not installed.
func gitSetting(dir, kind, name string) (string, error) {
	value, err := git(dir, "config", kind, "--get", name)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrNotFound), exited && exit.ExitCode() == 1:
		return strings.TrimSpace(value), nil
	case exited:
		err = fmt.Errorf("%w: %.200q", err, strings.TrimSpace(string(exit.Stderr)))
	}
	return "", fileProblem(dir, fmt.Errorf("what git ignores is not known, as `git config %s` fails (%w); mend git's settings", name, err))
}

// git runs a command that only reads. The checkout may be a stranger's, so its
// settings may neither start a file monitor nor fetch missing objects.
func git(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "core.fsmonitor="}, args...)...)
	// Git's hooks run with these set, perhaps for another checkout.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
	}), "GIT_ALLOW_PROTOCOL=none")
	out, err := cmd.Output()
	return string(out), err
}
