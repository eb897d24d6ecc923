package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
)

// A plugin is pinned whole. A skill or a command in it may run only while all of it is as it was adopted, and unrevoked.

// pluginMarks returns the paths of the files by which any host knows a plugin.
func pluginMarks() (marks []string) {
	for _, host := range all.Hosts {
		marks = set.Add(marks, host.PluginMarks...)
	}
	return marks
}

// pluginNames returns those that a folder may go by as a plugin, or nil if nothing says that it is one.
func pluginNames(dir string) (names []string) {
	names = append(names, hosts.CachedName(dir))
	for _, mark := range pluginMarks() {
		if file := filepath.Join(dir, mark); hosts.Exists(file) {
			own := hosts.ReadRecord(file)
			names = set.Add(names, hosts.TextOf(own, "name"), hosts.TextOf(own, "id"), filepath.Base(dir))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// IsInPlugin reports whether a folder is a plugin's, or lies in one.
func IsInPlugin(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if len(pluginNames(dir)) > 0 {
			return true
		}
	}
	return false
}

// PluginAt returns the plugin in a folder if that is adopted, or the team has curated or revoked it, and else nil.
func (r *Resolver) PluginAt(dir string) (*Loaded, error) {
	plugin, err := r.adoptedPluginAt(dir)
	if !r.hasTeam() {
		return plugin, err
	}
	if plugin == nil {
		names := pluginNames(dir)
		resolved, unread := RealPath(dir)
		if len(names) == 0 || unread != nil {
			return nil, cmp.Or(err, unread)
		}
		plugin = &Loaded{ID: snapshot.IDFor(names[0]), Dir: resolved}
	}
	if err = r.withTeam(plugin, err); err != nil || plugin.Name == "" && plugin.Revoked == "" {
		return nil, err
	}
	return plugin, nil
}

// adoptedPluginAt returns the adopted plugin that a folder is held to, or nil. As a skill is, it is known by its
// record or by its files. Failing those, a new version's folder is held to the last version that was adopted.
func (r *Resolver) adoptedPluginAt(dir string) (*Loaded, error) {
	install, _, err := r.snapshots.PinnedAt(dir)
	if err != nil {
		return nil, err
	}
	names := pluginNames(dir)
	if len(names) == 0 && !snapshot.IsAdopted(install.Name) {
		return nil, nil
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	pin := snapshot.Ref{Name: install.Name, Hash: install.Hash}
	if !r.MayBeInstalled(dir) {
		known, err := r.recognise(dir, names, true)
		if err != nil {
			return nil, err
		}
		pin = cmp.Or(known, pin)
	}
	if !snapshot.IsAdopted(pin.Name) {
		return nil, nil
	} else if m, err := r.snapshots.Manifest(pin.Hash); err == nil && !snapshot.IsPlugin(m) {
		return nil, nil
	}
	return &Loaded{ID: pin.SkillID(), Dir: dir, Name: pin.Name, Hash: pin.Hash}, nil
}

// pluginAround returns the plugin, as from [Resolver.PluginAt], that holds a skill or a command, or nil.
// It looks as the path is written too, since a link may have taken the skill's place.
func (r *Resolver) pluginAround(path string) (*Loaded, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	resolved, _ := filepath.EvalSymlinks(path)
	for _, path := range set.Add(nil, path, cmp.Or(resolved, path)) {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if !r.snapshots.HasRecord(dir) && len(pluginNames(dir)) == 0 {
				continue
			}
			if plugin, err := r.PluginAt(dir); plugin != nil || err != nil {
				return plugin, err
			}
		}
	}
	return nil, nil
}

// PluginState is what the home last knew of a plugin from [Resolver.PluginAt]. It asks nobody, and never waits.
func (r *Resolver) PluginState(plugin *Loaded) (changes []manifest.Change, revoked bool, err error) {
	if last, _ := r.snapshots.Read(plugin.pin()); plugin.Revoked != "" || last.Refusal != nil && errors.Is(last.Refusal, snapshot.ErrRevoked) {
		return nil, true, nil
	}
	m, err := r.snapshots.Manifest(plugin.Hash)
	if err == nil {
		changes, err = r.snapshots.PluginChanges(plugin.Name, m, plugin.Dir)
	}
	return changes, false, err
}

// inPlugin completes a skill that is part of a plugin. Its own refusal comes first, unless that is only a change.
func (r *Resolver) inPlugin(ctx context.Context, own Resolved, plugin *Loaded) Resolved {
	if plugin == nil || own.Err != nil && own.Changed == nil {
		return own
	}
	whole := r.resolvePlugin(ctx, plugin)
	switch {
	case whole.Changed != nil:
		own.Err, own.Changed, own.Changes = whole.Err, plugin, whole.Changes
	case whole.Err != nil:
		own.Err, own.Changed, own.Changes = fmt.Errorf("%s is part of the plugin %s: %w", own.ID, plugin.ID, whole.Err), nil, nil
	default:
		own.Plugin, own.PluginGrants = plugin, whole.Declaration
		if own.IsCommand() { // it has no pin but the plugin's
			own.Published, own.Editable, own.Badges = true, false, whole.Badges
			own.Declaration = cmp.Or(own.Declaration, onlyProject)
		}
		own.Curated = own.Curated || whole.Curated && own.Published
	}
	return own
}

var onlyProject = &manifest.Declaration{AllowedTools: []string{manifest.Project}}

// IsCommand reports whether it is a command's file, and no folder.
func (r *Resolved) IsCommand() bool {
	return r.Name == "" && strings.EqualFold(filepath.Ext(r.Dir), ".md")
}

// CheckPluginsOnce is for a resolver that answers one event or makes one list, in which several skills may be of one plugin.
func (r *Resolver) CheckPluginsOnce() { r.checkedPlugins = &sync.Map{} }

func (r *Resolver) resolvePlugin(ctx context.Context, plugin *Loaded) Resolved {
	if r.checkedPlugins == nil {
		return r.resolveOwn(ctx, plugin)
	}
	check, _ := r.checkedPlugins.LoadOrStore(plugin.pin().String()+plugin.Dir, sync.OnceValue(func() Resolved { return r.resolveOwn(ctx, plugin) }))
	return check.(func() Resolved)()
}

// PinnedBy finishes "it has changed since…", for an adopted or a curated skill's full name.
func PinnedBy(name string) string {
	if team.IsSkill(name) {
		return "your team curated it"
	}
	return "you adopted it"
}

// checkPlugin returns how a plugin's folder has changed and, if it has, the refusal.
func (r *Resolver) checkPlugin(name string, m *manifest.Manifest, dir string) ([]manifest.Change, error) {
	changes, err := r.snapshots.PluginChanges(name, m, dir)
	if len(changes) > 0 {
		err = snapshot.Refuse(snapshot.ErrTampered, "the plugin %s has changed since %s: %.200q is %s; `clawguard adopt %s` shows the difference, and accepts it if you agree",
			m.SkillID, PinnedBy(name), changes[0].Path, changes[0].Kind, policy.Quote(dir))
	}
	return changes, err
}
