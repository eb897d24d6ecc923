package reach

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// maxLaunchers is how many launchers may start one another. What lies deeper counts as hidden.
const maxLaunchers = 8

// byName lists the commands whose name says what they reach, with the option that they need
// for that, if any. The first row that fits stands.
var byName = []struct {
	commands programs.Set
	option   string
	kind     Kind
}{
	{programs.Elevate, "", Elevate},
	{programs.Schedule, "", Schedule},
	{programs.WriteDevices, "", Device},
	{programs.PrintSecrets, "", Secret},
	{"gh/auth/status glab/auth/status", "--show-token", Secret},
	{"kubectl/config/view", "--raw", Secret},
	{programs.Publish, "", Publish},
	{"docker/build docker/buildx/build docker/buildx/bake", "--push", Publish},
	{"vercel", "--prod", Publish},
	{programs.UseService, "", Service},
}

// OfProgram returns the reach of a program that a command runs, but for the files and URLs
// that are actions of their own. The remotes are the repositories that count as the project's.
func (p *Project) OfProgram(a *action.Action, remotes func() []string) []Reach {
	found, c := hostsInVariables(a.Env), programs.Parse(a.Argv)
	for depth := range maxLaunchers {
		found = slices.Concat(found, named(c), hidden(c), connections(c), variablesIn(c), p.packages(c, a.Dir))
		switch c.Name {
		case "git":
			found = slices.Concat(found, forcedPush(c, a, "--force", "--force-with-lease"), deletingPush(c, a), p.git(c, a, remotes))
		case "gh", "glab":
			found = append(found, ofForge(c, a.Env, remotes)...)
		}
		inner := c.Launched()
		if inner == nil && depth > 0 {
			inner = wrapped(c)
		}
		if len(inner) == 0 {
			return found
		}
		// The reader of command lines does not look behind a launcher.
		switch c = programs.Parse(inner); {
		case c.RunsCommandLine():
			found = append(found, Reach{Kind: Hidden, Target: "a command line behind a launcher"})
		case (c.Name == "env" || c.Name == "printenv") && len(c.Operands(0)) == 0:
			found = append(found, OfVariable("*")...)
		case c.Name == "printenv":
			for _, name := range c.Operands(0) {
				found = append(found, OfVariable(name.Text)...)
			}
		}
	}
	return append(found, Reach{Kind: Hidden, Target: "a program behind many launchers"})
}

// wrapped returns the command that a wrapper such as env or timeout starts, or nil.
func wrapped(c programs.Command) []action.Word {
	p := programs.Lookup(c.Name)
	if p == nil || p.Operands != programs.Wrapped {
		return nil
	}
	for i, at := range c.OperandPlaces() {
		if i >= p.Skip && !strings.Contains(c.Argv[at].Text, "=") {
			return c.Argv[at:]
		}
	}
	return nil
}

// Destroys returns the part of a program's reach that is a question even with no skill in force.
func Destroys(a *action.Action) []Reach {
	c := programs.Parse(a.Argv)
	if c.Is(programs.WriteDevices) != nil {
		return named(c)
	}
	return forcedPush(c, a, "--force") // with a lease, git refuses to drop commits that the user has not fetched
}

func named(c programs.Command) []Reach {
	for _, row := range byName {
		words := c.Is(row.commands)
		switch {
		case words == nil, row.option != "" && !c.Options().Given(row.option), row.kind == Publish && isDryRun(c, c.Options()):
			continue
		case row.kind == Elevate:
		case c.AsksForHelp(), row.kind != Secret && len(c.Argv) == 2 && c.Argv[1].Text == "-l": // as in `crontab -l`
			return nil
		case row.kind == Service && c.Name == "vercel" && len(c.Operands(0)) == 0:
			return []Reach{ofCommand(Publish, "vercel deploy")}
		}
		return []Reach{ofCommand(row.kind, strings.TrimSpace(strings.Join(words, " ")+" "+row.option))}
	}
	return nil
}

// isDryRun reports whether a command has --dry-run, and nothing that may take it back.
func isDryRun(c programs.Command, o *programs.Options) bool {
	for i, arg := range c.Argv[1:] {
		value, attached := strings.CutPrefix(strings.ToLower(arg.Text), "--dry-run=")
		switch {
		case strings.HasPrefix(arg.Text, "--no-dr"), // git takes the start of an option for all of it
			attached && (arg.Unknown || programs.Set("false f 0 none").Has(value)),
			arg.Text == "false" && c.Argv[i].Text == "--dry-run":
			return false
		}
	}
	return o.Given("--dry-run")
}

// hidden returns the reach of a command whose subcommand, which would say what it reaches, cannot be seen.
func hidden(c programs.Command) []Reach {
	operands, launcher := c.Operands(0), c.Is("npx npm/exec npm/x")
	switch {
	case programs.ReachBySubcommand.Has(c.Name) && len(operands) > 0 && operands[0].Unknown:
		return []Reach{{Kind: Hidden, Target: "a command of " + c.Name + " that is known only at run time"}}
	case launcher != nil && c.Before(len(launcher)-1).Given("--call"):
		return []Reach{{Kind: Hidden, Target: "a command line behind a launcher"}}
	}
	return nil
}
