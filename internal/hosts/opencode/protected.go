package opencode

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: []string{"~/.config/opencode/opencode.json*", "~/.config/opencode/config.json"},
	Switches: []string{"~/.config/opencode/plugins/clawguard.js", "~/.config/opencode/plugins/clawguard", "/etc/opencode", "/Library/Application Support/opencode"},
	// Its database holds accounts' tokens.
	Credentials: []string{"~/.local/share/opencode/*auth.json", "~/.local/share/opencode/opencode*.db*"},
	RunLater: []string{"~/.config/opencode", "~/.cache/opencode", "**/opencode.json", "**/opencode.jsonc",
		"**/.opencode/plugin", "**/.opencode/plugins", "**/.opencode/tool", "**/.opencode/tools", "**/.opencode/skill", "**/.opencode/skills",
		"**/.opencode/command", "**/.opencode/commands", "**/.opencode/agent", "**/.opencode/agents", "**/.opencode/mode", "**/.opencode/modes",
		"**/.opencode/tui.json*", "**/.opencode/package.json", "**/.opencode/node_modules"},
	Variables: []hosts.Variable{
		{Name: "XDG_CONFIG_HOME", Usual: ".config/opencode", Within: "/opencode"},
		{Name: "OPENCODE_CONFIG_DIR", Usual: ".config/opencode"},
		{Name: "OPENCODE_CONFIG", Usual: ".config/opencode/config.json"},
		{Name: "XDG_DATA_HOME", Usual: ".local/share/opencode", Within: "/opencode"},
		{Name: "XDG_CACHE_HOME", Usual: ".cache/opencode", Within: "/opencode"},
	},
	Programs: []string{"opencode", "opencode-ai"},
	Commands: []hosts.Command{
		{With: ` --pure[ =]`},
		{Exports: []string{pureVariable, "XDG_CONFIG_HOME", "HOME", "OPENCODE_TEST_HOME", "OPENCODE_TEST_MANAGED_CONFIG_DIR"}},
		// A message to a chat that exists would pass for its owner's.
		{With: hosts.OwnersWords + `| (-c|-s|--continue|--session|--attach)[ =]`},
		{Words: "uninstall|attach|db|import"},
		{Words: "plugin|plug", Writes: "~/.config/opencode/plugins"},
	},
}
