package sidecar

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// MaxWait is how long a question stays in the queue, and an answer waits for its call.
	MaxWait = 5 * time.Minute
	// MaxQuestionSize is the size of the largest call that is put to a person, in bytes.
	MaxQuestionSize = 1 << 20
	// One principal, or one session that has none, may ask questionsPerMinute, and all together
	// four times as many. That bounds the queue at maxQueued.
	questionsPerMinute, allQuestionsPerMinute = 83, 4 * questionsPerMinute
	maxQueued                                 = allQuestionsPerMinute * int(MaxWait/time.Minute+1)

	// Only questionsPerMinute may be larger than largeQuestion, in bytes, which bounds the queue's memory.
	largeQuestion = 64 << 10

	askTable = "asks"
	// keySize is the length of a key in that table, in hexadecimal digits.
	keySize      = 32
	pollInterval = 100 * time.Millisecond
	// A question for which a request waits lapses after this long, unless the request renews it.
	// So it ends soon after its replica is killed.
	askLease = 5 * time.Second
)

// ErrNoQuestion means that a question has been answered, or has lapsed.
var ErrNoQuestion = errors.New("that question is no longer waiting")

var errNoAnswer = errors.New("nobody answered")

// Ask is a call that needs a person's approval. An approval is good for that very
// call, with the same session, parameters and rule, once.
type Ask struct {
	// ID is the question's key in the store, followed by a random part that no other question has.
	ID      string      `json:"id"`
	Call    policy.Call `json:"call"`
	SkillID string      `json:"skillId"`
	Rule    string      `json:"rule"`
	Message string      `json:"message"`
	Asked   time.Time   `json:"asked"`
	Expires time.Time   `json:"expires"`
	// Approved is nil until somebody answers.
	Approved *bool `json:"approved,omitempty"`
}

// approve takes the answer to a call. If there is none, it asks.
//
// A question for which no request waits is kept under the digest of its call, where the same call
// finds it again. A request that waits puts a question of its own in that one's place, under a
// random key: it shows that request's deadline, ends with it, and answers no other call.
func (s *Sidecar) approve(ctx context.Context, approval engine.Approval) (approved bool, err error) {
	c := callerOf(ctx)
	if !c.mayAsk {
		return false, engine.ErrPending
	}
	ask := Ask{Call: approval.Call, SkillID: approval.SkillID, Rule: approval.Rule, Message: approval.Message}
	text, err := encode(ask)
	if err != nil || len(text) > MaxQuestionSize {
		return false, fmt.Errorf("a call of more than %d bytes cannot be put to a person", MaxQuestionSize)
	}
	sum := sha256.Sum256(text)
	key := hex.EncodeToString(sum[:keySize/2])

	queued, err := s.collect(ctx, key, c.wait > 0)
	switch {
	case err != nil, queued != nil && queued.Approved != nil:
	case c.wait > 0:
		if queued != nil {
			s.report(ctx, queued.ID, Outcome{State: Replaced})
		}
		queued, err = s.await(ctx, ask, c.wait)
	case queued == nil:
		queued, err = s.enqueue(ctx, key, ask, MaxWait, MaxWait)
	}
	switch {
	case err != nil:
		return false, err
	case queued.Approved == nil:
		c.pending = queued.ID
		return false, engine.ErrPending
	case *queued.Approved && c.keepsApproval:
		c.kept = true
		return false, engine.ErrAsked
	}
	if *queued.Approved {
		c.approval = queued.ID
	}
	return *queued.Approved, nil
}

// await asks a question, and returns it once it is answered. Otherwise it withdraws it.
func (s *Sidecar) await(ctx context.Context, question Ask, wait time.Duration) (ask *Ask, err error) {
	key := randomKey()
	queued, err := s.enqueue(ctx, key, question, wait, askLease)
	if err != nil {
		return nil, err
	}
	giveUp, polls, renewals := time.After(wait), time.Tick(pollInterval), time.Tick(askLease/5)
	for err == nil {
		select {
		case <-polls:
			ask, err = s.collect(ctx, key, false)
			if err == nil && ask == nil {
				err = ErrNoQuestion
			} else if err == nil && ask.Approved != nil {
				return ask, nil
			}
		case <-renewals:
			err = fleet.Update(ctx, s.Store, askTable, key, askLease, func(old []byte) ([]byte, error) { return old, nil })
		case <-giveUp:
			err = fmt.Errorf("%w within %g s", errNoAnswer, wait.Seconds())
		case <-s.draining.Done():
			err = errors.New("the sidecar is shutting down")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	_, kept := s.collect(context.WithoutCancel(ctx), key, true)
	if kept == nil { // or else the store is down, and the caller need not wait for it once more
		s.reportUnanswered(ctx, queued.ID, err)
	}
	return nil, errors.Join(err, kept)
}

// collect returns the question under a key, or nil. It removes one that has an answer, unless
// that is a yes which the caller keeps. With withdraw, it removes any.
func (s *Sidecar) collect(ctx context.Context, key string, withdraw bool) (ask *Ask, err error) {
	text, err := fleet.Value(ctx, s.Store, askTable, key)
	if err != nil || text == nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &ask); err != nil || ask.Approved == nil && !withdraw {
		return ask, err
	}
	if !withdraw && *ask.Approved && callerOf(ctx).keepsApproval {
		return ask, nil
	}
	if taken, err := s.Store.Swap(ctx, askTable, key, text, nil, 0); !taken {
		return nil, err
	}
	return ask, nil
}

// enqueue asks a question whose caller has this much patience. If the same call was quicker, it returns that one's.
func (s *Sidecar) enqueue(ctx context.Context, key string, ask Ask, patience, life time.Duration) (*Ask, error) {
	now := time.Now()
	minute := fmt.Sprint(now.Unix() / 60)
	if err := s.countQuestion(ctx, minute+" "+cmp.Or(ask.Call.Principal, " "+ask.Call.Session), "this caller", questionsPerMinute); err != nil {
		return nil, err
	}
	if err := s.countQuestion(ctx, minute, "all callers together", allQuestionsPerMinute); err != nil {
		return nil, err
	}
	ask.ID, ask.Asked, ask.Expires = key+randomKey(), now, now.Add(patience)
	text, err := encode(ask)
	if err == nil && len(text) > largeQuestion {
		err = s.countQuestion(ctx, minute+"large", "large calls", questionsPerMinute)
	}
	if err == nil {
		s.report(ctx, ask.ID, Outcome{State: Unreported, Until: ask.Expires})
	}
	for err == nil {
		var stored bool
		if stored, err = s.Store.Swap(ctx, askTable, key, nil, text, life); stored || err != nil {
			break
		}
		if queued, err := s.collect(ctx, key, false); queued != nil || err != nil {
			return queued, err
		}
	}
	return &ask, err
}

func (s *Sidecar) countQuestion(ctx context.Context, key, asker string, limit int) error {
	room, err := s.Store.Take(ctx, askTable, key, 1, limit)
	if err == nil && !room {
		return fmt.Errorf("%s asked more than %d questions in this minute", asker, limit)
	}
	return err
}

func randomKey() string {
	key := make([]byte, keySize/2)
	rand.Read(key)
	return hex.EncodeToString(key)
}

// Asks returns the questions that have no answer, the oldest first.
func (s *Sidecar) Asks(ctx context.Context) ([]Ask, error) {
	asks, err := listOf[Ask](ctx, s.Store, askTable, maxQueued)
	slices.SortFunc(asks, func(a, b Ask) int { return a.Asked.Compare(b.Asked) })
	return slices.DeleteFunc(asks, func(ask Ask) bool { return ask.Approved != nil }), err
}

// Answer approves or refuses a question. Only the operator may call for it.
func (s *Sidecar) Answer(ctx context.Context, id string, approved bool) error {
	var ask Ask
	err := fleet.Update(ctx, s.Store, askTable, id[:min(len(id), keySize)], MaxWait, func(old []byte) ([]byte, error) {
		if ask = (Ask{}); json.Unmarshal(old, &ask) != nil || ask.ID != id || ask.Approved != nil {
			return nil, ErrNoQuestion
		}
		ask.Approved = &approved
		return encode(ask)
	})
	if err != nil {
		return err
	}
	s.Logger.Info("the operator answered", "approved", approved, "tool", ask.Call.Tool, "skill", ask.SkillID, "rule", ask.Rule, "approval", id)
	if approved {
		s.report(ctx, id, Outcome{State: Approved, Until: time.Now().Add(MaxWait)})
	} else {
		s.report(ctx, id, Outcome{State: Refused})
	}
	return nil
}

// RefuseAll refuses those of the questions that still wait, and returns their ids. It stops at the first fault of the store.
func (s *Sidecar) RefuseAll(ctx context.Context, ids []string) (refused []string, err error) {
	for _, id := range ids {
		if err := s.Answer(ctx, id, false); err == nil {
			refused = append(refused, id)
		} else if !errors.Is(err, ErrNoQuestion) {
			return refused, err
		}
	}
	return refused, nil
}
