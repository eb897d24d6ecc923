package reach

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxList is the size of the largest list of packages that is read.
const maxList = 32 << 20

// packages returns those that a command would fetch, and that the project does not list.
func (p *Project) packages(c programs.Command, dir string) (found []Reach) {
	check := func(installer programs.Installer, word action.Word) {
		switch name := packageIn(word.Text); {
		case word.Unknown && name == word.Text && !isPath(name):
			found = append(found, Reach{Kind: Package, Target: "whose name is known only at run time"})
		case isPath(name), c.Name == "go" && !strings.Contains(strings.Split(name, "/")[0], "."):
		case !p.lists(dir, installer, name):
			found = append(found, Of(Package, name, "Package", name))
		}
	}
	for _, installer := range programs.PackageInstallers {
		words := c.Is(installer.Commands)
		if words == nil {
			continue
		}
		operands := c.Operands(len(words) - 1)
		if installer.Runs {
			// The options after the package are its own. One before it may name the package instead.
			options := c.Before(len(words) - 1)
			named := slices.Concat(options.Values("--package"), options.Values("--from"))
			for _, name := range named {
				check(installer, action.Word{Text: name})
			}
			if operands = operands[:min(1, len(operands))]; named != nil || slices.Contains(options.Words, "--no-install") {
				operands = nil
			}
		}
		for _, operand := range operands {
			if last := words[len(words)-1]; installer.Lists == programs.NodePackages && (last == "create" || last == "init") {
				operand.Text = "create-" + operand.Text
			}
			check(installer, operand)
		}
	}
	if c.Is("uv/run") != nil {
		for _, name := range c.Before(1).Values("--with") {
			check(programs.PythonInstaller, action.Word{Text: name})
		}
	}
	return found
}

// isPath reports whether an installer's operand is a file or a folder, which is judged as one.
func isPath(name string) bool {
	return name != "" && strings.ContainsAny(name[:1], "./~") || !strings.Contains(name, ":") && programs.Set(".go .whl .tgz .gz .txt .deb").Has(path.Ext(name))
}

// packageIn returns a package's name without its version. Where that says from where to
// fetch it, as in "left-pad@npm:other", it is part of the name.
func packageIn(operand string) string {
	if operand == "" || strings.Contains(operand, "://") {
		return operand
	}
	end := 1 + strings.IndexAny(operand[1:], "@=<>~![; ")
	if end == 0 {
		name, tag, _ := strings.Cut(operand, ":")
		if strings.Contains(tag, "/") || programs.Set("npm jsr github gist").Has(name) {
			return operand
		}
		return name // an image's
	}
	if version := operand[end:]; strings.ContainsAny(version, ":/") && !strings.HasPrefix(version, "@workspace:") && !strings.HasPrefix(version, "@sha256:") {
		return operand
	}
	return operand[:end]
}

// lists reports whether a package is listed in a folder of the project, or in one above it.
func (p *Project) lists(dir string, installer programs.Installer, name string) bool {
	var folders []string
	for dir = path.Clean(dir); len(dir) > 1 && p.Holds(dir); dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	if !slices.Contains(folders, p.Folders[0]) {
		folders = append(folders, p.Folders[0])
	}
	return slices.ContainsFunc(folders, func(dir string) bool {
		if installer.Lists == programs.NodePackages {
			return listsForNode(dir, name, installer.Runs)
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
// with the Go module that holds it. A key of the file's own, as in `name = "x"`, does not count.
func namesPackage(text, name string) bool {
	plain := strings.NewReplacer("_", "-").Replace
	name = plain(strings.ToLower(name))
	for line := range strings.Lines(plain(strings.ToLower(text))) {
		for part := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == '"' || c == '\'' }) {
			words := strings.Fields(part)
			for len(words) > 1 && programs.Set("- require tool from image:").Has(words[0]) {
				words = words[1:]
			}
			if len(words) == 0 || programs.Set("name version description authors license readme edition dependencies source services build").Has(strings.TrimSuffix(words[0], ":")) {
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
	for _, script := range file.Scripts {
		if words := strings.Fields(strings.TrimPrefix(script, "npx ")); runs && len(words) > 0 && packageIn(words[0]) == name {
			return true
		}
	}
	// A lock file also has the packages of the other folders in a workspace.
	spellings := []string{`"node_modules/` + name + `"`, "\n  " + name + "@", "\n  '" + name + "@", "\n  /" + name + "@", "\n" + name + "@", "\n\"" + name + "@", `["` + name + "@"}
	return slices.ContainsFunc([]string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}, func(lock string) bool {
		text, _ := checkout.ReadFile(dir+"/"+lock, maxList)
		return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(text, spelling) })
	})
}
