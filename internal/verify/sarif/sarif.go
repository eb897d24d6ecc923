// Package sarif writes verify's reports as a SARIF 2.1.0 log, for code scanning.
package sarif

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/verify"
)

// Skill is one report, with the folder that its files are in.
type Skill struct {
	Dir    string
	Report *verify.Report
	// Gained is the reach that an earlier copy did not have.
	Gained []verify.Reach
}

type object = map[string]any

// New returns the log, to be encoded as JSON. Paths are relative to the current
// folder where they are inside it. The version is ClawGuard's.
func New(skills []Skill, version string) any {
	described, results, known := []object{}, []object{}, map[string]bool{}
	for _, skill := range skills {
		r := skill.Report
		for _, group := range []struct {
			level    string
			findings []verify.Finding
		}{{"error", r.Findings}, {"warning", r.Protected}, {"warning", r.Hidden}, {"warning", asFindings(skill.Gained)}, {"note", r.Unused}, {"note", r.Notes}} {
			for _, f := range group.findings {
				if !known[f.Kind] {
					known[f.Kind], described = true, append(described, describe(f.Kind, group.level))
				}
				results = append(results, object{
					"ruleId": f.Kind, "level": group.level, "message": object{"text": plainText.Replace(f.Message)},
					"locations": []object{{"physicalLocation": object{
						"artifactLocation": object{"uri": uriOf(filepath.Join(skill.Dir, cmp.Or(f.File, "SKILL.md")))},
						"region":           object{"startLine": max(f.Line, 1)},
					}}},
				})
			}
		}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "ClawGuard", "version": version, "rules": described}}, "results": results}},
	}
}

// asFindings leaves out examples, which the skill may never need.
func asFindings(gained []verify.Reach) (findings []verify.Finding) {
	for _, r := range gained {
		message := "with this change it would " + r.What
		if r.Risk != "" {
			message += " (risky: " + r.Risk + ")"
		}
		if !r.Example {
			findings = append(findings, verify.Finding{File: r.File, Line: r.Line, Kind: kindNewReach, Message: message})
		}
	}
	return findings
}

// plainText keeps a skill's words from becoming a link or a placeholder.
var plainText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func uriOf(path string) string {
	here, _ := os.Getwd() // without it, the path stays whole
	if relative, ok := paths.Cut(path, here); ok {
		path = relative
	}
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
	}
	return uri.String()
}
