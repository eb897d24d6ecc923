package claudecode

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// installedPlugins reads the records in ~/.claude/plugins. The cache is searched as well, so that
// a damaged record hides no plugin.
func installedPlugins(root string) (plugins []hosts.InstalledPlugin, unloaded []string) {
	if filepath.Base(root) != "plugins" {
		return nil, nil
	}
	records, _ := hosts.ReadRecord(filepath.Join(root, "installed_plugins.json"))["plugins"].(map[string]any)
	plugins = recordedPlugins(root, records)
	recorded := slices.Clone(plugins)
	for _, cached := range hosts.CachedPlugins(root) {
		// An update or a removal leaves the old version behind for some days.
		replaced := slices.ContainsFunc(recorded, func(p hosts.InstalledPlugin) bool { return filepath.Dir(p.Dir) == filepath.Dir(cached.Dir) })
		if replaced || hosts.Exists(filepath.Join(cached.Dir, ".orphaned_at")) {
			unloaded = append(unloaded, cached.Dir)
		} else {
			plugins = append(plugins, cached)
		}
	}

	markets, local := hosts.ReadRecord(filepath.Join(root, "known_marketplaces.json")), localMarketplaces(root)
	for i, plugin := range slices.Clone(plugins) {
		source, _ := hosts.Lookup(markets[plugin.Market], "source").(map[string]any)
		plugin.Upstream = cmp.Or(hosts.TextOf(source, "url"), hosts.TextOf(source, "path"))
		if repo := hosts.TextOf(source, "repo"); repo != "" {
			plugin.Upstream = "https://github.com/" + repo
		}
		plugins[i] = plugin
		if !slices.Contains(local, filepath.Clean(plugin.Upstream)) {
			continue
		}
		if plugin.Dir, plugin.Cached = folderIn(plugin.Upstream, plugin.Name), false; plugin.Dir != "" {
			plugins = append(plugins, plugin)
		}
	}
	// A marketplace also holds the plugins that are only on offer.
	return plugins, slices.Concat(unloaded, local, []string{filepath.Join(root, "marketplaces"), filepath.Join(root, "data")})
}

// recordedPlugins returns those that the records name, and whose folders exist.
func recordedPlugins(root string, records map[string]any) (plugins []hosts.InstalledPlugin) {
	for _, id := range slices.Sorted(maps.Keys(records)) {
		name, market, _ := strings.Cut(id, "@")
		installs, isList := records[id].([]any)
		if !isList { // as in the record's first version
			installs = []any{records[id]}
		}
		for _, install := range installs {
			if dir, _ := hosts.Lookup(install, "installPath").(string); filepath.IsAbs(dir) && hosts.Exists(dir) {
				dir = filepath.Clean(dir)
				plugins = append(plugins, hosts.InstalledPlugin{Dir: dir, Name: name, Market: market, Cached: filepath.Dir(dir) == filepath.Join(root, "cache", market, name)})
			}
		}
	}
	return plugins
}

// folderIn returns where a marketplace that is a folder keeps a plugin, or "".
func folderIn(market, name string) string {
	offered, _ := hosts.ReadRecord(filepath.Join(market, ".claude-plugin", "marketplace.json"))["plugins"].([]any)
	for _, plugin := range offered {
		if folder, _ := hosts.Lookup(plugin, "source").(string); hosts.Lookup(plugin, "name") == name && filepath.IsLocal(folder) {
			return filepath.Join(market, folder)
		}
	}
	return ""
}
