//go:build anvil

package zgtest

import (
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// price is what the market of [DeployFlow] asks for a sector, in wei. It is the
// price in 0G's own deployment settings.
const price = 30733644962

// DeployFlow deploys 0G's own FixedPriceFlow and market, as its npm package has
// them, and returns the Flow. The last of the node's keys pays for four
// transactions.
func DeployFlow(t testing.TB, node *anviltest.Node) common.Address {
	t.Helper()
	connection, err := rpc.DialContext(t.Context(), node.URL)
	require.NoError(t, err)
	client := chain.NewClient(connection)
	defer client.Close()
	key, err := wallet.ParseKey(node.Keys[len(node.Keys)-1])
	require.NoError(t, err)
	sender := chain.NewSender(client, key, t.TempDir())
	number := func(n int64) []byte { return common.BigToHash(big.NewInt(n)).Bytes() }
	address := func(a common.Address) []byte { return common.LeftPadBytes(a[:], 32) }

	// The market passes fees to a reward contract; this one takes any call.
	reward := common.HexToAddress("0x000000000000000000000000000000000000fee5")
	require.NoError(t, connection.CallContext(t.Context(), nil, "anvil_setCode", reward, "0x00"))
	flow, _, err := sender.Deploy(t.Context(), append(bytecode(t, "flow", "FixedPriceFlow"), number(0)...))
	require.NoError(t, err)
	market, _, err := sender.Deploy(t.Context(), bytecode(t, "market", "FixedPrice"))
	require.NoError(t, err)
	for _, tx := range []chain.Tx{
		{To: &market, Data: slices.Concat(wire.Selector("initialize(uint256,address,address)"), number(price), address(flow), address(reward))},
		{To: &flow, Data: slices.Concat(wire.Selector("initialize(address,uint256)"), address(market), number(1_000_000))},
	} {
		_, err := sender.Send(t.Context(), tx)
		require.NoError(t, err)
	}
	return flow
}

func bytecode(t testing.TB, folder, contract string) []byte {
	t.Helper()
	source, err := os.ReadFile(tool("node_modules/@0gfoundation/0g-ts-sdk/lib.commonjs/contracts/" + folder + "/factories/" + contract + "__factory.js"))
	require.NoError(t, err, "run scripts/install-tools")
	match := regexp.MustCompile(`_bytecode = "(0x[0-9a-f]+)"`).FindSubmatch(source)
	require.NotNil(t, match, "the SDK has no bytecode for %s", contract)
	return common.FromHex(string(match[1]))
}

// tool returns the path of a file under tools.
func tool(name string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "..", "tools", name)
}
