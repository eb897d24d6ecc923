// Package packs holds the ready-made policy files, and the schema of their format.
//
// Any set of packs is at least as strict as each of them alone. Three things
// keep that so: a pack's denies load before any other's allow of the same kind,
// the pack with the strictest default loads last, and that pack replaces, by id,
// each allow and ask that would loosen it.
//
// Those ids are write-workspace, hosts and hard-to-undo. To let the list of approved-hosts stand
// beside strict-production, delete the latter's hosts rule.
package packs

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/set"
)

//go:embed *.yaml
var files embed.FS

//go:embed policy.schema.json
var schema string

// Schema returns the JSON Schema of a policy file, with the hosts' names filled in.
func Schema() string {
	return strings.Replace(schema, `{"description": "A host, or *."}`, `{"enum": ["`+strings.Join(all.Names(), `", "`)+`", "*"]}`, 1)
}

// skillFolders is the item of a pack's list that stands for every host's folders of skills in the user's home.
const skillFolders = "      - SKILL_FOLDERS\n"

func withSkillFolders(text string) string {
	var items []string
	for _, h := range all.Hosts {
		for _, root := range h.SkillRoots {
			if strings.HasPrefix(root, "~/") {
				items = set.Add(items, fmt.Sprintf("      - %q\n", root+"/**"))
			}
		}
	}
	return strings.Replace(text, skillFolders, strings.Join(items, ""), 1)
}

// withoutSkillFolders undoes withSkillFolders, whichever hosts were known then.
func withoutSkillFolders(text string) string {
	return regexp.MustCompile(`(id: read-skills\n(?:    \w.*\n)+)(?:      - "~/.*\n)+`).ReplaceAllString(text, "$1"+skillFolders)
}

// Pack is one ready-made policy file.
type Pack struct {
	Name string `json:"name"`
	// File is its name in a folder, where the number gives its place in the order.
	File    string `json:"file"`
	Summary string `json:"summary"`
	Text    string `json:"-"`
}

// All returns the packs, in the order in which they load.
func All() (packs []Pack) {
	names, _ := fs.Glob(files, "*.yaml") // embedded files cannot fail
	for _, file := range names {
		text, _ := files.ReadFile(file)
		_, name, _ := strings.Cut(strings.TrimSuffix(file, ".yaml"), "-")
		summary, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
		packs = append(packs, Pack{Name: name, File: file, Summary: strings.TrimSpace(summary), Text: withSkillFolders(string(text))})
	}
	return packs
}

// Find returns the pack of a name.
func Find(name string) (Pack, error) {
	if name == "dev-workflow" {
		name = "development-workflow"
	}
	var names []string
	for _, pack := range All() {
		if pack.Name == name {
			return pack, nil
		}
		names = append(names, pack.Name)
	}
	return Pack{}, fmt.Errorf("%q is not a pack; choose from %s", name, strings.Join(names, ", "))
}
