package programs

import "strings"

const (
	gitCommon = ` -q|--quiet,-v|--verbose,--progress,--dry-run`
	gitPaths  = ` -p|--patch,--pathspec-file-nul --pathspec-from-file=`
	gitMerges = ` -s|--strategy,-X|--strategy-option,--cleanup= -S|--gpg-sign? --no-gpg-sign,--signoff,--autostash,--no-verify,--verify
		--abort,--continue,--quit,--skip,--squash,--commit,--no-commit,--ff,--no-ff,--ff-only,--stat,-n|--no-stat`
	gitPicks = ` -n|--no-commit,-e|--edit,-s|--signoff,--abort,--continue,--quit,--skip,--no-gpg-sign -S|--gpg-sign?
		-m|--mainline,--strategy,-X|--strategy-option,--cleanup=`
	gitFetches = ` -f|--force,-a|--append,--all,-t|--tags,-p|--prune,-k|--keep,-4|--ipv4,-6|--ipv6,--unshallow
		--upload-pack,--depth,--deepen,--refmap,-o|--server-option=`
	gitSwitches  = ` -f|--force,-m|--merge,-d|--detach,-2|--ours,-3|--theirs,--overlay,--guess -t|--track? --orphan,--conflict=`
	gitLists     = ` -l|--list,-d|--delete,-f|--force,-i|--ignore-case,--merged,--no-merged,--contains,--color,--column --sort,--format,--points-at=`
	cargoSources = ` -F|--features,--path,--git,--branch,--tag,--rev,--version|--vers,--registry=`
	ghText       = ` -b|--body,-F|--body-file=`
)

// subcommandPrograms holds the options that may come before a subcommand.
var subcommandPrograms = []Program{
	{Names: "git", Operands: GitCommand, Exact: true, aliases: []Set{"add stage"}, options: `-C=chdir -c=config --config-env=config-env --exec-path?exec-path
		--git-dir,--work-tree=mention --namespace,--super-prefix,--attr-source,--shallow-file= -p|--paginate,-P|--no-pager,--bare
		--no-replace-objects,--no-lazy-fetch,--no-optional-locks,--no-advice,--literal-pathspecs,--no-literal-pathspecs
		--glob-pathspecs,--noglob-pathspecs,--icase-pathspecs,-v|--version,-h|--help,--html-path,--man-path,--info-path`},
	{Names: "npm", Operands: Subcommand, Exact: true, options: `-C|--prefix,-w|--workspace,--registry,--loglevel,--userconfig,--globalconfig=
		--cache,--tag,--otp,--access,--scope,--omit,--include,--location,--script-shell= -g|--global,-s|--silent,-q|--quiet,-d,--verbose
		--json,-y|--yes,-D|--save-dev,-E|--save-exact,-S|--save,-f|--force,--dry-run,--workspaces|-ws,--if-present,--ignore-scripts,--offline,--no-audit,--no-fund,-v|--version,-h|--help`,
		aliases: []Set{"install i in ins inst insta instal isnt isnta isntal isntall add", "uninstall unlink remove rm r un", "update up upgrade udpate", "exec x", "run run-script rum urn"}},
	{Names: "pnpm", Operands: Subcommand, Exact: true, aliases: []Set{"install i", "remove rm uninstall un", "update up upgrade"},
		options: `-C|--dir,-F|--filter,--filter-prod,--registry,--loglevel,--reporter,--store-dir=
		--workspace-concurrency= -r|--recursive,-w|--workspace-root,-D|--save-dev,-g|--global,-s|--silent,--parallel,--stream,--if-present,-v|--version,-h|--help`},
	{Names: "yarn", Operands: Subcommand, Exact: true, options: `--cwd,--registry,--cache-folder,--modules-folder,--mutex,--network-timeout=
		--proxy,--https-proxy,--otp= -s|--silent,--verbose,--json,--offline,--frozen-lockfile,--non-interactive,--ignore-scripts,-v|--version,-h|--help`},
	{Names: "docker podman", Operands: Subcommand, Exact: true, options: `-H|--host,-c|--context,--config,-l|--log-level,--tlscacert,--tlscert,--tlskey=
		-D|--debug,--tls,--tlsverify,-v|--version,-h|--help`},
	{Names: "kubectl oc", Operands: Subcommand, Exact: true, options: `-n|--namespace,--context,--cluster,--user,--kubeconfig,-s|--server,--token=
		--as,--as-group,--as-uid,--cache-dir,--certificate-authority,--client-certificate,--client-key,--request-timeout,-v|--v=
		--tls-server-name,--username,--password,--profile,--profile-output,-o|--output,-l|--selector=
		--insecure-skip-tls-verify,--match-server-version,--warnings-as-errors,--disable-compression,-A|--all-namespaces,-h|--help`},
	{Names: "helm", Operands: Subcommand, Exact: true, options: `-n|--namespace,--kube-context,--kubeconfig= --debug,-h|--help`},
	{Names: "gh", Operands: Subcommand, Exact: true, options: `-R|--repo,--hostname,--json,-q|--jq,--template,--body,--title= --version,-h|--help`},
	{Names: "cargo", Operands: Subcommand, Exact: true, options: `-C,-Z,--config,--color,--explain= -v|--verbose,-q|--quiet,--locked,--offline
		--frozen,--list,-V|--version,-h|--help`},
	{Names: "go", Operands: Subcommand, Exact: true, options: `-C|--C=`},
	{Names: "pip pip3", Operands: Subcommand, options: `--python,--log,--proxy,--retries,--timeout,--exists-action,--trusted-host,--cert=
		--client-cert,--cache-dir,--use-feature,--use-deprecated,--keyring-provider= -v|--verbose,-q|--quiet,--isolated,--debug
		--require-virtualenv,--no-input,--no-cache-dir,--no-color,--disable-pip-version-check,-V|--version,-h|--help`},
	{Names: "aws", Operands: Subcommand, options: `--profile,--region,--output,--endpoint-url,--query,--color,--ca-bundle=
		--debug,--no-paginate,--no-cli-pager,--no-sign-request,--no-verify-ssl,--version`},
}

// subcommands holds the options of subcommands, which are named as in git/commit.
// Git's take none of git's own options. Those of other programs take their program's too.
var subcommands = []Program{
	{Names: "git/*", options: `-f|--force`}, // any that is not listed
	{Names: "git/commit", options: `-n|--no-verify,--verify,-a|--all,-i|--include,-o|--only,-e|--edit,--no-edit,-s|--signoff,--amend,-z|--null
		--allow-empty,--allow-empty-message,--reset-author,--no-gpg-sign,--no-post-rewrite,--interactive -S|--gpg-sign,-u|--untracked-files?
		-m|--message,-F|--file,-c|--reedit-message,-C|--reuse-message,-t|--template,--author,--date,--fixup,--squash,--trailer,--cleanup=` +
		gitCommon + gitPaths},
	{Names: "git/push", options: `-f|--force,--force-with-lease,--force-if-includes,-d|--delete,-n|--dry-run,-u|--set-upstream,--all|--branches
		--mirror,--tags,--follow-tags,--prune,--no-verify,--verify,--atomic,--signed,--porcelain,--thin,-4|--ipv4,-6|--ipv6
		-o|--push-option,--receive-pack|--exec,--repo,--recurse-submodules=` + gitCommon},
	{Names: "git/add git/stage", options: `-f|--force,-A|--all|--no-ignore-removal,-u|--update,-n|--dry-run,-i|--interactive,-e|--edit,-N|--intent-to-add --chmod=` +
		gitCommon + gitPaths},
	{Names: "git/reset", options: `--hard,--soft,--mixed,--merge,--keep,-N|--intent-to-add` + gitCommon + gitPaths},
	{Names: "git/clean", options: `-f|--force,-n|--dry-run,-i|--interactive,-d,-x,-X -e|--exclude=` + gitCommon},
	{Names: "git/rm git/mv", options: `-f|--force,-n|--dry-run,-r,-k,--cached,--ignore-unmatch` + gitCommon},
	{Names: "git/checkout", options: `-b,-B= -l` + gitSwitches + gitCommon + gitPaths},
	{Names: "git/switch", options: `-c|--create,-C|--force-create= --discard-changes` + gitSwitches + gitCommon},
	{Names: "git/restore", options: `-s|--source= -S|--staged,-W|--worktree,-m|--merge,-2|--ours,-3|--theirs` + gitCommon + gitPaths},
	{Names: "git/branch", options: `-D,-M,-C,-m|--move,-c|--copy,-a|--all,-r|--remotes -t|--track? -u|--set-upstream-to=` + gitLists + gitCommon},
	{Names: "git/tag", options: `-a|--annotate,-s|--sign,-e|--edit,-v|--verify -n? -m|--message,-F|--file,-u|--local-user,--cleanup=` + gitLists},
	{Names: "git/merge", options: `-e|--edit -m|--message,-F|--file,--into-name=` + gitMerges + gitCommon},
	{Names: "git/rebase", options: `-i|--interactive,-f|--force-rebase|--no-ff,-m|--merge,--root,--autosquash -r|--rebase-merges?
		-x|--exec,--onto,--empty,-C=` + gitMerges + gitCommon},
	{Names: "git/cherry-pick git/revert", options: `-x` + gitPicks},
	{Names: "git/am", options: `-n|--no-verify,-3|--3way,-i|--interactive,-s|--signoff,-k|--keep,--abort,--skip,-r|--resolved|--continue` + gitCommon},
	{Names: "git/pull", options: `-r|--rebase?` + gitFetches + gitMerges + gitCommon},
	{Names: "git/fetch", options: `-P|--prune-tags,-n|--no-tags,-u|--update-head-ok,-m|--multiple -j|--jobs=` + gitFetches + gitCommon},
	{Names: "git/clone", options: `-n|--no-checkout,-l|--local,-s|--shared,--bare,--mirror,--recurse-submodules|--recursive
		-b|--branch,-o|--origin,-u|--upload-pack,-c|--config,-j|--jobs,--depth,--template,--filter,--reference=` + gitCommon},
	{Names: "git/stash", options: `-u|--include-untracked,-a|--all,-k|--keep-index,-S|--staged -m|--message=` + gitCommon + gitPaths},
	{Names: "git/worktree", options: `-f|--force,-d|--detach,-n|--dry-run -b,-B,--reason=` + gitCommon},
	{Names: "git/config", options: `--global,--system,--local,--worktree,-l|--list,-e|--edit,-z|--null,--add,--unset,--get -f|--file,-t|--type=`},
	{Names: "git/log git/show git/diff", options: `-p|-u|--patch,-s|--no-patch,--cached|--staged -n|--max-count,-S,-G,--grep,--author,--output=`},

	{Names: "gh/pr/merge", options: `-d|--delete-branch,-m|--merge,-r|--rebase,-s|--squash,--admin,--auto -t|--subject,-A|--author-email=` + ghText},
	{Names: "gh/pr/create gh/issue/create", options: `-d|--draft,-f|--fill,-w|--web
		-t|--title,-a|--assignee,-B|--base,-H|--head,-l|--label,-m|--milestone,-p|--project,-r|--reviewer=` + ghText},
	{Names: "gh/pr/review", options: `-a|--approve,-c|--comment,-r|--request-changes` + ghText},
	{Names: "gh/pr/close", options: `-d|--delete-branch -c|--comment=`},
	{Names: "gh/release/create", options: `-d|--draft,-p|--prerelease -t|--title,-n|--notes,-F|--notes-file=`},
	{Names: "gh/release/delete gh/repo/delete gh/repo/archive", options: `-y|--yes|--confirm`},
	{Names: "gh/gist/create", options: `-p|--public,-w|--web -d|--desc,-f|--filename=`},
	{Names: "gh/auth/status", options: `-t|--show-token -h|--hostname=`},
	{Names: "gh/api", options: `-i|--include -X|--method,-f|--raw-field,-F|--field,-H|--header,-q|--jq,-t|--template,-p|--preview,--input=`},

	{Names: "docker/run docker/create docker/exec", options: `-d|--detach,-i|--interactive,-t|--tty,-P|--publish-all,--privileged,--rm
		-v|--volume,-p|--publish,-e|--env,-u|--user,-w|--workdir,-m|--memory,-l|--label,-h|--hostname,--network|--net,--name=
		--platform,--env-file,--entrypoint,--mount,--add-host,--cpus,--gpus,--restart,--pull,--cap-add,--shm-size,--tmpfs,--device=`},
	{Names: "docker/pull", options: `--platform=`},
	{Names: "docker/rm docker/rmi docker/prune", options: `-f|--force,-v|--volumes,-a|--all`},
	{Names: "docker/build", options: `-q|--quiet -t|--tag,-f|--file,-o|--output=`},
	{Names: "docker/push", options: `-a|--all-tags,-q|--quiet`},
	{Names: "docker/down", options: `-v|--volumes -t|--timeout=`},
	{Names: "kubectl/apply kubectl/create kubectl/delete kubectl/replace", options: `-R|--recursive,--all,--force -f|--filename,-k|--kustomize=`},
	{Names: "kubectl/exec kubectl/run", options: `-i|--stdin,-t|--tty -c|--container=`},
	{Names: "pip/install pip/uninstall", options: `-U|--upgrade,-I|--ignore-installed,-y|--yes,--user,--pre,--force-reinstall,--break-system-packages
		-r|--requirement,-c|--constraint,-e|--editable,-t|--target,-i|--index-url|--pypi-url,--extra-index-url,-f|--find-links,--upgrade-strategy=`},
	{Names: "cargo/install", options: `-f|--force --bin,--root,--target,-j|--jobs=` + cargoSources},
}

// equivalent says that some arguments have the effect of some options.
type equivalent struct {
	// commands are named as in [subcommands], or are programs.
	commands Set
	// given are options, options with their values, or operands. A * stands for any text.
	given string
	// settings are those of git's, given with -c or --config-env.
	settings string
	// means are the options whose effect each of those has.
	means string
	// shorthand says that it has no other effect.
	shorthand bool
}

// patterns returns all that e may be given as. A file that git includes, or a setting
// whose name is known only at run time, could give any setting.
func (e equivalent) patterns() []string {
	patterns := strings.Fields(e.given)
	if e.settings != "" {
		for _, setting := range append(strings.Fields(e.settings), "include*", "") {
			patterns = append(patterns, "-c="+setting, "--config-env="+setting)
		}
	}
	return patterns
}

var equivalents = []equivalent{
	{commands: "git/commit git/push git/merge git/pull git/rebase git/am", settings: "core.hookspath=*", means: "--no-verify"},
	{commands: "git/commit git/merge git/rebase", settings: "commit.gpgsign=f* commit.gpgsign=n* commit.gpgsign=of* commit.gpgsign=0 commit.gpgsign=", means: "--no-gpg-sign"},
	{commands: "git/push", given: "--mirror", settings: "remote.*.mirror*", means: "--mirror --force --delete --prune"},
	{commands: "git/push", given: "+*", settings: "remote.*.push=+*", means: "--force"},
	{commands: "git/push", given: ":* +:* --prune", settings: "remote.*.push=:*", means: "--delete"},
	{commands: "git/fetch git/pull", given: "+*", means: "--force"},
	{commands: "git/clean", settings: "clean.requireforce=*", means: "--force"},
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
