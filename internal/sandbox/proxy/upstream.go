package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// lookupTimeout is short, as a company's name server may never answer for names outside.
const lookupTimeout = 2 * time.Second

// upstream is the user's own proxy, as HTTPS_PROXY, HTTP_PROXY and NO_PROXY name it.
type upstream struct {
	choose func(*url.URL) (*url.URL, error)
	// unknown holds the names that this machine cannot look up.
	unknown *sync.Map
}

// dialThrough returns a connection for a URL, by way of the user's proxy.
type dialThrough func(ctx context.Context, via *url.URL, to hosts.URL) (net.Conn, error)

// upstreamError is a failure of the user's proxy. It holds no password.
type upstreamError struct {
	address string
	error
}

func upstreamOfUser() upstream {
	return upstream{choose: httpproxy.FromEnvironment().ProxyFunc(), unknown: &sync.Map{}}
}

// of returns the proxy for a URL, or nil if there is none.
func (u upstream) of(to hosts.URL) (*url.URL, error) {
	return u.choose(&url.URL{Scheme: to.Scheme, Host: to.Target()})
}

// forwarder returns the proxy that takes a plain request whole, with no tunnel, or nil.
// Its scheme is http, since [dialProxy] has added any TLS.
func (u upstream) forwarder(to hosts.URL) *url.URL {
	if to.Scheme != "http" {
		return nil
	}
	via, _ := u.of(to) // dialling reports that
	if via == nil || !speaksHTTP(via) {
		return nil
	}
	return &url.URL{Scheme: "http", User: via.User, Host: via.Host}
}

func speaksHTTP(via *url.URL) bool { return via.Scheme == "http" || via.Scheme == "https" }

// addresses returns those that the user's proxy would probably dial. A name that only it can look up has none.
func (u upstream) addresses(ctx context.Context, to hosts.URL) (addresses []netip.AddrPort) {
	if _, unknown := u.unknown.Load(to.Host); unknown {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", to.Host)
	if errors.Is(err, context.DeadlineExceeded) {
		u.unknown.Store(to.Host, true)
	}
	for _, ip := range found {
		addresses = append(addresses, netip.AddrPortFrom(ip.Unmap(), to.Port))
	}
	return addresses
}

// dialProxy connects to the user's HTTP proxy itself.
func dialProxy(ctx context.Context, via *url.URL, _ hosts.URL) (net.Conn, error) {
	if via.Scheme == "https" {
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: trustedAuthorities()}}
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
	}
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
}

// tunnel asks the user's proxy for a connection.
func (upstream) tunnel(ctx context.Context, via *url.URL, to hosts.URL) (net.Conn, error) {
	if !speaksHTTP(via) {
		dialer, err := socks.FromURL(via, socks.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", to.Target())
	}
	conn, err := dialProxy(ctx, via, to)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	if err = connect(conn, via.User, to.Target()); !stop() || err != nil {
		conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return conn, nil
}

func connect(conn net.Conn, user *url.Userinfo, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// What follows the answer is the server's, so nothing is read ahead.
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	} else if response.StatusCode/100 != 2 {
		return statusError(response.StatusCode)
	}
	return nil
}

func statusError(status int) error {
	return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
}

type byteByByte struct{ net.Conn }

func (c byteByByte) Read(p []byte) (int, error) { return c.Conn.Read(p[:min(1, len(p))]) }
