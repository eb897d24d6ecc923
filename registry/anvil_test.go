//go:build anvil

package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/enstest"
)

func TestFlowOnAnvil(t *testing.T) {
	for contracts, official := range map[string]bool{"our ENS": false, "ENS's own": true} {
		t.Run(contracts, func(t *testing.T) {
			net := devnet.StartAnvil(t, official)
			testFlow(t, net)

			published := net.NewHome(t, net.Keys[0]).MustPublish(t, "other", "---\ndescription: Reads quotes ✓\n---\n"+first)
			assert.Equal(t, map[string]string{
				"clawguard.manifestHash": published.ManifestHash.String(),
				"clawguard.storageKey":   published.StorageKey.String(),
				"clawguard.registryAddr": net.Registry.Hex(),
				"clawguard.status":       "ACTIVE",
				"description":            "Reads quotes ✓",
			}, enstest.EthersTexts(t, net.URL, net.ENSRegistry, published.Name,
				"clawguard.manifestHash", "clawguard.storageKey", "clawguard.registryAddr", "clawguard.status", "description"))
		})
	}
}
