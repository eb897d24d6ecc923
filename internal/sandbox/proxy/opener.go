package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	// tlsHandshake is the first byte of a TLS connection.
	tlsHandshake = 0x16
	idleTimeout  = 90 * time.Second
)

// opener serves the connections whose requests must be read. It is the listener of its own server.
type opener struct {
	proxy     *Proxy
	authority *authority
	server    *http.Server
	// A server is offered HTTP/2 only if the client speaks it. HTTP/1.1 takes less time, and a WebSocket needs it.
	http1, http2 *http.Transport
	// opensAll says that, under the rules at its start, the command could reach no host whose TLS is not opened.
	opensAll bool
	accepted chan net.Conn
}

// opened is a client's connection to one server, which may have several names.
type opened struct {
	closingConn
	names []hosts.URL
	used  atomic.Bool
}

type openedKey struct{}

func newOpener(p *Proxy) (*opener, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, err
	}
	log.SetOutput(io.Discard) // with GODEBUG=http2debug=2, net/http would print each header that it sends
	o := &opener{proxy: p, authority: authority, accepted: make(chan net.Conn)}
	o.server = &http.Server{Handler: o, ReadHeaderTimeout: dialTimeout, ErrorLog: p.server.ErrorLog, BaseContext: p.server.BaseContext,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			return context.WithValue(ctx, openedKey{}, conn)
		}}
	o.http1, o.http2 = o.newTransport("http/1.1"), o.newTransport("h2", "http/1.1")
	o.opensAll = p.reachesOnlySecretsHosts(p.config.Rules)
	go trustedAuthorities() // while the command starts
	go o.server.Serve(o)    //nolint:errcheck // it ends when it is closed
	return o, nil
}

func (o *opener) newTransport(protocols ...string) *http.Transport {
	return &http.Transport{ForceAttemptHTTP2: slices.Contains(protocols, "h2"), DisableCompression: true,
		DialTLSContext: func(ctx context.Context, _, target string) (net.Conn, error) {
			return o.dialTLS(ctx, target, protocols)
		},
		MaxIdleConns: maxConnections, MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: idleTimeout}
}

func (o *opener) transportFor(r *http.Request) *http.Transport {
	if r.ProtoMajor == 2 {
		return o.http2
	}
	return o.http1
}

func (o *opener) close() {
	o.server.Close()
	o.http1.CloseIdleConnections()
	o.http2.CloseIdleConnections()
}

func (o *opener) Accept() (net.Conn, error) {
	select {
	case conn := <-o.accepted:
		return conn, nil
	case <-o.proxy.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (o *opener) Close() error   { return nil }
func (o *opener) Addr() net.Addr { return &net.TCPAddr{} }

// opens reports whether the requests on a connection must be read.
func (p *Proxy) opens(url hosts.URL) bool {
	return p.opener != nil && (p.config.Secrets.Serves(url) || p.lacksSecret(url) ||
		url.Scheme == "http" && p.config.Secrets.Trusts(url.Host) || p.rules.Load().ByRequest(url))
}

// tryToOpen serves a connection to its end, if its requests must be read. Otherwise it returns the connection,
// to be passed on unread. So it does for another protocol than HTTP, such as SSH, which gets no secret.
func (p *Proxy) tryToOpen(client net.Conn, names ...hosts.URL) (unopened net.Conn, served bool) {
	if !slices.ContainsFunc(names, p.opens) {
		return client, false
	}
	defer context.AfterFunc(p.ctx, func() { client.Close() })()
	first := make([]byte, 16)
	n, err := p.readFirst(client, names[0], first)
	if err != nil {
		return client, !errors.Is(err, os.ErrDeadlineExceeded)
	}
	whole := withUnread(client, first[:n])
	if first[0] != tlsHandshake && !startsRequest(string(first[:n])) {
		return whole, false
	}
	p.opener.serve(whole, names, first[0] == tlsHandshake)
	return nil, true
}

func startsRequest(text string) bool {
	method, path, _ := strings.Cut(text, " ")
	return method != "" && method == strings.ToUpper(method) && strings.HasPrefix(path, "/")
}

// serve returns once the connection has ended.
func (o *opener) serve(client net.Conn, names []hosts.URL, secure bool) {
	ended := make(chan struct{})
	session := &opened{closingConn: closingConn{Conn: client, closed: func() { close(ended) }}, names: names}
	var conn net.Conn = session
	if secure {
		server := tls.Server(session, &tls.Config{NextProtos: []string{"h2", "http/1.1"}, SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return o.authority.sign(names) }})
		ctx, cancel := context.WithTimeout(o.proxy.ctx, dialTimeout)
		defer cancel()
		if err := server.HandshakeContext(ctx); err != nil {
			o.proxy.distrusted(names[0], err)
			return
		}
		conn = server
	}
	select {
	case o.accepted <- conn:
	case <-o.proxy.ctx.Done():
		return
	}
	select {
	case <-ended:
	case <-o.proxy.ctx.Done():
	}
	if secure && !session.used.Load() {
		o.proxy.distrusted(names[0], nil)
	}
}

// ServeHTTP serves a request on an opened connection.
func (o *opener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p := o.proxy
	p.serving.RLock()
	defer p.serving.RUnlock()
	session := r.Context().Value(openedKey{}).(*opened)
	session.used.Store(true)
	if !strings.HasPrefix(r.RequestURI, "/") {
		answer(w, http.StatusBadRequest, "a request on this connection must name only a path")
		return
	}
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	url, err := hosts.Parse(scheme + r.Host + r.RequestURI)
	i := slices.IndexFunc(session.names, func(name hosts.URL) bool { return err == nil && name.Host == url.Host })
	if i < 0 || url.Port != session.names[i].Port && strings.LastIndexByte(r.Host, ':') > strings.LastIndexByte(r.Host, ']') {
		p.deny(w, p.rules.Load().RefuseMisdirected(session.names[0], r.Host))
		return
	}
	url.Port = session.names[i].Port
	p.serveOutside(w, r, url)
}

// dialTLS returns a verified connection for the transport. Nothing is sent on it before that.
func (o *opener) dialTLS(ctx context.Context, target string, protocols []string) (net.Conn, error) {
	url, err := hosts.Parse("https://" + target)
	if err != nil {
		return nil, err
	}
	raw, err := o.proxy.dialOutside(ctx, anyRequestTo(url))
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: url.Host, RootCAs: trustedAuthorities(), NextProtos: protocols}
	conn := tls.Client(&closingConn{Conn: raw, closed: func() { o.proxy.release(raw) }}, config)
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if err := conn.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
