package registry

import (
	"context"
	"crypto/sha256"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/original"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// The TypeScript ClawGuard's registry holds one record for each skill id, for
// good. Such a skill goes through the same checks as any other, as an entry
// with one version, whose publisher is the address of that registry.

const originalABI = `[{"type": "function", "name": "getSkillRecord", "inputs": [{"type": "bytes32"}], "outputs": [{"type": "tuple", "components": [
	{"name": "manifestHash", "type": "bytes32"}, {"name": "storageAddress", "type": "string"}, {"name": "status", "type": "uint8"},
	{"name": "ensSubname", "type": "string"}, {"name": "registeredAt", "type": "uint256"}, {"name": "registrant", "type": "address"}]}]}]`

type originalRecord struct {
	ManifestHash   [32]byte
	StorageAddress string
	Status         uint8
	EnsSubname     string
	RegisteredAt   *big.Int
	Registrant     common.Address
}

func (n *view) originalRecords(ctx context.Context, queries []onchain.Query) ([]onchain.Record, error) {
	contract, err := abi.JSON(strings.NewReader(originalABI))
	if err != nil {
		return nil, err
	}
	calls := make([]chain.Call, len(queries))
	for i, query := range queries {
		calls[i].To = query.Publisher
		if calls[i].Data, err = contract.Pack("getSkillRecord", crypto.Keccak256Hash([]byte(snapshot.Ref{Name: query.Entry.Name}.SkillID()))); err != nil {
			return nil, err
		}
	}
	results, err := n.Main.TryBatch(ctx, calls...)
	if err != nil {
		return nil, err
	}
	deployment, err := n.DeploymentID(ctx)
	if err != nil {
		return nil, err
	}
	records := make([]onchain.Record, len(queries))
	for i, result := range results {
		records[i].Deployment = deployment
		// An unknown id reverts. A registry that answers oddly lists nothing either,
		// which must not stop the other skills that were asked about.
		var out struct{ Record originalRecord }
		if result.Err != nil || contract.UnpackIntoInterface(&out, "getSkillRecord", result.Data) != nil {
			continue
		}
		records[i].Owner, records[i].Versions = out.Record.Registrant, 1
		if query := queries[i]; query.Version <= 1 && (query.Hash.IsZero() || query.Hash == out.Record.ManifestHash) {
			records[i].Version, records[i].Manifest.SHA256 = 1, out.Record.ManifestHash
			records[i].Manifest.Root, _ = storage.ParseHash(out.Record.StorageAddress) // early records hold a key that names no file
		}
	}
	return records, nil
}

// fetchOriginal downloads a manifest of the original. It returns the stored
// bytes, which match the root, and those that the hash is of.
func (c *Client) fetchOriginal(ctx context.Context, listing Listing) (m *manifest.Manifest, stored, hashed []byte, err error) {
	stored, err = storage.FetchByRoot(ctx, c.Conn.Storage(), listing.StorageKey, original.MaxSize)
	if err != nil {
		return nil, nil, nil, fetchError(err, "manifest", listing)
	}
	// A root does not fix the zeros at a file's end.
	m, hashed, err = original.Decode([]byte(strings.TrimRight(string(stored), "\x00")))
	switch {
	case err != nil:
		err = listing.refuseManifest("cannot be read: %s", err)
	case sha256.Sum256(hashed) != listing.ManifestHash:
		err = listing.refuseManifest("does not have the hash %s", listing.ManifestHash)
	}
	return m, stored, hashed, err
}
