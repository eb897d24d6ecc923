// Package local is the embedded development chain: go-ethereum's EVM over a
// log of transactions in a folder. Call [Open], then hand [Chain.RPC] to
// ethclient.NewClient.
//
// Each transaction is mined at once into a block of its own, and is on disk
// before it is acknowledged. Gas is metered as on Ethereum under Osaka but its
// price is zero, and an account is given a million ether with its first
// transaction. Only the latest state is kept.
//
// The folder holds three files:
//
//	chain.log    the transactions; only mining one changes this file
//	chain.index  state and blocks derived from the log; safe to delete
//	chain.lock   held for the length of one request, or one batch of them
//
// Nothing stays open between requests, so any number of processes may share a
// folder, and each sees the others' transactions on its next request. A chain
// whose log is read-only answers every other request, from an index of its own.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/ethereum/go-ethereum/rpc"

	"github.com/clawguard/clawguard/internal/durable"
)

// ChainID is the EIP-155 identifier of every local chain.
const ChainID = 1337

const (
	logName   = "chain.log"
	indexName = "chain.index"
	lockName  = "chain.lock"

	// lockWait leaves another process time to rebuild the index of a long log.
	lockWait = time.Minute
)

// Chain is an open local chain. It is safe for concurrent use.
type Chain struct {
	dir      string
	client   *rpc.Client
	turn     chan struct{} // queues this process's requests, so that only one polls the lock file
	open     context.Context
	close    context.CancelFunc
	now      func() time.Time
	lockWait time.Duration
	// scratch is a temporary folder for the index and the lock, if the log is read-only.
	scratch string
}

// Open opens the chain in dir, creating it if there is none. It reads only the
// log's header: damage further on is reported by the first request.
func Open(dir string) (*Chain, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Chain{dir: dir, turn: make(chan struct{}, 1), now: time.Now, lockWait: lockWait}
	if err := c.ensureLog(); err != nil {
		return nil, fmt.Errorf("opening the local chain: %w", durable.Explain(err))
	}
	server := rpc.NewServer()
	if err := server.RegisterName("eth", &ethAPI{c}); err != nil {
		return nil, err
	}
	c.open, c.close = context.WithCancel(context.Background())
	// The address is a label for errors: the transport dials nothing.
	c.client, err = rpc.DialOptions(c.open, "http://local-chain.invalid",
		rpc.WithHTTPClient(&http.Client{Transport: transport{server, c.open}}))
	if err != nil {
		return nil, err
	}
	return c, nil
}

// RPC returns a client of the chain's eth_ methods. It opens no socket.
func (c *Chain) RPC() *rpc.Client { return c.client }

// Close cancels waiting requests, lets the running one end, and refuses any
// later ones.
func (c *Chain) Close() error {
	c.close()
	c.turn <- struct{}{}
	<-c.turn
	return os.RemoveAll(c.scratch)
}

func (c *Chain) ensureLog() error {
	path := filepath.Join(c.dir, logName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		unlock, err := c.lock(context.Background())
		if err != nil {
			return err
		}
		defer unlock()
		if err := createLog(path); err != nil {
			return err
		}
	}
	log, err := openLog(path)
	if err != nil {
		return err
	}
	defer log.file.Close()
	if log.readOnly != nil {
		c.scratch, err = os.MkdirTemp("", "clawguard-chain-")
	}
	return err
}

// workFile returns the path of the index or the lock.
func (c *Chain) workFile(name string) string { return filepath.Join(cmp.Or(c.scratch, c.dir), name) }

// lock waits until this caller alone may use the folder.
func (c *Chain) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, c.lockWait)
	defer cancel()
	select {
	case c.turn <- struct{}{}:
		var release func()
		if release, err = durable.Lock(ctx, c.workFile(lockName)); err == nil {
			return func() { release(); <-c.turn }, nil
		}
		<-c.turn
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the local chain in %s stayed busy for %s; look for a suspended process that uses it: %w", c.dir, c.lockWait, err)
	}
	return nil, err
}

// visit is what the requests of one batch share, in turn: the lock, taken for
// the first, and the open index.
type visit struct {
	unlock func()
	index  index
}

// visitKey finds the visit in a request's context.
type visitKey struct{}

func (v *visit) end() {
	if v.unlock != nil {
		v.index.close()
		v.unlock()
	}
}

// withLedger runs one request on the up-to-date chain, holding the lock. If the
// index proves unusable it is rebuilt, and the request runs a second time.
func withLedger[T any](ctx context.Context, c *Chain, request func(*ledger) (T, error)) (result T, err error) {
	defer func() { err = durable.Explain(err) }() // only its text reaches the client
	v := ctx.Value(visitKey{}).(*visit)
	if v.unlock == nil {
		if v.unlock, err = c.lock(ctx); err != nil {
			return result, err
		}
		v.index.path = c.workFile(indexName)
	}
	log, err := openLog(filepath.Join(c.dir, logName))
	if err != nil {
		return result, err
	}
	defer log.file.Close()

	attempt := func() error {
		l := &ledger{log: log, index: &v.index}
		err := l.catchUp(ctx)
		if err == nil {
			result, err = request(l)
		}
		return err
	}
	if err = v.index.use(attempt); errors.Is(err, errBadIndex) {
		v.index.close()
		if removal := os.RemoveAll(v.index.path); removal != nil {
			return result, errors.Join(err, removal)
		}
		err = v.index.use(attempt)
	}
	return result, err
}
