package server

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// MinPublicToken is the length of the shortest token that may guard an address off loopback.
const MinPublicToken = 16

// Tokens are bearer tokens, each tied to a principal or to none. They are kept as
// digests, so the time of a look-up tells nothing of them. The zero value holds none.
type Tokens struct {
	principals map[[sha256.Size]byte]string
	weak       bool
}

// Add accepts a token. If the principal is empty, its bearer may speak for any.
func (t *Tokens) Add(token, principal string) error {
	spaced := func(r rune) bool { return r <= ' ' }
	switch _, known := t.find(token); {
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return spaced(r) || r > '~' }):
		return errors.New("a token must be printable ASCII, with no space")
	case strings.ContainsFunc(principal, spaced) || len(principal) > sidecar.MaxName:
		return fmt.Errorf("a principal that has a token must have no space, and at most %d bytes", sidecar.MaxName)
	case known:
		return errors.New("one token is given twice; give each principal its own")
	case t.principals == nil:
		t.principals = map[[sha256.Size]byte]string{}
	}
	t.principals[sha256.Sum256([]byte(token))], t.weak = principal, t.weak || len(token) < MinPublicToken
	return nil
}

// AddLines accepts a token for each line "PRINCIPAL TOKEN". Blank lines and # comments are skipped.
func (t *Tokens) AddLines(text string) error {
	before := len(t.principals)
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		words := strings.Fields(line)
		if at := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); at >= 0 {
			words = words[:at]
		}
		switch len(words) {
		case 0:
		case 2:
			if err := t.Add(words[1], words[0]); err != nil {
				return fmt.Errorf("line %d: %w", i+1, err)
			}
		default:
			return fmt.Errorf("line %d: want a principal, a space and a token", i+1)
		}
	}
	if len(t.principals) == before {
		return errors.New("it holds no token; want a principal, a space and a token on each line")
	}
	return nil
}

func (t *Tokens) find(token string) (principal string, known bool) {
	principal, known = t.principals[sha256.Sum256([]byte(token))]
	return principal, known
}

// access is what one listener asks of a request.
type access struct {
	// listen is the name or address that the operator gave.
	listen      string
	certificate *x509.Certificate
	tokens      *Tokens
	// socket says that only this user can connect, so that no token is needed.
	socket bool
}

var (
	errNoToken    = errors.New("MISSING_AUTHORIZATION: send the header Authorization: Bearer TOKEN")
	errWrongToken = errors.New("INVALID_TOKEN: it is not a bearer token of this address; send one that this server was started with")
)

// bearer returns the principal to which an Authorization header's token is tied, or "" for any.
func (a access) bearer(authorization string) (principal string, err error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	principal, known := a.tokens.find(strings.TrimSpace(token))
	switch {
	case known && strings.EqualFold(scheme, "Bearer"), a.socket:
		return principal, nil
	case scheme == "":
		return "", errNoToken
	}
	return "", errWrongToken
}

// checkHost keeps out a web page, even one whose own name leads here. Clients of a
// Unix socket make a name up, so there any without a dot will do.
func (a access) checkHost(host string, origins []string) error {
	name := (&url.URL{Host: host}).Hostname()
	known := name != "" && strings.EqualFold(name, a.listen) || a.socket && !strings.Contains(name, ".") || hosts.IsLoopback(name) ||
		a.certificate != nil && a.certificate.VerifyHostname(name) == nil
	switch {
	case !known:
		return errors.New("the Host header is not loopback, the address listened on, or a name in the certificate; use one of those in the URL")
	case slices.ContainsFunc(origins, func(origin string) bool { return origin != a.scheme()+host }):
		return errors.New("requests from another origin are refused")
	}
	return nil
}

func (a access) scheme() string {
	if a.certificate != nil {
		return "https://"
	}
	return "http://"
}

func refuseOperator(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(denial(withStatus(status, err))) // only the client is the worse for it
}

// console lets anyone load the page and offer a code, and only the operator call its routes.
func (a access) console(next, signIn http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /signin", signIn)
	mux.Handle("/", next)
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := a.bearer(r.Header.Get("Authorization")); err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuseOperator(w, http.StatusUnauthorized, err)
			return
		}
		next.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := a.checkHost(r.Host, r.Header["Origin"]); err != nil {
			refuseOperator(w, http.StatusForbidden, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// admit refuses a call that is invalid, and holds any other to the principal of its token.
// That one's sessions are its own, so it cannot spend or stop another's.
func (r request) admit(call *policy.Call, invalid error) error {
	switch {
	case invalid != nil:
		return withStatus(http.StatusBadRequest, invalid)
	case r.principal == "":
		return nil
	case call.Principal != "" && call.Principal != r.principal:
		return withStatus(http.StatusForbidden, fmt.Errorf("this token is tied to the principal %q, and cannot speak for %.200q", r.principal, call.Principal))
	}
	call.Principal, call.Session = r.principal, r.principal+" "+call.Session
	return nil
}
