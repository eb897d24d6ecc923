package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/auditview"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/storage"
)

// selection is the flags with which list and export pick records.
type selection struct {
	auditview.Query
	log   logFlag
	redis redisFlag
}

func (s *selection) addTo(cmd *cobra.Command) {
	s.log.addTo(cmd)
	s.redis.addTo(cmd, "a fleet's Redis")
	cmd.Args = s.log.orArgument
	flags := cmd.Flags()
	flags.StringVar(&s.Filter.SkillID, "skill", "", "only this skill `id`")
	flags.StringVar(&s.Filter.AgentID, "agent", "", "only this agent `id`")
	flags.StringVar(&s.Filter.Reason, "reason", "", "only this `reason`, such as IN_BLOCKED_TOOLS")
	flags.StringVar(&s.Since, "since", "", "only from this `time`: RFC 3339, a local date, or a duration ago such as 90m or 7d")
	flags.StringVar(&s.Until, "until", "", "only up to this `time`; a date includes that day")
	flags.Uint32VarP(&s.Last, "last", "n", 0, "only this `number` of the newest that match")
	flags.BoolVar(&s.Allowed, "allowed", false, "the allowed calls that this home noted, in place of violations")
	flags.BoolVar(&s.Team, "team", false, "the violations of all the team's machines, from its hub; for admins")
	flags.StringVar(&s.Member, "member", "", "with --team, only those of the member with this `name`")
	cmd.MarkFlagsMutuallyExclusive("team", "redis")
}

// listing is the records that were picked. Only a fleet's and a team's have a log and a proof state.
type listing = iter.Seq2[fleet.Violation, error]

// pick makes a command's function from one that shows the records.
func (a *app) pick(picked *selection, show func(ctx context.Context, records listing, inFleet bool) error) func(*cobra.Command, []string) error {
	return a.online(func(ctx context.Context, s connection, _ []string) error {
		picked.Log = picked.log.id
		query, err := picked.Checked(time.Now())
		if err := cmp.Or(err, a.checkHome(s, picked.log)); err != nil {
			return err
		}
		a.noteSkillFilter(query.Filter)
		collectSeldom()
		if !picked.Follow {
			a.ifSlow("reading the log")
		}
		if query.Team {
			return show(ctx, a.teamRecords(ctx, s, query), true)
		}
		return picked.redis.readLogs(s, picked.Allowed || !query.Log.IsZero(), func(logs fleet.Logs) error {
			if logs.Redis != nil {
				return show(ctx, auditview.Newest(query.Last, a.fleetRecords(ctx, logs, query.Filter, picked.Follow)), true)
			}
			redacted, lost := false, false
			err := show(ctx, auditview.Newest(query.Last, func(yield func(fleet.Violation, error) bool) {
				for r, err := range query.Records(ctx, logs.Home) {
					redacted = redacted || r.Redacted
					lost = lost || r.Outcome == audit.Lost
					if !yield(fleet.Violation{Record: r}, err) {
						return
					}
				}
			}), false)
			if redacted && query.Log.IsZero() {
				a.notef("warning: %s", fleet.RedactedWarning)
			}
			if lost {
				a.notef("warning: %s", fleet.LostWarning)
			}
			return err
		})
	})
}

// noteSkillFilter says why a --skill that is spelled as elsewhere may match nothing.
func (a *app) noteSkillFilter(filter audit.Filter) {
	if strings.ContainsAny(filter.SkillID, "./@") {
		a.notef("note: records hold a skill's id, such as defi-reader, and not its folder, ENS name or version")
	}
}

func (s *selection) noun() string {
	if s.Allowed {
		return "allowed calls"
	}
	return "violations"
}

// each shows the records until they end or the command is interrupted.
func (a *app) each(ctx context.Context, noun string, records listing, show func(fleet.Violation) error) error {
	shown := false
	for record, err := range records {
		if err != nil {
			return a.judged(err)
		}
		if err := errors.Join(ctx.Err(), show(record)); err != nil {
			return err
		}
		shown = true
	}
	if !shown && ctx.Err() == nil {
		a.notef("No %s match.", noun)
	}
	return nil
}

func (a *app) auditList() *cobra.Command {
	var picked selection
	cmd := &cobra.Command{
		Use:     "list [LOG]",
		Short:   "List violations: this home's, a fleet's or a team's in clear, or any log's by its id, redacted",
		Example: "  clawguard audit list --last 20\n  clawguard audit list --skill defi-reader --since 24h --json\n  clawguard audit list --follow\n  clawguard audit list --team --member dev",
		RunE: a.pick(&picked, func(ctx context.Context, records listing, _ bool) error {
			return a.each(ctx, picked.noun(), records, func(record fleet.Violation) error {
				a.printRecord(record)
				if picked.Follow {
					return a.flush()
				}
				return nil
			})
		}),
	}
	picked.addTo(cmd)
	cmd.Flags().BoolVarP(&picked.Follow, "follow", "f", false, "go on printing violations as they come")
	return cmd
}

func (a *app) printRecord(r fleet.Violation) {
	if a.json {
		a.object(r)
		return
	}
	number, outcome := strconv.FormatInt(r.Sequence, 10), string(r.Outcome)
	switch r.Outcome {
	case audit.Ran:
		outcome = "RAN, NOT BLOCKED"
	case audit.Allowed:
		number = "-"
	case audit.Blocked, audit.Lost:
	}
	line := fmt.Sprintf("%-4s %s  %-16s  %-22s  %q", number, time.UnixMilli(r.Timestamp).Format(time.RFC3339), outcome, r.Reason, r.BlockedTool)
	if r.Resource != "" {
		line += fmt.Sprintf(" on %q", r.Resource)
	}
	if r.Count > 1 {
		line += fmt.Sprintf("  %d times", r.Count)
	}
	if r.Coarse {
		line += " (of several kinds)"
	}
	if r.Pending {
		line += " (still counting)"
	}
	line += fmt.Sprintf("  skill %q  agent %q  session %q", r.SkillID, r.AgentID, r.SessionID)
	if r.StateHash != "" {
		line += fmt.Sprintf("  state %q", r.StateHash)
	}
	if !r.StorageRoot.IsZero() {
		line += "  stored " + r.StorageRoot.String()
	}
	if r.Member != "" {
		line += fmt.Sprintf("  member %s  machine %q", r.Member, r.Machine)
	} else if r.Log != "" {
		line += fmt.Sprintf("  %s in log %s", r.Proof, r.Log)
	}
	a.linef("%s", line)
}

func (a *app) auditExport() *cobra.Command {
	var picked selection
	var format string
	cmd := &cobra.Command{
		Use:   "export [LOG]",
		Short: "Write violations as JSON Lines or CSV",
		Long: `Writes the records that "audit list" shows. This home's are in clear, with
session ids, paths and hosts. Give the log's id for the redacted, public form.`,
		Example: "  clawguard audit export --format csv --since 30d > violations.csv\n  clawguard audit export 0xLOG > public.jsonl",
		RunE: a.pick(&picked, func(ctx context.Context, records listing, inFleet bool) error {
			switch format = strings.ToLower(format); {
			case format == "jsonl":
				return a.each(ctx, picked.noun(), records, func(record fleet.Violation) error { a.object(record); return nil })
			case format != "csv":
				return fmt.Errorf("--format: %.40q is not jsonl or csv", format)
			case a.json:
				return errors.New("--json and --format csv ask for different things; give one")
			}
			a.endWait()
			table := csv.NewWriter(a.out)
			defer table.Flush()
			header := strings.Split(csvHeader, ",")
			if inFleet {
				header = append(header, "log", "proof")
			}
			if picked.Team {
				header = append(header, "member", "machine")
			}
			if err := table.Write(header); err != nil {
				return err
			}
			return a.each(ctx, picked.noun(), records, func(record fleet.Violation) error { return table.Write(csvRow(record)[:len(header)]) })
		}),
	}
	picked.addTo(cmd)
	cmd.Flags().StringVar(&format, "format", "jsonl", "jsonl or csv")
	return cmd
}

const csvHeader = "sequence,time,lastTime,count,outcome,reason,skillId,blockedTool,resource,agentId,sessionId,rule,mode,manifestHash,storageRoot,coarse,pending,stateHash"

func csvRow(r fleet.Violation) []string {
	utc := func(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z") }
	row := []string{strconv.FormatInt(r.Sequence, 10), utc(r.Timestamp), utc(max(r.Timestamp, r.LastTimestamp)), strconv.FormatInt(r.Violations(), 10)}
	for _, text := range []string{string(r.Outcome), r.Reason, r.SkillID, r.BlockedTool, r.Resource, r.AgentID, r.SessionID, r.Rule, r.Mode} {
		row = append(row, cell(text))
	}
	return append(row, hashText(r.ManifestHash), hashText(r.StorageRoot), strconv.FormatBool(r.Coarse), strconv.FormatBool(r.Pending), cell(r.StateHash), r.Log, r.Proof, cell(r.Member), cell(r.Machine))
}

// cell puts an apostrophe before whatever a spreadsheet could take for a formula:
// at the start, and after a semicolon, at which some locales split cells.
func cell(text string) string {
	parts := strings.Split(visible(text), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(strings.TrimSpace(part), `" `), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func hashText(hash storage.Hash) string {
	if hash.IsZero() {
		return ""
	}
	return hash.String()
}
