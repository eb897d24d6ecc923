// Package onchain is the client of ClawGuard's own contracts: the SkillRegistry, with
// its attestations and audit anchors, and the ENS of a development chain.
package onchain

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/storage"
)

// Entry names one skill in the registry.
type Entry struct {
	Publisher common.Address // who created the entry, whoever owns it now
	Name      string         // the full, normalised ENS name
}

// ID returns keccak256(abi.encode(publisher, keccak256(name))), under which the
// registry's events speak of the entry.
func (e Entry) ID() storage.Hash {
	return storage.Hash(crypto.Keccak256Hash(common.LeftPadBytes(e.Publisher[:], 32), crypto.Keccak256([]byte(e.Name))))
}

// Record is the state of an entry and one of its versions, as of one block.
type Record struct {
	Deployment     storage.Hash // see [Registry.DeploymentID]
	Owner          common.Address
	Versions       uint32 // 0 if there is no such entry
	RevokedThrough uint32 // the number of versions at the last RevokeAll
	Version        uint32 // 0 if there is no such version or hash
	Manifest       storage.Ref
	Revoked        bool // by Revoke or by RevokeAll
}

// Registry is a client of one SkillRegistry contract. It reports what the
// contract says, and leaves judging that to its caller.
type Registry struct {
	client  *chain.Client
	address common.Address
	abi     *contracts.SkillRegistry
}

// NewRegistry returns a client of the contract at address, without contacting it.
func NewRegistry(c *chain.Client, address common.Address) *Registry {
	return &Registry{client: c, address: address, abi: contracts.NewSkillRegistry()}
}

// DeployRegistry deploys a SkillRegistry. Its id is the number of a block before
// it, in eight big-endian bytes, and then random ones.
func DeployRegistry(ctx context.Context, s *chain.Sender) (common.Address, *types.Receipt, error) {
	const reorganisable = 128 // blocks
	head, _, err := s.Client().Head(ctx)
	if err != nil {
		return common.Address{}, nil, err
	}
	var id storage.Hash
	rand.Read(id[:])
	binary.BigEndian.PutUint64(id[:], head-min(head, reorganisable))
	code := common.FromHex(contracts.SkillRegistryMetaData.Bin)
	return s.Deploy(ctx, append(code, contracts.NewSkillRegistry().PackConstructor(id)...))
}

// DeploymentID returns the value that tells this contract from another
// at the same address, as on a restarted development chain.
func (r *Registry) DeploymentID(ctx context.Context) (storage.Hash, error) {
	return read(ctx, r, r.abi.UnpackDeploymentId, r.abi.PackDeploymentId())
}

// Query asks for the latest version of an entry that has Hash or, if that is
// zero, for Version. Version 0 is the latest.
type Query struct {
	Entry
	Version uint32
	Hash    storage.Hash
}

// Records answers the queries in order, in one round trip.
func (r *Registry) Records(ctx context.Context, queries []Query) (records []Record, _ error) {
	calls := make([][]byte, len(queries))
	for i, q := range queries {
		if q.Hash.IsZero() {
			calls[i] = r.abi.PackGetSkillRecord(q.Publisher, q.Name, q.Version)
		} else {
			calls[i] = r.abi.PackGetSkillRecordByHash(q.Publisher, q.Name, q.Hash)
		}
	}
	answers, err := readAll(ctx, r, r.abi.UnpackGetSkillRecord, calls...) // both functions return this type
	for _, raw := range answers {
		records = append(records, Record{
			Deployment:     raw.DeploymentId,
			Owner:          raw.Owner,
			Versions:       raw.Versions,
			RevokedThrough: raw.RevokedThrough,
			Version:        raw.Version,
			Manifest:       storage.Ref{Root: raw.StorageRoot, SHA256: raw.ManifestHash, Size: int64(raw.Size)},
			Revoked:        raw.Revoked,
		})
	}
	return records, err
}

// Publish appends the manifest as the given version, which must be the next.
// Version 1 creates the entry.
func (r *Registry) Publish(ctx context.Context, s *chain.Sender, e Entry, version uint32, manifest storage.Ref) (*types.Receipt, error) {
	if manifest.Size <= 0 || manifest.Size > math.MaxUint32 {
		return nil, fmt.Errorf("the registry cannot hold a manifest of %d bytes", manifest.Size)
	}
	return s.Send(ctx, r.PublishTx(e, version, manifest))
}

// PublishTx returns the transaction that [Registry.Publish] sends, for estimates.
func (r *Registry) PublishTx(e Entry, version uint32, manifest storage.Ref) chain.Tx {
	return chain.Tx{To: &r.address, Data: r.abi.PackPublish(e.Publisher, e.Name, version, manifest.SHA256, manifest.Root, uint32(manifest.Size))}
}

// Revoke revokes the version's hash for good, and so every version that has it.
func (r *Registry) Revoke(ctx context.Context, s *chain.Sender, e Entry, version uint32) (*types.Receipt, error) {
	return s.Send(ctx, chain.Tx{To: &r.address, Data: r.abi.PackRevoke(e.Publisher, e.Name, version)})
}

// RevokeAll revokes every hash that the entry has so far, for good.
func (r *Registry) RevokeAll(ctx context.Context, s *chain.Sender, e Entry) (*types.Receipt, error) {
	return s.Send(ctx, chain.Tx{To: &r.address, Data: r.abi.PackRevokeAll(e.Publisher, e.Name)})
}

// readAll makes the calls in one round trip, and decodes their answers.
func readAll[T any](ctx context.Context, r *Registry, unpack func([]byte) (T, error), data ...[]byte) ([]T, error) {
	calls := make([]chain.Call, len(data))
	for i := range data {
		calls[i] = chain.Call{To: r.address, Data: data[i]}
	}
	answers, err := r.client.CallBatch(ctx, calls...)
	if err != nil {
		return nil, fmt.Errorf("reading the skill registry: %w", err)
	}
	values := make([]T, len(answers))
	for i, answer := range answers {
		if values[i], err = unpack(answer); err != nil {
			return nil, r.malformed()
		}
	}
	return values, nil
}

func read[T any](ctx context.Context, r *Registry, unpack func([]byte) (T, error), data []byte) (none T, _ error) {
	values, err := readAll(ctx, r, unpack, data)
	if err != nil {
		return none, err
	}
	return values[0], nil
}

// search returns the registry's logs that have these topics, in some of the chain's blocks.
type search func(ctx context.Context, topics [][]common.Hash) ([]types.Log, error)

// inRange searches the blocks from first to last, in at most so many requests.
func (r *Registry) inRange(first, last, requests uint64) search {
	return func(ctx context.Context, topics [][]common.Hash) ([]types.Log, error) {
		return r.client.Logs(ctx, r.address, topics, first, last, requests)
	}
}

// inBlocks searches these blocks, and perhaps some between them.
func (r *Registry) inBlocks(blocks []uint64) search {
	return func(ctx context.Context, topics [][]common.Hash) ([]types.Log, error) {
		return r.client.LogsIn(ctx, r.address, topics, blocks)
	}
}

// events returns the events of the kind that unpack decodes, oldest first. indexed
// holds the alternatives for each indexed field; none admits any value.
func events[T interface{ ContractEventName() string }](ctx context.Context, r *Registry, unpack func(*types.Log) (*T, error), indexed [][]common.Hash, find search) ([]*T, error) {
	var kind T
	logs, err := find(ctx, append([][]common.Hash{{r.abi.GetABI().Events[kind.ContractEventName()].ID}}, indexed...))
	if err != nil {
		return nil, err
	}
	found := make([]*T, len(logs))
	for i := range logs {
		if found[i], err = unpack(&logs[i]); err != nil {
			return nil, r.malformed()
		}
	}
	return found, nil
}

// malformed leaves out the decoder's error, which would quote the whole answer.
func (r *Registry) malformed() error {
	return fmt.Errorf("%s does not answer as a skill registry does: check the address and the network", r.address)
}
