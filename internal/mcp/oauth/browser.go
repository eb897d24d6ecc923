package oauth

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// The real authorization server signs its answer with its own name (RFC 9207), which is not the
// one that the client expects. So the browser comes back through the relay, which checks that name
// and puts its own there. It does so only on the way to a client on this machine.

const (
	// statePrefix marks a browser that comes back.
	statePrefix = "clawguard-"
	// The last maxVisits sign-ins can be finished, each within maxVisit. One's query has up to maxQuery bytes.
	maxVisits = 256
	maxVisit  = 15 * time.Minute
	maxQuery  = 16 << 10
)

// visit is a sign-in that is under way in a browser.
type visit struct {
	began time.Time
	// redirect and state are the client's. state is nil if it gave none.
	redirect *url.URL
	state    []string
	// issuer is the real one, and ownIssuer the one that the client knows. namesItself says that the answer must name the first.
	issuer, ownIssuer string
	namesItself       bool
}

// viaRelay returns the redirect URI that stands in for a client's, which it also returns, if that is on loopback.
// It differs only in the port where it can, since an authorization server is to take any port there (RFC 8252).
func viaRelay(redirect string, r *http.Request) (own, client *url.URL) {
	client, err := parse(redirect)
	if err != nil || client.Scheme != "http" || !hosts.IsLoopback(client.Hostname()) {
		return nil, nil
	}
	own, front := new(*client), &url.URL{Host: r.Host}
	own.Host = r.Host
	if strings.EqualFold(client.Hostname(), "localhost") || strings.EqualFold(front.Hostname(), "localhost") {
		own.Host = net.JoinHostPort(client.Hostname(), front.Port())
	}
	return own, client
}

// retarget makes the parameters of a request into those for the real authorization
// server. It returns the client's redirect URI, if it has put the relay's in its place.
func (p *provider) retarget(params url.Values, r *http.Request) *url.URL {
	params.Del("resource")
	if p.resource != "" {
		params.Set("resource", p.resource)
	}
	own, client := viaRelay(params.Get("redirect_uri"), r)
	if own != nil {
		params.Set("redirect_uri", own.String())
	}
	return client
}

// sendBrowser sends a browser on to the real authorization endpoint.
func (rl *Relay) sendBrowser(w http.ResponseWriter, r *http.Request, p *provider, to *url.URL) error {
	params, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil || len(r.URL.RawQuery) > maxQuery {
		return invalid(fmt.Sprintf("the query cannot be read, or is longer than %d KiB", maxQuery>>10))
	}
	if client := p.retarget(params, r); client != nil {
		state := statePrefix + rand.Text()
		rl.visits.Add(state, visit{
			began: time.Now(), redirect: client, state: params["state"], issuer: p.issuer, ownIssuer: p.issuerFor(r),
			namesItself: p.metadata["authorization_response_iss_parameter_supported"] == true,
		})
		params.Set("state", state)
	}
	redirect(w, to, params)
	return nil
}

// comeBack sends a browser on to the client, with the authorization server's answer.
func (rl *Relay) comeBack(w http.ResponseWriter, r *http.Request) error {
	params := r.URL.Query()
	state := params.Get("state")
	v, found := rl.visits.Get(state)
	switch {
	case !found || !rl.visits.Remove(state) || time.Since(v.began) > maxVisit:
		return invalid(fmt.Sprintf("this sign-in is over, or took more than %g minutes; start it again in the client", maxVisit.Minutes()))
	case (v.namesItself || params.Has("iss")) && (len(params["iss"]) != 1 || params.Get("iss") != v.issuer):
		return invalid(fmt.Sprintf("this answer is not from %.300q, where the sign-in began, so it is not passed on", v.issuer))
	}
	params["state"] = v.state
	params.Set("iss", v.ownIssuer)
	redirect(w, v.redirect, params)
	return nil
}

// redirect sends a browser to an address, with more parameters in its query.
func redirect(w http.ResponseWriter, to *url.URL, params url.Values) {
	to = new(*to)
	query := to.Query()
	maps.Copy(query, params)
	to.RawQuery = query.Encode()
	w.Header().Set("Location", to.String())
	w.WriteHeader(http.StatusFound)
}
