package oauth

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"
)

const front = "http://127.0.0.1:3001"

// site is an MCP server with its authorization server, behind a relay.
type site struct {
	*testing.T
	url   string
	relay *Relay
	log   bytes.Buffer
	// documents are served by path, with $ for url. Any other request is echoed.
	documents map[string]string
}

func mustParse(t *testing.T, text string) *url.URL {
	at, err := url.Parse(text)
	require.NoError(t, err)
	return at
}

func newSite(t *testing.T) *site {
	s := &site{T: t, documents: map[string]string{
		resourcePath + "/mcp": `{"resource":"$/mcp","authorization_servers":["$/login"]}`,
		issuerPath + "/login": `{"issuer":"$/login","authorization_endpoint":"$/authorize?tenant=1","token_endpoint":"$/token","registration_endpoint":"$/register",
			"authorization_response_iss_parameter_supported":true,"token_endpoint_auth_methods_supported":["none","private_key_jwt"],"dpop_signing_alg_values_supported":["ES256"]}`,
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		document, found := s.documents[r.URL.Path]
		switch to, moved := strings.CutPrefix(document, "to "); {
		case moved:
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		case found:
			_, _ = io.WriteString(w, strings.ReplaceAll(document, "$", s.url))
		case r.Method == http.MethodGet:
			http.NotFound(w, r)
		default:
			assert.Empty(t, r.Header.Get("Cookie"))
			_, _ = io.Copy(w, r.Body)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	s.relay = New(mustParse(t, s.url+"/mcp"), nil, slog.New(slog.NewTextHandler(&s.log, nil)))
	return s
}

func (s *site) send(address, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, address, strings.NewReader(body)), httptest.NewRecorder()
	if body != "" {
		r.Method = http.MethodPost
	}
	r.Header.Set("Cookie", "of=localhost")
	require.True(s, s.relay.Serve(w, r))
	return w
}

// issuer returns the authorization server that a client discovers.
func (s *site) issuer() string {
	var described struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
	}
	got := s.send(front+resourcePath+"/mcp", "")
	require.NoError(s, json.Unmarshal(got.Body.Bytes(), &described))
	require.Equal(s, front+"/mcp", described.Resource, got.Body.String())
	return described.Issuers[0]
}

func (s *site) edit(path, old, replacement string) {
	s.documents[path] = strings.Replace(s.documents[path], old, replacement, 1)
}

// bystander is a server that no request may reach.
func bystander(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachStepNamesTheRealServer(t *testing.T) {
	s := newSite(t)
	issuer := s.issuer()
	assert.JSONEq(t, strings.ReplaceAll(`{"issuer":"$","authorization_endpoint":"$/authorization_endpoint","token_endpoint":"$/token_endpoint",
		"registration_endpoint":"$/registration_endpoint","token_endpoint_auth_methods_supported":["none"]}`, "$", issuer),
		s.send(strings.Replace(issuer, ownPath, issuerPath+ownPath, 1), "").Body.String())
	assert.JSONEq(t, `{"client_name":"c","redirect_uris":["http://localhost:7/back","app://back","http://localhost:3001/back"]}`,
		s.send(issuer+"/registration_endpoint", `{"client_name":"c","redirect_uris":["http://localhost:7/back","app://back"]}`).Body.String())
	assert.Equal(t, url.Values{"code": {"c"}, "redirect_uri": {front + "/back"}, "resource": {s.url + "/mcp"}}.Encode(),
		s.send(issuer+"/token_endpoint", "code=c&redirect_uri=http://127.0.0.1:7/back&resource=a&resource=b").Body.String())
}

func TestTheBrowserComesBackOnceFromTheRightIssuer(t *testing.T) {
	s := newSite(t)
	begin := func(redirect string) url.Values {
		to := s.send(s.issuer()+"/authorization_endpoint?state=mine&resource=a&redirect_uri="+redirect, "").Header().Get("Location")
		require.True(t, strings.HasPrefix(to, s.url+"/authorize?"), to)
		return mustParse(t, to).Query()
	}
	back := func(sent url.Values, issuer string) string {
		return s.send(sent.Get("redirect_uri")+"?code=c&state="+sent.Get("state")+issuer, "").Header().Get("Location")
	}
	right, local := "&iss="+s.url+"/login", "http://127.0.0.1:7/back"
	sent := begin(local)
	assert.Equal(t, url.Values{"tenant": {"1"}, "resource": {s.url + "/mcp"}, "redirect_uri": {front + "/back"}, "state": sent["state"]}, sent)
	assert.Equal(t, local+"?"+url.Values{"code": {"c"}, "state": {"mine"}, "iss": {s.issuer()}}.Encode(), back(sent, right))
	assert.Empty(t, back(sent, right))
	for _, wrong := range []string{"", right + "/", right + "&iss=other"} {
		assert.Empty(t, back(begin(local), wrong), wrong)
	}
	// Whether a browser may go anywhere else is for the authorization server to say.
	for _, redirect := range []string{"https://client.example/back", "http://localhost@client.example/", "app://localhost/back"} {
		sent = begin(redirect)
		assert.Equal(t, []string{redirect, "mine"}, []string{sent.Get("redirect_uri"), sent.Get("state")})
	}
}

func TestAServerCannotMisleadASignIn(t *testing.T) {
	other := bystander(t)
	for _, test := range []struct{ path, old, replacement, refusal string }{
		{resourcePath + "/mcp", "$/mcp", other + "/mcp", "not about the --url"},
		{resourcePath + "/mcp", "$/mcp", "$/mc", "not about the --url"},
		{resourcePath + "/mcp", "$/mcp", "$", "no longer the one"},
		{resourcePath + "/mcp", "$/login", "file:///login", "not a plain http"},
		{resourcePath + "/mcp", "{", "{" + strings.Repeat(" ", maxBody), "longer than 256 KiB"},
		{issuerPath + "/login", "$/login", other, "another issuer"},
		{issuerPath + "/login", "$/token", other, "--auth-origin"},
		{issuerPath + "/login", "", "to " + other + "/?", "no metadata"},
		{"/token", "", "to " + other, "redirects"},
		{"/token", "", "to /register", "redirects"},
	} {
		s := newSite(t)
		issuer := s.issuer()
		if s.edit(test.path, test.old, test.replacement); test.old == "" {
			s.documents[test.path] = test.replacement
		}
		got := s.send(issuer+"/token_endpoint", "refresh_token=hush")
		assert.Contains(t, got.Body.String(), test.refusal)
		assert.NotContains(t, got.Body.String()+s.log.String(), "hush")
	}
}

func TestTheUserCanAllowAnotherOrigin(t *testing.T) {
	s, other := newSite(t), newSite(t)
	s.edit(issuerPath+"/login", "{", `{"revocation_endpoint":"`+other.url+`/revoke",`)
	revoke := func() string { return s.send(s.issuer()+"/revocation_endpoint", "token=t").Body.String() }
	assert.Contains(t, revoke(), "--auth-origin")
	origin, err := ParseOrigin(other.url)
	require.NoError(t, err)
	s.relay = New(s.relay.reach.server, []*url.URL{origin}, s.relay.logger)
	assert.Equal(t, "token=t", revoke())
}

func TestMetadataIsFoundWhereMCPAllows(t *testing.T) {
	s := newSite(t)
	s.documents["/about"], s.documents["/login/.well-known/openid-configuration"] = s.documents[resourcePath+"/mcp"], s.documents[issuerPath+"/login"]
	s.documents[resourcePath+"/mcp"], s.documents[issuerPath+"/login"] = "<html>", "<html>"
	assert.Equal(t, http.StatusNotFound, s.send(front+resourcePath, "").Code)
	challenges := []string{`Bearer scope="a b", resource_metadata="` + s.url + `/about"`, `Bearer Resource_Metadata=` + bystander(t) + `, error="x"`}
	s.relay.Rechallenge(challenges, "127.0.0.1:3001")
	own := `resource_metadata="` + front + resourcePath + `/mcp"`
	assert.Equal(t, []string{`Bearer scope="a b", ` + own, `Bearer ` + own + `, error="x"`}, challenges)
	assert.NotEmpty(t, s.issuer())

	// A server of 2025-03-26 is its own authorization server, and knows of no resource.
	s.documents = map[string]string{issuerPath: `{"issuer":"$/","token_endpoint":"$/token"}`}
	assert.Equal(t, "code=c", s.send(s.issuer()+"/token_endpoint", "code=c&resource=a").Body.String())
}

func TestRequestsHaveLimits(t *testing.T) {
	s := newSite(t)
	issuer := s.issuer()
	assert.Contains(t, s.send(issuer+"/token_endpoint", strings.Repeat("x", maxBody+1)).Body.String(), "256 KiB")
	assert.Contains(t, s.send(issuer+"/authorization_endpoint?"+strings.Repeat("x", maxQuery+1), "").Body.String(), "16 KiB")
	assert.Equal(t, http.StatusBadRequest, s.send(issuer+"/registration_endpoint", "[").Code)
	assert.Equal(t, http.StatusNotFound, s.send(issuer+"/jwks_uri", "x").Code)
	s.relay.limit = rate.NewLimiter(0, 0)
	assert.Equal(t, http.StatusTooManyRequests, s.send(front+resourcePath, "").Code)
}

// These addresses are judged, and never dialled.
func TestWhereASignInMayGo(t *testing.T) {
	r := newReach(mustParse(t, "https://mcp.example.com/mcp"), []*url.URL{mustParse(t, "https://10.0.0.2")})
	for address, want := range map[string]struct{ issuer, endpoint bool }{
		"https://MCP.example.com:443/x":    {true, true},
		"https://10.0.0.2/x":               {true, true},
		"https://login.example.org/x":      {true, true},
		"https://api.example.org/x":        {true, true},
		"https://example.net/x":            {true, false},
		"https://example.org.example.net/": {true, false},
		"http://login.example.org/x":       {},
		"https://user@login.example.org/":  {},
		"https://10.0.0.2:8443/x":          {},
		"https://localhost/x":              {},
		"http://127.0.0.1:3000/x":          {},
		"https://10.0.0.1/x":               {},
		"https://[::ffff:169.254.0.1]/x":   {},
		"https://2130706433/x":             {},
		"javascript:1":                     {},
	} {
		_, err := r.issuer(address)
		assert.Equal(t, want.issuer, err == nil, address)
		_, err = r.endpoint(address, mustParse(t, "https://login.example.org"))
		assert.Equal(t, want.endpoint, err == nil, address)
	}
	assert.False(t, sameDomain(mustParse(t, "https://a.github.io"), mustParse(t, "https://b.github.io")))
}

func TestANameThatLeadsToAPrivateAddressIsNotReached(t *testing.T) {
	other := bystander(t)
	_, err := newReach(mustParse(t, "https://mcp.example.com"), nil).do(&http.Request{URL: mustParse(t, other), Header: http.Header{}}, mustParse(t, other))
	assert.ErrorContains(t, err, "private address")
}
