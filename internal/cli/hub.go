package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

func (a *app) hub() *cobra.Command {
	return group("hub", "Run a private registry for a team, and manage its members",
		a.hubServe(),
		a.hubInvite(),
	)
}

// inTeam makes a command's function from one that works as a member of the home's team.
func (a *app) inTeam(run func(ctx context.Context, self *hubclient.Member, args []string) error) func(*cobra.Command, []string) error {
	return a.online(func(ctx context.Context, s connection, args []string) error {
		return run(ctx, s.on("."+team.Parent).Hub, args)
	})
}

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

func (a *app) hubInvite() *cobra.Command {
	var role string
	var life time.Duration
	cmd := &cobra.Command{
		Use:     "invite NAME",
		Short:   "Make a link with which one machine joins the team",
		Example: "  clawguard hub invite dev --role publisher",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			link, change, err := self.Invite(ctx, args[0], team.Role(role), life)
			if err == nil {
				a.resultf(map[string]any{"member": change.Member, "role": change.Role, "expires": change.Expires, "link": link.Text()}, "%s", link.Text())
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", "the `role`: member (the default), publisher or admin")
	cmd.Flags().DurationVar(&life, "expires", 7*24*time.Hour, "how `long` the link works")
	return cmd
}

func (a *app) join() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "join LINK",
		Short:   "Join a team",
		Example: "  clawguard join 'https://skills.example.com/join#…'",
		Args:    arguments(1, 1),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, args []string) error {
			link, err := team.ParseLink(args[0])
			if err != nil {
				return err
			}
			state, err := self.Join(ctx, link, func(*team.State, team.Key) error { return nil })
			if err == nil {
				a.linef("Joined the team %s", state.Name)
			}
			return err
		}),
	}
	cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return cmd
}
