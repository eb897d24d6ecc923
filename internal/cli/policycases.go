package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/dryrun"
	"github.com/clawguard/clawguard/internal/policy"
)

func (a *app) policyTest() *cobra.Command {
	var one dryrun.Case
	var pairs []string
	var path string
	var explain bool
	cmd := &cobra.Command{
		Use:   "test (--action ACTION [--resource RESOURCE] | FILE)",
		Short: "Judge one request, or check a file of cases",
		Long: `Judge requests under the policy and the built-in protections, as strict mode
would, with no manifest and with the current folder as the workspace. The team's
policy counts too, unless --policy names one to test alone.

In a context, source, tenant_id, labels, skill and cwd are the call's own, and
any other key is a parameter. FILE is a YAML list, or one JSON object a line:
  {"name": "builds", "action": "shell.execute", "resource": "make", "expect": "allow"}`,
		Example: `  clawguard policy test --action shell.execute --resource 'git push' --context source=trusted_ui
  clawguard policy test --policy policy.yaml cases.yaml`,
		Args: arguments(0, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) error {
			if path != "" {
				args = append(args, path)
			}
			if len(args) > 1 || len(args) == 0 && one.Action == "" || len(args) == 1 && (one.Action+one.Resource+one.Principal != "" || pairs != nil) {
				return errors.New("give one request, with --action, or else one file of cases")
			}
			if site.source.Optional { // a policy that is named is tested alone, as it may be a draft of the team's
				site.source.Home = site.home
			}
			t, err := dryrun.NewTester(site.source, site.place, explain)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return a.testCases(t, args[0], explain)
			}
			if one.Context, err = dryrun.ReadContext(pairs); err != nil {
				return err
			}
			got, err := t.Judge(one)
			if err != nil {
				return err
			}
			a.printAnswer(got)
			return noIf(got.Effect != policy.Allow)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&one.Principal, "principal", "", "the `name` on whose behalf the request is made")
	flags.StringVar(&one.Action, "action", "", "a tool's `name`, or shell.execute, fs.read, fs.write or net.http")
	flags.StringVar(&one.Resource, "resource", "", "the command, path or URL, as `text`")
	flags.StringArrayVar(&pairs, "context", nil, "a JSON object, or `key=value`; may be repeated")
	flags.StringVar(&path, "cases", "", "a `file` of cases, or - for standard input")
	flags.BoolVar(&explain, "explain", false, "show each action, and the rule that decided it")
	return cmd
}

func (a *app) testCases(t *dryrun.Tester, path string, explain bool) error {
	text, err := readWhole(path)
	if err != nil {
		return err
	}
	outcomes, err := t.JudgeFile(path, text)
	if err != nil {
		return err
	}
	var cases caseCount
	for _, o := range outcomes {
		cases.add(o)
		if a.json || !o.Pass || explain {
			a.printOutcome(path, o)
		}
	}
	a.printCaseCount(cases)
	return noIf(cases.failed > 0)
}

// caseCount counts the cases that got the answer which they expect, and the rest.
type caseCount struct{ passed, failed int }

func (c *caseCount) add(o dryrun.Outcome) {
	if o.Pass {
		c.passed++
	} else {
		c.failed++
	}
}

func (a *app) printCaseCount(c caseCount) {
	if !a.json && c != (caseCount{}) {
		a.linef("%s: %d passed, %d failed", count(c.passed+c.failed, "case"), c.passed, c.failed)
	}
}

func (a *app) printOutcome(path string, o dryrun.Outcome) {
	by := func(effect policy.Effect, rule string) string {
		return strings.TrimSuffix(effect.String()+" by "+rule, " by ")
	}
	switch {
	case a.json:
		a.object(o)
		return
	case o.Pass:
		a.verdictf("PASS", 5, "  %s:%d: %s", path, o.Line, o.Name)
	default:
		a.verdictf("FAIL", 5, "  %s:%d: %s: expected %s, got %s", path, o.Line, o.Name, by(o.Expect, o.ExpectRule), by(*cmp.Or(o.Strict, &o.Effect), o.Rule))
	}
	a.printAnswer(o.Answer)
}
