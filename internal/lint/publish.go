package lint

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

// Placeholder returns a problem if a skill still grants the host that `init` drafts for its author to replace.
func Placeholder(skill *manifest.Skill) error {
	for _, entry := range slices.Concat(skill.Declaration.AllowedTools, skill.Declaration.NetHosts) {
		if strings.Contains(strings.ToLower(entry), verify.PlaceholderHost) {
			return &manifest.Problem{File: skill.File, Message: verify.PlaceholderHost + " only stands for the hosts that the skill connects to; " +
				"write those in its place, which `clawguard suggest` can draft from a run in audit mode"}
		}
	}
	return nil
}

// Mismatches returns what would make `verify` call a skill a mismatch once it is published.
func Mismatches(skill *manifest.Skill) ([]verify.Finding, error) {
	files, err := skill.Contents()
	if err != nil {
		return nil, err
	}
	report, err := verify.Analyze(verify.Skill{ID: skill.ID, Declaration: &skill.Declaration, Files: files})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(report.Findings, func(f verify.Finding) bool { return f.Verdict() != verify.Mismatch }), nil
}
