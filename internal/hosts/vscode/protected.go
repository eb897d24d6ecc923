package vscode

import "github.com/clawguard/clawguard/internal/hosts"

// What VS Code shares with Copilot CLI, such as the folders of hooks and skills, is protected as that host's.
var protected = hosts.Protected{
	Settings: []string{"~/.copilot/hooks/clawguard-vscode.json"},
	Switches: []string{"**/.vscode/settings.json", "*.code-workspace", "~/.vscode-server/data/Machine/settings.json",
		"~/.config/Code*/User/**/settings.json", "~/Library/Application Support/Code*/User/**/settings.json"},
	// Any extension may have a setting that names a program, so these are the ones that are known not to.
	Preferences: []hosts.Preferences{{File: ".vscode/settings.json", Keys: `^(editor|diffEditor|explorer|search|python\.analysis|(type|java)script\.(format|preferences|suggest))\.` +
		`|^files\.(associations|autoSave|eol|exclude|insertFinalNewline|trimFinalNewlines|trimTrailingWhitespace|watcherExclude)$` +
		`|^(workbench\.(colorCustomizations|colorTheme|iconTheme)|cSpell\.(words|ignoreWords)|eslint\.validate|python\.testing\.(pytest|unittest)Enabled)$`}},
	Credentials: []string{"~/.config/Code*/User/globalStorage/state.vscdb*", "~/Library/Application Support/Code*/User/globalStorage/state.vscdb*"},
	RunLater: []string{"**/.vscode/mcp.json", "~/.vscode*/extensions",
		"~/.config/Code*/User/mcp.json", "~/Library/Application Support/Code*/User/mcp.json"},
	Programs: []string{"code", "code-insiders"},
	Commands: []hosts.Command{
		{With: hosts.OwnersWords},
		{With: ` --(install-extension|add-mcp)[ =]`, Writes: "~/.vscode/extensions"},
	},
}
