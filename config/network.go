package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Local names the network that is embedded in the home folder.
const Local = "local"

const (
	galileo = "galileo" // 0G's test network, with ENS on Sepolia
	mainnet = "mainnet" // 0G's main network, with ENS on Ethereum
	team    = "team"    // the hub of the team that the home has joined
	custom  = "custom"  // the network that ZG_CHAIN_RPC selects, unless that is a preset's

	mainnetENSVariable = "ETH_MAINNET_RPC"
	defaultParent      = "skills.clawhub.eth"
	defaultCoin        = "ETH"
)

// Network says where skills are published. An empty address is taken from what
// `clawguard deploy` remembered for the chain.
type Network struct {
	Name string `yaml:"-"`
	// Chosen says that a flag or a variable named it. Otherwise, in a home that has joined a team, a bare id means the team's skill.
	Chosen bool `yaml:"-"`
	// ChainID, unless zero, is the id that the RPC endpoint must have.
	ChainID  uint64 `yaml:"chain_id"`
	RPC      string `yaml:"rpc"`
	Registry string `yaml:"registry"`
	// OriginalRegistries are the registries of the TypeScript ClawGuard that the
	// operator trusts. They are only read. The list is sorted, and in lower case.
	OriginalRegistries []string `yaml:"original_registries"`
	// ENSChainID, unless zero, is the id of the chain that holds ENS.
	ENSChainID uint64 `yaml:"ens_chain_id"`
	// ENSRPC is the endpoint of the chain that holds ENS, if that is another.
	// Call [Network.NeedENS] before taking an empty one to mean the same chain.
	ENSRPC      string `yaml:"ens_rpc"`
	ENSRegistry string `yaml:"ens_registry"`
	// Parent is the ENS name under which a bare skill id lives. Where a stranger
	// could own the default, there is none.
	Parent  string `yaml:"parent"`
	Indexer string `yaml:"indexer"`
	// Flow is the one contract that is paid for storage. It is set if Indexer is.
	Flow string `yaml:"flow"`
	// ComputeRouter is the base URL of 0G Compute's router.
	ComputeRouter string `yaml:"compute_router"`
	// ComputeInference is the contract that lists 0G Compute's providers.
	ComputeInference string `yaml:"compute_inference"`
	// StorageDir is the folder that serves a development chain as storage.
	StorageDir string `yaml:"storage_dir"`
	// StorageS3 is the URL of an S3 bucket, which takes the place of any other storage.
	StorageS3 string `yaml:"storage_s3"`
	// Explorer and ENSExplorer, unless empty, are the base URLs of the two chains'
	// block explorers, with no final slash.
	Explorer    string `yaml:"explorer"`
	ENSExplorer string `yaml:"ens_explorer"`
	// Coin and ENSCoin are the symbols of the two chains' coins.
	Coin    string `yaml:"coin"`
	ENSCoin string `yaml:"ens_coin"`
	// MaxHeadAge is how old an endpoint's newest block may be. Zero leaves that
	// to the chain package, which has a limit for every public chain.
	MaxHeadAge time.Duration `yaml:"max_head_age"`
	// ENSVariable names the environment variable that sets ENSRPC.
	ENSVariable string `yaml:"-"`
	// PrivateKey is ZG_PRIVATE_KEY, which signs on every network but the local one.
	PrivateKey string `yaml:"-"`
	// AuditKey is CLAWGUARD_AUDIT_KEY, which anchors the audit log on the same networks.
	AuditKey string `yaml:"-"`

	isTeam bool
}

// IsTeam reports whether n is a team's hub, as from [Settings.OnTeam].
func (n Network) IsTeam() bool { return n.isTeam }

// IsLocal reports whether n is the embedded network.
func (n Network) IsLocal() bool { return n.Name == Local }

// Fingerprint differs between networks that could give different answers for
// one name. It reveals no part of a URL.
func (n Network) Fingerprint() string {
	if n.isTeam {
		return team
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %d %q", n.RPC, n.Registry, n.ENSRPC, n.ENSRegistry, n.ChainID, n.ENSChainID, n.OriginalRegistries))
	return hex.EncodeToString(sum[:8])
}

func (n Network) hasPublicNames() bool {
	return n.ENSChainID == ethereumID || n.ENSChainID == sepoliaID || n.ChainID == presets[mainnet].ChainID || n.ChainID == presets[galileo].ChainID
}

// CheckServed refuses an endpoint that proves to be mainnet's where the settings
// did not say so, as they would take its names from Sepolia.
func (n Network) CheckServed(chainID uint64) error {
	if chainID != presets[mainnet].ChainID || n.ENSVariable == mainnetENSVariable {
		return nil
	}
	return fmt.Errorf("the endpoint of network %s serves 0G's mainnet (chain %d), whose names are on Ethereum; use it with --network mainnet, or set its chain_id in config.yaml", n.Name, chainID)
}

// NeedENS returns an error if ENS is on another chain, whose endpoint is not set.
func (n Network) NeedENS() error {
	if n.ENSRPC != "" || n.ENSChainID == 0 || n.ENSChainID == n.ChainID {
		return nil
	}
	chain := cmp.Or(map[uint64]string{ethereumID: "Ethereum", sepoliaID: "Sepolia"}[n.ENSChainID], fmt.Sprint("chain ", n.ENSChainID))
	return fmt.Errorf("network %s has its ENS names on %s, and no endpoint for it; set %s, or networks.%s.ens_rpc in config.yaml, to a provider that you trust",
		n.Name, chain, n.ENSVariable, n.Name)
}

func (f file) networkNames() []string {
	known := slices.AppendSeq(slices.AppendSeq([]string{Local}, maps.Keys(presets)), maps.Keys(f.Networks))
	slices.Sort(known)
	return slices.Compact(known)
}

func chooseNetwork(opts Options, saved file, home Home) (Network, error) {
	env := func(name string) string { return strings.TrimSpace(opts.Getenv(name)) }
	name := cmp.Or(opts.Network, env("CLAWGUARD_NETWORK"))
	if rpc := env("ZG_CHAIN_RPC"); rpc != "" && opts.Network == "" && (name == "" || name == Local) {
		name = cmp.Or(presetAt(rpc), custom)
	}
	if _, defined := saved.Networks[team]; name == team && !defined { // a team's skills are found by their names, whatever the network
		name = ""
	}
	chosen := name != ""
	name = cmp.Or(name, saved.Network, Local)

	network, defined := saved.Networks[name]
	preset, builtIn := presets[name]
	switch {
	case name == Local && defined:
		return Network{}, fmt.Errorf("%s: the network %q is built in; give yours another name", home.ConfigFile(), Local)
	case !defined && (strings.ContainsAny(name, ":/") || len(name) >= 64):
		return Network{}, errors.New("a network is chosen by its name, such as galileo; a URL belongs in ZG_CHAIN_RPC")
	case !defined && !builtIn && name != custom && name != Local:
		return Network{}, fmt.Errorf("no network is called %q; use %s, set ZG_CHAIN_RPC, or define it in %s",
			name, strings.Join(saved.networkNames(), " or "), home.ConfigFile())
	}

	network.Name, network.Chosen = name, chosen
	network.PrivateKey, network.AuditKey = env("ZG_PRIVATE_KEY"), env("CLAWGUARD_AUDIT_KEY")
	if network.IsLocal() {
		env = func(string) string { return "" }
	}
	if err := network.complete(env, preset, home); err != nil {
		return Network{}, fmt.Errorf("network %s: %w", name, err)
	}
	return network, nil
}

// complete puts the variables over what config.yaml said, and the preset and the
// defaults under it. Its errors never repeat a value: a URL may hold a token, and a
// key may have been pasted where an address belongs.
func (n *Network) complete(env func(string) string, preset Network, home Home) error {
	n.ChainID = cmp.Or(n.ChainID, preset.ChainID)
	n.ENSChainID = cmp.Or(n.ENSChainID, preset.ENSChainID)
	n.Coin = cmp.Or(n.Coin, preset.Coin, defaultCoin)
	n.ENSCoin = cmp.Or(n.ENSCoin, preset.ENSCoin, defaultCoin)
	n.Parent = cmp.Or(env("CLAWGUARD_PARENT"), n.Parent)
	if n.Parent == "" && !n.hasPublicNames() {
		n.Parent = defaultParent
	}
	// Mainnet has its own variable, so that a Sepolia endpoint left in a shell never decides a name there.
	n.ENSVariable = "ETH_SEPOLIA_RPC"
	if n.Name == mainnet || n.ChainID == presets[mainnet].ChainID || n.ENSChainID == ethereumID {
		n.ENSVariable = mainnetENSVariable
	}
	n.Explorer, n.ENSExplorer = strings.TrimRight(n.Explorer, "/"), strings.TrimRight(n.ENSExplorer, "/")

	const aURL, anAddress, aPath = "an http or https URL", "0x and 40 hex digits", "an absolute path"
	valid := map[string]func(string) bool{aURL: isURL, anAddress: isAddress, aPath: filepath.IsAbs}
	for _, setting := range []struct {
		value                         *string
		variable, key, fallback, want string
	}{
		{&n.RPC, "ZG_CHAIN_RPC", "rpc", preset.RPC, aURL},
		{&n.ENSRPC, n.ENSVariable, "ens_rpc", "", aURL},
		{&n.Indexer, "ZG_INDEXER_RPC", "indexer", preset.Indexer, aURL},
		{&n.Explorer, "", "explorer", preset.Explorer, aURL},
		{&n.ENSExplorer, "", "ens_explorer", preset.ENSExplorer, aURL},
		{&n.Registry, "REGISTRY_ADDRESS", "registry", "", anAddress},
		{&n.ENSRegistry, "CLAWGUARD_ENS_REGISTRY", "ens_registry", "", anAddress},
		{&n.Flow, "ZG_FLOW_CONTRACT", "flow", preset.Flow, anAddress},
		{&n.ComputeRouter, "ZG_COMPUTE_ROUTER", "compute_router", preset.ComputeRouter, aURL},
		{&n.ComputeInference, "ZG_COMPUTE_INFERENCE", "compute_inference", preset.ComputeInference, anAddress},
		{&n.StorageDir, "CLAWGUARD_STORAGE_DIR", "storage_dir", home.Path("storage"), aPath},
		{&n.StorageS3, "CLAWGUARD_STORAGE_S3", "storage_s3", "", aURL},
	} {
		name, given := setting.key, ""
		if setting.variable != "" {
			name, given = setting.variable+" ("+setting.key+")", env(setting.variable)
		}
		*setting.value = cmp.Or(given, *setting.value, setting.fallback)
		if *setting.value != "" && !valid[setting.want](*setting.value) {
			return fmt.Errorf("%s must be %s", name, setting.want)
		}
	}
	originals := strings.ToLower(cmp.Or(env("CLAWGUARD_ORIGINAL_REGISTRIES"), strings.Join(n.OriginalRegistries, ",")))
	n.OriginalRegistries = slices.Compact(slices.Sorted(strings.FieldsFuncSeq(originals, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })))

	switch other := presetAt(n.RPC); {
	case n.RPC == "" && !n.IsLocal():
		return fmt.Errorf("it has no endpoint; set ZG_CHAIN_RPC, or networks.%s.rpc in config.yaml", n.Name)
	case other != "" && n.ChainID != 0 && n.ChainID != presets[other].ChainID:
		return fmt.Errorf("ZG_CHAIN_RPC (rpc) is the endpoint of %s; unset it, or use --network %s", other, other)
	case n.Indexer != "" && n.Flow == "":
		return errors.New("an indexer needs the address of the Flow contract, which is paid for storage; set ZG_FLOW_CONTRACT (flow), or use --network galileo or mainnet")
	case slices.ContainsFunc(n.OriginalRegistries, func(text string) bool { return !isAddress(text) }):
		return errors.New("each of CLAWGUARD_ORIGINAL_REGISTRIES (original_registries) must be " + anAddress)
	case n.MaxHeadAge < 0:
		return errors.New("max_head_age must be a length of time, such as 5m")
	}
	return nil
}

func isURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func isAddress(text string) bool {
	digits, prefixed := strings.CutPrefix(text, "0x")
	raw, err := hex.DecodeString(digits)
	return prefixed && err == nil && len(raw) == 20
}

// PublicConfig returns a config.yaml that selects n, for someone else's home. It
// leaves out every URL, since one may hold a token.
func (n Network) PublicConfig() []byte {
	public := map[string]any{"version": fileVersion, "network": n.Name}
	if !n.IsLocal() {
		public["networks"] = map[string]any{n.Name: map[string]any{"chain_id": n.ChainID, "registry": n.Registry}}
	}
	text, _ := yaml.Marshal(public) // text and integers always encode
	return text
}
