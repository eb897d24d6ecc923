package programs

import "strings"

const (
	grepOptions = ` -e|--regexp=pattern -f|--file=pattern-file -A|--after-context,-B|--before-context=number -m|--max-count=
		-i|--ignore-case:fold -v|--invert-match:invert -w|--word-regexp:words -F|--fixed-strings:fixed -l|--files-with-matches:names
		-c|--count,-q|--quiet:quiet -n|--line-number,-o|--only-matching,-a|--text,-H|--with-filename `
	posixOptions = ` -G|--basic-regexp:basic -E|--extended-regexp:extended -P|--perl-regexp:perl -C|--context=number
		-L|--files-without-match:quiet -I,-h|--no-filename --color|--colour?` + digitOptions
	perlOptions = ` -i|--ignore-case:fold -S|--smart-case:smart -v|--invert-match:invert -w|--word-regexp:words -Q|--literal:fixed
		-l|--files-with-matches:names -L|--files-without-matches,-c|--count:quiet -A|--after-context|--after,-B|--before-context|--before,-C|--context=number
		-m|--max-count= --pager=run --passthru|--passthrough:everything --ignore-dir=exclude-dir
		-o,-s,-H,--column,--print0,--color,--nocolor,--nopager,--group,--nogroup,--heading,--noheading,--break,--nobreak,--nofollow `
)

// searchers lists the programs that search files. An option that is not listed
// makes one read and print every file. The effects are:
//
//	deep, follow           it searches folders, and follows links; with deep-follow, both
//	include, exclude       the value is a pattern for files' names; with exclude-dir for folders', and with exclude-any for both
//	glob, iglob            the value is a line of a .gitignore, in which ! leaves out
//	type, type-not         the value is one of [fileTypes], unless any-type redefines them
//	depth                  the value is how deep it goes
//	hidden, no-ignore      it reads hidden files, or ignored ones; unrestricted does one and then the other
//	basic, extended, perl  the syntax of its patterns, as with fixed
//	fold, smart            it ignores case, or does so where the pattern has no capital
//	words, lines, invert   as grep's -w, -x and -v; with multiline, a match may span lines
//	and                    a line must match several patterns
//	number                 the value is a number, or else perhaps an operand
//	names, quiet           it prints the names of the files that match, or some other thing but their lines
//	listing                it only lists the files that it would search
//	matches                it prints the lines that match, whatever else it is told
//	everything             it may print any line; with foreign, unless it prints only names
var searchers = []Program{
	{Names: "grep egrep fgrep zgrep ggrep rgrep", Operands: Searched, Filter: true, prints: "nilwrEFABC", options: grepOptions + posixOptions + `
		-r|--recursive:deep -R|--dereference-recursive:deep-follow -d|--directories=directories -S:follow
		--include=include --exclude=exclude --exclude-dir=exclude-dir --exclude-from=read -y:fold -x|--line-regexp:lines
		-z|--null-data:multiline --silent:quiet --binary-files,--group-separator,-D|--devices,--label=
		-s|--no-messages,-b|--byte-offset,-T|--initial-tab,-Z|--null,-U|--binary,--line-buffered,--no-group-separator,--no-ignore-case`},
	{Names: "ugrep ug pcregrep pcre2grep", Operands: Searched, Implied: "foreign", options: grepOptions + posixOptions + `
		-r|--recursive:deep -R|--dereference-recursive:deep-follow -d|--directories=directories`},
	{Names: "rg", Operands: Searched, Implied: "ripgrep", Exact: true, Filter: true, prints: "nilwSFABC", options: grepOptions + `-C|--context=number
		-g|--glob=glob --iglob=iglob --glob-case-insensitive:iglobs -t|--type=type -T|--type-not=type-not -d|--max-depth|--maxdepth=depth
		-.|--hidden:hidden -u|--unrestricted:unrestricted -L|--follow:follow --pre,--hostname-bin=run --ignore-file=ignore-file
		--no-ignore:no-ignore --no-ignore-vcs:no-ignore-vcs
		--files,--type-list:listing --files-without-match,--count-matches:quiet --json,--vimgrep:matches --passthru|--passthrough:everything
		-S|--smart-case:smart -x|--line-regexp:lines -U|--multiline,--null-data:multiline -E|--encoding=everything --type-add,--type-clear=any-type
		-r|--replace,-j|--threads,-M|--max-columns,--max-filesize,--color,--colors,--sort,--sortr,--engine,--pre-glob,--context-separator=
		--field-match-separator,--field-context-separator,--path-separator,--dfa-size-limit,--regex-size-limit,--hyperlink-format=
		-s|--case-sensitive,-N|--no-line-number,-I|--no-filename,-P|--pcre2,-p|--pretty,-b|--byte-offset,-0|--null,-z|--search-zip
		--heading,--no-heading,--column,--no-column,--trim,--stats,--crlf,--binary,--multiline-dotall,--max-columns-preview,--include-zero
		--no-messages,--no-config,--no-hidden,--no-follow,--no-context-separator,--line-buffered,--block-buffered
		--mmap,--no-mmap,--one-file-system,--sort-files,--auto-hybrid-regex,--no-ignore-messages,--no-ignore-files,--debug`},
	{Names: "ag", Operands: Searched, Implied: "ag", options: perlOptions + `-F|--fixed-strings:fixed --hidden,-u|--unrestricted:hidden -f|--follow:follow
		--ignore=exclude-any --type=type -g|--filename-pattern=listing -G|--file-search-regex,--depth,-W|--width,--workers= -p|--path-to-ignore=ignore-file
		-a|--all-types,-t|--all-text,-U|--skip-vcs-ignores,-0|--null,-r,-z|--search-zip,--case-sensitive,--only-matching,--numbers,--nonumbers
		--filename,--nofilename,--silent,--stats,--vimgrep,--search-binary,--search-files`},
	{Names: "ack ack-grep", Operands: Searched, Implied: "ack", options: perlOptions + `--match=pattern --follow:follow -f:listing -g=listing
		-t|--type=type -T,--ignore-file= --files-from=list -h|--no-filename,--with-filename,-r|-R|--recurse,-k|--known-types,-1,-I,--sort-files,--noenv`},
	{Names: "git/grep", options: grepOptions + posixOptions + `--name-only:names --not:everything -O|--open-files-in-pager?everything --cached:stored
		--untracked:untracked --no-index,--no-exclude-standard,--recurse-submodules:no-index --exclude-standard --textconv:everything
		--max-depth,--threads= --and:and --or,--all-match,-r|--recursive,-z|--null,-p|--show-function,-W|--function-context
		--column,--full-name,--break,--heading,--no-color`},
}

// fileTypes holds the names that a type of file may have, in ripgrep, ag or ack. A
// type that is not listed may be any file.
var fileTypes = []struct {
	names Set
	globs string
}{
	{"c cc", "*.c *.h *.H *.in *.cats *.xs"},
	{"cpp", "*.cpp *.cc *.cxx *.C *.m *.h *.H *.hh *.hpp *.hxx *.inl *.tpp *.in"},
	{"cs csharp", "*.cs"},
	{"css sass less", "*.css *.scss *.sass *.less"},
	{"dart", "*.dart"},
	{"docker", "*Dockerfile*"},
	{"elixir", "*.ex *.exs *.eex *.heex *.leex *.livemd"},
	{"go", "*.go"},
	{"html", "*.html *.htm *.ejs *.shtml *.xhtml"},
	{"java", "*.java *.jsp *.jspx *.properties"},
	{"js jsx vue", "*.js *.jsx *.cjs *.mjs *.es6 *.vue"},
	{"json", "*.json *.sarif composer.lock"},
	{"kotlin", "*.kt *.kts"},
	{"lua", "*.lua"},
	{"md markdown", "*.md *.markdown *.mdown *.mdwn *.mkd *.mkdn *.mdx"},
	{"php", "*.php *.php? *.pht *.phpt *.phtml"},
	{"py python", "*.py *.pyi"},
	{"ruby", "*.rb *.rbw *.rake *.erb *.rhtml *.rjs *.rxml *.spec *.gemspec .irbrc Gemfile Rakefile config.ru"},
	{"rust", "*.rs"},
	{"scala", "*.scala *.sbt"},
	{"sql", "*.sql *.psql *.ctl"},
	{"svelte", "*.svelte *.svelte.ts"},
	{"swift", "*.swift"},
	{"toml", "*.toml Cargo.lock"},
	{"ts tsx typescript", "*.ts *.tsx *.cts *.mts"},
	{"txt", "*.txt"},
	{"yaml", "*.yaml *.yml"},
}

// FileType returns the patterns of a type's files, or nil if it is not listed.
func FileType(name string) []string {
	for _, t := range fileTypes {
		if t.names.Has(name) {
			return strings.Fields(t.globs)
		}
	}
	return nil
}
