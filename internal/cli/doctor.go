package cli

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/setup"
	"github.com/clawguard/clawguard/registry"
)

// hostsTimeout is when doctor leaves the check of the hosts behind.
const hostsTimeout = 13 * time.Second

func (a *app) doctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the network, the keys and the hooks, and say how to fix them",
		Long: `Check the settings, the home's files, the policy, both endpoints, storage, the
contracts, the keys, their balances and control of the parent name. Send a canary
through the hook of each agent host that is set up. It spends and records nothing,
and ends within 15 s. The exit status is 1 if a check fails; "limited" is fine for
a reader, and says what it would stop.`,
		Example:    "  clawguard doctor\n  clawguard doctor --network galileo --json",
		Args:       arguments(0, 0),
		SuggestFor: []string{"status"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.ifSlow("checking, for at most 15 s")
			hosts := make(chan []registry.Check, 1)
			go func() { hosts <- a.examineHosts(cmd.Context()) }()
			late := time.After(hostsTimeout)
			checks := registry.Doctor(cmd.Context(), a.options)
			select {
			case more := <-hosts:
				checks = append(checks, more...)
			case <-late:
				checks = append(checks, registry.Check{Name: "hosts", Status: registry.CheckFailed, Detail: "it did not finish in time",
					Fix: "look for a stalled disk, or a pipe in place of a file, and try again"})
			case <-cmd.Context().Done():
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			return a.printChecks(checks)
		},
	}
}

func (a *app) printChecks(checks []registry.Check) status {
	result := yes
	for _, check := range checks {
		if check.Status == registry.CheckFailed {
			result = no
		}
		if a.json {
			a.object(check)
			continue
		}
		a.verdictf(check.Status, 8, " %-12s %s", check.Name, check.Detail)
		if check.Fix != "" {
			a.linef("%21s %s", "fix:", check.Fix)
		}
	}
	return result
}

// examineHosts checks the home's files, and then the project and every host that is set up, all at once.
func (a *app) examineHosts(ctx context.Context) []registry.Check {
	settings, err := config.Load(a.options)
	if err != nil {
		return nil // the check of the settings says why
	}
	options, err := setup.Locate(settings.Home)
	if err != nil {
		return []registry.Check{{Name: "hosts", Status: registry.CheckFailed, Detail: err.Error(), Fix: "set HOME, and try again"}}
	}
	checks := make([][]registry.Check, 2+len(all.Hosts))
	checks[0] = examineFiles(ctx, settings) // before the canaries, whose sessions come and go
	var work sync.WaitGroup
	work.Go(func() { checks[1] = examineProject(ctx, settings) })
	for i, h := range all.Hosts {
		work.Go(func() { checks[2+i] = examineHost(ctx, h.Name, settings, options) })
	}
	work.Wait()
	return slices.Concat(checks...)
}

// examineHost sends the canary through a host's hook, and names what that cannot enforce.
func examineHost(ctx context.Context, name string, settings *config.Settings, options setup.Options) (checks []registry.Check) {
	add := func(status, detail, fix string) {
		checks = append(checks, registry.Check{Name: name, Status: status, Detail: detail, Fix: fix, Network: settings.Network.Name})
	}
	switch installed, err := setup.Examine(ctx, name, options); {
	case !installed:
	case errors.Is(err, setup.ErrOtherHome):
		add(registry.CheckSkipped, err.Error(), "")
	case errors.Is(err, setup.ErrUntrusted):
		add(registry.CheckFailed, err.Error(), "start Codex, trust ClawGuard's three hooks in /hooks, and run `clawguard doctor`")
	case err != nil:
		add(registry.CheckFailed, err.Error(), "mend that, and run `clawguard setup "+name+"`")
	default:
		add(registry.CheckOK, "the hook denied a protected call, and passed a harmless one", "")
		add(examineSandbox(name, options))
		checks[len(checks)-1].Name = "sandbox"
		for _, gap := range setup.Gaps(name, options) {
			add(registry.CheckLimited, gap.What, gap.Fix)
		}
		hooks, err := config.Load(config.Options{Home: options.Home, Getenv: func(string) string { return "" }})
		if err == nil && hooks.Network.Fingerprint() != settings.Network.Fingerprint() {
			add(registry.CheckLimited, "the hook ignores variables and flags, so it uses the network "+hooks.Network.Name+" as config.yaml has it, and not the one in use here",
				"put this network's settings in "+settings.Home.ConfigFile())
		}
	}
	return checks
}
