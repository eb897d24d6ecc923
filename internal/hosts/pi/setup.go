package pi

import (
	"cmp"
	"embed"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// folderVariable moves Pi's folder.
const folderVariable = "PI_CODING_AGENT_DIR"

//go:embed plugin
var pluginFiles embed.FS

var setup = hosts.Setup{
	Plugin:    &hosts.Plugin{Files: pluginFiles, Folder: folder, Skips: excluded},
	Folders:   []string{".pi/agent"}, // other programs are called pi too
	ShellTool: "bash", FreeTool: "tool_search",
	Gap: hosts.Gap{
		What: "with --no-extensions, or another --agent-dir, the extension does not load; another extension can change a call after it is judged",
		Fix:  "start Pi without those, and keep only extensions that you trust",
	},
}

func folder(o hosts.Options) string {
	return filepath.Join(paths.ExpandHome(cmp.Or(os.Getenv(folderVariable), "~/.pi/agent"), o.UserHome), "extensions", "clawguard")
}

// excluded names an entry of the user's or the project's settings that keeps Pi from loading the extension.
func excluded(folder string) error {
	users := filepath.Join(folder, "..", "..", "settings.json")
	for _, file := range []string{users, filepath.Join(".pi", "settings.json")} {
		entries, _ := hosts.Texts("extensions", hosts.ReadRecord(file)["extensions"]) // Pi could not read them either
		for _, entry := range entries {
			named := strings.Contains(entry, "extensions/clawguard") && (entry[0] == '-' || entry[0] == '!')
			if pattern, negated := strings.CutPrefix(entry, "!"); named || negated && file == users && covers(pattern) {
				return hosts.TurnsOff("the entry "+entry+" under extensions", file)
			}
		}
	}
	return nil
}

// covers reports whether a pattern matches the extension's file, by its name or by its path from Pi's folder.
func covers(pattern string) bool {
	for _, form := range []string{"*", "*/*", "*/*/*"} { // what ** may stand for
		for _, name := range []string{"index.js", "extensions/clawguard/index.js"} {
			if matched, _ := path.Match(strings.ReplaceAll(pattern, "**", form), name); matched {
				return true
			}
		}
	}
	return false
}
