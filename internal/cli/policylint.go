package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/policy"
)

func (a *app) policyLint() *cobra.Command {
	return &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Find rules that do not do what they say",
		Long: `Load a policy, and report rules that earlier rules shadow or a protection
overrides, an id repeated within a file, a misspelled condition, and files in the
folder that are not loaded. The exit status is 1 for findings, and 2 if the policy
does not load.`,
		Example: "  clawguard policy lint\n  clawguard policy lint policy.yaml",
		Args:    arguments(0, 1),
		RunE: a.onPolicy(func(_ context.Context, site policySite, args []string) (err error) {
			if len(args) > 0 {
				if site.source, err = engine.PolicySource(site.home, args[0]); err != nil {
					return err
				}
			}
			loaded, err := policy.Load(site.source, site.place)
			if err != nil {
				return err
			}
			names, err := site.source.Files()
			if err != nil {
				return err
			}
			findings := site.source.Unloaded()
			var files []*policy.File
			for _, name := range names {
				text, err := readWhole(name)
				if err != nil {
					return err
				}
				file, err := policy.ParseFile(name, text)
				if err != nil {
					return err
				}
				files, findings = append(files, file), append(findings, slips(file)...)
			}
			return a.printFindings(slices.Concat(findings, loaded.Shadowed(), loaded.Overridden(), loaded.Unverifiable()), len(files), len(policy.Merge(files...).Rules))
		}),
	}
}

func (a *app) printFindings(findings []policy.Finding, files, rules int) status {
	for _, finding := range findings {
		if a.json {
			a.object(finding)
		} else {
			a.linef("%s", finding)
		}
	}
	a.notef("%s in %s: %s", count(rules, "rule"), count(files, "file"), count(len(findings), "finding"))
	if len(findings) > 0 {
		return no
	}
	return yes
}

// slips finds repeated ids and misspelled conditions in one file.
func slips(file *policy.File) (findings []policy.Finding) {
	builtin := []string{"source", "principal", "skill", "tenant_id", "labels"}
	places := map[string]string{}
	for _, rule := range file.Rules {
		report := func(format string, args ...any) {
			findings = append(findings, policy.Finding{Place: rule.Place, Rule: rule.ID, Message: fmt.Sprintf(format, args...)})
		}
		if earlier := places[rule.ID]; earlier != "" && rule.ID != "" {
			report("it replaces the rule of the same id at %s; rename one to keep both", earlier)
		}
		places[rule.ID] = rule.Place
		for _, key := range slices.Sorted(maps.Keys(rule.When)) {
			if i := slices.IndexFunc(builtin, func(meant string) bool { return isTypo(key, meant) }); i >= 0 {
				report("when.%s tests a parameter of that name; write %s if you meant that, or else params.%[1]s", key, builtin[i])
			}
		}
	}
	return findings
}

// isTypo reports whether a key differs from a word in case, by one letter, or by two letters swapped.
func isTypo(key, word string) bool {
	lower := strings.ToLower(key)
	for i := 1; i < len(word); i++ {
		if lower == word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:] {
			return key != word
		}
	}
	return key != word && levenshtein.ComputeDistance(lower, word) <= 1
}
