package programs

import "strings"

const helpOptions = ` --help,--version:idle`

// wrappers lists the programs that start another. An option that is not listed
// makes what they start unknown. The effects are:
//
//	idle         it starts nothing
//	assignments  NAME=value operands come before the command
//	chdir        the value is the folder in which the command starts
//	login        like shell, in a folder that is not known
//	clean        the environment is not passed on; with unset, one variable is not
//	script       the value is a script for a shell
//	joined       the operands are joined into a script for a shell, unless an option is direct
//	shell        with no command, it starts a shell that reads standard input
//	words        the value is split into further arguments
//	appends      arguments are added at run time; with marker, they replace the value
var wrappers = []Program{
	{Names: "sh bash zsh dash ash ksh mksh rbash", Operands: ShellScript},
	{Names: "fish csh tcsh pwsh powershell nu", Operands: ShellScript, Implied: "foreign"},
	{Names: "env genv", Operands: Wrapped, Implied: "assignments", options: `-i|--ignore-environment:clean -u|--unset=unset -C|--chdir=chdir
		-S|--split-string=words -0|--null,-v|--debug --default-signal,--ignore-signal,--block-signal?` + helpOptions},
	{Names: "xargs gxargs", Operands: Wrapped, Implied: "appends", options: `-I,-J=marker -i|--replace?marker -a|--arg-file=read
		-n|--max-args,-L,-P|--max-procs,-s|--max-chars,-d|--delimiter,-E,-R,-S= -e|--eof,-l|--max-lines? --process-slot-var=slot
		-0|--null,-r|--no-run-if-empty,-t|--verbose,-p|--interactive,-x|--exit,-o|--open-tty,--show-limits` + helpOptions},
	{Names: "sudo", Operands: Wrapped, Implied: "assignments", options: `-u|--user,-g|--group,-p|--prompt,-C|--close-from,-T,-U,-r,-t=
		-D|--chdir=chdir -s|--shell:shell -i|--login:login -l|--list,-v|--validate,-V,-K:idle --preserve-env?
		-A,-b|--background,-E,-H|--set-home,-k,-n|--non-interactive,-P,-S|--stdin,-B` + helpOptions},
	{Names: "doas", Operands: Wrapped, options: `-u,-a= -n -s:shell -L:idle`},
	{Names: "su runuser", Operands: Wrapped, Implied: "user", options: `-c|--command,--session-command=script -l|--login:login -u|--user=direct
		-s|--shell=program -g|--group,-G,-w= -m,-p|--preserve-environment,-f,-P|--pty` + helpOptions},
	{Names: "nice", Operands: Wrapped, options: `-n|--adjustment= -0,-1,-2,-3,-4,-5,-6,-7,-8,-9` + helpOptions},
	{Names: "timeout gtimeout", Operands: Wrapped, Skip: 1, options: `-s|--signal,-k|--kill-after=
		-v|--verbose,-f|--foreground,-p|--preserve-status` + helpOptions},
	{Names: "nohup chronic unbuffer fakeroot nocache torsocks eatmydata", Operands: Wrapped, options: helpOptions},
	{Names: "busybox toybox", Operands: Wrapped, options: `--list:idle` + helpOptions},
	{Names: "setsid", Operands: Wrapped, options: `-c|--ctty,-f|--fork,-w|--wait` + helpOptions},
	{Names: "stdbuf", Operands: Wrapped, options: `-i|--input,-o|--output,-e|--error=` + helpOptions},
	{Names: "ionice", Operands: Wrapped, options: `-c|--class,-n|--classdata= -t|--ignore -p|--pid,-P,-u:idle` + helpOptions},
	{Names: "chrt", Operands: Wrapped, Skip: 1, options: `-b|--batch,-f|--fifo,-i|--idle,-o|--other,-r|--rr,-R,-v -p|--pid,-m:idle` + helpOptions},
	{Names: "taskset", Operands: Wrapped, Skip: 1, options: `-a,-c|--cpu-list -p|--pid:idle` + helpOptions},
	{Names: "flock", Operands: Wrapped, Skip: 1, Implied: "lock", options: `-w|--wait|--timeout,-E|--conflict-exit-code= -c|--command=script
		-s|--shared,-x,-e|--exclusive,-n|--nb,--nonblock,-u|--unlock,-o|--close,-F|--no-fork,--verbose` + helpOptions},
	{Names: "watch", Operands: Wrapped, Implied: "joined", options: `-n|--interval,-q|--equexit= -d|--differences? -x|--exec:direct
		-b|--beep,-c|--color,-e|--errexit,-g|--chgexit,-p|--precise,-t|--no-title,-w|--no-wrap` + helpOptions},
	{Names: "time gtime", Operands: Wrapped, options: `-o|--output=write -f|--format= -a|--append,-p|--portability,-v|--verbose,-q,-l,-h` + helpOptions},
	{Names: "caffeinate", Operands: Wrapped, options: `-d,-i,-m,-s,-u -t,-w=`},
	{Names: "strace ltrace", Operands: Wrapped, options: `-o|--output=trace -e,-s,-p,-P,-a,-u= -f,-c,-C,-t,-T,-r,-v,-q,-x,-y,-i,-k` + helpOptions},
	{Names: "xvfb-run", Operands: Wrapped, options: `-a|--auto-servernum,-l -n|--server-num,-s|--server-args,-w= -e,-f=write` + helpOptions},
	{Names: "script", Operands: Wrapped, Implied: "typescript", options: `-c|--command=script -a|--append,-e|--return,-f|--flush,-q|--quiet` + helpOptions},
	{Names: "dtach", Operands: Wrapped, options: `-A,-c,-n,-N= -a,-p=idle -e,-r= -E,-z` + helpOptions},
	{Names: "abduco", Operands: Wrapped, Skip: 1, options: `-A,-c,-n,-f,-l,-r,-q -a,-v:idle -e=`},
	{Names: "daemonize", Operands: Wrapped, options: `-a,-v -c=chdir -e,-o,-p,-l=write -u=`},
	{Names: "chroot", Operands: Wrapped, Skip: 1, Implied: "login", options: `--userspec,--groups=` + helpOptions},
	{Names: "unshare nsenter setpriv prlimit pkexec systemd-run", Operands: Wrapped, Implied: "shell", options: helpOptions},
	{Names: "parallel", Operands: Wrapped, Implied: "templates", options: helpOptions},
}

const (
	// Terminals start the command that follows -e, -x or --.
	Terminals Set = "xterm urxvt alacritty konsole gnome-terminal xfce4-terminal x-terminal-emulator wezterm ghostty zellij"
	// RunInputLater take a script for a shell on standard input.
	RunInputLater Set = "at batch"
)

// terminalCommands lists what tmux and screen can be told to run. The effects are those of wrappers, and:
//
//	command  the operands are a command or, if there is one, a script for a shell
//	keys     the operands are typed, perhaps into a shell
//	hidden   what it runs is not in its arguments, or is in tmux's own language
var terminalCommands = []Program{
	{Names: "tmux/", options: `-c=script -f,-L,-S,-T=`},
	{Names: "screen/", Implied: "command", options: `-S,-c,-e,-h,-p,-t,-T,-Logfile= -s=program -r,-x,-ls,-list,-wipe,-v,-Q:idle`},
	{Names: "tmux/new-session tmux/new", Implied: "command", options: `-c=chdir -e,-f,-F,-n,-s,-t,-x,-y=`},
	{Names: `tmux/new-window tmux/neww tmux/split-window tmux/split-pane tmux/splitw tmux/splitp tmux/respawn-pane tmux/respawnp
		tmux/respawn-window tmux/respawnw`, Implied: "command", options: `-c=chdir -e,-F,-l,-n,-p,-t=`},
	{Names: "tmux/display-popup tmux/popup", Implied: "command", options: `-d=chdir -b,-c,-e,-h,-s,-S,-t,-T,-w,-x,-y=`},
	{Names: "tmux/run-shell tmux/run tmux/pipe-pane tmux/pipep", Implied: "command", options: `-c=chdir -d,-t= -C:hidden`},
	{Names: "tmux/send-keys tmux/send tmux/set-buffer tmux/setb", Implied: "keys", options: `-b,-c,-n,-N,-t= -H:hidden`},
	{Names: `tmux/if-shell tmux/if tmux/source-file tmux/source tmux/load-buffer tmux/loadb tmux/set-hook tmux/bind-key tmux/bind
		tmux/confirm-before tmux/confirm tmux/command-prompt`, Implied: "hidden"},
	{Names: "screen/screen screen/exec", Implied: "command", options: `-t,-T,-h=`},
	{Names: "screen/stuff", Implied: "keys"},
	{Names: "screen/eval screen/at screen/source screen/readbuf screen/readreg screen/register screen/backtick", Implied: "hidden"},
}

// TerminalCommand returns the row of a command of tmux's or screen's, which may be cut short, or nil.
func TerminalCommand(program, command string) *Program {
	if p := LookupSubcommand(program, command); p != nil || program != "tmux" || command == "set" || command == "display" {
		return p
	}
	for i := range terminalCommands {
		for name := range terminalCommands[i].Names.All() {
			if strings.HasPrefix(name, program+"/"+command) {
				return &terminalCommands[i]
			}
		}
	}
	return nil
}
