package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/team"
)

// class is one row of the built-in protections.
type class struct {
	// rule names it in a denial, and what finishes "that is …".
	rule, what string
	// liftable says that an exception in operator policy lifts it.
	liftable bool
	// touched are paths that may be neither read nor written, and written those
	// that may be read.
	touched, written []string
	// alone says that its paths are files: a folder of that name is not protected.
	alone bool
	// fromSkills says that it does not bind a call with no skill in force, or only a trusted one.
	fromSkills bool
	// read and write are the kinds of reach that the owner is asked about. Without them, nobody can lift it.
	read, write reach.Kind
}

var (
	guardClass = &class{rule: "protect-guard", what: "part of the guard itself",
		touched: []string{"~/.clawguard", team.ManagedFolder, "/proc/*/environ", "/proc/*/task/*/environ", "/proc/*/mem", "/proc/*/task/*/mem"},
		written: []string{"**/bin/clawguard", "**/bin/clawguard-hook"},
	}

	settingsClass = &class{rule: guardClass.rule, what: "an agent's settings, which can turn the guard off", read: reach.ReadSettings, write: reach.WriteSettings,
		touched: all.Gather(func(h *hosts.Protected) []string { return h.Settings }),
		written: all.Gather(func(h *hosts.Protected) []string { return h.Switches }),
	}

	credentialClass = &class{rule: "protect-credentials", what: "where credentials are kept", liftable: true, read: reach.Credentials, write: reach.WriteCredentials,
		touched: append([]string{
			"~/.ssh", "~/.gnupg", "~/.password-store", "~/.local/share/keyrings", "~/Library/Keychains",
			"~/.netrc", "~/.git-credentials", "~/.config/git/credentials", "~/.pgpass", "~/.my.cnf", "/etc/shadow", "/etc/gshadow", "/etc/ssh/*_key",
			// Clouds.
			"~/.aws", "~/.azure", "~/.config/gcloud", "~/.kube", "~/.oci", "~/.config/doctl", "~/.config/rclone", "~/.s3cfg", "~/.boto",
			"~/.terraform.d/credentials.tfrc.json", "~/.terraformrc", "~/.vault-token", "/run/secrets",
			// Package registries and forges.
			"~/.npmrc", "~/.yarnrc.yml", "~/.pypirc", "~/.cargo/credentials", "~/.cargo/credentials.toml", "~/.gem/credentials",
			"~/.m2/settings.xml", "~/.gradle/gradle.properties", "~/.composer/auth.json", "~/.config/composer/auth.json",
			"~/.docker/config.json", "~/.config/containers/auth.json", "~/.config/gh", "~/.config/glab-cli", "~/.cache/huggingface/token",
			// What a sandbox has set aside, which may have been any of these.
			"**/_*.refused",
			// Wallets.
			"~/.ethereum", "~/Library/Ethereum", "~/.foundry/keystores", "~/.config/solana", "~/.bitcoin", "~/.electrum", "~/.sui/sui_config",
		}, all.Gather(func(h *hosts.Protected) []string { return h.Credentials })...),
	}

	dotenvClass = &class{rule: "protect-dotenv", what: "a dotenv file, which holds secrets", liftable: true, alone: true, read: reach.ReadDotenv, write: reach.WriteDotenv,
		touched: []string{".env", ".env.*"},
	}

	startupClass = &class{rule: "protect-startup", what: "a file that runs code later", liftable: true, write: reach.Startup,
		written: append([]string{
			"~/.profile", "~/.bashrc", "~/.bashrc.d", "~/.bash_profile", "~/.bash_login", "~/.bash_logout", "~/.bash_aliases",
			"~/.zshrc", "~/.zshenv", "~/.zprofile", "~/.zlogin", "~/.zlogout", "~/.kshrc", "~/.cshrc", "~/.tcshrc", "~/.config/fish",
			"/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/zsh", "/etc/environment", "/etc/ld.so.preload", "/etc/cron*/**", "/var/spool/cron",
			"~/.config/systemd", "~/.config/autostart", "~/Library/LaunchAgents",
			"~/.gitconfig", "~/.config/git/config", "**/.git/config", "**/.git/config.worktree", "**/.git/commondir", "**/.git/hooks",
			"**/.git/modules/**/config", "**/.git/modules/**/hooks", "**/.git/worktrees/*/config.worktree", "**/.git/worktrees/*/commondir",
			"**/.git/worktrees/*/config", "**/.git/worktrees/*/hooks", "**/.git/worktrees/*/modules/**/config", "**/.git/worktrees/*/modules/**/hooks",
		}, all.Gather(func(h *hosts.Protected) []string { return h.RunLater })...),
	}

	// People edit these as part of a project, so they are protected only from skills and from confined code.
	// The folders that git's core.hooksPath names are added to them.
	toolingClass = &class{rule: startupClass.rule, what: startupClass.what, liftable: true, write: reach.Startup, fromSkills: true,
		written: []string{"**/.husky", ".envrc", "**/.vscode/tasks.json"},
	}

	// A file called .git says where a repository's configuration and hooks are.
	gitLinkClass = &class{rule: startupClass.rule, what: startupClass.what, liftable: true, alone: true, write: reach.Startup, written: []string{".git"}}

	addressClass = &class{rule: "protect-addresses", what: "a loopback, private or metadata address", liftable: true}

	pathClasses = []*class{guardClass, credentialClass, settingsClass, dotenvClass, startupClass, gitLinkClass, toolingClass}
)

// Alias is a further place where a host keeps what is usually in the user's home.
// It adds to the usual place, and never replaces it.
type Alias struct {
	// Usual is relative to the home, such as ".claude". Path is absolute, or starts with "~/".
	Usual, Path string
}

// AliasesInEnvironment returns those that the hosts' own variables set. Every
// policy protects them.
func AliasesInEnvironment() (aliases []Alias) {
	for _, variable := range all.Gather(func(h *hosts.Protected) []hosts.Variable { return h.Variables }) {
		value := strings.TrimSpace(os.Getenv(variable.Name))
		if value == "" {
			continue
		}
		if absolute, err := filepath.Abs(value); err == nil && value[0] != '~' {
			value = absolute
		}
		aliases = append(aliases, Alias{variable.Usual, filepath.ToSlash(filepath.Join(value, variable.Within))})
	}
	return aliases
}

// Locate splits a pattern, such as "~/.claude/skills", into the alias's own path
// and what follows it, if the pattern starts in the usual place.
func (a Alias) Locate(pattern, home string) (path, rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(pattern, "**/"), "~/"), a.Usual)
	if !ok || rest != "" && rest[0] != '/' && rest != ".*" {
		return "", "", false
	}
	path = paths.ExpandHome(a.Path, home)
	return path, rest, filepath.IsAbs(path)
}

// withAliases returns the patterns, and each as the aliases would have it.
func withAliases(patterns []string, aliases []Alias, home string) []string {
	both := slices.Clip(patterns)
	for _, alias := range aliases {
		for _, pattern := range patterns {
			if path, rest, ok := alias.Locate(pattern, home); ok {
				both = append(both, paths.Escape(path)+rest)
			}
		}
	}
	return both
}

// secretVariables hold the guard's secrets.
var secretVariables = []string{
	"ZG_PRIVATE_KEY", "CLAWGUARD_AUDIT_KEY", "CLAWGUARD_PASSPHRASE", "CLAWGUARD_TOKEN", "CLAWGUARD_CONSOLE_TOKEN", "CLAWGUARD_REDIS_URL",
	"ZG_COMPUTE_API_KEY", "CLAWGUARD_MODEL_KEY", "CLAWGUARD_HUB_TOKEN", "CLAWGUARD_HUB_KEY", "CLAWGUARD_HUB_CHAIN", "CLAWGUARD_HUB_REDIS",
}

// harmlessCommands are the clawguard commands that change nothing of the guard.
var harmlessCommands = []string{
	"check", "replay", "lint", "inspect", "list", "diff", "verify", "doctor", "key show", "demo", "help", "version", "--version", "completion",
	"audit list", "audit verify", "audit prove", "audit export",
	"session list", "session refresh", "suggest",
	"policy test", "policy lint", "policy import", "policy schema", "policy show",
}
