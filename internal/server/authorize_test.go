package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

func TestAuthorizeAnswersAsPredicateDoes(t *testing.T) {
	s := servePolicy(t, verifying, sidecar.Config{})
	for _, c := range []struct {
		action, resource string
		labels           []string
		want             string
	}{
		{"cli.exec", "git log", nil, "200 allowed <nil> []"},
		{"cli.exec", "git log; rm x", nil, "403 no_matching_policy <nil> []"},
		{"file.read", "src/a/../secret", nil, "403 explicit_deny no-secret []"},
		{"http.fetch", "https://docs.example/a", nil, "200 allowed <nil> []"},
		{"http.fetch", "https://docs.example/billing/a", nil, "403 explicit_deny no-billing []"},
		{"http.fetch", "https://wiki.example/a", nil, "403 missing_required_verification wiki [mfa source:trusted_ui]"},
		{"http.fetch", "https://wiki.example/a", []string{"mfa", "source:trusted_ui"}, "200 allowed <nil> []"},
		{"http.fetch", "https://wiki.example/a", []string{"mfa", "source:web_content", "source:trusted_ui"}, "403 missing_required_verification wiki [source:trusted_ui]"},
		{"browser.navigate", "https://shop.example/", nil, "200 allowed <nil> []"},
		{"shop.buy", "hat", nil, "200 allowed <nil> []"},
		{"mail.send", "a@example.com", nil, "403 missing_required_verification mail []"},
	} {
		status, reply := s.postFields("/authorize", fields{
			"principal": "a", "action": c.action, "resource": c.resource, "labels": c.labels, "context": fields{"price": 30}, "trace": []int{1},
		})
		assert.Equal(t, c.want, fmt.Sprintf("%v %v %v %v", status, reply["reason"], reply["violated_rule"], reply["missing_labels"]), c)
		assert.Equal(t, status == 200, reply["allowed"])
		assert.Equal(t, status == 200, reply["mandate_id"] != nil)
	}
	assert.Len(t, s.records(), 6)
	_, reply := s.postFields("/v1/authorize", fields{"principal": "a", "action": "browser.navigate", "resource": "http://10.0.0.1/"})
	assert.Equal(t, "explicit_deny", reply["reason"], "a rule on the name lifts no protection")
	for _, bad := range []fields{{"principal": "a"}, {"principal": "a", "action": "a"}, {"action": "a", "resource": "b"}, {"principal": 3}} {
		status, reply := s.postFields("/v1/authorize", bad)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, reply["reason"], "INVALID_REQUEST: ")
	}
}

func TestRefusedScopesSpendNothing(t *testing.T) {
	s := servePolicy(t, "version: 1", sidecar.Config{Skills: []string{devnet.Skill(t, "one", tenOnly)}})
	ask := func(n int, more ...fields) any {
		_, reply := s.postFields("/v1/authorize", fields{"principal": "a", "scopes": append(slices.Repeat([]fields{{"action": "quote.get", "resource": "ETH"}}, n), more...)})
		return reply["reason"]
	}
	assert.Equal(t, "explicit_deny (action: ledger.write, resource: x)", ask(3, fields{"action": "ledger.write", "resource": "x"}))
	assert.Equal(t, "allowed", ask(7))
	assert.Contains(t, ask(4), "rate_limit_exceeded")
	assert.Equal(t, "allowed", ask(3))
	assert.Equal(t, "rate_limit_exceeded", ask(1))
}

func TestPredicatesVerifierIsServed(t *testing.T) {
	s := servePolicy(t, verifying, sidecar.Config{})
	for _, code := range []int{0, 1} {
		_, reply := s.postFields("/v1/authorize", fields{"principal": "agent:a", "action": "cli.exec", "resource": "make a"})
		path := fmt.Sprint("/v1/mandates/", reply["mandate_id"])
		status, text := s.send(http.MethodGet, path, nil)
		require.Equal(t, http.StatusOK, status)
		assert.Contains(t, text, `"action":"cli.exec"`)
		status, _ = s.as("token#b").send(http.MethodGet, path, nil)
		assert.Equal(t, http.StatusNotFound, status)
		status, _ = s.postFields("/v1/verify", fields{"mandate_id": reply["mandate_id"], "verified": true, "verified_at": "2026-01-01T00:00:00Z",
			"actual": fields{"type": "cli", "action": "cli.exec", "resource": "make a", "exit_code": code}})
		assert.Equal(t, []int{200, 403}[code], status)
	}
}

func TestNoApprovalIsSpentUntilEveryScopeHasOne(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	send := func() fields {
		scopes := []fields{{"action": "quote.get", "resource": "ETH"}, {"action": "quote.get", "resource": "BTC"}}
		_, reply := s.postFields("/v1/authorize", fields{"principal": "a", "scopes": scopes})
		return reply
	}
	waiting := func() []sidecar.Ask { return must(s.Asks(t.Context())) }
	for _, first := range []int{0, 1} {
		require.Equal(t, false, send()["allowed"], "an approval is good once")
		asks := waiting()
		require.Len(t, asks, 2)
		require.NoError(t, s.Answer(t.Context(), asks[first].ID, true))
		for range 2 {
			assert.Equal(t, asks[1-first].ID, send()["approval"])
			require.Len(t, waiting(), 1, "the approved scope is not asked again")
		}
		require.NoError(t, s.Answer(t.Context(), asks[1-first].ID, true))
		require.Equal(t, true, send()["allowed"])
	}

	send()
	require.NoError(t, s.Answer(t.Context(), waiting()[1].ID, false))
	assert.Contains(t, send()["message"], "approval was refused", "a refusal does not wait for the other answer")
}
