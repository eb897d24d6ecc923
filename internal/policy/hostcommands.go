package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
)

var turnsGuardOff = &Ruling{Reason: PolicyDenied, Rule: guardClass.rule, Firm: true, Why: "the built-in protection " + guardClass.rule +
	" covers the commands with which a host can turn the guard off or answer for the owner; the owner can run this one in their own terminal"}

// checkHostCommand returns the denial of a command that changes an agent host, or nil.
func (p *protections) checkHostCommand(argv []action.Word, env []string) *Ruling {
	for _, host := range all.Protected {
		args, starts := hostArguments(host.Programs, argv)
		if !starts || asksForHelp(args) {
			continue
		}
		for _, command := range host.Commands {
			if !exportsAny(env, command.Exports) || !isCommand(command, args) {
				continue
			}
			if command.Writes == "" {
				denial, words := *turnsGuardOff, describeStep(Step{Target: Target{Action: action.Action{Argv: argv}}})
				denial.Reach = []reach.Reach{{Kind: reach.HostCommand, Target: words, Entry: "Bash(" + words + ")"}}
				return &denial
			}
			folder, err := paths.Resolve("/", paths.ExpandHome(command.Writes, p.home), false)
			if err != nil {
				return unreadable(err.Error())
			}
			if p.pathExceptions.First(folder.Path, 0) == none {
				return p.denyPath(&protectedPath{class: startupClass}, &Target{Action: action.Action{Kind: action.Write}}, folder.Path)
			}
		}
	}
	return nil
}

// exportsAny reports whether a line exports one of the variables, or none is named.
func exportsAny(env, names []string) bool {
	return names == nil || slices.ContainsFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

// MayPrompt reports whether a step may send an agent a message as its user: it starts
// a host, which could resume a chat, or types into a terminal, or runs what cannot be told.
func (s Step) MayPrompt() bool {
	if s.Kind != action.Exec || s.Role != action.Direct && s.Role != action.Mention {
		return false
	}
	if s.Unknown || len(s.Argv) > 0 && programs.TypeKeys.Has(path.Base(s.Argv[0].Text)) {
		return true
	}
	return slices.ContainsFunc(all.Protected, func(host *hosts.Protected) bool {
		args, starts := hostArguments(host.Programs, s.Argv)
		return starts && !asksForHelp(args) && (len(args) != 1 || args[0] != action.Word{Text: "--version"})
	})
}

// hostArguments returns those that a host gets, if a command starts one of its programs.
func hostArguments(names []string, argv []action.Word) (args []action.Word, starts bool) {
	if len(argv) == 0 || len(names) == 0 {
		return nil, false
	}
	program := path.Base(argv[0].Text)
	if !programs.Launchers.Has(program) {
		return argv[1:], isOneOf(names, program)
	}
	for i := 1; i < len(argv); i++ {
		// It may be a package, or a file in the package's folder.
		for name := range strings.SplitSeq(argv[i].Text, "/") {
			if isOneOf(names, name) {
				return slices.DeleteFunc(slices.Clone(argv[i+1:]), func(word action.Word) bool { return slices.Contains(names, word.Text) }), true
			}
		}
	}
	return nil, false
}

// isOneOf ignores a version or an extension, as in openclaw@latest and openclaw.mjs.
func isOneOf(names []string, name string) bool {
	return slices.ContainsFunc(names, func(program string) bool {
		end := len(program)
		return len(name) >= end && strings.EqualFold(name[:end], program) && (len(name) == end || name[end] == '@' || name[end] == '.')
	})
}

// asksForHelp reports whether the only option is a final --help, which so is no other's value.
func asksForHelp(args []action.Word) bool {
	first := slices.IndexFunc(args, func(word action.Word) bool { return word.Unknown || strings.HasPrefix(word.Text, "-") })
	return first >= 0 && first == len(args)-1 && !args[first].Unknown && (args[first].Text == "--help" || args[first].Text == "-h")
}

// maxSubcommandReadings is in how many ways arguments may be a command's subcommands. With more, they match.
const maxSubcommandReadings = 8

// isCommand reports whether arguments may be the command.
func isCommand(c hosts.Command, args []action.Word) bool {
	readings := [][]action.Word{args}
	for spellings := range strings.FieldsSeq(c.Words) {
		var next [][]action.Word
		for _, rest := range readings {
			for _, at := range findSubcommand(spellings, rest) {
				if rest[at].Unknown && !rest[at].Single { // it may hold all the rest
					return true
				}
				next = append(next, rest[at+1:])
			}
		}
		if readings = next; len(readings) > maxSubcommandReadings {
			return true
		}
	}
	return slices.ContainsFunc(readings, func(rest []action.Word) bool {
		return matchesArguments(c.With, rest) && (c.Unless == "" || !matchesArguments(c.Unless, rest))
	})
}

// findSubcommand returns where the next subcommand may be one of the spellings. Options
// may come before it, and the word after an option may be its value.
func findSubcommand(spellings string, args []action.Word) (places []int) {
	for i, arg := range args {
		if strings.HasPrefix(arg.Text, "-") {
			continue
		}
		mayBeValue := i > 0 && strings.HasPrefix(args[i-1].Text, "-") && !strings.Contains(args[i-1].Text, "=")
		for word := range strings.SplitSeq(spellings, "|") {
			if arg.Text == word || arg.Unknown && !mayBeValue && strings.HasPrefix(word, arg.Text) {
				places = append(places, i)
				break
			}
		}
		if !mayBeValue {
			break
		}
	}
	return places
}

// argumentPatterns holds each pattern that has been needed, compiled. Most calls need none.
var argumentPatterns sync.Map

func matchesArguments(pattern string, args []action.Word) bool {
	compiled, known := argumentPatterns.Load(pattern)
	if !known {
		compiled, _ = argumentPatterns.LoadOrStore(pattern, regexp.MustCompile("(?is)"+pattern))
	}
	var text []byte
	for _, arg := range args {
		text = append(append(text, ' '), arg.Text...)
		if arg.Unknown {
			text = append(text, 0)
		}
	}
	return compiled.(*regexp.Regexp).Match(append(text, ' '))
}
