package programs

// The effects that any program's options can have:
//
//	read, write   the value is a file that is read or written
//	mention       the value may be a path
//	key           the value is a private key that it logs in with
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

var filePrograms = []Program{
	{Names: "ls dir stat basename dirname realpath readlink which whereis df test [ echo printf true false pwd sleep seq expr"},
	{Names: "tr", Filter: true, options: `-c|-C|--complement,-d|--delete,-s|--squeeze-repeats,-t|--truncate-set1`},
	{Names: "tree", options: `-o=write -L,-P,-I=`},
	{Names: "du", options: `--files0-from,-X|--exclude-from=read`},
	{Names: "printenv", Operands: VariableNames},
	{Names: "cat rev", Operands: Inputs, Filter: true, prints: "n", options: `-A|--show-all,-b,-e,-E|--show-ends,-n|--number,-s|--squeeze-blank,-t,-T,-u,-v`},
	{Names: "zcat bzcat xzcat", Operands: Inputs},
	{Names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum md5 sum", Operands: Inputs, Implied: "counts", Filter: true},
	{Names: "shasum cksum", Operands: Inputs, Implied: "counts", Filter: true, options: `-a|--algorithm,-l|--length=`},
	{Names: "head", Operands: Inputs, Filter: true, prints: "nc", options: `-n|--lines,-c|--bytes= -q|--quiet,-v|--verbose,-z` + digitOptions},
	{Names: "tail", Operands: Inputs, Filter: true, prints: "nc", options: `-n|--lines,-c|--bytes,-s|--sleep-interval,--pid,--max-unchanged-stats=
		-q|--quiet,-v|--verbose,-z,-r,-f|--follow` + digitOptions},
	{Names: "tac", Operands: Inputs, Filter: true, options: `-s|--separator= -b|--before,-r|--regex`},
	{Names: "less more", Operands: Inputs, options: `-o|--log-file,-O|--LOG-FILE=write -k,-T=read -p|--pattern,-P,-b,-h,-j,-t,-x,-y,-z=`},
	{Names: "wc", Operands: Inputs, Implied: "counts", Filter: true, options: `--files0-from=list -c|--bytes,-m|--chars,-l|--lines,-w|--words,-L`},
	{Names: "nl", Operands: Inputs, Filter: true, prints: "ba", options: `-b,-d,-f,-h,-i,-l,-n,-s,-v,-w=`},
	{Names: "od", Operands: Inputs, Filter: true, options: `-a,-b,-c,-d,-o,-x,-v -A,-j,-N,-S,-t= -w?`},
	{Names: "hexdump", Operands: Inputs, Filter: true, options: `-b,-c,-C,-d,-o,-x,-v -e,-n,-s= -f=read`},
	{Names: "strings", Operands: Inputs, options: `-n|--bytes,-t,-e=`},
	{Names: "file", Operands: Inputs, Implied: "counts", options: `-f|--files-from=list -m|--magic-file=read -e,-F,-P= --mime`},
	{Names: "fold fmt", Operands: Inputs, Filter: true, options: `-s,-b,-u -w|--width=`},
	{Names: "expand unexpand", Operands: Inputs, Filter: true, options: `-t|--tabs=`},
	{Names: "column", Operands: Inputs, Filter: true, options: `-s|--separator,-o|--output-separator,-c,-N|--table-columns= -t|--table,-x`},
	{Names: "paste", Operands: Inputs, Filter: true, options: `-s|--serial -d|--delimiters=`},
	{Names: "join", Operands: Inputs, Filter: true, options: `-a,-e,-j,-o,-t,-v,-1,-2=`},
	{Names: "comm", Operands: Inputs, Filter: true, options: `-1,-2,-3 --output-delimiter=`},
	{Names: "cmp", Operands: Inputs, Implied: "counts", options: `--bytes,--ignore-initial,-n,-i=`},
	{Names: "cut", Operands: Inputs, Filter: true, options: `-s|--only-delimited,--complement,-z
		-b|--bytes,-c|--characters,-d|--delimiter,-f|--fields,--output-delimiter=`},
	{Names: "base64 base32", Operands: Inputs, Filter: true, options: `-d|-D|--decode -w|--wrap,-b= -o|--output=write --input=read`},
	{Names: "iconv", Operands: Inputs, options: `-f|--from-code,-t|--to-code= -o|--output=write`},
	{Names: "sort", Operands: Inputs, Filter: true, options: `-o|--output=write -T|--temporary-directory=write --files0-from=list
		--random-source=read --compress-program=run -k|--key,-t|--field-separator,-S|--buffer-size,--parallel,--sort,--batch-size=
		-b|--ignore-leading-blanks,-d|--dictionary-order,-f|--ignore-case,-g|--general-numeric-sort,-h|--human-numeric-sort,-i,-M|--month-sort
		-n|--numeric-sort,-R|--random-sort,-r|--reverse,-V|--version-sort,-c|--check,-C,-m|--merge,-s|--stable,-u|--unique,-z|--zero-terminated`},
	{Names: "diff", Operands: Compared, Filter: true, options: `-r|--recursive:deep --from-file,--to-file,-X|--exclude-from=read
		-x|--exclude=exclude-any -I|--ignore-matching-lines,-L|--label,-U,-C,-W|--width,-F,-S,-D=
		-u|--unified,-c,-a,-b,-B,-i,-p,-w,-s,--color -q|--brief:quiet -N|--new-file,-y|--side-by-side:everything`},
	{Names: "uniq", Operands: InOut, Filter: true, options: `-c|--count,-d|--repeated,-D,-u|--unique,-i|--ignore-case,-z
		-f|--skip-fields,-s|--skip-chars,-w|--check-chars=`},
	{Names: "xxd", Operands: InOut, options: `-c,-cols,-g,-groupsize,-l,-len,-n,-name,-o,-s,-seek,-R= -ps,-plain,-revert,-include`},

	{Names: "sed gsed", Operands: Scripted, Implied: "sed", Filter: true, options: `-n|--quiet|--silent,-E|-r|--regexp-extended,-u|--unbuffered,-z|--null-data
		-e|--expression=pattern -f|--file=pattern-file -i|-I|--in-place?edit -l|--line-length=number`},
	{Names: "awk gawk mawk nawk", Operands: Scripted, Implied: "assignments", Filter: true, options: `-e|--source=pattern -f|--file,-E|--exec=pattern-file
		-F|--field-separator= -v|--assign=mention -i|--include=extension`},
	{Names: "jq gojq", Operands: Scripted, Implied: "jq", Exact: true, Filter: true, options: `-f|--from-file:from-file --arg,--argjson=pair --slurpfile,--rawfile,--argfile=pair-read
		--indent,-L= --args,--jsonargs:text -r|--raw-output,-j|--join-output,-c|--compact-output,-n|--null-input,-e|--exit-status,-s|--slurp
		-R|--raw-input,-S|--sort-keys,-a|--ascii-output,-C|--color-output,-M|--monochrome-output,--tab,--stream,--seq,--unbuffered,--raw-output0`},

	{Names: "tee", Operands: Outputs, Filter: true, options: `-a|--append,-i|--ignore-interrupts`},
	{Names: "touch", Operands: Outputs, options: `-d|--date,-t,-r|--reference,--time=`},
	{Names: "truncate", Operands: Outputs, options: `-s|--size,-r|--reference=`},
	{Names: "shred", Operands: Outputs, options: `-n|--iterations,-s|--size= --random-source=read`},
	{Names: "mkfifo", Operands: Outputs, options: `-m|--mode=`},
	{Names: "chmod", Operands: Outputs, Skip: 1, options: `-R|--recursive:deep --reference=pattern -r,-w,-x,-X,-s,-t?pattern`},
	{Names: "chown chgrp", Operands: Outputs, Skip: 1, options: `-R|--recursive:deep --reference=pattern --from=`},
	{Names: "mkdir", Operands: Folders, options: `-m|--mode= -p|--parents`},
	{Names: "rm", Operands: Removed, options: `-r|-R|--recursive:deep -f|--force,-d|--dir,-v|--verbose,-i,-I --interactive?`},
	{Names: "rmdir unlink", Operands: Removed},
	{Names: "gzip gunzip bzip2 bunzip2 xz unxz", Operands: Compressed, options: `-c|--stdout|--to-stdout,-t|--test,-l|--list:listing
		-r|--recursive:deep -S|--suffix,-T|--threads=`},
	{Names: "cp", Operands: Copied, options: copyOptions + `-r|-R|--recursive,-a|--archive:deep -s|--symbolic-link,-l|--link:link
		--parents:parents --no-preserve,--sparse= -p|--preserve,-n|--no-clobber,-u|--update,-L|--dereference,-P|--no-dereference`},
	{Names: "install", Operands: Copied, options: copyOptions + `-d|--directory:folders -m|--mode,-o|--owner,-g|--group= --strip --strip-program=run`},
	{Names: "mv", Operands: Moved, Implied: "deep", options: copyOptions},
	{Names: "ln link", Operands: Linked, options: copyOptions + `-s|--symbolic:symbolic -r|--relative:relative -n|--no-dereference:no-follow`},
	{Names: "rsync", Operands: Synced, Exact: true, options: `-r|--recursive,-a|--archive:deep -e|--rsh=run --files-from=list -R|--relative:parents
		--remove-source-files:edit --exclude-from,--include-from,--password-file,--read-batch=read
		--log-file,--write-batch,--only-write-batch,--backup-dir,-T|--temp-dir,--partial-dir=write
		--exclude=exclude-any --include,-f|--filter=everything --port,--chmod,--chown,--bwlimit,--timeout,--max-size,--min-size,--suffix,--rsync-path,-B,-M=
		-n|--dry-run,-v|--verbose,-z|--compress,-u|--update,-L|--copy-links,-p|--perms,--delete,--del|--delete-during`},
	{Names: "scp", Operands: Synced, options: `-r:deep -S=run -i=key -F,-o=mention -P,-c,-l,-J=`},
	{Names: "dd", Operands: KeyValues},
	{Names: "tar gtar bsdtar", Operands: Tarred, options: `-c|--create,-r|--append,-u|--update,-A|--concatenate,--delete:create
		-x|--extract|--get:extract -O|--to-stdout:listing -t|--list,-P|--absolute-names,-p|--preserve-permissions|--same-permissions -h|--dereference:follow
		-z|--gzip,-j|--bzip2,-J|--xz,-v|--verbose -f|--file=archive -C|--directory=into -T|--files-from=list
		-X|--exclude-from=read -g|--listed-incremental,--index-file=write --remove-files:edit --add-file=read --checkpoint?
		-I|--use-compress-program,--to-command,-F|--info-script,--new-volume-script,--rsh-command=run --checkpoint-action=action
		--exclude=exclude --strip-components,--transform,--owner,--group,--mode,--mtime,--sort,-H|--format,-b,-K,-L,-N,-V=`},
	{Names: "zip", Operands: Zipped, options: `-r|--recurse-paths,-R|--recurse-patterns:deep -m|--move:edit -@:stdin-list -O|--out|--output-file=write
		-TT|--unzip-command=run -b=write -P,-n,-t,-Z,-s=`},
	{Names: "unzip", Operands: Unzipped, options: `-d=into -l,-t,-p,-c,-v,-z,-Z:listing -P=`},
	{Names: "find gfind", Operands: FindExpression},
	{Names: "fd fdfind", Operands: FdPattern, Exact: true, options: `-H|--hidden:hidden -I|--no-ignore,--no-ignore-vcs:no-ignore -u|--unrestricted:unrestricted
		-L|--follow:follow -g|--glob,-F|--fixed-strings,-p|--full-path,-0|--print0,-a|--absolute-path,-i|--ignore-case,-s|--case-sensitive
		--search-path,--base-directory=root --ignore-file=read
		-e|--extension=extension -E|--exclude=exclude-any -t|--type,-d|--max-depth,--min-depth,-c|--color,-j|--threads,-S|--size,-o|--owner=
		--changed-within,--changed-before,--max-results=`},
}
