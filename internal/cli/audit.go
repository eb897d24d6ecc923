package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/auditview"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/storage"
)

func (a *app) audit() *cobra.Command {
	return group("audit", "Read, ship and verify the record of violations",
		a.auditList(), a.auditSync(), a.auditVerify(), a.auditProve(), a.auditExport(), a.auditBundle())
}

func (s connection) auditLog() *audit.Log { return audit.Open(s.settings.Home.AuditDir()) }

func (s connection) localLog() anchor.Local {
	return anchor.Local{Log: s.auditLog(), Network: s, Home: s.settings.Home}
}

// logFlag is --log. An empty value is an error, so that an unset variable in a
// script never checks this home's log in place of another.
type logFlag struct{ id storage.Hash }

func (f *logFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "log", "the log with this public `id`, from the network alone")
}

func (f *logFlag) String() string { return "" }
func (f *logFlag) Type() string   { return "id" }

func (f *logFlag) Set(text string) error {
	id, err := storage.ParseHash(strings.ToLower(strings.TrimSpace(text)))
	switch {
	case err != nil || id.IsZero():
		return fmt.Errorf("%.80q is not a log's id: want 0x and 64 hex digits, as `clawguard audit sync` prints it", text)
	case !f.id.IsZero() && f.id != id:
		return errors.New("two logs are named; give one")
	}
	f.id = id
	return nil
}

// orArgument accepts the id as the only argument too.
func (f *logFlag) orArgument(cmd *cobra.Command, args []string) error {
	if err := arguments(0, 1)(cmd, args); err != nil || len(args) == 0 {
		return err
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder, and not a log's id; for the log of that home, give --home %[1]s", args[0])
	}
	return f.Set(args[0])
}

// checkHome refuses a --home that is not there, or is one folder off, whose empty log would pass for a clean one.
func (a *app) checkHome(s connection, log logFlag) error {
	if a.options.Home == "" || !log.id.IsZero() {
		return nil
	}
	home := string(s.settings.Home)
	if _, err := os.Stat(home); err != nil {
		return fmt.Errorf("--home: there is no log to read: %w", err)
	}
	if _, err := os.Stat(s.settings.Home.AuditDir()); err == nil {
		return nil
	}
	if meant := homeNear(home); meant != "" {
		return fmt.Errorf("--home: there is no log to read in %s; you may have meant --home %s", home, hook.Quote(meant))
	}
	return nil
}

// homeNear returns a home with a log that is directly in dir, or whose log dir is, or else "".
func homeNear(dir string) string {
	if found, _ := fs.Glob(os.DirFS(dir), "*/audit/tree.jsonl"); len(found) > 0 { // the pattern is well formed
		return filepath.Join(dir, found[0], "..", "..")
	}
	if _, err := os.Stat(filepath.Join(dir, "tree.jsonl")); err == nil && filepath.Base(dir) == "audit" {
		return filepath.Dir(dir)
	}
	return ""
}

// judged makes damage the answer "no". Any other error is a job not done.
func (a *app) judged(err error) error {
	if !errors.Is(err, audit.ErrDamaged) && !errors.Is(err, audit.ErrBadProof) {
		return err
	}
	a.errorf(err)
	if a.json {
		damage, _ := errors.AsType[*audit.Damage](err)
		a.object(struct {
			Integrity string `json:"integrity"`
			Message   string `json:"message"`
			*audit.Damage
		}{"TAMPERED", err.Error(), damage})
	}
	return no
}

func (a *app) auditSync() *cobra.Command {
	return &cobra.Command{
		Use:     "sync",
		Short:   "Ship this home's log now, to its network and its team, and restore what they have lost",
		Example: "  clawguard audit sync",
		Args:    arguments(0, 0),
		RunE: a.online(func(ctx context.Context, s connection, _ []string) (failure error) {
			backlog, unsent := a.syncTeam(ctx, s)
			defer func() { // neither destination waits for the other
				if failure == nil {
					failure = unsent
				} else if unsent != nil {
					a.errorf(unsent)
				}
			}()
			a.ifSlow("%s: uploading and anchoring the log", s.network)
			status, err := anchor.NewShipper(s.auditLog(), s, s.settings).Sync(ctx)
			if err != nil && !errors.Is(err, anchor.ErrNoKey) {
				return a.judged(err)
			}
			if a.json {
				a.object(struct {
					Network string `json:"network"`
					anchor.Status
					Team *hubclient.Backlog `json:"team,omitempty"`
				}{s.network, status, backlog})
				return err
			}
			a.linef("%s on network %s: %d uploaded, %d anchored", count(status.Records, "record"), s.network, status.Uploaded, status.Anchored)
			if backlog != nil {
				a.field("team's hub", backlogText(*backlog))
			}
			if status.Restored > 0 {
				a.field("restored", count(status.Restored, "file"))
			}
			for _, hash := range status.Transactions {
				a.field("transaction", hash)
			}
			if !status.Log.IsZero() {
				a.field("log id", status.Log)
				if s.settings.Network.IsLocal() {
					a.linef("The local chain is in this home, so give an auditor the folder that `clawguard audit bundle DIR` writes:")
					a.linef("  clawguard audit verify %s --home DIR", status.Log)
				} else {
					a.linef("Anyone who can reach this network can check it, with no key:")
					a.linef("  clawguard audit verify %s", status.Log)
				}
			}
			return err
		}),
	}
}

func (a *app) auditVerify() *cobra.Command {
	var log logFlag
	var redis redisFlag
	var ofTeam bool
	cmd := &cobra.Command{
		Use:     "verify [LOG]",
		Short:   "Check that no record was altered, removed or reordered",
		Long:    "Without an id, checks this home's files against the chain. With one, checks storage against the chain.\nIn a fleet, goes on to check each other replica's log by its id.\nWith --team, checks every machine's violations at the team's hub.",
		Example: "  clawguard audit verify\n  clawguard audit verify --home ./bundle\n  clawguard audit verify 0xLOG --json",
		Args:    log.orArgument,
		RunE: a.online(func(ctx context.Context, s connection, _ []string) error {
			if err := a.checkHome(s, log); err != nil {
				return err
			}
			switch {
			case ofTeam && !log.id.IsZero():
				return auditview.ErrTeamAndLog
			case ofTeam:
				return a.verifyTeam(ctx, s)
			}
			a.ifSlow("%s: checking every record", s.network)
			verify := s.localLog().Verify
			if !log.id.IsZero() {
				verify = anchor.Remote{Network: s, Log: log.id}.Verify
			}
			return redis.readLogs(s, !log.id.IsZero(), func(logs fleet.Logs) error {
				report, err := verify(ctx)
				if err == nil {
					a.printVerified(s.network, report, log.id.IsZero())
				}
				if err == nil && report.Records == 0 && log.id.IsZero() {
					a.notef("note: nothing was ever recorded in %s; for another log, give its id, or its home with --home", s.settings.Home)
				}
				return a.verifyOthers(ctx, s, logs, a.judged(err))
			})
		}),
	}
	log.addTo(cmd)
	redis.addTo(cmd, "a fleet's Redis")
	cmd.Flags().BoolVar(&ofTeam, "team", false, "the violations of all the team's machines, at its hub; for admins")
	cmd.MarkFlagsMutuallyExclusive("team", "redis")
	return cmd
}

func (a *app) printVerified(network string, report anchor.Report, local bool) {
	if report.AnchorsMissing {
		a.notef("warning: the endpoint does not serve all earlier anchors, so a rewrite by the log's owner could go unseen; try one that serves eth_getLogs")
	}
	if report.Lost > 0 {
		a.notef("warning: the log holds %s in place of violations that were lost before they were sealed; see `clawguard audit list --reason RECORD_LOST`", count(report.Lost, "record"))
	}
	waiting := report.Records - report.Anchored
	if a.json {
		a.object(struct {
			Integrity  string `json:"integrity"`
			Network    string `json:"network"`
			Unanchored int64  `json:"unanchored"`
			anchor.Report
		}{"OK", network, waiting, report})
		return
	}
	if local {
		a.verdictf("OK", 0, ": %s, %d anchored on network %s, %d not yet anchored", count(report.Records, "record"), report.Anchored, network, waiting)
	} else {
		a.verdictf("OK", 0, ": %s, all anchored on network %s; any not yet anchored are only on the owner's machine", count(report.Records, "record"), network)
	}
	if !report.Log.IsZero() {
		a.field("log id", report.Log)
		a.field("owner", report.Owner)
		a.field("checked", count(report.Anchors, "anchor"))
	}
}

func (a *app) auditProve() *cobra.Command {
	var log logFlag
	var file string
	prove := a.online(func(ctx context.Context, s connection, args []string) error {
		sequence, err := strconv.ParseInt(strings.TrimPrefix(args[0], "#"), 10, 64)
		if err != nil || sequence < 0 {
			return fmt.Errorf("%.40q is not a record's sequence, as `clawguard audit list` shows it; to check a proof, use --check FILE", args[0])
		}
		a.ifSlow("%s: building the proof", s.network)
		var proof anchor.Proof
		anchored := true
		if log.id.IsZero() {
			proof, anchored, err = s.localLog().Prove(ctx, sequence)
		} else {
			proof, err = anchor.Remote{Network: s, Log: log.id}.Prove(ctx, sequence)
		}
		if err != nil {
			return a.judged(err)
		}
		if !anchored {
			a.notef("Record %d is not yet anchored on network %s, so only the log's own signature covers it; see `clawguard audit sync`.", sequence, s.network)
		}
		a.object(proof)
		return nil
	})
	cmd := &cobra.Command{
		Use:     "prove SEQUENCE | --check FILE",
		Short:   "Print a proof that the log holds one record, or check one offline",
		Example: "  clawguard audit prove 12 > proof.json\n  clawguard audit prove --check proof.json --log 0xLOG",
		RunE: func(cmd *cobra.Command, args []string) error {
			run, wanted := prove, 1
			if cmd.Flags().Changed("check") {
				run, wanted = func(*cobra.Command, []string) error { return a.judged(a.checkProof(file, log.id)) }, 0
			}
			if err := arguments(wanted, wanted)(cmd, args); err != nil {
				return err
			}
			return run(cmd, args)
		},
	}
	log.addTo(cmd)
	cmd.Flags().StringVar(&file, "check", "", "check the proof in this `file` (- is stdin), with no home and no network; with --log it must be of that log")
	return cmd
}

func (a *app) checkProof(path string, want storage.Hash) error {
	text, err := readWhole(path)
	if err != nil {
		return err
	}
	proven, err := auditview.CheckProof(path, text, want)
	if err != nil {
		return err
	}
	if want.IsZero() {
		a.notef("Anyone can start a log: add --log ID to hold the proof to the one that you expect.")
	}
	if a.json {
		a.object(struct {
			Integrity string `json:"integrity"`
			auditview.Proven
		}{"OK", proven})
		return nil
	}
	a.verdictf("OK", 0, ": record %d is among the %d that the log signed", proven.Record.Sequence, proven.Checkpoint.Size)
	a.field("log id", cmp.Or(hashText(proven.Log), "none, as the log has no owner"))
	a.field("signing key", proven.Checkpoint.ID)
	a.field("root", proven.Checkpoint.Root)
	a.printRecord(fleet.Violation{Record: proven.Record})
	return nil
}
