// Package proxy is the only way out of a sandbox's network. Programs use it as an HTTP proxy, or
// through the relay, which needs no setting. It judges each host, and passes the bytes on unread.
//
// For a host that has a secret, or a rule about methods or paths, it opens TLS instead, under an
// authority that lasts for one command. It then judges each request, puts the secret in, and takes it out of the answer.
package proxy

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

const (
	maxConnections = 1024
	dialTimeout    = 30 * time.Second
)

// Config says what a command may reach, and how the proxy reaches into its sandbox.
// The user's own proxy and authorities are read from this process's environment.
type Config struct {
	Rules   *policy.Confinement
	Secrets *vault.Vault
	Unset   []Unset
	// OpensTLS says that some host may need that. Without it, no authority is made.
	OpensTLS bool
	// Inside connects to a port of the sandbox's loopback.
	Inside func(context.Context, uint16) (net.Conn, error)
	// Bind returns a socket at an address of the sandbox's: a TCP listener, or else one for UDP.
	Bind func(address netip.AddrPort, tcp bool) (*os.File, error)
	// Publishes says that the command's own servers can be reached on this machine's loopback.
	Publishes bool
	// Refused is told of each violation, and Warn of other failures that the user can mend.
	Refused func(policy.Decision)
	Warn    func(string)
}

// Proxy serves one command.
type Proxy struct {
	config Config
	rules  atomic.Pointer[policy.Confinement]
	port   uint16
	server *http.Server
	relay  *relay
	// ctx outlasts a request's own, which ends when a client closes its half of a tunnel.
	ctx    context.Context
	cancel context.CancelFunc
	// serving is shared by the requests under way, so that Close can wait for them.
	serving sync.RWMutex
	// open holds the destination of each net.Conn that leads outside.
	open sync.Map
	// underWay holds each *exchange.
	underWay sync.Map
	upstream upstream
	// opener is nil unless [Config.OpensTLS] is set.
	opener   *opener
	warnings warnings
}

// Serve starts a proxy on a listener in the sandbox.
func Serve(listener net.Listener, config Config) (p *Proxy, err error) {
	p = &Proxy{config: config, port: listener.Addr().(*net.TCPAddr).AddrPort().Port(), upstream: upstreamOfUser()}
	p.rules.Store(config.Rules)
	p.server = &http.Server{Handler: http.HandlerFunc(p.serveClient), ReadHeaderTimeout: dialTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.server.BaseContext = func(net.Listener) context.Context { return p.ctx }
	p.relay = newRelay(p, config.Bind, config.Publishes)
	if config.OpensTLS {
		if p.opener, err = newOpener(p); err != nil {
			return nil, err
		}
	}
	go p.server.Serve(netutil.LimitListener(listener, maxConnections)) //nolint:errcheck // it ends when it is closed
	return p, nil
}

// Relay is to be told of the command's connections and listeners.
func (p *Proxy) Relay() supervisor.Network { return p.relay }

// ApplyRules changes the rules, and cuts the connections and requests that they refuse.
func (p *Proxy) ApplyRules(rules *policy.Confinement) {
	p.rules.Store(rules)
	go p.checkBundle(rules)
	for key, value := range p.open.Range {
		conn, to := key.(net.Conn), value.(destination)
		ruling := rules.Host(to.url)
		for _, address := range to.addresses {
			ruling = cmp.Or(ruling, rules.Address(to.url, address))
		}
		if ruling != nil {
			conn.Close()
			go p.refuse(to.url, ruling) // a full stderr must not hold the watch up
		}
	}
	p.cutRequests(rules)
}

// Close returns once every request has ended.
func (p *Proxy) Close() {
	p.cancel()
	p.server.Close()
	if p.opener != nil {
		p.opener.close()
	}
	p.serving.Lock()
	defer p.serving.Unlock()
}

func (p *Proxy) serveClient(w http.ResponseWriter, r *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	parse, serve := hosts.Parse, p.servePlain
	if r.Method == http.MethodConnect {
		parse, serve = tunnelURL, p.serveTunnel
	}
	url, err := parse(r.RequestURI)
	if err != nil {
		answer(w, http.StatusBadRequest, "the proxy takes CONNECT, or a whole http URL: "+err.Error())
		return
	}
	serve(w, r, url)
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

// ownServer returns a connection to the command's own server at a URL, or nil if it has none there.
func (p *Proxy) ownServer(url hosts.URL) net.Conn {
	if !hosts.IsLoopback(url.Host) || url.Port == p.port {
		return nil
	}
	conn, _ := p.config.Inside(p.ctx, url.Port) // then one outside is meant
	return conn
}

// serveTunnel answers CONNECT.
func (p *Proxy) serveTunnel(w http.ResponseWriter, _ *http.Request, url hosts.URL) {
	server := p.ownServer(url)
	if server == nil && (!p.opens(url) || p.judgeConnection(url) != nil) {
		var err error
		if server, err = p.dialOutside(p.ctx, url); err != nil {
			p.fail(w, url, err)
			return
		}
	}
	if server != nil {
		defer p.release(server)
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // those bytes are there
	client, opened := withUnread(conn, early), false
	if server == nil {
		if client, opened = p.tryToOpen(client, url); !opened {
			p.relay.pass(client, p.relay.dial(url))
		}
		return
	}
	p.join(client, server)
}

// join passes a client's input to a server, and the answer back, until the server has finished.
func (p *Proxy) join(client, server net.Conn) {
	defer p.release(server)
	defer context.AfterFunc(p.ctx, func() { server.Close() })()
	go func() {
		_, _ = io.Copy(server, client) // either way, the client has no more
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite() // the server may have gone
		}
	}()
	_, _ = io.Copy(client, server) // the client sees the connection end
}

// unreadConn is a connection whose first bytes have been read ahead.
type unreadConn struct {
	net.Conn
	unread []byte
}

func withUnread(conn net.Conn, unread []byte) net.Conn {
	if len(unread) == 0 {
		return conn
	}
	return &unreadConn{conn, unread}
}

func (c *unreadConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
