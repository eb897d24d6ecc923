// Package command matches patterns such as "git log *" against the programs
// that a command line would run. It compares words, never the line's text.
//
// A narrow pattern is a grant: it matches only what it surely spells. A broad
// one is a block: it matches whatever might be the same command.
package command

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxPatternSize is the size of the longest pattern, in bytes.
const maxPatternSize = 2048

// nowhere stands for the folder of a skill that has none. No path holds it.
const nowhere = "/\x00"

// Pattern is one command, or several that must all be in a line.
type Pattern struct {
	text   string
	broad  bool
	stages []stage
	// piped lists the stages whose input must come from a pipe.
	piped []int
	// redirects are files that the line must write, for a broad pattern to match.
	redirects []glob
}

// stage is the pattern of one program and its arguments.
type stage []word

type word struct {
	glob
	// many marks a lone *, which stands for any number of arguments.
	many bool
	// repeats marks a final glob of files, which the shell turns into several arguments.
	repeats bool
	// file marks a word that means one place, however it is spelled.
	file bool
	// places are the absolute paths that a word with a slash may mean.
	places []glob
}

// glob is the literal parts of a word, between which * stands.
type glob []string

// ParsePatterns reads a scope or a resource: "make test" is exactly that, and
// "git log *" and "git log:*" take any further arguments. A grant of a shell
// keyword, which starts nothing, gives no pattern.
func ParsePatterns(text string, base paths.Base, broad bool) ([]Pattern, error) {
	if len(text) > maxPatternSize {
		return nil, fmt.Errorf("a command pattern has at most %d bytes", maxPatternSize)
	}
	spellings := []string{text}
	if prefix, ok := strings.CutSuffix(text, ":*"); ok {
		spellings[0] = prefix + " *"
		if strings.Contains(strings.TrimSpace(prefix), " ") && !strings.HasSuffix(prefix, " ") {
			spellings = append(spellings, text+" *") // npm run test:unit
		}
	} else if broad && !strings.ContainsAny(text, " \t") {
		spellings[0] += " *" // a block of a program is a block of all its uses
	}
	var patterns []Pattern
	for _, spelling := range spellings {
		pattern, err := parse(spelling, base, broad)
		if first, _, _ := strings.Cut(spelling, " "); err != nil && !broad && syntax.IsKeyword(first) {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("%q is not a command pattern: %w", text, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func parse(text string, base paths.Base, broad bool) (Pattern, error) {
	if args := plainWords(text); args != nil {
		return Pattern{text: text, broad: broad, stages: []stage{parseStage(args, base, broad)}}, nil
	}
	return parseShell(text, base, broad)
}

// plainWords returns the words of a pattern that holds nothing special to a shell
// but stars, or nil. Most are such, and a parser costs more than all the rest.
func plainWords(text string) (args []*syntax.Word) {
	special := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("0123456789 *-_./:", r)
	}
	words := strings.Fields(text)
	if len(words) == 0 || strings.ContainsFunc(text, special) || syntax.IsKeyword(words[0]) || slices.Contains(clauseWords, words[0]) {
		return nil
	}
	for _, text := range words {
		args = append(args, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}})
	}
	return args
}

// clauseWords start something other than a call, though [syntax.IsKeyword] does not list them.
var clauseWords = []string{"declare", "elif", "export", "let", "local", "nameref", "readonly", "typeset"}

func parseShell(text string, base paths.Base, broad bool) (Pattern, error) {
	p := Pattern{text: text, broad: broad}
	text = strings.ReplaceAll(text, "{baseDir}", "${CLAUDE_SKILL_DIR}")
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return p, err
	}
	var pipedFrom []*syntax.Stmt
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Assigns) > 0 && broad {
				return p, errors.New("a block is about programs and arguments, and cannot test a variable's setting")
			}
			if len(node.Args) == 0 {
				continue
			}
			s := parseStage(node.Args, base, broad)
			if !broad && s[0].starred() && strings.ContainsAny(text[node.Args[0].Pos().Offset():node.Args[0].End().Offset()], "$`") && !s[0].isPath() {
				return p, errors.New("its program is a variable, which could be any; name the program")
			}
			p.stages = append(p.stages, s)
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				pipedFrom = append(pipedFrom, node.Y)
			}
		case *syntax.Stmt:
			if slices.Contains(pipedFrom, node) {
				p.piped = append(p.piped, len(p.stages))
			}
		case *syntax.DeclClause:
			p.stages = append(p.stages, parseDeclaration(node, base, broad))
		case *syntax.TimeClause:
			if node.Stmt == nil {
				p.stages = append(p.stages, stage{{glob: glob{"time"}}})
			} else if text == "time *" {
				return Pattern{text: text, broad: broad, stages: []stage{{{glob: glob{"time"}}, anyWords}}}, nil
			}
		case *syntax.TestClause:
			p.stages = append(p.stages, stage{{glob: glob{"[["}}, anyWords})
		case *syntax.Redirect:
			if target := parseWord(node.Word, base); broad && (node.Op == syntax.RdrOut || node.Op == syntax.AppOut) && target.text() != "/dev/null" {
				p.redirects = append(p.redirects, target)
			}
		}
	}
	if len(p.stages) == 0 && len(p.redirects) > 0 {
		p.stages = []stage{{anyWords}}
	}
	if len(p.stages) == 0 {
		return p, errors.New("it names no program")
	}
	return p, nil
}

// parseDeclaration reads export and its like, whose arguments are no plain words to the parser.
func parseDeclaration(node *syntax.DeclClause, base paths.Base, broad bool) stage {
	args := []*syntax.Word{{Parts: []syntax.WordPart{node.Variant}}}
	for _, arg := range node.Args {
		w := &syntax.Word{}
		if arg.Name != nil {
			w.Parts = append(w.Parts, arg.Name)
		}
		if !arg.Naked {
			w.Parts = append(w.Parts, &syntax.Lit{Value: "="})
		}
		if arg.Value != nil {
			w.Parts = append(w.Parts, arg.Value.Parts...)
		}
		args = append(args, w)
	}
	return parseStage(args, base, broad)
}

var anyWords = word{glob: glob{"", ""}, many: true}

func parseStage(args []*syntax.Word, base paths.Base, broad bool) stage {
	words := make(stage, 0, len(args))
	for _, arg := range args {
		w := word{glob: parseWord(arg, base), many: arg.Lit() == "*"}
		if w.isPath() {
			w.places, w.file = w.locate(base), w.namesFile()
		}
		words = append(words, w)
	}
	// "git diff*", "./scripts/*" and "python scripts/*" mean to take arguments.
	// "cat docs/*" means any files there, and none from elsewhere.
	last := &words[len(words)-1]
	switch open := !last.many && last.starred() && last.glob[len(last.glob)-1] == ""; {
	case open && (broad || len(words) == 1 || !strings.Contains(last.text(), "/")),
		len(words) == 2 && last.starred() && last.isPath() && programs.TakeScript.Has(words[0].text()):
		words = append(words, anyWords)
	case len(words) > 1 && last.starred() && (last.isPath() || last.glob[0] == ""):
		last.repeats = !last.many
	}
	return words
}

// parseWord removes quotes. An unquoted * and an unknown variable are stars.
func parseWord(w *syntax.Word, base paths.Base) glob {
	g := glob{""}
	add := func(text string) { g[len(g)-1] += text }
	var walk func(parts []syntax.WordPart, quoted bool)
	walk = func(parts []syntax.WordPart, quoted bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				for text := part.Value; text != ""; {
					size := 1
					switch {
					case text[0] == '\\' && len(text) > 1 && (!quoted || strings.ContainsRune("\"\\$`", rune(text[1]))):
						size = 2
						add(text[1:2])
					case text[0] == '*' && !quoted:
						g = append(g, "")
					default:
						if size += strings.IndexAny(text[1:], `\*`); size == 0 {
							size = len(text)
						}
						add(text[:size])
					}
					text = text[size:]
				}
			case *syntax.SglQuoted:
				add(part.Value)
			case *syntax.DblQuoted:
				walk(part.Parts, true)
			default:
				if folder, ok := folderOf(part, base); ok {
					add(folder)
				} else {
					g = append(g, "")
				}
			}
		}
	}
	walk(w.Parts, false)
	if g[0] == "~" || strings.HasPrefix(g[0], "~/") {
		g[0] = base.Home + g[0][1:]
	}
	return g
}

func folderOf(part syntax.WordPart, base paths.Base) (string, bool) {
	variable, ok := part.(*syntax.ParamExp)
	if !ok || variable.Param == nil {
		return "", false
	}
	switch variable.Param.Value {
	case "HOME":
		return base.Home, true
	case "CLAUDE_PROJECT_DIR", "PWD":
		return base.Workspace, true
	case "CLAUDE_SKILL_DIR":
		return cmp.Or(base.Skill, nowhere), true
	case "CLAUDE_PLUGIN_ROOT":
		return cmp.Or(base.Plugin, base.Skill, nowhere), true
	}
	return "", false
}

func (g glob) text() string  { return strings.Join(g, "*") }
func (g glob) starred() bool { return len(g) > 1 }

func (g glob) isPath() bool {
	return strings.Contains(g[0], "/") && !strings.Contains(g[0], "://") && !strings.HasPrefix(g[0], "-")
}

// locate returns where a path leads from the workspace and, as skills name
// their own scripts relatively too, from the skill's folder.
func (g glob) locate(base paths.Base) (places []glob) {
	for _, dir := range []string{base.Workspace, base.Skill} {
		place := path.Join(dir, g[0])
		if !base.AsWritten || path.IsAbs(g[0]) {
			place = locate(dir, g[0])
		} else if strings.HasSuffix(g[0], "/") {
			place += "/"
		}
		if dir != "" && place != "" {
			places = append(places, append(glob{place}, g[1:]...))
		}
	}
	return places
}

// locate resolves a path but for its last segment, which a program's name is
// taken from. It returns "" if it cannot.
func locate(dir, name string) string {
	folder, last := path.Split(name)
	if !path.IsAbs(name) {
		folder = dir + "/" + folder
	}
	resolved, err := paths.Resolve("/", folder, false)
	if err != nil || last == ".." || dir == "" && !path.IsAbs(name) {
		return ""
	}
	return strings.TrimSuffix(resolved.Path, "/") + "/" + last
}

// Everything reports whether the pattern matches any program.
func (p Pattern) Everything() bool {
	return len(p.stages) == 1 && len(p.redirects) == 0 && !slices.ContainsFunc(p.stages[0], func(w word) bool { return !w.many })
}

// Covers reports whether p surely matches whatever other does.
func (p Pattern) Covers(other Pattern) bool {
	if p.text == other.text {
		return true
	}
	if len(p.stages) > 1 || len(p.redirects) > 0 {
		return false
	}
	wide := p.stages[0]
	return !slices.ContainsFunc(other.stages, func(s stage) bool {
		if p.broad && other.broad {
			return !wide.starts(s)
		}
		return !wide.takes(len(s), func(w word, i int) bool { return w.covers(s[i], i == 0) })
	})
}

// starts reports whether a stage is another, or its first words and then a lone *.
// A block's words match differently by their place, so nothing else is sure to cover one.
func (s stage) starts(other stage) bool {
	if last := len(s) - 1; s[last].many && last <= len(other) {
		s, other = s[:last], other[:last]
	}
	return slices.EqualFunc(s, other, word.equal)
}

func (w word) equal(other word) bool { return w.many == other.many && slices.Equal(w.glob, other.glob) }

// covers reports whether a word of a grant takes every argument that another does.
func (w word) covers(other word, program bool) bool {
	if w.equal(other) {
		return true
	}
	if other.starred() || !MatchStars(w.glob, other.text()) || climbs(other.text()) {
		return false
	}
	// A path has other spellings, which only a path takes.
	return (!program || w.isPath() == other.isPath()) && !slices.ContainsFunc(other.places, func(place glob) bool {
		return !slices.ContainsFunc(w.places, func(g glob) bool { return MatchStars(g, place.text()) })
	})
}
