package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clawguard/clawguard/config"
)

const (
	addressA = "0x00000000000000000000000000000000000000aa"
	addressB = "0x00000000000000000000000000000000000000bb"
)

func network(t *testing.T, file, name string, vars env) config.Network {
	t.Helper()
	settings, err := load(t, file, name, vars)
	require.NoError(t, err)
	settings.Network.StorageDir = "" // it is in the test's home
	return settings.Network
}

func TestPresetsHoldThePublishedConstants(t *testing.T) {
	assert.Equal(t, config.Network{
		Name: "galileo", Chosen: true, ChainID: 16602, RPC: "https://evmrpc-testnet.0g.ai", Indexer: "https://indexer-storage-testnet-turbo.0g.ai",
		Flow: "0x22E03a6A89B950F1c82ec5e74F8eCa321a105296", Explorer: "https://chainscan-galileo.0g.ai", Coin: "0G",
		ENSChainID: 11155111, ENSExplorer: "https://sepolia.etherscan.io", ENSCoin: "SepoliaETH", ENSVariable: "ETH_SEPOLIA_RPC",
		ComputeRouter: "https://router-api-testnet.integratenetwork.work/v1", ComputeInference: "0xa79F4c8311FF93C06b8CfB403690cc987c93F91E",
	}, network(t, "", "galileo", nil))
	assert.Equal(t, config.Network{
		Name: "mainnet", Chosen: true, ChainID: 16661, RPC: "https://evmrpc.0g.ai", Indexer: "https://indexer-storage-turbo.0g.ai",
		Flow: "0x62D4144dB0F0a6fBBaeb6296c785C71B3D57C526", Explorer: "https://chainscan.0g.ai", Coin: "0G",
		ENSChainID: 1, ENSExplorer: "https://etherscan.io", ENSCoin: "ETH", ENSVariable: "ETH_MAINNET_RPC",
		ComputeRouter: "https://router-api.0g.ai/v1", ComputeInference: "0x47340d900bdFec2BD393c626E12ea0656F938d84",
	}, network(t, "", "mainnet", nil))
}

func TestAPresetIsOverriddenFieldByField(t *testing.T) {
	want := network(t, "", "galileo", nil)
	want.RPC, want.Flow, want.Registry, want.MaxHeadAge, want.Explorer = "http://mine.example", addressB, addressA, time.Minute, "http://scan.example"
	file := "networks:\n  galileo:\n    rpc: http://mine.example\n    flow: " + addressA + "\n    registry: " + addressA +
		"\n    max_head_age: 1m\n    explorer: http://scan.example/\n"
	assert.Equal(t, want, network(t, file, "galileo", env{"ZG_FLOW_CONTRACT": addressB}))
}

func TestAPresetsEndpointSelectsIt(t *testing.T) {
	for rpc, name := range map[string]string{
		"https://evmrpc-testnet.0g.ai": "galileo", "https://EVMRPC-testnet.0g.ai/": "galileo", "https://evmrpc.0g.ai": "mainnet",
		"https://evmrpc.0g.ai.example": "custom",
	} {
		assert.Equal(t, name, network(t, "", "", env{"ZG_CHAIN_RPC": rpc}).Name, rpc)
	}
	_, err := load(t, "", "mainnet", env{"ZG_CHAIN_RPC": "https://evmrpc-testnet.0g.ai"})
	assert.ErrorContains(t, err, "is the endpoint of galileo")
}

func TestEachPresetHasItsOwnENSVariable(t *testing.T) {
	sepolia, ethereum := env{"ETH_SEPOLIA_RPC": "http://sepolia.example"}, env{"ETH_MAINNET_RPC": "http://ethereum.example"}
	assert.NoError(t, network(t, "", "galileo", sepolia).NeedENS())
	assert.NoError(t, network(t, "", "mainnet", ethereum).NeedENS())
	assert.NoError(t, network(t, team, "", nil).NeedENS())
	assert.ErrorContains(t, network(t, "", "galileo", ethereum).NeedENS(), "set ETH_SEPOLIA_RPC")
	assert.ErrorContains(t, network(t, "", "mainnet", sepolia).NeedENS(), "set ETH_MAINNET_RPC")
	assert.Empty(t, network(t, team+"    chain_id: 16661\n", "", sepolia).ENSRPC)
}

func TestNoDefaultParentWhereAStrangerCouldOwnIt(t *testing.T) {
	for _, public := range []string{"chain_id: 16661", "chain_id: 16602", "ens_chain_id: 1", "ens_chain_id: 11155111"} {
		assert.Empty(t, network(t, team+"    "+public+"\n", "", nil).Parent, public)
	}
	assert.Equal(t, "skills.clawhub.eth", network(t, "", "", nil).Parent)
	assert.Equal(t, "mine.eth", network(t, "", "mainnet", env{"CLAWGUARD_PARENT": "mine.eth"}).Parent)
}

func TestOriginalRegistries(t *testing.T) {
	listed := network(t, team+"    original_registries: ["+addressB+", "+addressA+"]\n", "", nil)
	set := network(t, team, "", env{"CLAWGUARD_ORIGINAL_REGISTRIES": strings.ToUpper(addressA) + ", " + addressB + " " + addressA})
	assert.Equal(t, []string{addressA, addressB}, listed.OriginalRegistries)
	assert.Equal(t, listed.Fingerprint(), set.Fingerprint())
	assert.NotEqual(t, listed.Fingerprint(), network(t, team, "", nil).Fingerprint())
}

func TestBadNetworksNameTheCauseAndNoValue(t *testing.T) {
	for want, vars := range map[string]env{
		"set ZG_FLOW_CONTRACT":          {"ZG_INDEXER_RPC": "http://indexer.example/SECRET"},
		"ZG_FLOW_CONTRACT (flow) must":  {"ZG_FLOW_CONTRACT": "SECRET"},
		"CLAWGUARD_ORIGINAL_REGISTRIES": {"CLAWGUARD_ORIGINAL_REGISTRIES": addressA + ",SECRET"},
		"ETH_MAINNET_RPC (ens_rpc)":     {"CLAWGUARD_NETWORK": "mainnet", "ETH_MAINNET_RPC": "wss://ethereum.example/SECRET"},
		"a URL belongs in":              {"CLAWGUARD_NETWORK": "http://chain.example/SECRET"},
	} {
		_, err := load(t, team, "", vars)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, strings.ToUpper(err.Error()), "SECRET")
	}
}

func loadEnvFile(t *testing.T, text string, vars env) (*config.Settings, error) {
	path := filepath.Join(t.TempDir(), ".env")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(config.Options{Home: t.TempDir(), EnvFile: path, Getenv: func(name string) string { return vars[name] }})
}

func TestEnvFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "ZG_CHAIN_RPC=http://chain.example/?a=b\nCLAWGUARD_PASSPHRASE=pa$SWORD\nCLAWGUARD_PARENT=file.eth\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"# chain\n\nexport ZG_CHAIN_RPC = \"http://chain.example/?a=b\" # ours\nREGISTRY_ADDRESS= # later\n  CLAWGUARD_PASSPHRASE='pa$SWORD'",
	} {
		settings, err := loadEnvFile(t, text, env{"CLAWGUARD_PARENT": "real.eth"})
		require.NoError(t, err, "%q", text)
		assert.Equal(t, []string{"http://chain.example/?a=b", "pa$SWORD", "real.eth"},
			[]string{settings.Network.RPC, settings.Passphrase, settings.Network.Parent}, "%q", text)
	}
}

func TestABadEnvFileNamesTheLineAndNoValue(t *testing.T) {
	for _, line := range []string{"SECRET", "A=\"SECRET", "A SECRET=1", `A="\SECRET"`} {
		_, err := loadEnvFile(t, "B=1\n"+line+"\n", nil)
		require.ErrorContains(t, err, ".env:2: ", line)
		assert.NotContains(t, err.Error(), "SECRET")
	}
	_, err := loadEnvFile(t, strings.Repeat("A=1\n", (1<<20)/4+1), nil)
	require.ErrorContains(t, err, "larger than 1 MiB")
	_, err = config.Load(config.Options{EnvFile: filepath.Join(t.TempDir(), "absent")})
	assert.ErrorIs(t, err, os.ErrNotExist)
}
