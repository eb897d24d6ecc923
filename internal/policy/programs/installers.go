package programs

import "strings"

// Installer is some commands that fetch packages of one kind.
type Installer struct {
	// Install take packages as operands. Run take one, and then its arguments.
	Install, Run Set
	// Lists are the files in which a project lists such packages. A * stands for any text.
	Lists Set
	// Archives are the endings by which it takes an operand for a file.
	Archives Set
	// Bundled come with the installer, so no project lists them.
	Bundled Set
}

// NodePackages is the file in which a project lists its packages for Node.js.
const NodePackages = "package.json"

const toolLists Set = "Brewfile mise.toml .mise.toml .tool-versions"

// PackageInstallers lists them all. Their commands are written as those of [Publish] are.
var PackageInstallers = []Installer{
	{
		Install: `npm/i npm/in npm/ins* npm/isnt* npm/it npm/add pnpm/add pnpm/install pnpm/i yarn/add yarn/global/add yarn/workspace/*/add
			bun/add bun/install bun/i bun/a`,
		Run:   "npx pnpx bunx npm/exec npm/x npm/create npm/init pnpm/dlx pnpm/create yarn/dlx yarn/create bun/x bun/create",
		Lists: NodePackages, Archives: ".tgz .tar.gz", Bundled: "npm",
	},
	{
		Install: `pip/install pip3/install pip3.*/install uv/add uv/pip/install uv/tool/install poetry/add pipx/install pipenv/install pdm/add
			conda/install mamba/install micromamba/install`,
		Run: "uvx uv/tool/run pipx/run",
		Lists: `pyproject.toml requirements*.txt requirements/*.txt setup.cfg setup.py Pipfile uv.lock poetry.lock tox.ini environment.yml
			*/pyproject.toml */requirements*.txt`,
		Archives: ".whl .tar.gz", Bundled: "pip setuptools wheel",
	},
	{Install: "go/get go/install", Run: "go/run", Lists: "go.mod " + toolLists, Archives: ".go"},
	{Install: "cargo/add cargo/install cargo/binstall", Lists: "Cargo.toml Cargo.lock " + toolLists},
	{Install: "gem/install bundle/add", Lists: "Gemfile *.gemspec", Archives: ".gem", Bundled: "bundler"},
	{Install: "composer/require composer/global/require", Lists: "composer.json"},
	{
		Run:   "docker/run docker/create docker/pull docker/container/run docker/image/pull podman/run podman/pull",
		Lists: "Dockerfile* *compose*.y*ml docker/*compose*.y*ml",
	},
	{
		Install: `brew/install brew/reinstall brew/tap apt/install apt-get/install dnf/install yum/install apk/add snap/install mise/use mise/install
			gh/extension/install deno/install deno/add dotnet/tool/install dotnet/add/package`,
		Lists: toolLists,
	},
}

// renamedPrograms pairs packages for Node.js with their programs of another name.
const renamedPrograms Set = `typescript=tsc @biomejs/biome=biome @nestjs/cli=nest @angular/cli=ng @changesets/cli=changeset
	@tauri-apps/cli=tauri markdownlint-cli=markdownlint`

// Provides reports whether a package for Node.js has a program of another name than its own.
func Provides(pkg, program string) bool {
	scope, name, _ := strings.Cut(pkg, "/")
	return scope == "@"+program && (name == "cli" || name == "test") || renamedPrograms.Has(pkg+"="+program)
}
