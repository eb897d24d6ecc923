// Package policy decides whether a tool call may run.
//
// [Load] compiles the operator's policy for a place, [Policy.Compile] adds a
// skill's declaration, and [Rules.Decide] is the one function that every way
// into ClawGuard reaches. It reads a call into actions, each of which must pass
// the built-in protections, the manifest and the operator's rules.
//
// It has no state: sessions, freshness and the record of violations belong to
// the guard that calls it.
//
// docs/decisions.md has the rules that users meet every day. The rarer ones follow, and
// those of the Project grant and of searches are in the packages reach and search. "Needs
// a grant" means under a closed list.
//
// # Tools
//
//   - A call with no parameters is judged by name. One whose command, path or URL is missing,
//     of the wrong type or unparsable is UNREADABLE_CALL. If several of a kind's parameters
//     are present, in any letter case, all are judged. Blocks ignore a name's letter case.
//   - A tool may ignore a folder in any parameter other than a command's workdir, such as
//     cwd, so the call must pass both with and without it.
//   - browser, MultiEdit, NotebookEdit, NotebookRead and read_many_files need a grant of their
//     own, and so does a name that differs from a known one only in case, such as bash. Their
//     kind's scopes, blocks and protections still bind them.
//   - mcp__SERVER__TOOL also goes by TOOL, and is understood as the MCP proxy would.
//   - A scope on a tool of no known kind cannot be judged, so such a grant denies, and such
//     a block blocks the whole tool. Tool(*) is the bare tool.
//   - allowed-exec-bins, allowed-fs-read, allowed-fs-write and allowed-net-hosts each grant
//     their kind within that scope, and narrow a bare grant of it.
//   - A policy's mapping of a built-in tool adds parameters to it.
//
// # Paths
//
//   - Dangling links are followed too, and ".." applies after the link before it. A block also
//     applies to the path as written, and ignores case where the file system does.
//   - A rule's own root is resolved once, when it loads. A grant or an allow rule follows no
//     link out of the workspace or out of a folder that may be written, and an exception
//     follows none that lies there.
//   - A block that starts with **/ matches anywhere, and such a grant stays in the workspace.
//     Patterns that match anywhere do not stop work on a whole folder, but the pattern of a
//     Glob call is held against them.
//   - ${CLAUDE_PLUGIN_ROOT} is the folder of the skill's plugin or, if it has none, its own.
//   - A patch is judged on every path that it adds, changes, deletes or moves to.
//   - Reading a skill's own folder costs nothing of its session's limit. For a published skill
//     that is where `add` put it, unless `check --dir` or Config.Folders says otherwise.
//
// # Commands
//
//   - A block of one word, such as sudo, blocks every use. A script in a pattern, as in
//     "python scripts/run.py *", is that file in the workspace or in the skill's folder.
//   - Quoted operators, comments and quoted heredocs are data. cd moves the base of later paths.
//     A script for sh is judged both as bash and as a POSIX shell would read it.
//   - A filter needs its grant once it has a file as an operand or as its input, an unknown
//     option, or a script that could use a file, a program or the environment. In a literal sed
//     script, w is a write, r is a read, and e is a program known only at run time.
//   - A grant to read covers cat, head, tail, nl, grep, rg, "sed -n 1,9p" and ls with their
//     plain options, if every file that the line reads is granted.
//   - A program known only at run time, or a shell that reads its script from a pipe, is denied
//     unless Bash is granted bare and no command is blocked.
//   - The variables that load code are PATH, LD_*, BASH_ENV, NODE_OPTIONS, PYTHONPATH,
//     GIT_SSH_COMMAND and others in the package programs.
//   - A bare Bash covers redirects, unless the declaration has a scope for Write. 2>&1 and
//     /dev/null are no writes. A write to /dev/fd/3 or /dev/stdin is one to the files that the
//     line has opened for reading.
//   - Any program's literal operands are held against blocks and protections on reads and hosts,
//     after ~, globs and the line's own variables are expanded. Those of echo and printf are
//     text, and ls and test only name a file.
//   - A well-known program's operands are reads, writes and hosts proper. Blocks on writes apply,
//     and so does the declaration's scope for that kind, if it has one. Without such a scope, an
//     operand known only at run time passes. In the same way, a policy's default binds these
//     operands only if the policy has an allow or ask rule for their kind.
//   - A block on an option covers every spelling with the same effect, so one on
//     "git commit --no-verify" also blocks "git -c core.hooksPath=x commit". For a program in no
//     table it covers bundles, --option=value, abbreviations, and one dash for two. An unquoted
//     word known only at run time may be any option, and a quoted one is taken for an operand.
//     Settings that are already in a program's files are not read.
//
// A test runs generated lines in real bash, and checks that an allowed one starts only what is granted:
//
//	go test ./internal/policy -run RealBash -bash.rounds 20000 -bash.seed 3
//
// # Protections
//
//   - Names that go on from a listing to a program that reads them count as reads.
//   - A host's settings file that the project tracks in git may be read, and passed to git add.
//   - A yes to "ssh -i KEY" does not let the key be printed, and a yes to writing a file is no
//     yes to reading it. A yes to loopback covers all its names and ports.
//   - Links are looked for once for each loaded policy: the first 1,024 in the nearest 128 folders
//     of each protected path, and for names such as .env in the home folder, the repository's root
//     and the workspace's nearest 32 folders. A link to a device, to the system's programs, or to a
//     folder that holds the workspace or the home folder adds nothing. An exception for either a
//     link or its target lifts the target.
//
// # Policy files
//
//   - A file that sets nothing is an error, as a failed save must not lift its denials. To keep
//     one with no rules, write "version: 1" in it. Hidden files are not loaded.
//   - A list of one item may be written as that item. A rule's id defaults to its file and line.
//   - Examples are judged under their rule alone, without its conditions, in an empty and
//     imaginary workspace.
//   - In an agent host with no active skill, the condition on skill is known, and matches nothing.
//   - A later file's exec.sandbox changes only the hosts that it names.
//   - The user can adopt any skill, so require.published does not choose which may run.
//     require.attested_by and rules on skill do. An adopted skill that has changed is not published.
package policy
