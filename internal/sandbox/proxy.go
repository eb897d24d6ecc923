package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	maxConnections = 1024
	dialTimeout    = 30 * time.Second
)

// proxy is the only way out of a sandbox's network. Programs use it by HTTP, or through the [relay].
type proxy struct {
	rules   atomic.Pointer[policy.Confinement]
	inside  func(context.Context, uint16) (net.Conn, error)
	refused func(policy.Decision)
	port    uint16
	server  *http.Server
	cancel  context.CancelFunc
	// serving is shared by the requests under way, so that close can wait for them.
	serving sync.RWMutex
	// open holds the hosts.URL of each net.Conn that leads outside.
	open sync.Map
}

// refusal is a ruling, as an error of dialling.
type refusal struct{ *policy.Ruling }

func (r refusal) Error() string { return r.Why }

func serveProxy(listener net.Listener, rules *policy.Confinement, inside func(context.Context, uint16) (net.Conn, error), refused func(policy.Decision)) *proxy {
	ctx, cancel := context.WithCancel(context.Background())
	p := &proxy{inside: inside, refused: refused, port: listener.Addr().(*net.TCPAddr).AddrPort().Port(), cancel: cancel}
	p.rules.Store(rules)
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: dialTimeout, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: func(c context.Context, _ net.Conn) context.Context { return context.WithValue(c, p, ctx) }}
	go p.server.Serve(netutil.LimitListener(listener, maxConnections)) //nolint:errcheck // it ends when it is closed
	return p
}

// applyRules changes the rules, and cuts the connections that they refuse.
func (p *proxy) applyRules(rules *policy.Confinement) {
	p.rules.Store(rules)
	for key, value := range p.open.Range {
		conn, url := key.(*net.TCPConn), value.(hosts.URL)
		if ruling := cmp.Or(rules.Host(url), rules.Address(url, conn.RemoteAddr().(*net.TCPAddr).AddrPort())); ruling != nil {
			conn.Close()
			go p.refuse(url, ruling) // a full stderr must not hold the watch up
		}
	}
}

func (p *proxy) refuse(url hosts.URL, ruling *policy.Ruling) policy.Decision {
	decision := p.rules.Load().RefuseHost(url, ruling)
	p.refused(decision)
	return decision
}

func (p *proxy) close() {
	p.cancel()
	p.server.Close()
	p.serving.Lock()
	defer p.serving.Unlock()
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	// It outlasts the request's own, which ends when a client closes its half of a tunnel.
	ctx := r.Context().Value(p).(context.Context)
	parse, tunnel := hosts.Parse, r.Method == http.MethodConnect
	if tunnel {
		parse = tunnelURL
	}
	url, err := parse(r.RequestURI)
	if err != nil {
		http.Error(w, "clawguard: the proxy takes CONNECT, or a whole http URL: "+err.Error(), http.StatusBadRequest)
		return
	}
	conn, err := p.dial(ctx, url)
	if refused := (refusal{}); errors.As(err, &refused) {
		// The body may be piped to a shell, so it is a comment.
		http.Error(w, "# clawguard: "+strings.ReplaceAll(p.refuse(url, refused.Ruling).Message(), "\n", " "), http.StatusForbidden)
		return
	} else if err != nil {
		http.Error(w, "clawguard: "+err.Error(), http.StatusBadGateway)
		return
	}
	defer p.release(conn)
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if tunnel {
		splice(w, conn)
		return
	}
	(&httputil.ReverseProxy{
		// What is sent is what was judged, however another parser would read the request.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Opaque, r.Out.URL.RawQuery, _ = strings.Cut(url.Path, "?")
			if strings.HasPrefix(url.Path, "//") {
				r.Out.URL.Opaque = "//" + r.Out.URL.Host + r.Out.URL.Opaque
			}
		},
		Transport:     &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }},
		FlushInterval: -1, ErrorLog: p.server.ErrorLog,
	}).ServeHTTP(w, r)
}

// tunnelURL returns all that is known of a connection to HOST:PORT whose bytes are not read.
func tunnelURL(target string) (hosts.URL, error) {
	scheme := "https://"
	if strings.HasSuffix(target, ":80") {
		scheme = "http://"
	}
	url, err := hosts.Parse(scheme + target)
	url.Partial = true
	return url, err
}

// dial connects to the command's own server if it has one there, and otherwise to one outside.
func (p *proxy) dial(ctx context.Context, url hosts.URL) (net.Conn, error) {
	if hosts.IsLoopback(url.Host) && url.Port != p.port {
		if conn, err := p.inside(ctx, url.Port); err == nil {
			return conn, nil
		}
	}
	return p.dialOutside(ctx, url)
}

// dialOutside connects to a granted host, at an address that the rules allow.
func (p *proxy) dialOutside(ctx context.Context, url hosts.URL) (net.Conn, error) {
	rules := p.rules.Load()
	if ruling := rules.Host(url); ruling != nil {
		return nil, refusal{ruling}
	}
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		} else if ruling := rules.Address(url, dialled); ruling != nil {
			return refusal{ruling}
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, "tcp", url.Target())
	if err != nil {
		return nil, err
	}
	p.open.Store(conn, url)
	if p.rules.Load() != rules { // applyRules may have missed it
		p.release(conn)
		return p.dialOutside(ctx, url)
	}
	return conn, nil
}

func (p *proxy) release(conn net.Conn) {
	p.open.Delete(conn)
	conn.Close()
}

// splice joins the client to the server, until the server has finished.
func splice(w http.ResponseWriter, server net.Conn) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	join(client, io.MultiReader(early, client), server)
}
