package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// outcome is whether a test of find holds. The least of two is their "and".
type outcome uint8

const (
	fails outcome = iota
	mayHold
	holds
)

// finding is one path, on its way through find's expression.
type finding struct {
	path   string
	folder bool
	// handed says that the path may have been printed or given to a program, and pruned that it surely has been pruned.
	handed, pruned bool
}

// findTest is part of find's expression. reached says whether find gets as far as it.
type findTest func(f *finding, reached outcome) outcome

// findParser reads find's expression.
type findParser struct {
	*reader
	rest []string
	// acts says that there is an action, without which find prints whatever passes.
	acts  bool
	depth int
}

// findPicks returns what find's expression prints or hands to a program, for each folder that it starts in.
func (r *reader) findPicks(expression []string) func(root string) picker {
	p := findParser{reader: r, rest: expression, depth: -1}
	if len(expression) > maxRules || slices.Contains(expression, ",") || slices.ContainsFunc(expression, isSplit) {
		return func(string) picker { return nil }
	}
	test := p.either()
	prunes := !slices.Contains(expression, "-depth") && !slices.Contains(expression, "-d") && !slices.Contains(expression, "-delete") && !slices.Contains(expression, "-mindepth")
	return func(root string) picker {
		picks := func(within string, folder bool) action.Pick {
			f := finding{path: under(root, within), folder: folder}
			passes := test(&f, holds) != fails
			if folder && f.pruned && prunes || !folder && !f.handed && (p.acts || !passes) {
				return action.Skip
			}
			return action.Undecided
		}
		if p.depth >= 0 {
			return withDepth(picks, p.depth)
		}
		return picks
	}
}

func (p *findParser) skip(words ...string) bool {
	found := len(p.rest) > 0 && slices.Contains(words, p.rest[0])
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *findParser) either() findTest {
	first := p.both()
	if !p.skip("-o", "-or") {
		return first
	}
	second := p.either()
	return func(f *finding, reached outcome) outcome {
		result := first(f, reached)
		return max(result, second(f, min(reached, holds-result)))
	}
}

func (p *findParser) both() findTest {
	p.skip("-a", "-and")
	if len(p.rest) == 0 || slices.Contains([]string{"-o", "-or", ")"}, p.rest[0]) {
		return func(*finding, outcome) outcome { return holds }
	}
	first, second := p.one(), p.both()
	return func(f *finding, reached outcome) outcome {
		result := first(f, reached)
		return min(result, second(f, min(reached, result)))
	}
}

func (p *findParser) one() findTest {
	switch {
	case len(p.rest) == 0:
		return func(*finding, outcome) outcome { return mayHold }
	case p.skip("!", "-not"):
		test := p.one()
		return func(f *finding, reached outcome) outcome { return holds - test(f, reached) }
	case p.skip("("):
		defer p.skip(")")
		return p.either()
	}
	word, count := p.rest[0], findValues(p.rest[0])
	runs := slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, word)
	if runs {
		count = commandEnd(p.rest, 0)
	}
	value := strings.Join(p.rest[1:min(len(p.rest), 1+count)], " ")
	p.rest = p.rest[min(len(p.rest), 1+count):]
	switch {
	case runs, strings.Contains(word, "print"), word == "-ls", word == "-fls", word == "-delete":
		p.acts = true
		return func(f *finding, reached outcome) outcome {
			f.handed = f.handed || reached != fails
			return mayHold
		}
	case word == "-prune":
		return func(f *finding, reached outcome) outcome {
			f.pruned = f.pruned || reached == holds
			return holds
		}
	case word == "-maxdepth" && isDigits(value):
		p.depth, _ = strconv.Atoi(value) // the largest number, if it is too large
		return func(*finding, outcome) outcome { return holds }
	}
	return p.test(word, value)
}

// test returns a test that has no effect.
func (p *findParser) test(word, value string) findTest {
	var how pattern.Mode
	if strings.HasPrefix(word, "-i") {
		how = pattern.NoGlobCase
	}
	var passes func(f *finding) bool
	switch word {
	case "-name", "-iname":
		if match := p.wildcard(value, how); match != nil {
			passes = func(f *finding) bool { return match.MatchString(path.Base(f.path)) }
		}
	case "-path", "-ipath", "-wholename", "-iwholename":
		if match := p.wildcard(value, how); match != nil {
			passes = func(f *finding) bool { return match.MatchString(f.path) }
		}
	case "-type":
		if value == "d" || value == "f" {
			passes = func(f *finding) bool { return f.folder == (value == "d") }
		}
	}
	return func(f *finding, _ outcome) outcome {
		switch {
		case passes == nil:
			return mayHold
		case passes(f):
			return holds
		}
		return fails
	}
}

// commandEnd returns the place of the ";" or "+" that ends the -exec at a place.
func commandEnd(args []string, at int) int {
	end := at + 1
	for end < len(args) && args[end] != ";" && (args[end] != "+" || args[end-1] != "{}") {
		end++
	}
	return end
}

// finds notes the files that find or fd lists, for the programs that it starts or feeds.
func (r *reader) finds(roots []string, files func(root string) action.Files) {
	from := len(r.out)
	for _, root := range roots {
		if !r.inScript() {
			r.searchIn(root, action.Mention, action.Search{Files: files(root)})
		}
	}
	r.listed(r.out[from:], func(*action.Search) {})
	r.out = r.out[:from] // to list them is not yet to read them
}

// fdFiles returns the files that fd may list in a folder.
func (r *reader) fdFiles(a *arguments, root string) action.Files {
	if a.unlisted != "" || a.has("unrestricted") || a.has("read") {
		return action.Files{Follows: true}
	}
	files := action.Files{Picks: r.picks(a, root), SkipsHidden: !a.has("hidden"), LooseParents: true, Follows: true}
	if !a.has("no-ignore") {
		files.IgnoreFiles = []string{".gitignore", ".ignore", ".fdignore"}
	}
	if endings := a.values("extension"); endings != nil && known(strings.Join(endings, "")) {
		files.OfType = func(name string) bool {
			return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), strings.ToLower(ending)) })
		}
	}
	return files
}
