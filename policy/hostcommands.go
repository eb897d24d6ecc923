package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

// hostCommand is a command of an agent host's that turns the guard off, or installs code in the host.
type hostCommand struct {
	// words are its subcommands in order, each with | between its spellings.
	words string
	// with must match the arguments after those, and unless must not. They see a space on
	// both sides of each argument, and a NUL for what is known only at run time.
	with, unless string
	// writes is the protected folder in which it installs code. Without one, it turns the guard off.
	writes string
}

// ownersWords matches a message that the guard obeys, and would take for the owner's.
const ownersWords = `[ =]\W?guard\s+release\b`

// launchers start a program that one of their arguments names.
var launchers = []string{"npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "bun", "node"}

var turnsGuardOff = &Ruling{Reason: PolicyDenied, Rule: guardClass.rule, Firm: true, Why: "the built-in protection " + guardClass.rule +
	" covers the commands with which a host can turn the guard off or answer for the owner; the owner can run this one in their own terminal"}

// checkHostCommand returns the denial of a command that changes an agent host, or nil.
func (p *protections) checkHostCommand(argv []action.Word) *Ruling {
	host, args := hostOf(argv)
	if host == nil || asksForHelp(args) {
		return nil
	}
	for _, command := range host.commands {
		if !command.matches(strings.Fields(command.words), args) {
			continue
		}
		if command.writes == "" {
			return turnsGuardOff
		}
		folder, err := paths.Resolve("/", expandHome(command.writes, p.home), false)
		if err != nil {
			return unreadable(err.Error())
		}
		if p.pathExceptions.First(folder.Path, 0) == none {
			return p.deny(startupClass, folder.Path)
		}
	}
	return nil
}

// hostOf returns the host that a command starts, and the arguments that the host gets.
func hostOf(argv []action.Word) (*agentHost, []action.Word) {
	if len(argv) == 0 {
		return nil, nil
	}
	program := path.Base(argv[0].Text)
	if !slices.Contains(launchers, program) {
		return hostNamed(program), argv[1:]
	}
	for i, word := range argv {
		// It may be a package, or a file in the package's folder.
		for name := range strings.SplitSeq(word.Text, "/") {
			if host := hostNamed(name); host != nil {
				return host, slices.DeleteFunc(slices.Clone(argv[i+1:]), func(word action.Word) bool { return hostNamed(word.Text) == host })
			}
		}
	}
	return nil, nil
}

// hostNamed ignores a version or an extension, as in openclaw@latest and openclaw.mjs.
func hostNamed(name string) *agentHost {
	if end := strings.IndexAny(name, "@."); end >= 0 {
		name = name[:end]
	}
	for _, host := range agentHosts {
		if slices.ContainsFunc(host.programs, func(program string) bool { return strings.EqualFold(program, name) }) {
			return host
		}
	}
	return nil
}

// asksForHelp reports whether the only option is a final --help, which so is no other's value.
func asksForHelp(args []action.Word) bool {
	first := slices.IndexFunc(args, func(word action.Word) bool { return word.Unknown || strings.HasPrefix(word.Text, "-") })
	return first >= 0 && first == len(args)-1 && !args[first].Unknown && (args[first].Text == "--help" || args[first].Text == "-h")
}

// matches reports whether arguments may be the given subcommands, and then what the command asks for.
func (c hostCommand) matches(words []string, args []action.Word) bool {
	if len(words) == 0 {
		var text strings.Builder
		for _, arg := range args {
			text.WriteString(" " + arg.Text)
			if arg.Unknown {
				text.WriteByte(0)
			}
		}
		has := func(pattern string) bool {
			return regexp.MustCompile("(?is)" + pattern).MatchString(text.String() + " ")
		}
		return has(c.with) && (c.unless == "" || !has(c.unless))
	}
	// An option may come before any subcommand, and the word after it may be its value.
	for i, arg := range args {
		if strings.HasPrefix(arg.Text, "-") {
			continue
		}
		isValue := i > 0 && strings.HasPrefix(args[i-1].Text, "-") && !strings.Contains(args[i-1].Text, "=")
		fits := slices.ContainsFunc(strings.Split(words[0], "|"), func(word string) bool {
			return arg.Text == word || arg.Unknown && !isValue && strings.HasPrefix(word, arg.Text)
		})
		if fits && (arg.Unknown && !arg.Single || c.matches(words[1:], args[i+1:])) {
			return true
		}
		if !isValue {
			break
		}
	}
	return false
}
