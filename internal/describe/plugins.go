package describe

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/set"
)

// Plugins returns the folders of the plugins that the host has installed, or has been told to load.
func (s *Site) Plugins() (dirs []string) {
	for _, root := range s.roots() {
		if s.isPlugin(root) {
			dirs = set.Add(dirs, root)
		}
		if s.Host.InstalledPlugins != nil {
			installed, _ := s.Host.InstalledPlugins(root)
			for _, plugin := range installed {
				dirs = set.Add(dirs, plugin.Dir)
			}
			continue
		}
		entries, _ := os.ReadDir(root) // most roots do not exist
		for _, entry := range entries {
			if dir := filepath.Join(root, entry.Name()); s.isPlugin(dir) {
				dirs = set.Add(dirs, dir)
			}
		}
	}
	return dirs
}

// withoutReplaced drops each skill of a plugin's old version, which an update leaves
// behind for some days, if the version that the host has installed has one of that name too.
func (s *Site) withoutReplaced(places []string) []string {
	if len(places) < 2 || s.Host.InstalledPlugins == nil {
		return places
	}
	for _, root := range s.roots() {
		installed, unloaded := s.Host.InstalledPlugins(root)
		for _, old := range unloaded {
			replaced := hosts.CachedName(old) != "" && slices.ContainsFunc(installed, func(now hosts.InstalledPlugin) bool {
				return filepath.Dir(now.Dir) == filepath.Dir(old) && slices.ContainsFunc(places, within(now.Dir))
			})
			if replaced && !slices.ContainsFunc(installed, func(now hosts.InstalledPlugin) bool { return now.Dir == old }) {
				places = slices.DeleteFunc(places, within(old))
			}
		}
	}
	return places
}

func within(dir string) func(string) bool {
	return func(place string) bool { return paths.Within(place, dir) }
}
