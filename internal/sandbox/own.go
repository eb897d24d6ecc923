package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/policy/paths"
)

// sharedTemp are the temporary folders that every program on the machine uses.
var sharedTemp = []string{"/tmp", "/var/tmp", "/dev/shm"}

// ownFolders are a skill's own, and last from one command to the next. No rule applies
// inside temp and cache, and no other skill can use them.
type ownFolders struct {
	// all holds temp and notes for every skill of this user. It is outside the guard's
	// home, so that the agent can read a command's temporary files.
	all, temp string
	// notes has a link for each file or folder that the skill has made in a shared temporary folder.
	notes string
	// cache is in the guard's home, so that no cache of the user's is touched.
	cache string
	// shared are those of sharedTemp that exist, resolved.
	shared []string
}

// planOwnFolders names the skill's folders, and points the command's tools at them.
func (p *Plan) planOwnFolders() error {
	for _, dir := range sharedTemp {
		if dir = p.follow(dir); dir != "" {
			p.own.shared = append(p.own.shared, dir)
			p.show(dir, stage.Writable)
		}
	}
	temp := p.follow("/tmp")
	if temp == "" {
		return errors.New("the sandbox keeps temporary files in /tmp, which does not exist")
	}
	caches, err := paths.Resolve("/", p.command.Home.Path("caches"), false)
	if err != nil {
		return err
	}
	skills := []string{caches.Path}
	for _, skill := range p.outline.Skills {
		skills = append(skills, skill.ID+"\x00"+skill.Dir)
	}
	slices.Sort(skills)
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(skills, "\x00"))))
	o := &p.own
	o.all = path.Join(temp, fmt.Sprint("clawguard-", os.Geteuid()))
	o.temp, o.notes, o.cache = path.Join(o.all, name), path.Join(o.all, name+".made"), path.Join(caches.Path, name)
	for _, dir := range []string{o.temp, o.cache} { // prepare makes them
		p.mounts[dir] = stage.Mount{Kind: stage.Writable, Path: dir}
	}
	p.Temp, p.Cache = o.temp, o.cache
	p.ownVariables = append(p.toolVariables(), "HOME="+p.outline.Home, "PWD="+p.command.Dir, "TMPDIR="+o.temp)
	return nil
}

// prepare makes the folders, and in the cache the given links.
func (o *ownFolders) prepare(links map[string]string) error {
	if err := os.Mkdir(o.all, 0o700); err != nil && !os.IsExist(err) {
		return durable.Explain(err)
	} else if !isPrivateFolder(o.all) {
		return fmt.Errorf("%s is for the sandbox's temporary files, but is not a folder that only you can use; remove it, or have its owner do so", o.all)
	}
	for _, dir := range []string{o.temp, o.notes, o.cache} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return durable.Explain(err)
		}
	}
	cache, err := os.OpenRoot(o.cache) // the skill may have planted links in it
	if err != nil {
		return err
	}
	defer cache.Close()
	for name, target := range links {
		if _, err := cache.Lstat(name); err != nil && cache.MkdirAll(path.Dir(name), 0o700) == nil {
			_ = cache.Symlink(target, name) // without it a tool has only its defaults
		}
	}
	return nil
}

// holds reports whether a path is one of the skill's own folders, or inside one.
func (o *ownFolders) holds(name string) bool {
	return paths.Within(name, o.temp) || paths.Within(name, o.cache)
}

// top returns the file or folder, directly in a shared temporary folder, that is or holds a path.
func (o *ownFolders) top(name string) (top string, ok bool) {
	for _, dir := range o.shared {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			return dir + "/" + first, true
		}
	}
	return "", false
}

// mayUseShared reports whether a path in a shared temporary folder is new there, or is the skill's.
func (o *ownFolders) mayUseShared(name string, exists bool) bool {
	top, ok := o.top(name)
	if !ok {
		return false
	}
	identity := fileIdentity(top)
	if identity == "" {
		return !exists
	}
	noted, _ := os.Readlink(o.note(top)) // without a note it is not the skill's
	return noted == identity
}

// changed keeps the notes. One that cannot be written only leaves the file out of the skill's reach.
func (o *ownFolders) changed(name string, exists bool) {
	if top, _ := o.top(name); top != name {
		return
	}
	_ = os.Remove(o.note(name))
	if exists {
		_ = os.Symlink(fileIdentity(name), o.note(name))
	}
}

func (o *ownFolders) note(name string) string {
	return fmt.Sprintf("%s/%.16x", o.notes, sha256.Sum256([]byte(name)))
}
