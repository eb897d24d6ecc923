package proxy

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/clawguard/clawguard/internal/policy/hosts"
)

// silence is how long a client may say nothing before the proxy looks whether it is waiting for its server.
const silence = 500 * time.Millisecond

// readFirst reads a client's first bytes. It fails with [os.ErrDeadlineExceeded] if the server speaks
// first, as in MySQL or SMTP. Silence alone does not show that: a busy HTTPS client must still get its secret.
func (p *Proxy) readFirst(client net.Conn, url hosts.URL, first []byte) (int, error) {
	if url.Port == 443 || url.Port == 80 {
		return client.Read(first)
	}
	defer client.SetReadDeadline(time.Time{}) //nolint:errcheck // a broken connection shows in the next read
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	watcher.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(silence):
			p.awaitGreeting(ctx, url)
			_ = client.SetReadDeadline(time.Now()) // the read may have ended already
		}
	})
	return client.Read(first)
}

// awaitGreeting returns once a server has spoken or failed, on a connection of its own, or ctx has ended.
func (p *Proxy) awaitGreeting(ctx context.Context, url hosts.URL) {
	server, err := p.dialOutside(ctx, anyRequestTo(url))
	if err != nil { // the client's own connection will fail too, and say why
		return
	}
	defer p.release(server)
	defer context.AfterFunc(ctx, func() { server.Close() })()
	_, _ = server.Read(make([]byte, 1))
}
