package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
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
		Use:   "setup [HOST]",
		Short: "Put your agents under the guard, and prove that they are",
		Long: `Name the hook in the user settings of each agent host that is installed, or of HOST,
and send a canary through it. Your other settings are kept, each file is backed up
first, and a second run changes nothing.
Every skill is then held to the project, and its code runs in the sandbox. Where
there can be no sandbox, you are asked before a skill's code first runs.
It ends with a summary of your skills and, in a terminal, offers to adopt them.
The exit status is 1 if the canary shows that a host is not guarded, and 2 if one
could not be set up. The others are set up all the same.

With --managed, which needs root, the hook goes in the host's system settings, and this
home's membership of its team in /etc/clawguard. No user can then leave the team.
Without HOST, that is done for each host that has system settings, installed or not.

Hosts: ` + strings.Join(names, ", "),
		Example:   "  clawguard setup\n  clawguard setup --audit\n  clawguard setup claude-code\n  clawguard setup --remove\n  clawguard setup --managed",
		Args:      arguments(0, 1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && all.Find(args[0]) == nil {
				return fmt.Errorf("%.40q is not one of the hosts %s; for an MCP client, see `clawguard mcp --help`", args[0], strings.Join(names, ", "))
			} else if flags.remove && flags.audit {
				return errors.New("--remove and --audit ask for different things; give one")
			}
			flags.offer = !cmd.Flags().Changed("audit") && !flags.dryRun && !a.json && isTerminal(os.Stdin)
			return a.setUp(cmd.Context(), args, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take the hook out again")
	cmd.Flags().BoolVar(&flags.managed, "managed", false, "set up every user of this machine, in files that only root can change")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "say what would change, and change nothing")
	cmd.Flags().BoolVar(&flags.audit, "audit", false, "start in audit mode, which records what strict mode would deny, and lets it run")
	return cmd
}

// hostEdit is what setup has done to one host's settings.
type hostEdit struct {
	name    string
	options setup.Options
	changes []string
	err     error
	// result is no or failed if the host is not guarded.
	result status
}

// setUp edits the settings of the named host, or else of all that are found. It then settles the mode, and tries each hook.
func (a *app) setUp(ctx context.Context, names []string, flags setupFlags) error {
	settings, err := config.Load(a.options)
	if err != nil {
		return err
	}
	options, err := setup.Locate(settings.Home)
	if err != nil {
		return err
	}
	options.DryRun, options.Managed = flags.dryRun, flags.managed
	chosen := len(names) == 0
	if chosen {
		if names, err = a.chooseHosts(options, flags); names == nil {
			return err
		}
	}
	edits, err := editHosts(names, options, flags)
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(slices.Clone(edits), func(e *hostEdit) bool { return e.err != nil || e.options.Managed || flags.remove })
	var modeNote string
	if len(own) > 0 {
		modeNote, err = a.settleMode(ctx, settings.Home, own, flags)
	}
	result := yes
	for _, e := range edits {
		if chosen && !a.json {
			a.linef("")
		}
		e.result = a.reportHost(ctx, e, settings, flags)
		result = max(result, e.result)
	}
	if err != nil {
		return err
	} else if flags.remove || flags.dryRun {
		return result
	}
	if chosen && !a.json {
		a.sumUp(edits)
	}
	if modeNote != "" {
		a.notef("%s", modeNote)
	}
	if len(own) > 0 && !a.json {
		a.offerAdoption(ctx, settings)
	}
	return result
}

// chooseHosts finds those that are meant when none is named, and says which they are.
func (a *app) chooseHosts(options setup.Options, flags setupFlags) ([]string, error) {
	names := setup.Choose(options, flags.remove)
	switch {
	case names == nil && flags.remove:
		a.notef("No host is set up, so nothing needs removing.")
	case names == nil:
		return nil, fmt.Errorf("no agent host was found on the PATH or in your home; install one, or name it with `clawguard setup HOST`, where HOST is one of %s", strings.Join(all.Names(), ", "))
	case a.json:
	case flags.remove:
		a.linef("The guard is set up in %s.", titles(names))
	case flags.managed:
		a.linef("For every user of this machine: %s.", titles(names))
	default:
		a.linef("Found %s.", titles(names))
	}
	return names, nil
}

// titles names hosts in a sentence.
func titles(names []string) string {
	list := namesOf(names, func(name string) string { return all.Find(name).Title })
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " and " + list[last]
	}
	return list[0]
}

// editHosts goes on past a host that fails. If all fail for one reason, and change nothing, it returns that reason.
// A host that the machine has set up is left alone, unless --managed is given.
func editHosts(names []string, options setup.Options, flags setupFlags) (edits []*hostEdit, _ error) {
	for _, name := range names {
		e := &hostEdit{name: name, options: options}
		e.options.Managed = flags.managed || !flags.remove && setup.InForce(name, options).Managed
		if e.options.Managed && flags.audit {
			return nil, errors.New("a managed machine takes its mode from the team's policy, so leave out --audit; if that policy lets members choose, put `mode: audit` in your own")
		}
		edits = append(edits, e)
	}
	alike := true
	for _, e := range edits {
		if e.options.Managed == flags.managed {
			e.changes, e.err = setup.Edit(e.name, e.options, flags.remove)
		}
		alike = alike && e.err != nil && e.changes == nil && e.err.Error() == edits[0].err.Error()
	}
	if alike {
		return nil, edits[0].err
	}
	return edits, nil
}

// settleMode starts audit mode if the user wants that, as a further change for the first host. It returns what to say of the mode.
func (a *app) settleMode(ctx context.Context, home config.Home, edits []*hostEdit, flags setupFlags) (note string, err error) {
	if teams, _ := policy.ReadTeam(home); teams != nil { // the canary reports one that does not load
		flags.offer = false
		if flags.audit && (&policy.File{Mode: policy.Audit}).Under(teams).Mode != policy.Audit {
			a.notef("warning: the team's policy does not let members choose the mode, so --audit is left out and the guard stays strict")
			flags.audit = false
		}
	}
	offer := flags.offer && slices.ContainsFunc(edits, func(e *hostEdit) bool { return len(e.changes) > 0 }) && setup.Mode(home) == policy.Strict
	if flags.audit || offer && a.confirm(ctx, "Start in audit mode, where what a skill or your policy would deny is recorded, but still runs?") {
		var more []string
		more, err = setup.StartAudit(edits[0].options)
		edits[0].changes = append(edits[0].changes, more...)
	}
	switch mode := setup.Mode(home); {
	case flags.audit && mode != policy.Audit:
		note = "warning: a policy file that loads later, or does not load, overrides audit mode; see `clawguard policy lint`"
	case mode == policy.Audit && (flags.audit || offer):
		note = fmt.Sprintf("The guard is in audit mode. Use the agent for a while, and review `clawguard suggest`. For strict mode, delete %s.", setup.AuditFile(home))
	case mode != policy.Strict:
		note = fmt.Sprintf("The guard is in %s mode. Use the agent for a while, review `clawguard suggest`, and then take the mode out of %s.", mode, home.PolicyDir())
	}
	return note, err
}

// reportHost prints a host's changes, and tries its hook.
func (a *app) reportHost(ctx context.Context, e *hostEdit, settings *config.Settings, flags setupFlags) status {
	if e.options.Managed && !flags.managed {
		a.notef("This machine is managed, and its system settings name the hook for every user.")
	}
	if e.err == nil || e.changes != nil {
		a.printChanges(e.name, e.changes, flags.dryRun)
	}
	switch {
	case e.err != nil:
		a.errorf(fmt.Errorf("%s: %w", e.name, e.err))
		return failed
	case flags.remove || flags.dryRun:
		return yes
	case e.options.Managed && !setup.HasSystemSettings(e.name):
		a.notef("warning: %s has no system settings, so each user must run `clawguard setup %[1]s`, and can undo that. Only the membership is out of their reach.", e.name)
		return yes
	}
	checks := doctor.Host(ctx, e.name, settings, e.options)
	if len(checks) == 0 {
		a.errorf(fmt.Errorf("the settings of %s no longer name the hook; close %[1]s, and run this again", e.name))
		return failed
	}
	return a.printChecks(checks)
}

// sumUp says which hosts are guarded, and which are not yet.
func (a *app) sumUp(edits []*hostEdit) {
	var guarded, unguarded []string
	restart := ""
	for _, e := range edits {
		if e.result != yes || e.options.Managed && !setup.HasSystemSettings(e.name) {
			unguarded = append(unguarded, e.name)
			continue
		}
		guarded = append(guarded, e.name)
		if len(e.changes) > 0 {
			restart = " Restart any that is running."
		}
	}
	a.linef("")
	if guarded != nil {
		a.linef("Guarded: %s.%s", titles(guarded), restart)
	}
	if unguarded != nil {
		a.linef("Not guarded yet: %s. What to do is said above.", titles(unguarded))
	}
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
	switch advice := install.Advice(list); {
	case policy.TeamRequiresCuration(settings.Home):
		a.linef("%s", install.CurationNeeded)
	case advice == "":
	case isTerminal(os.Stdin) && slices.ContainsFunc(list, (*install.Present).Adoptable):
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
