package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// picker is [action.Files.Picks].
type picker = func(path string, folder bool) action.Pick

// rule is one pattern by which a program takes files or leaves them out.
type rule struct {
	// match is nil if the pattern cannot be read. The rule then takes everything, or leaves out nothing.
	match *regexp.Regexp
	pick  action.Pick
	// wholePath says that the pattern is for the path, and not for the last name.
	wholePath      bool
	files, folders bool
}

func (u rule) holds(name string, folder bool) bool {
	switch {
	case folder && !u.folders || !folder && !u.files:
		return false
	case u.match == nil:
		return u.pick != action.Skip
	case u.wholePath:
		return u.match.MatchString(name)
	}
	return u.match.MatchString(path.Base(name))
}

// maxRules is the most patterns of one program that count. Past it, it is taken to read everything.
const maxRules = 256

// lastRule returns a picker in which the last rule that holds decides. spell gives a path as the
// program would, and otherwise is the pick for a file of which no rule holds.
func lastRule(rules []rule, otherwise action.Pick, spell func(string) string) picker {
	if len(rules) > maxRules {
		return func(string, bool) action.Pick { return action.Take }
	}
	return func(within string, folder bool) action.Pick {
		name := spell(within)
		for _, u := range slices.Backward(rules) {
			if u.holds(name, folder) {
				return u.pick
			}
		}
		if folder {
			return action.Undecided
		}
		return otherwise
	}
}

// below spells a path inside a folder as most programs do: after the folder as it was given, less "./".
func below(root string) func(string) string {
	return func(within string) string { return strings.TrimPrefix(under(root, within), "./") }
}

// wildcard is [reader.matcher] for a word that may be known only at run time.
func (r *reader) wildcard(glob string, how pattern.Mode) *regexp.Regexp {
	if !known(glob) {
		return nil
	}
	return r.matcher(glob, how)
}

// files returns which files a search reads in a folder.
func (r *reader) files(p *programs.Program, a *arguments, root string) action.Files {
	files := action.Files{Picks: r.picks(a, root), Follows: a.has("follow") || a.has("deep-follow")}
	if depth, ok := a.value("depth"); ok && isDigits(depth) {
		levels, _ := strconv.Atoi(depth) // the largest number, if it is too large
		files.Picks = withDepth(files.Picks, levels)
	}
	unrestricted := len(a.values("unrestricted"))
	switch p.Implied {
	case "ripgrep":
		// A further ignore file could take back any rule, and show hidden files.
		files.SkipsHidden = !a.has("hidden") && unrestricted < 2 && !a.has("ignore-file")
		files.LooseParents = path.Clean(root) != "." && !isAbs(root)
		if !a.has("no-ignore") && unrestricted == 0 {
			files.IgnoreFiles = []string{".gitignore", ".ignore", ".rgignore"}
			if a.has("no-ignore-vcs") {
				files.IgnoreFiles = files.IgnoreFiles[1:]
			}
		}
	case "ag":
		files.SkipsHidden = !a.has("hidden")
	}
	if p.Implied != "ag" || !files.SkipsHidden { // to ag, a type shows no hidden file
		files.OfType = ofType(a)
	}
	return files
}

// picks returns what a program's patterns say of the files in a folder, or nil if it has none.
func (r *reader) picks(a *arguments, root string) picker {
	var rules []rule
	otherwise, first := action.Undecided, true
	for _, o := range a.options {
		switch o.effect {
		case "include": // BSD's grep tries the path too
			rules = append(rules, rule{match: r.wildcard(o.value, 0), files: true}, rule{match: r.wildcard("*"+o.value, 0), files: strings.Contains(o.value, "/"), wholePath: true})
			if first && !a.has("read") {
				otherwise = action.Skip
			}
			first = false
		case "exclude":
			rules, first = append(rules, rule{match: r.wildcard(o.value, 0), pick: action.Skip, files: true}), false
		case "exclude-dir", "exclude-any":
			rules = append(rules, rule{match: r.wildcard(strings.TrimRight(o.value, "/"), 0), pick: action.Skip, folders: true, files: o.effect == "exclude-any"})
		case "type-not":
			if slices.Contains(programs.FileType(o.value), "*."+o.value) && !a.has("any-type") && !a.has("type") {
				rules = append(rules, rule{match: r.matcher("*."+o.value, 0), pick: action.Skip, files: true})
			}
		case "glob", "iglob":
			if !strings.HasPrefix(o.value, "!") {
				otherwise = action.Skip
			}
		}
	}
	// Ripgrep tries the globs that ignore case last.
	for _, glob := range a.values("glob") {
		rules = r.appendGlob(rules, glob, a.has("iglobs"))
	}
	for _, glob := range a.values("iglob") {
		rules = r.appendGlob(rules, glob, true)
	}
	if rules == nil {
		return nil
	}
	if inside, ok := paths.Cut(root, r.st.dir); ok {
		root = "./" + inside
	}
	return lastRule(rules, otherwise, below(root))
}

// appendGlob appends the rules of one of ripgrep's globs.
func (r *reader) appendGlob(rules []rule, glob string, fold bool) []rule {
	u, how := rule{pick: action.Take, folders: true}, pattern.Filenames|pattern.GlobLeadingDot
	if rest, ok := strings.CutPrefix(glob, "!"); ok {
		glob, u.pick = rest, action.Skip
	}
	if fold {
		how |= pattern.NoGlobCase
	}
	glob, onlyFolders := strings.CutSuffix(strings.TrimRight(glob, " \t"), "/")
	u.files, u.wholePath = !onlyFolders, strings.Contains(glob, "/")
	if !known(glob) || len(glob) > maxPath || glob == "" || glob[0] == '#' {
		return append(rules, rule{pick: u.pick, files: true, folders: true})
	}
	for _, choice := range r.choices(glob) {
		choice = strings.TrimPrefix(choice, "/")
		u.match = nil
		if !strings.ContainsAny(choice, "{}") { // to ripgrep, {a} is a choice of one
			u.match = r.matcher(choice, how)
		}
		rules = append(rules, u)
	}
	return rules
}

// withDepth also leaves out what is more than so many levels down.
func withDepth(picks picker, levels int) picker {
	return func(path string, folder bool) action.Pick {
		switch depth := strings.Count(path, "/") + 1; {
		case depth > levels, folder && depth == levels:
			return action.Skip
		case picks == nil:
			return action.Undecided
		}
		return picks(path, folder)
	}
}

// ofType returns [action.Files.OfType] for a search's types.
func ofType(a *arguments) func(string) bool {
	types := a.values("type")
	if types == nil {
		return nil
	}
	var globs []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(types))) {
		listed := programs.FileType(name)
		if listed == nil || a.has("any-type") {
			return func(string) bool { return true }
		}
		globs = append(globs, listed...)
	}
	return func(name string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			fits, _ := path.Match(glob, name) // the table's patterns are well formed
			return fits
		})
	}
}

// spellTypes rewrites the options of ag and ack that name a type, such as --js, as --type=js.
func spellTypes(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if name, ok := strings.CutPrefix(arg, "--"); ok && len(name) < 16 && programs.FileType(name) != nil && (i == 0 || args[i-1] != "--match") {
			args[i] = "--type=" + name
		}
	}
	return args
}

// pathspecs returns what git's pathspecs pick in the current folder, unless they may name files outside it.
func (r *reader) pathspecs(specs []string) (picks picker, inside bool) {
	var takes, skips []rule
	otherwise := action.Undecided
	for _, spec := range specs {
		u := rule{files: true, wholePath: true}
		for _, magic := range []string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(spec, magic); ok {
				spec, u.pick = rest, action.Skip
			}
		}
		spec = path.Clean(spec)
		if !known(spec) || isAbs(spec) || strings.HasPrefix(spec, "..") || strings.HasPrefix(spec, ":") {
			if u.pick == action.Skip {
				continue
			}
			return nil, false
		}
		if spec == "." {
			spec = "*"
		}
		inFolder, literal := u, u
		u.match, inFolder.match = r.matcher(spec, 0), r.matcher(pattern.QuoteMeta(spec, 0)+"/*", 0)
		literal.match = r.matcher(pattern.QuoteMeta(spec, 0), 0)
		if u.pick == action.Skip {
			skips = append(skips, u, inFolder)
		} else {
			takes, otherwise = append(takes, u, inFolder, literal), action.Skip
		}
	}
	return lastRule(append(takes, skips...), otherwise, below(".")), true
}

// archiveSearch returns the search of an archiver, which copies all but what some patterns match.
// Such a pattern is for a path and all that is inside, and its * crosses slashes.
func (r *reader) archiveSearch(root string, globs []string) action.Search {
	var rules []rule
	for _, glob := range globs {
		rules = append(rules, rule{match: r.wildcard(glob, 0), pick: action.Skip, files: true, folders: true, wholePath: true})
	}
	return action.Search{Files: action.Files{Picks: lastRule(rules, action.Undecided, func(within string) string { return under(root, within) })}}
}
