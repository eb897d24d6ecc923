package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/console"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const (
	headerTimeout  = 5 * time.Second
	requestTimeout = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	drainTimeout   = 10 * time.Second
	maxHeaderSize  = 32 << 10
	maxConnections = 4096
	// maxSocketPath is macOS's limit, which is the lowest.
	maxSocketPath = 103
)

// Config says where a [Server] listens, and for whom.
type Config struct {
	// Socket is the path of the Unix socket.
	Socket string
	// Listen, if set, is a TCP address for the bearers of Tokens.
	Listen string
	Tokens Tokens
	// Console, if set, is the TCP address of the console, whose routes under
	// /api/ are for the bearer of ConsoleToken.
	Console, ConsoleToken string
	// Certificate turns on TLS for both TCP addresses. Off loopback they need it.
	Certificate *tls.Certificate
}

// Server is the open listeners of a sidecar, or of a console alone.
type Server struct {
	// URL and ConsoleURL are those of the TCP addresses, if there are any.
	URL, ConsoleURL string

	// drain denies the calls that wait for a person.
	drain func()
	// listeners holds what serves each, until it is closed.
	listeners map[net.Listener]func() error
	unlock    func()
}

// Listen opens every address, or none. Call [Server.Serve] next.
func Listen(ctx context.Context, side *sidecar.Sidecar, cfg Config) (*Server, error) {
	s := newServer(side.Drain)
	if err := s.open(ctx, side, cfg); err != nil {
		s.closeListeners()
		s.unlock()
		return nil, err
	}
	return s, nil
}

func newServer(drain func()) *Server {
	return &Server{drain: drain, listeners: map[net.Listener]func() error{}, unlock: func() {}}
}

func (s *Server) closeListeners() {
	for listener := range s.listeners {
		_ = listener.Close() // one that failed is closed already
	}
}

func (s *Server) open(ctx context.Context, side *sidecar.Sidecar, cfg Config) (err error) {
	api, logger := newAPI(side), side.Logger
	forAgents := func(listener net.Listener, rules access) error {
		return serveAPI(listener, api.handler(context.WithoutCancel(ctx), rules), logger)
	}
	if cfg.Listen != "" {
		if s.URL, err = s.openTCP(cfg.Listen, &cfg.Tokens, cfg.Certificate, forAgents); err != nil {
			return fmt.Errorf("--listen %s: %w", cfg.Listen, err)
		}
	}
	if cfg.Console != "" {
		if err := s.openConsole(cfg, console.Of(side), folderCodes(side.Settings.Home.Path("console"))); err != nil {
			return err
		}
	}
	listener, err := s.openSocket(ctx, cfg.Socket)
	if err != nil {
		return err
	}
	s.listeners[listener] = func() error { return forAgents(listener, access{tokens: &cfg.Tokens, socket: true}) }
	return os.Chmod(cfg.Socket, 0o600)
}

func (s *Server) openTCP(address string, tokens *Tokens, certificate *tls.Certificate, serve func(net.Listener, access) error) (url string, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", errors.New("want a host and a port, such as 127.0.0.1:8787")
	}
	if certificate == nil {
		host = cmp.Or(host, "127.0.0.1")
	}
	switch {
	case len(tokens.principals) == 0:
		return "", errors.New("TCP needs a bearer token; set CLAWGUARD_TOKEN, for instance to the output of `openssl rand -hex 32`")
	case hosts.IsLoopback(host):
	case certificate == nil:
		return "", errors.New("an address off loopback needs TLS; give `serve` or `hub serve` --tls-cert and --tls-key")
	case tokens.weak:
		return "", fmt.Errorf("off loopback, each token needs at least %d characters", MinPublicToken)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", err
	}
	rules := access{listen: host, tokens: tokens}
	listener = netutil.LimitListener(listener, maxConnections)
	if certificate != nil {
		rules.certificate = certificate.Leaf
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12})
	}
	s.listeners[listener] = func() error { return serve(listener, rules) }
	return rules.scheme() + listener.Addr().String(), nil
}

func (s *Server) openSocket(ctx context.Context, path string) (net.Listener, error) {
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("the socket's path %s is longer than %d bytes; choose another with --socket", path, maxSocketPath)
	}
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	unlock, err := durable.Lock(ctx, path+".lock")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another sidecar is serving %s; stop it, or choose another --socket", path)
	} else if err != nil {
		return nil, err
	}
	s.unlock = unlock
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(path) // a killed sidecar left it; if it stays, listening says so
	} else if err == nil {
		return nil, fmt.Errorf("%s exists, and is not a socket; choose another --socket", path)
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	return netutil.LimitListener(listener, maxConnections), nil
}

func serveConsole(listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		MaxHeaderBytes: maxHeaderSize, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
	}
	// A read that waits for a server would hold up the end. A change is given time to finish.
	stopping, stop := context.WithCancel(context.Background())
	server.Handler = endReadsWith(stopping, handler)
	defer server.Close()
	defer drain(server.Shutdown, logger)
	defer stop()
	return server.Serve(listener)
}

func endReadsWith(stopping context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(stopping, cancel)()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

// drain lets the requests of a server whose listener is closed finish.
func drain(shutdown func(context.Context) error, logger *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if errors.Is(shutdown(ctx), context.DeadlineExceeded) {
		logger.Warn("requests were cut off", "after", drainTimeout.String())
	}
}

// Serve answers until ctx ends. It then takes no new request, denies those that
// wait for a person, and finishes the rest.
func (s *Server) Serve(ctx context.Context) error {
	defer s.unlock()
	group, ctx := errgroup.WithContext(ctx)
	for listener, serve := range s.listeners {
		group.Go(func() error {
			if err := serve(); ctx.Err() == nil {
				return fmt.Errorf("%s takes no more connections: %w", listener.Addr(), cmp.Or(err, net.ErrClosed))
			}
			return nil
		})
	}
	<-ctx.Done()
	s.drain()
	s.closeListeners()
	return group.Wait()
}
