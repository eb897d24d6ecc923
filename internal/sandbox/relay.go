package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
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
	proxy *proxy
	// bind returns a socket at an address of the sandbox's: a TCP listener, or else one for UDP.
	bind func(address netip.AddrPort, tcp bool) (*os.File, error)
	// publishes says that the command's own servers can be reached on this machine's loopback.
	publishes bool
	names     names
	ctx       context.Context
	cancel    context.CancelFunc
	// connections holds a token for each that is open.
	connections chan struct{}

	mu sync.Mutex
	// own holds the ports of the command's servers, and relayed the addresses at which the relay listens.
	own     map[uint16]bool
	relayed map[netip.AddrPort]bool
	// refused holds the ruling on each port of this machine that the command has tried.
	refused map[uint16]policy.Decision
}

func newRelay(p *proxy, bind func(netip.AddrPort, bool) (*os.File, error), publishes bool) *relay {
	r := &relay{proxy: p, bind: bind, publishes: publishes, connections: make(chan struct{}, maxConnections),
		own: map[uint16]bool{}, relayed: map[netip.AddrPort]bool{}, refused: map[uint16]policy.Decision{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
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
	if ruling := r.proxy.rules.Load().Host(url); ruling != nil {
		r.proxy.refuse(url, ruling)
	} else if listener := r.listenInside(address); listener != nil {
		go r.serve(listener, func() (net.Conn, error) { return r.dial(url) })
	}
}

// relayLoopback leads an address to the same one on this machine, if that is granted. It does so only
// if a server answers there, since the command may be waiting for one of its own, which will need the port.
func (r *relay) relayLoopback(address netip.AddrPort) {
	url, ruling := r.judgeLoopback(address)
	if ruling != nil {
		if len(r.refused) < maxPorts {
			r.refused[address.Port()] = r.proxy.rules.Load().RefuseHost(url, ruling)
		}
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, loopbackTimeout)
	defer cancel()
	first, err := r.proxy.dialOutside(ctx, url)
	if err != nil {
		return
	}
	listener := r.listenInside(address)
	if listener == nil {
		r.proxy.release(first)
		return
	}
	ready := make(chan net.Conn, 1)
	ready <- first
	close(ready)
	go r.serve(listener, func() (net.Conn, error) {
		if conn, ok := <-ready; ok {
			return conn, nil
		}
		conn, err := r.dial(url)
		if err != nil { // the server has gone, and the port is free again
			r.mu.Lock()
			defer r.mu.Unlock()
			if listener.Close() == nil {
				delete(r.relayed, address)
			}
		}
		return conn, err
	})
}

// judgeLoopback tries each name by which a rule may know an address, and returns the first that is granted.
func (r *relay) judgeLoopback(address netip.AddrPort) (url hosts.URL, ruling *policy.Ruling) {
	targets := []string{address.String()}
	if address.Addr() == localhost || address.Addr().Is6() {
		targets = append(targets, "localhost:"+strconv.Itoa(int(address.Port())))
	}
	for _, target := range targets {
		var err error
		if url, err = tunnelURL(target); err != nil {
			return url, &policy.Ruling{Reason: policy.UnreadableCall, Rule: "sandbox", Why: err.Error()}
		} else if ruling = r.proxy.rules.Load().Host(url); ruling == nil {
			break
		}
	}
	return url, ruling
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

func (r *relay) dial(url hosts.URL) (net.Conn, error) {
	conn, err := r.proxy.dialOutside(r.ctx, url)
	if refused, ok := errors.AsType[refusal](err); ok {
		r.proxy.refuse(url, refused.Ruling)
	}
	return conn, err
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
		go r.serve(listener, func() (net.Conn, error) { return r.proxy.inside(r.ctx, port) })
	}
}

// serve joins each of a listener's connections to one from dial, until the sandbox ends.
func (r *relay) serve(listener net.Listener, dial func() (net.Conn, error)) {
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
			if server, err := dial(); err == nil {
				defer r.proxy.release(server)
				defer context.AfterFunc(r.ctx, func() { server.Close() })()
				join(client, client, server)
			}
		}()
	}
}

// join passes a client's input to a server, and the answer back, until the server has finished.
func join(client io.Writer, input io.Reader, server net.Conn) {
	go func() {
		_, _ = io.Copy(server, input) // either way, the client has no more
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server) // the client sees the connection end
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
