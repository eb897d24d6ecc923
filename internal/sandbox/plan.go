package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/scratch"
	"github.com/clawguard/clawguard/internal/secret"
)

// Plan is all that a command will see. Seeing a file shows only that it is there:
// each use of it is judged while the command runs.
type Plan struct {
	stage.Spec
	// Notes name each rule that is held more tightly than it is written, and Warnings
	// each link that a rule does not follow.
	Notes, Warnings []string
	// Secrets are those for which the command gets a placeholder. Their values are found when it starts.
	Secrets []secret.Binding

	// partial says that the command cannot read all of its own folder, which no error of its may show.
	partial bool
	command Command
	rules   *policy.Confinement
	outline policy.Outline
	// home is the user's, resolved.
	home         string
	scratch      []scratch.Folders
	ownVariables []string
	configLinks  map[string]string
	repositories []repository

	// programs marks where each tree of installed programs begins (true) and ends (false).
	// searched are the folders of PATH.
	programs, searched map[string]bool
	mounts             map[string]stage.Mount
	// system are the folders in which the command may read what every user may.
	system []string
	// channels holds the path of each socket and named pipe that the command has made.
	channels sync.Map
}

// NewPlan works out what to mount. It changes nothing, and lists none of the user's folders.
func NewPlan(c Command) (p *Plan, err error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("there is no command to run")
	}
	if c.Refused == nil {
		c.Refused = func(policy.Decision) {}
	}
	if c.Warn == nil {
		c.Warn = func(string) {}
	}
	p = &Plan{command: c, programs: map[string]bool{}, searched: map[string]bool{}, mounts: map[string]stage.Mount{}}
	if p.rules, err = policy.Confine(c.Call, c.Rules...); err != nil {
		return nil, err
	}
	p.outline = p.rules.Outline()
	p.Argv, p.Notes = c.Argv, p.outline.Notes
	if p.Dir = p.follow(c.Dir); p.Dir == "" {
		return nil, fmt.Errorf("the folder %q does not exist", c.Dir)
	}
	if p.home = p.follow(p.outline.Home); p.home == "" {
		p.home = p.outline.Home
	}
	p.planScratch()
	p.Env = environment(p.rules, &c, p.ownVariables)
	p.planSecrets()
	if p.Program, err = findProgram(c.Argv[0], p.Dir, lookup(p.Env, "PATH")); err != nil {
		return nil, err
	}
	for _, d := range p.outline.Diversions {
		if !slices.Contains(p.Warnings, d.Error()) {
			p.Warnings = append(p.Warnings, d.Error())
		}
	}
	p.findPrograms()
	p.showGranted()
	p.Mounts = p.neededMounts()
	p.partial = p.rules.Folder(action.Read, p.Dir) != policy.Granted
	return p, nil
}

// showGranted shows each folder in which a rule could let the command use a file.
func (p *Plan) showGranted() {
	p.show(p.home, stage.Empty)
	p.show(p.Dir, stage.Empty)
	for _, skill := range p.outline.Skills {
		if skill.Dir != "" {
			p.show(skill.Dir, stage.ReadOnly)
		}
	}
	for _, dir := range p.outline.Readable {
		p.show(p.follow(dir), stage.ReadOnly)
	}
	for _, dir := range p.outline.Workspaces {
		p.showAs(dir, dir)
		if r, ok := findRepository(dir); ok {
			p.repositories = append(p.repositories, r)
			p.showAs(r.shared, r.name)
		}
	}
	for _, root := range roots(p.outline.Grants[action.Read]) {
		p.show(root, stage.ReadOnly)
	}
	for _, root := range roots(p.outline.Grants[action.Write]) {
		// The command can make or replace a granted path only if the folder that holds it is mounted.
		if i := slices.IndexFunc(p.outline.Workspaces, func(dir string) bool { return paths.Within(root, dir) }); i >= 0 {
			root = p.outline.Workspaces[i]
		}
		for _, exists := typeOf(root); !exists; _, exists = typeOf(root) {
			root = path.Dir(root)
		}
		p.show(root, stage.Writable)
	}
	for _, pattern := range slices.Concat(p.outline.Grants[:]...) {
		for _, root := range pattern.Roots() {
			p.follow(root.Written) // for the links on the way
		}
	}
}

// showAs shows a folder for as much as the rules may give in the one that it stands for.
func (p *Plan) showAs(dir, judged string) {
	for kind, mount := range map[action.Kind]stage.Kind{action.Read: stage.ReadOnly, action.Write: stage.Writable} {
		if !p.rules.Scoped(kind) || p.rules.Folder(kind, judged) == policy.Granted {
			p.show(dir, mount)
		}
	}
}

func roots(patterns []paths.Pattern) (names []string) {
	for _, pattern := range patterns {
		for _, root := range pattern.Roots() {
			names = append(names, root.Path)
		}
	}
	return names
}

// show mounts a resolved path, if it exists, unless it is mounted for more already.
func (p *Plan) show(name string, kind stage.Kind) {
	fileType, exists := typeOf(name)
	switch {
	case kind == stage.Empty:
	case name == "/":
		entries, _ := os.ReadDir("/") // without it there is nothing to show
		for _, entry := range entries {
			if entry.Name() != "run" && entry.Name() != "sys" { // they hold the ways into the system's services
				p.show("/"+entry.Name(), kind)
			}
		}
		return
	case !exists, isProcOrDev(name):
		return
	case fileType == fs.ModeSymlink:
		p.follow(name)
		return
	case paths.Within(name, "/sys"):
		kind = stage.ReadOnly
	}
	if old, ok := p.mounts[name]; !ok || old.Kind < kind {
		p.mounts[name] = stage.Mount{Kind: kind, Path: name}
	}
}

// isProcOrDev reports whether a path is in the sandbox's own /proc or /dev.
func isProcOrDev(name string) bool {
	return paths.Within(name, "/proc") || paths.Within(name, "/dev") && !paths.Within(name, "/dev/shm")
}

// neededMounts returns the mounts, each folder before what is in it, less those that one above makes needless.
func (p *Plan) neededMounts() (mounts []stage.Mount) {
	for _, name := range slices.Sorted(maps.Keys(p.mounts)) {
		m := p.mounts[name]
		if name != "/" && !isProcOrDev(name) && p.mounted(path.Dir(name)) < max(m.Kind, stage.ReadOnly) {
			mounts = append(mounts, m)
		}
	}
	return mounts
}

// leadsToMount reports whether the sandbox shows anything below a folder.
func (p *Plan) leadsToMount(dir string) bool {
	return slices.ContainsFunc(p.Mounts, func(m stage.Mount) bool { return m.Kind != stage.Empty && paths.Within(m.Path, dir) })
}

// mounted returns how the host's file at a path is shown. Less than [stage.ReadOnly] means that it is not.
func (p *Plan) mounted(name string) (kind stage.Kind) {
	for ; name != "/"; name = path.Dir(name) {
		kind = max(kind, p.mounts[name].Kind)
	}
	return kind
}

// typeOf returns the type of a file, without following a final link.
func typeOf(name string) (kind fs.FileMode, exists bool) {
	info, err := os.Lstat(name)
	if err != nil {
		return 0, false
	}
	return info.Mode().Type(), true
}

func (p *Plan) inWorkspace(name string) bool {
	return slices.ContainsFunc(p.outline.Workspaces, func(dir string) bool { return paths.Within(name, dir) })
}
