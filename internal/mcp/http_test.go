package mcp

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// front returns the guard of a scripted server, under a skill that grants the tool a.
func front(t *testing.T, script http.HandlerFunc) http.Handler {
	p, _ := newProxy(t, "allowed-tools: a", "")
	server := httptest.NewServer(script)
	t.Cleanup(server.Close)
	target, err := url.Parse(server.URL + "/mcp")
	require.NoError(t, err)
	return p.Handler(target)
}

func TestHTTPRequests(t *testing.T) {
	handler := front(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") == "moved" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		} else if r.Header.Get("Upgrade") == "" {
			_, _ = w.Write(body)
		}
	})
	good := call("a", "")
	for _, test := range []struct {
		method, header, value, body string
		status                      int
		answer                      string
	}{
		{"", "Origin", "http://localhost:5173", good, 200, good},
		{"", "Mcp-Method", callTool, good, 200, good},
		{"", "Mcp-Name", "=?base64?YQ==?=", good, 200, good},
		{"", "Upgrade", "h2c", good, 200, good},
		{"", "Accept", "application/json", listing("", "a", "b"), 200, listing("", "a")},
		{"", "Accept", "application/json", strings.Repeat(" ", pieceSize) + listing("", "a", "b"), 200, listing("", "a")},
		{"", "Mcp-Name", "b", call("b", ""), 200, `"isError":true`},
		{"GET", "Mcp-Name", "b", call("b", ""), 200, `"isError":true`},
		{"", "Mcp-Name", "b", good, 400, `"code":-32020`},
		{"", "Mcp-Name", "=?base64?!?=", good, 400, `"code":-32020`},
		{"", "Mcp-Method", callTool, request("ping", "{}"), 400, `"code":-32020`},
		{"", "Content-Type", "application/json; charset=utf-7", good, 400, "UTF-8"},
		{"", "Content-Encoding", "gzip", good, 400, "compressed"},
		{"", "Accept", "*/*", "[" + good + "]", 400, "batch"},
		{"", "Accept", "*/*", "{", 400, `"code":-32600`},
		{"", "Accept", "*/*", resource(readResource, "db://1"), 200, `"code":-31003`},
		{"", "Origin", "https://example.com", good, 403, "Origin"},
		{"", "Origin", "null", good, 403, "Origin"},
		{"", "Host", "localhost.example.com", good, 403, "Host"},
		{"", "Authorization", "moved", good, 502, "redirects"},
	} {
		r := httptest.NewRequest(cmp.Or(test.method, http.MethodPost), "/mcp", strings.NewReader(test.body))
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set(test.header, test.value)
		r.Host = cmp.Or(r.Header.Get("Host"), "127.0.0.1:1")
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		assert.Equal(t, test.status, w.Code, test)
		assert.Contains(t, w.Body.String(), test.answer, test)
	}
}

func TestEventsPassAsTheyCome(t *testing.T) {
	events := make(chan string)
	proxy := httptest.NewServer(front(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		for event := range events {
			_, _ = io.WriteString(w, event)
			w.(http.Flusher).Flush()
		}
	}))
	defer proxy.Close()
	defer close(events)
	response, err := http.Get(proxy.URL + "/mcp")
	require.NoError(t, err)
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	for sent, want := range map[string]string{
		": alive\n": "",
		"id: 1\r\ndata: {\"method\":\"notifications/progress\"}\r\n\r\n":                                 "",
		"id: 2\ndata: {\"id\":1,\"result\":\ndata: {\"tools\":[{\"name\":\"a\"},{\"name\":\"b\"}]}}\n\n": "id: 2\ndata: " + listing("", "a") + "\n",
	} {
		events <- sent
		got := make([]byte, len(cmp.Or(want, sent)))
		_, err := io.ReadFull(stream, got)
		require.NoError(t, err)
		assert.Equal(t, cmp.Or(want, sent), string(got))
	}
}

func TestAChallengeLeadsToTheProxyAndATokenPasses(t *testing.T) {
	handler := front(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer good" {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/.well-known/oauth-protected-resource"`)
			http.Error(w, "no valid token", http.StatusUnauthorized)
		}
	})
	for _, test := range []struct {
		path, authorization string
		status              int
		answer              string
	}{
		{"/mcp", "", 401, `resource_metadata="http://localhost/.well-known/oauth-protected-resource/mcp"`},
		{"/mcp", "Bearer expired", 401, "no valid token"},
		{"/mcp", "Bearer good", 200, ""},
		{"/.well-known/oauth-protected-resource/mcp", "", 404, "give the client an Authorization header"},
		{"/register", "", 404, "only /mcp is served here"},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://localhost"+test.path, nil)
		r.Header.Set("Authorization", test.authorization)
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		assert.Equal(t, test.status, w.Code, test)
		assert.Contains(t, w.Body.String()+w.Header().Get(challengeHeader), test.answer, test)
	}
}
