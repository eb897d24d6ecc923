package installer

import (
	"fmt"
	"maps"
	"slices"
)

// conflicts are the settings, below an agent or the whole config, whose values
// send exec to another machine or container, or hold it to a list of programs.
var conflicts = []struct {
	path   string
	values []any
}{
	{"sandbox.mode", []any{"all", "non-main"}},
	{"tools.exec.host", []any{"node", "sandbox"}},
	{"tools.exec.mode", []any{"allowlist", "ask", "auto"}},
	{"tools.exec.security", []any{"allowlist"}},
}

// SandboxConflict names a setting under which OpenClaw would not run a command
// that is sent through the guard's sandbox. forced is the policy's exec.force.
func SandboxConflict(o Options, forced map[string]any) error {
	c, err := readConfig(o.ConfigFile())
	if err != nil {
		return err
	}
	agents, _ := c.get("agents.entries").(map[string]any)
	scopes := slices.Concat([]any{c.values, c.get("agents.defaults")}, slices.Collect(maps.Values(agents)), c.list("agents.list"))
	for _, conflict := range conflicts {
		holds := func(scope any) bool {
			values, _ := scope.(map[string]any)
			return slices.Contains(conflict.values, (&document{values: values}).get(conflict.path))
		}
		if slices.ContainsFunc(scopes, holds) {
			return fmt.Errorf("%s in %s runs commands elsewhere, or only those on a list", conflict.path, c.Path)
		} else if holds(map[string]any{"tools": map[string]any{"exec": forced}}) {
			return fmt.Errorf("the policy's exec.force sets %s to run commands elsewhere, or only those on a list", conflict.path)
		}
	}
	return nil
}
