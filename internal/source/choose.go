package source

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// name names a skill by its SKILL.md. It reads only that one line, so that a
// mistake elsewhere in one skill does not keep the others from being listed.
func (c *candidate) name(skillText []byte) {
	var front struct{ Name string }
	if m := nameLine.FindSubmatch(frontmatter.Find(skillText[:min(len(skillText), limits.MaxYAMLSize)])); m != nil {
		_ = yaml.Unmarshal(m[1], &front) // if it is not YAML, the folder names the skill
	}
	c.Name, c.title = c.folder, front.Name
	if manifest.ValidLabel(front.Name) {
		c.Name = front.Name
	}
}

var (
	frontmatter = regexp.MustCompile(`(?s)^[\s\x{feff}]*---.*?\n---`)
	nameLine    = regexp.MustCompile(`\n(name[ \t]*:[^\r\n]*)`)
)

// choose returns the skills that s names or, if it names none, all the usual ones.
// The others, such as a repository's examples, count only if no usual one fits.
func choose(s Source, usual, others []*candidate) ([]*candidate, error) {
	if len(usual) == 0 {
		usual, others = others, nil
	}
	if len(usual) == 0 {
		return nil, fmt.Errorf("%s has no skill; check the address, and that the skill's folder has a %s", s, filename.SkillFile)
	}
	if len(s.Skills) == 0 || slices.Contains(s.Skills, "*") {
		return withoutCopies(s, usual)
	}
	var chosen []*candidate
	for _, name := range s.Skills {
		found := named(s, name, usual)
		if found == nil {
			found = named(s, name, others)
		}
		if found == nil {
			return nil, fmt.Errorf("%s has no skill %.200q; choose with --skill from %s", s, name, listOf(namesOf(usual)))
		}
		chosen = append(chosen, found...)
	}
	return withoutCopies(s, chosen)
}

// named returns the skills that have a name or, if none has, that path or a folder so called.
func named(s Source, name string, skills []*candidate) (found []*candidate) {
	for _, fits := range []func(*candidate) bool{
		func(c *candidate) bool {
			return strings.EqualFold(name, c.Name) || strings.EqualFold(name, cmp.Or(c.title, c.Name))
		},
		func(c *candidate) bool { return path.Join(".", s.Path, name) == cmp.Or(c.Origin.Path, ".") },
		func(c *candidate) bool { return strings.EqualFold(name, c.folder) },
	} {
		for _, c := range skills {
			if fits(c) {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// withoutCopies keeps the first of skills that have the same name and files, and refuses two that differ.
func withoutCopies(s Source, skills []*candidate) (kept []*candidate, err error) {
	first := map[string]*candidate{}
	for _, c := range skills {
		switch other := first[strings.ToLower(c.Name)]; {
		case other == nil:
			first[strings.ToLower(c.Name)], kept = c, append(kept, c)
		case other.content == c.content:
		case other.Origin.Path == c.Origin.Path:
			return nil, fmt.Errorf("%s lists two skills named %.200q; tell its author, or choose others with --skill", s, c.Name)
		default:
			return nil, fmt.Errorf("%s has two skills named %.200q; choose one by its path, with --skill %.200q or --skill %.200q",
				s, c.Name, "./"+below(s.Path, other.Origin.Path), "./"+below(s.Path, c.Origin.Path))
		}
	}
	return kept, nil
}

// below returns the rest of a path that is in the folder dir.
func below(dir, p string) string { return strings.TrimPrefix(strings.TrimPrefix(p, dir), "/") }

func namesOf(skills []*candidate) (names []string) {
	for _, c := range skills {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// listOf quotes the first few of a list, for a message.
func listOf(list []string) string {
	const most = 20
	var names []string
	for _, each := range list[:min(len(list), most)] {
		names = append(names, fmt.Sprintf("%.100q", each))
	}
	if len(list) > most {
		names = append(names, fmt.Sprintf("and %d more", len(list)-most))
	}
	return strings.Join(names, ", ")
}
