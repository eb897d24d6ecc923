package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// gitKeyRunsCode reports whether a key of git's configuration names a program, or more configuration.
func gitKeyRunsCode(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	switch section {
	case "alias", "pager", "include", "includeif", "filter", "hook":
		return true
	}
	switch key[strings.LastIndexByte(key, '.')+1:] {
	case "pager", "editor", "sshcommand", "fsmonitor", "hookspath", "askpass", "gitproxy", "alternaterefscommand",
		"helper", "external", "command", "cmd", "textconv", "driver", "program", "difffilter", "templatedir",
		"uploadpack", "receivepack", "packobjectshook", "defaultkeycommand", "browser", "viewer", "tool", "vcs",
		"smtpserver", "sendmailcmd", "tocmd", "cccmd", "tunnel":
		return true
	case "path":
		return strings.HasSuffix(section, "tool") || section == "browser" || section == "man"
	case "allow":
		return section == "protocol"
	case "update":
		return section == "submodule"
	}
	return false
}

func (r *reader) gitConfig(setting string, literal bool) {
	written, value, _ := strings.Cut(setting, "=")
	key := strings.ToLower(written)
	if known(key) && !gitKeyRunsCode(key) && key != "help.autocorrect" {
		r.mention(value)
		return
	}
	if !known(key) || strings.HasPrefix(key, "alias.") || key == "help.autocorrect" {
		r.opaque("the git command that " + written + " defines")
	} else if literal && isInertHelper(value) && !strings.HasPrefix(key, "include") && (key != "core.hookspath" || value == "") {
		return
	}
	r.loader("git -c " + describe(written))
	if literal && !strings.HasPrefix(key, "alias.") && !strings.HasSuffix(key, "path") {
		r.helper(strings.TrimPrefix(value, "!"))
	}
}

func (r *reader) git(p *programs.Program, args []string) {
	a := parseArguments(p, args, true)
	for _, o := range a.options {
		switch o.effect {
		case "chdir":
			r.path(o.value, mentioning)
			r.workIn(o.value)
		case "config", "config-env":
			r.gitConfig(o.value, o.effect == "config")
		case "exec-path":
			if o.value != "" {
				r.loader("git --exec-path")
			}
		}
	}
	r.optionEffects(&a)
	if len(a.operands) == 0 {
		return
	}
	verb, args := a.operands[0], a.operands[1:]
	var texts []string // options whose value is text
	switch verb {
	case "status", "check-ignore", "check-attr", "ls-files":
		return
	case "grep":
		r.gitGrep(args, !a.has("config") && !a.has("config-env") && !a.has("mention") && r.implied("git") == nil)
		return
	case "add", "stage":
		from := len(r.out)
		r.mentions(args)
		// An option may print the file, or add one that git ignores.
		isPlain := !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && arg != "--" && arg != "-A" })
		for i := range r.out[from:] {
			r.out[from+i].Staged = isPlain
		}
		return
	case "commit", "tag", "merge", "stash", "notes":
		texts = []string{"-m", "-am", "--message"}
	case "log", "shortlog", "rev-list":
		texts = []string{"--grep", "--author", "-S", "-G"}
	case "config": // a key that runs code, followed by its value
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, ".") && gitKeyRunsCode(strings.ToLower(arg)) }); i >= 0 && i+1 < len(args) {
			file := ".git/config"
			if slices.Contains(args, "--global") {
				file = r.ctx.Home + "/.gitconfig"
			}
			r.emit(action.Action{Kind: action.Write, Role: action.Mention, Target: file, Dir: cmp.Or(r.st.dir, r.ctx.Dir)})
		}
	case "clone":
		for i, arg := range args {
			if setting, ok := strings.CutPrefix(arg, "--config="); ok {
				r.gitConfig(setting, true)
			} else if (arg == "-c" || arg == "--config") && i+1 < len(args) {
				r.gitConfig(args[i+1], true)
			}
		}
	}
	from := 0
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if name, _, attached := strings.Cut(args[i], "="); slices.Contains(texts, name) {
			r.mentions(args[from:i])
			if !attached {
				i++
			}
			from = min(i+1, len(args))
		}
	}
	r.mentions(args[from:])
}

// workIn moves to the folder that a program is told to work in.
func (r *reader) workIn(dir string) {
	_, linked := r.throughLink(dir, r.st.dir, false)
	if linked || !known(dir) || r.st.dir == "" && !isAbs(dir) || len(r.st.dir) > maxPath {
		r.setDir("")
	} else {
		r.setDir(under(r.st.dir, dir))
	}
}
