package opencode

import (
	"cmp"
	"embed"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
)

// pureVariable makes OpenCode load no plugin.
const pureVariable = "OPENCODE_PURE"

var (
	//go:embed plugin
	pluginFiles embed.FS
	//go:embed loader.js
	loader string
)

var setup = hosts.Setup{
	Plugin: &hosts.Plugin{
		Files: pluginFiles, Loader: loader, Folder: userFolder, Skips: isPure,
		System: &hosts.Plugin{
			Files: pluginFiles, Loader: loader, Skips: isPure,
			Folder:     func(hosts.Options) string { return systemPath("clawguard") },
			ConfigFile: func(hosts.Options) string { return systemPath("opencode.json") },
			Enable:     func(c hosts.Config, folder string) error { c.Add("plugin", folder+".js"); return nil },
			Disable:    func(c hosts.Config, folder string) { c.Drop("plugin", folder+".js") },
			Gap: hosts.Gap{
				What: "a user can still start OpenCode with --pure, or point OPENCODE_TEST_MANAGED_CONFIG_DIR at another folder",
				Fix:  "start OpenCode through a wrapper that refuses both",
			},
		},
	},
	Programs: []string{"opencode"}, Folders: []string{".config/opencode"},
	ShellTool: "bash", FreeTool: "todowrite",
	Gap: hosts.Gap{
		What: "with --pure or " + pureVariable + " no plugin loads; the inline shell of your own commands passes no hook; " +
			"another plugin can change a call after it is judged, or speak as you",
		Fix: "start OpenCode without those, and keep only commands and plugins that you trust",
	},
}

func userFolder(o hosts.Options) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(o.UserHome, ".config")), "opencode", "plugins", "clawguard")
}

func systemPath(name string) string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/opencode/" + name
	}
	return "/etc/opencode/" + name
}

func isPure(string) error {
	if slices.Contains([]string{"1", "true", "yes", "on", "y"}, strings.ToLower(os.Getenv(pureVariable))) {
		return errors.New(pureVariable + " is set, so OpenCode loads no plugin; unset it and run this again")
	}
	return nil
}
