package proxy

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"syscall"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// refusal is a ruling, as an error of dialling.
type refusal struct{ *policy.Ruling }

func (r refusal) Error() string { return r.Why }

// destination is where a connection leads. Behind the user's proxy, its addresses are those that this machine finds for the name.
type destination struct {
	url       hosts.URL
	addresses []netip.AddrPort
}

// judgeConnection returns the refusal of a host to which no request at all may go, or nil.
func (p *Proxy) judgeConnection(url hosts.URL) *policy.Ruling {
	rules := p.rules.Load()
	if p.opener != nil && rules.ByRequest(url) {
		return nil
	}
	return rules.Host(url)
}

// dialOutside connects to a granted host, at an address that the rules allow. Call release when it is done with.
func (p *Proxy) dialOutside(ctx context.Context, url hosts.URL) (net.Conn, error) {
	return p.dialWith(ctx, url, p.upstream.tunnel)
}

// dialWith is dialOutside with its own way through the user's proxy.
func (p *Proxy) dialWith(ctx context.Context, url hosts.URL, through dialThrough) (net.Conn, error) {
	rules := p.rules.Load()
	if ruling := rules.Host(url); ruling != nil {
		return nil, refusal{ruling}
	} else if !url.BestCase { // else each request is noted
		rules.NoteHost(url)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	via, err := p.upstream.of(url)
	if err != nil {
		return nil, err
	}
	var conn net.Conn
	to := destination{url: url}
	if via == nil {
		if conn, err = dialDirectly(ctx, url, rules); err != nil {
			return nil, err
		}
		to.addresses = append(to.addresses, conn.RemoteAddr().(*net.TCPAddr).AddrPort())
	} else {
		to.addresses = p.upstream.addresses(ctx, url)
		for _, address := range to.addresses {
			if ruling := rules.Address(url, address); ruling != nil {
				return nil, refusal{ruling}
			}
		}
		if conn, err = through(ctx, via, url); err != nil {
			return nil, upstreamError{via.Host, err}
		}
	}
	p.open.Store(conn, to)
	if p.rules.Load() != rules { // ApplyRules may have missed it
		p.release(conn)
		return p.dialWith(ctx, url, through)
	}
	return conn, nil
}

func dialDirectly(ctx context.Context, url hosts.URL, rules *policy.Confinement) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		} else if ruling := rules.Address(url, dialled); ruling != nil {
			return refusal{ruling}
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", url.Target())
}

func (p *Proxy) release(conn net.Conn) {
	p.open.Delete(conn)
	conn.Close()
}

// closingConn is a connection that tells when it is closed.
type closingConn struct {
	net.Conn
	once   sync.Once
	closed func()
}

func (c *closingConn) Close() error {
	defer c.once.Do(c.closed)
	return c.Conn.Close()
}
