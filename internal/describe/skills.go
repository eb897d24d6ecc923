package describe

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/manifest"
)

// MaxSkillDepth is how far below a root a host looks for skills. A plugin's
// may lie in cache/MARKETPLACE/PLUGIN/VERSION/skills/CATEGORY/NAME.
const MaxSkillDepth = 9

// FindSkills returns the folders of the skills that the names may mean. The host takes
// one for each name, by rules of its own, so all become active.
func (s *Site) FindSkills(names ...string) []string { return s.find(names, false) }

// FindLoaded is FindSkills for a name that the host is known to load, and also returns the file of
// each command that it may mean. It is sure that the host's own choice is among them, unless
// the name is PLUGIN:SKILL and none of them is that plugin's.
func (s *Site) FindLoaded(name string) (places []string, sure bool) {
	places = s.find([]string{name}, s.Host.CommandFolder != "")
	prefix, _, qualified := strings.Cut(name, ":")
	return places, slices.ContainsFunc(places, func(place string) bool { return !qualified || s.isUnder(prefix, place) })
}

func (s *Site) find(names []string, commands bool) (places []string) {
	wanted, roots := map[string]bool{}, []string(nil)
	for _, name := range names {
		at := strings.LastIndexByte(name, ':') // PLUGIN:SKILL, or FOLDER:SKILL
		if skill := name[at+1:]; skill != "" && !strings.ContainsAny(skill, `/\`) {
			wanted[s.fold(skill)] = true
		}
		if at > 0 && s.Host.NestedRoot != "" && filepath.IsLocal(name[:at]) {
			roots = append(roots, filepath.Join(s.Workspace, name[:at], s.Host.NestedRoot))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	search := func(roots []string) {
		for _, root := range roots {
			for file := range s.markdownFiles(root) {
				if dir := filepath.Dir(file); filename.OpensAsSkillFile(filepath.Base(file)) && (wanted[s.fold(filepath.Base(dir))] || s.isNamed(file, wanted) || s.answersTo(dir, names)) {
					places = set.Add(places, dir)
				} else if commands && !filename.OpensAsSkillFile(filepath.Base(file)) && s.isCommand(file[len(filepath.Dir(root)):], names[0]) {
					places = set.Add(places, file)
				} else if dir == root && s.IsFileSkill(file) && s.isFileNamed(file, wanted) {
					places = set.Add(places, file)
				}
			}
		}
	}
	search(set.Add(s.roots(), roots...))
	if places == nil && s.Host.NestedRoot != "" { // the host, too, prefers any other of that name
		search(nestedRoots(s.Workspace, s.Host.NestedRoot))
	}
	return s.withoutReplaced(places)
}

// IsFileSkill reports whether a file is a whole skill that the host could load.
func (s *Site) IsFileSkill(file string) bool {
	if !s.Host.FileSkills || filepath.Ext(file) != ".md" || filename.OpensAsSkillFile(filepath.Base(file)) || filepath.Base(filepath.Dir(file)) != "skills" {
		return false
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil || !slices.ContainsFunc(s.roots(), func(root string) bool {
		resolved, _ := filepath.EvalSymlinks(root) // most roots do not exist
		return resolved == dir
	}) {
		return false
	}
	// One that cannot be read counts, so that it is refused and does not run unbound.
	text, err := limits.ReadFile(os.OpenFile, file, limits.MaxSkillFileSize)
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || strings.HasPrefix(strings.TrimPrefix(string(text), "\uFEFF"), "---"))
}

// isFileNamed reports whether a skill that is one file has one of the names, in its frontmatter or as a file.
func (s *Site) isFileNamed(file string, names map[string]bool) bool {
	skill, err := manifest.Read(file, "")
	return err == nil && names[s.fold(skill.Name)] || names[s.fold(strings.TrimSuffix(filepath.Base(file), ".md"))]
}

// markdownFiles yields those below a root, nearest first. Of a skill's folder, it yields only the SKILL.md.
func (s *Site) markdownFiles(root string) iter.Seq[string] {
	return func(yield func(string) bool) {
		queue := []string{root}
		for i := 0; i < min(len(queue), hosts.MaxSearched); i++ {
			dir := queue[i]
			entries, _ := os.ReadDir(dir) // most roots do not exist
			// A SKILL.md in a root, or at the top of a plugin, hides none of the skills below it.
			if at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return filename.OpensAsSkillFile(entry.Name()) }); at >= 0 && i > 0 && !s.isPlugin(dir) {
				entries = entries[at : at+1]
			}
			for _, entry := range entries {
				name := filepath.Join(dir, entry.Name())
				if strings.EqualFold(filepath.Ext(name), ".md") && !entry.IsDir() && !yield(name) {
					return
				}
				if !entry.Type().IsRegular() && MayHoldSkills(entry) && strings.Count(name[len(root):], string(filepath.Separator)) <= MaxSkillDepth {
					queue = append(queue, name)
				}
			}
		}
	}
}

// fold returns the same for all the names that the host takes for one.
func (s *Site) fold(name string) string {
	if s.Host.FoldName != nil {
		name = s.Host.FoldName(name)
	}
	return strings.ToLower(name)
}

func (s *Site) answersTo(dir string, names []string) bool {
	return s.Host.AnswersTo != nil && slices.ContainsFunc(names, func(name string) bool { return s.Host.AnswersTo(dir, name) })
}

// isCommand reports whether a name may mean a file. commands/a/b.md is a:b or b and, in a plugin, PLUGIN:a:b.
func (s *Site) isCommand(file, name string) bool {
	_, rest, ok := strings.Cut(filepath.ToSlash(file), "/"+s.Host.CommandFolder+"/")
	if !ok {
		return false
	}
	own := ":" + strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(rest, filepath.Ext(rest)), "/", ":"))
	name = ":" + strings.ToLower(name)
	return strings.HasSuffix(own, name) || strings.HasSuffix(name, own)
}

// isUnder reports whether a skill lies in a plugin, a namespace or a subfolder of the workspace that has this name.
func (s *Site) isUnder(name, place string) bool {
	if s.Host.NestedRoot != "" && paths.Within(place, filepath.Join(s.Workspace, name, s.Host.NestedRoot)) {
		return true
	}
	roots := s.roots()
	for dir := place; slices.ContainsFunc(roots, func(root string) bool { return paths.Within(dir, root) }) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == name && name != "skills" && name != s.Host.CommandFolder && (dir != place || s.isPlugin(dir)) ||
			slices.ContainsFunc(s.Host.PluginMarks, func(mark string) bool { return hosts.ReadRecord(filepath.Join(dir, mark))["name"] == name }) {
			return true
		}
	}
	return false
}

// nestedRoots returns each root of that form in a workspace, nearest first.
func nestedRoots(workspace, form string) (roots []string) {
	top, _, _ := strings.Cut(form, "/")
	queue := []string{workspace}
	for i := 0; i < min(len(queue), hosts.MaxSearched); i++ {
		entries, _ := os.ReadDir(queue[i]) // the host cannot read it either
		for _, entry := range entries {
			if entry.Name() == top {
				roots = append(roots, filepath.Join(queue[i], form))
			} else if entry.IsDir() && MayHoldSkills(entry) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return roots
}

// MayHoldSkills reports whether a host would search a folder for skills.
func MayHoldSkills(entry fs.DirEntry) bool {
	return entry.Name() != "node_modules" && entry.Name() != ".git"
}

// isNamed reports whether a SKILL.md gives its skill one of the names.
func (s *Site) isNamed(file string, names map[string]bool) bool {
	// Parsing every skill would be slow, and most name themselves plainly.
	name := plainName(file)
	if name != "" && !names[s.fold(name)] {
		return false
	}
	// One that cannot be read is still found, so that it is refused and does not run unbound.
	if skill, err := manifest.Read(filepath.Dir(file), ""); err == nil {
		name = skill.Name
	}
	return names[s.fold(name)]
}

// plainName returns the label on the "name:" line of a frontmatter, or nothing if
// only a parser could tell the name.
func plainName(file string) (name string) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a named pipe
	if err != nil {
		return ""
	}
	defer f.Close()
	var head [4096]byte
	_ = f.SetReadDeadline(time.Now()) // only a pipe has one
	n, _ := f.Read(head[:])           // what is not read names nothing
	rest, opened := strings.CutPrefix(strings.ReplaceAll(string(head[:n]), "\r\n", "\n"), "---\n")
	// Only on the first line is it surely a key, and not part of another's value.
	line, rest, _ := strings.Cut(rest, "\n")
	name, named := strings.CutPrefix(line, "name: ")
	if name = strings.Trim(name, ` "'`); !opened || !named || !manifest.ValidLabel(name) || strings.Contains(rest, "\nname") {
		return ""
	}
	return name
}
