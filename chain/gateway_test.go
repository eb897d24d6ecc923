package chain_test

import (
	"errors"
	"math"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
)

// tooBusy is how Confura, the gateway, reports a 502, 503 or 504 from its node.
const tooBusy = "server is too busy, please try again later"

// lostAnswers are errors with which a gateway may answer a request that its node has carried out.
var lostAnswers = []string{tooBusy, "context deadline exceeded", "invalid character '<' looking for beginning of value", "RPC middleware crashed"}

func TestABusyGatewayIsUnreachable(t *testing.T) {
	var searches atomic.Int64
	client := dial(t, listen(t, startLocal(t).proxy(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
		if method == "eth_getLogs" {
			searches.Add(1)
		} else if method != "eth_call" {
			return forward()
		}
		return nil, errors.New(tooBusy)
	})))
	_, err := client.TryBatch(t.Context(), chain.Call{}, chain.Call{})
	require.ErrorIs(t, err, chain.ErrUnreachable, "it is no verdict on a call")
	_, err = client.Logs(t.Context(), common.Address{}, nil, 0, math.MaxUint64, 100)
	require.ErrorIs(t, err, chain.ErrUnreachable)
	require.NotErrorIs(t, err, chain.ErrLogsRefused)
	require.EqualValues(t, 3, searches.Load(), "a narrower search would not help")
}

func TestASendThatAGatewayPassedOnPaysOnce(t *testing.T) {
	for _, words := range lostAnswers {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			n := startLocal(t)
			w := n.behind(t, func(method string, _ []any, forward func() (any, error)) (any, error) {
				result, err := forward()
				if method == "eth_sendRawTransaction" {
					return nil, errors.New(words)
				}
				return result, err
			})
			requirePaidOnce(t, n, w)
			require.Len(t, w.asked, 1)
		})
	}
}

func TestASendOfUnknownFateIsRemembered(t *testing.T) {
	for _, words := range lostAnswers {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			n, dir := startLocal(t), t.TempDir()
			key, err := crypto.GenerateKey()
			require.NoError(t, err)
			w := observe(chain.NewSender(n.through(t, map[string]interceptor{
				"eth_maxPriorityFeePerGas": answer("0x1"),
				"eth_sendRawTransaction":   func(func() (any, error)) (any, error) { return nil, errors.New(words) },
			}), key, dir))
			_, err = w.Send(t.Context(), payment())
			require.ErrorContains(t, err, "may still be mined")
			assert.Equal(t, words == tooBusy, errors.Is(err, chain.ErrUnreachable))
			assert.Equal(t, w.asked[0], w.held, "its cost stays counted")
			kept, err := filepath.Glob(filepath.Join(dir, "*.pending"))
			require.NoError(t, err)
			assert.Len(t, kept, 1)
		})
	}
}
