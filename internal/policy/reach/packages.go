package reach

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// packages returns those that a command would fetch, and that the project does not list.
func (p *Project) packages(c programs.Command, dir string) (found []Reach) {
	for i := range programs.PackageInstallers {
		installer := &programs.PackageInstallers[i]
		fetched, runs := fetchedBy(c, installer)
		if installer.Run.Has("uvx") && c.Is(installer.Install) != nil {
			found = append(found, p.fromElsewhere(slices.Concat(fetched, c.Words(c.Options().Values("--requirement"))), dir)...)
		}
		for _, word := range fetched {
			switch name := packageIn(word.Text); {
			case isLocal(c, installer, word):
			case word.Unknown && name == word.Text:
				found = append(found, Reach{Kind: Package, Target: "whose name is known only at run time"})
			case !installer.Bundled.Has(name) && !p.lists(dir, installer, name, runs):
				found = append(found, Reach{Kind: Package, Target: name, Entry: Entry("Package", name, "")})
			}
		}
	}
	return found
}

// fromElsewhere returns the reach of installing from folders and lists that are not the project's, such as a skill's.
// Python's installers run what those name, and a skill's files may be read unasked.
func (p *Project) fromElsewhere(sources []action.Word, dir string) (found []Reach) {
	for _, source := range sources {
		file, _ := paths.Resolve(cmp.Or(dir, p.Folders[0]), source.Text, false) // what does not resolve cannot be installed
		if _, err := os.Stat(file.Path); err == nil && !p.Holds(file.Path) && !p.IsTemporary(file.Path) {
			found = append(found, Reach{Kind: Package, Target: "in " + file.Path})
		}
	}
	return found
}

// fetchedBy returns the packages that a command names, if it is one of an installer's, and whether it runs them.
func fetchedBy(c programs.Command, installer *programs.Installer) (fetched []action.Word, runs bool) {
	if words := c.Is(installer.Install); words != nil {
		options := c.Options()
		if sources := options.Values("--git"); sources != nil && programs.Set("cargo bundle").Has(c.Name) { // to npm, it names git's program
			return c.Words(sources), false
		}
		fetched = append(c.Operands(len(words)-1), c.Words(options.Values("--editable"))...)
		return append(fetched, addedBy(c, options)...), false
	}
	if c.Is("uv/run") != nil && installer.Run.Has("uvx") {
		return addedBy(c, c.Before(1)), true
	}
	words := c.Is(installer.Run)
	if words == nil {
		return nil, false
	}
	// The options after the package are its own. One before it may name the package instead.
	options, operands := c.Before(len(words)-1), c.Operands(len(words)-1)
	fetched = c.Words(options.Values("--package"))
	if installer.Run.Has("uvx") { // npx ignores an option that it does not know
		fetched = append(fetched, c.Words(options.Values("--from"))...)
	}
	if fetched == nil && len(operands) > 0 && (!options.Given("--no-install") || options.Given("--yes")) {
		fetched = operands[:1]
		if verb := words[len(words)-1]; installer.Lists == programs.NodePackages && (verb == "create" || verb == "init") {
			fetched[0].Text = starterFor(fetched[0].Text)
		}
	}
	return append(fetched, addedBy(c, options)...), true
}

// addedBy returns the packages that uv is told to add to those that it runs.
func addedBy(c programs.Command, options *programs.Options) (added []action.Word) {
	for _, list := range c.Words(options.Values("--with")) {
		for name := range strings.SplitSeq(list.Text, ",") {
			if !strings.ContainsAny(name[:min(1, len(name))], "<>=!~") || name == "" { // else it goes on with a range of versions
				added = append(added, action.Word{Text: name, Unknown: list.Unknown})
			}
		}
	}
	return added
}

// starterFor returns the package that `npm create NAME` runs.
func starterFor(name string) string {
	if scope, rest, ok := strings.Cut(name, "/"); ok && strings.HasPrefix(name, "@") {
		return scope + "/create-" + rest
	}
	return "create-" + name
}

// isLocal reports whether an installer's operand is a file or a folder, which is judged as one.
func isLocal(c programs.Command, installer *programs.Installer, word action.Word) bool {
	name := word.Text
	first, _, inFolder := strings.Cut(name, "/")
	switch {
	case strings.HasPrefix(name, "."), strings.HasPrefix(name, "/"), strings.HasPrefix(name, "file:"):
		return true
	case name == "", word.Unknown && !inFolder, strings.ContainsAny(name, ":@"):
		return false
	case c.Name == "go" && !strings.Contains(first, "."), inFolder && installer.Run.Has("uvx"):
		return true
	}
	return !word.Unknown && slices.ContainsFunc(strings.Fields(string(installer.Archives)), func(ending string) bool { return strings.HasSuffix(name, ending) })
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
