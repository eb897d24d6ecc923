package claudecode

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// No event names the further folders in which Claude Code looks for skills. Its command
// line, its variables and its list of marketplaces do.

// arguments are a command line's.
type arguments []string

// startedWith returns those of the Claude Code that runs a session, where the system shows them.
func startedWith(session string) arguments {
	pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	if err != nil || os.Getenv("CLAUDE_CODE_SESSION_ID") != session { // a program that it starts inherits both
		return nil
	}
	return strings.Split(commandLine(pid), "\x00")
}

// has reports whether any of the options is given.
func (args arguments) has(options ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return slices.Contains(options, option)
	})
}

// values returns the words that follow an option, up to the next one.
func (args arguments) values(spellings ...string) (values []string) {
	wanted := false
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			option, value, _ := strings.Cut(arg, "=")
			wanted, arg = slices.Contains(spellings, option), value
		}
		if wanted && arg != "" {
			values = append(values, arg)
		}
	}
	return values
}

// folders returns those of an option's values that exist.
func (args arguments) folders(option string) (dirs []string) {
	for _, dir := range args.values(option) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(os.Getenv("CLAUDE_PROJECT_DIR"), dir)
		}
		if filepath.IsAbs(dir) && hosts.Exists(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

func pluginsInEnvironment() (dirs []string) {
	for _, name := range []string{"CLAUDE_CODE_PLUGIN_DIRS", "CLAUDE_CODE_PLUGIN_CACHE_DIR", "CLAUDE_CODE_PLUGIN_SEED_DIR"} {
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			if filepath.IsAbs(dir) {
				dirs = append(dirs, filepath.Clean(dir))
			}
		}
	}
	return dirs
}

// localMarketplaces returns the marketplaces that are folders of the user's, whose plugins may load from there.
func localMarketplaces(root string) (dirs []string) {
	if filepath.Base(root) != "plugins" {
		return nil
	}
	for _, marketplace := range hosts.ReadRecord(filepath.Join(root, "known_marketplaces.json")) {
		if dir, _ := hosts.Lookup(marketplace, "source.path").(string); filepath.IsAbs(dir) && hosts.Lookup(marketplace, "source.source") == "directory" {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	slices.Sort(dirs)
	return dirs
}
