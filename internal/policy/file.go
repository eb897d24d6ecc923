package policy

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/strictyaml"
)

const (
	// FileVersion is the version of the policy format.
	FileVersion = 1
	// MaxFileSize is the size of the largest policy file, in bytes.
	MaxFileSize = 8 << 20
)

// File is one file of operator policy, as it is written. docs/policy.md
// describes it, and packs/policy.schema.json is its schema.
type File struct {
	Version int  `yaml:"version"`
	Mode    Mode `yaml:"mode,omitempty"`
	// Metadata is for people and other programs. It has no effect.
	Metadata any       `yaml:"metadata,omitempty"`
	Defaults *Defaults `yaml:"defaults,omitempty"`
	// Grants are entries, as in a skill's Allowed Tools, that allow what no rule matches.
	Grants Strings `yaml:"grants,omitempty"`
	// Workspace lists further folders that count as the workspace.
	Workspace Strings `yaml:"workspace,omitempty"`
	// Exceptions are paths and hosts that are let off the built-in protections.
	Exceptions Strings       `yaml:"exceptions,omitempty"`
	Exec       ExecOptions   `yaml:"exec,omitempty"`
	Require    *Requirements `yaml:"require,omitempty"`
	// Tools maps the operator's own tools into the kinds.
	Tools map[string]ToolMapping `yaml:"tools,omitempty"`
	Rules []Rule                 `yaml:"rules,omitempty"`
	Team  *TeamOptions           `yaml:"team,omitempty"`
	// Above is the team's policy, in a member's from [File.Under].
	Above *File `yaml:"-"`
}

// Defaults say what happens to an action that no rule matches.
type Defaults struct {
	Effect *Effect `yaml:"effect,omitempty"`
	// Audit is Predicate's request for a record. Violations always get one.
	Audit any `yaml:"audit,omitempty"`
}

// ExecOptions say what becomes of commands that are given as a string.
type ExecOptions struct {
	// ToArgv turns one that needs no shell into an argument list.
	ToArgv *bool `yaml:"to_argv,omitempty"`
	// RequireArgv refuses any that is still a string.
	RequireArgv *bool `yaml:"require_argv,omitempty"`
	// Force overwrites parameters of OpenClaw's exec, such as security, ask and host.
	Force map[string]any `yaml:"force,omitempty"`
	// Sandbox says under which skills an agent host's commands are confined.
	Sandbox Sandbox `yaml:"sandbox,omitempty"`
}

// ToolMapping says what a tool does, and which parameters say to what.
type ToolMapping struct {
	// Kind is shell.execute, fs.read, fs.write or net.http. Without it, the
	// parameters are text for the resource of a rule on the tool itself.
	Kind   string  `yaml:"kind,omitempty"`
	Params Strings `yaml:"params,omitempty"`
	// Recursive says that the tool acts on all that is inside a folder.
	Recursive bool `yaml:"recursive,omitempty"`
}

// Rule decides the actions that it matches.
type Rule struct {
	ID     string  `yaml:"id,omitempty"`
	Effect *Effect `yaml:"effect"`
	// Action holds tool names and kinds, with wildcards.
	Action Strings `yaml:"action"`
	// Resource holds commands, paths or URLs. Without any, the rule is about all.
	Resource Strings        `yaml:"resource,omitempty"`
	When     map[string]any `yaml:"when,omitempty"`
	// Checks are what a sidecar requires of the evidence, once the action is done.
	Checks Checks `yaml:"require_verification,omitempty"`
	// Description is shown with the rule's denials.
	Description string   `yaml:"description,omitempty"`
	Examples    Examples `yaml:"examples,omitempty"`
	// Place is the file and line at which the rule stands.
	Place string `yaml:"-"`
}

// Examples are resources that a rule must and must not match. They are checked at load.
type Examples struct {
	Match    Strings `yaml:"match,omitempty"`
	NotMatch Strings `yaml:"not_match,omitempty"`
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (m *Mode) UnmarshalYAML(node *yaml.Node) error {
	if err := m.UnmarshalText([]byte(node.Value)); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// Strings is a list that may be written as its only item.
type Strings []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (s *Strings) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	*s = Strings{}
	for _, item := range items {
		var text string
		if item.Decode(&text) != nil || strings.TrimSpace(text) == "" {
			return fmt.Errorf("line %d: want text, or a list of texts; put ~, and any pattern with a colon or braces, in quotes", item.Line)
		}
		*s = append(*s, text)
	}
	return nil
}

// MarshalYAML implements [yaml.Marshaler].
func (s Strings) MarshalYAML() (any, error) {
	if len(s) == 1 {
		return s[0], nil
	}
	return []string(s), nil
}

// ParseFile reads one policy file, in YAML or JSON. The name is for messages.
func ParseFile(name string, text []byte) (*File, error) {
	file, err := parseFile(name, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// errEmpty is a file that sets nothing. A failed save or a redirection leaves one, and
// loading it would silently lift whatever the file denied.
var errEmpty = errors.New("it is empty, so any rules that it had are lost; restore it, delete it, or write `version: 1` in it to mean no rules")

// parseStored is [ParseFile] for a file on disk, which must not be empty.
func parseStored(name string, text []byte) (*File, error) {
	file, err := ParseFile(name, text)
	if err == nil && reflect.ValueOf(*file).IsZero() {
		return nil, fmt.Errorf("%s: %w", name, errEmpty)
	}
	return file, err
}

// parsedFile is a file, and its rules again, for their lines and for keys that were left empty.
type parsedFile struct {
	file  File
	rules []yaml.Node
}

// UnmarshalYAML decodes both from one parse. Only this form of the method keeps
// the decoder's refusal of unknown keys.
func (p *parsedFile) UnmarshalYAML(decode func(any) error) error {
	if err := decode(&p.file); err != nil {
		return err
	}
	var keys map[string]yaml.Node
	err := decode(&keys)
	if rules, found := keys["rules"]; found {
		return rules.Decode(&p.rules)
	}
	return err
}

func parseFile(name string, text []byte) (*File, error) {
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)
	}
	var parsed parsedFile
	file := &parsed.file
	switch err := strictyaml.Decode(text, &parsed); {
	case file.Version > FileVersion:
		return nil, fmt.Errorf("version %d is for a newer ClawGuard; upgrade this one", file.Version)
	case err != nil && strings.Contains(err.Error(), `"principals"`):
		return nil, fmt.Errorf("%w; `clawguard policy import` converts this form", err)
	case err != nil:
		return nil, err
	}

	if len(parsed.rules) != len(file.Rules) {
		return nil, errors.New("one of its rules is empty")
	}
	for i, node := range parsed.rules {
		file.Rules[i].Place = fmt.Sprintf("%s:%d", name, node.Line)
		for k := 0; k+1 < len(node.Content); k += 2 {
			if key := node.Content[k]; node.Content[k+1].Tag == "!!null" && slices.Contains([]string{"resource", "when"}, key.Value) {
				return nil, fmt.Errorf("line %d: %s is empty; leave it out to mean any, or put ~ in quotes", key.Line, key.Value)
			} else if node.Content[k+1].Tag == "!!null" && key.Value == "require_verification" {
				return nil, fmt.Errorf("line %d: %s is empty; leave it out to require nothing", key.Line, key.Value)
			}
		}
	}
	return file, nil
}
