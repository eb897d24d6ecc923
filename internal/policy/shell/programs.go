package shell

// operandKind says what a program's operands are.
type operandKind uint8

const (
	named      operandKind = iota // files that it only names, or plain text
	inputs                        // files that it reads
	outputs                       // files that it writes
	removed                       // files that it deletes
	folders                       // folders that it makes
	inOut                         // a file to read, then one to write
	scripted                      // a script, then files to read
	searched                      // a pattern, then files and folders to search
	compared                      // files or folders to compare
	compressed                    // files that it replaces, unless it writes to standard output
	copied
	moved
	linked
	synced
	keyValues // dd
	tarred
	zipped
	unzipped
	findExpression
	fdPattern
	urls
	variableNames
	wrapped
	shellScript
	gitCommand
	subcommand
)

// The effects that any program's options can have:
//
//	read, write   the value is a file that is read or written
//	mention       the value may be a path
//	list          the value is a file that names more operands
//	run           the value is a command that it runs
//	deep          folders are acted on with all that is in them
//	pattern       the value takes the place of the first operand
//	pattern-file  so does the text of this file
//	counts        it prints no line of what it reads
//	edit          the files that it reads are written too
//	into          the value is the folder that it writes in
//	pair          the option has two values; with pair-read, the second is read
const (
	digitOptions = ` -0,-1,-2,-3,-4,-5,-6,-7,-8,-9 `
	copyOptions  = `-t|--target-directory=into -T|--no-target-directory:exactly -S|--suffix= -b|--backup
		-f|--force,-i|--interactive,-v|--verbose `
)

var filePrograms = []program{
	{names: "ls dir stat basename dirname realpath readlink which whereis df test [ echo printf true false pwd sleep seq expr"},
	{names: "tr", filter: true, options: `-c|-C|--complement,-d|--delete,-s|--squeeze-repeats,-t|--truncate-set1`},
	{names: "du", options: `--files0-from,-X|--exclude-from=read`},
	{names: "printenv", operands: variableNames},
	{names: "cat rev", operands: inputs, filter: true, options: `-A|--show-all,-b,-e,-E|--show-ends,-n|--number,-s|--squeeze-blank,-t,-T,-u,-v`},
	{names: "zcat bzcat xzcat", operands: inputs},
	{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum md5 sum", operands: inputs, implied: "counts", filter: true},
	{names: "shasum cksum", operands: inputs, implied: "counts", filter: true, options: `-a|--algorithm,-l|--length=`},
	{names: "head", operands: inputs, filter: true, options: `-n|--lines,-c|--bytes= -q|--quiet,-v|--verbose,-z` + digitOptions},
	{names: "tail", operands: inputs, filter: true, options: `-n|--lines,-c|--bytes,-s|--sleep-interval,--pid,--max-unchanged-stats=
		-q|--quiet,-v|--verbose,-z,-r,-f|--follow` + digitOptions},
	{names: "tac", operands: inputs, filter: true, options: `-s|--separator= -b|--before,-r|--regex`},
	{names: "less more", operands: inputs, options: `-o|--log-file,-O|--LOG-FILE=write -k,-T=read -p|--pattern,-P,-b,-h,-j,-t,-x,-y,-z=`},
	{names: "wc", operands: inputs, implied: "counts", filter: true, options: `--files0-from=list -c|--bytes,-m|--chars,-l|--lines,-w|--words,-L`},
	{names: "nl", operands: inputs, filter: true, options: `-b,-d,-f,-h,-i,-l,-n,-s,-v,-w=`},
	{names: "od", operands: inputs, filter: true, options: `-a,-b,-c,-d,-o,-x,-v -A,-j,-N,-S,-t= -w?`},
	{names: "hexdump", operands: inputs, filter: true, options: `-b,-c,-C,-d,-o,-x,-v -e,-n,-s= -f=read`},
	{names: "strings", operands: inputs, options: `-n|--bytes,-t,-e=`},
	{names: "file", operands: inputs, implied: "counts", options: `-f|--files-from=list -m|--magic-file=read -e,-F,-P= --mime`},
	{names: "fold fmt", operands: inputs, filter: true, options: `-s,-b,-u -w|--width=`},
	{names: "expand unexpand", operands: inputs, filter: true, options: `-t|--tabs=`},
	{names: "column", operands: inputs, filter: true, options: `-s|--separator,-o|--output-separator,-c,-N|--table-columns= -t|--table,-x`},
	{names: "paste", operands: inputs, filter: true, options: `-s|--serial -d|--delimiters=`},
	{names: "join", operands: inputs, filter: true, options: `-a,-e,-j,-o,-t,-v,-1,-2=`},
	{names: "comm", operands: inputs, filter: true, options: `-1,-2,-3 --output-delimiter=`},
	{names: "cmp", operands: inputs, implied: "counts", options: `--bytes,--ignore-initial,-n,-i=`},
	{names: "cut", operands: inputs, filter: true, options: `-s|--only-delimited,--complement,-z
		-b|--bytes,-c|--characters,-d|--delimiter,-f|--fields,--output-delimiter=`},
	{names: "base64 base32", operands: inputs, filter: true, options: `-d|-D|--decode -w|--wrap,-b= -o|--output=write --input=read`},
	{names: "iconv", operands: inputs, options: `-f|--from-code,-t|--to-code= -o|--output=write`},
	{names: "sort", operands: inputs, filter: true, options: `-o|--output=write -T|--temporary-directory=write --files0-from=list
		--random-source=read --compress-program=run -k|--key,-t|--field-separator,-S|--buffer-size,--parallel,--sort,--batch-size=
		-b|--ignore-leading-blanks,-d|--dictionary-order,-f|--ignore-case,-g|--general-numeric-sort,-h|--human-numeric-sort,-i,-M|--month-sort
		-n|--numeric-sort,-R|--random-sort,-r|--reverse,-V|--version-sort,-c|--check,-C,-m|--merge,-s|--stable,-u|--unique,-z|--zero-terminated`},
	{names: "diff", operands: compared, filter: true, options: `-r|--recursive:deep --from-file,--to-file,-X|--exclude-from=read
		-x|--exclude=exclude-any -I|--ignore-matching-lines,-L|--label,-U,-C,-W|--width,-F,-S,-D=
		-u|--unified,-c,-a,-b,-B,-i,-p,-w,-s,--color -q|--brief:quiet -N|--new-file,-y|--side-by-side:everything`},
	{names: "uniq", operands: inOut, filter: true, options: `-c|--count,-d|--repeated,-D,-u|--unique,-i|--ignore-case,-z
		-f|--skip-fields,-s|--skip-chars,-w|--check-chars=`},
	{names: "xxd", operands: inOut, options: `-c,-cols,-g,-groupsize,-l,-len,-n,-name,-o,-s,-seek,-R= -ps,-plain,-revert,-include`},

	{names: "sed gsed", operands: scripted, implied: "sed", filter: true, options: `-n|--quiet|--silent,-E|-r|--regexp-extended,-u|--unbuffered,-z|--null-data
		-e|--expression=pattern -f|--file=pattern-file -i|-I|--in-place?edit -l|--line-length=number`},
	{names: "awk gawk mawk nawk", operands: scripted, implied: "assignments", filter: true, options: `-e|--source=pattern -f|--file,-E|--exec=pattern-file
		-F|--field-separator= -v|--assign=mention -i|--include=extension`},
	{names: "jq gojq", operands: scripted, implied: "jq", exact: true, filter: true, options: `-f|--from-file:from-file --arg,--argjson=pair --slurpfile,--rawfile,--argfile=pair-read
		--indent,-L= --args,--jsonargs:text -r|--raw-output,-j|--join-output,-c|--compact-output,-n|--null-input,-e|--exit-status,-s|--slurp
		-R|--raw-input,-S|--sort-keys,-a|--ascii-output,-C|--color-output,-M|--monochrome-output,--tab,--stream,--seq,--unbuffered,--raw-output0`},

	{names: "tee", operands: outputs, filter: true, options: `-a|--append,-i|--ignore-interrupts`},
	{names: "touch", operands: outputs, options: `-d|--date,-t,-r|--reference,--time=`},
	{names: "truncate", operands: outputs, options: `-s|--size,-r|--reference=`},
	{names: "shred", operands: outputs, options: `-n|--iterations,-s|--size= --random-source=read`},
	{names: "mkfifo", operands: outputs, options: `-m|--mode=`},
	{names: "chmod", operands: outputs, skip: 1, options: `-R|--recursive:deep --reference=pattern -r,-w,-x,-X,-s,-t?pattern`},
	{names: "chown chgrp", operands: outputs, skip: 1, options: `-R|--recursive:deep --reference=pattern --from=`},
	{names: "mkdir", operands: folders, options: `-m|--mode= -p|--parents`},
	{names: "rm", operands: removed, options: `-r|-R|--recursive:deep -f|--force,-d|--dir,-v|--verbose,-i,-I --interactive?`},
	{names: "rmdir unlink", operands: removed},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz", operands: compressed, options: `-c|--stdout|--to-stdout,-t|--test,-l|--list:listing
		-r|--recursive:deep -S|--suffix,-T|--threads=`},
	{names: "cp", operands: copied, options: copyOptions + `-r|-R|--recursive,-a|--archive:deep -s|--symbolic-link,-l|--link:link
		--parents:parents --no-preserve,--sparse= -p|--preserve,-n|--no-clobber,-u|--update,-L|--dereference,-P|--no-dereference`},
	{names: "install", operands: copied, options: copyOptions + `-d|--directory:folders -m|--mode,-o|--owner,-g|--group= --strip --strip-program=run`},
	{names: "mv", operands: moved, implied: "deep", options: copyOptions},
	{names: "ln link", operands: linked, options: copyOptions + `-s|--symbolic:symbolic -r|--relative:relative -n|--no-dereference:no-follow`},
	{names: "rsync", operands: synced, exact: true, options: `-r|--recursive,-a|--archive:deep -e|--rsh=run --files-from=list -R|--relative:parents
		--remove-source-files:edit --exclude-from,--include-from,--password-file,--read-batch=read
		--log-file,--write-batch,--only-write-batch,--backup-dir,-T|--temp-dir,--partial-dir=write
		--exclude=exclude-any --include,-f|--filter=everything --port,--chmod,--chown,--bwlimit,--timeout,--max-size,--min-size,--suffix,--rsync-path,-B,-M=
		-n|--dry-run,-v|--verbose,-z|--compress,-u|--update,-L|--copy-links,-p|--perms,--delete,--del|--delete-during`},
	{names: "scp", operands: synced, options: `-r:deep -S=run -i,-F,-o=mention -P,-c,-l,-J=`},
	{names: "dd", operands: keyValues},
	{names: "tar gtar bsdtar", operands: tarred, options: `-c|--create,-r|--append,-u|--update,-A|--concatenate,--delete:create
		-x|--extract|--get:extract -O|--to-stdout:listing -t|--list,-P|--absolute-names,-p|--preserve-permissions|--same-permissions -h|--dereference:follow
		-z|--gzip,-j|--bzip2,-J|--xz,-v|--verbose -f|--file=archive -C|--directory=into -T|--files-from=list
		-X|--exclude-from=read -g|--listed-incremental,--index-file=write --remove-files:edit --add-file=read --checkpoint?
		-I|--use-compress-program,--to-command,-F|--info-script,--new-volume-script,--rsh-command=run --checkpoint-action=action
		--exclude=exclude --strip-components,--transform,--owner,--group,--mode,--mtime,--sort,-H|--format,-b,-K,-L,-N,-V=`},
	{names: "zip", operands: zipped, options: `-r|--recurse-paths,-R|--recurse-patterns:deep -m|--move:edit -@:stdin-list -O|--out|--output-file=write
		-TT|--unzip-command=run -b=write -P,-n,-t,-Z,-s=`},
	{names: "unzip", operands: unzipped, options: `-d=into -l,-t,-p,-c,-v,-z,-Z:listing -P=`},
	{names: "find gfind", operands: findExpression},
	{names: "fd fdfind", operands: fdPattern, exact: true, options: `-H|--hidden:hidden -I|--no-ignore,--no-ignore-vcs:no-ignore -u|--unrestricted:unrestricted
		-L|--follow:follow -g|--glob,-F|--fixed-strings,-p|--full-path,-0|--print0,-a|--absolute-path,-i|--ignore-case,-s|--case-sensitive
		--search-path,--base-directory=root --ignore-file=read
		-e|--extension=extension -E|--exclude=exclude-any -t|--type,-d|--max-depth,--min-depth,-c|--color,-j|--threads,-S|--size,-o|--owner=
		--changed-within,--changed-before,--max-results=`},
}

// subcommandPrograms holds the options that may come before a subcommand.
var subcommandPrograms = []program{
	{names: "git", operands: gitCommand, exact: true, options: `-C=chdir -c=config --config-env=config-env --exec-path?exec-path
		--git-dir,--work-tree=mention --namespace,--super-prefix,--attr-source,--shallow-file= -p|--paginate,-P|--no-pager,--bare
		--no-replace-objects,--no-lazy-fetch,--no-optional-locks,--no-advice,--literal-pathspecs,--no-literal-pathspecs
		--glob-pathspecs,--noglob-pathspecs,--icase-pathspecs,-v|--version,-h|--help,--html-path,--man-path,--info-path`},
	{names: "npm", operands: subcommand, exact: true, options: `-C|--prefix,-w|--workspace,--registry,--loglevel,--userconfig,--globalconfig=
		--cache,--tag,--otp,--access,--scope,--omit,--include,--location,--script-shell= -g|--global,-s|--silent,-q|--quiet,-d,--verbose
		--json,-y|--yes,-D|--save-dev,-E|--save-exact,-S|--save,-f|--force,--dry-run,--workspaces|-ws,--if-present,--ignore-scripts,--offline,--no-audit,--no-fund,-v|--version,-h|--help`},
	{names: "pnpm", operands: subcommand, exact: true, options: `-C|--dir,-F|--filter,--filter-prod,--registry,--loglevel,--reporter,--store-dir=
		--workspace-concurrency= -r|--recursive,-w|--workspace-root,-D|--save-dev,-g|--global,-s|--silent,--parallel,--stream,--if-present,-v|--version,-h|--help`},
	{names: "yarn", operands: subcommand, exact: true, options: `--cwd,--registry,--cache-folder,--modules-folder,--mutex,--network-timeout=
		--proxy,--https-proxy,--otp= -s|--silent,--verbose,--json,--offline,--frozen-lockfile,--non-interactive,--ignore-scripts,-v|--version,-h|--help`},
	{names: "docker podman", operands: subcommand, exact: true, options: `-H|--host,-c|--context,--config,-l|--log-level,--tlscacert,--tlscert,--tlskey=
		-D|--debug,--tls,--tlsverify,-v|--version,-h|--help`},
	{names: "kubectl oc", operands: subcommand, exact: true, options: `-n|--namespace,--context,--cluster,--user,--kubeconfig,-s|--server,--token=
		--as,--as-group,--as-uid,--cache-dir,--certificate-authority,--client-certificate,--client-key,--request-timeout,-v|--v=
		--tls-server-name,--username,--password,--profile,--profile-output,-o|--output,-l|--selector=
		--insecure-skip-tls-verify,--match-server-version,--warnings-as-errors,--disable-compression,-A|--all-namespaces,-h|--help`},
	{names: "helm", operands: subcommand, exact: true, options: `-n|--namespace,--kube-context,--kubeconfig= --debug,-h|--help`},
	{names: "gh", operands: subcommand, exact: true, options: `-R|--repo,--hostname= --version,-h|--help`},
	{names: "cargo", operands: subcommand, exact: true, options: `-C,-Z,--config,--color,--explain= -v|--verbose,-q|--quiet,--locked,--offline
		--frozen,--list,-V|--version,-h|--help`},
	{names: "go", operands: subcommand, exact: true, options: `-C|--C=`},
	{names: "pip pip3", operands: subcommand, options: `--python,--log,--proxy,--retries,--timeout,--exists-action,--trusted-host,--cert=
		--client-cert,--cache-dir,--use-feature,--use-deprecated,--keyring-provider= -v|--verbose,-q|--quiet,--isolated,--debug
		--require-virtualenv,--no-input,--no-cache-dir,--no-color,--disable-pip-version-check,-V|--version,-h|--help`},
	{names: "aws", operands: subcommand, options: `--profile,--region,--output,--endpoint-url,--query,--color,--ca-bundle=
		--debug,--no-paginate,--no-cli-pager,--no-sign-request,--no-verify-ssl,--version`},
}
