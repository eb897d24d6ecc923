package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/hook"
)

func (a *app) auditBundle() *cobra.Command {
	return &cobra.Command{
		Use:   "bundle DIR",
		Short: "Write what an auditor needs to check this home's log, and no secret",
		Long: `Write into a new folder what "audit verify --home DIR" needs: the redacted records,
their signed head, and on the local network its chain. It holds no key, no record
in clear, no endpoint's URL and no skill's files. Run "audit sync" first, so that
every record is anchored.`,
		Example: "  clawguard audit bundle evidence\n  clawguard audit verify --home evidence",
		Args:    arguments(1, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if err := a.checkHome(s, logFlag{}); err != nil {
				return err
			}
			a.ifSlow("checking and copying every record")
			records, err := anchor.Bundle(ctx, s.settings, args[0])
			if err != nil {
				return a.judged(err)
			}
			if a.json {
				a.object(map[string]any{"folder": args[0], "network": s.network, "records": records})
			} else {
				a.linef("Wrote %s to %s, redacted", count(records, "record"), args[0])
			}
			a.notef("An auditor checks it with `clawguard audit verify --home %s`.", hook.Quote(args[0]))
			if !s.settings.Network.IsLocal() {
				a.notef("It names no endpoint, so they set ZG_CHAIN_RPC to one of their own, unless network %s has a default.", s.network)
			}
			return nil
		}),
	}
}
