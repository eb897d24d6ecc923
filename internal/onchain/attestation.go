package onchain

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/storage"
)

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

// Witnesses lists who has ever attested to these manifests, oldest first. It may
// fail with [chain.ErrLogsRefused].
func (r *Registry) Witnesses(ctx context.Context, manifests []storage.Hash) (witnesses []Witness, err error) {
	// Nodes take only so many alternatives for a field. Past that, all are asked for.
	const mostAlternatives = 100
	wanted, seen := map[storage.Hash]bool{}, map[Witness]bool{}
	var alternatives []common.Hash
	for _, manifest := range manifests {
		wanted[manifest] = true
		if len(manifests) <= mostAlternatives {
			alternatives = append(alternatives, common.Hash(manifest))
		}
	}
	const mostRequests = 1_000 // badges are shown beside another answer, and must not hold it up for long
	found, err := events(ctx, r, r.abi.UnpackAttestedEvent, search{indexed: [][]common.Hash{alternatives}, requests: mostRequests})
	for _, event := range found {
		if w := (Witness{event.ManifestHash, event.Attester}); wanted[w.Manifest] && !seen[w] {
			seen[w], witnesses = true, append(witnesses, w)
		}
	}
	return witnesses, err
}
