package hubclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

const (
	// connectTimeout bounds connecting, and callTimeout a request that carries no file.
	connectTimeout = 5 * time.Second
	callTimeout    = 10 * time.Second
	// maxAnswerSize is the size of the largest answer that is not a file.
	maxAnswerSize = (PageSize + 1) * team.MaxChangeSize
)

var errOtherCertificate = errors.New("its certificate is not the one that the invitation named; if the hub has a new one, ask an admin for a new link, and else someone may be posing as it")

// Conn sends requests to a hub, with one link's token. It checks nothing but the hub's certificate.
type Conn struct {
	Link team.Link
	// Machine is this machine's name, as the team's admins see it.
	Machine string

	transport *http.Transport
}

// Dial does no I/O.
func Dial(link team.Link) *Conn {
	machine, _ := os.Hostname() // the hub takes an empty one
	return &Conn{Link: link, Machine: machine, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		TLSClientConfig:     trustIn(link.Address),
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     30 * time.Second,
	}}
}

// PinOf returns what a link holds of a certificate.
func PinOf(certificate *x509.Certificate) storage.Hash {
	return sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
}

func trustIn(hub team.Address) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection does the checking, so that a pin can count
		VerifyConnection: func(state tls.ConnectionState) error {
			leaf := state.PeerCertificates[0]
			address, err := url.Parse(hub.URL)
			switch {
			case PinOf(leaf) == hub.Pin:
				return nil
			case hub.OwnCertificate || err != nil:
				return errOtherCertificate
			}
			options := x509.VerifyOptions{DNSName: address.Hostname(), Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err = leaf.Verify(options)
			return err
		},
	}
}

// Close ends the idle connections.
func (c *Conn) Close() { c.transport.CloseIdleConnections() }

// Send makes a request, and returns the body of an answer whose status is 2xx. It follows no redirect. The
// error is a [*Refusal] if the hub refused, and is [snapshot.ErrUnreachable] if asking again may do better.
func (c *Conn) Send(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Link.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Link.Secret.Token())
	request.Header.Set(MachineHeader, url.QueryEscape(c.Machine))
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	refusal := &Refusal{Status: response.StatusCode}
	_ = json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(refusal) // something before the hub may have answered
	fromHub := refusal.Message != ""
	refusal.Message = cmp.Or(refusal.Message, response.Status)
	if !fromHub || refusal.Status >= http.StatusInternalServerError || refusal.Status == http.StatusTooManyRequests {
		return nil, c.unreachable(refusal)
	}
	return nil, fmt.Errorf("the hub at %s refused: %w", c.Link.URL, refusal)
}

// Call is [Conn.Send] for a request that must be quick. It decodes the JSON answer into result, unless that is nil.
func (c *Conn) Call(ctx context.Context, method, path string, body []byte, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("it did not answer within %s", callTimeout))
	defer cancel()
	answer, err := c.Send(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, answer, maxAnswerSize))
	if err == nil && result != nil && json.Unmarshal(text, result) != nil {
		err = errors.New("its answer is not a hub's")
	}
	if err != nil {
		return c.unreachable(err)
	}
	return nil
}

func (c *Conn) unreachable(cause error) error {
	return fmt.Errorf("%w: the hub at %s: %w", snapshot.ErrUnreachable, c.Link.URL, cause)
}

// StatusOf returns the HTTP status of a refusal, or 0 for any other error.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	return 0
}
