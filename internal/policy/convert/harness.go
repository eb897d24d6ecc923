package convert

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
)

const harnessPlugin = "openclaw-safety-harness"

var extendedGlob = regexp.MustCompile(`[?*+@!]\(`)

// harness converts openclaw.json, or the plugin's config alone. All of its gates
// must pass, so the denies come first, and each allow list is closed by a deny.
func (b *builder) harness(top map[string]any) error {
	config := newSettings(top, "")
	if top["plugins"] != nil {
		entry := config.object("plugins").object("entries").object(harnessPlugin)
		if entry.values == nil {
			return errors.New("it has no plugins.entries." + harnessPlugin)
		}
		if !entry.flag("enabled", true) {
			entry.failf("enabled", "the plugin is switched off; set it to true to import its config")
		}
		config = entry.object("config")
		config.prefix = ""
	}
	if mode := config.text("mode"); mode != "" {
		if err := b.file.Mode.UnmarshalText([]byte(mode)); err != nil {
			config.failf("mode", "%s", err)
		}
	}
	tools, exec, files, net := config.object("tools"), config.object("exec"), config.object("fs"), config.object("net")
	if exec.flag("deShell", false) {
		b.file.Exec.ToArgv = new(true)
	}
	if required, denied := exec.flag("requireArgv", false), exec.flag("denyShell", false); required || denied {
		b.file.Exec.RequireArgv = new(true)
	}
	for _, setting := range []string{"forceSecurity", "forceAsk", "forceHost"} {
		if value := exec.text(setting); value != "" {
			if b.file.Exec.Force == nil {
				b.file.Exec.Force = map[string]any{}
			}
			b.file.Exec.Force[strings.ToLower(strings.TrimPrefix(setting, "force"))] = value
		}
	}
	if !net.flag("denyPrivateIps", true) {
		net.failf("denyPrivateIps", "private addresses are always protected; remove it, and lift each with `clawguard policy allow HOST:PORT`")
	}

	if denied := toolNames(tools, "deny"); denied != nil {
		b.add(policy.Rule{ID: "tools.deny", Effect: new(policy.Deny), Action: denied})
	}
	b.gate("exec.denyBins", policy.Deny, programs(exec.list("denyBins")), action.Exec)
	b.gate("fs.deny", policy.Deny, globs(files, "deny"), action.Read, action.Write)
	b.gate("net.denyHosts", policy.Deny, net.list("denyHosts"), action.Net)

	allowed := toolNames(tools, "allow")
	permits, err := b.permitted(allowed)
	if err != nil {
		return err
	}
	if permits("browser") && !permits(action.Net.String()) {
		tools.failf("allow", "browser cannot be allowed without web_fetch, as the same rules on hosts bind both; add web_fetch")
	}
	for _, tool := range []string{"write", "edit", "apply_patch"} {
		if permits(tool) && allowed != nil && !slices.ContainsFunc(allowed, func(name string) bool { return command.MatchStars(strings.Split(name, "*"), tool) }) {
			b.warnf("tools.allow: %s is allowed too, as a rule on one tool that writes files covers them all", tool)
		}
	}
	confined := files.flag("workspaceOnly", true)
	var closed []string
	for _, list := range []struct {
		id     string
		kind   action.Kind
		scopes []string
	}{
		{"exec.allowBins", action.Exec, programs(exec.list("allowBins"))},
		{"fs.allowRead", action.Read, allowedPaths(files, "allowRead", confined)},
		{"fs.allowWrite", action.Write, allowedPaths(files, "allowWrite", confined)},
		{"net.allowHosts", action.Net, net.list("allowHosts")},
	} {
		if list.scopes != nil {
			if permits(list.kind.String()) {
				b.gate(list.id, policy.Allow, list.scopes, list.kind)
			}
			b.add(policy.Rule{ID: list.id + "-only", Effect: new(policy.Deny), Action: policy.Strings{list.kind.String()}})
			closed = append(closed, list.kind.String())
		}
	}

	b.file.Defaults = &policy.Defaults{Effect: new(policy.Allow)}
	if allowed != nil {
		b.file.Defaults.Effect = new(policy.Deny)
		if allowed = slices.DeleteFunc(allowed, func(name string) bool { return slices.Contains(closed, KindOf(name)) }); len(allowed) > 0 {
			b.add(policy.Rule{ID: "tools.allow", Effect: new(policy.Allow), Action: allowed})
		}
	}
	for _, section := range []settings{tools, exec, files, net} {
		_ = section.finish() // the sections share the config's errors
	}
	return config.finish()
}

// gate adds a rule on some kinds, unless it has no resources.
func (b *builder) gate(id string, effect policy.Effect, resources []string, kinds ...action.Kind) {
	rule := policy.Rule{ID: id, Effect: &effect, Resource: resources}
	for _, kind := range kinds {
		rule.Action = append(rule.Action, kind.String())
	}
	if resources != nil {
		b.add(rule)
	}
}

// permitted returns a test of whether a list of tools, if there is one, covers a tool or a kind.
func (b *builder) permitted(tools []string) (func(string) bool, error) {
	var file policy.File
	if tools != nil {
		file.Rules = []policy.Rule{{ID: "tools.allow", Place: "as imported", Effect: new(policy.Allow), Action: tools}}
	}
	loaded, err := policy.New(&file, policy.Source{}, b.place)
	if err != nil {
		return nil, err
	}
	rules, err := loaded.Compile(policy.Skill{})
	return func(tool string) bool { return rules.Decide(&policy.Call{Tool: tool}).Allowed() }, err
}

func toolNames(tools settings, key string) []string {
	names := tools.list(key)
	for _, name := range names {
		if strings.HasPrefix(name, "group:") || strings.ContainsAny(name, "?[{!") {
			tools.failf(key, "%q cannot be carried over, as * is the only wildcard in a name; list the tools", name)
		}
	}
	return names
}

func programs(names []string) (patterns []string) {
	for _, name := range names {
		patterns = append(patterns, strings.ReplaceAll(name, " ", `\ `)+" *")
	}
	return patterns
}

func globs(files settings, key string) []string {
	patterns := files.list(key)
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "!") || extendedGlob.MatchString(pattern) {
			files.failf(key, "%q is a negated or extended glob; list the paths with *, ** and braces", pattern)
		}
	}
	return patterns
}

// allowedPaths returns the paths that pass both an allow list and workspaceOnly, or nil for any.
func allowedPaths(files settings, key string, confined bool) []string {
	patterns := globs(files, key)
	if patterns == nil && confined {
		return []string{"./**"}
	}
	for i, pattern := range patterns {
		switch {
		case confined && (strings.ContainsAny(pattern[:1], "/~$") || strings.Contains(pattern, "..") || strings.Contains(pattern, "{/") || strings.Contains(pattern, ",/")):
			files.failf(key, "%q may lie outside the workspace, where workspaceOnly denies it; make it relative, or set workspaceOnly to false", pattern)
		case !confined && strings.HasPrefix(pattern, "**"):
			patterns[i] = "/" + pattern
		}
	}
	return patterns
}
