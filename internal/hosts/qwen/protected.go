package qwen

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings:    []string{"**/.qwen/settings.json"},
	InGit:       []string{".qwen/settings.json"},
	Switches:    []string{"~/.qwen/trustedFolders.json", "/etc/qwen-code", "/Library/Application Support/QwenCode"},
	Credentials: []string{"~/.qwen/oauth_creds.json", "~/.qwen/mcp-oauth-tokens*.json", "~/.qwen/ide", "~/.qwen/channels"},
	RunLater: []string{"**/.qwen/skills", "**/.qwen/extensions", "**/.qwen/commands", "**/.qwen/agents", "**/.qwen/hooks", "**/.qwen/workflows",
		"~/.qwen/bin", "~/.qwen/tmp/*/scheduled_tasks.json"},
	Variables: []hosts.Variable{
		{Name: "QWEN_HOME", Usual: ".qwen"},
		{Name: "QWEN_RUNTIME_DIR", Usual: ".qwen/tmp", Within: "/tmp"},
		{Name: "QWEN_RUNTIME_DIR", Usual: ".qwen/projects", Within: "/projects"},
		{Name: "QWEN_CODE_SYSTEM_SETTINGS_PATH", Usual: ".qwen/settings.json"},
		{Name: "QWEN_CODE_SYSTEM_DEFAULTS_PATH", Usual: ".qwen/settings.json"},
		{Name: "QWEN_CODE_TRUSTED_FOLDERS_PATH", Usual: ".qwen/trustedFolders.json"},
	},
	Programs: []string{"qwen", "qwen-code"},
	Commands: []hosts.Command{
		{With: ` --(bare|safe-?mode)[ =]`},
		{Exports: []string{"QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE", "QWEN_HOME", "HOME", "QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"}},
		{With: hosts.OwnersWords},
		{Words: "extensions install|link", Writes: "~/.qwen/extensions"},
	},
}
