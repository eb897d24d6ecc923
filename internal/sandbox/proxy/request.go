package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

const (
	// flushInterval is the longest that part of an answer waits for more. One of unknown length never waits.
	flushInterval = 5 * time.Millisecond
	bufferSize    = 128 << 10
)

// servePlain serves a request whose whole URL was sent to the proxy.
func (p *Proxy) servePlain(w http.ResponseWriter, r *http.Request, to hosts.URL) {
	if server := p.ownServer(to); server != nil {
		defer server.Close()
		p.reverseProxy(to, overConnection(server, nil)).ServeHTTP(w, r)
		return
	}
	p.serveOutside(w, r, to)
}

// serveOutside judges a request, and passes it on.
func (p *Proxy) serveOutside(w http.ResponseWriter, r *http.Request, to hosts.URL) {
	methods := methodsOf(r)
	r, end := p.follow(r, to, methods)
	defer end()
	if denial := p.judgeRequest(r, to, methods); denial != nil {
		p.deny(w, *denial)
		return
	}
	transport, done, err := p.transportTo(r, to)
	if err != nil {
		p.fail(w, to, err)
		return
	}
	defer done()
	forward, secrets := p.reverseProxy(to, transport), p.config.Secrets
	if !secrets.Empty() && r.ContentLength != 0 {
		r.Body = readCloser{secrets.Watched(r.Body), r.Body}
	}
	mask := func(*http.Response) error { return nil }
	if secrets.Trusts(to.Host) {
		masking := newMasking(secrets, w, r)
		defer masking.maskHeader() // for the trailers
		w, mask = masking, masking.maskResponse
	}
	forward.ModifyResponse = func(response *http.Response) error {
		if via := p.upstream.forwarder(to); via != nil && response.StatusCode == http.StatusProxyAuthRequired {
			return upstreamError{via.Host, statusError(response.StatusCode)}
		}
		p.warnIfTurnedAway(to, response.StatusCode)
		return mask(response)
	}
	forward.ServeHTTP(w, r)
}

// judgeRequest returns a request's violation, or else nil, once it has put the secrets in.
func (p *Proxy) judgeRequest(r *http.Request, to hosts.URL, methods []string) *policy.Decision {
	rules := p.rules.Load()
	carried := secretsIn(p.config.Secrets, r, to)
	if place, err := fillCredentials(p.config.Secrets, r, to); err != nil {
		stray, _ := errors.AsType[vault.StrayError](err)
		return new(rules.RefusePlaceholder(to, stray.Binding, place))
	}
	for _, to.Method = range methods {
		switch ruling := rules.Host(to); {
		case ruling == nil:
			rules.NoteHost(to)
		case rules.Host(anyRequestTo(to)) == nil:
			return new(rules.RefuseRequest(to, ruling))
		default:
			return new(rules.RefuseHost(to, ruling))
		}
	}
	for _, b := range carried {
		rules.NoteSecret(b)
	}
	return nil
}

// anyRequestTo is the URL of a connection whose requests are judged one by one.
func anyRequestTo(to hosts.URL) hosts.URL {
	to.Partial, to.BestCase, to.Method = true, true, ""
	return to
}

// transportTo returns the transport for a request, and what to call after it.
func (p *Proxy) transportTo(r *http.Request, to hosts.URL) (transport *http.Transport, done func(), err error) {
	if to.Scheme == "https" && p.opener != nil {
		return p.opener.transportFor(r), func() {}, nil
	}
	via, through := p.upstream.forwarder(to), p.upstream.tunnel
	if via != nil {
		through = dialProxy
	}
	conn, err := p.dialWith(p.ctx, anyRequestTo(to), through)
	if err != nil {
		return nil, nil, err
	}
	return overConnection(conn, via), func() { p.release(conn) }, nil
}

// overConnection is a transport for one request, to a server or to the user's proxy.
func overConnection(conn net.Conn, via *url.URL) *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DisableCompression: true, Proxy: http.ProxyURL(via),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
}

func (p *Proxy) reverseProxy(to hosts.URL, transport *http.Transport) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		// What is sent is what was judged, however another parser would read the request.
		Rewrite: func(r *httputil.ProxyRequest) {
			host := strings.TrimPrefix(to.Origin(), to.Scheme+"://")
			path, query, _ := strings.Cut(to.Path, "?")
			if strings.HasPrefix(path, "//") || p.upstream.forwarder(to) != nil {
				path = "//" + host + path
			}
			r.Out.URL, r.Out.Host = &url.URL{Scheme: to.Scheme, Host: host, Opaque: cmp.Or(path, "/"), RawQuery: query}, host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, to, err) },
		Transport:    transport, FlushInterval: flushInterval, BufferPool: buffers{}, ErrorLog: p.server.ErrorLog,
	}
}

type readCloser struct {
	io.Reader
	io.Closer
}

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// buffers implements [httputil.BufferPool].
type buffers struct{}

func (buffers) Get() []byte       { return bufferPool.Get().(*[bufferSize]byte)[:] }
func (buffers) Put(buffer []byte) { bufferPool.Put((*[bufferSize]byte)(buffer)) }
