package proxy

import (
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	// loopbackTimeout bounds a connection to a server on this machine, for which the supervisor waits.
	loopbackTimeout = 2 * time.Second
	// maxPorts is how many ports are relayed in each direction.
	maxPorts = 256
	// firstUserPort is the lowest that needs no privilege.
	firstUserPort = 1024
)

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// relay joins the sandbox's loopback to what lies outside, for programs that use no proxy. Just before the
// command connects to a granted server, the relay listens at that address inside, and passes the connection on.
// It implements [supervisor.Network].
type relay struct {
	proxy *Proxy
	// bind returns a socket at an address of the sandbox's: a TCP listener, or else one for UDP.
	bind func(address netip.AddrPort, tcp bool) (*os.File, error)
	// publishes says that the command's own servers can be reached on this machine's loopback.
	publishes bool
	names     names
	ctx       context.Context
	// connections holds a token for each that is open.
	connections chan struct{}

	mu sync.Mutex
	// own holds the ports of the command's servers, and relayed the addresses at which the relay listens.
	own     map[uint16]bool
	relayed map[netip.AddrPort]bool
	// refused holds the ruling on each port of this machine that the command has tried.
	refused map[uint16]policy.Decision
}

func newRelay(p *Proxy, bind func(netip.AddrPort, bool) (*os.File, error), publishes bool) *relay {
	return &relay{proxy: p, ctx: p.ctx, bind: bind, publishes: publishes, connections: make(chan struct{}, maxConnections),
		own: map[uint16]bool{}, relayed: map[netip.AddrPort]bool{}, refused: map[uint16]policy.Decision{}}
}

// Connecting implements [supervisor.Network].
func (r *relay) Connecting(address netip.AddrPort, tcp bool) {
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(localhost, address.Port())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch name := r.names.at(address.Addr()); {
	case r.relayed[address] || len(r.relayed) == maxPorts:
	case !tcp && address == nameServer:
		r.serveNames()
	case !tcp:
	case name != "":
		r.relayHost(address, name)
	case !r.own[address.Port()] && address.Port() != r.proxy.port:
		r.relayLoopback(address)
	}
}

func (r *relay) serveNames() {
	file, err := r.bind(nameServer, false)
	if err != nil { // the command has a server of its own there
		return
	}
	defer file.Close()
	if socket, err := net.FilePacketConn(file); err == nil {
		context.AfterFunc(r.ctx, func() { socket.Close() })
		go r.names.serve(socket)
	}
}

// relayHost leads an address that stands for a name to that host, if it is granted.
func (r *relay) relayHost(address netip.AddrPort, name string) {
	url, err := tunnelURL(net.JoinHostPort(name, strconv.Itoa(int(address.Port()))))
	if err != nil {
		return
	}
	if ruling := r.proxy.judgeConnection(url); ruling != nil {
		r.proxy.refuse(url, ruling)
	} else if listener := r.listenInside(address); listener != nil {
		go r.serve(listener, func(client net.Conn) {
			if client, opened := r.tryToOpen(client, url); !opened {
				r.pass(client, r.dial(url))
			}
		})
	}
}

// relayLoopback leads an address to the same one on this machine, if that is granted. It does so only
// if a server answers there, since the command may be waiting for one of its own, which will need the port.
func (r *relay) relayLoopback(address netip.AddrPort) {
	urls, ruling := r.judgeLoopback(address)
	url := urls[0]
	if ruling != nil {
		if len(r.refused) < maxPorts {
			r.refused[address.Port()] = r.proxy.rules.Load().RefuseHost(url, ruling)
		}
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, loopbackTimeout)
	defer cancel()
	opens := slices.ContainsFunc(urls, r.proxy.opens)
	probe := url
	probe.BestCase = opens
	first, err := r.proxy.dialOutside(ctx, probe)
	if err != nil {
		return
	}
	listener := r.listenInside(address)
	if listener == nil {
		r.proxy.release(first)
		return
	}
	ready := make(chan net.Conn, 1)
	if opens { // its requests get connections of their own
		r.proxy.release(first)
	} else {
		ready <- first
	}
	close(ready)
	go r.serve(listener, func(client net.Conn) {
		client, opened := r.tryToOpen(client, urls...)
		if opened {
			return
		}
		server, ok := <-ready
		if !ok {
			server = r.dial(url)
		}
		if server == nil { // it has gone, and the port is free again
			r.stopRelaying(listener, address)
		}
		r.pass(client, server)
	})
}

// tryToOpen has [Proxy.Close] wait, so that a client which gives up just before the command ends still gets its hint.
func (r *relay) tryToOpen(client net.Conn, names ...hosts.URL) (unopened net.Conn, served bool) {
	r.proxy.serving.RLock()
	defer r.proxy.serving.RUnlock()
	return r.proxy.tryToOpen(client, names...)
}

func (r *relay) stopRelaying(listener net.Listener, address netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if listener.Close() == nil {
		delete(r.relayed, address)
	}
}

// judgeLoopback returns the granted names of an address or, if there is none, one name and its refusal.
func (r *relay) judgeLoopback(address netip.AddrPort) (granted []hosts.URL, ruling *policy.Ruling) {
	targets := []string{address.String()}
	if address.Addr() == localhost || address.Addr().Is6() {
		targets = append(targets, "localhost:"+strconv.Itoa(int(address.Port())))
	}
	var url hosts.URL
	for _, target := range targets {
		var err error
		if url, err = tunnelURL(target); err != nil {
			ruling = &policy.Ruling{Reason: policy.UnreadableCall, Rule: "sandbox", Why: err.Error()}
		} else if ruling = r.proxy.judgeConnection(url); ruling == nil {
			granted = append(granted, url)
		}
	}
	if granted == nil {
		return []hosts.URL{url}, ruling
	}
	return granted, nil
}

// listenInside returns nil if the command has the address in use.
func (r *relay) listenInside(address netip.AddrPort) net.Listener {
	file, err := r.bind(address, true)
	if err != nil {
		return nil
	}
	defer file.Close()
	listener, err := net.FileListener(file)
	r.relayed[address] = err == nil
	return listener
}

// dial returns nil if it fails.
func (r *relay) dial(url hosts.URL) net.Conn {
	conn, err := r.proxy.dialOutside(r.ctx, url)
	if err != nil {
		r.proxy.explain(url, err)
	}
	return conn
}

// Listening implements [supervisor.Network].
func (r *relay) Listening(port uint16) {
	r.mu.Lock()
	defer r.mu.Unlock()
	publish := r.publishes && !r.own[port] && port >= firstUserPort && len(r.own) < maxPorts
	r.own[port] = true
	if !publish {
		return
	}
	// If another program has the port, the server is only the command's own.
	if listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(localhost, port))); err == nil {
		go r.serve(listener, func(client net.Conn) {
			server, _ := r.proxy.config.Inside(r.ctx, port) // the client sees the connection end
			r.pass(client, server)
		})
	}
}

// serve handles each of a listener's connections, until the sandbox ends.
func (r *relay) serve(listener net.Listener, handle func(net.Conn)) {
	defer context.AfterFunc(r.ctx, func() { listener.Close() })()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		r.connections <- struct{}{}
		go func() {
			defer func() { <-r.connections }()
			defer client.Close()
			handle(client)
		}()
	}
}

// pass joins a client to a server, unless that is nil.
func (r *relay) pass(client, server net.Conn) {
	if server != nil {
		r.proxy.join(client, server)
	}
}

// unreached returns the refusal of each port of this machine at which the command never had a server itself.
func (r *relay) unreached() (refusals []policy.Decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for port, d := range r.refused {
		if !r.own[port] {
			refusals = append(refusals, d)
		}
	}
	return refusals
}
