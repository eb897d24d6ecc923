// Package oauth lets an MCP client sign in to a server that it reaches through the proxy.
//
// A client asks for a token only for the URL that it speaks to, and a server takes only one
// for its own. So a [Relay] poses as the authorization server of the proxy's URL, and passes each
// step on to the real one with the server's URL as the resource. The client registers under its
// own name and keeps its own tokens. The relay keeps no token, code or secret, and logs none.
//
// It makes each check that the client would have made of the real servers (discover.go),
// and goes only where a sign-in needs to (reach.go).
package oauth

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ethereum/go-ethereum/common/lru"
	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"
)

const (
	resourcePath = "/.well-known/oauth-protected-resource"
	issuerPath   = "/.well-known/oauth-authorization-server"
	// The relay's issuer is at ownPath followed by [provider.id], and its endpoints are below that.
	ownPath = "/clawguard-oauth/"

	// requestRate is how many requests a second are served, after a burst of requestBurst.
	requestRate, requestBurst = 10, 100
)

// endpoint is a step of a sign-in, under its key in an authorization server's metadata.
type endpoint string

const (
	authorization endpoint = "authorization_endpoint"
	registration  endpoint = "registration_endpoint"
	token         endpoint = "token_endpoint"
	revocation    endpoint = "revocation_endpoint"
)

var endpoints = []endpoint{authorization, registration, token, revocation}

// Relay passes on the sign-ins to one MCP server.
type Relay struct {
	reach  *reach
	logger *slog.Logger
	limit  *rate.Limiter
	// announced is where the server's last challenge said that its metadata is.
	announced atomic.Pointer[url.URL]
	// visits holds the browsers that have been sent to sign in, by the state that they will come back with.
	visits *lru.Cache[string, visit]
}

// New returns the relay for the MCP server at a URL. It may also reach the origins, which the user has named.
func New(server *url.URL, origins []*url.URL, logger *slog.Logger) *Relay {
	return &Relay{reach: newReach(server, origins), logger: logger, limit: rate.NewLimiter(requestRate, requestBurst), visits: lru.NewCache[string, visit](maxVisits)}
}

var metadataParam = regexp.MustCompile(`(?i)\bresource_metadata\s*=\s*(?:"([^"]*)"|([^\s,]*))`)

// Rechallenge makes the server's WWW-Authenticate lead to the proxy, which the client knows as host.
func (rl *Relay) Rechallenge(challenges []string, host string) {
	for i, challenge := range challenges {
		found := metadataParam.FindStringSubmatch(challenge)
		if found == nil {
			continue
		}
		if at, err := url.Parse(found[1] + found[2]); err == nil && sameOrigin(at, rl.reach.server) {
			rl.announced.Store(at)
		}
		challenges[i] = metadataParam.ReplaceAllLiteralString(challenge, fmt.Sprintf("resource_metadata=%q", "http://"+host+resourcePath+rl.path()))
	}
}

// path is that of the MCP server, here and there, with no final slash.
func (rl *Relay) path() string { return strings.TrimSuffix(rl.reach.server.EscapedPath(), "/") }

// Serve answers a request if it is a step of a sign-in, and reports whether it was. Its Host must be loopback.
func (rl *Relay) Serve(w http.ResponseWriter, r *http.Request) bool {
	var serve func(http.ResponseWriter, *http.Request) error
	switch path := strings.TrimSuffix(r.URL.EscapedPath(), "/"); {
	case r.URL.RawQuery != "" && strings.HasPrefix(r.URL.Query().Get("state"), statePrefix):
		serve = rl.comeBack
	case path == resourcePath, path == resourcePath+rl.path():
		serve = rl.describeResource
	case strings.HasPrefix(path, issuerPath+ownPath):
		serve = rl.describeIssuer
	case strings.HasPrefix(path, ownPath):
		serve = rl.step
	default:
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if !rl.limit.Allow() {
		rl.fail(w, refused{http.StatusTooManyRequests, "temporarily_unavailable", fmt.Sprintf("more than %d requests a second are about a sign-in; try again", requestRate)})
	} else if err := serve(w, r); err != nil {
		rl.fail(w, err)
	}
	return true
}

// refused is a fault of the request. Any other error is one of the servers behind the relay.
type refused struct {
	status    int
	code, why string
}

func (r refused) Error() string { return r.why }

func invalid(why string) error { return refused{http.StatusBadRequest, "invalid_request", why} }

func (rl *Relay) fail(w http.ResponseWriter, err error) {
	fault, ok := errors.AsType[refused](err)
	if !ok {
		fault = refused{http.StatusBadGateway, "server_error", "the sign-in cannot go on: " + err.Error()}
		rl.logger.Warn("clawguard: " + fault.why) // some clients show no more than the status
	}
	w.WriteHeader(fault.status)
	_ = write(w, object{"error": fault.code, "error_description": "clawguard: " + strings.ToValidUTF8(fault.why, "")})
}

type object = map[string]any

func write(w http.ResponseWriter, document object) error {
	data, err := json.Marshal(document, json.Deterministic(true))
	_, _ = w.Write(data) // the client may have left
	return err
}

// issuerFor is the name under which a client knows the authorization server.
func (p *provider) issuerFor(r *http.Request) string { return "http://" + r.Host + ownPath + p.id() }

// describeResource serves the protected resource's metadata (RFC 9728).
func (rl *Relay) describeResource(w http.ResponseWriter, r *http.Request) error {
	p, err := rl.discover(r.Context())
	if err != nil {
		return err
	}
	document := object{"resource": "http://" + r.Host + rl.path(), "authorization_servers": []string{p.issuerFor(r)}}
	if p.scopes != nil {
		document["scopes_supported"] = p.scopes
	}
	return write(w, document)
}

// describeIssuer serves the authorization server's metadata (RFC 8414). It offers only what survives
// the relay: a proof that is signed for the relay's address would be of no use at the real one.
func (rl *Relay) describeIssuer(w http.ResponseWriter, r *http.Request) error {
	p, err := rl.discoverAs(r, strings.TrimPrefix(r.URL.Path, issuerPath+ownPath))
	if err != nil {
		return err
	}
	document := object{"issuer": p.issuerFor(r)}
	for _, e := range endpoints {
		if p.metadata[string(e)] != nil {
			document[string(e)] = p.issuerFor(r) + "/" + string(e)
		}
	}
	for _, key := range []string{"scopes_supported", "response_types_supported", "grant_types_supported", "code_challenge_methods_supported"} {
		if value := p.metadata[key]; value != nil {
			document[key] = value
		}
	}
	const authMethods = "token_endpoint_auth_methods_supported"
	if methods, listed := p.metadata[authMethods].([]any); listed {
		document[authMethods] = slices.DeleteFunc(methods, func(method any) bool {
			return method != "none" && method != "client_secret_basic" && method != "client_secret_post"
		})
	}
	// Registering is preferred, as the relay can then add its own redirect URI.
	const byDocument = "client_id_metadata_document_supported"
	if p.metadata[byDocument] == true && p.metadata[string(registration)] == nil {
		document[byDocument] = true
	}
	return write(w, document)
}

// discoverAs returns the provider that a client knows by an id. It refuses if that is no longer
// the server's, as what the client holds from one authorization server must never reach another.
func (rl *Relay) discoverAs(r *http.Request, id string) (*provider, error) {
	p, err := rl.discover(r.Context())
	if err == nil && p.id() != id {
		return nil, refused{http.StatusBadRequest, "invalid_client", "the server, or its authorization server, is no longer the one that this client signed in to; clear the client's sign-in, and sign in again"}
	}
	return p, err
}

// step serves one of the endpoints.
func (rl *Relay) step(w http.ResponseWriter, r *http.Request) error {
	id, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, ownPath), "/")
	e := endpoint(name)
	method := http.MethodPost
	if e == authorization {
		method = http.MethodGet
	}
	if !slices.Contains(endpoints, e) || r.Method != method {
		return refused{http.StatusNotFound, "invalid_request", "that is no step of a sign-in"}
	}
	p, err := rl.discoverAs(r, id)
	if err != nil {
		return err
	}
	named, _ := p.metadata[name].(string)
	to, err := rl.reach.endpoint(named, p.issuerURL)
	switch {
	case err != nil:
		return fmt.Errorf("the authorization server's %s: %w", name, err)
	case e == authorization:
		return rl.sendBrowser(w, r, p, to)
	}
	return rl.post(w, r, p, e, to)
}
