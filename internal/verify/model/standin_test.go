package model

import (
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/manifest"
)

const (
	clean  = `{"verdict":"VERIFIED","findings":[]}`
	apiKey = "sk-not-a-real-key"
)

var providerAddress = common.HexToAddress("0x1111111111111111111111111111111111111111")

func keyOf(seed string) *ecdsa.PrivateKey {
	return crypto.ToECDSAUnsafe(crypto.Keccak256([]byte(seed)))
}

func addressOf(seed string) common.Address { return crypto.PubkeyToAddress(keyOf(seed).PublicKey) }

func skill(text string) []manifest.Content {
	return []manifest.Content{{Path: "SKILL.md", Data: []byte(text)}}
}

func completion(content, finish string) string {
	text, _ := json.Marshal(content)
	return fmt.Sprintf(`{"id":"body-id","x_0g_trace":{"provider":%q},"choices":[{"message":{"content":%s},"finish_reason":%q}]}`, providerAddress, text, finish)
}

// simulator plays a provider, a router or an endpoint, on loopback. It has no model.
type simulator struct {
	url string
	// answer is given a request's body. sign is given that and the true text
	// to sign, and returns the seed of the key and the text; no seed is a miss.
	answer func(w http.ResponseWriter, request string) string
	sign   func(request, text string) (seed, signed string)

	mu       sync.Mutex
	requests []string
	headers  []http.Header
	texts    []string
}

func simulate(t *testing.T) *simulator {
	s := &simulator{
		answer: func(http.ResponseWriter, string) string { return completion(clean, "stop") },
		sign:   func(_, text string) (string, string) { return "tee", text },
	}
	chat := func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("ZG-Res-Key", fmt.Sprint(len(s.requests)))
		s.requests, s.headers = append(s.requests, string(request)), append(s.headers, r.Header)
		body := s.answer(w, string(request))
		s.texts = append(s.texts, fmt.Sprintf("%x:%x", sha256.Sum256(request), sha256.Sum256([]byte(body))))
		fmt.Fprint(w, body)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", chat)
	mux.HandleFunc("POST /v1/proxy/chat/completions", chat)
	mux.HandleFunc("GET /v1/proxy/signature/{key}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		assert.Empty(t, r.Header.Get("Authorization"))
		assert.Equal(t, "org/m", r.URL.Query().Get("model"))
		var i int
		_, err := fmt.Sscan(r.PathValue("key"), &i)
		assert.NoError(t, err)
		seed, text := s.sign(s.requests[i], s.texts[i])
		if seed == "" {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusNotFound)
			return
		}
		signature, _ := crypto.Sign(accounts.TextHash([]byte(text)), keyOf(seed))
		signature[64] += 27
		fmt.Fprintf(w, `{"text":%q,"signature":"%#x","signing_address":%q}`, text, signature, addressOf("tee"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *simulator) api() API { return API{URL: s.url + "/v1/", Key: apiKey, Model: "org/m"} }

func (s *simulator) review(t *testing.T, files []manifest.Content) (*Opinion, error) {
	reviewer, err := Endpoint(t.Context(), s.api())
	require.NoError(t, err)
	return reviewer.Review(t.Context(), "demo", &manifest.Declaration{AllowedTools: []string{"Bash(git log:*)"}}, files)
}

// standIn answers as the inference contract would. Only the last service has an account.
type standIn struct {
	id       uint64
	services []service
	funds    *account
}

func (s *simulator) contract() *standIn {
	zero := new(big.Int)
	return &standIn{id: 31337,
		services: []service{{providerAddress, "chatbot", s.url, zero, zero, zero, "org/m", "TeeML", "", addressOf("tee"), true}},
		funds: &account{Nonce: zero, Balance: big.NewInt(2e18), PendingRefund: zero, Acknowledged: true,
			Refunds: []refund{{zero, zero, zero, true}}, ValidRefundsLength: zero, Generation: big.NewInt(7), RevokedBitmap: zero}}
}

func (c *standIn) ID(context.Context) (uint64, error) { return c.id, nil }

func (c *standIn) Call(_ context.Context, call chain.Call) ([]byte, error) {
	contract, err := abi.JSON(strings.NewReader(inferenceABI))
	if err != nil {
		return nil, err
	}
	last, final := c.services[len(c.services)-1], common.BytesToAddress(call.Data)
	switch selector := fmt.Sprintf("%x", call.Data[:4]); {
	case selector == "15a52302" && final == last.Provider:
		return contract.Methods["getService"].Outputs.Pack(last)
	case selector == "a09cfca9" && final.Big().Int64() <= 50:
		rest := c.services[new(big.Int).SetBytes(call.Data[4:36]).Int64():]
		return contract.Methods["getAllServices"].Outputs.Pack(rest[:min(len(rest), 50)], big.NewInt(int64(len(c.services))))
	case selector == "fd590847" && final == last.Provider && c.funds != nil:
		return contract.Methods["getAccount"].Outputs.Pack(*c.funds)
	case selector == "fd590847":
		return nil, &chain.RevertError{Data: common.FromHex("0x08ca03ac")}
	}
	return nil, &chain.RevertError{}
}

func (c *standIn) direct(t *testing.T, want Choice) (*Reviewer, error) {
	return Direct(t.Context(), &Market{Chain: c}, want, keyOf("user"))
}
