package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// provider is the real authorization server, as the MCP server names it.
type provider struct {
	// resource is the MCP server's name there. It is empty for a server of 2025-03-26, which has no metadata.
	resource string
	scopes   []string

	issuer    string
	issuerURL *url.URL
	metadata  object
}

// id changes with the resource or the issuer, so that a client keeps their credentials apart.
func (p *provider) id() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", p.resource, p.issuer))
	return hex.EncodeToString(sum[:16])
}

var errNoSignIn = refused{http.StatusNotFound, "invalid_request", "the server publishes no OAuth metadata; if it needs a token, give the client an Authorization header"}

// discover finds the provider in the order that MCP gives. It keeps nothing, as sign-ins are rare.
func (rl *Relay) discover(ctx context.Context) (*provider, error) {
	server := rl.reach.server
	places := []string{origin(server) + resourcePath + rl.path(), origin(server) + resourcePath}
	if announced := rl.announced.Load(); announced != nil {
		places = slices.Insert(places, 0, announced.String())
	}
	var described struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported"`
	}
	hasMetadata, err := rl.first(ctx, server, places, &described)
	if err != nil {
		return nil, err
	} else if hasMetadata && !covers(described.Resource, server) { // or the server would be sent another's tokens
		return nil, fmt.Errorf("the server's metadata is about %.300q, and not about the --url; if you meant that server, give it as --url", described.Resource)
	}

	p := &provider{resource: described.Resource, scopes: described.Scopes}
	named := append(described.Issuers, origin(server))[0]
	if p.issuerURL, err = rl.reach.issuer(named); err != nil {
		return nil, fmt.Errorf("the server's authorization server: %w", err)
	}
	const openID = "/.well-known/openid-configuration"
	at, path := origin(p.issuerURL), strings.TrimSuffix(p.issuerURL.EscapedPath(), "/")
	found, err := rl.first(ctx, p.issuerURL, []string{at + issuerPath + path, at + openID + path, at + path + openID}, &p.metadata)
	p.issuer, _ = p.metadata["issuer"].(string)
	switch {
	case !hasMetadata && (err != nil || !found):
		return nil, errNoSignIn
	case err != nil:
		return nil, err
	case !found:
		return nil, fmt.Errorf("the authorization server %.300q publishes no metadata; give the client an Authorization header instead", named)
	case strings.TrimSuffix(p.issuer, "/") != strings.TrimSuffix(named, "/"):
		return nil, fmt.Errorf("the metadata of the authorization server %.300q names another issuer, which its operator must mend", named)
	}
	return p, nil
}

// first decodes the first JSON document that one of some places has. They are all on the origin of site.
func (rl *Relay) first(ctx context.Context, site *url.URL, places []string, into any) (found bool, err error) {
	for _, place := range slices.Compact(places) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
		if err != nil {
			return false, err
		}
		got, err := rl.reach.do(request, site)
		switch {
		case err != nil:
			return false, err
		case got.status >= http.StatusInternalServerError:
			return false, fmt.Errorf("%s answered with status %d when asked for its metadata; try again later", origin(site), got.status)
		case got.status != http.StatusOK, !strings.HasPrefix(strings.TrimSpace(string(got.body)), "{"): // some sites have a page for every path
		case json.Unmarshal(got.body, into) != nil:
			return false, fmt.Errorf("the metadata of %s is not valid, which its operator must mend", origin(site))
		default:
			return true, nil
		}
	}
	return false, nil
}

// covers reports whether a resource is the server, or a folder of its origin that holds it.
func covers(resource string, server *url.URL) bool {
	named, err := url.Parse(resource)
	return err == nil && sameOrigin(named, server) && strings.HasPrefix(server.EscapedPath()+"/", strings.TrimSuffix(named.EscapedPath(), "/")+"/")
}
