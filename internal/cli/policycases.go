package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/strictyaml"
)

// policyCase is one request, and the answer that it should get.
type policyCase struct {
	Name      string         `json:"name"`
	Principal string         `json:"principal"`
	Action    string         `json:"action"`
	Resource  string         `json:"resource"`
	Tool      string         `json:"tool"`
	Params    map[string]any `json:"params"`
	Context   map[string]any `json:"context"`
	Expect    *policy.Effect `json:"expect"`
	Want      *policy.Effect `json:"want"`
	Rule      string         `json:"rule"`
	line      int
}

func (a *app) policyTest() *cobra.Command {
	var one policyCase
	var pairs []string
	var path string
	t := tester{app: a, rules: map[string]*policy.Rules{}}
	cmd := &cobra.Command{
		Use:   "test (--action ACTION [--resource RESOURCE] | FILE)",
		Short: "Judge one request, or check a file of cases",
		Long: `Judge requests under the policy and the built-in protections, as strict mode
would, with no manifest and with the current folder as the workspace.

In a context, source, tenant_id, labels, skill and cwd are the call's own, and
any other key is a parameter. FILE is a YAML list, or one JSON object a line:
  {"name": "builds", "action": "shell.execute", "resource": "make", "expect": "allow"}`,
		Example: `  clawguard policy test --action shell.execute --resource 'git push' --context source=trusted_ui
  clawguard policy test --policy policy.yaml cases.yaml`,
		Args: arguments(0, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) (err error) {
			if path != "" {
				args = append(args, path)
			}
			if len(args) > 1 || len(args) == 0 && one.Action == "" || len(args) == 1 && (one.Action+one.Resource+one.Principal != "" || pairs != nil) {
				return errors.New("give one request, with --action, or else one file of cases")
			}
			if t.policy, err = policy.Load(site.source, site.place); err != nil {
				return err
			}
			if len(args) == 1 {
				return t.checkCases(args[0])
			}
			if one.Context, err = readContext(pairs); err != nil {
				return err
			}
			got, err := t.judge(one)
			if err != nil {
				return err
			}
			if a.printAnswer(got); got.Effect != policy.Allow {
				return no
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&one.Principal, "principal", "", "the `name` on whose behalf the request is made")
	flags.StringVar(&one.Action, "action", "", "a tool's `name`, or shell.execute, fs.read, fs.write or net.http")
	flags.StringVar(&one.Resource, "resource", "", "the command, path or URL, as `text`")
	flags.StringArrayVar(&pairs, "context", nil, "a JSON object, or `key=value`; may be repeated")
	flags.StringVar(&path, "cases", "", "a `file` of cases, or - for standard input")
	flags.BoolVar(&t.explain, "explain", false, "show each action, and the rule that decided it")
	return cmd
}

// readContext reads --context flags. A parameter's value is JSON if it can be, and else text.
func readContext(flags []string) (map[string]any, error) {
	all := map[string]any{}
	for _, flag := range flags {
		key, text, paired := strings.Cut(flag, "=")
		var value any = text
		switch {
		case strings.HasPrefix(strings.TrimSpace(flag), "{"):
			var object map[string]any
			if err := policy.DecodeJSON([]byte(flag), &object); err != nil {
				return nil, fmt.Errorf("--context: %w", err)
			}
			maps.Copy(all, object)
			continue
		case !paired || key == "":
			return nil, fmt.Errorf(`--context %.100q must be key=value, or a JSON object such as '{"source": "trusted_ui"}'`, flag)
		case key == "labels" && !strings.HasPrefix(text, "["):
			labels, _ := all[key].([]any)
			for label := range strings.SplitSeq(text, ",") {
				labels = append(labels, strings.TrimSpace(label))
			}
			value = labels
		default:
			if decoded := new(any); policy.DecodeJSON([]byte(text), decoded) == nil && textField(new(policy.Call), key) == nil {
				value = *decoded
			}
		}
		all[key] = value
	}
	return all, nil
}

// textField returns the call's own field for a key of a context, or nil.
func textField(call *policy.Call, key string) *string {
	return map[string]*string{"source": &call.Source, "tenant_id": &call.Tenant, "skill": &call.Skill, "cwd": &call.Cwd}[key]
}

// call builds the case's call.
func (c policyCase) call(p *policy.Policy) (policy.Call, error) {
	call := p.Request(cmp.Or(c.Action, c.Tool), c.Resource)
	if (c.Action == "") == (c.Tool == "") {
		return call, errors.New("it needs either an action or a tool")
	}
	call.Principal = c.Principal
	setParam := func(key string, value any) error {
		if call.Params[key] != nil {
			return fmt.Errorf("the parameter %s is given twice", key)
		}
		call.Params[key] = value
		return nil
	}
	var errs []error
	for key, value := range c.Params {
		errs = append(errs, setParam(key, value))
	}
	for key, value := range c.Context {
		field := textField(&call, key)
		if field == nil && key != "labels" {
			errs = append(errs, setParam(key, value))
			continue
		}
		items, listed := value.([]any)
		if !listed || field != nil {
			items = []any{value}
		}
		for _, item := range items {
			switch text, ok := item.(string); {
			case !ok:
				errs = append(errs, fmt.Errorf("the context's %s must be text; put it in quotes", key))
			case field != nil:
				*field = text
			default:
				call.Labels = append(call.Labels, text)
			}
		}
	}
	return call, errors.Join(errs...)
}

// tester judges cases under one policy.
type tester struct {
	*app
	policy *policy.Policy
	// rules holds the policy compiled for each skill's id.
	rules   map[string]*policy.Rules
	explain bool
}

func (t tester) judge(c policyCase) (policy.Answer, error) {
	call, err := c.call(t.policy)
	if err == nil && t.rules[call.Skill] == nil {
		t.rules[call.Skill], err = t.policy.Compile(policy.Skill{ID: call.Skill})
	}
	switch {
	case err != nil:
		return policy.Answer{}, err
	case t.explain:
		return policy.AnswerOf(t.rules[call.Skill].Explain(&call)), nil
	}
	return policy.AnswerOf(t.rules[call.Skill].Decide(&call), nil), nil
}

// outcome is a case's answer, as it is printed.
type outcome struct {
	Name       string        `json:"name"`
	Line       int           `json:"line"`
	Pass       bool          `json:"pass"`
	Expect     policy.Effect `json:"expect"`
	ExpectRule string        `json:"expectRule,omitempty"`
	policy.Answer
}

// checkCases prints nothing unless every case can be judged.
func (t tester) checkCases(path string) error {
	text, err := readWhole(path)
	if err != nil {
		return err
	}
	cases, err := readCases(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var outcomes []outcome
	for _, c := range cases {
		got, err := t.judge(c)
		if (c.Expect == nil) == (c.Want == nil) {
			err = errors.New("it needs one expect: allow, ask or deny")
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, c.line, err)
		}
		expect := *cmp.Or(c.Expect, c.Want)
		outcomes = append(outcomes, outcome{Name: cmp.Or(c.Name, strings.TrimSpace(got.Tool+" "+c.Resource)), Line: c.line,
			Pass: got.Effect == expect && (c.Rule == "" || c.Rule == got.Rule), Expect: expect, ExpectRule: c.Rule, Answer: got})
	}
	missed := 0
	for _, o := range outcomes {
		if !o.Pass {
			missed++
		}
		t.printOutcome(path, o)
	}
	if !t.json {
		t.linef("%s: %d passed, %d failed", count(len(cases), "case"), len(cases)-missed, missed)
	}
	if missed > 0 {
		return no
	}
	return nil
}

func (t tester) printOutcome(path string, o outcome) {
	by := func(effect policy.Effect, rule string) string {
		return strings.TrimSuffix(effect.String()+" by "+rule, " by ")
	}
	switch {
	case t.json:
		t.object(o)
	case !o.Pass:
		t.verdictf("FAIL", 5, "  %s:%d: %s: expected %s, got %s", path, o.Line, o.Name, by(o.Expect, o.ExpectRule), by(o.Effect, o.Rule))
		t.printAnswer(o.Answer)
	case t.explain:
		t.verdictf("PASS", 5, "  %s:%d: %s", path, o.Line, o.Name)
		t.printAnswer(o.Answer)
	}
}

// readCases reads a YAML or JSON list, or JSON Lines.
func readCases(text []byte) (cases []policyCase, err error) {
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		for i, line := range bytes.Split(text, []byte("\n")) {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			c := policyCase{line: i + 1}
			if err := policy.DecodeJSON(line, &c); err != nil {
				return nil, fmt.Errorf("line %d is not a case: %w", c.line, err)
			}
			cases = append(cases, c)
		}
		return cases, nil
	}
	var nodes []yaml.Node
	switch err := cmp.Or(strictyaml.Decode(text, &cases), yaml.Unmarshal(text, &nodes)); {
	case err != nil:
		return nil, err
	case len(nodes) != len(cases):
		return nil, errors.New("one of its cases is empty")
	case len(cases) == 0:
		return nil, errors.New("it holds no case")
	}
	for i, node := range nodes {
		cases[i].line = node.Line
	}
	return cases, nil
}
