package onchain

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/storage"
)

const (
	// maxAttesters is how many are listed for one manifest. Anyone can attest, and each costs a reader one call.
	maxAttesters = 100
	// manifestsPerCall take at most about 12 million gas to read.
	manifestsPerCall = 50
)

// ErrTooManyAttesters means that a list of witnesses leaves some out.
var ErrTooManyAttesters = fmt.Errorf("only the first %d accounts that attested to a version are listed", maxAttesters)

// Witness is the key of an attestation: an account, and the manifest that it attests to.
type Witness struct {
	Manifest storage.Hash
	Attester common.Address
}

// Attestation is what a witness says. The zero value is nothing.
type Attestation struct {
	Verdict uint8
	Report  storage.Ref
}

// Attest records the sender's verdict on a manifest, in place of any earlier one.
func (r *Registry) Attest(ctx context.Context, s *chain.Sender, manifest storage.Hash, a Attestation) (*types.Receipt, error) {
	return s.Send(ctx, chain.Tx{To: &r.address, Data: r.abi.PackAttest(manifest, a.Verdict, a.Report.Root, a.Report.SHA256, uint32(a.Report.Size))})
}

// Attestations returns what each witness says now, in one round trip.
func (r *Registry) Attestations(ctx context.Context, witnesses []Witness) (attestations []Attestation, _ error) {
	calls := make([][]byte, len(witnesses))
	for i, w := range witnesses {
		calls[i] = r.abi.PackGetAttestation(w.Manifest, w.Attester)
	}
	answers, err := readAll(ctx, r, r.abi.UnpackGetAttestation, calls...)
	for _, raw := range answers {
		attestations = append(attestations, Attestation{raw.Verdict, storage.Ref{Root: raw.ReportRoot, SHA256: raw.ReportHash, Size: int64(raw.ReportSize)}})
	}
	return attestations, err
}

// Witnesses lists who has ever attested to each of these manifests, oldest first, in one
// round trip. With [ErrTooManyAttesters] it still returns those that it has. On a registry
// of version 0.1 it may fail with [chain.ErrLogsRefused].
func (r *Registry) Witnesses(ctx context.Context, manifests []storage.Hash) (witnesses []Witness, _ error) {
	attesters, err := r.attesters(ctx, manifests)
	if lacksFunction(err) {
		attesters, err = r.scanAttesters(ctx, manifests)
	}
	if err != nil {
		return nil, err
	}
	var leftOut error
	for i, accounts := range attesters {
		if len(accounts) > maxAttesters {
			accounts = accounts[:maxAttesters]
			leftOut = fmt.Errorf("%w, and the manifest %s has more", ErrTooManyAttesters, manifests[i])
		}
		for _, account := range accounts {
			witnesses = append(witnesses, Witness{manifests[i], account})
		}
	}
	return witnesses, leftOut
}

// attesters asks for one more than are listed, which shows whether there are more.
func (r *Registry) attesters(ctx context.Context, manifests []storage.Hash) ([][]common.Address, error) {
	var calls [][]byte
	for group := range slices.Chunk(manifests, manifestsPerCall) {
		hashes := make([][32]byte, len(group))
		for i, manifest := range group {
			hashes[i] = manifest
		}
		calls = append(calls, r.abi.PackGetAttesters(hashes, maxAttesters+1))
	}
	answers, err := readAll(ctx, r, r.abi.UnpackGetAttesters, calls...)
	if err != nil {
		return nil, err
	}
	attesters := slices.Concat(answers...)
	if len(attesters) != len(manifests) {
		return nil, r.malformed()
	}
	return attesters, nil
}
