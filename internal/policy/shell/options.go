package shell

import (
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// TakesValue reports whether an option of a program takes the next argument as
// its value, and whether the option is known at all. For a program with
// subcommands, such as git, it knows the options that come before those.
func TakesValue(program, option string) (takes, known bool) {
	if strings.HasPrefix(option, "--") && strings.Contains(option, "=") {
		return false, true
	}
	p := programs.Lookup(program)
	if p == nil || len(option) < 2 || option[0] != '-' {
		return false, false
	}
	var a arguments
	rest := a.option(p, option, []string{"value"})
	return len(rest) == 0 && a.unlisted == "", a.unlisted == ""
}

// given is an option on a command line.
type given struct{ effect, value string }

// arguments is a command line, sorted by its program's table.
type arguments struct {
	options  []given
	operands []string
	unlisted string // an option that is not in the table, or not known until run time
}

func (a *arguments) has(effect string) bool {
	_, ok := a.value(effect)
	return ok
}

// value returns the value of the last option with an effect.
func (a *arguments) value(effect string) (value string, ok bool) {
	for _, o := range a.options {
		if o.effect == effect {
			value, ok = o.value, true
		}
	}
	return value, ok
}

// values returns the value of each option with an effect.
func (a *arguments) values(effect string) (values []string) {
	for _, o := range a.options {
		if o.effect == effect {
			values = append(values, o.value)
		}
	}
	return values
}

// parseArguments parses arguments as getopt_long does. If ordered, the first operand ends the options.
func parseArguments(p *programs.Program, args []string, ordered bool) (a arguments) {
	if p.Implied != "" {
		a.options = append(a.options, given{effect: p.Implied})
	}
	for len(args) > 0 {
		arg := args[0]
		isOption := len(arg) > 1 && arg[0] == '-'
		if arg == "--" {
			args = args[1:]
			break
		}
		if isOption {
			args = a.option(p, arg, args[1:])
			continue
		}
		if ordered {
			break
		}
		if a.operands == nil {
			a.operands = make([]string, 0, len(args))
		}
		a.operands, args = append(a.operands, arg), args[1:]
	}
	if a.operands == nil {
		a.operands = args
	} else {
		a.operands = append(a.operands, args...)
	}
	return a
}

// option reads one argument that holds options, and returns the arguments that are left.
func (a *arguments) option(p *programs.Program, arg string, rest []string) []string {
	note := func(o programs.Option, value string, attached bool) {
		if o.Takes == '=' && !attached && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
			if strings.HasPrefix(o.Effect, "pair") && len(rest) > 0 {
				value, rest = rest[0], rest[1:]
			}
		}
		if holes(value)&split != 0 && holes(value) != number|split {
			a.unlisted = value
			if mayInjectOption(value) {
				a.options = append(a.options, given{"more", value})
			}
		}
		if o.Effect != "" {
			a.options = append(a.options, given{o.Effect, value})
		}
	}
	name, value, attached := strings.Cut(arg, "=")
	if len(name) > 2 {
		if o, ok := p.Long(name); ok {
			if o.Name != name && o.Takes == '=' && !attached && len(rest) > 0 {
				// It may be a flag that the table lacks, and then the value is an operand.
				a.options = append(a.options, given{"mention", rest[0]}, given{effect: "unsure"})
			}
			note(o, value, attached)
			return rest
		}
	}
	if arg[1] == '-' {
		a.unlisted = arg
		note(programs.Option{Effect: "mention"}, value, true)
		return rest
	}
	for i := 1; i < len(arg); i++ {
		o, ok := p.Short(arg[i])
		if !ok {
			a.unlisted = arg
			if arg[i] == 0 {
				break
			}
		}
		if o.Takes == '=' || o.Takes == '?' {
			note(o, arg[i+1:], i+1 < len(arg))
			break
		}
		note(o, "", false)
	}
	return rest
}
