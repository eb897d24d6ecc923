package chain_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/contracts"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

var entryCount = flag.Int("entries", 1_010, "how many entries the registry on the old chain has")

// year is in blocks, at one a second.
const year = 365 * 24 * 60 * 60

// aged simulates an old chain behind an endpoint that caps searches. It spreads the
// real blocks evenly over the chain's age, in every number that the registry gives.
type aged struct {
	*onchain.Registry
	posts           *atomic.Int64 // HTTP requests
	calls, searches atomic.Int64
}

func age(t *testing.T, n network, registry common.Address, blocks, widest uint64) *aged {
	head, _, err := n.client.Head(t.Context())
	require.NoError(t, err)
	a, stride, encoder := &aged{}, max(1, blocks/head), contracts.NewSkillRegistry()
	stretch := func(data []byte, word int) {
		number := data[32*word+24:]
		binary.BigEndian.PutUint64(number, binary.BigEndian.Uint64(number)*stride)
	}
	call := func(data []byte, forward func() (any, error)) (any, error) {
		a.calls.Add(1)
		var answer hexutil.Bytes
		err := decoded(forward, &answer)
		switch {
		case bytes.HasPrefix(data, encoder.GetABI().Methods["getRegistrations"].ID):
			for word := 4; word < len(answer)/32; word += 3 {
				stretch(answer, word)
			}
		case bytes.HasPrefix(data, encoder.GetABI().Methods["getAuditLog"].ID):
			stretch(answer, 5)
		}
		return answer, err
	}
	search := func(filter map[string]any, forward func() (any, error)) (any, error) {
		a.searches.Add(1)
		from := hexutil.MustDecodeUint64(filter["fromBlock"].(string))
		to, notNumber := hexutil.DecodeUint64(filter["toBlock"].(string))
		if notNumber != nil || to-from >= widest {
			return nil, errors.New("the block range is too wide")
		}
		filter["fromBlock"], filter["toBlock"] = hexutil.Uint64((from+stride-1)/stride), hexutil.Uint64(to/stride)
		var logs []types.Log
		err := decoded(forward, &logs)
		for _, log := range logs {
			if log.Topics[0] == encoder.GetABI().Events["Anchored"].ID {
				stretch(log.Data, 1)
			}
		}
		return logs, err
	}
	handler, posts := counted(n.proxy(t, func(method string, params []any, forward func() (any, error)) (any, error) {
		switch method {
		case "eth_call":
			return call(common.FromHex(params[0].(map[string]any)["data"].(string)), forward)
		case "eth_getLogs":
			return search(params[0].(map[string]any), forward)
		}
		return forward()
	}))
	a.Registry, a.posts = onchain.NewRegistry(dial(t, listen(t, handler)), registry), posts
	return a
}

func decoded(forward func() (any, error), into any) error {
	result, err := forward()
	if err != nil {
		return err
	}
	return json.Unmarshal(result.(json.RawMessage), into)
}

// cost is a number of HTTP requests, and of the calls and searches in them.
type cost struct{ posts, calls, searches int }

// spent returns the cost since it was last called.
func (a *aged) spent() cost {
	return cost{int(a.posts.Swap(0)), int(a.calls.Swap(0)), int(a.searches.Swap(0))}
}

func TestListingsCostTheSameAtAnyAge(t *testing.T) {
	n, ctx, count := startLocal(t), t.Context(), *entryCount
	registry, address := deployRegistry(t, n)
	var (
		want      []onchain.Entry
		manifests []storage.Hash
		txs       []chain.Tx
	)
	for i := range count {
		entry, ref := onchain.Entry{Publisher: n.rich.Address(), Name: fmt.Sprint(i, skillName)}, storage.RefOf(fmt.Append(nil, i))
		want, manifests, txs = append(want, entry), append(manifests, ref.SHA256), append(txs, registry.PublishTx(entry, 1, ref))
	}
	for some := range slices.Chunk(txs, 1_000) {
		require.NoError(t, n.rich.SendEmbedded(ctx, some))
	}
	_, err := registry.Attest(ctx, n.rich, manifests[count-1], onchain.Attestation{Verdict: 1, Report: refC})
	require.NoError(t, err)

	pieces := func(size int) int { return (count + size - 1) / size }
	for _, blocks := range []uint64{year, 10 * year} {
		old := age(t, n, address, blocks, 1_000)
		entries, err := old.Entries(ctx)
		require.NoError(t, err)
		require.Equal(t, want, entries)
		assert.Equal(t, cost{3 + pieces(100), pieces(1_000), 1 + count}, old.spent(), "entries")

		publishers, err := old.Publishers(ctx, want[count-1].Name)
		require.NoError(t, err)
		assert.Equal(t, []common.Address{n.rich.Address()}, publishers)
		assert.Equal(t, cost{3, pieces(1_000) + 1, 0}, old.spent(), "publishers")

		witnesses, err := old.Witnesses(ctx, manifests)
		require.NoError(t, err)
		assert.Equal(t, []onchain.Witness{{Manifest: manifests[count-1], Attester: n.rich.Address()}}, witnesses)
		assert.Equal(t, cost{pieces(5_000), pieces(50), 0}, old.spent(), "badges")
	}

	young := age(t, n, address, 0, 1_000)
	entries, err := young.Entries(ctx)
	require.NoError(t, err)
	require.Equal(t, want, entries)
	assert.Equal(t, 1+pieces(1_000), young.spent().searches, "entries that are near each other share a search")
}

func TestAListingCopesWithNarrowerCaps(t *testing.T) {
	n := startLocal(t)
	_, address := deployRegistry(t, n)
	want := register(t, n, address)
	var searches atomic.Int64
	for _, c := range []caps{{0, 6, 1, 99}, {0, 6, 2, 99}, {0, 6, 99, 2}} {
		got, err := onchain.NewRegistry(c.dial(t, n, &searches), address).Entries(t.Context())
		require.NoError(t, err, c)
		require.Equal(t, want, got, c)
	}
	_, err := onchain.NewRegistry(caps{0, 6, 0, 99}.dial(t, n, &searches), address).Entries(t.Context())
	require.ErrorIs(t, err, chain.ErrLogsRefused)
	_, err = onchain.NewRegistry(n.through(t, map[string]interceptor{"eth_getLogs": answer([]any{})}), address).Entries(t.Context())
	require.ErrorContains(t, err, "the events of only 0 of the registry's 5 entries")
}

func TestAnchorsCostOneSearchEachAtAnyAge(t *testing.T) {
	n, ctx := startLocal(t), t.Context()
	registry, address := deployRegistry(t, n)
	next := onchain.Anchor{AuditLog: onchain.AuditLog{Owner: n.rich.Address(), Key: refA.Root}, Batch: refB}
	var trees []onchain.Tree
	for size := range int64(20) {
		next.Tree = onchain.Tree{Size: size + 1, Root: storage.Hash{byte(size + 1)}}
		_, err := registry.Extend(ctx, n.rich, size, next)
		require.NoError(t, err)
		trees = append(trees, next.Tree)
	}
	for blocks, searches := range map[uint64]int{2_100: 2 + 2, year: 2 + 20, 10 * year: 2 + 20} {
		old := age(t, n, address, blocks, 1_000)
		newest, err := old.Anchor(ctx, next.ID())
		require.NoError(t, err)
		history, whole, err := old.History(ctx, newest)
		require.NoError(t, err)
		assert.True(t, whole)
		assert.Equal(t, trees, history)
		assert.Equal(t, searches, old.spent().searches, blocks)
	}
}

func TestANameWithTheSamePrefixIsAnotherName(t *testing.T) {
	var name, twin string
	for i, seen := 0, map[[4]byte]string{}; twin == ""; i++ {
		name = fmt.Sprint(i, ".eth")
		prefix := [4]byte(crypto.Keccak256([]byte(name)))
		twin, seen[prefix] = seen[prefix], name
	}
	n := startLocal(t)
	registry, _ := deployRegistry(t, n)
	for _, step := range []struct {
		publish string
		want    []common.Address
	}{{twin, nil}, {name, []common.Address{n.rich.Address()}}} {
		_, err := registry.Publish(t.Context(), n.rich, onchain.Entry{Publisher: n.rich.Address(), Name: step.publish}, 1, refA)
		require.NoError(t, err)
		publishers, err := registry.Publishers(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, step.want, publishers)
	}
}

func TestSpamCostsAReaderNoMoreThanItsLimits(t *testing.T) {
	n, ctx := startLocal(t), t.Context()
	registry, address := deployRegistry(t, n)
	encoder, locks := contracts.NewSkillRegistry(), t.TempDir()
	var want []onchain.Witness
	attest := func(manifest storage.Hash) {
		key, err := crypto.GenerateKey()
		require.NoError(t, err)
		s := chain.NewSender(n.client, key, locks)
		require.NoError(t, s.SendEmbedded(ctx, []chain.Tx{{To: &address, Data: encoder.PackAttest(manifest, 1, refC.Root, refC.SHA256, 3)}}))
		want = append(want, onchain.Witness{Manifest: manifest, Attester: s.Address()})
	}
	attest(refB.SHA256)
	for range 100 {
		attest(refA.SHA256)
	}
	manifests := []storage.Hash{refB.SHA256, refA.SHA256}
	_, err := registry.Witnesses(ctx, manifests)
	require.NoError(t, err)
	attest(refA.SHA256)
	witnesses, err := registry.Witnesses(ctx, manifests)
	require.ErrorIs(t, err, onchain.ErrTooManyAttesters)
	assert.ErrorContains(t, err, refA.SHA256.String())
	assert.Equal(t, want[:1+100], witnesses)

	var calls atomic.Int64
	flooded := n.through(t, map[string]interceptor{"eth_call": func(forward func() (any, error)) (any, error) {
		calls.Add(1)
		var page hexutil.Bytes
		err := decoded(forward, &page)
		big.NewInt(50_001).FillBytes(page[:32])
		return page, err
	}})
	_, err = onchain.NewRegistry(flooded, address).Entries(ctx)
	assert.ErrorContains(t, err, "has 50001 entries, and at most 50000")
	assert.EqualValues(t, 1, calls.Load())
}
