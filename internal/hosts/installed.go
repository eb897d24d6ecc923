package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// InstalledPlugin is somebody's plugin that a host's own installer has put in a folder.
type InstalledPlugin struct {
	Dir, Name string
	// Market is the name of its marketplace, if it has one.
	Market string
	// Upstream is the URL or folder from which the host says that it, or its marketplace, came.
	Upstream string
	// Cached says that each of its versions gets a new folder.
	Cached bool
}

// CachedPlugins returns those in a root's cache/MARKET/PLUGIN/VERSION.
func CachedPlugins(root string) (plugins []InstalledPlugin) {
	if filepath.Base(root) != "plugins" {
		return nil
	}
	folders, _ := fs.Glob(os.DirFS(root), "cache/*/*/*") // the pattern is sound
	for _, folder := range folders {
		dir, parts := filepath.Join(root, folder), strings.Split(folder, "/")
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			plugins = append(plugins, InstalledPlugin{Dir: dir, Market: parts[1], Name: parts[2], Cached: true})
		}
	}
	return plugins
}
