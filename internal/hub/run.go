package hub

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

const (
	headerTimeout = 5 * time.Second
	idleTimeout   = time.Minute
	// drainTimeout is how long the requests under way may take once the hub is told to stop.
	drainTimeout = 10 * time.Second
)

// Options describe a hub.
type Options struct {
	Home config.Home
	// Listen is a TCP address, and URL where members reach it. By default that is made from Listen.
	Listen, URL string
	// CertFile and KeyFile are PEM files. Without them the hub has a certificate of its own.
	CertFile, KeyFile string
	// Team and Admin are the names with which the first start founds the team.
	Team, Admin string
	Logger      *slog.Logger
}

// Ready says where a hub is serving.
type Ready struct {
	URL  string `json:"url"`
	Team string `json:"team"`
	// Member is whose home the hub runs in, if it is a member's. Founded says that this start has made the team.
	Member  string `json:"member,omitempty"`
	Founded bool   `json:"founded"`
}

// Run serves until ctx is done. It calls ready once members can be answered.
func Run(ctx context.Context, o Options, ready func(Ready)) error {
	backend, err := OpenEmbedded(ctx, o.Home.Path("hub"))
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // all that was acknowledged is on disk
	certificate, err := o.certificate()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	address := team.Address{Pin: hubclient.PinOf(certificate.Leaf), OwnCertificate: o.CertFile == ""}
	if address.URL, err = o.publicURL(listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	h := New(backend, o.Logger)
	at, err := h.foundOrResume(ctx, o, address)
	if err != nil {
		return err
	}

	server := &http.Server{Handler: h, ErrorLog: slog.NewLogLogger(o.Logger.Handler(), slog.LevelDebug), MaxHeaderBytes: 8 << 10,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout}
	ended := make(chan error, 1)
	go func() {
		ended <- server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13}))
	}()
	ready(at)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}

func (o Options) certificate() (tls.Certificate, error) {
	if o.CertFile == "" {
		return ownCertificate(o.Home.Path("hub", "certificate.pem"))
	}
	certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return certificate, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return certificate, nil
}

// publicURL names this machine, if the hub listens on all its addresses.
func (o Options) publicURL(bound *net.TCPAddr) (string, error) {
	if o.URL != "" {
		url, err := team.CleanURL(o.URL)
		if err != nil {
			return "", fmt.Errorf("--url: %w", err)
		}
		return url, nil
	}
	host, _, err := net.SplitHostPort(o.Listen)
	if bound.IP.IsUnspecified() {
		host, err = os.Hostname()
	}
	return "https://" + net.JoinHostPort(host, fmt.Sprint(bound.Port)), err
}

// foundOrResume makes the team if there is none, with this home as its admin, and keeps that home's address of the hub true.
func (h *Hub) foundOrResume(ctx context.Context, o Options, address team.Address) (Ready, error) {
	at, self := Ready{URL: address.URL}, hubclient.NewMember(o.Home)
	state, err := h.history.current()
	if err != nil {
		return at, err
	}
	membership, err := self.Home.Membership()
	switch {
	case errors.Is(err, team.ErrNotJoined):
		membership.Secret, err = self.NextSecret()
	case err == nil && membership.Team != state.ID():
		err = fmt.Errorf("this home is in the team %s, which is not the one that this hub has the history of; "+
			"restore the hub's data, give --home another folder, or run `clawguard leave` first", membership.TeamName)
	}
	if err == nil && len(state.History) == 0 {
		first := team.Change{Kind: team.Found, Team: o.Team, Member: o.Admin, Token: team.TokenHash(membership.Secret.Token())}
		at.Founded = true
		if err = h.history.add(ctx, first.Sign(membership.Secret, state)); err == nil {
			state, err = h.history.current()
		}
	}
	key := state.Keys[membership.Secret.Key()]
	if at.Team = state.Name; err != nil || key.State != team.Active {
		return at, err
	}
	at.Member = key.Member
	return at, self.Enter(team.Link{Address: address, Team: state.ID(), Secret: membership.Secret}, state)
}
