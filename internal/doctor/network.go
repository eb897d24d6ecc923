package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage"
)

// examination holds what the checks share.
type examination struct {
	*network.Conn
	// main and names examine the registry's endpoint and ENS's, once. Checks that
	// need one that failed are skipped, so that a fault is reported once.
	main, names func() endpointCheck
}

// endpointCheck is what was found at an endpoint. The client is nil unless it passed.
type endpointCheck struct {
	check  Check
	client *chain.Client
	id     uint64
}

const (
	needsChain = "the chain's endpoint"
	needsENS   = "the endpoint of ENS's chain"
)

// networkProbes lists the checks that apply to this network.
func (e *examination) networkProbes(ctx context.Context) (probes []probe) {
	network := e.Settings.Network
	if network.IsLocal() {
		if ready, err := e.Exists(); !ready && err == nil && e.Snapshots.Parent() == team.Parent { // a member may never need it
			return nil
		}
		return []probe{single(ctx, "chain", e.checkLocal)}
	}
	e.main = sync.OnceValue(func() endpointCheck { return e.examine(ctx, false) })
	e.names = e.main
	twoChains := network.NeedENS() != nil || network.ENSRPC != ""
	if twoChains {
		e.names = sync.OnceValue(func() endpointCheck { return e.examine(ctx, true) })
	}
	for _, p := range []struct {
		name    string
		applies bool
		check   func(context.Context) Check
	}{
		{"chain", true, func(context.Context) Check { return e.main().check }},
		{"ens-chain", twoChains, func(context.Context) Check { return e.names().check }},
		{"storage", true, e.checkStorage},
		{"flow", network.Indexer != "", e.checkFlow},
		{"registry", true, e.checkRegistry},
		{"ens", true, e.checkENS},
		{"key", true, e.checkKey},
		{"parent", true, e.checkParent},
		{"balance", true, func(ctx context.Context) Check { return e.checkBalance(ctx, e.main, network.Coin) }},
		{"ens-balance", twoChains, func(ctx context.Context) Check { return e.checkBalance(ctx, e.names, network.ENSCoin) }},
		{"audit-key", true, e.checkAuditKey},
	} {
		if p.applies {
			probes = append(probes, single(ctx, p.name, p.check))
		}
	}
	return probes
}

// examine dials an endpoint by itself, so that a fault of the other is not laid
// at its door. The connection ends with ctx.
func (e *examination) examine(ctx context.Context, forENS bool) endpointCheck {
	network := e.Settings.Network
	setting, url, id := "ZG_CHAIN_RPC (rpc)", network.RPC, network.ChainID
	if forENS {
		setting, url, id = network.ENSVariable+" (ens_rpc)", network.ENSRPC, network.ENSChainID
		if err := network.NeedENS(); err != nil {
			return endpointCheck{check: failed(err, "set "+setting)}
		}
	}
	client, err := chain.Dial(url, id, network.MaxHeadAge)
	if err != nil {
		return endpointCheck{check: failed(err, "correct "+setting)}
	}
	context.AfterFunc(ctx, client.Close)
	found := endpointCheck{client: client}
	number, at, err := found.client.Head(ctx)
	if err == nil {
		found.id, err = found.client.ID(ctx)
	}
	switch {
	case errors.Is(err, chain.ErrWrongChain):
		return endpointCheck{check: failed(err, "set "+setting+" to an endpoint of the right chain, or choose another --network")}
	case errors.Is(err, chain.ErrStale):
		return endpointCheck{check: failed(err, "correct this machine's clock, or set "+setting+" to an endpoint that keeps up")}
	case err != nil:
		return endpointCheck{check: failed(err, "check the connection, or set "+setting+" to another endpoint")}
	}
	if err := network.CheckServed(found.id); err != nil && !forENS {
		return endpointCheck{check: failed(err, "choose --network mainnet")}
	}
	found.check = passed("chain %d, block %d, %s old", found.id, number, max(0, time.Since(at)).Round(time.Second))
	return found
}

func (e *examination) checkStorage(ctx context.Context) Check {
	if e.main().client == nil {
		return skipped(needsChain)
	}
	store, err := e.CheckStorage(ctx)
	if err != nil {
		return failed(err, e.Backend().Fix)
	}
	if folder, ok := store.(storage.Folder); ok {
		return passed("the folder %s, which only a development chain may use", folder)
	}
	return passed("the storage servers answer")
}

func (e *examination) checkFlow(ctx context.Context) Check {
	if e.main().client == nil {
		return skipped(needsChain)
	}
	flow := common.HexToAddress(e.Settings.Network.Flow)
	if err := needCode(ctx, e.main().client, flow); err != nil {
		return failed(err, "set ZG_FLOW_CONTRACT (flow) to the address that 0G publishes for this chain")
	}
	return passed("a contract is at %s", flow)
}

func needCode(ctx context.Context, on *chain.Client, address common.Address) error {
	code, err := on.Code(ctx, address)
	if err == nil && len(code) == 0 {
		return fmt.Errorf("there is no contract at %s", address)
	}
	return err
}

// contracts needs the chain's id, from the settings or from its endpoint.
func (e *examination) contracts() (network.Addresses, error) {
	if id := e.Settings.Network.ChainID; id != 0 {
		return e.Addresses(id)
	}
	return e.Addresses(e.main().id)
}

func (e *examination) checkRegistry(ctx context.Context) Check {
	const fix = "set REGISTRY_ADDRESS (registry) to a SkillRegistry that you trust, or leave it unset and run `clawguard deploy`"
	main := e.main()
	if main.client == nil {
		return skipped(needsChain)
	}
	at, err := e.contracts()
	switch {
	case err != nil:
		return failed(err, fix)
	case at.Registry == common.Address{} && len(e.Settings.Network.OriginalRegistries) > 0:
		return limited("no SkillRegistry is known, so only skills that the original ClawGuard published can be read", fix)
	case at.Registry == common.Address{}:
		return failed(fmt.Errorf("no SkillRegistry is known on chain %d, and ClawGuard comes with none", main.id), fix)
	}
	_, err = onchain.NewRegistry(main.client, at.Registry).DeploymentID(ctx)
	if _, refused := errors.AsType[*chain.RevertError](err); refused {
		err = fmt.Errorf("the contract at %s is not a SkillRegistry; one of the original ClawGuard belongs in CLAWGUARD_ORIGINAL_REGISTRIES", at.Registry)
	}
	if err != nil {
		return failed(err, fix)
	}
	return passed("SkillRegistry at %s", at.Registry)
}

// reachENS returns a client of an ENS that exists, or else the check that says why there is none.
func (e *examination) reachENS(ctx context.Context) (*ens.Client, Check) {
	on := e.names().client
	if on == nil {
		return nil, skipped(needsENS)
	}
	if e.Settings.Network.ChainID == 0 && e.main().client == nil {
		return nil, skipped(needsChain)
	}
	at, err := e.contracts()
	if err == nil {
		err = needCode(ctx, on, at.ENSRegistry)
	}
	if err != nil {
		return nil, failed(err, "set "+e.Settings.Network.ENSVariable+" (ens_rpc) to a chain that has ENS, or correct CLAWGUARD_ENS_REGISTRY; on a development chain, run `clawguard deploy --dev-ens`")
	}
	return ens.New(on, at.ENSRegistry), passed("the ENS registry is at %s", at.ENSRegistry)
}

func (e *examination) checkENS(ctx context.Context) Check {
	names, check := e.reachENS(ctx)
	if names == nil {
		return check
	}
	if _, err := names.Texts(ctx, cmp.Or(e.Settings.Network.Parent, "eth"), "url"); err != nil && !errors.Is(err, ens.ErrNoResolver) {
		return failed(err, "correct CLAWGUARD_PARENT (parent) or CLAWGUARD_ENS_REGISTRY (ens_registry)")
	}
	return check
}

func (e *examination) checkKey(ctx context.Context) Check {
	keys := wallet.Publisher(e.Settings)
	address, err := keys.Address(ctx)
	switch {
	case errors.Is(err, wallet.ErrNoKey):
		return limited("there is no key, which stops publish, revoke and deploy", "run `clawguard key new` or `clawguard key import`, or set ZG_PRIVATE_KEY")
	case err != nil:
		return failed(err, "correct or remove "+keys.Source())
	}
	return passed("%s, from %s", address, keys.Source())
}

func (e *examination) checkParent(ctx context.Context) Check {
	parent := e.Settings.Network.Parent
	if parent == "" {
		return limited("there is no parent name, so each skill needs its full ENS name", "set CLAWGUARD_PARENT (parent) to the name that your skills are under")
	}
	address, err := e.PublisherAddress(ctx)
	if err != nil {
		return skipped("a key")
	}
	names, _ := e.reachENS(ctx)
	if names == nil {
		return skipped("ENS")
	}
	// What counts is whether a new name could be written below it.
	switch err := names.CheckControl(ctx, "new-skill."+parent, address); {
	case errors.Is(err, ens.ErrNotControlled), errors.Is(err, ens.ErrNoResolver):
		return limited(fmt.Sprintf("publish cannot add names under %s: %v", parent, err),
			"set CLAWGUARD_PARENT (parent) to a name that this key controls and that has a resolver, or give publish one with --ens")
	case err != nil:
		return failed(err, "try again, or correct CLAWGUARD_PARENT (parent)")
	}
	return passed("the key can publish under %s", parent)
}

func (e *examination) checkBalance(ctx context.Context, endpoint func() endpointCheck, coin string) Check {
	address, err := e.PublisherAddress(ctx)
	if err != nil {
		return skipped("a key")
	}
	return checkFunds(ctx, endpoint(), address, coin)
}

func (e *examination) checkAuditKey(ctx context.Context) Check {
	address, err := e.AuditOwner(ctx)
	switch {
	case err != nil:
		return failed(err, "correct or remove "+wallet.Audit(e.Settings).Source())
	case address == common.Address{}:
		return limited("there is no audit key, so violations are recorded here but not anchored", "run `clawguard key new --audit`, and fund its address")
	}
	return checkFunds(ctx, e.main(), address, e.Settings.Network.Coin)
}

func checkFunds(ctx context.Context, at endpointCheck, address common.Address, coin string) Check {
	if at.client == nil {
		return skipped("an endpoint of its chain")
	}
	balance, err := at.client.Balance(ctx, address)
	if err != nil {
		return failed(err, "try again, or use another endpoint")
	}
	if balance.Sign() == 0 {
		return failed(fmt.Errorf("%s holds no %s, so it can send nothing on chain %d", address, coin, at.id),
			"send "+coin+" to that address; a test network's faucet gives it free")
	}
	return passed("%s holds %s %s", address, chain.Coins(balance), coin)
}

// checkLocal leaves an unused local network unmade. Its keys and coins come with it.
func (e *examination) checkLocal(ctx context.Context) Check {
	ready, err := e.Exists()
	if err == nil && !ready {
		return passed("the embedded chain needs no set-up, and starts with the first publish")
	}
	var on *network.Contracts
	if err == nil {
		on, err = e.Connect(ctx, "")
	}
	if err == nil {
		_, err = on.Registry.DeploymentID(ctx)
	}
	if err != nil {
		return failed(err, "restore "+e.Settings.Home.Path("local")+" from a copy, or move it away to start afresh")
	}
	return passed("the embedded chain answers, with SkillRegistry at %s", on.Address)
}
