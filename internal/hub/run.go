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
	"github.com/clawguard/clawguard/internal/telemetry"
)

const (
	headerTimeout = 5 * time.Second
	idleTimeout   = time.Minute
	maxHeaderSize = 8 << 10
	// drainTimeout is how long the requests under way may take once the hub is told to stop.
	drainTimeout = 10 * time.Second
)

// Options describe a hub.
type Options struct {
	Home    config.Home
	Engines Engines
	// Listen is a TCP address, and URL where members reach it. By default that is made from Listen.
	Listen, URL string
	// Health is the TCP address of the check for a load balancer, if there is one.
	Health string
	// OTLP is the address of an OpenTelemetry collector. Without it, the standard variables decide.
	OTLP string
	// CertFile and KeyFile are PEM files. Without them the hub has a certificate of its own.
	CertFile, KeyFile string
	// Team and Admin are the names with which the first start founds the team. A replica with no Admin founds none.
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
	backend, err := o.open(ctx)
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // all that was acknowledged is on disk
	h := New(backend, o.Logger)
	if h.exporter, err = telemetry.Start(ctx, o.OTLP, "clawguard-hub", o.Logger); err != nil {
		return err
	}
	defer h.exporter.Close()
	// This comes before the certificate is made, as a hub that is about to be restored brings its own.
	if err := h.checkTeam(o); err != nil {
		return err
	}
	certificate, err := o.certificate(ctx, backend)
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
	defer h.machines.save()
	at, err := h.foundOrResume(ctx, o, address)
	if err != nil {
		return err
	}
	stopHealth, err := h.serveHealth(o.Health)
	if err != nil {
		return err
	}
	defer stopHealth() //nolint:errcheck // it holds nothing

	server := &http.Server{Handler: h, ErrorLog: slog.NewLogLogger(o.Logger.Handler(), slog.LevelDebug), MaxHeaderBytes: maxHeaderSize,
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

// open returns the engines if any is given, and else the embedded back end.
func (o Options) open(ctx context.Context) (*Backend, error) {
	if o.Engines.Given() {
		return o.Engines.open(ctx, o.Home.Path("locks"), o.Logger)
	}
	return OpenEmbedded(ctx, o.Home.Path("hub"))
}

func (o Options) certificate(ctx context.Context, b *Backend) (tls.Certificate, error) {
	if o.CertFile == "" {
		return b.ownCertificate(ctx)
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

// checkTeam refuses a start that would serve another team than the operator means.
func (h *Hub) checkTeam(o Options) error {
	state, err := h.history.current()
	if err != nil {
		return err
	}
	membership, err := team.Home{Home: o.Home}.Membership()
	joined := !errors.Is(err, team.ErrNotJoined)
	switch {
	case h.history.shared() && len(state.History) == 0 && (joined || o.Admin == ""):
		return fmt.Errorf("the chain holds no team for the account %s; bring one with `clawguard hub move` or `clawguard hub restore`, "+
			"or start a new one with --admin NAME, in a home that is in no team and that you keep", h.history.Sender.Address())
	case !joined:
		return nil
	case err == nil && membership.Team != state.ID():
		return fmt.Errorf("this home is in the team %s, which is not the one that this hub has the history of; "+
			"run `clawguard hub restore`, give --home another folder, or run `clawguard leave` first", membership.TeamName)
	}
	return err
}

// foundOrResume makes the team if there is none, with this home as its admin, and keeps that home's address
// of the hub true. In a home that is no member's, as most replicas' are, it writes nothing.
func (h *Hub) foundOrResume(ctx context.Context, o Options, address team.Address) (Ready, error) {
	at, self := Ready{URL: address.URL}, hubclient.NewMember(o.Home)
	state, err := h.history.current()
	if err != nil {
		return at, err
	}
	membership, err := self.Home.Membership()
	if errors.Is(err, team.ErrNotJoined) {
		if len(state.History) > 0 && !self.Joining() {
			at.Team = state.Name
			return at, nil
		}
		membership.Secret, err = self.NextSecret()
	}
	if err == nil && len(state.History) == 0 {
		first := team.Change{Kind: team.Found, Team: o.Team, Member: o.Admin, Token: team.TokenHash(membership.Secret.Token())}
		err = h.history.add(ctx, first.Sign(membership.Secret, state))
		if at.Founded = err == nil; at.Founded || errors.Is(err, team.ErrOutOfTurn) { // another replica may have been quicker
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
