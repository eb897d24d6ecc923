package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	// maxBody is the size of the longest request or answer in a sign-in, in bytes.
	maxBody      = 256 << 10
	maxRedirects = 3
	timeout      = 30 * time.Second
)

// reach says where the relay may go. No address comes from a client, and one that a server names must be one of these:
//
//   - an origin that the user has named, as the server's URL or beside it;
//   - an authorization server at a public https address, or on loopback if the server is too,
//     which is asked for nothing but its metadata until that has shown what it is;
//   - an endpoint on that authorization server's origin or, over public https, in its domain.
type reach struct {
	server *url.URL
	named  []*url.URL
	// direct goes anywhere, and public only to a public address, whatever a name resolves to.
	direct, public http.RoundTripper
}

func newReach(server *url.URL, origins []*url.URL) *reach {
	direct := http.DefaultTransport.(*http.Transport).Clone()
	direct.MaxResponseHeaderBytes = maxBody
	public := direct.Clone()
	public.Proxy = nil // which would resolve the name out of sight
	public.DialContext = (&net.Dialer{Control: onlyPublic}).DialContext
	return &reach{server: server, named: append([]*url.URL{server}, origins...), direct: direct, public: public}
}

func onlyPublic(_, address string, _ syscall.RawConn) error {
	if !isPublic(address) {
		return errors.New("its name leads to a private address")
	}
	return nil
}

func isPublic(address string) bool {
	parsed, err := hosts.Parse("https://" + address)
	return err == nil && !parsed.Private()
}

// ParseOrigin reads an origin that the user names.
func ParseOrigin(text string) (*url.URL, error) {
	at, err := parse(text)
	if err != nil || strings.Trim(at.Path, "/") != "" || at.RawQuery != "" {
		return nil, fmt.Errorf("%.300q is not a scheme and a host, such as https://login.example.com", text)
	}
	return at, nil
}

func parse(text string) (*url.URL, error) {
	at, err := url.Parse(text)
	if err != nil || at.Hostname() == "" || at.User != nil || at.Fragment != "" || at.Scheme != "http" && at.Scheme != "https" {
		return nil, fmt.Errorf("%.300q is not a plain http or https URL", text)
	}
	return at, nil
}

func origin(at *url.URL) string { return at.Scheme + "://" + at.Host }

func sameOrigin(a, b *url.URL) bool {
	port := func(at *url.URL) string {
		return cmp.Or(at.Port(), map[string]string{"http": "80", "https": "443"}[at.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// sameDomain reports whether two names are under one registered domain.
func sameDomain(a, b *url.URL) bool {
	domain, err := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(a.Hostname()))
	other, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(b.Hostname()))
	return err == nil && domain == other
}

func (r *reach) isNamed(at *url.URL) bool {
	return slices.ContainsFunc(r.named, func(named *url.URL) bool { return sameOrigin(at, named) })
}

func (r *reach) isBesideServer(at *url.URL) bool {
	return hosts.IsLoopback(at.Hostname()) && hosts.IsLoopback(r.server.Hostname())
}

func advice(at *url.URL) string {
	return fmt.Sprintf("if you trust it, start the proxy with --auth-origin %.300q", origin(at))
}

// issuer reads the address of an authorization server, if the relay may go there.
func (r *reach) issuer(text string) (*url.URL, error) {
	at, err := parse(text)
	if err != nil || r.isNamed(at) || r.isBesideServer(at) || at.Scheme == "https" && isPublic(at.Host) {
		return at, err
	}
	return nil, fmt.Errorf("it is not at a public https address; %s", advice(at))
}

// endpoint reads an address in an issuer's metadata, if the relay may go or send a browser there.
func (r *reach) endpoint(text string, issuer *url.URL) (*url.URL, error) {
	at, err := parse(text)
	if err != nil || r.isNamed(at) || sameOrigin(at, issuer) || at.Scheme == "https" && isPublic(at.Host) && sameDomain(at, issuer) {
		return at, err
	}
	return nil, fmt.Errorf("it is not at a public https address in the domain of %.300q; %s", origin(issuer), advice(at))
}

// reply is a server's whole answer.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// do sends a request to the origin of site, which issuer or endpoint has returned. Only
// a request for metadata follows a redirect, within that origin. Errors hold no path or query.
func (r *reach) do(request *http.Request, site *url.URL) (reply, error) {
	client := &http.Client{Transport: r.public, Timeout: timeout}
	hint := advice(site) + ", or try again later"
	if r.isNamed(site) || r.isBesideServer(site) {
		client.Transport, hint = r.direct, "try again later"
	}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if request.Method != http.MethodGet || len(via) > maxRedirects || !sameOrigin(next.URL, site) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	request.Header.Set("Accept", "application/json")
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return reply{}, fmt.Errorf("%.300q cannot be reached: %w; %s", origin(site), err, hint)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	if err != nil {
		return reply{}, fmt.Errorf("the answer of %.300q broke off, or is longer than %d KiB", origin(site), maxBody>>10)
	}
	return reply{response.StatusCode, response.Header, body}, nil
}
