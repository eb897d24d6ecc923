package policy

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Diversion is a link in the workspace, or in a folder that may be written, which leads
// a grant or an allow rule out of there, or an exception anywhere. A command or a
// repository may have planted it, so [Policy.Compile] does not follow it.
type Diversion struct {
	// Link is where the link is, and Root is the start of the rule that it moves.
	Link string
	Root paths.Root
	// Folder is the writable one that holds the link, or empty for the workspace.
	Folder string
	// Exception says that it moves an exception.
	Exception bool
}

func (d Diversion) Error() string {
	if d.Exception {
		return fmt.Sprintf("the link %q would lift the protection of %q; remove it or, if it is yours, put that path in its place under `exceptions` in the policy", d.Link, d.Root.Path)
	} else if d.Folder == "" {
		return fmt.Sprintf("the link %q leads a grant out of the workspace, to %q; remove it or, if it is yours, add that folder to `workspace` in the policy", d.Link, d.Root.Path)
	}
	return fmt.Sprintf("the link %q leads a grant out of the writable folder %q, to %q; remove it or, if it is yours, name that path itself in the rule", d.Link, d.Folder, d.Root.Path)
}

// Reaches reports whether an action is on a path that the link has brought within the rule.
func (d Diversion) Reaches(t *Target) bool { return t.Path != "" && paths.Within(t.Path, d.Root.Path) }

// Diversions returns those that skills, compiled under one policy, can plant for one another.
func Diversions(rules ...*Rules) (found []Diversion) {
	for _, r := range rules {
		found = slices.Concat(found, r.diversions(&r.entries, rules), r.movedExceptions(rules))
	}
	return found
}

// undivert takes from r what links have brought within its rules, and has its denials
// name them. The writers are the skills whose commands could have planted one.
func (r *Rules) undivert(writers ...*Rules) {
	grants, allows, exceptions := r.diversions(&r.entries, writers), r.diversions(&r.rules, writers), r.movedExceptions(writers)
	if grants == nil && allows == nil && exceptions == nil {
		return
	}
	r.diverted = slices.Concat(r.diverted, grants, allows, exceptions)
	naming := func(ruling *Ruling, found []Diversion) *Ruling {
		if ruling == nil || found == nil {
			return ruling
		}
		named := *ruling
		cause, _, _ := strings.Cut(named.Why, "; ")
		named.Why = cause + "; " + found[0].Error()
		return &named
	}
	r.entries = r.entries.without(grants)
	r.outside[action.Read], r.outside[action.Write] = naming(r.outside[action.Read], grants), naming(r.outside[action.Write], grants)

	r.Policy = new(*r.Policy) // other skills share the first
	r.rules, r.fallback, r.protections = r.rules.without(allows), naming(r.fallback, allows), new(*r.protections)
	p := r.protections
	p.excepted, p.pathExceptions = slices.Clone(p.excepted), paths.Index{}
	for i := range p.excepted {
		p.excepted[i] = without(p.excepted[i], exceptions)
		p.pathExceptions.Add(p.excepted[i], 0)
	}
}

func (s *ruleSet) without(found []Diversion) (kept ruleSet) {
	for _, c := range s.clauses {
		if !c.broad {
			c.path = without(c.path, found)
		}
		kept.add(c)
	}
	return kept
}

func without(pattern paths.Pattern, found []Diversion) paths.Pattern {
	for _, d := range found {
		pattern = pattern.Without(d.Root.Written)
	}
	return pattern
}

// diversions returns those of r's grants, or of its operator's allow rules.
func (r *Rules) diversions(set *ruleSet, writers []*Rules) (found []Diversion) {
	var moved []paths.Root
	for _, kind := range [...]action.Kind{action.Read, action.Write} {
		for _, id := range set.kinds[kind].grants {
			moved = r.appendMoved(moved, set.clauses[id].path)
		}
	}
	if moved == nil {
		return nil
	}
	writable, inWorkspace := r.writable(set, writers), r.protections.inWorkspace
	for _, root := range moved {
		if r.skill.Dir != "" && paths.Within(root.Path, r.skill.Dir) {
			continue
		}
		for _, link := range linksIn(root.Written) {
			leaves := func(dir string) bool { return paths.Within(path.Dir(link), dir) && !paths.Within(root.Path, dir) }
			if inWorkspace(link) && !inWorkspace(root.Path) {
				found = append(found, Diversion{Link: link, Root: root})
			} else if i := slices.IndexFunc(writable, leaves); i >= 0 {
				found = append(found, Diversion{Link: link, Root: root, Folder: writable[i]})
			}
		}
	}
	return found
}

func (r *Rules) movedExceptions(writers []*Rules) (found []Diversion) {
	for _, pattern := range r.protections.excepted {
		for _, root := range r.appendMoved(nil, pattern) {
			writable := slices.Concat(r.writable(&r.entries, writers), r.protections.workspaces)
			for _, link := range linksIn(root.Written) {
				if slices.ContainsFunc(writable, func(dir string) bool { return dir != "" && paths.Within(path.Dir(link), dir) }) {
					found = append(found, Diversion{Link: link, Root: root, Exception: true})
				}
			}
		}
	}
	return found
}

// appendMoved adds the roots that are not where they are written, unless that is
// only because the workspace is not. It does not look at the disk.
func (r *Rules) appendMoved(moved []paths.Root, pattern paths.Pattern) []paths.Root {
	if !pattern.Moved() {
		return moved
	}
	for _, root := range pattern.Roots() {
		stays := root.Path == root.Written
		for i, dir := range r.workspaces {
			stays = stays || paths.Within(root.Written, dir) && root.Path == r.protections.workspaces[i]+root.Written[len(dir):]
		}
		if !stays && !slices.Contains(moved, root) {
			moved = append(moved, root)
		}
	}
	return moved
}

// writable returns the folders, other than workspaces, that a set or some skills let be written.
func (r *Rules) writable(set *ruleSet, skills []*Rules) (folders []string) {
	sets := []*ruleSet{set}
	for _, skill := range skills {
		sets = append(sets, &skill.entries)
	}
	for _, s := range sets {
		for _, id := range s.kinds[action.Write].grants {
			for _, root := range s.clauses[id].path.Roots() {
				if !slices.Contains(r.protections.workspaces, root.Path) {
					folders = append(folders, root.Path)
				}
			}
		}
	}
	return folders
}

// linksIn returns the links that the look-up of an absolute path follows, those in their targets included.
func linksIn(written string) (links []string) {
	for todo := []string{written}; len(todo) > 0; todo = todo[1:] {
		for name := todo[0]; len(name) > 1; name = name[:strings.LastIndexByte(name, '/')] {
			at, err := paths.Resolve("/", name, true)
			if err != nil || slices.Contains(links, at.Path) {
				continue
			}
			if target, err := os.Readlink(at.Path); err == nil {
				if !path.IsAbs(target) {
					target = path.Dir(at.Path) + "/" + target
				}
				links, todo = append(links, at.Path), append(todo, target)
			}
		}
	}
	return links
}
