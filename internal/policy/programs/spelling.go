package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Options are those that a program is given, in every spelling that has the same effect.
type Options struct {
	// Words holds each option as NAME and as NAME=VALUE, under each of its names.
	Words []string
	// Operands holds the other arguments, and the options' values.
	Operands []action.Word

	// command is the program and its subcommands, as in git/commit.
	command string
	// tables describe the options that may stand next, the subcommand's first.
	tables []*Program
	// unfinished holds the starts of options whose rest is known only at run time.
	unfinished []string
}

// OptionsOf reads the arguments of a program as the program would. Where that is in
// doubt, it takes both readings.
func OptionsOf(a *action.Action) *Options {
	o := &Options{command: BaseName(a.Argv[0].Text)}
	p := Lookup(o.command)
	if p != nil {
		o.command, o.tables = p.Name(), []*Program{p}
	}
	// After "--", some programs hand what follows to another.
	endsOptions := p != nil && p.Operands != Subcommand && p.Operands != Wrapped && p.Operands != ShellScript && p.Operands != FindExpression
	// Only an option that is surely one keeps its value from being read as an option.
	isValue, mayBeValue := false, false
	args := slices.Concat(a.Implied, a.Argv[1:])
	for i, arg := range args {
		switch {
		case isValue:
			o.Operands, isValue = append(o.Operands, arg), false
		case arg.Text == "--" && !arg.Unknown && endsOptions && !mayBeValue:
			o.Words, o.Operands = append(o.Words, "--"), append(o.Operands, args[i+1:]...)
			return o.withEquivalents()
		case len(arg.Text) > 1 && arg.Text[0] == '-':
			if arg.Unknown && !strings.Contains(arg.Text, "=") {
				o.unfinished = append(o.unfinished, arg.Text)
			}
			must, may := o.add(arg.Text, args[i+1:])
			isValue = must && !mayBeValue && !arg.Unknown
			mayBeValue = may && !isValue
		default:
			o.Operands = append(o.Operands, arg)
			if p != nil && (p.Operands == Subcommand || p.Operands == GitCommand) {
				o.enter(arg.Text)
			}
			mayBeValue = arg.Unknown
		}
	}
	return o.withEquivalents()
}

// enter takes on the options of a subcommand, if an operand names one.
func (o *Options) enter(operand string) {
	name := o.command + "/" + operand
	sub := table()[name]
	switch {
	case o.command == "git":
		o.command, o.tables = name, []*Program{cmp.Or(sub, table()["git/*"])}
	case sub != nil:
		o.command, o.tables = name, []*Program{sub, o.tables[0]}
	case o.command == "gh":
		o.command = name // gh's subcommands have subcommands
	}
}

// lookUp returns the option with a name or, failing that, those that the name abbreviates.
func (o *Options) lookUp(name string) (found []Option, exact bool) {
	for _, p := range o.tables {
		for _, listed := range p.Options() {
			if listed.Name == name {
				return []Option{listed}, true
			}
			if len(name) > 2 && strings.HasPrefix(name, "--") && strings.HasPrefix(listed.Name, name) && o.abbreviates() {
				found = append(found, listed)
			}
		}
	}
	return found, false
}

// abbreviates reports whether the program may take the start of a long option for all of it.
func (o *Options) abbreviates() bool {
	return o.command == "npm" || !slices.ContainsFunc(o.tables, func(p *Program) bool { return p.Exact })
}

// spelled is one option in an argument.
type spelled struct {
	Option
	value    string
	attached bool
	// listed says that a table has the option under just that name.
	listed bool
}

// split returns the options in an argument that starts with a dash.
func (o *Options) split(arg string) (options []spelled) {
	name, value, attached := strings.Cut(arg, "=")
	found, exact := o.lookUp(name)
	if len(name) > 2 && exact || arg[1] == '-' {
		if !exact {
			found = append(found, Option{Name: name, spellings: name})
		}
		for _, one := range found {
			options = append(options, spelled{one, value, attached, exact})
		}
		return options
	}
	for i := 1; i < len(arg); i++ {
		letter := "-" + arg[i:i+1]
		one := spelled{Option: Option{Name: letter, spellings: letter}}
		if found, one.listed = o.lookUp(letter); one.listed {
			one.Option = found[0]
		}
		if one.Takes == '=' || one.Takes == '?' {
			one.value, one.attached = strings.TrimPrefix(arg[i+1:], "="), i+1 < len(arg)
			// After a letter that no table has, this one may be part of that one's value.
			if !slices.ContainsFunc(options, func(s spelled) bool { return !s.listed }) {
				return append(options, one)
			}
			one.listed = false
		}
		if !slices.ContainsFunc(options, func(s spelled) bool { return s.Name == letter }) {
			options = append(options, one)
		}
	}
	return options
}

// add records the options in an argument. It reports whether the last of them
// must, and whether it may, take the next argument as its value.
func (o *Options) add(arg string, next []action.Word) (must, may bool) {
	o.Words = append(o.Words, arg)
	if len(arg) > 4 && arg[1] != '-' {
		o.Words = append(o.Words, "-"+arg) // some programs take a long option with either one dash or two
	} else if len(arg) > 5 && len(o.tables) == 0 {
		o.Words = append(o.Words, arg[1:])
	}
	for _, one := range o.split(arg) {
		must = one.listed && one.Takes == '=' && !one.attached
		may = must || !one.listed && !one.attached
		if one.attached {
			o.Operands = append(o.Operands, action.Word{Text: one.value})
		} else if may && len(next) > 0 {
			one.value, one.attached = next[0].Text, true
		}
		for name := range strings.SplitSeq(one.spellings, "|") {
			o.Words = append(o.Words, name)
			if one.attached {
				o.Words = append(o.Words, name+"="+one.value)
			}
		}
	}
	return must, may
}

func (o *Options) equivalents() (list []equivalent) {
	for _, e := range equivalents {
		if e.commands.Has(o.command) {
			list = append(list, e)
		}
	}
	return list
}

// withEquivalents adds the options whose effect the arguments have in some other way.
func (o *Options) withEquivalents() *Options {
	for _, e := range o.equivalents() {
		for _, given := range e.patterns() {
			fits := func(word string) bool {
				if strings.Contains(given, "=") {
					word = strings.ToLower(word) // as git does with a setting's name
				}
				fits, _ := path.Match(given, strings.ReplaceAll(word, "/", " ")) // the table's patterns are well formed
				return fits
			}
			if given[0] == '-' && slices.ContainsFunc(o.Words, fits) ||
				given[0] != '-' && slices.ContainsFunc(o.Operands, func(operand action.Word) bool { return fits(operand.Text) }) {
				for option := range strings.FieldsSeq(e.means) {
					o.add(option, nil)
				}
				break
			}
		}
	}
	return o
}

// Has reports whether the program may have been given an option, or each option of a bundle such as -rf.
func (o *Options) Has(option string) bool {
	isIt := func(word string) bool { return word == option || strings.HasPrefix(word, option+"=") }
	if slices.ContainsFunc(o.Words, isIt) || slices.ContainsFunc(o.unfinished, func(start string) bool { return strings.HasPrefix(option, start) }) {
		return true
	}
	wanted := o.split(option)
	if option[1] == '-' {
		return slices.ContainsFunc(wanted, o.has)
	}
	if len(option) > 4 && !wanted[0].attached && slices.ContainsFunc(wanted, func(one spelled) bool { return !one.listed }) {
		return false // it is a word, as find's -delete is
	}
	return !slices.ContainsFunc(wanted, func(one spelled) bool { return !o.has(one) })
}

func (o *Options) has(one spelled) bool {
	for _, e := range o.equivalents() {
		if e.shorthand && e.given == one.Name {
			return !slices.ContainsFunc(strings.Fields(e.means), func(option string) bool { return !o.Has(option) })
		}
	}
	return slices.ContainsFunc(o.Words, func(word string) bool {
		name, value, _ := strings.Cut(word, "=")
		if one.attached && value != one.value {
			return false
		}
		// What no table lists may be an abbreviation, unless it is whole words, as --force is of --force-all.
		rest, starts := strings.CutPrefix(one.Name, name)
		return starts && (rest == "" || !one.listed && len(name) > 2 && rest[0] != '-' && o.abbreviates() && !o.lists(name))
	})
}

func (o *Options) lists(name string) bool {
	_, exact := o.lookUp(name)
	return exact
}

// Aliases returns a command's arguments with each other name of its subcommand in turn.
func Aliases(argv []action.Word) (others [][]action.Word) {
	p := Lookup(argv[0].Text)
	if p == nil {
		return nil
	}
	for _, names := range p.aliases {
		at := slices.IndexFunc(argv, func(arg action.Word) bool { return names.Has(arg.Text) })
		for name := range names.All() {
			if at > 0 && name != argv[at].Text {
				others = append(others, slices.Replace(slices.Clone(argv), at, at+1, action.Word{Text: name}))
			}
		}
	}
	return others
}
