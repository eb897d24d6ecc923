package oauth

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// inMemory answers each request with a text, and dials nothing.
type inMemory func(*http.Request) string

func (answer inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(answer(r)))}, nil
}

func FuzzASignIn(f *testing.F) {
	const (
		resource = `{"resource":"https://mcp.example.com/mcp","authorization_servers":["https://login.example.com"]}`
		issuer   = `{"issuer":"https://login.example.com","authorization_endpoint":"https://login.example.com/a",
			"token_endpoint":"https://api.example.com/t","registration_endpoint":"https://other.example.org/r"}`
	)
	f.Add(resource, issuer, "state=s&redirect_uri=http://localhost:7/back")
	f.Add(resource, issuer, `{"redirect_uris":["http://127.0.0.1:7/back"]}`)
	f.Add("", `{"issuer":1}`, `Bearer resource_metadata="https://mcp.example.com/m"`)
	f.Fuzz(func(t *testing.T, resource, issuer, fromClient string) {
		relay := New(mustParse(t, "https://mcp.example.com/mcp"), nil, slog.New(slog.DiscardHandler))
		document := func(r *http.Request) string {
			if r.URL.Host == "mcp.example.com" && !strings.HasPrefix(r.URL.Path, issuerPath) {
				return resource
			}
			return issuer
		}
		relay.reach.direct = inMemory(func(r *http.Request) string {
			assert.True(t, sameOrigin(r.URL, relay.reach.server), "%s is reached with no check of its address", r.URL)
			return document(r)
		})
		relay.reach.public = inMemory(func(r *http.Request) string {
			assert.Equal(t, "https", r.URL.Scheme)
			return document(r)
		})
		relay.Rechallenge([]string{fromClient}, "127.0.0.1:3001")
		p, err := relay.discover(t.Context())
		if err != nil {
			return
		}
		for _, e := range endpoints {
			for _, method := range []string{http.MethodGet, http.MethodPost} {
				r := httptest.NewRequest(method, front+ownPath+p.id()+"/"+string(e), strings.NewReader(fromClient))
				r.URL.RawQuery = fromClient
				assert.True(t, relay.Serve(httptest.NewRecorder(), r))
			}
		}
	})
}
