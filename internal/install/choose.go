package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/discover"
	skills "github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// Adoptable returns what `adopt` takes when nothing is named. That leaves out the skills
// that ship with a host, those that the user is writing or publishes, and those from a registry.
func Adoptable(c *registry.Client, found *discover.Found) []*discover.Item {
	return slices.DeleteFunc(slices.Clone(found.Items), func(item *discover.Item) bool {
		was, recorded, _ := c.Conn.Snapshots.InstalledAt(item.Dir) // [Propose] reports a damaged record
		return item.Bundled || recorded && !snapshot.IsAdopted(was.Name) || !recorded && isPublishedFrom(c, item.Dir)
	})
}

// isPublishedFrom reports whether this home has published a skill from a real folder.
func isPublishedFrom(c *registry.Client, dir string) bool {
	published, err := c.Conn.Snapshots.AuthoredAt(dir)
	return published.Name != "" || err != nil // a damaged record is still one
}

// CheckPluginAround refuses a skill that is part of a revoked plugin, since no pin would let it run.
func CheckPluginAround(c *registry.Client, dir string) error {
	if !skills.IsInPlugin(filepath.Dir(dir)) {
		return nil
	}
	resolver := skills.NewResolver(skills.Config{Settings: c.Conn.Settings})
	if plugin := resolver.Load(dir).Plugin; plugin != nil && plugin.Revoked != "" {
		return snapshot.Refuse(snapshot.ErrRevoked, "%s: it is part of the plugin %s: %s", dir, plugin.ID, plugin.Revoked)
	} else if plugin != nil && wasRevoked(c, snapshot.Install{Name: plugin.Name, Hash: plugin.Hash}) {
		return snapshot.Refuse(snapshot.ErrRevoked, "%s: it is part of the plugin %s, which you have revoked; adopt another version of the whole plugin", dir, plugin.ID)
	}
	return nil
}

// Named returns the skills and plugins that a word means: those in the folder of that name, or else those with that id.
func Named(c *registry.Client, found *discover.Found, word string) ([]*discover.Item, error) {
	var items []*discover.Item
	info, err := os.Stat(word)
	for _, item := range found.Files {
		if file, _ := os.Stat(item.Dir); os.SameFile(info, file) { // false if either is missing
			return nil, CannotPin(item)
		}
	}
	if err == nil && info.IsDir() {
		items = found.Under(word)
	}
	switch {
	case items != nil:
		return items, nil
	case errors.Is(err, os.ErrNotExist) && snapshot.IsFolder(word):
		return nil, fmt.Errorf("there is no folder %s; `clawguard list` shows your skills", word)
	case snapshot.IsFolder(word):
		return nil, fmt.Errorf("%s is no folder that holds a SKILL.md or a plugin; `clawguard list` shows your skills", word)
	}
	for _, item := range found.Items {
		if filepath.Base(item.Dir) == word || IDOf(item) == word || item.Plugin != nil && IDOf(item.Plugin) == word {
			items = append(items, item)
		}
	}
	if items != nil {
		return items, nil
	}
	if i := slices.IndexFunc(found.Files, func(item *discover.Item) bool { return IDOf(item) == word }); i >= 0 {
		return nil, CannotPin(found.Files[i])
	}
	installs, err := c.Conn.Snapshots.Installed(word)
	for _, in := range snapshot.OnDisk(installs) { // in another project
		items = append(items, found.Under(in.Dir)...)
	}
	if err == nil && items == nil {
		err = fmt.Errorf("no skill or plugin here is called %.80q; `clawguard list` shows them, and a folder may be anywhere", word)
	}
	return items, err
}

// CannotPin says why a skill of one file is not adopted, and what would let it be.
func CannotPin(item *discover.Item) error {
	moved := filepath.Join(strings.TrimSuffix(item.Dir, filepath.Ext(item.Dir)), "SKILL.md")
	return fmt.Errorf("%s is a skill of one file, and only a folder can be pinned; move it to %s, then run `clawguard adopt`", item.Dir, moved)
}

// IDOf returns the id under which an item would be adopted.
func IDOf(item *discover.Item) string {
	if item.IsPlugin() {
		return snapshot.IDFor(item.Origin.Plugin)
	} else if read, err := manifest.Read(item.Dir, ""); err == nil {
		return snapshot.IDFor(read.ID)
	}
	return snapshot.IDFor(filepath.Base(item.Dir))
}
