package codex

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings:    []string{"**/.codex/hooks.json", "**/.codex/config.toml"},
	InGit:       []string{".codex/config.toml", ".codex/hooks.json"},
	Switches:    []string{"~/.codex/*.config.toml", "/etc/codex"},
	Credentials: []string{"~/.codex/auth.json", "~/.codex/.credentials.json", "~/.codex/secrets", "~/.codex/shell_snapshots"},
	RunLater:    []string{"**/.agents/skills", "**/.codex/skills", "**/.codex/rules", "**/.codex/agents", "**/.codex/hooks", "~/.codex/plugins"},
	Variables:   []hosts.Variable{{Name: "CODEX_HOME", Usual: ".codex"}},
	Programs:    []string{"codex"},
	Commands: []hosts.Command{
		{Words: "features disable", With: `hooks|\x00`},
		{With: ` --disable[ =](\w*hooks|\x00)| (-c|--config)[ =]?(\S*hooks\b|features ?=[^}]*hooks)| --ignore-user-config `},
		{With: hosts.OwnersWords},
		{Words: "plugin add|install", Writes: "~/.codex/plugins"},
	},
}
