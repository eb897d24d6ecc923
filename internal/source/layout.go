package source

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// usualPlace matches the folders where repositories keep the skills that they offer: one at the top,
// or up to three levels down in skills/ or in an agent's own, such as .claude/skills/.
var usualPlace = regexp.MustCompile(`^([^/]+|((\.[^/]+|\.posit/assistant|agent|data)/)?skills(/[^/]+){1,3})$`)

// pluginFiles may name further places.
var pluginFiles = []string{".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"}

// pluginPlaces returns the folders that one of pluginFiles names: skills, and folders of skills.
func pluginPlaces(data []byte) (places []string) {
	type plugin struct{ Source, Skills any }
	var listed struct {
		Skills   any
		Metadata struct{ PluginRoot string }
		Plugins  []plugin
	}
	_ = json.Unmarshal(data, &listed) // what cannot be read names no place, and its skills can still be chosen by name
	add := func(dir string, skills any) {
		places = append(places, path.Join(dir, "skills"))
		list, _ := skills.([]any)
		for _, each := range append(list, skills) {
			if p, isText := each.(string); isText {
				places = append(places, path.Join(dir, p))
			}
		}
	}
	add("", listed.Skills)
	for _, p := range listed.Plugins {
		if dir, isHere := p.Source.(string); isHere || p.Source == nil {
			add(path.Join(listed.Metadata.PluginRoot, dir), p.Skills)
		}
	}
	return places
}

func isUsual(dir string, places []string) bool {
	return usualPlace.MatchString(dir) || slices.Contains(places, dir) || slices.Contains(places, path.Dir(dir))
}

// outermost leaves out of a sorted list the skills that are part of another, or of an installed package.
// The skill at the top, if there is one, hides none.
func outermost(dirs []string) (kept []string) {
	isSkill := map[string]bool{}
	for _, dir := range dirs {
		isSkill[dir] = true
		hidden := strings.Contains("/"+dir, "/node_modules/")
		for parent := dir; strings.Contains(parent, "/") && !hidden; {
			parent = parent[:strings.LastIndex(parent, "/")]
			hidden = parent != "" && isSkill[parent]
		}
		if !hidden {
			kept = append(kept, dir)
		}
	}
	return kept
}
