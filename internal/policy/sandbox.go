package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/hosts/all"
)

// Confined says what runs in the sandbox: nothing, skills' code, or every command under published or declared skills too.
type Confined string

// The values of exec.sandbox.
const (
	ConfineNone      Confined = "off"
	ConfineCode      Confined = "code"
	ConfinePublished Confined = "published"
	ConfineDeclared  Confined = "declared"
)

// confinedLevels lists them, from the least that is confined to the most.
var confinedLevels = []Confined{ConfineNone, ConfineCode, ConfinePublished, ConfineDeclared}

// everyHost is the key of a [Sandbox] that stands for the hosts that it does not name.
const everyHost = "*"

// Sandbox says, by agent host, whose commands are confined. It may be written as
// one value for every host.
type Sandbox map[string]Confined

// In returns the value for a host, or "" if the policy does not say.
func (s Sandbox) In(host string) Confined { return cmp.Or(s[host], s[everyHost]) }

// then returns the setting after a later file's. A value for every host replaces all before it.
func (s Sandbox) then(later Sandbox) Sandbox {
	if s == nil || later[everyHost] != "" {
		return maps.Clone(later)
	}
	maps.Copy(s, later)
	return s
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (s *Sandbox) UnmarshalYAML(node *yaml.Node) error {
	*s = Sandbox{everyHost: Confined(node.Value)}
	if node.Kind == yaml.MappingNode {
		clear(*s)
		if err := node.Decode((*map[string]Confined)(s)); err != nil {
			return err
		}
	}
	keys := append(all.Names(), everyHost)
	for _, host := range slices.Sorted(maps.Keys(*s)) {
		if !slices.Contains(keys, host) {
			return fmt.Errorf("line %d: exec.sandbox: %.40q is not a host: want one of %s", node.Line, host, strings.Join(keys, ", "))
		} else if !slices.Contains(confinedLevels, (*s)[host]) {
			return fmt.Errorf("line %d: exec.sandbox: want off, code, published or declared, not %.40q", node.Line, (*s)[host])
		}
	}
	return nil
}
