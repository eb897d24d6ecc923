package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// The ENS text records of a published skill.
const (
	keyStorageKey   = "clawguard.storageKey"
	keyManifestHash = "clawguard.manifestHash"
	keyRegistry     = "clawguard.registryAddr"
	keyChainID      = "clawguard.chainId"
	keyPublisher    = "clawguard.publisher"
	keyVersion      = "clawguard.version"
	keyStatus       = "clawguard.status"
	keyDescription  = "description"
	keyURL          = "url"
)

var claimKeys = []string{keyStorageKey, keyManifestHash, keyRegistry, keyChainID, keyPublisher, keyVersion, keyStatus, keyDescription, keyURL}

// The values of clawguard.status, and of [Listing.Status].
const (
	StatusActive  = "ACTIVE"
	StatusRevoked = "REVOKED"
)

// claim is what a name's text records say. None of it has been checked.
type claim struct {
	chainID    uint64
	registry   common.Address
	entry      onchain.Entry
	version    uint32
	hash, root storage.Hash
	revoked    bool
	// original marks the records of the TypeScript ClawGuard, which name no chain, publisher or version.
	original         bool
	description, url string
	// inTeam is set for a team's skill, whose claim is read from the team's history.
	inTeam *team.Skill
}

// errNoClaim means that a name has none of ClawGuard's records.
var errNoClaim = errors.New("the name has no ClawGuard records")

// readClaim returns a name's records. With an error, the claim holds only what
// could be read.
func (n *view) readClaim(ctx context.Context, name string) (claim, error) {
	if n.Team != nil {
		return claimInTeam(n, name)
	}
	found, prefetched := n.texts[name]
	if !prefetched {
		found.Texts, found.Err = n.Names.Texts(ctx, name, claimKeys...)
	}
	texts, err := found.Texts, found.Err
	switch {
	case errors.Is(err, ens.ErrNoResolver):
		return claim{}, errNoClaim
	case err != nil:
		return claim{}, network.Unreachable(fmt.Errorf("reading the ENS records of %s: %w", name, err))
	}
	c := claim{entry: onchain.Entry{Name: name}, description: texts[keyDescription], url: texts[keyURL]}
	if texts[keyManifestHash]+texts[keyStorageKey]+texts[keyRegistry]+texts[keyStatus] == "" {
		return c, errNoClaim
	}
	c.original = texts[keyChainID]+texts[keyPublisher]+texts[keyVersion] == ""
	if c.original {
		texts = maps.Clone(texts)
		texts[keyChainID], texts[keyPublisher], texts[keyVersion] = strconv.FormatUint(n.ChainID, 10), texts[keyRegistry], "1"
	}
	for _, record := range []struct {
		key   string
		parse func(string) error
	}{
		{keyStatus, func(text string) error {
			c.revoked = text == StatusRevoked
			if !c.revoked && text != StatusActive {
				return errors.ErrUnsupported
			}
			return nil
		}},
		{keyChainID, func(text string) (err error) { c.chainID, err = strconv.ParseUint(text, 10, 64); return err }},
		{keyRegistry, func(text string) error { return c.registry.UnmarshalText([]byte(text)) }},
		{keyPublisher, func(text string) error { return c.entry.Publisher.UnmarshalText([]byte(text)) }},
		{keyVersion, func(text string) error {
			version, err := strconv.ParseUint(text, 10, 32)
			c.version = uint32(version)
			if version == 0 {
				return strconv.ErrRange
			}
			return err
		}},
		{keyManifestHash, func(text string) error { return c.hash.UnmarshalText([]byte(text)) }},
		{keyStorageKey, func(text string) error { return c.root.UnmarshalText([]byte(text)) }},
	} {
		if text := texts[record.key]; text == "" || record.parse(text) != nil {
			return c, snapshot.Refuse(ErrTampered, "the ENS record %s of %s is %.80q, which cannot be read; publishing again rewrites it", record.key, name, text)
		}
	}
	return c, nil
}

// texts are the records that make the claim.
func (c claim) texts() map[string]string {
	return map[string]string{
		keyStorageKey:   c.root.String(),
		keyManifestHash: c.hash.String(),
		keyRegistry:     c.registry.Hex(),
		keyChainID:      strconv.FormatUint(c.chainID, 10),
		keyPublisher:    c.entry.Publisher.Hex(),
		keyVersion:      strconv.FormatUint(uint64(c.version), 10),
		keyStatus:       StatusActive,
		keyDescription:  c.description,
		keyURL:          c.url,
	}
}

// names reports whether the claim is about this deployment.
func (c claim) names(n *view) bool {
	return c.inTeam != nil || !c.original && n.Registry != nil && c.registry == n.Address && c.chainID == n.ChainID && !n.TrustsOriginal(c.entry.Publisher)
}

// trusted reports whether the claim is about a registry that this home reads.
func (c claim) trusted(n *view) bool {
	return c.names(n) || c.original && n.TrustsOriginal(c.registry)
}

// revokesName reports whether ENS revokes every version, given the registry's
// record of the one that it points at. Where the registry has revoked that
// version alone, the status only repeats this.
func (c claim) revokesName(pointedAt onchain.Record) bool {
	return c.revoked && (!pointedAt.Revoked || pointedAt.Version <= pointedAt.RevokedThrough)
}

func lowerHex(address common.Address) string { return strings.ToLower(address.Hex()) }
