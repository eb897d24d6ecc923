package cli

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/server"
)

const otlpUsage = "export violations, in clear, to the OpenTelemetry collector at this HTTP `URL` (default: none, unless OTEL_LOGS_EXPORTER is otlp)"

func (a *app) serve() *cobra.Command {
	var s server.Options
	var redis redisFlag
	var child bool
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(a.options)
			if err := cmp.Or(err, checkWorkspace(s.Sidecar.Workspace)); err != nil {
				return err
			}
			s.Redis, s.Sidecar.Settings, s.Sidecar.Logger = redis.Options, settings, slog.New(slog.NewJSONHandler(a.err, nil))
			if child {
				s.Parent = os.Stdin
			}
			collectSeldom()
			return server.Run(cmd.Context(), s, a.announce)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&s.Socket, "socket", "", "the Unix socket's `path` (default serve.sock in the home)")
	flags.StringVar(&s.Listen, "listen", "", "a TCP `address` for agents, such as 127.0.0.1:8787")
	flags.StringVar(&s.Console, "console", "", "a TCP `address` for the operator's console, such as 127.0.0.1:8788")
	flags.StringVar(&s.Principal, "principal", "", "the only `name` for which CLAWGUARD_TOKEN speaks")
	flags.StringVar(&s.TokensFile, "tokens", "", "a `file` of further tokens, one \"PRINCIPAL TOKEN\" a line")
	flags.StringVar(&s.CertFile, "tls-cert", "", "the certificate's PEM `file`")
	flags.StringVar(&s.KeyFile, "tls-key", "", "the private key's PEM `file`")
	flags.StringArrayVar(&s.Sidecar.Skills, "skill", nil, "a `skill` that calls may name; may be repeated (default any)")
	flags.StringVar(&s.Sidecar.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.Func("mode", "a `mode` in place of the policy's: strict, permissive, audit or debug", func(text string) error {
		return s.Sidecar.Mode.UnmarshalText([]byte(text))
	})
	flags.StringVar(&s.Sidecar.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&s.Sidecar.AgentID, "agent", "", "the public `id` in this sidecar's records (default each call's principal, kept private)")
	flags.BoolVar(&child, "child", false, "stop when standard input closes, as a parent's private sidecar should")
	flags.StringVar(&s.State, "state", "", "the `folder` of sessions' counts and stops, outside a fleet (default sidecar in the home)")
	flags.StringVar(&s.OTLP, "otlp", "", otlpUsage)
	redis.addTo(cmd, "the Redis or Valkey server that replicas share")
	flags.BoolVar(&redis.Volatile, "redis-volatile-unsafe", false, "accept a Redis with no append-only file, whose restart refills every session")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

// announce says where the sidecar listens. A parent waits for this line.
func (a *app) announce(at server.Addresses) {
	if a.json {
		a.object(at)
	} else {
		a.linef("Serving on network %s", at.Network)
		a.field("socket", at.Socket)
		a.field("url", at.URL)
		a.field("console", cmp.Or(at.SignIn, at.Console))
	}
	_ = a.out.Flush() // Main reports a failure
}
