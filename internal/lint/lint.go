// Package lint finds mistakes, offline, in a skill's folder and in a policy.
package lint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

// Result is what is found in one folder.
type Result struct {
	Dir      string `json:"dir"`
	SkillID  string `json:"skillId"`
	Declared bool   `json:"declared"`
	// SkillVersion is what its frontmatter gives.
	SkillVersion string `json:"skillVersion,omitempty"`
	// ManifestHash is null for a folder that cannot be published.
	ManifestHash *storage.Hash `json:"manifestHash"`
	manifest.Declaration
	Problems []manifest.Problem `json:"problems"`
	Warnings []manifest.Problem `json:"warnings"`
	// Unreadable is set if the problem is in reading the declaration, and not in packing the files.
	Unreadable bool `json:"-"`
}

// Folder reads a skill as `publish` would, under the id if one is given.
func Folder(dir, id string) Result {
	result := Result{Dir: dir, Problems: []manifest.Problem{}, Warnings: []manifest.Problem{}}
	result.AllowedTools, result.BlockedTools = []string{}, []string{}
	fail := func(unreadable bool, err error) Result {
		problem := &manifest.Problem{File: dir, Message: err.Error()}
		errors.As(err, &problem)
		result.Unreadable, result.Problems = unreadable, append(result.Problems, *problem)
		return result
	}
	skill, err := manifest.Read(dir, id)
	if err != nil {
		return fail(true, err)
	}
	result.SkillID, result.Declared, result.Warnings = skill.ID, skill.Declared, append(result.Warnings, skill.Warnings...)
	result.SkillVersion = skill.Version
	if skill.Declared {
		result.Declaration = skill.Declaration
	}
	if err := policy.Validate(skill.ID, &skill.Declaration); err != nil {
		return fail(true, err)
	}
	for _, message := range policy.VoidLimits(&skill.Declaration) {
		result.Warnings = append(result.Warnings, manifest.Problem{File: skill.File, Message: message})
	}
	packed, err := skill.Pack(policy.SecretPaths()...)
	if err == nil {
		err = Placeholder(skill)
	}
	if err != nil {
		return fail(false, err)
	}
	result.ManifestHash = &packed.Hash
	return result
}

// Policy loads a policy, and returns its findings and the files that it is made of.
func Policy(source policy.Source, place policy.Place) (findings []policy.Finding, files []*policy.File, _ error) {
	loaded, err := policy.Load(source, place)
	if err != nil {
		return nil, nil, err
	}
	names, err := source.Files()
	if err != nil {
		return nil, nil, err
	}
	findings = source.Unloaded()
	for _, name := range names {
		text, err := limits.ReadArgument(name, policy.MaxFileSize)
		if err != nil {
			return nil, nil, err
		}
		file, err := policy.ParseFile(name, text)
		if err != nil {
			return nil, nil, err
		}
		files, findings = append(files, file), append(findings, slips(file)...)
	}
	return slices.Concat(findings, loaded.Shadowed(), loaded.Overridden(), loaded.Unverifiable()), files, nil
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
