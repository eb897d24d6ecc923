package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/snapshot"
)

const (
	// maxSkillDepth is how far below a root a host looks for skills.
	maxSkillDepth = 6
	// maxNested is how many of the workspace's folders are searched for nested roots.
	maxNested = 20_000
)

// find returns the folders of the skills that the names may mean. The host takes
// one for each name, by rules of its own, so all become active.
func (t *turn) find(names ...string) (dirs []string) {
	wanted, roots := map[string]bool{}, []string(nil)
	for _, name := range names {
		at := strings.LastIndexByte(name, ':') // PLUGIN:SKILL, or FOLDER:SKILL
		if skill := name[at+1:]; skill != "" && !strings.ContainsAny(skill, `/\`) {
			wanted[strings.ToLower(skill)] = true
		}
		if at > 0 && t.Host.nested != "" && filepath.IsLocal(name[:at]) {
			roots = append(roots, filepath.Join(t.place.Workspace, name[:at], t.Host.nested))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // most roots do not exist
		if i := slices.IndexFunc(entries, isSkillFile); i >= 0 {
			if wanted[strings.ToLower(filepath.Base(dir))] || isNamed(filepath.Join(dir, entries[i].Name()), wanted) {
				dirs = append(dirs, dir)
			}
			if depth > 0 { // a stray SKILL.md in a root hides none of its skills
				return
			}
		}
		for _, entry := range entries {
			if depth < maxSkillDepth && !entry.Type().IsRegular() && mayHoldSkills(entry) {
				search(filepath.Join(dir, entry.Name()), depth+1)
			}
		}
	}
	for _, root := range appendNew(t.roots(), roots...) {
		search(root, 0)
	}
	if dirs == nil && t.Host.nested != "" { // the host, too, prefers any other of that name
		for _, root := range nestedRoots(t.place.Workspace, t.Host.nested) {
			search(root, 0)
		}
	}
	return dirs
}

// nestedRoots returns each root of that form in a workspace, nearest first.
func nestedRoots(workspace, form string) (roots []string) {
	top, _, _ := strings.Cut(form, "/")
	queue := []string{workspace}
	for i := 0; i < min(len(queue), maxNested); i++ {
		entries, _ := os.ReadDir(queue[i]) // the host cannot read it either
		for _, entry := range entries {
			if entry.Name() == top {
				roots = append(roots, filepath.Join(queue[i], form))
			} else if entry.IsDir() && mayHoldSkills(entry) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return roots
}

func mayHoldSkills(entry fs.DirEntry) bool {
	return entry.Name() != "node_modules" && entry.Name() != ".git"
}

func isSkillFile(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), "SKILL.md") }

// isNamed reports whether a SKILL.md gives its skill one of the names.
func isNamed(file string, names map[string]bool) bool {
	// Parsing every skill would be slow, and most name themselves plainly.
	name := plainName(file)
	if name != "" && !names[name] {
		return false
	}
	// One that cannot be read is still found, so that it is refused and does not run unbound.
	if skill, err := manifest.Read(filepath.Dir(file), ""); err == nil {
		name = strings.ToLower(skill.Name)
	}
	// Gemini CLI offers a name with a hyphen in place of each of these.
	return names[name] || names[strings.Map(func(c rune) rune {
		if strings.ContainsRune(`:\/<>*?"|`, c) {
			return '-'
		}
		return c
	}, name)]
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

// aliases returns the further places of the host's files, but for those in the environment.
func (t *turn) aliases() []policy.Alias {
	aliases := slices.Clip(t.Aliases)
	if t.Host.Name == OpenClaw { // its workspace has skills under no folder of OpenClaw's name
		for _, dir := range t.workspaces() {
			if dir != filepath.Join(t.place.Home, ".openclaw", "workspace") {
				aliases = append(aliases, policy.Alias{Usual: ".openclaw/workspace", Path: dir})
			}
		}
	}
	return aliases
}

// workspaces are the session's and, for a subagent or after a cd, the call's own.
func (t *turn) workspaces() []string {
	if !filepath.IsAbs(t.event.Cwd) {
		return []string{t.place.Workspace}
	}
	return appendNew(nil, t.place.Workspace, filepath.Clean(t.event.Cwd))
}

func (t *turn) roots() (roots []string) {
	aliases := append(policy.AliasesInEnvironment(), t.Aliases...)
	for _, dir := range t.workspaces() {
		roots = appendNew(roots, t.Host.skillRoots(dir, t.place.Home, aliases)...)
	}
	return roots
}

// inRoots reports whether the host would take a folder for a skill's.
func (t *turn) inRoots(dir string) bool {
	if t.Host.nested != "" && isInside(dir, t.place.Workspace) && strings.HasSuffix(filepath.ToSlash(filepath.Dir(dir)), "/"+t.Host.nested) {
		return true
	}
	return slices.ContainsFunc(t.roots(), func(root string) bool {
		resolved, _ := filepath.EvalSymlinks(root)
		linked, _ := filepath.EvalSymlinks(filepath.Join(root, filepath.Base(dir))) // a host may name where a link leads
		return isInside(dir, root) || resolved != "" && isInside(dir, resolved) || linked == dir
	})
}

func isInside(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// skillsRead returns the folders of the skills whose SKILL.md a call reads, which
// is how some hosts load them, and whether the call does nothing else.
func (t *turn) skillsRead(steps []policy.Step) (dirs []string, only bool) {
	only = true
	for _, step := range steps {
		if step.Role == action.Mention || onlyPrints(&step) {
			continue
		}
		// As it was written first, since a link may stand in an installed skill's place.
		names := []string{step.Written, step.Path}
		if step.Kind != action.Read {
			only = false
		} else if i := slices.IndexFunc(names, t.isSkill); i >= 0 {
			dirs = append(dirs, filepath.Dir(names[i]))
			only = only && strings.EqualFold(filepath.Base(step.Path), "SKILL.md")
		} else {
			only = false
		}
	}
	return dirs, only && dirs != nil
}

// isSkill reports whether a file is the SKILL.md of a skill that the host could load.
func (t *turn) isSkill(file string) bool {
	if !strings.EqualFold(filepath.Base(file), "SKILL.md") {
		return false
	} else if _, err := os.Stat(file); err != nil {
		return false
	}
	_, installed, err := t.snapshots.InstalledAt(filepath.Dir(file))
	return installed || err != nil || t.inRoots(filepath.Dir(file))
}

// load describes the skill in a folder, as it is now. One that is already active
// keeps its declaration, unless another version has been installed in its place.
func (t *turn) load(found string) Active {
	a := Active{ID: filepath.Base(found), Dir: found, Turn: t.session.Turn}
	if resolved, err := filepath.EvalSymlinks(found); err == nil {
		a.Dir = resolved
	}
	install, installed, err := t.snapshots.InstalledAt(found)
	for _, old := range t.session.Skills {
		if old.Dir == a.Dir && old.Fault == "" && (install.Hash.IsZero() || install.Hash == old.Hash) {
			old.Turn = a.Turn
			return old
		}
	}
	skill, unreadable := manifest.Read(a.Dir, "")
	if unreadable == nil {
		a.ID = skill.ID
	}
	if err == nil && !installed {
		install, installed, err = t.shadowed(a.ID, filepath.Base(found))
	}
	switch {
	case err != nil:
		a.Fault = err.Error()
	case installed && !install.Linked:
		a.ID, a.Name, a.Hash = snapshot.Ref{Name: install.Name}.SkillID(), install.Name, install.Hash
	case unreadable != nil:
		a.Fault, a.Linked = unreadable.Error(), installed
	default:
		a.Linked = installed
		a.declare(skill)
	}
	return a
}

// declare takes an unpublished skill at its word.
func (a *Active) declare(skill *manifest.Skill) {
	if a.Declaration, a.Advisory, a.Fault = nil, false, ""; !skill.Declared {
		return
	}
	a.Declaration, a.Advisory = &skill.Declaration, skill.OnlyPreapproves()
}

// shadowed returns a pinned skill of this host that has one of the names. Any
// other folder of that name is held to its pin.
func (t *turn) shadowed(names ...string) (snapshot.Install, bool, error) {
	for _, name := range names {
		if name = strings.ToLower(name); !manifest.ValidLabel(name) {
			continue
		}
		installs, err := t.snapshots.Installed(name)
		if err != nil {
			return snapshot.Install{}, false, err
		}
		for _, install := range installs {
			if _, gone := os.Lstat(install.Dir); gone == nil && !install.Linked && t.inRoots(install.Dir) {
				return install, true, nil
			}
		}
	}
	return snapshot.Install{}, false, nil
}
