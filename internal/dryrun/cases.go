package dryrun

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/strictyaml"
)

// Case is one request, and the answer that it should get.
type Case struct {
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

// ReadContext reads --context flags. A parameter's value is JSON if it can be, and else text.
func ReadContext(flags []string) (map[string]any, error) {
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
func (c Case) call(p *policy.Policy) (policy.Call, error) {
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

// Tester judges cases under one policy, with no manifest.
type Tester struct {
	policy  *policy.Policy
	explain bool
	// rules holds the policy compiled for each skill's id.
	rules map[string]*policy.Rules
}

// NewTester loads a policy. With explain, answers hold each action, and the rule that decided it.
func NewTester(source policy.Source, place policy.Place, explain bool) (*Tester, error) {
	loaded, err := policy.Load(source, place)
	return &Tester{loaded, explain, map[string]*policy.Rules{}}, err
}

// Judge answers one case.
func (t *Tester) Judge(c Case) (policy.Answer, error) {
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

// Outcome is a case's answer, beside the one that it expects.
type Outcome struct {
	Name       string        `json:"name"`
	Line       int           `json:"line"`
	Pass       bool          `json:"pass"`
	Expect     policy.Effect `json:"expect"`
	ExpectRule string        `json:"expectRule,omitempty"`
	policy.Answer
}

// outcome holds an answer against what the case expects, as strict mode would give it.
func (c Case) outcome(got policy.Answer) Outcome {
	expect := *cmp.Or(c.Expect, c.Want)
	return Outcome{Name: cmp.Or(c.Name, strings.TrimSpace(got.Tool+" "+c.Resource)), Line: c.line,
		Pass: *cmp.Or(got.Strict, &got.Effect) == expect && (c.Rule == "" || c.Rule == got.Rule), Expect: expect, ExpectRule: c.Rule, Answer: got}
}

// JudgeFile judges the cases in the named file's text, and fails unless every one can be judged.
func (t *Tester) JudgeFile(name string, text []byte) (outcomes []Outcome, _ error) {
	cases, err := readCases(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, c := range cases {
		got, err := t.Judge(c)
		if (c.Expect == nil) == (c.Want == nil) {
			err = errors.New("it needs one expect: allow, ask or deny")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, c.line, err)
		}
		outcomes = append(outcomes, c.outcome(got))
	}
	return outcomes, nil
}

// readCases reads a YAML or JSON list, or JSON Lines.
func readCases(text []byte) (cases []Case, err error) {
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		for i, line := range bytes.Split(text, []byte("\n")) {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			c := Case{line: i + 1}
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
