package chain_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

// caps is an endpoint that limits searches for logs. Its chain seems to have head
// blocks, of which the real ones start at offset.
type caps struct {
	offset, head, blocks uint64
	results              int
}

func (c caps) dial(t *testing.T, n network, searches *atomic.Int64) *chain.Client {
	return dial(t, listen(t, n.proxy(t, func(method string, params []any, forward func() (any, error)) (any, error) {
		if method == "eth_getBlockByNumber" && params[0] == "latest" {
			return edited(forward, map[string]any{"number": hexutil.Uint64(c.head)})
		} else if method != "eth_getLogs" {
			return forward()
		}
		searches.Add(1)
		filter := params[0].(map[string]any)
		from := hexutil.MustDecodeUint64(filter["fromBlock"].(string))
		to, notNumber := hexutil.DecodeUint64(filter["toBlock"].(string))
		if notNumber != nil {
			to = c.head
		}
		for _, topic := range filter["topics"].([]any) {
			if alternatives, _ := topic.([]any); len(alternatives) > 32 {
				return nil, errors.New("too many topics")
			}
		}
		if to-from >= c.blocks {
			return nil, errors.New("the block range is too wide")
		}
		filter["fromBlock"], filter["toBlock"] = hexutil.Uint64(from-min(from, c.offset)), hexutil.Uint64(to-min(to, c.offset))
		result, err := forward()
		var logs []any
		assert.NoError(t, json.Unmarshal(result.(json.RawMessage), &logs))
		if len(logs) > c.results {
			return nil, fmt.Errorf("query returned more than %d results", c.results)
		}
		return result, err
	})))
}

func register(t *testing.T, n network, address common.Address) (entries []onchain.Entry) {
	for i := range 5 {
		entries = append(entries, onchain.Entry{Publisher: n.rich.Address(), Name: fmt.Sprint(i, skillName)})
		_, err := onchain.NewRegistry(n.client, address).Publish(t.Context(), n.rich, entries[i], 1, refA)
		require.NoError(t, err)
	}
	return entries
}

func TestAScanCopesWithCaps(t *testing.T) {
	n := startLocal(t)
	address := deployReleased(t, n, storage.Hash{})
	want := register(t, n, address)
	var searches atomic.Int64
	for _, c := range []caps{{0, 6, 1, 99}, {0, 1000, 100, 99}, {0, 600, 2, 99}, {0, 40e6, 1e9, 2}} {
		registry := onchain.NewRegistry(c.dial(t, n, &searches), address)
		got, err := registry.Entries(t.Context())
		require.NoError(t, err, c)
		require.Equal(t, want, got, c)
	}
	publishers, err := onchain.NewRegistry(caps{0, 6, 2, 99}.dial(t, n, &searches), address).Publishers(t.Context(), want[3].Name)
	require.NoError(t, err)
	require.Equal(t, []common.Address{n.rich.Address()}, publishers)

	for words, c := range map[string]caps{"too wide": {0, 40e6, 1000, 99}, "more than 0 resu": {0, 6, 99, 0}} {
		searches.Store(0)
		got, err := onchain.NewRegistry(c.dial(t, n, &searches), address).Entries(t.Context())
		require.ErrorIs(t, err, chain.ErrLogsRefused)
		require.NotErrorIs(t, err, chain.ErrUnreachable)
		require.ErrorContains(t, err, words)
		require.Nil(t, got)
		require.Less(t, searches.Load(), int64(16))
	}
}

func TestAScanStartsWhereTheRegistryWasDeployed(t *testing.T) {
	n := startLocal(t)
	var searches atomic.Int64
	address, _, err := onchain.DeployRegistry(t.Context(), n.account(t, caps{head: 40e6}.dial(t, n, &searches)))
	require.NoError(t, err)
	id, err := onchain.NewRegistry(n.client, address).DeploymentID(t.Context())
	require.NoError(t, err)
	address = deployReleased(t, n, id)
	want := register(t, n, address)
	got, err := onchain.NewRegistry(caps{40e6, 40e6 + 50_000, 1000, 99}.dial(t, n, &searches), address).Entries(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Less(t, searches.Load(), int64(100))

	// An id that names no block is searched from the start.
	address = deployReleased(t, n, storage.Hash{0x11})
	want = register(t, n, address)
	got, err = onchain.NewRegistry(n.client, address).Entries(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestAScanForAnyNumberOfManifestsTakesOneSearch(t *testing.T) {
	n := startLocal(t)
	address := deployReleased(t, n, storage.Hash{})
	registry := onchain.NewRegistry(n.client, address)
	for _, manifest := range []storage.Hash{refA.SHA256, refB.SHA256, refA.SHA256} {
		_, err := registry.Attest(t.Context(), n.rich, manifest, onchain.Attestation{Verdict: 1, Report: refC})
		require.NoError(t, err)
	}
	for _, others := range []int{0, 31, 32, 2000} {
		var searches atomic.Int64
		manifests := append(make([]storage.Hash, others), refA.SHA256)
		got, err := onchain.NewRegistry(caps{0, 9, 99, 99}.dial(t, n, &searches), address).Witnesses(t.Context(), manifests)
		require.NoError(t, err)
		assert.Equal(t, []onchain.Witness{{Manifest: refA.SHA256, Attester: n.rich.Address()}}, got)
		assert.EqualValues(t, 1, searches.Load())
	}
}

// geth ends a batch at 25 MB, and the client reads no more than 16 MiB.
func TestABatchWhoseAnswerIsTooLargeIsSplit(t *testing.T) {
	n := startLocal(t)
	var refused atomic.Bool
	for _, answer := range []func() (any, error){
		func() (any, error) { return "0x" + strings.Repeat("00", (16<<20)/3), nil },
		func() (any, error) {
			if !refused.Swap(true) {
				return nil, errors.New("response too large")
			}
			return "0x01", nil
		},
	} {
		client := dial(t, listen(t, n.proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
			if method == "eth_call" {
				return answer()
			}
			return forward()
		})))
		answers, err := client.CallBatch(t.Context(), chain.Call{}, chain.Call{})
		require.NoError(t, err)
		assert.Len(t, answers, 2)
	}
}
