// Package auditview picks records of the audit log, and checks proofs, for the audit commands.
package auditview

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/storage"
)

// Reasons are those that a record can have.
var Reasons = []policy.Reason{
	policy.NotInAllowedTools, policy.InBlockedTools, policy.OutOfScope, policy.PolicyDenied, policy.UnreadableCall,
	policy.ConfirmationRequired, policy.SessionLimitExceeded, policy.FetchError, policy.ManifestNotFound,
	policy.ManifestTampered, policy.SkillRevoked, policy.VerificationFailed, policy.SessionStopped, "RECORD_LOST",
}

// ErrTeamAndLog means that a command was given both --team and a log's id.
var ErrTeamAndLog = errors.New("--team is for all the logs that the team's hub has; leave out it or the log's id")

// Query is what `audit list` and `audit export` are asked for. Errors name their flags.
type Query struct {
	Filter audit.Filter
	// Since and Until are as [ParseTime] reads them.
	Since, Until string
	// Log is the public id of a log to read from the network, or zero for the home's.
	Log storage.Hash
	// Allowed asks for allowed calls in place of violations, and Follow for those to come as well.
	Allowed, Follow bool
	// Last, unless it is 0, is how many of the newest are wanted. See [Newest].
	Last uint32
	// Team asks for the violations that the team's hub has, and Member for those of one member.
	Team   bool
	Member string
}

// Checked returns the query with its Filter complete, if its parts make sense together.
func (q Query) Checked(now time.Time) (_ Query, err error) {
	filter, typed := &q.Filter, q.Filter.Reason
	filter.Reason = strings.ToUpper(filter.Reason)
	if filter.Reason != "" && !slices.Contains(Reasons, policy.Reason(filter.Reason)) {
		return q, fmt.Errorf("--reason: %.40q is not one of %s", typed, Reasons)
	}
	if filter.Since, _, err = ParseTime(q.Since, now); err != nil {
		return q, fmt.Errorf("--since: %w", err)
	}
	if _, filter.Until, err = ParseTime(q.Until, now); err != nil {
		return q, fmt.Errorf("--until: %w", err)
	}
	switch {
	case q.Until != "" && filter.Until.Before(filter.Since):
		return q, errors.New("--since is later than --until")
	case q.Allowed && !q.Log.IsZero():
		return q, errors.New("allowed calls are never uploaded, so --allowed works only on this home's log")
	case q.Team && q.Allowed:
		return q, errors.New("allowed calls are never sent to the hub; leave out --allowed or --team")
	case q.Team && !q.Log.IsZero():
		return q, ErrTeamAndLog
	case q.Member != "" && !q.Team:
		return q, errors.New("--member picks among the team's violations; add --team")
	case q.Last > 0 && q.Follow:
		return q, errors.New("--follow never reaches the last record; use --since in place of --last")
	case q.Allowed && q.Follow:
		return q, errors.New("--follow works only on violations; leave out --allowed")
	}
	return q, nil
}

// Records yields the records of a checked query. With Last, it may yield older ones too.
func (q Query) Records(ctx context.Context, home anchor.Local) iter.Seq2[audit.Record, error] {
	switch {
	case q.Allowed:
		return home.Log.Observed(q.Filter)
	case !q.Log.IsZero():
		return anchor.Remote{Network: home.Network, Log: q.Log}.List(ctx, q.Filter, q.Follow)
	case q.Follow:
		return anchor.Follow(ctx, home.Log, q.Filter)
	case q.Last > 0:
		q.Filter.From, _ = home.Log.Back(int64(q.Last), q.Filter) // the listing meets the same error
	}
	return anchor.List(home.Log, q.Filter)
}

// Newest yields only the last n of the records, or all if n is 0.
func Newest[T any](n uint32, records iter.Seq2[T, error]) iter.Seq2[T, error] {
	if n == 0 {
		return records
	}
	return func(yield func(T, error) bool) {
		var kept []T
		for record, err := range records {
			if err != nil {
				yield(record, err)
				return
			}
			kept = append(kept, record)
			if int64(len(kept)) > int64(n) {
				kept = kept[1:]
			}
		}
		for _, record := range kept {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// ParseTime returns the first and last moments that the text stands for, which
// differ only for a date. Both are zero for no text.
func ParseTime(text string, now time.Time) (first, last time.Time, err error) {
	if text == "" {
		return first, last, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, at, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-time.Millisecond), nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), now.Add(-ago), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		at := now.AddDate(0, 0, -int(days))
		return at, at, nil
	}
	return first, last, fmt.Errorf("%.40q is not a time such as 2026-03-01T14:00:00Z, a date such as 2026-03-01, or a duration such as 90m or 7d", text)
}
