package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/lines"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
)

func (a *app) check() *cobra.Command {
	var c checker
	var call policy.Call
	var params, calls, folder string
	var cfg engine.Config
	cmd := &cobra.Command{
		Use:   "check [SKILL] (--tool TOOL [--params JSON] | --calls FILE)",
		Short: "Say what a guard would answer to a call",
		Long: `Judge a call as a guard would, and run or record nothing. With no skill, the
operator's policy and the built-in protections alone decide.

With --calls, each line of the file is one call, and sessions are counted:
  {"tool": "web.fetch", "params": {"url": "https://example.com"}, "session": "s1"}`,
		Example: `  clawguard check defi-reader --tool wallet.transfer
  clawguard check skills/release-notes --tool Bash --params '{"command": "git log | head"}' --explain
  clawguard check --policy policy.yaml --calls calls.jsonl --json`,
		Args: arguments(0, 1),
		RunE: a.online(func(ctx context.Context, s connection, args []string) (err error) {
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
			if cfg.Skills = args; len(args) > 0 {
				cfg.Default, cfg.Folders = args[0], map[string]string{args[0]: folder}
			}
			a.noteFolders(args...)
			c.app = a
			if c.guard, err = a.dryGuard(ctx, s, cfg); err != nil {
				return err
			}
			defer c.guard.Close()
			if calls == "" {
				return c.decide(ctx, &call)
			}
			collectSeldom()
			return c.decideLines(ctx, calls)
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
	flags.BoolVar(&c.explain, "explain", false, "show each action, and the rule that decided it")
	for _, single := range []string{"tool", "params", "source", "principal"} {
		cmd.MarkFlagsMutuallyExclusive(single, "calls")
	}
	return cmd
}

// dryGuard returns a guard that records nothing, and has just asked the network.
func (a *app) dryGuard(ctx context.Context, s connection, cfg engine.Config) (*engine.Engine, error) {
	cfg.Settings, cfg.Refresher, cfg.Verifies, cfg.Logger = s.settings, s.Client, true, a.logger()
	guard, err := engine.Start(cfg)
	if err != nil {
		return nil, err
	}
	a.ifSlow("%s: confirming the skill", s.network)
	refused, unconfirmed := guard.Confirm(ctx)
	a.endWait()
	if unconfirmed != nil {
		a.notef("note: this answer is from a recent snapshot, as a guard's would be: %s", unconfirmed)
	}
	if snapshot.IsBadFolder(cfg.Default, refused) && !errors.Is(refused, manifest.ErrUndeclared) && !errors.Is(refused, engine.ErrPolicy) {
		guard.Close()
		return nil, refused
	}
	return guard, nil
}

// checker prints a guard's answers.
type checker struct {
	*app
	guard   *engine.Engine
	explain bool
}

func (c checker) decide(ctx context.Context, call *policy.Call) status {
	var steps []policy.Step
	if c.explain {
		steps = c.guard.Explain(ctx, call)
	}
	command := call.Params["command"]
	decision, err := c.guard.Decide(ctx, call)
	got := policy.AnswerOf(decision, steps)
	if command != nil && call.Params["command"] == nil {
		got.Params = call.Params
	}
	c.printAnswer(got)
	switch {
	case decision.Reason == policy.FetchError, errors.Is(err, engine.ErrPolicy):
		return failed
	case !decision.Allowed():
		return no
	}
	return yes
}

// decideLines answers every line that is not blank, so that answers and calls
// stay in step. A line that cannot be read is denied.
func (c checker) decideLines(ctx context.Context, path string) error {
	input := os.Stdin
	if path != "-" {
		var err error
		if input, err = os.Open(path); err != nil {
			return err
		}
		defer input.Close()
	}
	scanner := lines.NewScanner(flushFirst{input, c.out}, policy.MaxCallSize)
	worst, number, calls := yes, 0, 0
	for scanner.Scan() && ctx.Err() == nil {
		if number++; len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		calls++
		var call policy.Call
		if err := policy.DecodeJSON(scanner.Bytes(), &call); err != nil {
			c.printAnswer(policy.Answer{Reason: policy.UnreadableCall, Rule: "S-01", Message: fmt.Sprintf("line %d is not a call: %s", number, err)})
			worst = failed
			continue
		}
		worst = max(worst, c.decide(ctx, &call))
	}
	switch err := errors.Join(scanner.Err(), ctx.Err()); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s: line %d is longer than %d bytes", path, number+1, policy.MaxCallSize)
	case err != nil:
		return err
	case calls == 0:
		return fmt.Errorf("%s holds no call", path)
	}
	return worst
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
