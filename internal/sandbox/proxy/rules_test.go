package proxy

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func denying(resource string) []policy.Rule {
	return []policy.Rule{{ID: "operators", Effect: new(policy.Deny), Action: policy.Strings{"net.http"}, Resource: policy.Strings{resource}}}
}

func TestEachRequestIsHeldToMethodsAndPaths(t *testing.T) {
	const host = "WebFetch(domain:api.example.com)"
	// A request is "METHOD PATH", and perhaps "; Header: value".
	for name, c := range map[string]struct {
		grants, blocks  []string
		rules           []policy.Rule
		passes, refused []string
	}{
		"a grant": {grants: []string{"WebFetch(GET https://api.example.com/repos/acme/*)", "WebFetch(POST https://api.example.com/search)"},
			passes: []string{"GET /repos/acme/a", "HEAD /repos/acme/a/b?c=d", "POST /search", "GET /repos/acme/a%2Fb"},
			refused: []string{"GET /user", "POST /repos/acme/a", "GET /search", "get /repos/acme/a", "GET /repos/acme/../b", "GET /repos/acme/%2e%2e/b", "GET /repos/acme/..%2fb",
				"GET /repos/acme/..;/b", `GET /repos/acme/..\b`, "GET /repos/acme/a; X-HTTP-Method-Override: DELETE", "GET /repos/acme/a; X-Method-Override: PUT",
				"GET /repos/acme/a; Upgrade: websocket"}},
		"a grant beside a secret": {grants: []string{apiSecret, "WebFetch(GET https://api.example.com/repos/*)"},
			passes: []string{"GET /repos/a"}, refused: []string{"POST /gists", "GET /user"}},
		"a block on a method": {grants: []string{host}, blocks: []string{"WebFetch(DELETE https://api.example.com/*)"},
			passes: []string{"GET /a", "POST /a"}, refused: []string{"DELETE /a", "delete /a", "POST /a; X-HTTP-Method: delete", "POST /a?_method=DELETE"}},
		"a block on a path of any host": {grants: []string{host}, blocks: []string{"WebFetch(*/billing/*)"},
			passes:  []string{"GET /v1/users", "POST /bills"},
			refused: []string{"GET /billing", "GET /v1/billing/x", "GET /v1/BILLING/x", "GET /v1/%62illing/x", "GET /v1/x/../billing/", "GET /v1%2Fbilling%2Fx", "GET /v1//billing//x"}},
		"an operator's rule": {grants: []string{apiSecret}, rules: denying("POST https://api.example.com/admin/*"),
			passes: []string{"GET /admin/a", "POST /a"}, refused: []string{"POST /admin/a", "POST /a/../admin/a"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.grants...)
			r.skill.BlockedTools, r.operator.Rules = c.blocks, c.rules
			site := r.start().site(nil)
			send := func(line string) int {
				parts := strings.Split(line, "; ")
				method, path, _ := strings.Cut(parts[0], " ")
				request := r.request(method, site, nil, parts[1:]...)
				request.URL.Opaque = path // as it is written
				return r.send(request).StatusCode
			}
			r.transport.ForceAttemptHTTP2 = false // which has no Upgrade
			for _, line := range c.passes {
				require.Equal(t, http.StatusOK, send(line), line)
				arrived := r.arrived()[0]
				assert.Equal(t, line, arrived.Method+" "+arrived.RequestURI)
			}
			for _, line := range c.refused {
				require.Equal(t, http.StatusForbidden, send(line), line)
				r.told(`^violation: .*the request is`)
			}
			assert.Empty(t, r.arrived())
		})
	}
}

func TestAPathGrantOpensNoTunnel(t *testing.T) {
	r := newRig(t, "WebFetch(https://api.example.com/repos/*)").start()
	for _, greeting := range []string{"", "220 ready\n"} {
		conn := r.tunnelTo(talker(t, greeting))
		if greeting == "" {
			_, _ = io.WriteString(conn, "SSH-2.0-x\n")
		}
		heard, _ := io.ReadAll(conn)
		assert.Empty(t, heard)
		r.told(`^violation: `)
	}
}

func TestOnlyHostsThatNeedItAreOpened(t *testing.T) {
	r := newRig(t, "WebFetch(https://api.example.com/repos/*)", "WebFetch(domain:other.example.com)").start()
	site := r.site(nil)
	assert.False(t, r.get(site + "/repos/a").TLS.PeerCertificates[0].Equal(serversAuthority))
	assert.True(t, r.get(strings.Replace(site, "api", "other", 1)).TLS.PeerCertificates[0].Equal(serversAuthority))
	assert.Zero(t, newRig(t, "WebFetch(domain:api.example.com)").start().Authorities())
}

func TestANewRuleCutsOnlyTheRequestsThatItRefuses(t *testing.T) {
	r := newRig(t, apiSecret).start()
	finish := make(chan struct{})
	site := r.site(func(w http.ResponseWriter, request *http.Request) {
		w.(http.Flusher).Flush()
		select {
		case <-finish:
		case <-request.Context().Done():
		}
	})
	begin := func(path string) (rest func() error) {
		response, err := r.client.Do(r.request(http.MethodGet, site+path, nil)) //nolint:bodyclose // rest does
		require.NoError(t, err)
		return func() error {
			defer response.Body.Close()
			_, err := io.ReadAll(response.Body)
			return err
		}
	}
	billing, news := begin("/billing/live"), begin("/news")
	r.operator.Rules = denying("https://api.example.com/billing/*")
	r.ApplyRules(r.compile())
	r.told(`^violation: .*/billing/live`)
	require.Error(t, billing())
	assert.Equal(t, http.StatusForbidden, r.get(site+"/billing/live").StatusCode)
	close(finish)
	assert.NoError(t, news())
}
