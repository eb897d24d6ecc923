package all

import "github.com/clawguard/clawguard/internal/hosts"

// unguarded are the agents that have no package yet. Their files are protected from
// the agents that are guarded. When one gets a package, its entry moves there.
var unguarded = []*hosts.Protected{
	// Hermes, Cline, Windsurf, Kiro, Goose, Amp and Droid.
	{RunLater: []string{"~/.hermes/config.yaml", "**/.clinerules/hooks", "~/Documents/Cline/Hooks", "**/.windsurf/hooks.json", "~/.codeium/windsurf/hooks.json",
		"**/.kiro/hooks", "**/.agents/plugins", "~/.config/amp/plugins", "**/.factory/hooks.json"}},
}
