package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/paths"
)

const (
	maxEntries = 2_000_000
	maxMounts  = 20_000
)

// hostFolders hold settings that an agent host loads from a workspace. No name can be added to one.
var hostFolders = []string{".claude", ".codex", ".gemini", ".agents", ".cursor", ".vscode"}

// Plan is all that a command will see.
type Plan struct {
	stage.Spec
	// Notes name each rule that is held more tightly than it is written, and Warnings
	// each link that a rule does not follow.
	Notes, Warnings []string
	// Partial says that the command cannot read all of its own folder, which no error of its will show.
	Partial bool

	command Command
	rules   *policy.Confinement
	outline policy.Outline
	home    string
	marks   mark

	kinds   sync.Map // by path: its fs.FileMode, or nil if it is missing
	listed  sync.Map // by path: its *listing
	entries atomic.Int64
	workers workers
}

// mark is a node in the tree of paths that rules name.
type mark struct {
	children map[string]*mark
	// visit says that something at or below it may be shown, and granted that a grant is why.
	visit, granted bool
	// program and project begin and end a tree of installed programs. One that is listed is in PATH.
	program, project, listed bool
	private, link            bool
	// refused says that a refused path is at or below it, and reserved that it is one.
	refused, reserved bool
	// make is what a grant names, for when that does not exist yet.
	make stage.Make
}

// walk calls each for every node on the way to a path, and returns the last.
func (m *mark) walk(name string, each func(*mark)) *mark {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		if m.children == nil {
			m.children = map[string]*mark{}
		}
		if m.children[part] == nil {
			m.children[part] = &mark{}
		}
		m = m.children[part]
		each(m)
	}
	return m
}

func (m *mark) at(name string) *mark    { return m.walk(name, func(*mark) {}) }
func (m *mark) start(name string) *mark { return m.walk(name, func(m *mark) { m.visit = true }) }
func (m *mark) grant(name string) *mark {
	return m.walk(name, func(m *mark) { m.visit, m.granted = true, true })
}

func (m *mark) refuse(name string) {
	m.walk(name, func(m *mark) { m.refused = true }).reserved = true
}

// NewPlan reads the granted folders, and changes nothing.
func NewPlan(c Command) (p *Plan, err error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("there is no command to run")
	}
	if c.Refused == nil {
		c.Refused = func(policy.Decision) {}
	}
	p = &Plan{command: c, workers: newWorkers()}
	if p.rules, err = policy.Confine(c.Call, c.Rules...); err != nil {
		return nil, err
	}
	p.outline = p.rules.Outline()
	p.Argv, p.Env, p.Notes = c.Argv, environment(p.rules, &c, p.outline.Home), p.outline.Notes
	if p.Dir = p.follow(c.Dir); p.Dir == "" {
		return nil, fmt.Errorf("the folder %q does not exist", c.Dir)
	}
	if p.Program, err = findProgram(c.Argv[0], p.Dir, lookup(p.Env, "PATH")); err != nil {
		return nil, err
	}
	for _, d := range p.outline.Diversions {
		if !slices.Contains(p.Warnings, d.Error()) {
			p.Warnings = append(p.Warnings, d.Error())
		}
	}
	p.markRules()
	p.findPrograms()
	p.Mounts = append([]stage.Mount{{Kind: stage.Empty, Path: "/"}}, p.children("/", &p.marks, view{like: new(likeness)}, false)...)
	if p.entries.Load() > maxEntries || len(p.Mounts) > maxMounts {
		return nil, fmt.Errorf("the granted folders hold over %d files, or over %d that need a rule of their own; narrow the workspace or the skill's scope", maxEntries, maxMounts)
	}
	p.Mounts = append(p.Mounts, stage.Mount{Kind: stage.Private, Path: tempDir, Write: true})
	p.openOwnFolders()
	p.keepMadeFolders()
	p.Partial = p.rules.Folder(action.Read, p.Dir) != policy.Granted
	p.Mounts = p.Mounts[1:] // the stage has its own root
	return p, nil
}

func (p *Plan) markRules() {
	if p.home = p.follow(p.outline.Home); p.home == "" {
		p.home = p.outline.Home
	}
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm", p.home} {
		p.marks.start(dir).private = true
	}
	for _, dir := range append(p.outline.Skills, p.Dir) {
		p.marks.grant(dir)
	}
	for _, dir := range p.outline.Workspaces {
		p.marks.grant(dir).project = true
		for _, name := range append(hostFolders, ".mcp.json") {
			p.marks.refuse(path.Join(dir, name))
		}
	}
	for _, pattern := range slices.Concat(p.outline.Grants, p.outline.Allowed) {
		for _, root := range pattern.Roots() {
			m := p.marks.grant(root.Path)
			if m.make = stage.Folder; root.Named && path.Ext(root.Path) != "" {
				m.make = stage.File
			}
		}
	}
	for _, pattern := range p.outline.Refused {
		for _, root := range pattern.Roots() {
			p.marks.refuse(root.Path)
		}
	}
}

// openOwnFolders lets the sandbox's own folders be read, but for those above one
// that may only be written: the right to read holds for all below.
func (p *Plan) openOwnFolders() {
	above := map[string]bool{}
	for _, m := range p.Mounts {
		for name := m.Path; m.Kind == stage.Bind && !m.Read && !above[name]; name = path.Dir(name) {
			above[name] = true
		}
	}
	for i, m := range p.Mounts {
		if m.Kind == stage.Private || m.Kind == stage.Empty {
			p.Mounts[i].Read = !above[m.Path]
		}
	}
	if p.Mounts[0].Read {
		p.Mounts = append(p.Mounts, stage.Mount{Kind: stage.Rule, Path: "/", Read: true})
	}
}

// keepMadeFolders leaves a granted folder in place if the command makes it. The sandbox
// must make it first, and would else take it for unused.
func (p *Plan) keepMadeFolders() {
	steps := sync.OnceValue(func() []policy.Step {
		_, steps := p.command.Rules[0].Explain(&p.command.Call)
		return steps
	})
	for i, m := range p.Mounts {
		if m.Make != stage.Folder || m.Kind != stage.Bind || !m.Write {
			continue
		}
		makes := slices.ContainsFunc(steps(), func(s policy.Step) bool { return s.Kind == action.Exec && path.Base(s.Resource()) == "mkdir" })
		if makes && slices.ContainsFunc(steps(), func(s policy.Step) bool { return s.Kind == action.Write && s.Path == m.Path }) {
			p.Mounts[i].Make = stage.KeptFolder
		}
	}
}

// look returns the type of a file, and asks the disk once.
func (p *Plan) look(name string) (kind fs.FileMode, exists bool) {
	known, ok := p.kinds.Load(name)
	if !ok {
		if info, err := os.Lstat(name); err == nil {
			known = info.Mode().Type()
		}
		p.kinds.Store(name, known)
	}
	kind, exists = known.(fs.FileMode)
	return kind, exists
}

func (p *Plan) inWorkspace(name string) bool {
	return slices.ContainsFunc(p.outline.Workspaces, func(dir string) bool { return paths.Within(name, dir) })
}

func enters(patterns []paths.Pattern, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern paths.Pattern) bool { return pattern.Enters(dir) })
}
