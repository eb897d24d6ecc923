package zg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
)

// errReadOnly means that a file must be paid for, and the store has no sender.
var errReadOnly = errors.New("storing a new file on 0G needs a key")

// Config says which 0G network to use. Reading needs only Indexer.
type Config struct {
	// Indexer is the indexer's http or https URL. Errors name only its origin.
	Indexer string
	// Flow is the only address that is ever paid.
	Flow common.Address
	// ChainID is the chain of Flow. Nodes that follow another are not written to.
	ChainID uint64
	// Chain is a client of that chain.
	Chain *chain.Client
	// Sender pays for new files. Without one the store spends nothing.
	Sender *chain.Sender
	// From is recorded as the submitter. It defaults to the sender's address.
	From common.Address
	// Dir is a private folder for notes of submissions that are paid but not yet
	// stored, and for the lock that keeps processes from paying for the same file
	// at once.
	Dir string
	// Progress, if set, is told of each step of [Store.Put], on its goroutine.
	Progress func(string)
	// Mined, if set, is given the receipt of each transaction, failed ones too.
	Mined func(*types.Receipt)
}

// waits holds the limits on waiting.
type waits struct {
	hedge   time.Duration // until a slow source has another tried beside it
	request time.Duration // for one answer
	sync    time.Duration // for nodes to see a submission, and to finalize it
}

// Transfers get longer by their size: a source is slow below slowRate, and is
// given up below minRate. Both are in bytes a second.
const (
	slowRate = 2 << 20
	minRate  = 64 << 10
)

func transferTime(size, rate int) time.Duration {
	return time.Duration(size) * time.Second / time.Duration(rate)
}

// Store is a [storage.Store] on 0G Storage. It is safe for concurrent use.
type Store struct {
	config Config
	web    *web
	waits  waits
	pauses pauses
}

// New returns a store, without contacting anyone.
func New(config Config) (*Store, error) {
	web, err := newWeb(config.Indexer)
	if err != nil {
		return nil, err
	}
	if config.Sender != nil {
		config.From = cmp.Or(config.From, config.Sender.Address())
	}
	if config.Progress == nil {
		config.Progress = func(string) {}
	}
	return &Store{
		config: config,
		web:    web,
		pauses: pauses{until: map[string]time.Time{}},
		waits:  waits{hedge: 750 * time.Millisecond, request: 10 * time.Second, sync: 3 * time.Minute},
	}, nil
}

// Close ends the connections that are idle.
func (s *Store) Close() {
	s.web.direct.CloseIdleConnections()
	s.web.guarded.CloseIdleConnections()
}

// Check reports the first thing that would stop an upload: the indexer must
// answer, its nodes must cover every shard and follow the configured chain and
// Flow, and the Flow must have a price. It needs no key.
func (s *Store) Check(ctx context.Context) error {
	if err := s.config.complete(); err != nil {
		return err
	}
	priced := make(chan error, 1)
	go func() {
		_, err := s.quote(ctx)
		priced <- err
	}()
	_, err := s.survey(ctx, nil, 0)
	return cmp.Or(err, <-priced)
}

func (c Config) complete() error {
	if c.Flow == (common.Address{}) || c.ChainID == 0 || c.Chain == nil || c.Dir == "" {
		return fmt.Errorf("writing to 0G Storage needs a chain, its id, the address of its Flow contract and a folder for notes (have id %d and Flow %s)", c.ChainID, c.Flow)
	}
	return nil
}
