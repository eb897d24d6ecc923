package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sandbox"
	"github.com/clawguard/clawguard/internal/scratch"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/internal/team"
)

// checkMachine checks the home's files, and then the project, every host that is set up and the skills, all at once.
func checkMachine(ctx context.Context, settings *config.Settings) []Check {
	options, err := setup.Locate(settings.Home)
	if err != nil {
		return []Check{failed(err, "set HOME, and try again")}
	}
	checks := make([][]Check, 3+len(all.Hosts))
	checks[0] = named("files", checkFiles(ctx, settings)...) // before the canaries, whose sessions come and go, and the skills, whose look at a hub mends files
	var work sync.WaitGroup
	work.Go(func() { checks[1] = named("project", checkProject(ctx)...) })
	for i, h := range all.Hosts {
		work.Go(func() { checks[2+i] = Host(ctx, h.Name, settings, setup.InForce(h.Name, options)) })
	}
	work.Go(func() {
		requests, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		checks[len(checks)-1] = named("skills", checkSkills(requests, settings)...)
	})
	work.Wait()
	return append(named("managed", checkManaged(options)...), slices.Concat(checks...)...)
}

// checkManaged says whether root keeps this machine in a team, if it does.
func checkManaged(options setup.Options) []Check {
	managed, err := team.ReadManaged()
	if managed == nil && err == nil {
		return nil
	} else if err == nil {
		err = setup.CheckManagedFiles(options)
	}
	if err != nil {
		return []Check{failed(err, "show this to the machine's administrator")}
	}
	return []Check{passed("%s keeps every home on this machine in the team %s; it is set up for %s", team.ManagedFile(), managed.TeamName, strings.Join(managed.Hosts, ", "))}
}

// Host sends the canary through a host's hook, and names what that cannot enforce.
func Host(ctx context.Context, name string, settings *config.Settings, options setup.Options) []Check {
	return on(settings, named(name, checkHost(ctx, name, settings, options)...))
}

func checkHost(ctx context.Context, name string, settings *config.Settings, options setup.Options) []Check {
	var gap *setup.Gap
	command := "`clawguard setup " + name + "`"
	if options.Managed {
		command = "`clawguard setup " + name + " --managed` as root"
	}
	switch installed, err := setup.Examine(ctx, name, options); {
	case !installed && options.Managed:
		return []Check{failed(errors.New("the machine is managed, but this host's system settings do not name the hook"), "run "+command)}
	case !installed:
		return nil
	case errors.Is(err, setup.ErrOtherHome):
		return []Check{{Status: Skipped, Detail: err.Error()}}
	case errors.As(err, &gap):
		return []Check{failed(err, gap.Fix)}
	case err != nil:
		return []Check{failed(err, "mend that, and run "+command)}
	}
	checks := append([]Check{passed("the hook denied a protected call, and passed a harmless one")}, named("sandbox", checkSandbox(name, options))...)
	for _, gap := range setup.Gaps(name, options) {
		checks = append(checks, limited(gap.What, gap.Fix))
	}
	hooks, err := config.Load(config.Options{Home: options.Home, Getenv: func(string) string { return "" }})
	if err == nil && hooks.Network.Fingerprint() != settings.Network.Fingerprint() {
		checks = append(checks, limited("the hook ignores variables and flags, so it uses the network "+hooks.Network.Name+" as config.yaml has it, and not the one in use here",
			"put this network's settings in "+settings.Home.ConfigFile()))
	}
	return checks
}

// checkSandbox says which of a host's commands are confined and, if none is, why.
func checkSandbox(name string, options setup.Options) Check {
	c, err := setup.ConfinementOf(name, options, sandbox.Supported())
	mode, obstacle := setup.Mode(config.Home(options.Home)), cmp.Or(c.Impossible, c.Conflict)
	unconfined, runSetup := "a skill's code in "+name+" is not confined", "run `clawguard setup "+name+"`"
	approved := unconfined + ", and needs your approval for each version of the skill: "
	turnOff := "set `exec: {sandbox: {" + name + ": off}}` in your policy"
	if c.ByTeam {
		turnOff = "ask an admin to add sandbox to members_may in the team's policy; then " + runSetup
	}
	switch taken := scratch.CheckRoot(); {
	case errors.Is(err, policy.ErrTeam):
		return skipped("the team's policy")
	case err != nil:
		return failed(err, "run `clawguard policy lint`")
	case c.Impossible != nil && c.Required:
		return limited("a skill's code cannot run in "+name+", as the team's policy requires the sandbox and "+c.Impossible.Error(), turnOff)
	case c.Impossible != nil && c.ByTeam && all.Find(name).Confines():
		return limited("a skill's code in "+name+" cannot be confined, so it needs your approval or may fail to start: "+c.Impossible.Error(), turnOff)
	case mode != policy.Strict && c.Impossible != nil:
		return limited(unconfined+": "+c.Impossible.Error(), "")
	case mode != policy.Strict:
		return limited(fmt.Sprintf("%s: the guard is in %s mode", unconfined, mode), "the sandbox is used in strict mode")
	case !all.Find(name).Confines() && !c.EveryCommand():
		return limited(approved+obstacle.Error(), "")
	case c.Level == policy.ConfineNone && !c.BySetup:
		return limited(approved+"your policy turns exec.sandbox off", "")
	case c.Level == policy.ConfineNone && obstacle != nil:
		return limited(approved+obstacle.Error(), "if you can change that, do so and "+runSetup)
	case c.Level == policy.ConfineNone:
		return limited(approved+"setup turned the sandbox off, for a reason that has gone", runSetup)
	case c.Impossible == nil && taken != nil:
		return failed(fmt.Errorf("a skill's code cannot start in %s: %w", name, taken), scratch.RootRemedy)
	case c.BySetup:
		return limited("an earlier setup has every command in "+name+" confined while a published skill is active", "to confine only skills' code, "+runSetup)
	case c.Impossible != nil && c.EveryCommand():
		return failed(fmt.Errorf("%s runs no command while a %s skill is active, as exec.sandbox is on and %w", name, c.Level, c.Impossible), turnOff)
	case c.Impossible != nil:
		return failed(fmt.Errorf("a skill's code in %s cannot be confined, and may fail to start: %w", name, c.Impossible), "mend that or, to be asked instead, "+runSetup)
	case c.Conflict != nil:
		return limited("the sandbox is on for "+name+", but "+c.Conflict.Error(), "move that rule to your policy, or "+turnOff)
	case c.EveryCommand():
		return passed("%s runs skills' code in the sandbox, and every command while a %s skill is active", name, c.Level)
	}
	return passed("%s runs skills' code in the sandbox, and under a skill also inline code and new scripts; other commands are judged, and run as ever", name)
}
