package cli

import (
	"cmp"
	"log/slog"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/snapshot"
)

func (a *app) hubServe() *cobra.Command {
	var o hub.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the team's hub",
		Long: `Run a hub, which keeps a team's skills and policy, and serves them over HTTPS.
Its first start makes the team, with this home as its admin. Logs are JSON lines on
standard error.`,
		Example: "  clawguard hub serve --listen :8443\n  clawguard hub serve --listen :443 --url https://skills.example.com --tls-cert cert.pem --tls-key key.pem",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(a.options)
			if err != nil {
				return err
			}
			o.Home, o.Logger = settings.Home, slog.New(slog.NewJSONHandler(a.err, nil))
			o.Admin = cmp.Or(o.Admin, loginName())
			return hub.Run(cmd.Context(), o, func(at hub.Ready) {
				a.resultf(at, "Serving the team %s at %s", at.Team, at.URL)
				_ = a.out.Flush() // Main reports a failure
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", ":8443", "the TCP `address` to serve on")
	flags.StringVar(&o.URL, "url", "", "the `address` at which members reach it (default: made from --listen and this machine's name)")
	flags.StringVar(&o.CertFile, "tls-cert", "", "the certificate's PEM `file` (default: one of its own, which invitations pin)")
	flags.StringVar(&o.KeyFile, "tls-key", "", "the private key's PEM `file`")
	flags.StringVar(&o.Team, "team", "team", "the team's `name`, at the first start")
	flags.StringVar(&o.Admin, "admin", "", "the first admin's `name`, at the first start (default: your login name)")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func loginName() string {
	if login, err := user.Current(); err == nil {
		return snapshot.IDFor(login.Username)
	}
	return "admin"
}
