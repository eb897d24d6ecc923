package shell

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// search reads grep, rg and their like.
func (r *reader) search(p *programs.Program, c command) {
	name := programs.BaseName(c.args[0])
	args := c.args[1:]
	if p.Implied == "ag" || p.Implied == "ack" {
		args = spellTypes(args)
	}
	a := parseArguments(p, args, false)
	r.optionEffects(&a)
	unsure := r.unsure(&a)
	lines, roots := r.lines(&a, unsure, syntaxOf(name, p))
	lines.Multiline = lines.Multiline || p.Implied == "ag"
	if a.has("more") {
		r.path(someText, reading)
	}
	directories, _ := a.value("directories")
	byDefault := p.Implied == "ripgrep" || p.Implied == "ag" || p.Implied == "ack"
	deep := byDefault || name == "rgrep" || name == "ug" || a.has("deep") || a.has("deep-follow") || mayBeRecurse(directories)
	// An option that is not known may have taken the first operand.
	shifted := deep && (a.unlisted != "" && known(a.unlisted) || slices.ContainsFunc(a.values("number"), isNoNumber))
	if deep && len(roots) == 0 && (!byDefault || !c.fed || a.has("listing")) {
		roots, shifted = []string{"."}, false
	}
	if shifted && !r.inScript() {
		r.searchIn(".", action.Mention, action.Search{Files: action.Files{Follows: true}})
	}
	files := func(root string) action.Files {
		if unsure {
			return action.Files{Follows: true}
		}
		return r.files(p, &a, root)
	}
	from, injectable := len(r.out), slices.ContainsFunc(args, mayBeOptions)
	for _, root := range roots {
		r.readFound(root, lines)
		switch {
		case root == "-":
		case r.inScript():
			r.path(root, reading.deep(deep))
			for _, glob := range slices.Concat(a.values("include"), a.values("glob"), a.values("iglob")) {
				if r.spend(1) && !strings.HasPrefix(glob, "!") {
					r.searchGlob(root, glob)
				}
			}
		case a.has("listing") && !unsure:
			r.path(root, listingAll)
		case a.has("listing"), !deep && (!injectable || !known(root)):
			r.path(root, reading.deep(deep))
		case injectable && known(root):
			r.searchIn(root, action.Operand, action.Search{Files: action.Files{Follows: true}})
		case r.found != nil && holes(root)&computed != 0:
			r.path(root, reading.deep(deep))
		default:
			r.searchIn(root, action.Operand, action.Search{Files: files(root), Lines: lines})
		}
	}
	switch {
	case a.has("listing"):
		r.finds(roots, files)
	case a.has("names"):
		r.listed(r.out[from:], showMatches)
	}
}

// showMatches turns a search that names the files that match into one that stands for printing those.
func showMatches(s *action.Search) {
	s.Shows = action.Everything
	if len(s.Patterns)+len(s.PatternFiles) > 0 {
		s.Shows = action.Matches
	}
}

// mayBeOptions reports whether a word is a program's output, which may be any number of options.
func mayBeOptions(word string) bool { return isSplit(word) && mayInjectOption(word) }

func mayBeRecurse(directories string) bool {
	return strings.HasPrefix(directories, "rec") || !known(directories)
}

func isNoNumber(value string) bool { return known(value) && !isDigits(value) }

// unsure reports whether a search may be given an option that is not listed.
func (r *reader) unsure(a *arguments) bool {
	return a.unlisted != "" || a.has("unsure") || a.has("run") || r.hasSearchSettings() || slices.ContainsFunc(a.values("number"), isNoNumber)
}

func syntaxOf(name string, p *programs.Program) action.Syntax {
	switch {
	case name == "egrep":
		return action.Extended
	case name == "fgrep":
		return action.Fixed
	case p.Implied == "":
		return action.Basic
	}
	return action.Perl
}

// syntaxEffects holds the effect by which an option chooses each syntax.
var syntaxEffects = [...]string{action.Basic: "basic", action.Extended: "extended", action.Perl: "perl", action.Fixed: "fixed"}

// capital matches a pattern that surely has a capital letter as text.
var capital = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^\\[(]*[A-Z]`) })

// lines returns what a search shows of each file, and its operands but for the pattern.
func (r *reader) lines(a *arguments, unsure bool, syntax action.Syntax) (lines action.Lines, operands []string) {
	lines = action.Lines{Shows: action.Matches, Syntax: syntax, Patterns: a.values("pattern"),
		WholeWords: a.has("words"), WholeLines: a.has("lines"), Invert: a.has("invert"), Multiline: a.has("multiline")}
	operands, files := a.operands, a.values("pattern-file")
	if len(operands) > 0 && lines.Patterns == nil && files == nil && !a.has("listing") {
		if isSplit(operands[0]) {
			r.path(someText, reading)
		}
		lines.Patterns, operands = operands[:1], operands[1:]
	}
	for _, o := range a.options {
		if i := slices.Index(syntaxEffects[:], o.effect); i >= 0 {
			lines.Syntax = action.Syntax(i) //nolint:gosec // an index of that array
		}
	}
	lines.IgnoreCase = a.has("fold") ||
		(a.has("smart") || a.has("ag")) && (files != nil || !slices.ContainsFunc(lines.Patterns, capital().MatchString))
	unread := a.has("everything") || a.has("foreign") || slices.ContainsFunc(lines.Patterns, func(pattern string) bool { return !known(pattern) })
	unread = unread || lines.Invert && a.has("and") // a line that one pattern matches may still be shown
	for _, file := range files {
		// The line may change the file before the search reads it.
		unread = unread || !known(file) || file == "-" || r.disk.wrote || r.st.dir == "" || !isPlainFile(under(r.st.dir, file))
		lines.PatternFiles = append(lines.PatternFiles, under(r.st.dir, file))
	}
	if unread || unsure {
		lines = action.Lines{}
	}
	if !unsure && (a.has("names") || a.has("quiet") || a.has("listing")) && !a.has("matches") && !a.has("everything") {
		lines.Shows = action.NoLines
	}
	return lines, operands
}

// isPlainFile tells a file from the streams of a process.
func isPlainFile(name string) bool {
	name = path.Clean(name)
	return !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/proc/")
}

// searchIn records a search of a folder, or a read if it turns out to be a file.
func (r *reader) searchIn(root string, role action.Role, search action.Search) {
	how := access{kind: action.Read, role: role, recursive: true}
	if r.inScript() {
		r.path(root, how)
		return
	}
	if r.disk.ignoresChanged {
		search.IgnoreFiles, search.SkipsHidden, search.Tracked = nil, false, false
	}
	how.search = &search
	r.path(root, how)
	dir := cmp.Or(r.st.dir, r.ctx.Dir)
	if !known(root) || r.st.dir == "" && !isAbs(root) {
		// A folder that is known only at run time may well be the one that the line is in.
		root = fill(root, func(h hole) string { return cmp.Or(h.guess, ".") })
		r.emit(action.Action{Kind: action.Read, Role: action.Mention, Target: root, Dir: dir, Recursive: true, Search: &search})
	}
	// What the line has put there is still where it came from.
	searched, moved := path.Clean(under(dir, root)), search
	moved.IgnoreFiles, moved.Tracked = nil, false
	for _, copied := range r.disk.copies {
		if r.spend(1) && (paths.Within(copied.to, searched) || paths.Within(searched, copied.to)) && (search.Follows || !copied.link) {
			r.emit(action.Action{Kind: action.Read, Role: action.Mention, Target: copied.from, Dir: dir, Recursive: true, Search: &moved})
		}
	}
}

// gitGrep reads what follows "git grep". plain says that git was given no settings of its own.
func (r *reader) gitGrep(args []string, plain bool) {
	grep := programs.LookupSubcommand("git", "grep")
	var pathspecs []string
	if end := slices.Index(args, "--"); end > 0 {
		// Before the pattern, "--" only ends the options. It may also be an option's value.
		if before := parseArguments(grep, args[:end+1], false); (before.has("pattern") || before.has("pattern-file") || len(before.operands) > 0) &&
			!slices.ContainsFunc(before.options, func(o given) bool { return o.value == "--" }) {
			args, pathspecs = args[:end], args[end+1:]
		}
	}
	a := parseArguments(grep, args, false)
	if a.has("pattern") {
		a.operands = slices.DeleteFunc(slices.Clone(a.operands), func(arg string) bool { return arg == "(" || arg == ")" })
	}
	unsure := r.unsure(&a) || slices.ContainsFunc(args, mayBeOptions) || !plain || r.get("GIT_DIR") != nil || r.get("GIT_INDEX_FILE") != nil
	from := len(r.out)
	lines, operands := r.lines(&a, unsure, action.Basic)
	r.out = r.out[:from] // its operands are only mentions, as git's other commands' are
	r.mentions(slices.Concat(operands, pathspecs, a.values("pattern-file")))
	if r.inScript() {
		return
	}
	stored := a.has("stored")
	for _, operand := range operands {
		if _, err := os.Lstat(under(r.st.dir, operand)); err == nil || strings.ContainsAny(operand, "*?") || strings.HasPrefix(operand, ":") {
			pathspecs = append(pathspecs, operand)
		} else {
			stored = true // it is a revision
		}
	}
	if stored && lines.Shows == action.Matches {
		lines = action.Lines{} // what git has stored may differ from the file
	}
	search, root := action.Search{Lines: lines}, "."
	if !unsure && !a.has("no-index") {
		search.Tracked = !a.has("untracked")
		if !search.Tracked {
			search.IgnoreFiles = []string{".gitignore"}
		}
	}
	if picks, inside := r.pathspecs(pathspecs); !inside {
		root, _ = checkout.Top(cmp.Or(r.st.dir, r.ctx.Dir))
	} else if !unsure {
		search.Picks = picks
	}
	r.searchIn(root, action.Mention, search)
	if a.has("names") {
		r.listed(r.out[from:], showMatches)
	}
}

// diff reads the folders that diff -r compares.
func (r *reader) diff(a *arguments) {
	for i, root := range a.operands {
		var search action.Search
		other := a.operands[len(a.operands)-1-i]
		switch sure := a.unlisted == "" && !a.has("unsure"); {
		case sure && a.has("quiet"):
			search.Shows = action.NoLines
		case sure && len(a.operands) == 2 && known(other) && r.st.dir != "" && !r.disk.wrote && !a.has("everything") && !a.has("read"):
			search.Shows, search.Against = action.Differences, under(r.st.dir, other)
		}
		search.Picks, search.Follows = r.picks(a, root), true
		if !a.has("deep") {
			search.Picks = withDepth(search.Picks, 1)
		}
		r.readFound(root, search.Lines)
		if info, err := os.Stat(under(r.st.dir, root)); root != "-" && !r.inScript() && (a.has("deep") || err == nil && info.IsDir()) {
			r.searchIn(root, action.Operand, search)
		} else {
			r.file(root, reading.deep(a.has("deep")))
		}
	}
}

// listed notes the searches among some actions, as the next program may be handed the files that they name.
func (r *reader) listed(actions []action.Action, change func(*action.Search)) {
	r.found = nil
	for _, a := range actions {
		if a.Search != nil && !a.Unknown {
			a.Role, a.Search = action.Mention, new(*a.Search)
			change(a.Search)
			r.found = append(r.found, a)
		}
	}
	r.justListed = true
}

// readFound records that a program shows some lines of the files that were just listed, if an operand may be those.
func (r *reader) readFound(operand string, lines action.Lines) {
	if holes(operand)&computed == 0 {
		return
	}
	for _, a := range r.found {
		if lines.Shows != action.Everything {
			a.Search = &action.Search{Files: a.Search.Files, Lines: lines}
		}
		r.emit(a)
	}
}
