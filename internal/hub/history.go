package hub

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/core/types"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

const (
	// lease is how long a replica answers from the state that it has read. One that adds a change waits
	// as long before it says so. Once a change is acknowledged, every replica therefore obeys it.
	lease = 250 * time.Millisecond
	// readTimeout bounds the question to the chain, and writeTimeout the anchoring of one change.
	readTimeout  = 3 * time.Second
	writeTimeout = time.Minute
	// parallelReads is how many changes are fetched from storage at once.
	parallelReads = 16
	// fewChanges is the number of changes that the account must be able to pay for, or the log warns.
	fewChanges = 100
)

// history keeps the team's changes. Each is a file in storage, and its SHA-256 is anchored as the next version of one
// entry in the registry. The contract takes only the next version, so replicas cannot both add a change of one number.
type history struct {
	*Backend
	logger *slog.Logger
	last   atomic.Pointer[reading]
	// reading is held to replace last, and writing by whoever adds a change.
	reading sync.Mutex
	writing chan struct{}
}

// reading is what the back end said when it was asked.
type reading struct {
	// state is the last that was read whole.
	state *team.State
	asked time.Time
	err   error
}

func newHistory(b *Backend, logger *slog.Logger) *history {
	h := &history{Backend: b, logger: logger, writing: make(chan struct{}, 1)}
	h.last.Store(&reading{state: new(team.State)})
	return h
}

func (h *history) entry() onchain.Entry {
	return onchain.Entry{Publisher: h.Sender.Address(), Name: team.Parent}
}

// current returns the team's state. With an error, it is the last that is known.
func (h *history) current() (*team.State, error) { return h.since(time.Now().Add(-lease)) }

// atLeast returns a state that is read afresh if it lacks a change which a member has seen. Another replica
// may have served that a moment ago, and the member would take this one for a hub that has been rolled back.
func (h *history) atLeast(number int) (*team.State, error) {
	state, err := h.current()
	if err == nil && h.shared() && len(state.History) < number {
		return h.since(time.Now())
	}
	return state, err
}

// since returns a state that was read no earlier than a moment.
func (h *history) since(moment time.Time) (*team.State, error) {
	if last := h.last.Load(); last.asked.After(moment) {
		return last.state, last.err
	}
	h.reading.Lock()
	defer h.reading.Unlock()
	last := h.last.Load()
	if !last.asked.After(moment) {
		last = &reading{state: last.state, asked: time.Now()}
		if state, err := h.read(last.state); err != nil {
			last.asked, last.err = time.Now(), err // it stands for all who have waited meanwhile
		} else {
			last.state = state
		}
		h.last.Store(last)
	}
	return last.state, last.err
}

// read returns a state with the changes that have been anchored after it. No caller's deadline ends it, as many wait for it.
func (h *history) read(state *team.State) (*team.State, error) {
	newest, err := h.records(0, 0)
	if err != nil {
		return nil, err
	}
	const step = 1000
	for anchored := int(newest[0].Versions); len(state.History) < anchored; {
		if state, err = h.extend(state, min(anchored, len(state.History)+step)); err != nil {
			return nil, err
		}
	}
	if state.Head() != newest[0].Manifest.SHA256 {
		return nil, fmt.Errorf("the chain ends at change %d, and lacks change %d, which this hub has served; if the node has lost it for good, restart every replica, and run `clawguard hub repair` as an admin",
			newest[0].Versions, len(state.History))
	}
	return state, nil
}

// records returns some versions of the entry, of which 0 is the newest.
func (h *history) records(first, last int) ([]onchain.Record, error) {
	var queries []onchain.Query
	for version := first; version <= last; version++ {
		queries = append(queries, onchain.Query{Entry: h.entry(), Version: uint32(version)})
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout+time.Duration(len(queries))*50*time.Millisecond)
	defer cancel()
	return h.Registry.Records(ctx, queries)
}

// extend returns a state with the changes up to a number.
func (h *history) extend(state *team.State, last int) (*team.State, error) {
	records, err := h.records(len(state.History)+1, last)
	if err != nil {
		return nil, err
	}
	changes := make([]*team.Change, len(records))
	reads, failed := errgroup.WithContext(context.Background())
	reads.SetLimit(parallelReads)
	for i, record := range records {
		reads.Go(func() error {
			ctx, cancel := context.WithTimeout(failed, readTimeout)
			defer cancel()
			line, err := storage.Fetch(ctx, h.Files, record.Manifest)
			if err == nil {
				changes[i], err = team.Parse(line)
			}
			if err != nil {
				return fmt.Errorf("reading change %d: %w", record.Version, err)
			}
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return state.With(changes...)
}

// errInvalid marks a change that the team's rules refuse.
var errInvalid = errors.New("the change is refused")

// add stores and anchors a change. One that the history holds already is no error.
func (h *history) add(ctx context.Context, c *team.Change) error {
	select {
	case h.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := h.anchor(c)
	<-h.writing
	if err == nil && h.shared() {
		time.Sleep(lease)
	}
	return err
}

// anchor goes on if the member hangs up, so that it leaves no transaction half sent.
func (h *history) anchor(c *team.Change) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	defer h.takeTurn(ctx)()
	state, err := h.atLeast(c.Number)
	if err != nil || state.HashAt(c.Number) == c.Hash() {
		return err
	}
	if _, err := state.With(c); err != nil {
		return fmt.Errorf("%w: %w", errInvalid, err)
	}
	refs, failure := h.Files.Put(ctx, c.Line())
	if failure == nil {
		var receipt *types.Receipt
		receipt, failure = h.Registry.Publish(ctx, h.Sender, h.entry(), uint32(c.Number), refs[0])
		h.warnOfLowBalance(ctx, receipt)
	}
	// Whatever the sender was told, the chain says whose change has that number.
	switch state, err = h.since(time.Now()); {
	case state.HashAt(c.Number) == c.Hash():
		return nil
	case len(state.History) >= c.Number:
		return team.ErrOutOfTurn
	}
	return errors.Join(errors.New("the change could not be anchored"), failure, err)
}

// warnOfLowBalance judges by what the last change cost.
func (h *history) warnOfLowBalance(ctx context.Context, last *types.Receipt) {
	if last == nil || last.EffectiveGasPrice == nil || last.EffectiveGasPrice.Sign() == 0 {
		return
	}
	enough := new(big.Int).Mul(last.EffectiveGasPrice, new(big.Int).SetUint64(last.GasUsed*fewChanges))
	if balance, err := h.Sender.Client().Balance(ctx, h.Sender.Address()); err == nil && balance.Cmp(enough) < 0 {
		h.logger.Warn("the hub's account is running out of coin; fund it, or soon nothing can be published or revoked",
			"account", h.Sender.Address(), "balance", chain.Coins(balance))
	}
}
