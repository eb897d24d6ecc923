package server_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const anyCall = `{"tool":"a"}`

func withTokens(t *testing.T, cfg server.Config) server.Config {
	require.NoError(t, cfg.Tokens.Add("anyone", ""))
	require.NoError(t, cfg.Tokens.AddLines("# agents\r\nagent:a  token-a # first\r\n\r\n\tagent:b\ttoken#b"))
	return cfg
}

func TestTCPNeedsAToken(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, withTokens(t, server.Config{Listen: ":0"}))
	assert.Contains(t, s.server.URL, "http://127.0.0.1:")
	for token, want := range map[string]int{"": 401, "wrong": 401, "anyon": 401, "anyone": 200, "token-a": 200, "token#b": 200} {
		status, reply := s.as(token).checkText(anyCall)
		assert.Equal(t, want, status, token)
		assert.Equal(t, want == 200, reply.Effect == policy.Allow)
	}
	for path, want := range map[string]int{"/health": 200, "/openapi.yaml": 200, "/metrics": 401, "/v1/check": 405} {
		status, _ := s.as("").send(http.MethodGet, path, nil)
		assert.Equal(t, want, status, path)
	}
	assert.Equal(t, os.FileMode(0o600), must(os.Stat(s.socket)).Mode().Perm())
}

func TestATiedTokenSpeaksForOnePrincipal(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", tenOnly)}}, withTokens(t, server.Config{Listen: "127.0.0.1:0"}))
	status, _ := s.as("token-a").checkText(`{"tool":"quote.get","principal":"agent:b"}`)
	assert.Equal(t, http.StatusForbidden, status)
	call := fields{"tool": "quote.get", "session": "s"}
	for range 10 {
		s.as("token-a").judge(call)
	}
	assert.Equal(t, policy.SessionLimitExceeded, s.as("token-a").judge(call).Reason)
	assert.Equal(t, policy.Allow, s.as("token#b").judge(call).Effect)
	assert.Equal(t, "agent:a", s.records()[0].AgentID)
}

func TestForeignHostsAndOrigins(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, withTokens(t, server.Config{Listen: "127.0.0.1:0"}))
	for _, caller := range []*served{s, s.as("anyone")} {
		for header, want := range map[[2]string]int{
			{"Host", "rebound.example"}: 403, {"Host", "localhost.example:80"}: 403, {"Host", "LOCALHOST:1"}: 200, {"Host", "[::1]:1"}: 200,
			{"Origin", "https://page.example"}: 403, {"Origin", "null"}: 403, {"Origin", "http://localhost:3000"}: 403, {"Origin", caller.base}: 200,
		} {
			status, _ := caller.with(header[0], header[1]).checkText(anyCall)
			assert.Equal(t, want, status, header)
		}
	}
	status, _ := s.with("Host", "unix").checkText(anyCall)
	assert.Equal(t, http.StatusOK, status)
}

func loopbackCertificate(t *testing.T) (*tls.Certificate, *http.Client) {
	donor := httptest.NewTLSServer(nil)
	t.Cleanup(donor.Close)
	certificate := donor.TLS.Certificates[0]
	certificate.Leaf = donor.Certificate()
	return &certificate, donor.Client()
}

func TestTLS(t *testing.T) {
	certificate, client := loopbackCertificate(t)
	s := serveOn(t, sidecar.Config{}, withTokens(t, server.Config{Listen: "127.0.0.1:0", Certificate: certificate})).as("anyone")
	s.client = client
	defer client.CloseIdleConnections()
	for host, want := range map[string]int{"": 200, "example.com": 200, "example.org": 403} {
		status, _ := s.with("Host", host).checkText(anyCall)
		assert.Equal(t, want, status, host)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	certificate, _ := loopbackCertificate(t)
	side, running := newSidecar(t, sidecar.Config{}), serveOn(t, sidecar.Config{}, server.Config{})
	for want, cfg := range map[string]server.Config{
		"set CLAWGUARD_TOKEN":    {Listen: "127.0.0.1:0"},
		"a host and a port":      withTokens(t, server.Config{Listen: "8787"}),
		"needs TLS":              withTokens(t, server.Config{Listen: "0.0.0.0:0"}),
		"at least 16 characters": withTokens(t, server.Config{Listen: ":0", Certificate: certificate}),
		"could approve itself":   withTokens(t, server.Config{Console: "127.0.0.1:0", ConsoleToken: "token-a"}),
		"another sidecar":        {Socket: running.socket},
	} {
		_, err := server.Listen(t.Context(), side, cfg)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, policy.Allow, running.judge(fields{"tool": "a"}).Effect)
	for text, want := range map[string]string{"a b\nc": "line 2: want", "a b\nc b": "twice", "a é": "ASCII"} {
		assert.ErrorContains(t, new(server.Tokens).AddLines(text), want)
	}
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	side, path := newSidecar(t, sidecar.Config{}), shortSocket(t)
	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	_, err := server.Listen(t.Context(), side, server.Config{Socket: path})
	require.Error(t, err)
	assert.Equal(t, "mine", string(must(os.ReadFile(path))))

	require.NoError(t, os.Remove(path))
	stale := must(net.ListenUnix("unix", &net.UnixAddr{Name: path}))
	stale.SetUnlinkOnClose(false)
	require.NoError(t, stale.Close())
	_, err = server.Listen(t.Context(), side, server.Config{Socket: path})
	assert.NoError(t, err)
}
