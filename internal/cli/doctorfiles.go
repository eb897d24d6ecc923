package cli

import (
	"context"
	"errors"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/inventory"
	"github.com/clawguard/clawguard/registry"
)

// examineFiles fails once for each of the home's files that cannot be used.
func examineFiles(ctx context.Context, settings *config.Settings) (checks []registry.Check) {
	add := func(status, detail, fix string) {
		checks = append(checks, registry.Check{Name: "files", Status: status, Detail: detail, Fix: fix, Network: settings.Network.Name})
	}
	faults, wholeLog := inventory.Check(ctx, settings)
	for _, err := range faults {
		if fault, ok := errors.AsType[*durable.Fault](err); ok {
			add(registry.CheckFailed, fault.Err.Error(), fault.Remedy)
		} else {
			add(registry.CheckFailed, err.Error(), "do that, and run `clawguard doctor` again")
		}
	}
	switch {
	case !wholeLog:
		add(registry.CheckLimited, "the audit log is long, so only its end was read", "run `clawguard audit verify`")
	case len(faults) == 0:
		add(registry.CheckOK, "the home's files can be read and written", "")
	}
	return checks
}
