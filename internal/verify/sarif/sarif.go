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
}

type object = map[string]any

// New returns the log, to be encoded as JSON. Paths are relative to the current
// folder where they are inside it.
func New(skills []Skill) any {
	rules, results, known := []object{}, []object{}, map[string]bool{}
	for _, skill := range skills {
		r := skill.Report
		for _, group := range []struct {
			level    string
			findings []verify.Finding
		}{{"error", r.Findings}, {"warning", r.Protected}, {"warning", r.Hidden}, {"note", r.Unused}, {"note", r.Notes}} {
			for _, f := range group.findings {
				if !known[f.Kind] {
					known[f.Kind], rules = true, append(rules, object{"id": f.Kind})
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
		"runs": []object{{"tool": object{"driver": object{"name": "ClawGuard", "rules": rules}}, "results": results}},
	}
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
