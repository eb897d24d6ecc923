package sandbox

import (
	"os"
	"path"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/scratch"
)

// planScratch shows the temporary folders and each skill's own, and points the command's tools at the first skill's.
func (p *Plan) planScratch() {
	for _, dir := range scratch.Shared {
		if dir = p.follow(dir); dir != "" {
			p.show(dir, stage.Writable)
		}
	}
	for _, skill := range p.outline.Skills {
		folders := scratch.Of(string(p.command.Home), skill.ID, skill.Dir)
		p.scratch, p.Own = append(p.scratch, folders), append(p.Own, folders.Temp, folders.Cache)
	}
	for _, dir := range p.Own { // makeScratch makes them
		p.mounts[dir] = stage.Mount{Kind: stage.Writable, Path: dir}
	}
	p.ownVariables = append(p.toolVariables(), "HOME="+p.outline.Home, "PWD="+p.command.Dir, "TMPDIR="+p.scratch[0].Temp)
}

// makeScratch makes the skills' folders, and the links by which tools find the user's settings.
func (p *Plan) makeScratch() error {
	for _, folders := range p.scratch {
		if err := folders.Make(); err != nil {
			return err
		}
	}
	cache, err := os.OpenRoot(p.scratch[0].Cache) // the skill may have planted links in it
	if err != nil {
		return err
	}
	defer cache.Close()
	for name, target := range p.configLinks {
		if _, err := cache.Lstat(name); err != nil && cache.MkdirAll(path.Dir(name), 0o700) == nil {
			_ = cache.Symlink(target, name) // without it a tool has only its defaults
		}
	}
	return nil
}

// inScratch reports whether a path is one of the skills' own folders, or inside one. No rule applies there.
func (p *Plan) inScratch(name string) bool {
	return slices.ContainsFunc(p.Own, func(dir string) bool { return paths.Within(name, dir) })
}

// mayUseShared reports whether a path in a shared temporary folder is new there, or is a skill's.
func (p *Plan) mayUseShared(name string, exists bool) bool {
	return !exists && scratch.IsFree(name) || slices.ContainsFunc(p.scratch, func(f scratch.Folders) bool { return f.Made(name) })
}
