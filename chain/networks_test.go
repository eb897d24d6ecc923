package chain_test

import (
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
)

// network is a fresh chain for one test.
type network struct {
	id       uint64
	location string // what connect takes
	rpc      *rpc.Client
	client   *chain.Client
	rich     *chain.Sender
}

// suite holds the tests that every chain must pass.
func suite(t *testing.T, start func(*testing.T) network) {
	for name, test := range map[string]func(*testing.T, network){
		"calls":                  testCalls,
		"try batch":              testTryBatch,
		"records":                testRecords,
		"estimates":              testEstimates,
		"revert reasons":         testRevertReasons,
		"mined failure":          testMinedFailure,
		"processes share a key":  testProcessesShareKey,
		"versions":               testVersions,
		"revocation":             testRevocation,
		"ownership":              testOwnership,
		"attestation":            testAttestation,
		"racing publishers":      testRacingPublishers,
		"registry gas":           testRegistryGas,
		"wrong registry address": testWrongRegistryAddress,
	} {
		t.Run(name, func(t *testing.T) { test(t, start(t)) })
	}
}

func TestOnLocal(t *testing.T) { suite(t, startLocal) }

func startLocal(t *testing.T) network {
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	n := open(t, local.ChainID, t.TempDir())
	n.rich = chain.NewSender(n.client, key, t.TempDir())
	return n
}

func open(t *testing.T, id uint64, location string) network {
	connection, err := connect(location)
	require.NoError(t, err)
	client := chain.NewClient(connection)
	t.Cleanup(client.Close)
	return network{id: id, location: location, rpc: connection, client: client}
}

// connect reaches a URL, or the embedded chain in a folder.
func connect(location string) (*rpc.Client, error) {
	if strings.HasPrefix(location, "http://") {
		return rpc.Dial(location)
	}
	embedded, err := local.Open(location)
	if err != nil {
		return nil, err
	}
	return embedded.RPC(), nil
}

// account returns the sender of a new, funded account that talks through c.
func (n network) account(t *testing.T, c *chain.Client) *chain.Sender {
	key, err := crypto.GenerateKey()
	require.NoError(t, err)
	s := chain.NewSender(c, key, t.TempDir())
	_, err = n.rich.Send(t.Context(), chain.Tx{To: new(s.Address()), Value: big.NewInt(params.Ether)})
	require.NoError(t, err)
	return s
}

// interceptor answers a request in the chain's place, or calls forward.
type interceptor func(forward func() (any, error)) (any, error)

func answer(result any) interceptor {
	return func(func() (any, error)) (any, error) { return result, nil }
}

// through returns a client that reaches the network by a loopback proxy.
func (n network) through(t *testing.T, interceptors map[string]interceptor) *chain.Client {
	return dial(t, listen(t, n.proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		if intercept, ok := interceptors[method]; ok {
			return intercept(forward)
		}
		return forward()
	})))
}

// fault is an interceptor of every method, which sees the parameters.
type fault func(method string, params []any, forward func() (any, error)) (any, error)

func honest(_ string, _ []any, forward func() (any, error)) (any, error) { return forward() }

// proxy serves the network over HTTP, with a fault.
func (n network) proxy(t *testing.T, intercept fault) http.HandlerFunc {
	serve := func(raw json.RawMessage) map[string]any {
		var request struct {
			ID     json.RawMessage
			Method string
			Params []any
		}
		assert.NoError(t, json.Unmarshal(raw, &request))
		forward := func() (any, error) {
			var result json.RawMessage
			err := n.rpc.Call(&result, request.Method, request.Params...)
			return result, err
		}
		result, err := intercept(request.Method, request.Params, forward)
		if err == nil {
			return map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result}
		}
		failure := map[string]any{"code": -32000, "message": err.Error()}
		if detailed, ok := errors.AsType[rpc.DataError](err); ok {
			failure["data"] = detailed.ErrorData()
		}
		return map[string]any{"jsonrpc": "2.0", "id": request.ID, "error": failure}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var batch []json.RawMessage
		if json.Unmarshal(body, &batch) != nil {
			_ = json.NewEncoder(w).Encode(serve(body))
			return
		}
		var replies []any
		for _, raw := range batch {
			replies = append(replies, serve(raw))
		}
		_ = json.NewEncoder(w).Encode(replies)
	}
}

func listen(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func dial(t *testing.T, url string) *chain.Client { return dialChecked(t, url, 0, 0) }

func dialChecked(t *testing.T, url string, id uint64, maxHeadAge time.Duration) *chain.Client {
	client, err := chain.Dial(url, id, maxHeadAge)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func requireRevert(t *testing.T, err error) *chain.RevertError {
	t.Helper()
	var revert *chain.RevertError
	require.ErrorAs(t, err, &revert)
	return revert
}
