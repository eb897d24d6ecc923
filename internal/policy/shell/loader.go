package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// loaderKind says how a variable makes programs load code.
type loaderKind uint8

const (
	harmless    loaderKind = iota
	searchPath             // even an empty value changes what is loaded
	loadsCode              // an empty value loads nothing
	namesHelper            // a program to start, which may be one that does nothing
	configFile
)

// loaderOf is the table of variables that load code.
func loaderOf(name string) loaderKind {
	switch name {
	case "PATH", "path", "HOME", "EXECIGNORE":
		return searchPath
	case "BASH_ENV", "SHELLOPTS", "BASHOPTS", "PROMPT_COMMAND", "BASH_LOADABLES_PATH", "ZDOTDIR", "FPATH", "SHELL",
		"XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "GCONV_PATH", "GLIBC_TUNABLES", "OPENSSL_CONF", "OPENSSL_ENGINES", "OPENSSL_MODULES",
		"NODE_OPTIONS", "NODE_PATH", "NODE_REPL_EXTERNAL_MODULE", "BUN_OPTIONS",
		"PYTHONPATH", "PYTHONSTARTUP", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONBREAKPOINT", "PYTHONINSPECT",
		"PYTHONPYCACHEPREFIX", "PYTHONPLATLIBDIR", "PYTEST_PLUGINS",
		"PERL5OPT", "PERL5LIB", "PERLLIB", "PERL5DB", "RUBYOPT", "RUBYLIB", "GEM_PATH", "GEM_HOME", "BUNDLE_GEMFILE",
		"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH", "DOTNET_STARTUP_HOOKS", "CORECLR_PROFILER_PATH",
		"PHPRC", "PHP_INI_SCAN_DIR", "LUA_INIT", "LUA_PATH", "LUA_CPATH", "R_PROFILE", "R_PROFILE_USER", "TCLLIBPATH",
		"AWKPATH", "AWKLIBPATH", "RUSTC", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "MAKEFILES", "VIMINIT", "EXINIT",
		"GIT_EXEC_PATH", "GIT_TEMPLATE_DIR", "GIT_ALLOW_PROTOCOL", "LESSOPEN", "LESSCLOSE", "TAR_OPTIONS", "ZIPOPT",
		"RIPGREP_CONFIG_PATH", "CURL_HOME", "WGETRC":
		return loadsCode
	case "PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "AWS_PAGER", "SYSTEMD_PAGER", "EDITOR", "VISUAL", "GIT_EDITOR",
		"GIT_SEQUENCE_EDITOR", "GH_EDITOR", "KUBE_EDITOR", "SUDO_EDITOR", "FCEDIT", "BROWSER", "GH_BROWSER", "GIT_SSH", "GIT_SSH_COMMAND",
		"GIT_EXTERNAL_DIFF", "GIT_ASKPASS", "GIT_PROXY_COMMAND", "SSH_ASKPASS", "SUDO_ASKPASS", "RSYNC_RSH",
		"RSYNC_CONNECT_PROG", "KUBECTL_EXTERNAL_DIFF":
		return namesHelper
	case "ENV", "GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM":
		return configFile
	case "GIT_CONFIG_NOSYSTEM":
		return harmless
	}
	for _, prefix := range [...]string{"LD_", "DYLD_", "BASH_FUNC_", "GIT_CONFIG_"} {
		if strings.HasPrefix(name, prefix) {
			return loadsCode
		}
	}
	switch strings.ToLower(name) {
	case "npm_config_script_shell", "npm_config_node_options", "npm_config_userconfig", "npm_config_git":
		return loadsCode
	}
	return harmless
}

// isInertHelper reports whether a helper program, such as a pager, runs nothing of the line's choosing.
func isInertHelper(helper string) bool {
	return slices.Contains([]string{"", "cat", "true", "false", ":", "/bin/cat", "/bin/true", "/usr/bin/true"}, helper)
}

// helper reads the command line that a setting gives a program to start, such as its pager.
func (r *reader) helper(line string) {
	if known(line) && strings.Contains(line, " ") && !r.inScript() {
		r.childShell("bash", line, nil)
	}
}

// setting reads the effects of giving a variable a value.
func (r *reader) setting(name, text string) {
	r.noteGuardVariable(name)
	loads := false
	switch loaderOf(name) {
	case searchPath:
		loads = name != "path" || r.st.modes&lastPipe != 0 // zsh ties path to PATH
	case loadsCode:
		loads = text != ""
	case namesHelper:
		loads = !isInertHelper(text)
		defer r.helper(text)
	case configFile:
		// ENV more often names a stage. Only an interactive shell reads it, as startShell records.
		stages := []string{"dev", "development", "local", "test", "ci", "staging", "prod", "production"}
		loads = text != "" && text != "/dev/null" && (name != "ENV" || !slices.Contains(stages, text))
	}
	if loads {
		r.loader(name)
	}
	switch name {
	case "PS0", "PS1", "PS2", "PS4":
		if !known(text) || strings.ContainsAny(text, "`\\") || strings.Contains(text, "$") && strings.ContainsAny(text, "([{") {
			r.loader(name)
			r.prompt(text)
		}
	case "BASH_CMDS", "BASH_ALIASES":
		r.opaque("a command renamed through " + name)
	case "RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS":
		r.evaluate(text)
	case "GLOBIGNORE":
		r.setMode(dotGlob, true)
	}
}

func (r *reader) loader(setting string) {
	r.emit(action.Action{Kind: action.Exec, Role: action.Loader, Target: setting, Dir: r.st.dir})
}

// noteGuardVariable records the use of a variable, if it is one of the guard's own.
func (r *reader) noteGuardVariable(name string) {
	if isGuardVariable(name) {
		r.variable(name)
	}
}

func isGuardVariable(name string) bool {
	return strings.HasPrefix(name, "ZG_") || strings.HasPrefix(name, "CLAWGUARD_")
}

// noteSecret records the use of a variable whose name says that it is secret, if it may come from the environment.
func (r *reader) noteSecret(name string) {
	fromEnvironment := func(item string) bool { return holes(item)&inherited != 0 && strings.Contains(item, name) }
	if !r.inScript() && !isGuardVariable(name) && programs.LooksSecret(name) && (r.get(name) == nil || slices.ContainsFunc(r.items(name), fromEnvironment)) {
		r.variable(name)
	}
}

// onlyTested returns the variable of which `[ -n "$NAME" ]` learns no more than whether it is set.
func onlyTested(word *syntax.Word) *syntax.ParamExp {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	variable, _ := parts[0].(*syntax.ParamExp)
	if variable == nil || variable.Slice != nil || variable.Repl != nil || variable.Exp != nil && variable.Exp.Word != nil {
		return nil
	}
	return variable
}

func (r *reader) variable(name string) {
	r.emit(action.Action{Kind: action.Exec, Role: action.Variable, Target: name, Dir: r.st.dir})
}
