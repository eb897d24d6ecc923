package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os/user"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hubServe() *cobra.Command {
	var o hub.Options
	var console string
	cmd := a.onHub(&o, &cobra.Command{
		Use:   "serve",
		Short: "Run the team's hub",
		Long: `Run a hub, which keeps a team's skills and policy, and serves them over HTTPS.
Its first start makes the team, with this home as its admin. Logs are JSON lines on
standard error.

With --chain, --s3, --redis and --key-file it is one of several replicas, and keeps
nothing in this home. A replica makes the team only if it is given --admin.`,
		Example: "  clawguard hub serve --listen :8443\n  clawguard hub serve --listen :443 --url https://skills.example.com --tls-cert cert.pem --tls-key key.pem",
		Args:    arguments(0, 0),
	}, func(ctx context.Context, o hub.Options, _ []string) error {
		if !o.Engines.Given() {
			o.Admin = cmp.Or(o.Admin, loginName())
		}
		return a.serveHub(ctx, o, console)
	})
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", ":8443", "the TCP `address` to serve on")
	flags.StringVar(&o.URL, "url", "", "the `address` at which members reach it (default: made from --listen and this machine's name)")
	flags.StringVar(&o.CertFile, "tls-cert", "", "the certificate's PEM `file` (default: one of its own, which invitations pin)")
	flags.StringVar(&o.KeyFile, "tls-key", "", "the private key's PEM `file`")
	flags.StringVar(&o.Team, "team", "", "the team's `name`, at the first start (default: ADMIN-team)")
	flags.StringVar(&o.Admin, "admin", "", "the first admin's `name`, at the first start (default: your login name)")
	flags.StringVar(&o.Health, "health", "", "a TCP `address` on which a load balancer gets 200 or 503, in plain HTTP")
	flags.StringVar(&console, "console", "", "a TCP `address` for this home's console, such as 127.0.0.1:8788")
	flags.StringVar(&o.OTLP, "otlp", "", otlpUsage)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

// serveHub runs a hub, and tells whoever started it what to do next.
func (a *app) serveHub(ctx context.Context, o hub.Options, console string) error {
	for flag, name := range map[string]string{"--team": o.Team, "--admin": o.Admin} {
		if err := team.CheckName(name); name != "" && err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
	}
	asked, started := o.Team, false
	o.Team = cmp.Or(o.Team, fmt.Sprintf("%.59s-team", o.Admin))
	err := a.runHub(ctx, o, console, func(at hubAddresses) {
		started = true
		a.resultf(at, "Serving the team %s at %s", at.Team, at.URL)
		if !a.json {
			a.field("console", cmp.Or(at.SignIn, at.Console))
		}
		switch { // the advice goes to stdout, as stderr holds the log
		case a.json:
		case at.Founded:
			a.linef("This home is its admin, %s. Leave this running, and in another terminal:", at.Member)
			a.linef("  clawguard hub invite NAME       makes the link with which someone joins")
			a.linef("  clawguard publish DIR           publishes a skill to the team")
			a.linef("  clawguard policy publish PATH   sets its policy")
			if o.URL == "" {
				a.linef("Links will hold that address. If members reach this machine at another, first start again with --url.")
			}
		case asked != "" && asked != at.Team:
			a.linef("The team keeps the name that its first start gave it, so --team is ignored.")
		}
		_ = a.out.Flush() // Main reports a failure
	})
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "listen" {
		err = fmt.Errorf("%w; give HOST:PORT or :PORT, with a port above 1023 that no other program uses", err)
	}
	if err != nil && !started {
		return fmt.Errorf("the hub has not started: %w", err)
	}
	return err
}

// hubAddresses are those of a hub and of its console, if it has one.
type hubAddresses struct {
	hub.Ready
	Console string `json:"console,omitempty"`
	SignIn  string `json:"signIn,omitempty"`
}

// runHub runs a hub and, given an address, its home's console. If either ends, so does the other.
func (a *app) runHub(ctx context.Context, o hub.Options, console string, ready func(hubAddresses)) error {
	if console == "" {
		return hub.Run(ctx, o, func(at hub.Ready) { ready(hubAddresses{Ready: at}) })
	}
	both, ctx := errgroup.WithContext(ctx)
	serveConsole := func(at hub.Ready) error {
		settings, err := config.Load(a.options)
		if err != nil {
			return err
		}
		options := server.ConsoleOptions{Settings: settings, Listen: console, CertFile: o.CertFile, KeyFile: o.KeyFile, Logger: o.Logger}
		return server.RunConsole(ctx, options, func(door server.Door, signIn string) error {
			ready(hubAddresses{at, door.URL, signIn})
			return nil
		})
	}
	both.Go(func() error {
		return hub.Run(ctx, o, func(at hub.Ready) { both.Go(func() error { return serveConsole(at) }) })
	})
	return both.Wait()
}

// onHub completes a command that works on a hub's own data, with the flags that say where that is.
func (a *app) onHub(o *hub.Options, cmd *cobra.Command, run func(context.Context, hub.Options, []string) error) *cobra.Command {
	e, flags := &o.Engines, cmd.Flags()
	flags.StringVar(&e.Chain, "chain", "", "for replicas: the `URL` of an EVM node (CLAWGUARD_HUB_CHAIN)")
	flags.StringVar(&e.S3, "s3", "", "for replicas: the `URL` of an S3 bucket, as https://HOST/BUCKET (CLAWGUARD_HUB_S3)")
	flags.StringVar(&e.Redis, "redis", "", "for replicas: the `URL` of a Redis or Valkey server (CLAWGUARD_HUB_REDIS)")
	flags.StringVar(&e.KeyFile, "key-file", "", "for replicas: the `file` of the private key of the hub's account (or the key in CLAWGUARD_HUB_KEY)")
	flags.StringVar(&e.Registry, "registry", "", "for replicas: the `address` of a SkillRegistry (CLAWGUARD_HUB_REGISTRY; default: the hub deploys one)")
	flags.DurationVar(&e.MaxHeadAge, "max-head-age", 0, "how `long` ago the chain's newest block may be from (default 3m, and no limit on a development chain)")
	flags.BoolVar(&e.VolatileRedis, "redis-volatile-unsafe", false, "accept a Redis with no append-only file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(a.options)
		if err != nil {
			return err
		}
		for _, name := range []string{"chain", "s3", "redis", "key-file", "registry"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" { // as from a script's unset variable
				return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
			}
		}
		set := settings.Hub
		e.Chain, e.S3, e.Redis = cmp.Or(e.Chain, set.Chain), cmp.Or(e.S3, set.S3), cmp.Or(e.Redis, set.Redis)
		e.Key, e.Registry, e.Access = set.Key, cmp.Or(e.Registry, set.Registry), settings.S3
		o.Home, o.Logger = settings.Home, slog.New(slog.NewJSONHandler(a.err, nil))
		return run(cmd.Context(), *o, args)
	}
	return cmd
}

func loginName() string {
	if login, err := user.Current(); err == nil {
		return snapshot.IDFor(login.Username)
	}
	return "admin"
}
