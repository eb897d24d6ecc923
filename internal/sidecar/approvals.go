package sidecar

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/enforce"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/policy"
)

const (
	// MaxWait is how long a question stays in the queue, and an answer waits for its call.
	MaxWait = 5 * time.Minute
	// MaxQuestionSize is the size of the largest call that is put to a person, in bytes.
	MaxQuestionSize = 1 << 20
	// QuestionsPerMinute keeps the queue within what the operator is shown.
	QuestionsPerMinute = MaxListed / int(MaxWait/time.Minute+1)

	askTable     = "asks"
	pollInterval = 100 * time.Millisecond
)

// ErrNoQuestion means that a question has been answered, or has lapsed.
var ErrNoQuestion = errors.New("that question is no longer waiting")

// Ask is a call that needs a person's approval. An approval is good for that very
// call, with the same session, parameters and rule, once.
type Ask struct {
	ID      string      `json:"id"`
	Call    policy.Call `json:"call"`
	SkillID string      `json:"skillId"`
	Rule    string      `json:"rule"`
	Message string      `json:"message"`
	Expires time.Time   `json:"expires"`
	// Approved is nil until somebody answers.
	Approved *bool `json:"approved,omitempty"`
}

// question carries a request's patience through the guard, and brings back the
// answer, or the id of a question that still waits.
type question struct {
	wait     float64
	pending  string
	approved bool
}

type questionKey struct{}

// approve takes the answer to a call, and queues the question if there is none.
func (s *Sidecar) approve(ctx context.Context, approval enforce.Approval) (approved bool, err error) {
	q, _ := ctx.Value(questionKey{}).(*question)
	if q == nil {
		return false, enforce.ErrPending
	}
	ask := Ask{Call: approval.Call, SkillID: approval.SkillID, Rule: approval.Rule, Message: approval.Message}
	text, err := json.Marshal(ask)
	if err != nil || len(text) > MaxQuestionSize {
		return false, fmt.Errorf("a call of more than %d bytes cannot be put to a person", MaxQuestionSize)
	}
	sum := sha256.Sum256(text)
	ask.ID = hex.EncodeToString(sum[:16])

	for giveUp := time.After(time.Duration(q.wait * float64(time.Second))); ; {
		answer, err := s.collect(ctx, ask)
		switch {
		case err != nil:
			return false, err
		case answer != nil:
			q.approved = *answer
			return *answer, nil
		case q.wait == 0:
			q.pending = ask.ID
			return false, enforce.ErrPending
		}
		select {
		case <-time.After(pollInterval):
			continue
		case <-giveUp:
			err = fmt.Errorf("nobody answered within %g s", q.wait)
		case <-s.draining.Done():
			err = errors.New("the sidecar is shutting down")
		case <-ctx.Done():
			err = ctx.Err()
		}
		withdraw := func([]byte) ([]byte, error) { return nil, nil }
		return false, errors.Join(err, fleet.Update(context.WithoutCancel(ctx), s.Store, askTable, ask.ID, 0, withdraw))
	}
}

// collect uses up a question's answer. If it has none, it leaves the question in the queue.
func (s *Sidecar) collect(ctx context.Context, ask Ask) (answer *bool, err error) {
	values, err := s.Store.Get(ctx, askTable, ask.ID)
	if err != nil {
		return nil, err
	}
	if values[0] == nil {
		return nil, s.enqueue(ctx, ask)
	}
	var queued struct{ Approved *bool }
	if err := json.Unmarshal(values[0], &queued); err != nil || queued.Approved == nil {
		return nil, err
	}
	if taken, err := s.Store.Swap(ctx, askTable, ask.ID, values[0], nil, 0); !taken {
		return nil, err
	}
	return queued.Approved, nil
}

func (s *Sidecar) enqueue(ctx context.Context, ask Ask) error {
	now := time.Now()
	if room, err := s.Store.Take(ctx, fmt.Sprint(askTable, now.Unix()/60), 1, QuestionsPerMinute); err != nil {
		return err
	} else if !room {
		return fmt.Errorf("more than %d questions were asked in this minute", QuestionsPerMinute)
	}
	ask.Expires = now.Add(MaxWait)
	text, err := json.Marshal(ask)
	if err == nil {
		_, err = s.Store.Swap(ctx, askTable, ask.ID, nil, text, MaxWait) // if another was quicker, it is queued
	}
	return err
}

// Asks returns the questions that have no answer, the oldest first.
func (s *Sidecar) Asks(ctx context.Context) ([]Ask, error) {
	asks, err := listOf[Ask](ctx, s.Store, askTable)
	slices.Reverse(asks)
	return slices.DeleteFunc(asks, func(ask Ask) bool { return ask.Approved != nil }), err
}

// Answer approves or refuses a question. Only the operator may call for it.
func (s *Sidecar) Answer(ctx context.Context, id string, approved bool) error {
	var ask Ask
	err := fleet.Update(ctx, s.Store, askTable, id, MaxWait, func(old []byte) ([]byte, error) {
		if ask = (Ask{}); json.Unmarshal(old, &ask) != nil || ask.Approved != nil {
			return nil, ErrNoQuestion
		}
		ask.Approved = &approved
		return json.Marshal(ask)
	})
	if err == nil {
		s.Logger.Info("the operator answered", "approved", approved, "tool", ask.Call.Tool, "skill", ask.SkillID, "rule", ask.Rule, "approval", id)
	}
	return err
}
