package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/dryrun"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
)

func (a *app) check() *cobra.Command {
	var explain bool
	var call policy.Call
	var params, calls, folder string
	var cfg engine.Config
	cmd := &cobra.Command{
		Use:   "check [SKILL] (--tool TOOL [--params JSON] | --calls FILE)",
		Short: "Say what a guard would answer to a call",
		Long: `Judge a call as a guard would, and run or record nothing. With no skill, the
operator's policy and the built-in protections alone decide.

With --calls, each line of the file is one call, and sessions are counted:
  {"tool": "web.fetch", "params": {"url": "https://example.com"}, "session": "s1"}

To test a declaration, give a line "expect": "allow", "ask" or "deny". That line
then makes the exit status 1 only if it gets another answer than strict mode's.
"rule" also names the rule that must decide, and "name" labels the case.

A line may also have "cwd", "source", "principal", "tenant_id", "labels" and
"resource", in at most 16 MiB. One that cannot be read, or has an unknown or
repeated key, is answered with UNREADABLE_CALL. If the network does not answer,
check says so, and answers as a guard would.`,
		Example: `  clawguard check defi-reader --tool wallet.transfer
  clawguard check skills/release-notes --tool Bash --params '{"command": "git log | head"}' --explain
  clawguard check --policy policy.yaml --calls calls.jsonl --json`,
		Args: arguments(0, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) error {
			if call.Tool == "" && calls == "" {
				return errors.New("give a tool's name with --tool, or a file with --calls")
			}
			if err := checkWorkspace(cfg.Workspace); err != nil {
				return err
			}
			if params != "" {
				if err := policy.DecodeJSON([]byte(params), &call.Params); err != nil {
					return fmt.Errorf(`--params must be a JSON object such as '{"url": "https://example.com"}': %w`, err)
				}
			}
			if _, label := compare.CutLabel(strings.Join(args, "")); label != "" {
				ref, err := compare.Select(ctx, s.Client, args[0])
				if err != nil {
					return err
				}
				args[0] = ref.String()
			}
			if cfg.Skills = args; len(args) > 0 {
				cfg.Default, cfg.Folders = args[0], map[string]string{args[0]: folder}
			}
			a.noteFolders(args...)
			a.ifSlow("%s: confirming the skill", s.usual().network)
			cfg.Settings, cfg.Refresher, cfg.Logger = s.settings, s.Client, a.logger()
			guard, err := dryrun.Start(ctx, cfg)
			if err != nil {
				return err
			}
			defer guard.Close()
			a.endWait()
			if guard.Unconfirmed != nil {
				a.notef("note: this answer is from a recent snapshot, as a guard's would be: %s", guard.Unconfirmed)
			}
			guard.Explain = explain
			if calls == "" {
				return a.printResult(guard.Decide(ctx, &call))
			}
			return a.checkLines(ctx, guard, calls)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&call.Tool, "tool", "", "the tool's `name`")
	flags.StringVar(&params, "params", "", "the call's parameters, as a `JSON` object")
	flags.StringVar(&call.Source, "source", "", "the `source` of the request, such as trusted_ui or web_content")
	flags.StringVar(&call.Principal, "principal", "", "the `name` on whose behalf the call is made")
	flags.StringVar(&calls, "calls", "", "a `file` with one call a line, or - for standard input")
	flags.StringVar(&cfg.Policy, "policy", "", "a policy `file` or folder, in place of the home's policy.d")
	flags.StringVar(&cfg.Workspace, "workspace", "", "the `folder` that relative rules are about (default the current one)")
	flags.StringVar(&folder, "dir", "", "the `folder` in which a published skill is installed")
	flags.BoolVar(&explain, "explain", false, "show each action, and the rule that decided it")
	for _, single := range []string{"tool", "params", "source", "principal"} {
		cmd.MarkFlagsMutuallyExclusive(single, "calls")
	}
	return cmd
}

func (a *app) printResult(result dryrun.Result) status {
	a.printAnswer(result.Answer)
	if result.Failed {
		return failed
	}
	return noIf(!result.Allowed)
}

func (a *app) printAnswer(got policy.Answer) {
	if a.json {
		a.object(got)
		return
	}
	a.verdictf(strings.ToUpper(got.Effect.String()), 5, "  %s", strings.TrimSpace(string(got.Reason)+"  "+got.Message))
	for _, step := range got.Actions {
		a.linef("  %-5s  %-13s  %s  (%s)", step.Effect, step.Action, step.Resource, step.Verdict)
	}
	if got.Params != nil {
		a.linef("  it runs as the argument list %q", got.Params["argv"])
	}
}

func (a *app) checkLines(ctx context.Context, guard *dryrun.Guard, path string) (err error) {
	input := os.Stdin
	if path != "-" {
		if input, err = os.Open(path); err != nil {
			return err
		}
		defer input.Close()
	}
	collectSeldom()
	worst, cases := yes, caseCount{}
	err = guard.DecideLines(ctx, path, flushFirst{input, a.out}, func(result dryrun.Result) {
		if result.Outcome == nil {
			worst = max(worst, a.printResult(result))
			return
		}
		cases.add(*result.Outcome)
		a.printOutcome(path, *result.Outcome)
		worst = max(worst, noIf(!result.Outcome.Pass))
		if result.Failed {
			worst = failed
		}
	})
	a.printCaseCount(cases)
	return cmp.Or(err, error(worst))
}

// flushFirst sends the answers so far before it waits for more calls, so that
// a program can talk to check line by line.
type flushFirst struct {
	io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.Reader.Read(p)
}
