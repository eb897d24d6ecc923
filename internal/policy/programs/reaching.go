package programs

import (
	"slices"
	"strings"
)

// The commands that reach beyond a project. Each is a program and the start of its
// operands, with slashes between them. A * stands for any text in one of them.
const (
	// Elevate run something as another user.
	Elevate Set = "sudo doas su pkexec runuser run0"
	// Schedule have something run later, when no guard is watching.
	Schedule Set = `crontab at batch systemd-run schtasks update-rc.d systemctl/enable systemctl/link systemctl/edit loginctl/enable-linger
		launchctl/load launchctl/bootstrap launchctl/submit launchctl/enable brew/services/start pm2/startup`
	// WriteDevices change a disk beneath its files.
	WriteDevices Set = "mkfs mkfs.* mke2fs mkswap fdisk sfdisk gdisk sgdisk parted wipefs blkdiscard diskutil/erase* diskutil/partitionDisk"
	// PrintSecrets show a password or a token that the user has stored.
	PrintSecrets Set = `gh/auth/token gh/auth/git-credential glab/auth/git-credential glab/config/get/token git/credential git/credential-* docker-credential-*
		gcloud/auth/print-* gcloud/auth/application-default/print-* gcloud/secrets/versions/access az/account/get-access-token az/keyvault/secret/show
		aws/configure/get aws/configure/export-credentials aws/sts/get-*-token aws/sts/assume-role* aws/secretsmanager/get-secret-value aws/ecr/get-login-password
		kubectl/get/secret* kubectl/create/token heroku/auth:token fly/auth/token flyctl/auth/token npm/token npm/config/get/*_auth*
		security/find-*-password security/dump-keychain secret-tool/lookup secret-tool/search keyring/get pass gopass
		op/read op/item/get op/inject op/run bw/get bw/list vault/read vault/kv/get vault/print doppler/secrets doppler/run`
	// Publish change the world outside in a way that cannot be taken back.
	Publish Set = `npm/publish npm/unpublish npm/deprecate pnpm/publish yarn/publish yarn/npm/publish bun/publish deno/publish jsr/publish
		changeset/publish lerna/publish semantic-release vsce/publish twine/upload uv/publish poetry/publish flit/publish hatch/publish
		cargo/publish cargo/yank gem/push gem/yank mvn/deploy gradle/publish gradlew/publish dotnet/nuget/push docker/push docker/image/push podman/push
		goreleaser/release gh/release/create gh/release/upload gh/release/delete gh/repo/delete gh/repo/archive gh/repo/edit gh/repo/rename
		gh/repo/deploy-key/add gh/ssh-key/add gh/secret/set gh/secret/delete glab/release/create glab/repo/delete git/send-email
		terraform/apply terraform/destroy tofu/apply tofu/destroy pulumi/up pulumi/destroy cdk/deploy cdk/destroy sam/deploy serverless/deploy sls/deploy
		kubectl/apply kubectl/delete kubectl/replace kubectl/patch kubectl/scale kubectl/drain helm/install helm/upgrade helm/uninstall
		vercel/deploy vercel/promote netlify/deploy wrangler/deploy wrangler/publish wrangler/pages/deploy firebase/deploy fly/deploy flyctl/deploy
		railway/up convex/deploy supabase/db/push supabase/functions/deploy gcloud/*/deploy aws/cloudformation/deploy aws/s3/rm aws/s3/rb
		aws/*/delete-* aws/*/terminate-* ansible-playbook forge/create cast/send`
	// UseService talk to a service that their own settings choose, with the user's login.
	UseService Set = `aws gcloud gsutil bq az kubectl oc doctl heroku fly flyctl railway vercel netlify rclone s3cmd stripe ansible
		terraform/plan terraform/import tofu/plan mail mailx sendmail msmtp mutt swaks ngrok cloudflared`
	// Connect reach the host that their first operand names.
	Connect Set = `ssh sftp mosh autossh ssh-copy-id ssh-keyscan telnet ftp lftp tftp nc ncat netcat ping ping6 traceroute mtr whois
		nslookup host dig nmap lynx w3m links aria2c http https xh xhs httpie grpcurl websocat wscat`
	// ConnectByOption reach the host that an option or a URL names, and else one on this machine.
	ConnectByOption Set = "psql pg_dump pg_restore pg_isready mysql mysqldump mariadb redis-cli mongosh mongo socat openssl"
	// UseKeys take a private key with -i, and do not show it.
	UseKeys Set = "ssh sftp autossh ssh-copy-id"
	// UseForge act on repositories, and take other URLs for text.
	UseForge Set = "git gh glab"
)

// Installer is some commands that fetch packages of one kind.
type Installer struct {
	Commands Set
	// Runs says that only the first operand is a package, and that it is run.
	Runs bool
	// Lists are the files in which a project lists such packages. A * stands for any text.
	Lists Set
}

// NodePackages is the file in which a project lists its packages for Node.js.
const NodePackages = "package.json"

const (
	pythonLists Set = "pyproject.toml requirements*.txt requirements/*.txt setup.cfg setup.py Pipfile uv.lock poetry.lock tox.ini environment.yml"
	imageLists  Set = "Dockerfile* *compose*.y*ml docker/*compose*.y*ml"
	toolLists   Set = "Brewfile mise.toml .mise.toml .tool-versions"
)

// PythonInstaller is the commands that install packages for Python.
var PythonInstaller = Installer{Lists: pythonLists, Commands: `pip/install pip3/install uv/add uv/pip/install uv/tool/install poetry/add
	pipx/install pipenv/install pdm/add conda/install mamba/install micromamba/install`}

// PackageInstallers lists them all.
var PackageInstallers = []Installer{
	{Commands: "npm/install npm/i npm/in npm/add npm/install-test pnpm/add pnpm/install pnpm/i yarn/add yarn/global/add bun/add bun/install bun/i bun/a", Lists: NodePackages},
	{Commands: "npx pnpx bunx npm/exec npm/x npm/create npm/init pnpm/dlx pnpm/create yarn/dlx yarn/create bun/x bun/create", Runs: true, Lists: NodePackages},
	PythonInstaller,
	{Commands: "uvx uv/tool/run pipx/run", Runs: true, Lists: pythonLists},
	{Commands: "go/get go/install", Lists: "go.mod " + toolLists},
	{Commands: "go/run", Runs: true, Lists: "go.mod " + toolLists},
	{Commands: "cargo/add cargo/install cargo/binstall", Lists: "Cargo.toml " + toolLists},
	{Commands: "gem/install bundle/add", Lists: "Gemfile *.gemspec"},
	{Commands: "composer/require composer/global/require", Lists: "composer.json"},
	{Commands: "docker/run docker/create docker/pull podman/run podman/pull", Runs: true, Lists: imageLists},
	{Commands: `brew/install brew/reinstall brew/tap apt/install apt-get/install dnf/install yum/install apk/add snap/install mise/use mise/install
		gh/extension/install deno/install deno/add dotnet/tool/install dotnet/add/package`, Lists: toolLists},
}

// launch are the commands whose remaining operands are another command.
const launch Set = `npx pnpx bunx uvx npm/exec npm/x pnpm/exec pnpm/dlx yarn/exec yarn/dlx bun/x uv/run uv/tool/run poetry/run pipx/run pipenv/run
	pdm/run hatch/run conda/run bundle/exec mise/exec mise/x dotenv`

// reaching holds the options that must be known to find those programs' operands.
var reaching = []Program{
	{Names: "npx pnpx bunx", Operands: Subcommand, Exact: true, options: `-p|--package,-c|--call,-w|--workspace,--registry,--prefix= -y|--yes,--no|--no-install`},
	{Names: "npm/exec npm/x pnpm/dlx yarn/dlx", options: `--package,--call=`},
	{Names: "bun", Operands: Subcommand, Exact: true, options: `--cwd,--filter,--registry=`},
	{Names: "uv uvx pipx poetry", Operands: Subcommand, Exact: true, options: `-p|--python,--directory,--project,--group,--extra,--env-file,--package=
		-w|--with|--from|--spec,--with-requirements,-r|--requirement|--requirements,-c|--constraint,-e|--editable,--target=
		-i|--index|--index-url|--default-index,--extra-index-url=`},
	{Names: "conda mamba micromamba", Operands: Subcommand, Exact: true, options: `-n|--name,-c|--channel,-p|--prefix,-f|--file=`},
	{Names: "go/run go/install go/get", options: `-tags,-ldflags,-gcflags,-mod,-modfile,-exec=`},
	{Names: "cargo/add cargo/binstall", options: `-F|--features,-p|--package,--path,--version=`},
	{Names: "gem", Operands: Subcommand, Exact: true, options: `-v|--version=`},
	{Names: "glab", Operands: Subcommand, Exact: true, options: `-R|--repo,--hostname=`},
	{Names: "ssh sftp autossh ssh-copy-id mosh", Operands: Subcommand, Exact: true, options: `-i,-J,-o,-p,-P,-l,-F,-b,-c,-D,-E,-e,-L,-R,-m,-O,-S,-W,-w=`},
	{Names: "nc ncat netcat ping ping6 traceroute ssh-keyscan", Operands: Subcommand, Exact: true, options: `-w,-W,-p,-s,-i,-q,-c,-t,-e,-x,-X=`},
	{Names: "psql pg_dump pg_restore pg_isready mysql mysqldump mariadb redis-cli mongosh mongo", Operands: Subcommand, Exact: true, options: `-h|--host=`},
	{Names: "openssl", Operands: Subcommand, Exact: true, options: `-connect|--host=`},
}

// Provides reports whether a package for Node.js has a program of another name than its own.
func Provides(pkg, program string) bool {
	scope, _, scoped := strings.Cut(strings.TrimPrefix(pkg, "@"), "/")
	return scoped && scope == program && (strings.HasSuffix(pkg, "/cli") || strings.HasSuffix(pkg, "/test")) ||
		Set("typescript=tsc @biomejs/biome=biome @nestjs/cli=nest @angular/cli=ng @changesets/cli=changeset @tauri-apps/cli=tauri markdownlint-cli=markdownlint").Has(pkg+"="+program)
}

// LooksSecret reports whether a variable's name says that it holds a secret.
func LooksSecret(variable string) bool {
	words := strings.Split(strings.ToUpper(variable), "_")
	last := words[len(words)-1]
	if variable == "PWD" || variable == "OLDPWD" || Set("FILE PATH DIR SOCK NAME ID TYPE COUNT LIMIT").Has(last) {
		return false
	}
	return len(words) > 1 && Set("KEY PASS PWD AUTH PAT DSN COOKIE SEED WEBHOOK").Has(last) || Set("DATABASE_URL DATABASE_URI REDIS_URL MONGODB_URI POSTGRES_URL").Has(variable) ||
		slices.ContainsFunc(words, func(word string) bool {
			return Set("SECRET SECRETS PASSWD PASSPHRASE CREDENTIAL CREDENTIALS MNEMONIC WEBHOOK").Has(word) ||
				strings.HasSuffix(word, "TOKEN") || strings.HasSuffix(word, "PASSWORD") || strings.HasSuffix(word, "APIKEY")
		})
}
