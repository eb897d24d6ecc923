package anchor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// ErrNoKey means that all was done that can be done without a key.
var ErrNoKey = errors.New("the audit log is kept on this machine, but is not anchored; set CLAWGUARD_AUDIT_KEY to the key of a funded account")

// Network is where logs are shipped. The Conn of a registry.Client is one.
type Network interface {
	// AuditReader needs no key. The registry is nil if there is none yet.
	AuditReader(context.Context) (storage.Store, *onchain.Registry, error)
	// AuditWriter gives no registry and no sender without a key, and then no
	// store either unless it is free. The shipper sets the sender's Budget, so the
	// sender is for this call alone, and a store that charges must pay through it.
	AuditWriter(context.Context) (storage.Store, *onchain.Registry, *chain.Sender, error)
	// AuditOwner is the sender's address, or zero without a key.
	AuditOwner(context.Context) (common.Address, error)
}

// Shipper ships one log to one network. Shippers of a log take turns, in one
// process or many.
type Shipper struct {
	log        *audit.Log
	network    Network
	settings   *config.Settings
	batchBytes int64
}

// NewShipper returns a shipper. It touches neither the log nor the network.
func NewShipper(log *audit.Log, network Network, settings *config.Settings) *Shipper {
	return &Shipper{log: log, network: network, settings: settings, batchBytes: maxBatchBytes}
}

// Status is what [Shipper.Sync] found and did.
type Status struct {
	// Log is the public id. It is zero without a key, or without a record.
	Log storage.Hash `json:"log,omitzero"`
	// Records is how many the log holds.
	Records  int64 `json:"records"`
	Uploaded int64 `json:"uploaded"`
	Anchored int64 `json:"anchored"`
	// Restored is how many lost batches were put back.
	Restored     int            `json:"restored"`
	Transactions []storage.Hash `json:"transactions"`
	// Checkpoint and Last are the uploaded tree and its newest batch.
	Checkpoint audit.Checkpoint `json:"checkpoint,omitzero"`
	Last       storage.Ref      `json:"last,omitzero"`
}

// Sync uploads and anchors every record appended before the call, and puts back
// whatever storage has lost. It is the operator's own act: what it spends is
// counted, but no cap holds it back. After an error the next call goes on from
// where this one stopped.
func (s *Shipper) Sync(ctx context.Context) (Status, error) {
	r := &round{Shipper: s, budget: budget{settings: s.settings}, thorough: true}
	err := r.ship(ctx)
	last := r.progress.Last
	r.status.Uploaded, r.status.Checkpoint, r.status.Last = last.End.Size, last.Checkpoint, last.Ref
	r.status.Transactions = append([]storage.Hash{}, r.status.Transactions...)
	return r.status, err
}

// Flush ships the waiting records, within the daily caps ([ErrCapped]). If none
// wait, it writes nothing and leaves the network alone.
func (s *Shipper) Flush(ctx context.Context) error {
	if waiting, err := s.waiting(); err != nil || waiting == 0 {
		return err
	}
	return (&round{Shipper: s, budget: budget{settings: s.settings, capped: true}}).ship(ctx)
}

// waiting reads local files only, and creates none.
func (s *Shipper) waiting() (int64, error) {
	progress, err := readState(s.log.Dir())
	if err != nil {
		return 0, err
	}
	size, err := s.log.Size()
	if progress.Done.Destination == s.destination() {
		size -= progress.Done.Size
	}
	return size, err
}

func (s *Shipper) destination() string {
	network := s.settings.Network
	return fmt.Sprintf("%s keyed=%t", network.Fingerprint(), network.AuditKey != "")
}

// round is one attempt to ship, under the lock.
type round struct {
	*Shipper
	budget budget
	// thorough looks for every batch in storage, and not only for the last.
	thorough bool

	store    storage.Store
	registry *onchain.Registry
	sender   *chain.Sender
	progress state
	status   Status
}

func (r *round) ship(ctx context.Context) (err error) {
	dir := r.log.Dir()
	// Sealing comes first, so that it waits for no network and no other shipper.
	seal := r.log.SealPaced
	if r.thorough {
		seal = r.log.Seal
	}
	end, err := seal(ctx)
	if err != nil {
		return err
	}
	if r.progress, err = readState(dir); err != nil || end.Size == 0 && r.progress == (state{}) {
		return err
	}
	if r.thorough {
		if err := r.log.Recheck(ctx); err != nil {
			return err
		}
	} else if r.progress.Done == (done{Destination: r.destination(), Size: end.Size}) {
		return nil // all that waits is still being counted
	}
	unlock, err := durable.Lock(ctx, filepath.Join(dir, lockFile))
	if err != nil {
		return err
	}
	defer unlock()
	if r.progress, err = readState(dir); err != nil {
		return err
	}
	if r.status.Records, err = r.log.Size(); err != nil {
		return err
	}
	if uploaded := r.progress.Last.End.Size; r.status.Records < uploaded {
		return cutShort(r.log, r.status.Records, uploaded, "uploaded")
	}
	if r.store, r.registry, r.sender, err = r.network.AuditWriter(ctx); err != nil {
		return err
	}
	if r.store != nil {
		if err := r.relist(ctx); err != nil {
			return err
		}
	}
	if r.sender != nil {
		r.sender.Budget = r.budget.reserveCoin
		err = r.uploadAndAnchor(ctx, end.Size)
	} else if r.store != nil {
		err = r.upload(ctx, end.Size)
	}
	if err != nil {
		return err
	}
	r.progress.Done = done{Destination: r.destination(), Size: max(end.Size, r.progress.Last.End.Size)}
	if err := r.progress.write(dir); err != nil || r.sender != nil {
		return err
	}
	return ErrNoKey
}

func (r *round) uploadAndAnchor(ctx context.Context, size int64) error {
	key, err := r.log.ID(ctx)
	if err != nil {
		return err
	}
	log := onchain.AuditLog{Owner: r.sender.Address(), Key: key}
	r.status.Log = log.ID()
	// A process that was killed may have left its anchor pending.
	if err := r.sender.Settle(ctx); err != nil {
		return err
	}
	anchored, err := r.registry.Anchor(ctx, log.ID())
	if err != nil {
		return err
	}
	if err := checkPrefix(ctx, r.log, anchored.Tree); err != nil {
		return err
	}
	r.status.Anchored = anchored.Size
	if err := errors.Join(saveAnchoredLog(r.settings.Home, log), r.adopt(ctx, anchored)); err != nil {
		return err
	}
	// What was uploaded before a cap was reached is still anchored.
	capped := r.upload(ctx, size)
	if capped != nil && (!errors.Is(capped, ErrCapped) || r.checkStored(ctx, r.progress.Last) != nil) {
		return capped
	}
	if last := r.progress.Last; last.End.Size > anchored.Size {
		err = r.extend(ctx, anchored.Size, onchain.Anchor{AuditLog: log, Tree: onchain.Tree{Size: last.End.Size, Root: last.Checkpoint.Root}, Batch: last.Ref})
	} else if r.thorough {
		return r.checkReadable(ctx, anchored)
	}
	if err != nil {
		return fmt.Errorf("anchoring the audit log: %w", err)
	}
	return capped
}

// extend sends one anchor.
func (r *round) extend(ctx context.Context, previousSize int64, next onchain.Anchor) error {
	receipt, err := r.registry.Extend(ctx, r.sender, previousSize, next)
	if receipt == nil {
		return err
	}
	r.status.Transactions = append(r.status.Transactions, storage.Hash(receipt.TxHash))
	if err == nil {
		r.status.Anchored = next.Size
	}
	return err
}

// checkPrefix checks that the local log starts with an anchored tree.
func checkPrefix(ctx context.Context, log *audit.Log, anchored onchain.Tree) error {
	size, err := log.Size()
	if err != nil || anchored.Size == 0 {
		return err
	}
	if size < anchored.Size {
		return cutShort(log, size, anchored.Size, "anchored")
	}
	proof, err := log.Prove(ctx, anchored.Size-1, anchored.Size)
	if err != nil {
		return err
	}
	_, checkpoint, err := proof.Check()
	if err == nil && checkpoint.Root != anchored.Root {
		return fmt.Errorf("%w: the first %d records in %s are not those that were anchored; restore it from a backup, or move it aside to start a new log",
			audit.ErrDamaged, anchored.Size, log.Dir())
	}
	return err
}

func cutShort(log *audit.Log, size, due int64, how string) error {
	return fmt.Errorf("%w: the log was cut short at record %d: %d records were %s; restore %s from a backup, or move it aside to start a new log",
		audit.ErrDamaged, size, due, how, log.Dir())
}
