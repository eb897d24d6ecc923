package command

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// MatchStars reports whether text fits the literal parts of a pattern, between
// which any run of characters may stand.
func MatchStars(parts []string, text string) bool {
	if len(parts) == 1 {
		return text == parts[0]
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			break
		}
		_, text, ok = strings.Cut(text, part)
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}

// spells reports whether a program and its arguments surely fit the stage. A
// path may be spelled in any way that leads to the same place.
func (s stage) spells(a *action.Action) bool {
	return s.takes(len(a.Argv), func(w word, i int) bool {
		arg := a.Argv[i]
		switch {
		case arg.Unknown, w.repeats && isOption(arg.Text):
			return false
		case i == 0 && (w.isPath() || strings.Contains(arg.Text, "/")):
			return strings.Contains(arg.Text, "/") && w.leadsTo(a.Dir, arg.Text)
		case w.file:
		case MatchStars(w.glob, arg.Text) && (!w.starred() || !climbs(arg.Text)):
			return true
		}
		return w.leadsTo(a.Dir, arg.Text)
	})
}

// takes reports whether the stage's words can be laid over so many arguments, each fitting its own.
func (s stage) takes(count int, fits func(w word, i int) bool) bool {
	// After a mismatch, the last lone * takes one more argument.
	at, star, resume := 0, -1, 0
	for i := 0; i < count; {
		switch {
		case at < len(s) && s[at].many:
			if at == len(s)-1 {
				return true
			}
			star, resume, at = at, i, at+1
		case at < len(s) && fits(s[at], i):
			at, i = at+1, i+1
		case at == len(s) && s[at-1].repeats && fits(s[at-1], i):
			i++
		case star < 0:
			return false
		default:
			resume++
			at, i = star+1, resume
		}
	}
	return !slices.ContainsFunc(s[at:], func(w word) bool { return !w.many })
}

// namesFile tells paths such as scripts/run.py and build/*, which mean one place, from origin/main and ./...
func (w word) namesFile() bool {
	text := w.text()
	return !strings.HasSuffix(text, "...") && !strings.ContainsAny(text, ":@") &&
		(w.starred() || strings.HasPrefix(text, ".") || strings.HasSuffix(text, "/") || strings.Contains(path.Base(text), "."))
}

func climbs(text string) bool { return slices.Contains(strings.Split(text, "/"), "..") }

func (w word) leadsTo(dir, name string) bool {
	if len(w.places) == 0 {
		return false
	}
	place := locate(dir, name)
	return place != "" && slices.ContainsFunc(w.places, func(g glob) bool { return MatchStars(g, place) })
}

// mayBe reports whether a program could be the stage's, by any path and with
// its options in any order.
//
// The words up to the first option, path or star are the subcommand, and must
// lead the operands. The rest may stand anywhere.
func (s stage) mayBe(a *action.Action) bool {
	if a.Unknown || len(a.Argv) == 0 || a.Argv[0].Unknown {
		return true
	}
	program, args, rest := strings.ToLower(path.Base(a.Argv[0].Text)), a.Argv[1:], s[1:]
	switch first := s[0]; {
	case first.many:
	case first.starred() && first.glob[0] == "": // *secret* may be any word
		return first.isAmong(a.Argv, a.Dir) && allAmong(rest, args, a.Dir)
	case first.starred() && first.isPath():
		if !first.leadsTo(a.Dir, a.Argv[0].Text) && !MatchStars(first.glob, a.Argv[0].Text) {
			return false
		}
	case !first.starred() && first.glob[0] == program:
	case !MatchStars(strings.Split(first.name(), "*"), program):
		return false
	}
	if s[0].many {
		return allAmong(rest, a.Argv, a.Dir)
	}
	subcommand := len(rest)
	if i := slices.IndexFunc(rest, func(w word) bool { return w.many || w.isOption() || w.isPath() || w.glob[0] == "" }); i >= 0 {
		subcommand = i
	}
	if !leads(program, rest[:subcommand], args) {
		return false
	}
	if !allGiven(rest[subcommand:], a) {
		return false
	}
	operands := 0
	for _, w := range rest {
		if w.many {
			return true
		} else if !w.isOption() {
			operands++
		}
	}
	return leastOperands(program, args) <= operands
}

// name is the program's, whatever its folder and case.
func (w word) name() string {
	if strings.Contains(w.text(), "://") {
		return w.text() // no program's, though its last part may be *
	}
	return strings.ToLower(path.Base(w.text()))
}

func (w word) isOption() bool { return isOption(w.glob[0]) || w.starred() && w.glob[0] == "-" }

func isOption(text string) bool { return len(text) > 1 && (text[0] == '-' || text[0] == '+') }

// takesValue says whether an option must, and whether it may, use the next argument.
func takesValue(program string, option action.Word) (must, may bool) {
	if option.Text == "--" || strings.Contains(option.Text, "=") {
		return false, false
	}
	takes, known := shell.TakesValue(program, option.Text)
	return takes && !option.Unknown, takes || !known
}

// leads reports whether the first operands could be the given words.
func leads(program string, words stage, args []action.Word) bool {
	if len(words) == 0 {
		return true
	}
	// Bit n of a set says that n words may have been matched, before this
	// argument and before the next.
	words = words[:min(len(words), 62)]
	now, next := uint64(1), uint64(0)
	for _, arg := range args {
		if now|next == 0 {
			break
		}
		if arg.Unknown && !arg.Single {
			return true
		}
		var after uint64
		if isOption(arg.Text) || arg.Unknown && arg.Text == "" {
			must, may := takesValue(program, arg)
			if !must {
				next |= now
			}
			if may {
				after = now
			}
		}
		for n, w := range words {
			if now&(1<<n) != 0 && (MatchStars(w.glob, arg.Text) || arg.Unknown && (w.starred() || strings.HasPrefix(w.glob[0], arg.Text))) {
				next |= 1 << (n + 1)
			}
		}
		if next&(1<<len(words)) != 0 {
			return true
		}
		now, next = next, after
	}
	return false
}

// leastOperands counts the arguments that are surely neither options nor their values.
func leastOperands(program string, args []action.Word) (count int) {
	value := false
	for _, arg := range args {
		switch {
		case isOption(arg.Text):
			_, value = takesValue(program, arg)
		case value:
			value = false
		case !arg.Unknown:
			count++
		}
	}
	return count
}

// allGiven reports whether each word may be among a program's arguments. An option
// counts in any spelling, but not where it is another's value.
func allGiven(words stage, a *action.Action) bool {
	args := a.Argv[1:]
	if !slices.ContainsFunc(words, word.hasDash) || slices.ContainsFunc(args, func(arg action.Word) bool { return arg.Unknown && !arg.Single }) {
		return allAmong(words, args, a.Dir)
	}
	options := programs.OptionsOf(a)
	for i, w := range words {
		var given bool
		switch {
		case w.many:
			given = true
		case !w.hasDash():
			given = w.isAmong(args, a.Dir) || w.isAmong(options.Operands, a.Dir)
		case w.starred():
			given = slices.ContainsFunc(options.Words, func(option string) bool { return MatchStars(w.glob, option) })
		default:
			given = options.Has(w.text())
		}
		// In "nice -n -5" the pattern's own word is a value.
		if !given && (i == 0 || !w.hasDash() || !slices.Contains(options.Words, words[i-1].text()+"="+w.text())) {
			return false
		}
	}
	return true
}

func (w word) hasDash() bool { return w.isOption() && w.glob[0][0] == '-' }

func allAmong(words stage, args []action.Word, dir string) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.many && !w.isAmong(args, dir) })
}

func (w word) isAmong(args []action.Word, dir string) bool {
	for _, arg := range args {
		name, value, attached := strings.Cut(arg.Text, "=")
		switch {
		case arg.Unknown && !arg.Single, MatchStars(w.glob, arg.Text):
			return true
		case attached && isOption(name) && (MatchStars(w.glob, name) || MatchStars(w.glob, value)):
			return true
		case !arg.Unknown && !isOption(arg.Text) && w.leadsTo(dir, arg.Text):
			return true
		}
	}
	// -rf is also -fr, and -r -f.
	letters, short := shortOptions(w.text())
	return short && len(letters) <= 3 && !strings.ContainsFunc(letters, func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg action.Word) bool {
			cluster, ok := shortOptions(arg.Text)
			return ok && strings.ContainsRune(cluster, letter)
		})
	})
}

func shortOptions(text string) (letters string, ok bool) {
	letters, ok = strings.CutPrefix(text, "-")
	return letters, ok && letters != "" && letters[0] != '-'
}
