package chain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
)

// The last opcode of a contract made by echo.
const (
	opReturn = 0xf3
	opRevert = 0xfd
)

// echo deploys a contract that returns, or reverts with, its call data less the
// first byte.
func echo(t *testing.T, n network, op byte) common.Address {
	// size = calldatasize-1; calldatacopy(0, 1, size); op(0, size)
	runtime := append(common.FromHex("600136038060015f375f"), op)
	// codecopy(0, 9, 11); return(0, 11)
	address, _, err := n.rich.Deploy(t.Context(), append(common.FromHex("600b8060095f395ff3"), runtime...))
	require.NoError(t, err)
	return address
}

func testCalls(t *testing.T, n network) {
	id, err := n.client.ID(t.Context())
	require.NoError(t, err)
	require.Equal(t, n.id, id)
	require.True(t, chain.IsDevelopment(id))

	to := echo(t, n, opReturn)
	one, two := chain.Call{To: to, Data: []byte(">one")}, chain.Call{To: to, Data: []byte(">two")}
	answers, err := n.client.CallBatch(t.Context(), one, two)
	require.NoError(t, err)
	require.Equal(t, [][]byte{[]byte("one"), []byte("two")}, answers)

	_, err = n.client.CallBatch(t.Context(), one, chain.Call{To: common.Address{0xaa}})
	require.ErrorIs(t, err, chain.ErrNoContract)
	_, err = n.client.CallBatch(t.Context(), one, chain.Call{To: echo(t, n, opRevert), Data: []byte(">")})
	require.Empty(t, requireRevert(t, err).Reason)
}

func testRevertReasons(t *testing.T, n network) {
	to := echo(t, n, opRevert)
	word := func(value byte) []byte { return common.LeftPadBytes([]byte{value}, 32) }
	errorString := func(text string) []byte {
		return slices.Concat(common.FromHex("08c379a0"), word(32), word(byte(len(text))), common.RightPadBytes([]byte(text), 32))
	}
	for reason, data := range map[string][]byte{
		"":                                 {},
		`not "yours"`:                      errorString(`not "yours"`),
		`\x1b[2J\n`:                        errorString("\x1b[2J\n"),
		"arithmetic underflow or overflow": append(common.FromHex("4e487b71"), word(0x11)...),
		"unknown error 0x01020304":         {1, 2, 3, 4, 5},
		"unknown error 0x01":               {1},
	} {
		input := append([]byte(">"), data...)
		_, err := n.client.Call(t.Context(), chain.Call{To: to, Data: input})
		require.Equal(t, &chain.RevertError{Reason: reason, Data: data}, requireRevert(t, err))
		receipt, err := n.rich.Send(t.Context(), chain.Tx{To: &to, Data: input})
		require.Equal(t, reason, requireRevert(t, err).Reason)
		require.Nil(t, receipt)
	}
}

func TestPublicChainsAreNotDevelopment(t *testing.T) {
	for _, id := range []uint64{0, 1, 16602, 16661, 11155111} {
		assert.False(t, chain.IsDevelopment(id), id)
	}
}

func TestDialRefusesOtherAddressesWithoutRepeatingThem(t *testing.T) {
	for _, url := range []string{"", "rpc.example/secret", "wss://rpc.example/secret", "/secret.ipc", "http://", "http://rpc.example/%secret"} {
		_, err := chain.Dial(url, 0, 0)
		require.ErrorContains(t, err, "not an http or https URL", url)
		require.NotContains(t, err.Error(), "secret")
	}
}

// private gives a URL a secret in each place that providers put one.
func private(url string) string {
	return strings.Replace(url, "//", "//secret-user:secret-word@", 1) + "/v2/secret-path?key=secret%2Bquery"
}

func TestDialSendsTheWholeURL(t *testing.T) {
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, "secret-user secret-word /v2/secret-path?key=secret%2Bquery", user+" "+password+" "+r.RequestURI)
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":"0x40da"}`)
	})
	id, err := dial(t, " "+private(url)+"\n").ID(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 16602, id)
}

func TestBadAnswersAreTransportErrorsThatKeepTheURLPrivate(t *testing.T) {
	reply := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"401 Unauthorized": func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			http.Error(w, fmt.Sprintln("\x1b[2J", r.URL, r.URL.Query(), user, password), http.StatusUnauthorized)
		},
		"redirects": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.RequestURI, http.StatusTemporaryRedirect)
		},
		"larger than 16 MiB": func(w http.ResponseWriter, _ *http.Request) {
			_, err := fmt.Fprint(w, `{"result":"0x`)
			for more := bytes.Repeat([]byte("0"), 1<<16); err == nil; {
				_, err = w.Write(more)
			}
		},
		"bad key ***":       reply(`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"bad key secret-path"}}`),
		"xxxx":              reply(`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"` + strings.Repeat("x", 1e5) + `"}}`),
		"invalid character": reply("<html>"),
		"non-string":        reply(`{"jsonrpc":"2.0","id":1,"result":null}`),
		"no result":         reply(`{}`),
		"EOF":               reply(""),
	} {
		t.Run(want, func(t *testing.T) {
			url := listen(t, handler)
			_, err := dial(t, private(url)).Call(t.Context(), chain.Call{})
			require.ErrorContains(t, err, want)
			require.ErrorContains(t, err, url)
			require.NotContains(t, err.Error(), "secret")
			require.NotContains(t, err.Error(), "\x1b")
			require.Less(t, len(err.Error()), 500)
			require.NotErrorIs(t, err, chain.ErrNoContract)
			require.NotErrorAs(t, err, new(*chain.RevertError))
		})
	}
}

func TestBatchWithMissingAnswerFails(t *testing.T) {
	client := dial(t, listen(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"jsonrpc":"2.0","id":1,"result":"0x01"},null]`)
	}))
	_, err := client.CallBatch(t.Context(), chain.Call{}, chain.Call{})
	require.ErrorIs(t, err, rpc.ErrMissingBatchResponse)
}

func TestHungEndpointEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	_, err := dial(t, private(url)).ID(ctx)
	require.ErrorIs(t, err, context.Canceled)
	require.NotContains(t, err.Error(), "secret")
}

// deadlineProbe answers 1 to a request that has a deadline.
type deadlineProbe struct{}

func (deadlineProbe) RoundTrip(r *http.Request) (*http.Response, error) {
	if _, ok := r.Context().Deadline(); !ok {
		return nil, errors.New("no deadline")
	}
	w := httptest.NewRecorder()
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":"%s"}`, hexutil.Uint64(1))
	return w.Result(), nil
}

func TestRequestsGetADeadline(t *testing.T) {
	connection, err := rpc.DialOptions(t.Context(), "http://probe.invalid", rpc.WithHTTPClient(&http.Client{Transport: deadlineProbe{}}))
	require.NoError(t, err)
	for _, client := range []*chain.Client{chain.NewClient(connection), chain.NewEmbeddedClient(connection)} {
		_, err = client.ID(context.Background())
		require.NoError(t, err)
	}
}
