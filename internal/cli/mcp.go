package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/live"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/snapshot"
)

func (a *app) mcp() *cobra.Command {
	cfg := engine.Config{RecordAllowed: true}
	var proxy mcp.Proxy
	var server, listen string
	var pin, confine bool
	cmd := &cobra.Command{
		Use:   "mcp [--skill SKILL] (-- SERVER [ARGS...] | --url URL)",
		Short: "Put an MCP server under the guard",
		Long: `Stand between an MCP client and a server. Each tool call, resource and prompt is
judged, and tools that can never be allowed are hidden. With no skill, the
operator's policy and the built-in protections alone decide.

Give this command to the client in place of the server's own. Its exit status
is the server's.`,
		Example: `  clawguard mcp --skill ./notes --name files -- npx @modelcontextprotocol/server-filesystem .
  clawguard mcp --policy policy.yaml --pin --url http://127.0.0.1:3000/mcp --listen 127.0.0.1:3001`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, argv []string) (err error) {
			switch {
			case (server == "") == (len(argv) == 0), len(argv) > 0 && cmd.ArgsLenAtDash() != 0:
				return errors.New("give either the server's command, after --, or its --url; see `clawguard mcp --help`")
			case listen != "" && server == "":
				return errors.New("--listen needs the --url of the server")
			case confine && server != "":
				return errors.New("--sandbox confines a server that the proxy starts, and not one at a --url; start that one with `clawguard run`")
			case cmd.Flags().Changed("skill") && cfg.Default == "":
				return errors.New("--skill is empty; name a skill, or leave the flag out for the policy alone to decide")
			case proxy.Name != "":
				err = checkServerName(proxy.Name)
			}
			if err := checkWorkspace(cfg.Workspace); err != nil {
				return err
			}
			if pin && err == nil {
				unnamed := sha256.Sum256(fmt.Appendf(nil, "%q %q", server, argv))
				proxy.Pins, err = a.pins(cmp.Or(proxy.Name, fmt.Sprintf("%x", unnamed[:8])))
			}
			if err != nil {
				return err
			}
			guard, err := a.guardMCP(cmd.Context(), &cfg)
			if err != nil {
				return err
			}
			proxy.Guard, proxy.Logger = guard.Engine, a.logger()
			defer func() {
				if err := guard.Close(); err != nil {
					a.errorf(err)
				}
			}()
			// A skill that is only out of reach, or revoked, may yet come right.
			if refused, _ := guard.Confirm(cmd.Context()); snapshot.IsBadFolder(cfg.Default, refused) || errors.Is(refused, snapshot.ErrNotFound) {
				return fmt.Errorf("--skill %s: %w", cfg.Default, refused)
			} else if refused != nil {
				a.notef("warning: every call is denied until this is mended: %s", refused)
			}
			if server != "" {
				return a.serveMCP(cmd.Context(), &proxy, server, cmp.Or(listen, "127.0.0.1:0"))
			} else if confine {
				return a.confineServer(cmd.Context(), cfg.Settings.Home, &proxy, argv)
			}
			code, err := proxy.Run(cmd.Context(), argv)
			return cmp.Or(err, error(status(code)))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Default, "skill", "", "the `skill` whose manifest judges the calls")
	flags.StringVar(&cfg.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&cfg.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&proxy.Name, "name", "", "the `SERVER` in names such as mcp__SERVER__TOOL")
	flags.BoolVar(&pin, "pin", false, "pin the tools that are first listed, and refuse changed or new ones")
	flags.BoolVar(&confine, "sandbox", false, "confine the server to the skill's files, hosts and variables")
	flags.StringVar(&server, "url", "", "the `URL` of a Streamable HTTP server")
	flags.StringVar(&listen, "listen", "", "the loopback `address` to serve it on (default a free port of 127.0.0.1)")
	cmd.AddCommand(a.acceptTools())
	return cmd
}

// guardMCP completes cfg, and starts its guard.
func (a *app) guardMCP(ctx context.Context, cfg *engine.Config) (_ *live.Engine, err error) {
	if cfg.Settings, err = config.Load(a.options); err != nil {
		return nil, err
	} else if cfg.Default != "" {
		cfg.Skills = []string{cfg.Default}
	}
	cfg.Logger = a.logger()
	return live.Start(ctx, *cfg)
}

func checkServerName(name string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,99}$`).MatchString(name) {
		return fmt.Errorf("%.100q is no server's name: use up to 100 letters, digits and _ . -", name)
	}
	return nil
}

func (a *app) pins(name string) (*mcp.Pins, error) {
	settings, err := config.Load(a.options)
	if err != nil {
		return nil, err
	}
	return mcp.OpenPins(settings.Home, name)
}

func (a *app) serveMCP(ctx context.Context, proxy *mcp.Proxy, server, listen string) error {
	target, err := url.Parse(server)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return errors.New("--url must be an http or https URL, such as http://127.0.0.1:3000/mcp")
	}
	host, port, err := net.SplitHostPort(listen)
	if host = cmp.Or(host, "127.0.0.1"); err != nil || !hosts.IsLoopback(host) {
		return fmt.Errorf("--listen must be a loopback address and a port, such as 127.0.0.1:3001, not %q", listen)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return err
	}
	a.notef("listening on http://%s%s", listener.Addr(), target.EscapedPath())
	front := &http.Server{Handler: proxy.Handler(target), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = front.Close() })()
	if err := front.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (a *app) acceptTools() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "accept SERVER",
		Short:   "Accept a pinned server's changed and new tools",
		Example: "  clawguard mcp accept files --dry-run\n  clawguard mcp accept files",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkServerName(args[0]); err != nil {
				return err
			}
			pins, err := a.pins(args[0])
			if err != nil {
				return err
			}
			changes, err := pins.Accept(cmd.Context(), dryRun)
			if err != nil {
				return err
			}
			for _, change := range changes {
				if a.json {
					a.object(change)
					continue
				}
				a.linef("%s", change.Tool)
				a.field("was", cmp.Or(change.Old, "not listed"))
				a.field("is", change.New)
			}
			if dryRun {
				a.notef("%s to accept", count(len(changes), "tool"))
			} else {
				a.notef("accepted %s", count(len(changes), "tool"))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show the definitions")
	return cmd
}
