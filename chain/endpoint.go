package chain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/rpc"

	"github.com/clawguard/clawguard/internal/retryafter"
)

const (
	// maxResponseSize is the size of the largest HTTP response that is read.
	maxResponseSize = 16 << 20
	// maxQuoted is how many characters of a server's or contract's words an
	// error repeats.
	maxQuoted = 300
	// minSecret is the length from which a part of a URL could be a token.
	// Hiding shorter parts, such as "v2", would only garble messages.
	minSecret = 6
)

// Dial returns a client of the JSON-RPC endpoint at an http or https URL,
// without contacting it. Providers put tokens in the URL, so errors name only
// its scheme and host, and redirects are not followed.
//
// Requests fail with [ErrWrongChain] unless the endpoint has chainID; 0 accepts any.
// Reads fail with [ErrStale] if the newest block is older than maxHeadAge; 0 means 3
// minutes, and no limit on a development chain, which mines on demand. Both checks
// travel with the request that they guard, and cost no round trip.
func Dial(rawURL string, chainID uint64, maxHeadAge time.Duration) (*Client, error) {
	target, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || target.Hostname() == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return nil, errors.New("the RPC address is not an http or https URL, such as http://127.0.0.1:8545")
	}
	e := &endpoint{
		url:    target,
		origin: target.Scheme + "://" + target.Host,
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: maxParallel,
			IdleConnTimeout:     requestTimeout,
			// Connecting outlives the request that began it, so it needs its own limits.
			DialContext:         (&net.Dialer{Timeout: requestTimeout}).DialContext,
			TLSHandshakeTimeout: requestTimeout,
		},
	}
	connection, err := rpc.DialOptions(context.Background(), e.origin, rpc.WithHTTPClient(&http.Client{Transport: e}))
	if err != nil {
		return nil, err
	}
	return &Client{rpc: connection, endpoint: e, expected: chainID, maxHeadAge: max(0, maxHeadAge)}, nil
}

// endpoint alone knows the whole URL. The layers above it, which put their URL
// in errors, are given only the origin.
type endpoint struct {
	url       *url.URL
	origin    string
	transport *http.Transport
}

// RoundTrip implements [http.RoundTripper].
func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL = e.url
	if user := e.url.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		response.Body.Close()
		return nil, fmt.Errorf("it redirects (HTTP %d); configure the address that it leads to", response.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseSize))
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	// The RPC client would drop the headers of a refusal, and the words of a
	// single answer to a batch.
	_, batch := request.Context().Value(batchKey{}).(bool)
	if response.StatusCode/100 != 2 || batch && bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		pause, _ := retryafter.Of(response.Header)
		return nil, &refusal{status: response.StatusCode, body: string(body), retryAfter: pause}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// batchKey marks the context of a request that is a batch.
type batchKey struct{}

// refusal is an HTTP response that turns a whole request down.
type refusal struct {
	status     int
	body       string
	retryAfter time.Duration // 0 if none was given
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), strings.TrimSpace(r.body))
}

// redact hides the private parts of the URL in text that the server wrote.
func (e *endpoint) redact(text string) string {
	password, _ := e.url.User.Password()
	query, _ := url.QueryUnescape(e.url.RawQuery)
	private := strings.Join([]string{e.url.Path, e.url.EscapedPath(), query, e.url.RawQuery, e.url.User.Username()}, "/")
	secrets := strings.FieldsFunc(private, func(r rune) bool { return strings.ContainsRune("/&=", r) })
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minSecret })
	if password != "" {
		secrets = append(secrets, password)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// transportError is a failed request, in words that are safe to print.
type transportError struct {
	text  string
	cause error
}

func (e *transportError) Error() string { return e.text }
func (e *transportError) Unwrap() error { return e.cause }

func (c *Client) transportError(method string, cause error) *transportError {
	text := cause.Error()
	if failure, ok := errors.AsType[*url.Error](cause); ok {
		text = failure.Err.Error()
	}
	if _, ok := errors.AsType[*http.MaxBytesError](cause); ok {
		text = fmt.Sprintf("the answer is larger than %d MiB", maxResponseSize>>20)
	}
	if c.endpoint != nil {
		method += " to " + c.endpoint.origin
		text = c.endpoint.redact(text)
	}
	return &transportError{method + ": " + printable(text), cause}
}

// printable shortens a stranger's words, and escapes their control characters.
func printable(text string) string {
	quoted := fmt.Sprintf("%.*q", maxQuoted, text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}
