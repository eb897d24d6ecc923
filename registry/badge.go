package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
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
	// Member is the attester's name, in a team.
	Member  string `json:"member,omitempty"`
	Verdict string `json:"verdict"`
	// Own marks a badge from the skill's publisher or owner.
	Own    bool        `json:"own"`
	Report storage.Ref `json:"report"`
	// Transactions is set only by [Client.Attest]. It is empty if the key had said the same before.
	Transactions []storage.Hash `json:"transactions,omitzero"`
}

func (l Listing) badge(attester common.Address, a onchain.Attestation) Badge {
	return Badge{Attester: attester, Verdict: verdictOf(a), Own: attester == l.Publisher || attester == l.Owner, Report: a.Report}
}

// Badges fills in who attests to each listed version. Where a version has too many
// attesters, it fills in the first, and says so in its error.
func (c *Client) Badges(ctx context.Context, listings ...*Listing) error {
	return byNetwork(c, listings, func(l *Listing) string { return l.Name }, func(on *Client, listings []*Listing, _ []int) error {
		return on.readBadges(ctx, listings)
	})
}

func (c *Client) readBadges(ctx context.Context, listings []*Listing) error {
	byHash := map[storage.Hash][]*Listing{}
	for _, listing := range listings {
		listing.Badges = []Badge{}
		byHash[listing.ManifestHash] = append(byHash[listing.ManifestHash], listing)
	}
	n, err := newView(c.Conn.Locate(ctx, listings[0].Name))
	if err == nil && n.Team != nil {
		for _, listing := range listings {
			listing.Badges = badgesInTeam(n.Team, *listing)
		}
	}
	if err != nil || n.Registry == nil {
		return err
	}
	witnesses, leftOut := n.Registry.Witnesses(ctx, slices.Collect(maps.Keys(byHash)))
	if leftOut != nil && !errors.Is(leftOut, onchain.ErrTooManyAttesters) {
		return network.Unreachable(fmt.Errorf("listing badges: %w", leftOut))
	}
	attestations, err := n.Registry.Attestations(ctx, witnesses)
	if err != nil {
		return network.Unreachable(fmt.Errorf("reading badges: %w", err))
	}
	for i, w := range witnesses {
		for _, listing := range byHash[w.Manifest] {
			if badge := listing.badge(w.Attester, attestations[i]); badge.Verdict != "" {
				listing.Badges = append(listing.Badges, badge)
			}
		}
	}
	return leftOut
}

// askVerifiers returns what the given accounts say of a manifest, and those
// that this home's guards have asked about before.
func (c *Client) askVerifiers(ctx context.Context, n *view, ref snapshot.Ref, hash storage.Hash, verifiers []string) (map[string]string, error) {
	last, _ := c.snapshots.Read(ref) // there may be none
	verifiers = slices.AppendSeq(slices.Clone(verifiers), maps.Keys(last.Badges))
	if len(verifiers) == 0 {
		return nil, nil
	}
	witnesses, said := make([]onchain.Witness, len(verifiers)), map[string]string{}
	for i, verifier := range verifiers {
		witnesses[i], said[verifier] = onchain.Witness{Manifest: hash, Attester: common.HexToAddress(verifier)}, ""
	}
	if n.Team != nil {
		for _, badge := range badgesInTeam(n.Team, Listing{ManifestHash: hash}) {
			if i := slices.Index(witnesses, onchain.Witness{Manifest: hash, Attester: badge.Attester}); i >= 0 {
				said[verifiers[i]] = badge.Verdict
			}
		}
	}
	if n.Registry == nil {
		return said, nil
	}
	attestations, err := n.Registry.Attestations(ctx, witnesses)
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("reading the badges of %s: %w", ref, err))
	}
	for i, verifier := range verifiers {
		said[verifier] = verdictOf(attestations[i])
	}
	return said, nil
}

// Attest stores a report on a version's files, and records the key's verdict
// against its manifest's hash.
func (c *Client) Attest(ctx context.Context, v Listing, verdict string, report []byte) (*Badge, error) {
	code := slices.Index(verdicts, verdict)
	if code <= 0 {
		return nil, fmt.Errorf("%q is not a verdict", verdict)
	}
	if c = c.For(v.Name); c == c.team {
		return c.attestInTeam(ctx, v, onchain.Attestation{Verdict: uint8(code), Report: storage.RefOf(report)}, report)
	}
	n, err := newView(c.Conn.Connect(ctx, v.Name))
	if err != nil {
		return nil, err
	}
	w, err := c.startWriting(ctx, n, v.Name)
	if err != nil {
		return nil, err
	}
	defer w.unlock()
	account, attestation := w.send.Main.Address(), onchain.Attestation{Verdict: uint8(code), Report: storage.RefOf(report)}
	result := new(v.badge(account, attestation))

	c.Conn.Progressf("storing the report")
	if result.Transactions, err = c.Conn.Upload(ctx, w.send.Main, report); err != nil {
		return nil, network.Unreachable(fmt.Errorf("storing the report: %w", err))
	}
	before, err := n.Registry.Attestations(ctx, []onchain.Witness{{Manifest: v.ManifestHash, Attester: account}})
	if err != nil || before[0] == attestation {
		return result, network.Unreachable(err)
	}
	c.Conn.Progressf("attesting to %s", v.ManifestHash)
	receipt, err := n.Registry.Attest(ctx, w.send.Main, v.ManifestHash, attestation)
	if err != nil {
		return nil, network.Unreachable(fmt.Errorf("attesting to %s: %w", v.Name, err))
	}
	result.Transactions = append(result.Transactions, network.Hashes(receipt)...)

	unlock, err := c.snapshots.Lock(ctx, v.Name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return result, c.snapshots.Amend(v.Name, func(snap *snapshot.Snapshot) {
		if snap.Hash == v.ManifestHash && snap.Badges != nil {
			snap.Asked = snapshot.Moment{} // so that this home's guards ask again at once
		}
	})
}
