package lint

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy"
)

// TeamPolicy loads a policy that is to be a team's, which runs its rules' examples. It returns the policy as it is published, and its findings.
func TeamPolicy(source policy.Source, place policy.Place) (bundle policy.Bundle, findings []policy.Finding, err error) {
	if findings, _, err = Policy(source, place); err != nil {
		return bundle, nil, err
	}
	names, err := source.Files()
	if err != nil {
		return bundle, nil, err
	} else if names == nil {
		return bundle, nil, fmt.Errorf("%s holds no file that ends in .yaml, .yml or .json; `clawguard policy revoke` withdraws the team's policy", source.Path)
	}
	for _, name := range names {
		text, err := limits.ReadArgument(name, policy.MaxFileSize)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err != nil {
			return bundle, nil, err
		}
		bundle.Files = append(bundle.Files, policy.BundledFile{Name: filepath.Base(name), Text: string(text)})
	}
	file, err := bundle.Read()
	if err == nil && deniesAllByOversight(file) {
		findings = append(findings, policy.Finding{Place: source.Path,
			Message: "it allows nothing, so every member's calls will be denied; to deny only what its rules name, add `defaults: {effect: allow}`"})
	}
	return bundle, findings, err
}

func deniesAllByOversight(file *policy.File) bool {
	allows := slices.ContainsFunc(file.Rules, func(rule policy.Rule) bool { return *rule.Effect == policy.Allow })
	return len(file.Rules) > 0 && !allows && len(file.Grants) == 0 && (file.Defaults == nil || file.Defaults.Effect == nil)
}
