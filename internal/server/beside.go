package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

// A sidecar with a console holds locks/console while it runs, and writes its address to console/url.
// The lock shows that the address is still its own. Of several sidecars in a home, the first does so.

// lockWait outlasts the moment for which [SidecarsDoor] holds the lock.
const lockWait = 100 * time.Millisecond

// SidecarsDoor returns the console of the sidecar that runs in a home, if one does.
func SidecarsDoor(home config.Home) (door Door, found bool) {
	address, err := os.ReadFile(home.Path("console", "url"))
	if err != nil || !strings.HasPrefix(string(address), "http") {
		return door, false
	}
	unlock, err := durable.TryLock(home.Path("locks", "console"))
	if unlock != nil {
		unlock() // the sidecar was killed
	}
	return Door{URL: string(address), codes: folderCodes(home.Path("console"))}, unlock == nil && err == nil
}

// advertise makes a console the one that [SidecarsDoor] finds, unless another is.
func advertise(ctx context.Context, home config.Home, address string) (stop func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlock, err := durable.Lock(ctx, home.Path("locks", "console"))
	if errors.Is(err, context.DeadlineExceeded) {
		return func() {}, nil
	} else if err != nil {
		return func() {}, err
	}
	stop = func() {
		_ = os.RemoveAll(home.Path("console")) // without the lock, what is left means nothing
		unlock()
	}
	return stop, errors.Join(os.RemoveAll(home.Path("console")), durable.WriteFile(home.Path("console", "url"), []byte(address)))
}

// reachable returns a listener's URL as a browser can use it: under the certificate's name, if it listens on every address.
func reachable(address string, certificate *tls.Certificate) string {
	u, err := url.Parse(address)
	if err != nil || certificate == nil || !net.ParseIP(u.Hostname()).IsUnspecified() {
		return address
	}
	host := "localhost"
	if names := certificate.Leaf.DNSNames; len(names) > 0 && !strings.Contains(names[0], "*") {
		host = names[0]
	}
	u.Host = net.JoinHostPort(host, u.Port())
	return u.String()
}
