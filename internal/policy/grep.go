package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// grepSwitches are the parameters by which hosts' Grep tools search more, each with the same option of ripgrep.
var grepSwitches = map[string]string{
	"-i": "-i", "ignoreCase": "-i", "multiline": "-U", "no_ignore": "--no-ignore", "includeIgnoredFiles": "--no-ignore",
}

// addGrep reads a Grep of a folder as the ripgrep command that it stands for.
func (r *reader) addGrep(folder string, globs []string) {
	argv := []string{"rg", "--hidden", "--glob=!.git"}
	for _, p := range r.params {
		if option := grepSwitches[p.name]; option != "" && p.value != false {
			argv = append(argv, option)
		}
	}
	patterns := r.texts([]string{"pattern"}, nil)
	if patterns == nil {
		patterns = []string{""}
	}
	for _, pattern := range patterns {
		argv = append(argv, "--regexp="+pattern)
	}
	narrowed := slices.Concat(argv, globOptions(globs), r.narrowing())
	readings := [][]string{narrowed}
	if r.tool.bound || r.isSet("include") { // some tools of this name ignore those parameters
		readings = append(readings, argv)
	}
	if r.isSet("fixed_strings") || r.isSet("literal") {
		for _, argv := range readings {
			readings = append(readings, append(slices.Clip(argv), "--fixed-strings"))
		}
	}
	for _, argv := range readings {
		// Hosts give ripgrep the folder's whole path.
		same, err := shell.ReadArgv(append(argv, "--", absoluteIn(r.dir, folder)), shell.Context{Dir: r.dir, Home: r.home})
		if err != nil {
			r.fail("its search cannot be read: %w", err)
		}
		r.addPath(folder)
		if i := slices.IndexFunc(same, func(a action.Action) bool { return a.Search != nil }); i >= 0 {
			r.actions[len(r.actions)-1].Search = same[i].Search
		}
	}
}

// addMany records the files that read_many_files prints for a folder or a glob.
func (r *reader) addMany(name string) {
	folder, search := name, &action.Search{}
	if !r.isSet("file_filtering_options") {
		search.IgnoreFiles = []string{".gitignore"}
	}
	if strings.ContainsAny(name, "*?[{(") {
		var glob string
		folder, glob = doublestar.SplitPattern(name)
		search.Picks = func(path string, isFolder bool) action.Pick {
			// The tool ignores case, and reads a "(" as the start of a choice.
			fits, err := doublestar.Match(strings.ToLower(glob), strings.ToLower(path))
			if isFolder || fits || err != nil || strings.Contains(glob, "(") {
				return action.Undecided
			}
			return action.Skip
		}
	}
	r.actions = append(r.actions, action.Action{Kind: action.Read, Role: action.Mention, Target: folder, Dir: r.dir, Recursive: true, Search: search})
}

func (r *reader) isSet(name string) bool {
	return slices.ContainsFunc(r.params, func(p parameter) bool { return p.name == name && p.value != false })
}

func absoluteIn(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return dir + "/" + name
}

func (r *reader) narrowing() (options []string) {
	for _, p := range r.params {
		switch text, _ := p.value.(string); {
		case p.name == "output_mode" && (text == "files_with_matches" || text == "count"):
			options = append(options, "--count")
		case p.name == "type" && text != "":
			options = append(options, "--type="+text)
		}
	}
	return options
}

// globOptions returns options that take in whatever a host may mean by some globs.
// Some split one at blanks and commas, and they differ on the folder that it starts from.
func globOptions(globs []string) (options []string) {
	for _, whole := range globs {
		for word := range strings.FieldsFuncSeq(whole, func(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' }) {
			parts := []string{word}
			if !strings.Contains(word, "{") || !strings.Contains(word, "}") {
				parts = strings.Split(word, ",")
			}
			for _, glob := range parts {
				switch {
				case glob == "":
				case glob[0] != '!':
					options = append(options, "--glob=**/"+strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/"))
				case len(globs) == 1 && (strings.HasPrefix(glob, "!**/") || !strings.Contains(strings.TrimSuffix(glob, "/"), "/")):
					options = append(options, "--glob="+glob)
				}
			}
		}
	}
	return options
}
