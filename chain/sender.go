package chain

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/retry"
)

// maxNonces is how many nonces a transaction tries, if each proves to be taken.
const maxNonces = 4

// Tx is what a transaction does. Without To it deploys Data.
type Tx struct {
	To    *common.Address
	Data  []byte
	Value *big.Int // in wei; nil is zero
	// SpareGas is allowed beyond the usual margin, for a call whose cost depends on
	// what others send just before it.
	SpareGas uint64
}

// The steps that [Sender.Notify] is told of.
const (
	stepSent      = "sent"
	stepReplaced  = "replaced with a higher fee"
	stepSentAgain = "sent again"
	stepMined     = "mined"
)

// Sender sends one account's transactions. Goroutines and processes that share
// its lock folder take turns, each from choosing a nonce until the receipt. Set
// its fields before it is used; they are called during a turn, and must not send.
type Sender struct {
	// Notify, if set, is told of each step: "sent", "sent again", "replaced with a
	// higher fee" and "mined". A replacement has a hash of its own, and the hash that
	// counts is the one that is mined.
	Notify func(step string, hash common.Hash)
	// Budget, if set, is asked before each signing for the most that it can add
	// to the account's spending, in wei: value and gas for a new transaction, and
	// the rise in fees for a replacement. If it fails, nothing is signed. settle,
	// which may be nil, is told how much of that was spent. It is not called
	// while the outcome is unknown.
	Budget func(most *big.Int) (settle func(spent *big.Int) error, err error)

	client  *Client
	key     *ecdsa.PrivateKey
	address common.Address
	lockDir string
	timeouts
	next atomic.Uint64 // the nonce after the last that this sender saw mined
}

// timeouts holds how long a sender waits.
type timeouts struct {
	lag     time.Duration // for a node to catch up, and between checks that a transaction is still known
	stuck   time.Duration // before it raises the fees
	receipt time.Duration // for a receipt, once the nonce is used
	mining  time.Duration // in all
}

// NewSender returns the sender for a key. For each chain and account it keeps a
// lock file in lockDir, and a copy of the transaction that is under way.
func NewSender(c *Client, key *ecdsa.PrivateKey, lockDir string) *Sender {
	return &Sender{
		client: c, key: key, address: crypto.PubkeyToAddress(key.PublicKey), lockDir: lockDir,
		timeouts: timeouts{lag: lagTimeout, stuck: 30 * time.Second, receipt: 30 * time.Second, mining: 3 * time.Minute},
	}
}

// Address returns the account that signs and pays.
func (s *Sender) Address() common.Address { return s.address }

// Client returns the connection that the sender uses.
func (s *Sender) Client() *Client { return s.client }

// Send sends the transaction and waits until it is mined. One that would
// revert, cost more than the balance ([ErrLowBalance]) or carry data to an
// address without code ([ErrNoContract]) is not sent. One that fails once mined
// returns its receipt beside the [*RevertError].
//
// A dropped transaction is sent again, and a stuck one is replaced with up to
// four times its fees, always under the same nonce, so that at most one is
// paid for. The receipt is of a block that was canonical when Send returned. It
// does not wait for finality: a later reorganisation puts the transaction back
// in the pool, and may mine it in another block or not at all.
func (s *Sender) Send(ctx context.Context, tx Tx) (*types.Receipt, error) {
	chainID, unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	for tries, free := 1, uint64(0); ; tries++ {
		d, err := s.draft(ctx, chainID, tx, free)
		if err != nil {
			return nil, err
		}
		receipt, err := s.newPendingTx(d).run(ctx)
		if errors.Is(err, errNonceTaken) && tries < maxNonces {
			free = d.nonce + 1
			continue
		}
		if receipt != nil && receipt.Status != types.ReceiptStatusSuccessful {
			err = errors.Join(fmt.Errorf("transaction %s was mined but failed: %w", receipt.TxHash, s.replay(ctx, d)), err)
		}
		return receipt, err
	}
}

// draft prepares the transaction on a state that holds the account's earlier
// ones. Nonces below free are known to be taken.
func (s *Sender) draft(ctx context.Context, chainID uint64, tx Tx, free uint64) (draft, error) {
	for start, settled := time.Now(), false; ; {
		d, count, err := s.client.prepare(ctx, s.address, tx)
		switch {
		case count == nil:
			return d, err
		case count.next() < max(free, s.next.Load()) && time.Since(start) < s.lag:
			err = retry.Sleep(ctx, lagPause)
		case count.pending > count.mined && !settled:
			settled, err = true, s.settle(ctx, chainID)
		default:
			d.nonce = max(d.nonce, free)
			return d, err
		}
		if err != nil {
			return d, err
		}
	}
}

// Deploy creates a contract from its bytecode followed by its constructor's
// arguments, and returns its address.
func (s *Sender) Deploy(ctx context.Context, code []byte) (common.Address, *types.Receipt, error) {
	receipt, err := s.Send(ctx, Tx{Data: code})
	if err != nil {
		return common.Address{}, receipt, err
	}
	return receipt.ContractAddress, receipt, nil
}

// NextContract returns the address of the contract that the account's next
// transaction would create.
func (s *Sender) NextContract(ctx context.Context) (common.Address, error) {
	var nonce hexutil.Uint64
	err := s.client.ask(ctx, request(&nonce, "eth_getTransactionCount", s.address, "pending"))
	return crypto.CreateAddress(s.address, uint64(nonce)), err
}

// Settle waits until the account's pending transactions are mined. A process
// that was killed may have left one, which would change what the caller is about
// to read. If that one is stuck and was sent through this lock folder, its fees
// are raised as by [Sender.Send]. Any other is never replaced.
func (s *Sender) Settle(ctx context.Context) error {
	chainID, unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.settle(ctx, chainID)
}

func (s *Sender) settle(ctx context.Context, chainID uint64) error {
	ctx, cancel := context.WithTimeout(ctx, s.mining)
	defer cancel()
	var count nonces
	if err := s.client.read(ctx, count.of(s.address)...); err != nil {
		return err
	}
	own, err := s.resume(ctx, chainID, count)
	if err != nil {
		return err
	}
	if own != nil {
		if _, err := own.watch(ctx); err != nil && !errors.Is(err, errNoReceipt) {
			return err
		}
		s.forget(chainID)
		count.mined++
	}
	// Later transactions, from another machine, are not waited for.
	for start, goal := time.Now(), count.pending; count.mined < min(goal, count.pending); {
		err := pollPause(ctx, start)
		if err == nil {
			err = s.client.read(ctx, count.of(s.address)...)
		}
		if err != nil {
			return fmt.Errorf("an earlier transaction from %s, with nonce %d, is not mined yet; wait, or speed it up or cancel it where it was sent: %w",
				s.address, count.mined, err)
		}
	}
	return nil
}

func (s *Sender) lock(ctx context.Context) (chainID uint64, unlock func(), err error) {
	if chainID, err = s.client.ID(ctx); err != nil {
		return 0, nil, err
	}
	unlock, err = durable.Lock(ctx, s.path(chainID, "lock"))
	return chainID, unlock, err
}

func (s *Sender) path(chainID uint64, extension string) string {
	return filepath.Join(s.lockDir, fmt.Sprintf("%d-%x.%s", chainID, s.address, extension))
}

func (s *Sender) notify(hash common.Hash, step string) {
	if s.Notify != nil {
		s.Notify(step, hash)
	}
}

// replay learns why a mined transaction failed, which its receipt does not say.
func (s *Sender) replay(ctx context.Context, d draft) *RevertError {
	call := d.from(s.address)
	call.Gas = hexutil.Uint64(d.gas)
	err := s.client.read(ctx, request(new(hexutil.Bytes), "eth_call", call, "latest"))
	if revert, ok := errors.AsType[*RevertError](err); ok {
		return revert
	}
	return &RevertError{}
}

// pollPause waits between two looks at the chain: hardly at first, for a chain that
// mines on demand; at most 75 ms while a quick chain makes its next blocks; and
// half a second after that, to spare a slow chain's endpoint.
func pollPause(ctx context.Context, start time.Time) error {
	waited := time.Since(start)
	if waited > 5*time.Second {
		return retry.Sleep(ctx, 500*time.Millisecond)
	}
	return retry.Sleep(ctx, min(2*time.Millisecond+waited/2, 75*time.Millisecond))
}
