package registry_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

func TestAFloodOfBadgesHidesNoOtherSkills(t *testing.T) {
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	const text = "## Allowed Tools\n- quote.get\n"
	flooded, quiet := author.MustPublish(t, "flooded", text), author.MustPublish(t, "quiet", text)
	attest := func(key int, manifest storage.Hash) {
		account := net.Account(t, fmt.Sprintf("%064x", key))
		_, err := account.Registry.Attest(t.Context(), account.Sender, manifest, onchain.Attestation{Verdict: 1, Report: storage.RefOf([]byte("report"))})
		require.NoError(t, err)
	}
	for i := range 101 {
		attest(i+1, flooded.ManifestHash)
	}
	attest(1, quiet.ManifestHash)

	require.ErrorContains(t, author.Badges(t.Context(), &flooded.Listing, &quiet.Listing), "only the first 100 accounts")
	assert.Len(t, flooded.Badges, 100)
	assert.Len(t, quiet.Badges, 1)
}
