package zg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	connectTimeout = 10 * time.Second
	maxHeaderSize  = 64 << 10
	// maxQuoted is how many characters of a server's words an error repeats.
	maxQuoted = 200
)

var errPrivate = errors.New("it is on a private network and the indexer is not, so it was not contacted")

// peer is the indexer or a node.
type peer struct{ url *url.URL }

func parsePeer(text string) (peer, bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	return peer{u}, err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// String returns the origin: the rest of a URL may hold a token.
func (p peer) String() string { return p.url.Scheme + "://" + printable(p.url.Host) }

// quote makes the peer's words safe to print. A server can repeat a token from
// its URL in any spelling, so the words of one that may have a token are withheld.
func (p peer) quote(words string) string {
	if p.url.User != nil || p.url.RawQuery != "" || strings.Trim(p.url.Path, "/") != "" {
		return "(its words are withheld, because its URL may hold a token)"
	}
	return printable(words)
}

func printable(text string) string {
	return strings.Trim(fmt.Sprintf("%.*q", maxQuoted, text), `"`)
}

// web decides where requests may go. The indexer was configured, so it may be
// anywhere. Nodes may be on a private network only if the indexer is.
type web struct {
	indexer peer
	direct  *http.Transport // to the indexer, and to addresses already judged
	guarded *http.Transport // to names, which are judged as they are dialled
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Where the indexer has been found. Once public, it is never taken as private.
	seenPrivate, seenPublic atomic.Bool
}

func newWeb(indexer string) (*web, error) {
	p, ok := parsePeer(indexer)
	if !ok {
		return nil, errors.New("the address of the 0G indexer is not an http or https URL, such as https://indexer-storage-turbo.0g.ai")
	}
	w := &web{indexer: p, lookup: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: connectTimeout}).DialContext}
	w.direct = &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            w.dialDirect,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        30 * time.Second,
		MaxIdleConnsPerHost:    parallelSegments,
		MaxResponseHeaderBytes: maxHeaderSize,
	}
	// A proxy would resolve the name itself, out of sight.
	w.guarded = &http.Transport{
		DialContext:            w.dialGuarded,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        w.direct.IdleConnTimeout,
		MaxIdleConnsPerHost:    parallelSegments,
		MaxResponseHeaderBytes: maxHeaderSize,
	}
	named, err := hosts.Parse(p.String())
	w.seenPrivate.Store(err == nil && named.Private())
	return w, nil
}

func private(ip netip.Addr) bool { return hosts.URL{IP: ip.Unmap().WithZone("")}.Private() }

func (w *web) allows(ip netip.Addr) bool {
	return !private(ip) || (w.seenPrivate.Load() && !w.seenPublic.Load())
}

func (w *web) dialDirect(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(address)
	if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok && strings.EqualFold(host, w.indexer.url.Hostname()) {
		if private(remote.AddrPort().Addr()) {
			w.seenPrivate.Store(true)
		} else {
			w.seenPublic.Store(true)
		}
	}
	return conn, nil
}

// dialGuarded resolves the name once, and dials the very address that it judged.
func (w *web) dialGuarded(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := w.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for _, ip := range ips {
		if !w.allows(ip) {
			continue
		}
		var conn net.Conn
		if conn, err = w.dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, cmp.Or(err, errPrivate)
}

// send makes one request, and follows no redirect.
func (w *web) send(to peer, request *http.Request) (*http.Response, error) {
	transport := w.direct
	if to != w.indexer {
		if ip, err := netip.ParseAddr(to.url.Hostname()); err != nil {
			transport = w.guarded
		} else if !w.allows(ip) {
			return nil, errPrivate
		}
	}
	if user := to.url.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return transport.RoundTrip(request)
}
