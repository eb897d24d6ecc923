package gemini

import "github.com/clawguard/clawguard/internal/hosts"

var protected = hosts.Protected{
	Settings: []string{"**/.gemini/settings.json"},
	InGit:    []string{".gemini/settings.json"},
	Switches: []string{"~/.gemini/trustedFolders.json", "~/.gemini/trusted_hooks.json", "/etc/gemini-cli", "/Library/Application Support/GeminiCli"},
	Credentials: []string{"~/.gemini/oauth_creds.json", "~/.gemini/gemini-credentials.json", "~/.gemini/mcp-oauth-tokens.json",
		"~/.gemini/a2a-oauth-tokens.json", "~/.gemini/integrity.key"},
	RunLater: []string{"**/.gemini/skills", "**/.gemini/extensions", "**/.gemini/commands", "**/.gemini/agents", "**/.gemini/hooks", "**/.gemini/policies"},
	Variables: []hosts.Variable{
		{Name: "GEMINI_CLI_HOME", Usual: ".gemini", Within: "/.gemini"},
		{Name: "GEMINI_CLI_HOME", Usual: ".agents", Within: "/.agents"},
		{Name: "GEMINI_CLI_SYSTEM_SETTINGS_PATH", Usual: ".gemini/settings.json"},
		{Name: "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", Usual: ".gemini/settings.json"},
		{Name: "GEMINI_CLI_TRUSTED_FOLDERS_PATH", Usual: ".gemini/trustedFolders.json"},
	},
	Programs: []string{"gemini", "gemini-cli"},
	Commands: []hosts.Command{
		{Words: "hooks|hook disable|disable-all|migrate"},
		{With: hosts.OwnersWords},
		{Words: "extensions|extension install|link", Writes: "~/.gemini/extensions"},
	},
}
