package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/mcp"
	"github.com/clawguard/clawguard/internal/snapshot"
)

func (a *app) mcp() *cobra.Command {
	var cfg mcp.Config
	var listen string
	var confine bool
	cmd := &cobra.Command{
		Use:   "mcp [--skill SKILL] (-- SERVER [ARGS...] | --url URL)",
		Short: "Put an MCP server under the guard",
		Long: `Stand between an MCP client and a server. Each tool call, resource and prompt is
judged, and tools that can never be allowed are hidden. With no skill, the
operator's policy and the built-in protections alone decide. A call that needs
approval is put to the client's user, if the client supports elicitation.

Give this command to the client in place of the server's own. Its exit status
is the server's.`,
		Example: `  clawguard mcp --skill ./notes --name files -- npx @modelcontextprotocol/server-filesystem .
  clawguard mcp --policy policy.yaml --pin --url http://127.0.0.1:3000/mcp --listen 127.0.0.1:3001`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, argv []string) error {
			switch {
			case (cfg.URL == "") == (len(argv) == 0), len(argv) > 0 && cmd.ArgsLenAtDash() != 0:
				return errors.New("give either the server's command, after --, or its --url; see `clawguard mcp --help`")
			case listen != "" && cfg.URL == "":
				return errors.New("--listen needs the --url of the server")
			case cfg.AuthOrigins != nil && cfg.URL == "":
				return errors.New("--auth-origin needs the --url of the server")
			case confine && cfg.URL != "":
				return errors.New("--sandbox confines a server that the proxy starts, and not one at a --url; start that one with `clawguard run`")
			case cmd.Flags().Changed("skill") && cfg.Default == "":
				return errors.New("--skill is empty; name a skill, or leave the flag out for the policy alone to decide")
			}
			cfg.Argv = argv
			return a.proxyMCP(cmd.Context(), cfg, listen, confine)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Default, "skill", "", "the `skill` whose manifest judges the calls")
	flags.StringVar(&cfg.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&cfg.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&cfg.Name, "name", "", "the `SERVER` in names such as mcp__SERVER__TOOL")
	flags.BoolVar(&cfg.Pin, "pin", false, "pin the tools that are first listed, and refuse changed or new ones")
	flags.BoolVar(&confine, "sandbox", false, "confine the server to the skill's files, hosts and variables")
	flags.StringVar(&cfg.URL, "url", "", "the `URL` of a Streamable HTTP server")
	flags.StringVar(&listen, "listen", "", "the loopback `address` to serve it on (default a free port of 127.0.0.1)")
	flags.StringArrayVar(&cfg.AuthOrigins, "auth-origin", nil, "an `origin` that the server's OAuth sign-in may reach, though it is private or in another domain")
	cmd.AddCommand(a.acceptTools())
	return cmd
}

func (a *app) proxyMCP(ctx context.Context, cfg mcp.Config, listen string, confine bool) (err error) {
	if err := checkWorkspace(cfg.Workspace); err != nil {
		return err
	} else if cfg.Settings, err = config.Load(a.options); err != nil {
		return err
	}
	cfg.Logger = a.logger()
	proxy, err := mcp.Open(ctx, cfg)
	if err != nil {
		return err
	}
	defer func() {
		if err := proxy.Close(); err != nil {
			a.errorf(err)
		}
	}()
	// A skill that is only out of reach, or revoked, may yet come right.
	if refused, _ := proxy.Engine.Confirm(ctx); snapshot.IsBadFolder(cfg.Default, refused) || errors.Is(refused, snapshot.ErrNotFound) {
		return fmt.Errorf("--skill %s: %w", cfg.Default, refused)
	} else if refused != nil {
		a.notef("warning: every call is denied until this is mended: %s", refused)
	}
	switch {
	case cfg.URL != "":
		return proxy.Listen(ctx, cfg.URL, listen, func(address string) { a.notef("listening on %s", address) })
	case confine:
		return exited(a.runner(cfg.Settings.Home).Server(ctx, proxy, cfg.Argv))
	}
	return exited(proxy.Run(ctx, cfg.Argv))
}

func (a *app) acceptTools() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "accept SERVER",
		Short:   "Accept a pinned server's changed and new tools",
		Example: "  clawguard mcp accept files --dry-run\n  clawguard mcp accept files",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			pins, err := mcp.OpenPins(settings.Home, args[0])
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
