// Package effect holds the three answers to a call, which the policy gives and the hosts pass on.
package effect

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Effect is the answer to a call. The zero value denies, and a lower value is stricter.
type Effect uint8

// The effects.
const (
	Deny Effect = iota
	Ask
	Allow
)

var names = []string{"deny", "ask", "allow"}

func (e Effect) String() string { return names[e] }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *Effect) UnmarshalText(text []byte) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%.40q is not an effect: want allow, ask or deny", text)
	}
	*e = Effect(i)
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalYAML implements [yaml.Unmarshaler].
func (e *Effect) UnmarshalYAML(node *yaml.Node) error {
	if err := e.UnmarshalText([]byte(node.Value)); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}
