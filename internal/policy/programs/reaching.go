package programs

// The commands that reach beyond a project. Each is a program and the start of its
// operands, with slashes between them. A * stands for any text in one of them.
const (
	// Elevate run something as another user.
	Elevate Set = "sudo doas su pkexec runuser run0"
	// Schedule have something run later, when no guard is watching.
	Schedule Set = `crontab at batch systemd-run schtasks update-rc.d systemctl/enable systemctl/link systemctl/edit loginctl/enable-linger
		launchctl/load launchctl/bootstrap launchctl/submit launchctl/enable brew/services/start pm2/startup git/maintenance/start`
	// WriteDevices change a disk beneath its files.
	WriteDevices Set = "mkfs mkfs.* mke2fs mkswap fdisk sfdisk gdisk sgdisk parted wipefs blkdiscard diskutil/erase* diskutil/partitionDisk"
	// PrintSecrets show a password or a token that the user has stored.
	PrintSecrets Set = `gh/auth/token gh/auth/git-credential glab/auth/git-credential gh/config/get/*token glab/config/get/token git/credential git/credential-* docker-credential-*
		gcloud/auth/print-* gcloud/auth/application-default/print-* gcloud/secrets/versions/access az/account/get-access-token az/keyvault/secret/show
		aws/configure/get aws/configure/export-credentials aws/sts/get-*-token aws/sts/assume-role* aws/secretsmanager/get-secret-value aws/ecr/get-login-password
		kubectl/get/secret* kubectl/create/token heroku/auth:token fly/auth/token flyctl/auth/token npm/token npm/config/get/*_auth*
		security/find-*-password security/dump-keychain secret-tool/lookup secret-tool/search keyring/get pass gopass
		op/read op/item/get op/inject op/run bw/get bw/list vault/read vault/kv/get vault/print doppler/secrets doppler/run`
	// Publish change the world outside in a way that cannot be taken back.
	Publish Set = `npm/pub* npm/unpublish npm/deprecate pnpm/publish yarn/publish yarn/npm/publish bun/publish deno/publish jsr/publish
		changeset/publish lerna/publish semantic-release vsce/publish twine/upload uv/publish poetry/publish flit/publish hatch/publish
		cargo/publish cargo/yank gem/push gem/yank mvn/deploy mvn/*/deploy gradle/publish gradlew/publish dotnet/nuget/push
		docker/push docker/image/push docker/compose/push podman/push
		npm/run/deploy npm/run-script/deploy pnpm/run/deploy yarn/deploy yarn/run/deploy bun/run/deploy make/deploy make/publish
		gh/repo/create gh/repo/fork glab/repo/create glab/repo/fork
		goreleaser/release gh/release/create gh/release/upload gh/release/delete gh/repo/delete gh/repo/archive gh/repo/edit gh/repo/rename
		gh/repo/deploy-key/add gh/ssh-key/add gh/secret/set gh/secret/delete glab/release/create glab/repo/delete git/send-email
		terraform/apply terraform/destroy tofu/apply tofu/destroy pulumi/up pulumi/destroy cdk/deploy cdk/destroy sam/deploy serverless/deploy sls/deploy
		kubectl/apply kubectl/delete kubectl/replace kubectl/patch kubectl/scale kubectl/drain helm/install helm/upgrade helm/uninstall
		vercel/deploy vercel/promote netlify/deploy wrangler/deploy wrangler/publish wrangler/pages/deploy firebase/deploy fly/deploy flyctl/deploy
		railway/up convex/deploy supabase/db/push supabase/functions/deploy gcloud/*/deploy aws/cloudformation/deploy aws/s3/rm aws/s3/rb
		aws/*/delete-* aws/*/terminate-* ansible-playbook forge/create cast/send`
	// UseService talk to a service that their own settings choose, with the user's login.
	UseService Set = `aws gcloud gsutil bq az kubectl oc doctl heroku fly flyctl railway vercel netlify rclone s3cmd stripe ansible
		terraform/plan terraform/import tofu/plan mail mailx sendmail msmtp mutt swaks ngrok cloudflared gh/gist glab/snippet`
	// Connect reach the host that their first operand names.
	Connect Set = `ssh sftp mosh autossh ssh-copy-id ssh-keyscan telnet ftp lftp tftp nc ncat netcat ping ping6 traceroute mtr whois
		lynx w3m links aria2c http https xh xhs httpie grpcurl websocat wscat`
	// LookUpNames reach each name that they are given, or its name server.
	LookUpNames Set = "nslookup host dig nmap"
	// ConnectByOption reach the host that an option or a URL names, and else one on this machine.
	ConnectByOption Set = "psql pg_dump pg_restore pg_isready mysql mysqldump mariadb redis-cli mongosh mongo socat openssl"
	// UseKeys take a private key with -i, and do not show it.
	UseKeys Set = "ssh sftp autossh ssh-copy-id"
	// UseForge act on repositories, and take other URLs for text.
	UseForge Set = "git gh glab"
	// ReachBySubcommand are the programs of whose subcommands some are reach and most are not.
	ReachBySubcommand = UseForge + " npm pnpm yarn pip pip3 uv cargo docker"
	// Decoders turn text that cannot be read into text that can be run.
	Decoders Set = "base64 base32 basenc xxd openssl rev gunzip zcat uudecode"
	// takePlusOptions have options that start with a plus.
	takePlusOptions Set = "cargo dig"
)

// launch are the commands whose remaining operands are another command.
const launch Set = `npx pnpx bunx uvx npm/exec npm/x pnpm/exec pnpm/dlx yarn/exec yarn/dlx bun/x uv/run uv/tool/run poetry/run pipx/run pipenv/run
	pdm/run hatch/run conda/run bundle/exec mise/exec mise/x dotenv corepack sshpass`

// reaching holds the options that must be known to find those programs' operands.
var reaching = []Program{
	{Names: "npx pnpx bunx", Operands: Subcommand, Exact: true, options: `-p|--package,-c|--call,-w|--workspace,--registry,--prefix= -y|--yes,--no|--no-install`},
	{Names: "npm/exec npm/x pnpm/dlx yarn/dlx", options: `-p|--package,-c|--call=`},
	{Names: "sshpass", Operands: Subcommand, Exact: true, options: `-p,-f,-d,-P=`},
	{Names: "bun", Operands: Subcommand, Exact: true, options: `--cwd,--filter,--registry=`},
	{Names: "uv uvx pipx poetry", Operands: Subcommand, Exact: true, options: `-p|--python,--directory,--project,--group,--extra,--env-file,--package,--python-version=
		-w|--with,--from|--spec,--with-requirements,-r|--requirement|--requirements,-c|--constraint,-e|--editable,--target=
		-i|--index|--index-url|--default-index,--extra-index-url=`},
	{Names: "conda mamba micromamba", Operands: Subcommand, Exact: true, options: `-n|--name,-c|--channel,-p|--prefix,-f|--file=`},
	{Names: "go/run go/install go/get", options: `-tags,-ldflags,-gcflags,-mod,-modfile,-exec=`},
	{Names: "cargo/add cargo/binstall", options: `-p|--package,--rename=` + cargoSources},
	{Names: "gem", Operands: Subcommand, Exact: true, options: `-v|--version=`},
	{Names: "glab", Operands: Subcommand, Exact: true, options: `-R|--repo,--hostname,-X|--method=`},
	{Names: "ssh autossh ssh-copy-id mosh", Operands: Subcommand, Exact: true, options: `-i,-J,-o,-p,-P,-l,-F,-b,-c,-D,-E,-e,-L,-R,-m,-O,-S,-W,-w=`},
	{Names: "sftp", Operands: Subcommand, Exact: true, options: `-i,-J,-o,-P,-l,-F,-b,-B,-c,-D,-R,-s,-S,-X=`},
	{Names: "ssh-keyscan", Operands: Subcommand, Exact: true, options: `-p,-t,-T=`},
	{Names: "nc ncat netcat", Operands: Subcommand, Exact: true, options: `-w,-W,-p,-s,-i,-q,-c,-e,-x,-X=`},
	{Names: "ping ping6", Operands: Subcommand, Exact: true, options: `-c,-i,-I,-p,-s,-t,-w,-W=`},
	{Names: "traceroute", Operands: Subcommand, Exact: true, options: `-f,-i,-m,-p,-q,-s,-t,-w=`},
	{Names: "http https xh xhs", Operands: Subcommand, Exact: true, options: `-a|--auth,-A|--auth-type,-o|--output,-p|--print,--session,--timeout=`},
	{Names: "grpcurl", Operands: Subcommand, Exact: true, options: `-d,-H,-proto,-import-path,-cacert,-max-time=`},
	{Names: "psql pg_dump pg_restore pg_isready mysql mysqldump mariadb redis-cli mongosh mongo", Operands: Subcommand, Exact: true, options: `-h|--host=`},
	{Names: "openssl", Operands: Subcommand, Exact: true, options: `-connect|--host=`},
}
