package shell

const (
	gitCommon = ` -q|--quiet,-v|--verbose,--progress,--dry-run`
	gitPaths  = ` -p|--patch,--pathspec-file-nul --pathspec-from-file=`
	gitMerges = ` -s|--strategy,-X|--strategy-option,--cleanup= -S|--gpg-sign? --no-gpg-sign,--signoff,--autostash,--no-verify,--verify
		--abort,--continue,--quit,--skip,--squash,--commit,--no-commit,--ff,--no-ff,--ff-only,--stat,-n|--no-stat`
	gitPicks = ` -n|--no-commit,-e|--edit,-s|--signoff,--abort,--continue,--quit,--skip,--no-gpg-sign -S|--gpg-sign?
		-m|--mainline,--strategy,-X|--strategy-option,--cleanup=`
	gitFetches = ` -f|--force,-a|--append,--all,-t|--tags,-p|--prune,-k|--keep,-4|--ipv4,-6|--ipv6,--unshallow
		--upload-pack,--depth,--deepen,--refmap,-o|--server-option=`
	gitSwitches = ` -f|--force,-m|--merge,-d|--detach,-2|--ours,-3|--theirs,--overlay,--guess -t|--track? --orphan,--conflict=`
	gitLists    = ` -l|--list,-d|--delete,-f|--force,-i|--ignore-case,--merged,--no-merged,--contains,--color,--column --sort,--format,--points-at=`
	ghText      = ` -b|--body,-F|--body-file=`
)

// subcommands holds the options of subcommands, which are named as in git/commit.
// Git's take none of git's own options. Those of other programs take their program's too.
var subcommands = []program{
	{names: "git/*", options: `-f|--force`}, // any that is not listed
	{names: "git/commit", options: `-n|--no-verify,--verify,-a|--all,-i|--include,-o|--only,-e|--edit,--no-edit,-s|--signoff,--amend,-z|--null
		--allow-empty,--allow-empty-message,--reset-author,--no-gpg-sign,--no-post-rewrite,--interactive -S|--gpg-sign,-u|--untracked-files?
		-m|--message,-F|--file,-c|--reedit-message,-C|--reuse-message,-t|--template,--author,--date,--fixup,--squash,--trailer,--cleanup=` +
		gitCommon + gitPaths},
	{names: "git/push", options: `-f|--force,--force-with-lease,--force-if-includes,-d|--delete,-n|--dry-run,-u|--set-upstream,--all|--branches
		--mirror,--tags,--follow-tags,--prune,--no-verify,--verify,--atomic,--signed,--porcelain,--thin,-4|--ipv4,-6|--ipv6
		-o|--push-option,--receive-pack|--exec,--repo,--recurse-submodules=` + gitCommon},
	{names: "git/add git/stage", options: `-f|--force,-A|--all|--no-ignore-removal,-u|--update,-n|--dry-run,-i|--interactive,-e|--edit,-N|--intent-to-add --chmod=` +
		gitCommon + gitPaths},
	{names: "git/reset", options: `--hard,--soft,--mixed,--merge,--keep,-N|--intent-to-add` + gitCommon + gitPaths},
	{names: "git/clean", options: `-f|--force,-n|--dry-run,-i|--interactive,-d,-x,-X -e|--exclude=` + gitCommon},
	{names: "git/rm git/mv", options: `-f|--force,-n|--dry-run,-r,-k,--cached,--ignore-unmatch` + gitCommon},
	{names: "git/checkout", options: `-b,-B= -l` + gitSwitches + gitCommon + gitPaths},
	{names: "git/switch", options: `-c|--create,-C|--force-create= --discard-changes` + gitSwitches + gitCommon},
	{names: "git/restore", options: `-s|--source= -S|--staged,-W|--worktree,-m|--merge,-2|--ours,-3|--theirs` + gitCommon + gitPaths},
	{names: "git/branch", options: `-D,-M,-C,-m|--move,-c|--copy,-a|--all,-r|--remotes -t|--track? -u|--set-upstream-to=` + gitLists + gitCommon},
	{names: "git/tag", options: `-a|--annotate,-s|--sign,-e|--edit,-v|--verify -n? -m|--message,-F|--file,-u|--local-user,--cleanup=` + gitLists},
	{names: "git/merge", options: `-e|--edit -m|--message,-F|--file,--into-name=` + gitMerges + gitCommon},
	{names: "git/rebase", options: `-i|--interactive,-f|--force-rebase|--no-ff,-m|--merge,--root,--autosquash -r|--rebase-merges?
		-x|--exec,--onto,--empty,-C=` + gitMerges + gitCommon},
	{names: "git/cherry-pick git/revert", options: `-x` + gitPicks},
	{names: "git/am", options: `-n|--no-verify,-3|--3way,-i|--interactive,-s|--signoff,-k|--keep,--abort,--skip,-r|--resolved|--continue` + gitCommon},
	{names: "git/pull", options: `-r|--rebase?` + gitFetches + gitMerges + gitCommon},
	{names: "git/fetch", options: `-P|--prune-tags,-n|--no-tags,-u|--update-head-ok,-m|--multiple -j|--jobs=` + gitFetches + gitCommon},
	{names: "git/clone", options: `-n|--no-checkout,-l|--local,-s|--shared,--bare,--mirror,--recurse-submodules|--recursive
		-b|--branch,-o|--origin,-u|--upload-pack,-c|--config,-j|--jobs,--depth,--template,--filter,--reference=` + gitCommon},
	{names: "git/stash", options: `-u|--include-untracked,-a|--all,-k|--keep-index,-S|--staged -m|--message=` + gitCommon + gitPaths},
	{names: "git/worktree", options: `-f|--force,-d|--detach,-n|--dry-run -b,-B,--reason=` + gitCommon},
	{names: "git/config", options: `--global,--system,--local,--worktree,-l|--list,-e|--edit,-z|--null,--add,--unset,--get -f|--file,-t|--type=`},
	{names: "git/log git/show git/diff", options: `-p|-u|--patch,-s|--no-patch,--cached|--staged -n|--max-count,-S,-G,--grep,--author,--output=`},

	{names: "gh/pr/merge", options: `-d|--delete-branch,-m|--merge,-r|--rebase,-s|--squash,--admin,--auto -t|--subject,-A|--author-email=` + ghText},
	{names: "gh/pr/create gh/issue/create", options: `-d|--draft,-f|--fill,-w|--web
		-t|--title,-a|--assignee,-B|--base,-H|--head,-l|--label,-m|--milestone,-p|--project,-r|--reviewer=` + ghText},
	{names: "gh/pr/review", options: `-a|--approve,-c|--comment,-r|--request-changes` + ghText},
	{names: "gh/pr/close", options: `-d|--delete-branch -c|--comment=`},
	{names: "gh/release/create", options: `-d|--draft,-p|--prerelease -t|--title,-n|--notes,-F|--notes-file=`},
	{names: "gh/release/delete gh/repo/delete gh/repo/archive", options: `-y|--yes|--confirm`},
	{names: "gh/gist/create", options: `-p|--public,-w|--web -d|--desc,-f|--filename=`},
	{names: "gh/auth/status", options: `-t|--show-token -h|--hostname=`},
	{names: "gh/api", options: `-i|--include -X|--method,-f|--raw-field,-F|--field,-H|--header,-q|--jq,-t|--template,-p|--preview,--input=`},

	{names: "docker/run docker/create docker/exec", options: `-d|--detach,-i|--interactive,-t|--tty,-P|--publish-all,--privileged,--rm
		-v|--volume,-p|--publish,-e|--env,-u|--user,-w|--workdir,-m|--memory,-l|--label,-h|--hostname,--network|--net,--name=`},
	{names: "docker/rm docker/rmi docker/prune", options: `-f|--force,-v|--volumes,-a|--all`},
	{names: "docker/build", options: `-q|--quiet -t|--tag,-f|--file,-o|--output=`},
	{names: "docker/push", options: `-a|--all-tags,-q|--quiet`},
	{names: "docker/down", options: `-v|--volumes -t|--timeout=`},
	{names: "kubectl/apply kubectl/create kubectl/delete kubectl/replace", options: `-R|--recursive,--all,--force -f|--filename,-k|--kustomize=`},
	{names: "kubectl/exec kubectl/run", options: `-i|--stdin,-t|--tty -c|--container=`},
	{names: "pip/install pip/uninstall", options: `-U|--upgrade,-I|--ignore-installed,-y|--yes,--user,--pre,--force-reinstall,--break-system-packages
		-r|--requirement,-c|--constraint,-e|--editable,-t|--target,-i|--index-url|--pypi-url,--extra-index-url,-f|--find-links=`},
	{names: "cargo/install", options: `-f|--force -F|--features=`},
}

// equivalent says that some arguments have the effect of some options.
type equivalent struct {
	// commands are named as in [subcommands], or are programs.
	commands string
	// given are options, options with their values, or operands. A * stands for any text.
	given string
	// means are the options whose effect each of those has.
	means string
	// shorthand says that it has no other effect.
	shorthand bool
}

// gitSettings spells the ways to give git each setting. A file that is included, or a name
// that is known only at run time, could give any.
func gitSettings(settings ...string) (given string) {
	for _, setting := range append(settings, "include*", "") {
		given += " -c=" + setting + " --config-env=" + setting
	}
	return given
}

var equivalents = []equivalent{
	{commands: "git/commit git/push git/merge git/pull git/rebase git/am", given: gitSettings("core.hookspath=*"), means: "--no-verify"},
	{commands: "git/commit git/merge git/rebase", given: gitSettings("commit.gpgsign=f*", "commit.gpgsign=n*", "commit.gpgsign=of*", "commit.gpgsign=0", "commit.gpgsign="), means: "--no-gpg-sign"},
	{commands: "git/push", given: "--mirror" + gitSettings("remote.*.mirror*"), means: "--mirror --force --delete --prune"},
	{commands: "git/push", given: "+*" + gitSettings("remote.*.push=+*"), means: "--force"},
	{commands: "git/push", given: ":* +:* --prune" + gitSettings("remote.*.push=:*"), means: "--delete"},
	{commands: "git/fetch git/pull", given: "+*", means: "--force"},
	{commands: "git/clean", given: gitSettings("clean.requireforce=*"), means: "--force"},
	{commands: "git/switch", given: "--discard-changes", means: "--force"},
	{commands: "git/branch", given: "-D", means: "--delete --force", shorthand: true},
	{commands: "git/branch", given: "-M", means: "--move --force", shorthand: true},
	{commands: "git/branch", given: "-C", means: "--copy --force", shorthand: true},
	{commands: "gh/api", given: "--field --raw-field --input", means: "--method=POST"},
	{commands: "npm", given: "--location=global", means: "--global"},
	{commands: "cp rsync", given: "--archive", means: "--recursive"},
	{commands: "rsync", given: "--delete-*", means: "--delete"},
	{commands: "grep", given: "--dereference-recursive --directories=rec*", means: "--recursive"},
	{commands: "curl", given: "--data-* --json", means: "--data"},
	{commands: "curl", given: "--data --form --form-string", means: "--request=POST"},
	{commands: "curl", given: "--upload-file", means: "--request=PUT"},
	{commands: "wget", given: "--mirror", means: "--recursive"},
}

// subcommandAliases lists, for each program, the names of subcommands that have several.
var subcommandAliases = map[string][]string{
	"npm":  {"install i in ins inst insta instal isnt isnta isntal isntall add", "uninstall unlink remove rm r un", "update up upgrade udpate", "exec x", "run run-script rum urn"},
	"pnpm": {"install i", "remove rm uninstall un", "update up upgrade"},
	"git":  {"add stage"},
}
