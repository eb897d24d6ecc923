package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/policy/action"
)

// Check is one item of a rule's require_verification: what must be so after the action.
type Check struct {
	// Kind is the item's key, such as "url_contains".
	Kind string `json:"kind"`
	// Of is the selector or the path that it is about, and Want the value that it
	// looks for. A kind has either or both.
	Of   string `json:"of,omitempty"`
	Want string `json:"want,omitempty"`
}

// checkForms name each kind's Of and Want. A kind with both is written as an object with those keys.
var checkForms = map[string]struct{ of, want string }{
	"url_contains":          {"", "text"},
	"url_matches":           {"", "pattern"},
	"text_contains":         {"", "text"},
	"text_not_contains":     {"", "text"},
	"exit_code":             {"", "number"},
	"element_exists":        {"selector", ""},
	"element_not_exists":    {"selector", ""},
	"element_count":         {"selector", "count"},
	"element_text_contains": {"selector", "text"},
	"file_exists":           {"path", ""},
	"file_not_exists":       {"path", ""},
	"file_sha256":           {"path", "sha256"},
}

func (c Check) String() string {
	text := c.Kind
	for _, value := range []string{c.Of, c.Want} {
		if value != "" {
			text += fmt.Sprintf(" %q", value)
		}
	}
	return text
}

// Checks is a list that may be written as its only item.
type Checks []Check

// UnmarshalYAML implements [yaml.Unmarshaler].
func (list *Checks) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		var keys map[string]yaml.Node
		if item.Decode(&keys) != nil || len(keys) == 0 {
			return fmt.Errorf("line %d: require_verification: want a check such as {url_contains: /receipt}", item.Line)
		}
		for _, kind := range slices.Sorted(maps.Keys(keys)) {
			check, err := parseCheck(kind, keys[kind])
			if err != nil {
				return fmt.Errorf("line %d: require_verification: %.40s: %w", item.Line, kind, err)
			}
			*list = append(*list, check)
		}
	}
	if len(items) == 0 {
		return fmt.Errorf("line %d: require_verification is empty; leave it out to require nothing", node.Line)
	}
	return nil
}

func parseCheck(kind string, value yaml.Node) (c Check, err error) {
	form, known := checkForms[kind]
	if !known {
		return c, fmt.Errorf("it is not one of %s", strings.Join(slices.Sorted(maps.Keys(checkForms)), ", "))
	}
	c.Kind = kind
	switch {
	case form.of == "":
		err = value.Decode(&c.Want)
	case form.want == "":
		err = value.Decode(&c.Of)
	default:
		var pair map[string]string
		err = value.Decode(&pair)
		if c.Of, c.Want = pair[form.of], pair[form.want]; err != nil || len(pair) != 2 || c.Of == "" || c.Want == "" {
			return c, fmt.Errorf("want {%s: …, %s: …}", form.of, form.want)
		}
	}
	if err != nil || c.Of+c.Want == "" {
		return c, fmt.Errorf("want one %s; put it in quotes if it starts with # or [", form.of+form.want)
	}
	switch form.want {
	case "pattern":
		_, err = regexp.Compile(c.Want)
	case "number", "count":
		number, err := strconv.ParseInt(c.Want, 10, 64)
		if err != nil || number < 0 && form.want == "count" {
			return c, fmt.Errorf("%.40q is not a whole number that it can be", c.Want)
		}
		c.Want = strconv.FormatInt(number, 10)
	case "sha256":
		if c.Want = strings.TrimPrefix(strings.ToLower(c.Want), "0x"); len(c.Want) != 64 || strings.Trim(c.Want, "0123456789abcdef") != "" {
			return c, fmt.Errorf("%.80q is not 64 hex digits", c.Want)
		}
	}
	return c, err
}

// MarshalYAML implements [yaml.Marshaler].
func (c Check) MarshalYAML() (any, error) {
	if form := checkForms[c.Kind]; form.of != "" && form.want != "" {
		return map[string]any{c.Kind: map[string]string{form.of: c.Of, form.want: c.Want}}, nil
	}
	return map[string]string{c.Kind: c.Of + c.Want}, nil
}

// With returns the list, and after it those of more that it lacks.
func (list Checks) With(more ...Check) Checks {
	list = slices.Clip(list)
	for _, check := range more {
		if !slices.Contains(list, check) {
			list = append(list, check)
		}
	}
	return list
}

// ChecksOf returns what the rules that decided a call's steps require afterwards.
func ChecksOf(steps []Step) (list Checks) {
	for _, step := range steps {
		// An allow decides nothing about a word that is only guessed to be a path.
		for _, rule := range []*Ruling{step.Operator, step.Team} {
			if rule != nil && (rule.Effect == Ask || rule.Effect == Allow && step.Role != action.Mention) {
				list = list.With(rule.checks...)
			}
		}
	}
	return list
}

// Verifies reports whether any rule has require_verification. A nil policy has none.
func (p *Policy) Verifies() bool { return p != nil && p.verifies }

// Unverifiable lists the rules whose require_verification is never evaluated, or cannot pass.
func (p *Policy) Unverifiable() (findings []Finding) {
	for _, rule := range p.compiled {
		if *rule.Effect == Deny && rule.Checks != nil {
			findings = append(findings, Finding{rule.Place, rule.ID, "its require_verification has no effect, as a denied call never runs"})
		}
		for _, check := range rule.Checks {
			opposite := Check{strings.Replace(check.Kind, "_not_", "_", 1), check.Of, check.Want}
			if opposite != check && slices.Contains(rule.Checks, opposite) {
				findings = append(findings, Finding{rule.Place, rule.ID, fmt.Sprintf("no action can pass both %s and %s", opposite, check)})
			}
		}
	}
	return findings
}
