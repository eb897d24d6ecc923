package chain_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/params"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/storage"
)

func testTryBatch(t *testing.T, n network) {
	results, err := n.client.TryBatch(t.Context(),
		chain.Call{To: echo(t, n, opRevert), Data: []byte(">")},
		chain.Call{To: common.Address{0xaa}},
		chain.Call{Create: true, Data: common.FromHex("5f5f1951")},                                   // mload(not(0)): out of gas
		chain.Call{Create: true, From: common.Address{0xbb}, Data: common.FromHex("335f5260205ff3")}, // return caller
	)
	require.NoError(t, err)
	require.Empty(t, requireRevert(t, results[0].Err).Reason)
	require.ErrorIs(t, results[1].Err, chain.ErrNoContract)
	require.Error(t, results[2].Err)
	require.NotErrorIs(t, results[2].Err, chain.ErrUnreachable)
	require.Equal(t, chain.Result{Data: common.LeftPadBytes(common.Address{0xbb}.Bytes(), 32)}, results[3])
}

func testRecords(t *testing.T, n network) {
	registry, _ := deployRegistry(t, n)
	entry := publishAll(t, n, registry, refA, refB)
	records, err := registry.Records(t.Context(), []onchain.Query{
		{Entry: entry}, {Entry: entry, Version: 1}, {Entry: entry, Hash: refA.SHA256}, {Entry: entry, Hash: refC.SHA256},
	})
	require.NoError(t, err)
	var manifests []storage.Ref
	for _, r := range records {
		manifests = append(manifests, r.Manifest)
	}
	require.Equal(t, []storage.Ref{refB, refA, refA, {}}, manifests)
}

func testEstimates(t *testing.T, n network) {
	registry, _ := deployRegistry(t, n)
	unfunded := common.Address{0xcc}
	gas, err := n.client.EstimateGas(t.Context(), unfunded, registry.PublishTx(onchain.Entry{Publisher: unfunded, Name: skillName}, 1, refA))
	require.NoError(t, err)
	receipt, err := registry.Publish(t.Context(), n.rich, onchain.Entry{Publisher: n.rich.Address(), Name: skillName}, 1, refA)
	require.NoError(t, err)
	require.InEpsilon(t, receipt.GasUsed, gas, 0.05)

	gas, err = n.client.EstimateGas(t.Context(), unfunded, payment())
	require.NoError(t, err)
	require.Equal(t, params.TxGas, gas)

	_, err = n.rich.Send(t.Context(), payment())
	require.NoError(t, err)
	balance, err := n.client.Balance(t.Context(), *payment().To)
	require.NoError(t, err)
	require.Positive(t, balance.Sign())
	number, _, err := n.client.Head(t.Context())
	require.NoError(t, err)
	require.Equal(t, receipt.BlockNumber.Uint64()+1, number)
}

// counted counts the HTTP requests that reach a handler.
func counted(handler http.HandlerFunc) (http.HandlerFunc, *atomic.Int64) {
	count := new(atomic.Int64)
	return func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handler(w, r)
	}, count
}

// edited changes fields of an answer that is an object. A nil value removes one.
func edited(forward func() (any, error), changes map[string]any) (any, error) {
	result, err := forward()
	var fields map[string]any
	if err != nil || json.Unmarshal(result.(json.RawMessage), &fields) != nil || fields == nil {
		return result, err
	}
	for name, value := range changes {
		if fields[name] = value; value == nil {
			delete(fields, name)
		}
	}
	return fields, nil
}

// posing makes a chain claim an id, and a newest block of some age.
func posing(id uint64, age time.Duration) fault {
	return func(method string, _ []any, forward func() (any, error)) (any, error) {
		switch method {
		case "eth_chainId":
			return hexutil.Uint64(id), nil
		case "eth_getBlockByNumber":
			return edited(forward, map[string]any{"timestamp": hexutil.Uint64(time.Now().Add(-age).Unix())})
		}
		return forward()
	}
}

func TestWrongChainFailsEveryRequest(t *testing.T) {
	n := startLocal(t)
	c := dialChecked(t, listen(t, n.proxy(t, honest)), 16602, 0)
	_, read := c.Balance(t.Context(), common.Address{})
	_, id := c.ID(t.Context())
	_, call := c.Call(t.Context(), chain.Call{})
	_, send := n.account(t, c).Send(t.Context(), payment())
	for _, err := range []error{read, id, call, send} {
		require.ErrorIs(t, err, chain.ErrWrongChain)
		require.ErrorContains(t, err, "serves chain 1337, but chain 16602 is configured")
		require.NotErrorIs(t, err, chain.ErrUnreachable)
	}
}

func TestChecksCostNoRoundTrip(t *testing.T) {
	handler, requests := counted(startLocal(t).proxy(t, posing(16602, time.Second)))
	c := dialChecked(t, listen(t, handler), 16602, 0)
	_, err := c.Balance(t.Context(), common.Address{})
	require.NoError(t, err)
	id, err := c.ID(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 16602, id)
	require.EqualValues(t, 1, requests.Load())
}

func TestAnotherChainAfterAnOutageIsNoticed(t *testing.T) {
	n := startLocal(t)
	var serving atomic.Uint64
	c := dialChecked(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		if serving.Load() == 0 {
			http.Error(w, "restarting", http.StatusBadGateway)
			return
		}
		n.proxy(t, posing(serving.Load(), 0))(w, r)
	}), 31337, 0)
	for _, step := range []struct {
		id   uint64
		want error
	}{{31337, nil}, {0, chain.ErrUnreachable}, {31337, nil}, {0, chain.ErrUnreachable}, {1, chain.ErrWrongChain}} {
		serving.Store(step.id)
		_, err := c.Balance(t.Context(), common.Address{})
		require.ErrorIs(t, err, step.want)
	}
}

func TestStaleHead(t *testing.T) {
	n := startLocal(t)
	for _, c := range []struct {
		id         uint64
		age, limit time.Duration
		stale      bool
	}{
		{16602, time.Hour, 0, true},
		{16602, time.Minute, 0, false},
		{16602, -time.Hour, 0, false},
		{16602, time.Hour, 2 * time.Hour, false},
		{31337, time.Hour, 0, false},
		{31337, time.Hour, time.Minute, true},
	} {
		client := dialChecked(t, listen(t, n.proxy(t, posing(c.id, c.age))), 0, c.limit)
		for range 2 { // before and after the id is known
			_, err := client.Code(t.Context(), common.Address{})
			if !c.stale {
				require.NoError(t, err, c)
				continue
			}
			require.ErrorIs(t, err, chain.ErrStale, c)
			require.ErrorIs(t, err, chain.ErrUnreachable)
			require.Regexp(t, `is 1h0m\d+s old.*this machine's clock`, err.Error())
		}
	}
}

// echoing answers each call with its data, without troubling the chain.
func echoing(method string, params []any, forward func() (any, error)) (any, error) {
	if method == "eth_call" {
		return params[0].(map[string]any)["data"], nil
	}
	return forward()
}

func requireEchoes(t *testing.T, c *chain.Client, count int) {
	t.Helper()
	calls, want := make([]chain.Call, count), make([][]byte, count)
	for i := range calls {
		want[i] = fmt.Append(nil, i)
		calls[i].Data = want[i]
	}
	answers, err := c.CallBatch(t.Context(), calls...)
	require.NoError(t, err)
	require.Equal(t, want, answers)
}

func TestManyCallsTakeOneRoundTrip(t *testing.T) {
	serve := startLocal(t).proxy(t, echoing)
	var arrived atomic.Int64
	all := make(chan struct{})
	// No batch is answered until all have arrived.
	requireEchoes(t, dial(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		if arrived.Add(1) == 7 {
			close(all)
		}
		select {
		case <-all:
			serve(w, r)
		case <-t.Context().Done():
		}
	})), 650)
	require.EqualValues(t, 7, arrived.Load())
}

func TestRefusedBatchesShrinkAndStaySmall(t *testing.T) {
	n := startLocal(t)
	for name, c := range map[string]struct {
		most, status int
		body         string
	}{
		"as geth":     {20, 200, `[{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"batch too large"}}]`},
		"one error":   {10, 200, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"invalid request"}}`},
		"by status":   {10, 413, ""},
		"by plan":     {3, 500, "a batch of more than 3 is not allowed"},
		"none at all": {0, 400, "bad request"},
	} {
		t.Run(name, func(t *testing.T) {
			var refused atomic.Int64
			client := dial(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				var batch []struct{ ID json.RawMessage }
				if json.Unmarshal(body, &batch) == nil && len(batch) > c.most {
					refused.Add(1)
					w.WriteHeader(c.status)
					_, _ = w.Write(bytes.Replace([]byte(c.body), []byte("null"), batch[0].ID, 1))
					return
				}
				r.Body = io.NopCloser(bytes.NewReader(body))
				n.proxy(t, echoing)(w, r)
			}))
			requireEchoes(t, client, 120)
			require.Positive(t, refused.Swap(0))
			requireEchoes(t, client, 120)
			require.Zero(t, refused.Load())
		})
	}
}

func TestPassingRefusalsAreRetried(t *testing.T) {
	n := startLocal(t)
	for name, c := range map[string]struct {
		times, status    int
		retryAfter, body string
	}{
		"429":             {3, 429, "", ""},
		"429 with a wait": {1, 429, "1", ""},
		"503 with a date": {1, 503, time.Now().Add(time.Second).UTC().Format(http.TimeFormat), ""},
		"502":             {2, 502, "", ""},
		"too busy":        {2, 200, "", `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"` + tooBusy + `"}}`},
		"inside a 200":    {3, 200, "", `{"jsonrpc":"2.0","id":null,"error":{"code":-32005,"message":"Rate limit exceeded"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var seen atomic.Int64
			requireEchoes(t, dial(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
				if seen.Add(1) > int64(c.times) {
					n.proxy(t, echoing)(w, r)
					return
				}
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})), 3)
			require.EqualValues(t, c.times+1, seen.Load())
		})
	}
}

func TestOnlyTheThrottledPartOfABatchIsRepeated(t *testing.T) {
	var calls atomic.Int64
	requireEchoes(t, dial(t, listen(t, startLocal(t).proxy(t, func(method string, params []any, forward func() (any, error)) (any, error) {
		if method == "eth_call" && calls.Add(1) > 6 && calls.Load() <= 10 {
			return nil, errors.New("too many requests")
		}
		return echoing(method, params, forward)
	}))), 10)
	require.EqualValues(t, 14, calls.Load())
}

func TestAContractCannotPassForARateLimit(t *testing.T) {
	handler, requests := counted(startLocal(t).proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		if method == "eth_call" {
			return nil, errors.New("execution reverted: rate limit on this batch")
		}
		return forward()
	}))
	_, err := dial(t, listen(t, handler)).Call(t.Context(), chain.Call{})
	require.Empty(t, requireRevert(t, err).Reason)
	require.EqualValues(t, 1, requests.Load())
}

func TestLastingRefusalsAreExplained(t *testing.T) {
	for want, c := range map[string]struct {
		status     int
		retryAfter string
		requests   int64
	}{
		"asks for a pause of 1m0s": {429, "60", 1}, // which is past the deadline
		"503 Service Unavailable":  {503, "", 3},
		"401 Unauthorized":         {401, "", 1},
	} {
		handler, requests := counted(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		})
		_, err := dial(t, listen(t, handler)).Call(t.Context(), chain.Call{})
		require.ErrorIs(t, err, chain.ErrUnreachable)
		require.ErrorContains(t, err, want)
		require.Equal(t, c.requests, requests.Load())
	}
}

func TestAReadAfterAWriteWaitsForALaggingNode(t *testing.T) {
	n := startLocal(t)
	var mu sync.Mutex
	behind := 0 // how many more HTTP requests go to a node that is at block 0
	serve := n.proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		switch {
		case behind > 0 && method == "eth_getBlockByNumber":
			return edited(forward, map[string]any{"number": "0x0"})
		case behind > 0 && method == "eth_getBalance":
			return "0x0", nil
		}
		return forward()
	})
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		serve(w, r)
		behind--
	})
	c := dialChecked(t, url, 0, time.Hour)
	_, err := n.account(t, c).Send(t.Context(), payment())
	require.NoError(t, err)
	mu.Lock()
	behind = 2
	mu.Unlock()
	balance, err := c.Balance(t.Context(), *payment().To)
	require.NoError(t, err)
	require.Positive(t, balance.Sign())
}

func TestGasPrice(t *testing.T) {
	n := startLocal(t)
	for name, c := range map[string]struct {
		id              uint64
		base, tip, want any
	}{
		"base fee and tip":    {1, "0x7", "0x3", 10},
		"no tip is suggested": {1, "0x7", nil, 100},
		"no base fee":         {1, nil, "0x3", 100},
		"Galileo's least tip": {16602, "0x7", "0x1", 2_000_000_007},
		"mainnet's least tip": {16661, "0x7", "0x1", 2_000_000_007},
		"0G's own suggestion": {16602, "0x7", hexutil.Uint64(4e9), 4_000_000_007},
	} {
		price, err := dial(t, listen(t, n.proxy(t, func(method string, params []any, forward func() (any, error)) (any, error) {
			switch {
			case method == "eth_getBlockByNumber":
				return edited(forward, map[string]any{"baseFeePerGas": c.base, "timestamp": hexutil.Uint64(time.Now().Unix())})
			case method == "eth_gasPrice":
				return "0x64", nil
			case method != "eth_maxPriorityFeePerGas":
				return posing(c.id, 0)(method, params, forward)
			case c.tip == nil:
				return nil, errors.New("the method does not exist")
			}
			return c.tip, nil
		}))).GasPrice(t.Context())
		require.NoError(t, err, name)
		require.Equal(t, big.NewInt(int64(c.want.(int))), price, name)
	}
}
