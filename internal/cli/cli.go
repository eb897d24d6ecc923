// Package cli holds the commands of clawguard. Each reads its flags, calls the
// library, and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/holdings"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/source"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

// status is an exit status. As an error, it means that all has been said.
type status int

const (
	yes    status = 0
	no     status = 1 // denied, needs approval, tampered, revoked
	failed status = 2 // the job could not be done
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// noIf is the status of a job that was done.
func noIf(refused bool) status {
	if refused {
		return no
	}
	return yes
}

// app is what every command shares.
type app struct {
	*printer
	options config.Options
}

// Main runs the command line of this process, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal cancels the work. A command that is reading its input
	// would not notice, so a second one ends the process.
	context.AfterFunc(ctx, stop)

	cobra.EnableCommandSorting = false // the help lists commands in the order of their use
	a := &app{printer: newPrinter(os.Stdout, os.Stderr)}
	result := a.report(a.root().ExecuteContext(ctx))
	if err := a.flush(); err != nil {
		result = a.report(fmt.Errorf("writing the result: %w", err))
	}
	return int(result)
}

// collectSeldom is for a job that keeps little, and would else spend up to a quarter
// of its time collecting short-lived garbage.
func collectSeldom() { debug.SetGCPercent(400) }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "clawguard",
		Short: "Publish what an agent skill may do, prove it unchanged, and enforce it",
		Long: `ClawGuard publishes what an agent skill may do, proves that neither the
declaration nor the skill has changed, and enforces it on every tool call.

SKILL is a folder (it contains a /, or is .), an ENS name, or an id under the
parent name. NAME@2, NAME@1.2.0 and NAME@0xHASH select one version.

Exit status: 0 for yes, 1 for no, 2 where the job could not be done.`,
		Example:       "  clawguard demo\n  clawguard publish skills/defi-reader\n  clawguard check defi-reader --tool wallet.transfer",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Home, "home", "", "ClawGuard's `folder` (default $CLAWGUARD_HOME, or ~/.clawguard)")
	flags.StringVar(&a.options.Network, "network", "", "the network's `name`, such as galileo or mainnet (default $CLAWGUARD_NETWORK, or local)")
	flags.StringVar(&a.options.EnvFile, "env-file", "", "a dotenv `file` that supplies the variables that are not set")
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line")
	section(root, "For authors of skills", a.initSkill(), a.lint(), a.verify(), a.publish(), a.revoke())
	section(root, "For operators: adopting skills", a.list(), a.adopt(), a.inspect(), a.add(), a.diff(), a.update(), a.remove())
	section(root, "For operators: guarding agents", a.setup(), a.allow(), a.grant(), a.secret(), a.suggest(), a.policyCommands(), a.sessionCommands(), a.mcp(), a.run(), a.serve())
	section(root, "For operators: trying the guard", a.check(), a.replay(), a.drill())
	section(root, "For teams", a.hub(), a.join(), a.leave())
	section(root, "For auditors", a.audit())
	section(root, "For everyone", a.demo(), a.console(), a.doctor(), a.key(), a.deploy(), a.version())
	root.AddCommand(a.openclawVet(), a.runGranted(), a.needs(), drillPart())
	holdsOthers(root)
	addBuiltins(root, "For everyone")
	a.addCompletions(root)
	describeJSON(root)
	return root
}

// report prints an error, and returns the exit status that it means.
func (a *app) report(err error) status {
	var said status
	var refusal *snapshot.Refusal
	switch {
	case err == nil:
		return yes
	case errors.As(err, &said):
		return said
	}
	a.errorf(err)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return failed
	case errors.As(err, &refusal):
		if a.json {
			a.object(map[string]any{"reason": engine.Refusal(err).Reason, "message": err.Error()})
		}
		return no
	case errors.Is(err, install.ErrDeclined), errors.Is(err, install.ErrOccupied), errors.Is(err, source.ErrChanged), errors.Is(err, source.ErrTagMoved):
		return no
	}
	return failed
}

// connection is a command's view of the network.
type connection struct {
	*registry.Client
	*network.Conn
	settings *config.Settings
	network  string
}

// online makes a command's function from one that uses the network.
func (a *app) online(run func(ctx context.Context, s connection, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(a.options)
		if err != nil {
			return err
		}
		client := registry.New(settings)
		defer client.Close()
		client.Conn.Progress = func(step string) { a.notef("%s: %s", settings.Network.Name, step) }
		client.Conn.Passphrase = a.hiddenPrompt(cmd.Context(), "Passphrase of the key: ")
		if changesHoldings(cmd) {
			defer holdings.NewReporter(client).Try(cmd.Context())
		}
		return run(cmd.Context(), connection{client, client.Conn, settings, settings.Network.Name}, args)
	}
}

// onNetwork is the field that ends a result in JSON.
func (s connection) onNetwork() any { return map[string]string{"network": s.network} }

// on returns the connection to the network that has a name.
func (s connection) on(name string) connection {
	client := s.For(name)
	return connection{client, client.Conn, client.Conn.Settings, client.Conn.Settings.Network.Name}
}

// usual returns the connection to the network on which a bare id is published: the team's hub, or the home's own.
func (s connection) usual() connection { return s.on("." + s.Snapshots.Parent()) }

// refOf reads a SKILL argument. A folder stands for the name that it is published under, or the version that was adopted there.
func (s connection) refOf(skill string) (snapshot.Ref, error) {
	if !snapshot.IsFolder(skill) {
		return s.ParseRef(skill)
	}
	ref, err := compare.StandsFor(s.Client, skill)
	if !snapshot.IsAdopted(ref.Name) {
		ref.Version = 0
	}
	return ref, err
}

// noteFolders tells someone who may have meant a folder that a bare word is a published name.
func (a *app) noteFolders(skills ...string) {
	for _, skill := range skills {
		if info, err := os.Stat(skill); err == nil && info.IsDir() && !snapshot.IsFolder(skill) {
			a.notef("note: %s is taken as a published name; for the folder, write ./%[1]s", skill)
		}
	}
}

// shortName is the least that a person must type for an ENS name.
func shortName(settings *config.Settings, name string) string {
	if id, parent, _ := strings.Cut(name, "."); parent == snapshot.NewStore(settings).Parent() {
		return id
	}
	return name
}

// checkWorkspace refuses a --workspace that is no folder. An empty one is the current folder.
func checkWorkspace(workspace string) error {
	workspace = cmp.Or(workspace, ".")
	if info, missing := os.Stat(workspace); missing != nil || !info.IsDir() {
		return fmt.Errorf("the workspace %q is not a folder", workspace)
	}
	return nil
}
