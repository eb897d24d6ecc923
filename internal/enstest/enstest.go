//go:build anvil

// Package enstest runs tests against ENS's own contracts, and against ethers. It needs
// scripts/install-tools to have run.
package enstest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/anviltest"
	"github.com/clawguard/clawguard/internal/onchain"
)

// Deploy deploys ENS's own ENSRegistry and PublicResolver, as their
// npm packages have them, gives the sender parent, and returns the registry.
func Deploy(t testing.TB, sender *chain.Sender, parent string) common.Address {
	t.Helper()
	registry, _, err := onchain.DeployENS(t.Context(), sender, parent, bytecode(t, "ENSRegistry"), bytecode(t, "PublicResolver"))
	require.NoError(t, err)
	return registry
}

func bytecode(t testing.TB, contract string) []byte {
	t.Helper()
	text, err := os.ReadFile(tool("node_modules/.ens/" + contract + ".json"))
	require.NoError(t, err, "run scripts/install-tools")
	var artifact struct{ Bytecode hexutil.Bytes }
	require.NoError(t, json.Unmarshal(text, &artifact))
	return artifact.Bytecode
}

// CopyCode puts a contract's code, without its storage, at another address, such
// as one of ENS's own.
func CopyCode(t testing.TB, node *anviltest.Node, from, to common.Address) {
	t.Helper()
	connection, err := rpc.DialContext(t.Context(), node.URL)
	require.NoError(t, err)
	defer connection.Close()
	var code hexutil.Bytes
	require.NoError(t, connection.CallContext(t.Context(), &code, "eth_getCode", from, "latest"))
	require.NoError(t, connection.CallContext(t.Context(), nil, "anvil_setCode", to, code))
}

// EthersTexts reads a name's text records with ethers, in Node.js. A record that
// is not set is empty.
func EthersTexts(t testing.TB, url string, ensRegistry common.Address, name string, keys ...string) map[string]string {
	t.Helper()
	args := append([]string{tool("ethers-texts.cjs"), url, ensRegistry.Hex(), name}, keys...)
	node := exec.CommandContext(t.Context(), "node", args...)
	var complaints strings.Builder
	node.Stderr = &complaints
	output, err := node.Output()
	require.NoError(t, err, complaints.String())
	var records map[string]string
	require.NoError(t, json.Unmarshal(output, &records))
	return records
}

// tool returns the path of a file under tools.
func tool(name string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "tools", name)
}
