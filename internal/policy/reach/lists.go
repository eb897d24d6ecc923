package reach

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxList is the size of the largest list of packages that is read.
const maxList = 32 << 20

const (
	// beforePackage are the words that may stand before a package on its line.
	beforePackage programs.Set = "- require tool module from image:"
	// ownKeys are a list's own words, and no packages. The values of proseKeys are none either.
	ownKeys   programs.Set = "name version edition dependencies source services build"
	proseKeys programs.Set = "# description authors license readme keywords"
)

// lists reports whether a package is listed in a folder of the project, or in one above it.
func (p *Project) lists(dir string, installer *programs.Installer, name string, runs bool) bool {
	var folders []string
	for dir = path.Clean(dir); len(dir) > 1 && p.Holds(dir); dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	if !slices.Contains(folders, p.Folders[0]) {
		folders = append(folders, p.Folders[0])
	}
	return slices.ContainsFunc(folders, func(dir string) bool {
		if installer.Lists == programs.NodePackages {
			return listsForNode(dir, name, runs)
		}
		for pattern := range installer.Lists.All() {
			files, _ := fs.Glob(os.DirFS(dir), pattern) // the table's patterns are well formed
			for _, file := range files {
				if text, _ := checkout.ReadFile(dir+"/"+file, maxList); namesPackage(text, name) {
					return true
				}
			}
		}
		return false
	})
}

// namesPackage reports whether a line or a quoted text in a list starts with a package's name, or
// with the Go module that holds it.
func namesPackage(text, name string) bool {
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "-") }
	name = plain(name)
	for line := range strings.Lines(plain(text)) {
		if key, _, _ := strings.Cut(strings.TrimSpace(line), " "); proseKeys.Has(key) {
			continue
		}
		for part := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == '"' || c == '\'' }) {
			words := strings.Fields(part)
			for len(words) > 1 && beforePackage.Has(words[0]) {
				words = words[1:]
			}
			if len(words) == 0 || ownKeys.Has(strings.TrimSuffix(words[0], ":")) {
				continue
			}
			listed := packageIn(strings.TrimPrefix(words[0], "go:"))
			if listed == name || strings.Count(listed, "/") > 1 && strings.HasPrefix(name, listed+"/") {
				return true
			}
		}
	}
	return false
}

// listsForNode reads a folder's package.json and its lock file. With runs, the name may also be that of a package's program.
func listsForNode(dir, name string, runs bool) bool {
	var file struct {
		Dependencies, DevDependencies, OptionalDependencies, PeerDependencies, Scripts map[string]string
	}
	text, _ := checkout.ReadFile(dir+"/"+programs.NodePackages, maxList)
	_ = json.Unmarshal([]byte(text), &file, json.MatchCaseInsensitiveNames(true)) // a broken file lists nothing
	for _, listed := range []map[string]string{file.Dependencies, file.DevDependencies, file.OptionalDependencies, file.PeerDependencies} {
		for dependency := range listed {
			if dependency == name || runs && programs.Provides(dependency, name) {
				return true
			}
		}
	}
	if _, err := os.Stat(dir + "/node_modules/.bin/" + name); runs && err == nil && !strings.Contains(name, "/") {
		return true
	}
	// A script's program is the project's, unless it is the system's: `npx rm` would fetch a stranger's package.
	for _, script := range file.Scripts {
		program, _, _ := strings.Cut(strings.TrimPrefix(script, "npx "), " ")
		if runs && packageIn(program) == name && programs.Lookup(name) == nil && !programs.Common.Has(name) {
			return true
		}
	}
	return lockedForNode(dir, name)
}

// lockedForNode reads the lock files, which also have the packages of the other folders in a workspace.
func lockedForNode(dir, name string) bool {
	spellings := []string{`"node_modules/` + name + `"`, "\n  " + name + "@", "\n  '" + name + "@", "\n  /" + name + "@", "\n" + name + "@", "\n\"" + name + "@", `["` + name + "@"}
	return slices.ContainsFunc([]string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}, func(lock string) bool {
		text, _ := checkout.ReadFile(dir+"/"+lock, maxList)
		return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(text, spelling) })
	})
}
