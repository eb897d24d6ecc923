package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/console"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// serving is what the flags of serve say.
type serving struct {
	sidecar               sidecar.Config
	server                server.Config
	principal, tokensFile string
	certFile, keyFile     string
	state                 string
	child                 bool
	redis                 redisFlag
}

func (a *app) serve() *cobra.Command {
	var s serving
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer other programs' calls over HTTP, and serve the console",
		Long: `Run a sidecar that enforces and records. It listens on a Unix socket that only
this user can reach. --listen adds TCP, which needs the bearer token in
CLAWGUARD_TOKEN, and TLS off loopback.

A call names its skill, or the policy alone decides. Logs are JSON lines on
standard error.`,
		Example: `  clawguard serve --console 127.0.0.1:8788
  curl --unix-socket ~/.clawguard/serve.sock localhost/v1/check -d '{"skill": "defi-reader", "tool": "wallet.transfer"}'
  CLAWGUARD_TOKEN=$(openssl rand -hex 32) clawguard serve --listen 127.0.0.1:8787`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runSidecar(cmd.Context(), &s) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.server.Socket, "socket", "", "the Unix socket's `path` (default serve.sock in the home)")
	flags.StringVar(&s.server.Listen, "listen", "", "a TCP `address` for agents, such as 127.0.0.1:8787")
	flags.StringVar(&s.server.Console, "console", "", "a TCP `address` for the operator's console, such as 127.0.0.1:8788")
	flags.StringVar(&s.principal, "principal", "", "the only `name` for which CLAWGUARD_TOKEN speaks")
	flags.StringVar(&s.tokensFile, "tokens", "", "a `file` of further tokens, one \"PRINCIPAL TOKEN\" a line")
	flags.StringVar(&s.certFile, "tls-cert", "", "the certificate's PEM `file`")
	flags.StringVar(&s.keyFile, "tls-key", "", "the private key's PEM `file`")
	flags.StringArrayVar(&s.sidecar.Skills, "skill", nil, "a `skill` that calls may name; may be repeated (default any)")
	flags.StringVar(&s.sidecar.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.Func("mode", "a `mode` in place of the policy's: strict, permissive, audit or debug", func(text string) error {
		return s.sidecar.Mode.UnmarshalText([]byte(text))
	})
	flags.StringVar(&s.sidecar.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&s.sidecar.AgentID, "agent", "", "the public `id` in this sidecar's records (default each call's principal, kept private)")
	flags.BoolVar(&s.child, "child", false, "stop when standard input closes, as a parent's private sidecar should")
	flags.StringVar(&s.state, "state", "", "the `folder` of sessions' counts and stops, outside a fleet (default sidecar in the home)")
	s.redis.addTo(cmd, "the Redis or Valkey server that replicas share")
	flags.BoolVar(&s.redis.volatile, "redis-volatile-unsafe", false, "accept a Redis with no append-only file, whose restart refills every session")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (a *app) runSidecar(ctx context.Context, s *serving) (err error) {
	settings, err := config.Load(a.options)
	if err != nil {
		return err
	}
	if err := s.readCredentials(settings); err != nil {
		return err
	}
	s.server.Socket, s.state = cmp.Or(s.server.Socket, settings.Home.Path("serve.sock")), cmp.Or(s.state, settings.Home.Path("sidecar"))
	if err := cmp.Or(checkWorkspace(s.sidecar.Workspace), s.protect()); err != nil {
		return err
	}
	s.sidecar.Settings, s.sidecar.Logger = settings, slog.New(slog.NewJSONHandler(a.err, nil))
	if err := s.openStore(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.sidecar.Store.Close()) }()
	s.sidecar.Attended = s.sidecar.Attended || s.server.Console != ""
	side, err := sidecar.Start(ctx, s.sidecar)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, side.Close()) }()
	if err := vet(ctx, side); err != nil {
		return err
	}
	s.server.ConsoleHandler, s.server.ConsoleToken = console.New(side), cmp.Or(settings.Sidecar.ConsoleToken, rand.Text())
	listening, err := server.Listen(ctx, side, s.server)
	if err != nil {
		return err
	}
	a.announce(settings, s, listening)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.child {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // any end of it will do
			stop()
		}()
	}
	return listening.Serve(ctx)
}

// vet refuses a start after which every call would be denied until somebody mends a
// file. A published skill may yet appear, or its network come back, so that is only logged.
func vet(ctx context.Context, side *sidecar.Sidecar) error {
	if _, err := side.Engine.Policy(); err != nil {
		return err
	}
	for _, skill := range side.Skills {
		if !snapshot.IsFolder(skill) {
			continue
		}
		if _, err := side.Engine.Rules(ctx, &policy.Call{Skill: skill}); isBadFolder(skill, err) {
			return fmt.Errorf("--skill %s: %w", skill, err)
		}
	}
	if refused, _ := side.Engine.Confirm(ctx); refused != nil {
		side.Logger.Warn("a --skill cannot be resolved, and its calls are denied until it can", "error", refused)
	}
	return nil
}

// protect puts the sidecar's own files out of every call's reach.
func (s *serving) protect() error {
	for _, file := range []string{s.server.Socket, s.server.Socket + ".lock", s.state, s.tokensFile, s.keyFile} {
		if file == "" {
			continue
		}
		absolute, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		s.sidecar.Private = append(s.sidecar.Private, absolute)
	}
	return nil
}

func (s *serving) readCredentials(settings *config.Settings) error {
	if token := settings.Sidecar.Token; token != "" {
		if err := s.server.Tokens.Add(token, s.principal); err != nil {
			return fmt.Errorf("CLAWGUARD_TOKEN: %w", err)
		}
	} else if s.principal != "" {
		return errors.New("--principal ties CLAWGUARD_TOKEN, which is not set")
	}
	if s.tokensFile != "" {
		text, err := os.ReadFile(s.tokensFile)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err := cmp.Or(err, s.server.Tokens.AddLines(string(text))); err != nil {
			return fmt.Errorf("--tokens %s: %w", s.tokensFile, err)
		}
	}
	if s.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		s.server.Certificate = &certificate
	}
	return nil
}

// announce says where the sidecar listens. A parent waits for this line.
func (a *app) announce(settings *config.Settings, s *serving, listening *server.Server) {
	signIn := "" // a token that the operator supplied is never printed
	if listening.ConsoleURL != "" && settings.Sidecar.ConsoleToken == "" {
		signIn = listening.ConsoleURL + "/#token=" + s.server.ConsoleToken
	}
	if a.json {
		a.object(map[string]string{"network": settings.Network.Name, "socket": s.server.Socket, "url": listening.URL, "console": listening.ConsoleURL, "signIn": signIn})
	} else {
		a.linef("Serving on network %s", settings.Network.Name)
		a.field("socket", s.server.Socket)
		a.field("url", listening.URL)
		a.field("console", cmp.Or(signIn, listening.ConsoleURL))
	}
	_ = a.out.Flush() // Main reports a failure
}
