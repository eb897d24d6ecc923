package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hubBackup() *cobra.Command {
	return a.onHub(new(hub.Options), &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy all that the hub holds into a folder",
		Long: `Copy this home's hub, or that of the engines given, into a folder. The hub may be running.
Into the folder of an earlier backup, only what is new is copied. Keep it secret: it
holds the team's files and violations, the hub's certificate, and this home's membership.`,
		Example: "  clawguard hub backup /backups/hub",
		Args:    arguments(1, 1),
	}, func(ctx context.Context, o hub.Options, args []string) error {
		copied, err := hub.Backup(ctx, o, args[0])
		if err == nil {
			a.resultf(copied, "Backed up the team %s to %s, up to change %d", copied.Team, args[0], copied.Changes)
		}
		return err
	})
}

func (a *app) hubRestore() *cobra.Command {
	return a.onHub(new(hub.Options), &cobra.Command{
		Use:   "restore DIR",
		Short: "Fill a hub from a backup",
		Long: `Give this home's hub, or that of the engines given, all that it lacks of a backup.
Nothing is removed. A home that is in no team takes the membership that the backup holds.`,
		Example: "  clawguard hub restore /backups/hub",
		Args:    arguments(1, 1),
	}, func(ctx context.Context, o hub.Options, args []string) error {
		copied, err := hub.Restore(ctx, o, args[0])
		if err != nil {
			return err
		}
		a.resultf(copied, "Restored the team %s, up to change %d", copied.Team, copied.Changes)
		if copied.Member != "" {
			a.notef("This home is now that of the member %s.", copied.Member)
		}
		a.notef("Start the hub. If the team has changed since the backup, run `clawguard hub repair HISTORY` before anyone else can reach it.")
		a.notef("HISTORY is a copy of team/history.jsonl from the member's home that has seen the most: the longest one.")
		return nil
	})
}

func (a *app) hubMove() *cobra.Command {
	return a.onHub(new(hub.Options), &cobra.Command{
		Use:   "move",
		Short: "Move this home's hub to the engines that replicas share",
		Long: `Copy this home's hub, which must be stopped, to a chain, an S3 store and Redis.
Members notice nothing, if the replicas then answer at the hub's old address.`,
		Example: "  clawguard hub move --chain https://node.internal --s3 https://s3.internal/skills --redis rediss://redis.internal --key-file hub.key",
		Args:    arguments(0, 0),
	}, func(ctx context.Context, o hub.Options, _ []string) error {
		copied, err := hub.Move(ctx, o)
		if err == nil {
			a.resultf(copied, "Moved the team %s, up to change %d", copied.Team, copied.Changes)
			a.notef("Start each replica with `clawguard hub serve`, the same engines, and the hub's old address as --url.")
		}
		return err
	})
}

func (a *app) hubRepair() *cobra.Command {
	return &cobra.Command{
		Use:   "repair [HISTORY]",
		Short: "Send a restored hub the changes that it has lost",
		Long: `Send a hub that was restored from a backup the signed changes that it lacks, and list
the files that must be published again. The changes come from this home, which must be an
admin's, or from HISTORY: a copy of team/history.jsonl from any home that has seen more.
The exit status is 1 if files are missing, other than those of a skill's older versions,
or if a machine has told the hub that it has seen more.`,
		Example: "  clawguard hub repair",
		Args:    arguments(0, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) (err error) {
			var other *team.State
			if len(args) > 0 {
				if other, err = team.ReadHistory(args[0]); err != nil {
					return err
				}
			}
			done, err := self.Repair(ctx, other)
			if err != nil {
				return err
			}
			a.resultf(done, "The hub has every change up to %d, of which it lacked %d", done.Changes, done.Sent)
			if !a.json {
				state, _, _ := self.Known() // the repair has just saved it
				a.printMissing(done, state)
			}
			a.warnOfLostChanges(done.Ahead)
			if len(done.Ahead) == 0 {
				a.notef("A member may have seen more. Before the next change, see that no team/history.jsonl has over %d lines; `clawguard hub status` warns of a machine that says so.", done.Changes)
			}
			return noIf(len(done.Missing)+len(done.Ahead) > 0)
		}),
	}
}

func (a *app) printMissing(done hubclient.Repaired, state *team.State) {
	for _, c := range done.MissingOlder {
		a.linef("It lacks the files of %s version %d, which only a pin on that version needs; publishing that content again restores them, as a new version", c.Skill, c.Version)
	}
	for _, c := range done.Missing {
		versions := state.Skills[c.Skill].Versions
		switch {
		case c.Kind == team.Publish && int(c.Version) <= len(versions) && versions[c.Version-1].RevokedBy != "":
			a.linef("It lacks the manifest of the revoked %s version %d; copy manifests/%s.json into this home from a member's, and repair again", c.Skill, c.Version, c.File.SHA256)
		case c.Kind == team.Publish:
			a.linef("It lacks the files of %s version %d; its publisher restores them by publishing the same content again", c.Skill, c.Version)
		case c.Kind == team.Policy:
			a.linef("It lacks version %d of the policy; run `clawguard policy publish` on that file again", c.Version)
		case c.Kind == team.Block:
			a.linef("It lacks the list of the revoked files of %s; revoke those files again", c.Skill)
		default:
			a.linef("It lacks the report of a badge on the manifest %s; give the badge again", c.Manifest)
		}
	}
}
