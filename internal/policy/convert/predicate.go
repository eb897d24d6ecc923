package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/command"
)

// aliases are Predicate's and OpenClaw's names for each kind.
var aliases = map[string][]string{
	"shell.execute": {"shell.execute", "shell.exec", "shell.run", "cli.exec", "cli.run", "cmd.run", "bash", "exec"},
	"fs.read":       {"fs.read", "file.read", "read"},
	"fs.write":      {"fs.write", "file.write", "write", "edit", "apply_patch"},
	"net.http":      {"net.http", "http.fetch", "http.get", "http.request", "fetch", "web_fetch", "browser.navigate"},
}

// ownTools do only part of what a kind does, so they keep their names. Each has
// its resource in a parameter.
var ownTools = map[string]string{
	"http.post": "url", "http.put": "url", "http.patch": "url", "http.delete": "url",
	"fs.list": "path", "fs.delete": "path", "file.list": "path", "file.delete": "path",
}

// KindOf returns the kind for which Predicate or OpenClaw has this name, or "".
func KindOf(name string) string {
	for kind, names := range aliases {
		if slices.Contains(names, name) {
			return kind
		}
	}
	return ""
}

func isPredicate(top map[string]any) bool {
	rules, _ := top["rules"].([]any)
	return top["ssrf_whitelist"] != nil || slices.ContainsFunc(rules, func(rule any) bool {
		keys, _ := rule.(map[string]any)
		return keys["principals"] != nil || keys["actions"] != nil || keys["resources"] != nil
	})
}

// predicate converts the principals/actions/resources form, in first-match order.
func (b *builder) predicate(top map[string]any) error {
	file := newSettings(top, "")
	b.file.Defaults, b.file.Tools = &policy.Defaults{Effect: new(policy.Deny)}, map[string]policy.ToolMapping{}
	b.file.Metadata = take[any](file, "metadata", "", nil)
	for _, remark := range []string{"version", "name", "description", "$schema"} {
		delete(file.values, remark)
	}
	for _, host := range file.list("ssrf_whitelist") {
		if policy.IsHostException(host) {
			b.file.Exceptions = append(b.file.Exceptions, host)
		} else {
			b.warnf("ssrf_whitelist: %s is not a protected address, so it needs no exception", host)
		}
	}
	var errs []error
	for i, item := range take[[]any](file, "rules", "a list of rules", nil) {
		keys, _ := item.(map[string]any)
		name := fmt.Sprintf("number-%d", i+1)
		if keys["name"] != nil {
			name = fmt.Sprint(keys["name"])
		}
		errs = append(errs, b.predicateRule(name, newSettings(keys, "rule "+name+": ")))
	}
	return errors.Join(append(errs, file.finish())...)
}

func (b *builder) predicateRule(name string, s settings) error {
	delete(s.values, "name")
	rule := policy.Rule{ID: name, Effect: new(policy.Deny), Description: s.text("description"), When: map[string]any{}}
	if err := rule.Effect.UnmarshalText([]byte(s.text("effect"))); err != nil {
		s.failf("effect", "%s", err)
	}
	required := func(key string, isName bool) []string {
		list := s.list(key)
		if len(list) == 0 {
			s.failf(key, `it is missing or empty; write ["*"] for any`)
		}
		if i := slices.IndexFunc(list, hasClass); i >= 0 && isName {
			s.failf(key, "%q cannot be carried over, as * is the only wildcard in a name", list[i])
		}
		return list
	}
	principals, actions, resources := required("principals", true), required("actions", true), required("resources", false)
	c := readConditions(s)
	if written := take[any](s, "require_verification", "", nil); written != nil {
		var node yaml.Node
		if err := cmp.Or(node.Encode(written), node.Decode(&rule.Checks)); err != nil {
			s.failf("require_verification", "%s", err)
		}
	}
	if err := s.finish(); err != nil {
		return err
	}
	rule.Description = cmp.Or(rule.Description, c.reason)
	if !slices.Contains(principals, "*") {
		rule.When["principal"] = principals
	}

	var errs []error
	emit := func(id string, effect policy.Effect, resources []string) {
		next := rule
		next.ID, next.Effect, next.When = id, &effect, maps.Clone(rule.When)
		if effect == policy.Deny {
			next.Checks = nil
		}
		if err := b.addSplit(next, actions, resources); err != nil {
			errs = append(errs, fmt.Errorf("rule %s: %w", name, err))
		}
	}
	if c.denied != nil {
		emit(name+"-deny-patterns", policy.Deny, c.denied)
	}
	if *rule.Effect == policy.Deny {
		if len(c.labels)+len(c.when) > 0 {
			b.warnf("rule %s: Predicate denies whatever a rule's labels and conditions say, and so does the import; add a `when` to narrow it", name)
		}
		emit(name, policy.Deny, resources)
		return errors.Join(errs...)
	}
	maps.Copy(rule.When, c.when)
	unlabelled := maps.Clone(rule.When)
	for _, label := range c.labels {
		if source, ok := strings.CutPrefix(label, "source:"); ok && slices.Contains(policy.Sources, source) && rule.When["source"] == nil {
			rule.When["source"] = source
		} else {
			labels, _ := rule.When["labels"].([]string)
			rule.When["labels"] = append(labels, label)
		}
	}
	// A request that lacks a label is denied at once: no later rule gets to allow it.
	emit(name, *rule.Effect, resources)
	if c.labels != nil && errs == nil {
		rule.When, rule.Description = unlabelled, "It needs "+strings.Join(c.labels, " and ")
		emit(name+"-missing-labels", policy.Deny, resources)
	}
	return errors.Join(errs...)
}

// conditions are what a rule asks beside its three lists.
type conditions struct {
	labels, denied []string
	reason         string
	when           map[string]any
}

func readConditions(rule settings) conditions {
	c := conditions{labels: rule.list("required_labels"), when: map[string]any{}}
	written := take[any](rule, "conditions", "", []any{})
	items, listed := written.([]any)
	if !listed {
		items = []any{written}
	}
	for _, item := range items {
		rule.values["conditions"] = item
		s := rule.object("conditions")
		c.labels, c.reason = append(c.labels, s.list("required_labels")...), cmp.Or(s.text("reason"), c.reason)
		for _, pattern := range s.list("deny_patterns") {
			if !strings.Contains(pattern, "*") {
				pattern = "*" + pattern + "*"
			}
			c.denied = append(c.denied, pattern)
		}
		for _, key := range slices.Sorted(maps.Keys(s.values)) {
			if strings.HasSuffix(key, "_under") || strings.HasSuffix(key, "_over") || key == "source" || key == "tenant_id" {
				if _, repeated := c.when[key]; repeated {
					s.failf(key, "it is given twice")
				}
				c.when[key] = take[any](s, key, "", nil)
			}
		}
		_ = s.finish() // it shares the rule's errors
	}
	return c
}

// addSplit adds a rule as one for each different list of patterns, since the
// same text is spelled differently as a command, a path and a URL.
func (b *builder) addSplit(rule policy.Rule, actions, resources []string) error {
	var parts []policy.Rule
	for _, name := range actions {
		kinds, own := b.reach(name)
		var patterns []string
		for _, kind := range kinds {
			translated, err := b.translate(kind, resources, *rule.Effect == policy.Deny)
			if err != nil {
				return err
			}
			patterns = append(patterns, translated...)
		}
		if !own {
			name = kinds[0]
		}
		for _, resource := range resources {
			if own && hasClass(resource) && len(kinds) == 0 && !strings.Contains(resource, "://") && *rule.Effect == policy.Deny {
				resource = classes.ReplaceAllString(resource, "*") // it may be a selector, or a class
			}
			if own && !slices.ContainsFunc(patterns, func(p string) bool { return stars.ReplaceAllString(p, "*") == resource }) {
				patterns = append(patterns, resource)
			}
		}
		if patterns = distinct(patterns); patterns == nil {
			continue
		}
		if i := slices.IndexFunc(parts, func(part policy.Rule) bool { return slices.Equal(part.Resource, patterns) }); i >= 0 {
			parts[i].Action = distinct(append(parts[i].Action, name))
		} else {
			rule.Action, rule.Resource = policy.Strings{name}, patterns
			parts = append(parts, rule)
		}
	}
	if parts == nil {
		return fmt.Errorf("none of the resources %q is one that %q can have", resources, actions)
	}
	for _, part := range parts {
		if slices.Contains(part.Resource, "*") {
			part.Resource = nil
		}
		b.add(part)
	}
	return nil
}

// reach returns the kinds that an action covers, and whether it covers other
// tools too. It maps the tools that it meets, so that their calls are understood.
func (b *builder) reach(pattern string) (kinds []string, own bool) {
	parts := strings.Split(strings.ToLower(pattern), "*")
	for _, kind := range slices.Sorted(maps.Keys(aliases)) {
		for _, name := range aliases[kind] {
			if !command.MatchStars(parts, name) {
				continue
			}
			kinds = append(kinds, kind)
			if !policy.KnowsTool(name) {
				b.file.Tools[name] = policy.ToolMapping{Kind: kind}
			}
		}
	}
	for name, param := range ownTools {
		if command.MatchStars(parts, name) {
			b.file.Tools[name] = policy.ToolMapping{Params: policy.Strings{param}}
		}
	}
	return slices.Compact(kinds), len(parts) > 1 || kinds == nil
}

func distinct(texts []string) (kept []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text], kept = true, append(kept, text)
		}
	}
	return kept
}
