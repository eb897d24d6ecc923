package programs

import (
	"iter"
	"strings"
)

// The facts. Each is the set of the programs that it is true of.
const (
	// Downloaders fetch a URL, and may save it.
	Downloaders Set = "curl wget"
	// Launchers start a program that one of their arguments names.
	Launchers Set = "npx pnpx bunx npm pnpm yarn bun node"
	// TypeKeys can type into another program's terminal or window.
	TypeKeys Set = "tmux screen zellij kitty kitten wezterm xdotool ydotool dotool wtype osascript cliclick"
	// Installers put packages into a project.
	Installers Set = "npm npx pnpm yarn bun pip pip3 uv poetry"
	// KeepLines print some of their input's lines as they are, so a list of files stays one.
	KeepLines Set = "sort uniq head tail"
	// TakeWords turn their input into arguments or variables.
	TakeWords Set = "xargs gxargs parallel read mapfile readarray"
	// PrintArguments can print any text that their arguments hold.
	PrintArguments Set = "echo printf yes sed awk gawk jq dirname realpath readlink"
	// SetUpShell print the commands that put a version manager's tools in PATH, for eval.
	SetUpShell Set = `pyenv/init pyenv/virtualenv-init rbenv/init nodenv/init goenv/init jenv/init plenv/init fnm/env mise/activate mise/env
		mise/hook-env brew/shellenv conda/shell.*/hook mamba/shell/hook micromamba/shell/hook opam/env direnv/hook direnv/export`
	// UseProject read a project's files without naming them.
	UseProject Set = "bun bundle cargo composer deno docker dotnet eslint gh git glab go gradle make mvn npm npx pnpm poetry pytest ruff terraform tsc uv yarn"
	// RunAnything are the programs and subcommands that run whatever they are told to.
	RunAnything Set = `awk builtin bunx command docker env eval exec find gtimeout make nice nohup npm npx parallel pipx pnpm podman ssh su sudo
		timeout uv uvx watch xargs yarn docker/run docker/exec docker/compose podman/run uv/run poetry/run conda/run
		go/run cargo/run npm/run npm/exec npm/install pnpm/dlx pnpm/exec pip/install pip3/install kubectl/exec`

	// TakeScript take a script, and then its arguments.
	TakeScript = NotedWithScript + " tsx bun deno Rscript"
	// TakeSubcommand may have a subcommand as their first argument.
	TakeSubcommand = subcommandFirst + " bunx claude docker-compose firebase fly gem pipx vercel"
	// NotedWithScript and NotedWithSubcommand have a first argument that is safe to record.
	// Any other argument may be private.
	NotedWithScript     Set = "python python3 node ruby perl php bash sh zsh"
	NotedWithSubcommand     = subcommandFirst + " just clawguard"
	subcommandFirst     Set = `apt apt-get aws az brew bun bundle cargo composer conda deno docker dotnet gcloud gh git glab go gradle
		helm kubectl make mvn npm npx pip pip3 pnpm podman poetry systemctl terraform uv uvx yarn`

	// Common are the names that mark a document's text as a command where nothing else does.
	Common = TakeSubcommand + ` awk base64 bash cat cd chmod chown cp curl dd eval export ffmpeg find grep jq kill ln ls mkdir mv nc
		node pytest python python3 rg rm rsync ruby scp sed sh source ssh sudo tail tar tee touch tsx unzip wget xargs zsh`
)

// Set is names with white space between them.
type Set string

// All returns the names in order.
func (s Set) All() iter.Seq[string] { return strings.FieldsSeq(string(s)) }

// Has reports whether the set has exactly that name.
func (s Set) Has(name string) bool {
	if name == "" || !strings.Contains(string(s), name) { // as for most names
		return false
	}
	for listed := range s.All() {
		if listed == name {
			return true
		}
	}
	return false
}
