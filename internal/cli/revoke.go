package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/snapshot"
)

func (a *app) revoke() *cobra.Command {
	var agreed, here bool
	cmd := &cobra.Command{
		Use:   "revoke NAME[@VERSION]",
		Short: "Withdraw a skill, or one version of it, for good",
		Long: `Withdraw all versions so far, or the one named. A revocation is permanent for
that content. Guards in this home obey at once, and others at their next refresh.
In a terminal it asks first, unless you give --yes. An adopted skill or plugin
may be given by its folder.

In the home of a team's admin, any skill's folder, or an adopted skill's id, revokes
those files for the whole team, though they were never published. That always asks.`,
		Example: "  clawguard revoke defi-reader\n  clawguard revoke defi-reader@2",
		Args:    arguments(1, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if !here {
				if files, err := s.blockOf(ctx, args[0]); err != nil {
					return err
				} else if files != nil {
					return a.revokeFiles(ctx, s, files, agreed)
				}
			}
			if snapshot.IsFolder(args[0]) {
				adopted, _, err := s.Snapshots.PinnedAt(args[0])
				if err != nil || !snapshot.IsAdopted(adopted.Name) {
					return errors.Join(err, errors.New("a revocation is permanent, and a folder may be published under any name; give the name"))
				}
				args[0] = adopted.Name
			}
			ref, err := s.ParseRef(args[0])
			if here {
				ref, err = s.Snapshots.ParseAdopted(args[0], ".")
			}
			if err != nil {
				return err
			}
			s = s.on(ref.Name)
			if !agreed && isTerminal(os.Stdin) && !a.confirm(ctx, fmt.Sprintf("Revoke %s %s? It cannot be undone.", ref, s.Where())) {
				a.notef("Nothing was revoked.")
				return no
			}
			a.ifSlow("%s: reading the registry", s.network)
			revoked, err := s.Revoke(ctx, ref)
			switch {
			case err != nil:
				return err
			case a.json:
				a.object(revoked, s.onNetwork())
			case len(revoked.Transactions) == 0:
				a.linef("%s was already revoked %s", ref, s.Where())
			case snapshot.IsAdopted(ref.Name):
				a.linef("Revoked %s: those files are denied wherever they lie on this machine", ref)
			case revoked.All:
				a.linef("Revoked %s, up to version %d, %s", revoked.Name, revoked.Version, s.Where())
				a.notef("To bring the name back, change the skill and run `clawguard publish DIR --reinstate`.")
			default:
				a.linef("Revoked version %d of %s %s", revoked.Version, revoked.Name, s.Where())
				a.notef("No guard falls back to an earlier version. If this was the newest, publish a mended one.")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&agreed, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&here, "here", false, "in a team: revoke a skill that you adopted for this home only")
	return cmd
}
