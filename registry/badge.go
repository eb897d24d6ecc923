package registry

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// verdicts are the meanings of an attestation's number.
var verdicts = []string{1: policy.BadgeVerified, 2: policy.BadgeMismatch, 3: "INCONCLUSIVE"}

func verdictOf(a onchain.Attestation) string {
	if a.Report.Size == 0 {
		return ""
	}
	if a.Verdict == 0 || int(a.Verdict) >= len(verdicts) {
		return "UNKNOWN"
	}
	return verdicts[a.Verdict]
}

// Badge is one account's attestation to a manifest. Anyone may make one.
type Badge struct {
	Attester common.Address `json:"attester"`
	Verdict  string         `json:"verdict"`
	// Own marks a badge from the skill's publisher or owner.
	Own    bool        `json:"own"`
	Report storage.Ref `json:"report"`
}

// Badges fills in who attests to each listed version.
func (c *Client) Badges(ctx context.Context, listings ...*Listing) error {
	byHash := map[storage.Hash][]*Listing{}
	for _, listing := range listings {
		listing.Badges = []Badge{}
		byHash[listing.ManifestHash] = append(byHash[listing.ManifestHash], listing)
	}
	if len(listings) == 0 {
		return nil
	}
	n, err := c.locate(ctx, listings[0].Name)
	if err != nil || n.registry == nil {
		return err
	}
	witnesses, err := n.registry.Witnesses(ctx, slices.Collect(maps.Keys(byHash)))
	if err != nil {
		return unreachable(fmt.Errorf("listing badges: %w", err))
	}
	attestations, err := n.registry.Attestations(ctx, witnesses)
	if err != nil {
		return unreachable(fmt.Errorf("reading badges: %w", err))
	}
	for i, w := range witnesses {
		for _, listing := range byHash[w.Manifest] {
			if verdict := verdictOf(attestations[i]); verdict != "" {
				listing.Badges = append(listing.Badges, Badge{w.Attester, verdict, w.Attester == listing.Publisher || w.Attester == listing.Owner, attestations[i].Report})
			}
		}
	}
	return nil
}

// askVerifiers returns what the given accounts say of a manifest, and those
// that this home's guards have asked about before.
func (c *Client) askVerifiers(ctx context.Context, n *network, ref snapshot.Ref, hash storage.Hash, verifiers []string) (map[string]string, error) {
	last, _ := c.snapshots.Read(ref) // there may be none
	verifiers = slices.AppendSeq(slices.Clone(verifiers), maps.Keys(last.Badges))
	if len(verifiers) == 0 {
		return nil, nil
	}
	witnesses, said := make([]onchain.Witness, len(verifiers)), map[string]string{}
	for i, verifier := range verifiers {
		witnesses[i], said[verifier] = onchain.Witness{Manifest: hash, Attester: common.HexToAddress(verifier)}, ""
	}
	if n.registry == nil {
		return said, nil
	}
	attestations, err := n.registry.Attestations(ctx, witnesses)
	if err != nil {
		return nil, unreachable(fmt.Errorf("reading the badges of %s: %w", ref, err))
	}
	for i, verifier := range verifiers {
		said[verifier] = verdictOf(attestations[i])
	}
	return said, nil
}

// Attested is the result of [Client.Attest].
type Attested struct {
	Badge
	// Transactions is empty if the key had said the same before.
	Transactions []storage.Hash `json:"transactions"`
}

// Attest stores a report on the verified files, and records the key's verdict
// against their manifest's hash.
func (c *Client) Attest(ctx context.Context, v *Verification, verdict string, report []byte) (*Attested, error) {
	code := slices.Index(verdicts, verdict)
	switch {
	case code <= 0:
		return nil, fmt.Errorf("%q is not a verdict", verdict)
	case v.report == nil || v.Integrity != Intact:
		return nil, fmt.Errorf("a badge is for a published skill whose files are intact, and %s is %s", v.Name, v.Integrity)
	case !slices.EqualFunc(v.Files, v.report.Manifest.Files, func(read manifest.Content, pinned manifest.File) bool {
		return read.Path == pinned.Path && sha256.Sum256(read.Data) == pinned.SHA256
	}):
		return nil, errors.New("the files changed while they were being verified; run the command again")
	}
	n, err := c.connect(ctx, v.Name)
	if err != nil {
		return nil, err
	}
	w, err := c.startWriting(ctx, n, v.Name)
	if err != nil {
		return nil, err
	}
	defer w.unlock()
	account, attestation := w.send.registry.Address(), onchain.Attestation{Verdict: uint8(code), Report: storage.RefOf(report)}
	result := &Attested{Badge{account, verdict, account == v.report.Publisher || account == v.report.Owner, attestation.Report}, []storage.Hash{}}
	mined := func(receipt *types.Receipt) { result.Transactions = append(result.Transactions, hashes(receipt)...) }

	c.progress("storing the report")
	store, err := c.payingStorage(ctx, w.send.registry, mined)
	if err == nil {
		_, err = store.Put(ctx, report)
	}
	if err != nil {
		return nil, unreachable(fmt.Errorf("storing the report: %w", err))
	}
	before, err := n.registry.Attestations(ctx, []onchain.Witness{{Manifest: v.ManifestHash, Attester: account}})
	if err != nil || before[0] == attestation {
		return result, unreachable(err)
	}
	c.progress("attesting to %s", v.ManifestHash)
	receipt, err := n.registry.Attest(ctx, w.send.registry, v.ManifestHash, attestation)
	if err != nil {
		return nil, unreachable(fmt.Errorf("attesting to %s: %w", v.Name, err))
	}
	mined(receipt)

	unlock, err := c.lockName(ctx, v.Name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return result, c.snapshots.Amend(v.Name, func(snap *snapshot.Snapshot) {
		if snap.Hash == v.ManifestHash && snap.Badges != nil {
			snap.Look = snapshot.Look{} // so that this home's guards ask again at once
		}
	})
}
