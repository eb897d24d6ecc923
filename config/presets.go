package config

import "strings"

const (
	ethereumID = 1
	sepoliaID  = 11155111
)

// presets hold what 0G publishes about its networks. None names a SkillRegistry,
// as none is deployed there, or an ENS endpoint, which is the user's choice of
// whom to trust.
var presets = map[string]Network{
	galileo: {
		ChainID:     16602,
		RPC:         "https://evmrpc-testnet.0g.ai",
		Indexer:     "https://indexer-storage-testnet-turbo.0g.ai",
		Flow:        "0x22E03a6A89B950F1c82ec5e74F8eCa321a105296",
		Explorer:    "https://chainscan-galileo.0g.ai",
		Coin:        "0G",
		ENSChainID:  sepoliaID,
		ENSExplorer: "https://sepolia.etherscan.io",
		ENSCoin:     "SepoliaETH",

		ComputeRouter:    "https://router-api-testnet.integratenetwork.work/v1",
		ComputeInference: "0xa79F4c8311FF93C06b8CfB403690cc987c93F91E",
	},
	mainnet: {
		ChainID:     16661,
		RPC:         "https://evmrpc.0g.ai",
		Indexer:     "https://indexer-storage-turbo.0g.ai",
		Flow:        "0x62D4144dB0F0a6fBBaeb6296c785C71B3D57C526",
		Explorer:    "https://chainscan.0g.ai",
		Coin:        "0G",
		ENSChainID:  ethereumID,
		ENSExplorer: "https://etherscan.io",
		ENSCoin:     "ETH",

		ComputeRouter:    "https://router-api.0g.ai/v1",
		ComputeInference: "0x47340d900bdFec2BD393c626E12ea0656F938d84",
	},
}

// presetAt names the preset whose endpoint this is, if any.
func presetAt(rpc string) string {
	for name, preset := range presets {
		if strings.EqualFold(strings.TrimRight(rpc, "/"), preset.RPC) {
			return name
		}
	}
	return ""
}
