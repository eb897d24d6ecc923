package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/clawguard/clawguard/internal/fleet"
)

const (
	outcomeTable = "outcomes"
	// outcomeLife is for how long a console can find out how a question ended.
	outcomeLife = time.Hour
)

// OutcomeState says what became of a question.
type OutcomeState string

// The states of a question that has left the queue. The first two may still change.
const (
	// Approved means that the caller has not taken the approval yet.
	Approved OutcomeState = "approved"
	// Unreported means that the replica has not said why the question left, as one that was killed cannot.
	Unreported OutcomeState = "unreported"

	// Allowed and Denied are what an approved call got when it was judged again.
	Allowed OutcomeState = "allowed"
	Denied  OutcomeState = "denied"
	// Unused means that no call was seen to take the approval before it lapsed.
	Unused   OutcomeState = "unused"
	Refused  OutcomeState = "refused"
	TimedOut OutcomeState = "timedOut"
	// Abandoned means that the caller hung up.
	Abandoned OutcomeState = "abandoned"
	// Replaced means that the same call came again, in a request that waits with a question of its own.
	Replaced OutcomeState = "replaced"
	// Failed means that the sidecar could not go on waiting.
	Failed OutcomeState = "failed"
	// Forgotten means that the store holds nothing about the question.
	Forgotten OutcomeState = "forgotten"
)

// Outcome is how a question ended. It is for people to see, and no decision depends on it.
type Outcome struct {
	State OutcomeState `json:"state"`
	// Why is the cause of [Denied] or [Failed].
	Why string `json:"why,omitempty"`
	// Until is set while the state may change. It is when the question, or its approval, lapses.
	Until time.Time `json:"until,omitzero"`
}

// Outcomes says what became of each of these questions, which are no longer among the [Sidecar.Asks].
func (s *Sidecar) Outcomes(ctx context.Context, ids ...string) ([]Outcome, error) {
	values, err := s.Store.Get(ctx, outcomeTable, ids...)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(ids))
	for i, value := range values {
		var stored Outcome
		switch {
		case json.Unmarshal(value, &stored) != nil:
			outcomes[i].State = Forgotten
		case stored.Until.IsZero() || time.Now().Before(stored.Until):
			outcomes[i] = stored
		case stored.State == Approved:
			outcomes[i].State = Unused
		default:
			outcomes[i].State = TimedOut
		}
	}
	return outcomes, nil
}

// report stores a question's outcome. One that may still change never replaces one that
// is final, since a caller can take an approval before the console has reported it.
func (s *Sidecar) report(ctx context.Context, id string, outcome Outcome) {
	err := fleet.Update(context.WithoutCancel(ctx), s.Store, outcomeTable, id, outcomeLife, func(old []byte) ([]byte, error) {
		var stored Outcome
		if !outcome.Until.IsZero() && json.Unmarshal(old, &stored) == nil && stored.Until.IsZero() {
			return old, nil
		}
		return json.Marshal(outcome)
	})
	if err != nil {
		s.Logger.Warn("no console can show what became of a question", "approval", id, "error", err)
	}
}

// reportUnanswered reports why a request stopped waiting.
func (s *Sidecar) reportUnanswered(ctx context.Context, id string, cause error) {
	switch {
	case errors.Is(cause, errNoAnswer):
		s.report(ctx, id, Outcome{State: TimedOut})
	case ctx.Err() != nil:
		s.report(ctx, id, Outcome{State: Abandoned})
	default:
		s.report(ctx, id, Outcome{State: Failed, Why: cause.Error()})
	}
}

// reportApproved reports the reply that a caller got, if it took an approval.
func (s *Sidecar) reportApproved(ctx context.Context, c *caller, allowed bool, reply *Reply) {
	switch {
	case c.approval == "":
	case allowed:
		s.report(ctx, c.approval, Outcome{State: Allowed})
	case ctx.Err() != nil:
		s.report(ctx, c.approval, Outcome{State: Abandoned})
	default:
		s.report(ctx, c.approval, Outcome{State: Denied, Why: fmt.Sprintf("%.1000s", reply.Message)})
	}
}
