package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/doctor"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/registry"
)

// setupFlags are those of setup. offer says that the mode was not given.
type setupFlags struct{ remove, dryRun, audit, managed, offer bool }

func (a *app) setup() *cobra.Command {
	names := all.Names()
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "setup " + strings.Join(names, "|"),
		Short: "Put an agent under the guard, and prove that it is",
		Long: `Name the hook in the host's user settings, and send a canary through it. Your other
settings are kept, the file is backed up first, and a second run changes nothing.
Every skill is then held to the project, and its code runs in the sandbox. Where
there can be no sandbox, you are asked before a skill's code first runs.
It ends with a summary of your skills and, in a terminal, offers to adopt them.
The exit status is 1 if the canary shows that the host is not guarded.

With --managed, which needs root, the hook goes in the host's system settings, and this
home's membership of its team in /etc/clawguard. No user can then leave the team.`,
		Example:   "  clawguard setup claude-code\n  clawguard setup openclaw --audit\n  clawguard setup codex --remove\n  clawguard setup claude-code --managed",
		Args:      arguments(1, 1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if all.Find(args[0]) == nil {
				return fmt.Errorf("%.40q is not one of the hosts %s; for an MCP client, see `clawguard mcp --help`", args[0], strings.Join(names, ", "))
			} else if flags.remove && flags.audit {
				return errors.New("--remove and --audit ask for different things; give one")
			}
			flags.offer = !cmd.Flags().Changed("audit") && !flags.dryRun && !a.json && isTerminal(os.Stdin)
			return a.setUp(cmd.Context(), args[0], flags)
		},
	}
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take the hook out again")
	cmd.Flags().BoolVar(&flags.managed, "managed", false, "set up every user of this machine, in files that only root can change")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "say what would change, and change nothing")
	cmd.Flags().BoolVar(&flags.audit, "audit", false, "start in audit mode, which records what strict mode would deny, and lets it run")
	return cmd
}

func (a *app) setUp(ctx context.Context, name string, flags setupFlags) error {
	settings, err := config.Load(a.options)
	if err != nil {
		return err
	}
	options, err := setup.Locate(settings.Home)
	if err != nil {
		return err
	}
	options.DryRun = flags.dryRun
	if flags.managed || !flags.remove && setup.InForce(name, options).Managed {
		return a.setUpMachine(ctx, name, settings, options, flags)
	}
	changes, err := setup.Edit(name, options, flags.remove)
	if err != nil {
		return err
	}
	if teams, _ := policy.ReadTeam(settings.Home); teams != nil { // the canary reports one that does not load
		flags.offer = false
		if flags.audit && (&policy.File{Mode: policy.Audit}).Under(teams).Mode != policy.Audit {
			a.notef("warning: the team's policy does not let members choose the mode, so --audit is left out and the guard stays strict")
			flags.audit = false
		}
	}
	offer := flags.offer && !flags.remove && len(changes) > 0 && setup.Mode(settings.Home) == policy.Strict
	if flags.audit || offer && a.confirm(ctx, "Start in audit mode, where what a skill or your policy would deny is recorded, but still runs?") {
		var more []string
		more, err = setup.StartAudit(options)
		changes = append(changes, more...)
	}
	a.printChanges(name, changes, flags.dryRun)
	if err != nil || flags.remove || flags.dryRun {
		return err
	}
	switch mode := setup.Mode(settings.Home); {
	case flags.audit && mode != policy.Audit:
		a.notef("warning: a policy file that loads later, or does not load, overrides audit mode; see `clawguard policy lint`")
	case mode == policy.Audit && (flags.audit || offer):
		a.notef("The guard is in audit mode. Use the agent for a while, and review `clawguard suggest`. For strict mode, delete %s.", setup.AuditFile(settings.Home))
	case mode != policy.Strict:
		a.notef("The guard is in %s mode. Use the agent for a while, review `clawguard suggest`, and then take the mode out of %s.", mode, settings.Home.PolicyDir())
	}
	checks := doctor.Host(ctx, name, settings, options)
	if len(checks) == 0 {
		return fmt.Errorf("the settings of %s no longer name the hook; close %[1]s, and run this again", name)
	}
	result := a.printChecks(checks)
	if !a.json {
		a.offerAdoption(ctx, settings)
	}
	return result
}

// setUpMachine is setUp with --managed. Without that flag it only tries the hook, which the machine has already.
func (a *app) setUpMachine(ctx context.Context, name string, settings *config.Settings, options setup.Options, flags setupFlags) (err error) {
	options.Managed = true
	var changes []string
	if flags.audit {
		return errors.New("a managed machine takes its mode from the team's policy, so leave out --audit; if that policy lets members choose, put `mode: audit` in your own")
	} else if !flags.managed {
		a.notef("This machine is managed, and its system settings name the hook for every user.")
	} else if changes, err = setup.Edit(name, options, flags.remove); err != nil && changes == nil {
		return err
	}
	a.printChanges(name, changes, flags.dryRun)
	switch {
	case err != nil || flags.remove || flags.dryRun:
		return err
	case !setup.HasSystemSettings(name):
		a.notef("warning: %s has no system settings, so each user must run `clawguard setup %[1]s`, and can undo that. Only the membership is out of their reach.", name)
		return nil
	}
	return a.printChecks(doctor.Host(ctx, name, settings, options))
}

// offerAdoption sums up the skills here and, in a terminal, goes on as adopt does. The host is guarded whatever comes of that.
func (a *app) offerAdoption(ctx context.Context, settings *config.Settings) {
	client := registry.New(settings)
	defer client.Close()
	s := connection{client, client.Conn, settings, settings.Network.Name}
	found, err := s.search()
	if err != nil {
		a.errorf(err)
		return
	}
	list := a.onMachine(ctx, s, found)
	if len(list) == 0 {
		return
	}
	a.linef("")
	a.linef("%s `clawguard list` shows them.", tallyOf(list))
	switch advice := adviceOn(list); {
	case policy.TeamRequiresCuration(settings.Home):
		a.linef("%s", curationNeeded)
	case advice == "":
	case isTerminal(os.Stdin):
		a.linef("Adopting pins their files, so that a change stops them, and grants what they need:")
		_ = a.adoptItems(ctx, s, install.Adoptable(client, found), adoptFlags{all: true, offered: true}) // it has said what went wrong
	default:
		a.linef("%s", advice)
	}
}

func (a *app) printChanges(name string, changes []string, dryRun bool) {
	if a.json {
		a.object(map[string]any{"host": name, "changes": append([]string{}, changes...), "dryRun": dryRun, "enforces": all.Find(name).Abilities()})
		return
	}
	heading := "Changes for %s, which hold from its next start:"
	if len(changes) == 0 {
		heading = "Nothing needs changing for %s."
	} else if dryRun {
		heading = "Changes that would be made for %s:"
	}
	a.linef(heading, name)
	for _, change := range changes {
		a.linef("  %s", change)
	}
}
