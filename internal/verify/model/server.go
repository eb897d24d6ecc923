package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/retryafter"
)

const (
	maxReply = 1 << 20
	// maxQuoted is how many characters of a stranger's words are repeated.
	maxQuoted = 400
	maxTries  = 4
	// maxRetryAfter is the longest wait that a server may ask for.
	maxRetryAfter = time.Minute
	// answerTimeout bounds a request with all its tries.
	answerTimeout = 10 * time.Minute
	// lookupTimeout bounds connecting, and each request that no model has to answer.
	lookupTimeout = 30 * time.Second
)

// tokens matches a provider's bearer token, or the start of one.
var tokens = regexp.MustCompile(tokenPrefix + `[A-Za-z0-9+/=\\]*`)

// server is an OpenAI-compatible API.
type server struct {
	base   *url.URL
	client *http.Client
	header http.Header
	// key is a fixed bearer token. token, if set, makes one for each request.
	key   string
	token func() (string, error)
	// advice holds what to try after an HTTP status.
	advice map[int]string
}

// newServer reads a base URL. With publicOnly, it never connects to a private
// address, whatever the name resolves to. Its errors do not repeat the URL.
func newServer(rawURL string, publicOnly bool) (*server, error) {
	base, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("it is not an http or https URL")
	}
	switch {
	case base.User != nil || base.RawQuery != "":
		return nil, errors.New("it may have no user, password or query")
	case base.Scheme == "http" && (publicOnly || !hosts.IsLoopback(base.Hostname())):
		return nil, errors.New("plain http would send the skill and the key in clear; it must be https")
	}
	dialer := &net.Dialer{Timeout: lookupTimeout}
	transport := &http.Transport{ForceAttemptHTTP2: true, TLSHandshakeTimeout: lookupTimeout, IdleConnTimeout: lookupTimeout, MaxResponseHeaderBytes: maxReply}
	if publicOnly {
		if err := public(base.Host); err != nil {
			return nil, err
		}
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return public(address) }
	} else {
		transport.Proxy = http.ProxyFromEnvironment
	}
	transport.DialContext = dialer.DialContext
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &server{base: base, client: &http.Client{Transport: transport, CheckRedirect: stay}, header: http.Header{}}, nil
}

func public(address string) error {
	if target, err := hosts.Parse("https://" + address); err != nil || target.Private() {
		return fmt.Errorf("%.100q is not a public address", address)
	}
	return nil
}

func (s *server) origin() string { return s.base.Scheme + "://" + s.base.Host }

// quote shortens a stranger's words, and hides any key in them.
func (s *server) quote(text string) string {
	if s.key != "" {
		text = strings.ReplaceAll(text, s.key, "***")
	}
	return fmt.Sprintf("%.*s", maxQuoted, strings.TrimSpace(tokens.ReplaceAllString(text, "***")))
}

// reply is a successful exchange, byte for byte.
type reply struct {
	request, body []byte
	header        http.Header
	// partial means that the body broke off, or was too long.
	partial bool
}

// exchange posts a body, or gets the URL if there is none. It tries again
// after 429, 502, 503 and the statuses in also.
func (s *server) exchange(ctx context.Context, target *url.URL, body []byte, also ...int) (*reply, error) {
	method, timeout := http.MethodPost, answerTimeout
	if body == nil {
		method, timeout = http.MethodGet, lookupTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
	defer cancel()
	passing := append([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}, also...)
	var refused error
	answer, err := backoff.Retry(ctx, func() (*reply, error) {
		r, status, err := s.send(ctx, method, target, body)
		refused = nil
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		if status == http.StatusOK {
			return r, nil
		}
		refused = s.refusal(status, r.body)
		pause, asked := retryafter.Of(r.header)
		switch {
		case !slices.Contains(passing, status) || pause > maxRetryAfter:
			return nil, backoff.Permanent(refused)
		case asked:
			return nil, &backoff.RetryAfterError{Duration: pause}
		}
		return nil, refused
	}, backoff.WithMaxTries(maxTries))
	if err != nil {
		return nil, fmt.Errorf("asking %s: %w", s.origin(), cmp.Or(refused, err))
	}
	return answer, nil
}

func (s *server) send(ctx context.Context, method string, target *url.URL, body []byte) (_ *reply, status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	maps.Copy(request.Header, s.header)
	request.Header.Set("Content-Type", "application/json")
	key := s.key
	if s.token != nil {
		if key, err = s.token(); err != nil {
			return nil, 0, err
		}
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := s.client.Do(request)
	if err != nil {
		// What is unwrapped is without the URL, but may quote the server.
		return nil, 0, cmp.Or(context.Cause(ctx), errors.New(s.quote(cmp.Or(errors.Unwrap(err), err).Error())))
	}
	defer response.Body.Close()
	r := &reply{request: body, header: response.Header}
	r.body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	r.partial = err != nil
	return r, response.StatusCode, context.Cause(ctx)
}

func (s *server) refusal(status int, body []byte) error {
	var said struct {
		Error struct{ Message string }
	}
	_ = json.Unmarshal(body, &said) // any other body is quoted as it is
	text := fmt.Sprintf("HTTP %d %s: %q", status, http.StatusText(status), s.quote(cmp.Or(said.Error.Message, string(body))))
	if advice := s.advice[status]; advice != "" {
		text += "; " + advice
	}
	return errors.New(text)
}
