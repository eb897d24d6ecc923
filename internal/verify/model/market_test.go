package model

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The vector was made by 0G's compute SDK.
func TestTokenVector(t *testing.T) {
	s := session{addressOf("0g-vector-user").Hex(), providerAddress.Hex(), 1767225600000, 1767312000000, "000102030405060708090a0b0c0d0e0f", new(big.Int), 255}
	token, err := s.token(keyOf("0g-vector-user"))
	require.NoError(t, err)
	const want = `{"address":"0xc0e76673d614430490A489C19726E92BeEe91BC3","provider":"0x1111111111111111111111111111111111111111",` +
		`"timestamp":1767225600000,"expiresAt":1767312000000,"nonce":"000102030405060708090a0b0c0d0e0f","generation":0,"tokenId":255}` +
		`|0xdb2bb37c1991effdc1daa21091dc1c55593368db88c9460a91c67b448a75d4cc5643c6e4736a17550cfb3b349518dad477c7b477c8a9bb7dac04c5d360d33d071c`
	assert.Equal(t, "app-sk-"+base64.StdEncoding.EncodeToString([]byte(want)), token)
}

// 0G's compute SDK accepts this signature.
func TestSignatureVector(t *testing.T) {
	const document = `{"text":"393a56c46bd0ac1fdb3de4b2fb4a720afa67f8adf08cbdd10ba5c8abeba38850:baef37f3c3e0df965577645c07da272bd51717b23145402e31bbbaf68bb78f21",
		"signature":"0xd485b2e1b1bdc84f117737cf2ce3ece4322aae5cc98e92bf638537faf8d9c23d25a4c3fc2f6d412f648a2a7994f669cfca8f647d2401855e29eaab49077e66931b"}`
	r := &reply{request: []byte(`{"model":"test-model","messages":[{"role":"user","content":"hi"}]}`),
		body: []byte(`{"id":"chatcmpl-1","choices":[{"index":0,"message":{"role":"assistant","content":"hello"},"finish_reason":"stop"}]}`)}
	signer := common.HexToAddress("0x89BaA44f33c9F9242FFCc5C8E0eCAdd75170f886")
	assert.Equal(t, proof{signerVerified: true, contentBound: true}, check([]byte(document), signer, r))
	assert.True(t, check([]byte(`{"signature":"0x00"}`), signer, r).refuted)
}

func TestEveryPartsSignatureCounts(t *testing.T) {
	for name, c := range map[string]struct {
		seed, suffix, verdict string
		signer, bound         bool
	}{
		"good": {"tee", "", Verified, true, true}, "other text": {"tee", "0", Verified, true, false},
		"missing": {"", "", Verified, false, false}, "other signer": {"other", "", Inconclusive, false, false},
	} {
		s := simulate(t)
		s.sign = func(request, text string) (string, string) {
			if strings.Contains(request, "part 2 of") {
				return c.seed, text + c.suffix
			}
			return "tee", text
		}
		direct, err := s.contract().direct(t, Choice{Provider: providerAddress})
		require.NoError(t, err)
		routed, err := Router(t.Context(), s.api(), &Market{Chain: s.contract()})
		require.NoError(t, err)
		for _, reviewer := range []*Reviewer{direct, routed} {
			opinion, err := reviewer.Review(t.Context(), "demo", nil, skill(strings.Repeat("a", 2*PartSize)))
			require.NoError(t, err)
			assert.Equal(t, []any{c.verdict, c.signer, c.bound, 3}, []any{opinion.Verdict, opinion.SignerVerified, opinion.ContentBound, opinion.Parts}, name)
			assert.Equal(t, !c.bound, strings.HasPrefix(strings.Join(opinion.Notes, ""), "part 2: "), name)
		}
	}
}

func TestASeparatedEnclaveSignsForItself(t *testing.T) {
	s := simulate(t)
	contract := s.contract()
	contract.services[0].Signer = addressOf("broker")
	contract.services[0].AdditionalInfo = fmt.Sprintf(`{"TargetSeparated":true,"TargetTeeAddress":%q}`, addressOf("tee"))
	reviewer, err := contract.direct(t, Choice{})
	require.NoError(t, err)
	opinion, err := reviewer.Review(t.Context(), "demo", nil, skill("a"))
	require.NoError(t, err)
	assert.True(t, opinion.ContentBound)
}

func TestARouterThatUsesARelayIsInconclusive(t *testing.T) {
	s := simulate(t)
	contract := s.contract()
	contract.services[0].AdditionalInfo = `{"ProviderType":"centralized"}`
	reviewer, err := Router(t.Context(), s.api(), &Market{Chain: contract})
	require.NoError(t, err)
	opinion, err := reviewer.Review(t.Context(), "demo", nil, skill("a"))
	require.NoError(t, err)
	assert.Equal(t, Inconclusive, opinion.Verdict)
	assert.Contains(t, opinion.Notes[0], "left its private mode")
}

func TestDirectPicksAFundedServiceAndHidesItsToken(t *testing.T) {
	s := simulate(t)
	contract := s.contract()
	unfunded := contract.services[0]
	unfunded.Provider = addressOf("other")
	contract.services = append(slices.Repeat([]service{unfunded}, 60), contract.services...)
	s.answer = func(w http.ResponseWriter, _ string) string {
		w.WriteHeader(http.StatusUnauthorized)
		return s.headers[0].Get("Authorization")
	}
	reviewer, err := contract.direct(t, Choice{})
	require.NoError(t, err)
	_, err = reviewer.Review(t.Context(), "demo", nil, skill("a"))
	require.ErrorContains(t, err, `"Bearer ***"; a provider wants`)

	token, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.headers[0].Get("Authorization"), "Bearer app-sk-"))
	require.NoError(t, err)
	message, _, _ := strings.Cut(string(token), "|")
	var got session
	require.NoError(t, json.Unmarshal([]byte(message), &got))
	assert.Equal(t, session{addressOf("user").Hex(), providerAddress.Hex(), got.Timestamp, got.Timestamp + 600_000, got.Nonce, big.NewInt(7), 255}, got)
}

func TestDirectExplainsWhatIsMissing(t *testing.T) {
	s := simulate(t)
	for want, spoil := range map[string]func(*standIn){
		"not chatbot":          func(c *standIn) { c.services[0].ServiceType = "image" },
		"not TeeML":            func(c *standIn) { c.services[0].Verifiability = "TeeTLS" },
		"owner has not":        func(c *standIn) { c.services[0].Acknowledged = false },
		"centralized":          func(c *standIn) { c.services[0].AdditionalInfo = `{"providerType":"centralized"}` },
		`kind "standard"`:      func(c *standIn) { c.services[0].AdditionalInfo = `{"ProviderType":"standard"}` },
		"names no enclave":     func(c *standIn) { c.services[0].AdditionalInfo = `{"TargetSeparated":true,"TargetTeeAddress":""}` },
		"cannot be read":       func(c *standIn) { c.services[0].AdditionalInfo = `{` },
		"has no service":       func(c *standIn) { c.services[0].Provider = addressOf("other") },
		`choose from ["b"]`:    func(c *standIn) { c.services[0].Model = "b" },
		"no account with":      func(c *standIn) { c.funds = nil },
		"no balance with":      func(c *standIn) { c.funds.PendingRefund = c.funds.Balance },
		"not acknowledged the": func(c *standIn) { c.funds.Acknowledged = false },
		"must be https":        func(c *standIn) { c.id = 16602 },
		"not a public address": func(c *standIn) { c.id, c.services[0].URL = 16602, strings.Replace(s.url, "http", "https", 1) },
	} {
		contract := s.contract()
		spoil(contract)
		_, err := contract.direct(t, Choice{providerAddress, "org/m"})
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, s.requests)
}
