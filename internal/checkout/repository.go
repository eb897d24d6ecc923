package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxConfig = 1 << 20
	// maxConfigFiles is how many are read, with those that they include.
	maxConfigFiles = 64
)

// Worktrees returns the top of each checkout of a repository, given one of them.
func Worktrees(top string) []string {
	common, tops := CommonDir(top), []string{top}
	candidates := []string{filepath.Dir(common)}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have none
	for _, entry := range entries {
		candidates = append(candidates, filepath.Dir(Pointer(filepath.Join(common, "worktrees", entry.Name(), "gitdir"))))
	}
	for _, other := range candidates {
		// The repository can name any folder, so that folder must name it too.
		if other != top && filepath.IsAbs(other) && CommonDir(other) == common {
			tops = append(tops, other)
		}
	}
	return tops
}

// Remotes returns the URLs of each remote of the checkout that a folder is in, by the remote's name.
func Remotes(dir string) map[string][]string {
	top, found := Top(dir)
	if !found {
		return nil
	}
	remotes := map[string][]string{}
	eachSetting(filepath.Join(CommonDir(top), "config"), func(section, key, value string) {
		if name := remoteIn(section); name != "" && (key == "url" || key == "pushurl") {
			remotes[name] = append(remotes[name], value)
		}
	})
	return remotes
}

// HookFolders returns those that core.hooksPath names, for the user and for each worktree of the checkout round a folder.
// An included file counts, whatever its condition.
func HookFolders(dir, home string) (folders []string) {
	top, found := Top(dir)
	if !found {
		return nil
	}
	files := []string{filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config/git/config"),
		filepath.Join(CommonDir(top), "config"), filepath.Join(GitDir(top), "config.worktree")}
	for i := 0; i < len(files); i++ {
		eachSetting(files[i], func(section, key, value string) {
			switch {
			case isInclude(section, key):
				if included := pathIn(files[i], home, value); !slices.Contains(files, included) && len(files) < maxConfigFiles {
					files = append(files, included)
				}
			case key != "hookspath" || !strings.EqualFold(section, "core") || value == "":
			case strings.HasPrefix(value, "~/"):
				folders = append(folders, filepath.Join(home, value[2:]))
			case filepath.IsAbs(value):
				folders = append(folders, filepath.Clean(value))
			default:
				for _, worktree := range Worktrees(top) {
					folders = append(folders, filepath.Join(worktree, value))
				}
			}
		})
	}
	return folders
}

// FilesNamedIn returns the files that one of git's configuration files includes, and its lists of ignored names and attributes.
func FilesNamedIn(file, home string) (included, lists []string) {
	eachSetting(file, func(section, key, value string) {
		if isInclude(section, key) {
			included = append(included, pathIn(file, home, value))
		} else if key == "excludesfile" || key == "attributesfile" {
			lists = append(lists, pathIn(file, home, value))
		}
	})
	return included, lists
}

// isInclude reports whether a setting is include.path, or the path of an includeIf.
func isInclude(section, key string) bool {
	return key == "path" && strings.HasPrefix(strings.ToLower(section), "include")
}

// pathIn returns the path that a value in a configuration file stands for.
func pathIn(file, home, value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(filepath.Dir(file), value)
}

// eachSetting visits those in one of git's configuration files. The key is in lower case.
func eachSetting(file string, visit func(section, key, value string)) {
	text, _ := ReadFile(file, maxConfig)
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		key, value, _ := strings.Cut(line, "=")
		visit(section, strings.ToLower(strings.TrimSpace(key)), valueIn(value))
	}
}

// remoteIn returns the name in a section's header, `remote "NAME"` or `remote.NAME`, or "" if it is another section.
func remoteIn(header string) string {
	end := strings.IndexAny(header, " \t.")
	if end < 0 || !strings.EqualFold(header[:end], "remote") {
		return ""
	}
	return strings.Trim(header[end+1:], " \t\"")
}

// valueIn returns a setting's value without its quotes, and without a comment.
func valueIn(text string) string {
	var value strings.Builder
	quoted := false
	for _, c := range text {
		switch {
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '#' || c == ';'):
			return strings.TrimSpace(value.String())
		default:
			value.WriteRune(c)
		}
	}
	return strings.TrimSpace(value.String())
}
