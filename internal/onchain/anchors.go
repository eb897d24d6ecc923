package onchain

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/storage"
)

// AuditLog names one audit log in the registry.
type AuditLog struct {
	Owner common.Address `json:"owner"` // the account that anchors it
	Key   storage.Hash   `json:"key"`   // the Ed25519 public key that signs it
}

// ID returns keccak256(abi.encode(owner, key)), the log's public id.
func (l AuditLog) ID() storage.Hash {
	return storage.Hash(crypto.Keccak256Hash(common.LeftPadBytes(l.Owner[:], 32), l.Key[:]))
}

// Tree is a log's Merkle root at one size.
type Tree struct {
	Size int64
	Root storage.Hash
}

// Anchor is what the registry holds of a log. Its Size is 0 if it holds nothing.
type Anchor struct {
	AuditLog
	Tree
	Batch storage.Ref // the batch that ends at Size
	block uint64
}

// Anchor returns the newest anchor of the log with the given public id.
func (r *Registry) Anchor(ctx context.Context, id storage.Hash) (Anchor, error) {
	raw, err := read(ctx, r, r.abi.UnpackGetAuditLog, r.abi.PackGetAuditLog(id))
	if err != nil || raw.Size == 0 {
		return Anchor{}, err
	}
	log := AuditLog{Owner: raw.Owner, Key: raw.Key}
	if log.ID() != id {
		return Anchor{}, r.malformed()
	}
	return Anchor{
		AuditLog: log,
		Tree:     Tree{Size: int64(min(raw.Size, math.MaxInt64)), Root: raw.Root},
		Batch:    storage.Ref{Root: raw.BatchRoot, SHA256: raw.BatchHash, Size: int64(raw.BatchSize)},
		block:    raw.BlockNumber.Uint64(),
	}, nil
}

// Extend anchors next in the sender's log, which must stand at previousSize.
func (r *Registry) Extend(ctx context.Context, s *chain.Sender, previousSize int64, next Anchor) (*types.Receipt, error) {
	batch := contracts.AuditAnchorsBatch{StorageRoot: next.Batch.Root, ContentHash: next.Batch.SHA256, Size: uint32(next.Batch.Size)}
	return s.Send(ctx, chain.Tx{To: &r.address, Data: r.abi.PackAnchor(next.Key, uint64(previousSize), uint64(next.Size), next.Root, batch)})
}

// History returns the trees that were anchored up to and including newest,
// oldest first. Each event names the block of the one before, so however old the
// chain is, it takes at most one request for each anchor, and three more. If the
// endpoint refuses or lacks the earlier ones, whole is false.
func (r *Registry) History(ctx context.Context, newest Anchor) (trees []Tree, whole bool, err error) {
	if newest.Size == 0 {
		return nil, true, nil
	}
	trees = []Tree{newest.Tree}
	size, block := uint64(newest.Size), newest.block
	widths := []uint64{math.MaxUint64, 100_000, 1_000, 1} // in blocks; each is used until the endpoint refuses it
	for size > 0 {
		found, err := events(ctx, r, r.abi.UnpackAnchoredEvent, [][]common.Hash{{common.Hash(newest.ID())}}, r.inRange(block-min(block, widths[0]-1), block, 1))
		switch refused := errors.Is(err, chain.ErrLogsRefused); {
		case refused && len(widths) > 1:
			widths = widths[1:]
			continue
		case err != nil && !refused:
			return nil, false, err
		}
		wanted := size
		for _, event := range slices.Backward(found) {
			if event.Size != size || event.PreviousSize >= size {
				continue
			}
			if size < uint64(newest.Size) {
				trees = append(trees, Tree{Size: int64(size), Root: event.Root})
			}
			size, block = event.PreviousSize, event.PreviousBlock.Uint64()
		}
		if size == wanted {
			break
		}
	}
	slices.Reverse(trees)
	return trees, size == 0, nil
}
