package cli

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/browser"
	"github.com/clawguard/clawguard/internal/server"
)

// The browser's link shows in the list of processes, so it has the shorter life.
const browserLinkLife, printedLinkLife = 2 * time.Minute, time.Hour

func (a *app) console() *cobra.Command {
	var listen string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Open the console in your browser",
		Long: `Serve the console on this machine, open it signed in, and run until interrupted.
The link that it prints works once, within an hour.

If "serve --console" runs in this home, it opens that console and ends, since only
a sidecar has approvals. With --listen it serves its own in any case.`,
		Example: "  clawguard console\n  ssh -t -L 8788:127.0.0.1:8788 HOST clawguard console --listen 127.0.0.1:8788",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			if door, found := server.SidecarsDoor(settings.Home); found && listen == "" {
				return a.enterConsole(door, true, !noBrowser)
			}
			logger := slog.New(slog.NewTextHandler(a.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
			options := server.ConsoleOptions{Settings: settings, Listen: cmp.Or(listen, "127.0.0.1:0"), Logger: logger}
			return server.RunConsole(cmd.Context(), options, func(door server.Door, _ string) error {
				return a.enterConsole(door, false, !noBrowser)
			})
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "a loopback `address`, such as 127.0.0.1:8788 (default: a free port)")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

// enterConsole prints one link, and hands the browser another.
func (a *app) enterConsole(door server.Door, sidecar, browse bool) error {
	link, _, err := door.Link(printedLinkLife)
	if err != nil {
		return err
	}
	state := "The console is at %s until you press Ctrl+C."
	if sidecar {
		state = "This home's sidecar serves the console at %s."
	}
	a.resultf(map[string]any{"console": door.URL, "signIn": link, "sidecar": sidecar}, state+" This link signs you in, once:", door.URL)
	if !a.json {
		a.linef("  %s", link)
	}
	if err := a.out.Flush(); err != nil || !browse {
		return err
	}
	link, withdraw, err := door.Link(browserLinkLife)
	if err != nil {
		return err
	}
	if err := browser.Open(link); err != nil {
		withdraw()
		a.notef("No browser was opened, as %s. Open the link yourself.", err)
	}
	return nil
}
