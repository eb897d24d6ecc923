package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/patch"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// maxTargets is the number of paths or URLs that one call's parameters may name.
const maxTargets = 10_000

// folderParams move the base of relative paths in some tools, and are ignored
// by others, so a call with one is judged both ways.
var folderParams = []string{"workdir", "cwd", "dir_path", "directory"}

// read turns a call into actions. The ruling, if any, is on the call's form.
func (r *Rules) read(call *Call, t *tool) ([]action.Action, *Ruling) {
	in := reader{params: listParams(call.Params), tool: t, home: r.base.Home, skill: r.skill.Dir, dir: r.base.Workspace}
	in.enter(call.Cwd)
	repeats := func(param string) bool { text, _ := call.Params[param].(string); return text == call.Resource }
	if call.Resource != "" && t.kind != action.Use && !t.bound && !slices.ContainsFunc(t.params, repeats) {
		return nil, unreadable(fmt.Sprintf("its resource belongs in the parameter %s", t.params[0]))
	}
	var refusal *Ruling
	switch {
	case t.kind == action.Use:
		in.readResources(call.Resource)
	case len(call.Params) == 0 && t.bound && t.name == call.Tool:
	case len(call.Params) == 0:
		return []action.Action{{Kind: t.kind, Role: action.ByName}}, nil
	case t.kind == action.Exec:
		var commands []string
		in.inFolders(func() { commands = in.readCommands() })
		for _, command := range commands {
			if r.needsArgv == nil {
				break
			}
			if _, simple := shell.Simple(command); !simple || !r.toArgv || !r.rewrites(call, t) {
				refusal = r.needsArgv
			}
		}
	case t.kind == action.Net:
		in.readURLs()
	default:
		in.inFolders(in.readPaths)
	}
	if in.err == nil && len(in.actions) == 0 && !t.bound {
		in.err = fmt.Errorf("it has no %s", strings.Join(t.params, " or "))
	}
	if in.err != nil {
		return nil, unreadable(in.err.Error())
	}
	return in.actions, refusal
}

// rewrites reports whether a call's command is its only one, so that an
// argument list can take its place.
func (p *Policy) rewrites(call *Call, t *tool) bool {
	_, isText := call.Params["command"].(string)
	return t != nil && t.kind == action.Exec && isText && call.Params["argv"] == nil && call.Params["args"] == nil
}

// Rewrite returns the parameters with which an allowed call is to run. They are
// its own, unless the policy turns a simple command into an argument list.
func (p *Policy) Rewrite(call *Call) map[string]any {
	if !p.toArgv {
		return call.Params
	}
	command, _ := call.Params["command"].(string)
	argv, simple := shell.Simple(command)
	if !simple || !p.rewrites(call, p.tools.byName[call.Tool]) {
		return call.Params
	}
	params := maps.Clone(call.Params)
	delete(params, "command")
	params["argv"] = argv
	return params
}

// ForcedParams returns the parameters of a call of exec with those that the
// policy forces, or nil if it forces none.
func (p *Policy) ForcedParams(call *Call) map[string]any {
	if len(p.forced) == 0 || call.Tool != "exec" {
		return nil
	}
	params := maps.Collect(maps.All(call.Params))
	maps.Copy(params, p.forced)
	return params
}

// Rewrites reports whether [Policy.Rewrite] ever changes a call.
func (p *Policy) Rewrites() bool { return p.toArgv }

// reader collects one call's actions, and the first error.
type reader struct {
	params           []parameter
	tool             *tool
	home, skill, dir string
	actions          []action.Action
	err              error
}

type parameter struct {
	name  string
	value any
}

// listParams returns the parameters that have a value. They are searched
// several times, and a short list is quicker to go through than a map.
func listParams(params map[string]any) []parameter {
	list := make([]parameter, 0, len(params))
	for name, value := range params {
		if value != nil {
			list = append(list, parameter{name, value})
		}
	}
	return list
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// each visits the values of the named parameters. Some decoders ignore a key's
// case, so every spelling counts.
func (r *reader) each(names []string, visit func(name string, value any)) {
	for _, name := range names {
		for _, p := range r.params {
			if p.name == name {
				visit(name, p.value)
			}
		}
	}
	for _, p := range r.params {
		if !slices.Contains(names, p.name) && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(p.name, name) }) {
			visit(p.name, p.value)
		}
	}
}

// texts returns the named parameters' texts. A list is taken only if lists is set.
func (r *reader) texts(names []string, lists func(name string) bool) (texts []string) {
	r.each(names, func(name string, value any) {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		} else if list, ok := textList(value); ok && lists != nil && lists(name) {
			texts = append(texts, list...)
		} else {
			r.fail("its %s is not text", name)
		}
	})
	if len(texts) > maxTargets {
		r.fail("it names more than %d things at once", maxTargets)
		return nil
	}
	return texts
}

// takesList is true of "paths", and of whatever an operator has mapped.
func takesList(name string) bool {
	return !slices.Contains([]string{"path", "file_path", "url", "targetUrl"}, name)
}

func textList(value any) ([]string, bool) {
	items, ok := value.([]any)
	if !ok {
		list, ok := value.([]string)
		return list, ok
	}
	list := make([]string, len(items))
	for i, item := range items {
		if list[i], ok = item.(string); !ok {
			return nil, false
		}
	}
	return list, true
}

// enter moves the folder against which relative paths resolve. It cleans
// nothing, as ".." means the parent of where a link leads.
func (r *reader) enter(dir string) {
	switch dir = paths.ExpandHome(dir, r.home); {
	case path.IsAbs(dir):
		r.dir = dir
	case dir != "":
		r.dir += "/" + dir
	}
}

// inFolders reads the call from each folder that it may run in.
func (r *reader) inFolders(read func()) {
	folders := slices.Compact(r.texts(folderParams, nil))
	switch {
	case len(folders) > 1:
		r.fail("it names more than one working folder")
	case len(folders) == 1:
		if r.tool.kind != action.Exec || !slices.ContainsFunc(r.params, func(p parameter) bool { return p.name == "workdir" }) {
			read()
		}
		r.enter(folders[0])
	}
	read()
}

func (r *reader) readResources(given string) {
	resources := r.texts(r.tool.params, takesList)
	if len(resources) == 0 || given != "" {
		resources = append(resources, given)
	}
	for _, resource := range resources {
		r.actions = append(r.actions, action.Action{Target: resource})
	}
}

// readCommands returns the commands that were given as strings.
func (r *reader) readCommands() []string {
	ctx := shell.Context{Dir: r.dir, Home: r.home}
	r.each([]string{"env"}, func(_ string, value any) { ctx.Env = r.environment(ctx.Env, value) })
	if _, set := ctx.Env[skillVariable]; !set && r.skill != "" && r.mentions(skillVariable) {
		ctx.Env = maps.Collect(maps.All(ctx.Env))
		ctx.Env[skillVariable] = r.skill
	}
	add := func(actions []action.Action, err error) {
		switch {
		case err != nil:
			r.fail("its command cannot be read: %w", err)
		case r.actions == nil:
			r.actions = actions
		default:
			r.actions = append(r.actions, actions...)
		}
	}
	commands := r.texts(r.tool.params, nil)
	args := r.texts([]string{"args"}, takesList)
	for _, command := range commands {
		// A tool that knows no args would run the command as it stands.
		if len(args) == 0 || strings.ContainsAny(command, " \t\n;&|<>$`(#") {
			add(shell.Read(command, ctx))
		}
		if len(args) > 0 {
			line := []string{command}
			for _, arg := range args {
				line = append(line, Quote(arg))
			}
			add(shell.Read(strings.Join(line, " "), ctx))
		}
	}
	r.each([]string{"argv"}, func(_ string, value any) {
		if argv, ok := textList(value); ok {
			add(shell.ReadArgv(argv, ctx))
		} else {
			r.fail("its argv is not a list of texts")
		}
	})
	return commands
}

// skillVariable means the skill's folder, in a command as in a rule.
const skillVariable = "CLAUDE_SKILL_DIR"

func (r *reader) mentions(variable string) bool {
	return slices.ContainsFunc(r.params, func(p parameter) bool {
		text, _ := p.value.(string)
		return strings.Contains(text, variable)
	})
}

func (r *reader) environment(env map[string]string, value any) map[string]string {
	if env != nil {
		r.fail("it has more than one env")
	}
	if given, ok := value.(map[string]string); ok {
		return given
	}
	given, ok := value.(map[string]any)
	env = make(map[string]string, len(given))
	for name, value := range given {
		ok = ok && scalar(value) != nil
		env[name] = fmt.Sprint(value)
	}
	if !ok {
		r.fail("its env is not an object of texts")
	}
	return env
}

func (r *reader) readURLs() {
	request := r.request()
	for _, url := range r.texts(r.tool.params, takesList) {
		if !r.tool.bound || url != "about:blank" {
			a := action.Action{Kind: action.Net, Target: url}
			if !hosts.MayOverrideMethod(url) {
				a.Request = request
			}
			r.actions = append(r.actions, a)
		}
	}
}

func (r *reader) readPaths() {
	names := r.texts(r.tool.params, takesList)
	if r.tool.kind == action.Write {
		for _, text := range slices.Concat(r.texts([]string{"input"}, nil), r.texts(r.tool.patches, nil)) {
			patched, err := patch.Paths(text)
			if err != nil || len(patched) > maxTargets {
				r.fail("its patch cannot be read: %w", cmp.Or(err, errTooManyFiles))
			}
			names = append(names, patched...)
		}
	}
	if r.tool.lesser && (len(names) == 0 || len(names) == 1 && names[0] == "") {
		names = []string{"."}
	}
	globs := r.texts(r.tool.globs, takesList)
	if len(names)*len(globs) > maxTargets {
		r.fail("it names more than %d things at once", maxTargets)
		return
	}
	for _, name := range names {
		if strings.HasPrefix(fold(name[:min(len(name), 5)]), "file:") || name != "~" && strings.HasPrefix(name, "~") && strings.Contains(name, "/") && name[1] != '/' {
			r.fail("the path %.300q may be read in more than one way; give it in full", name)
		}
		name = paths.ExpandHome(name, r.home)
		if r.tool.name == "Grep" {
			r.addGrep(name, globs)
			continue
		}
		if r.tool.name == "read_many_files" {
			r.addMany(name)
		}
		if len(globs) == 0 {
			r.addPath(name)
		}
		for _, glob := range globs {
			r.addSearch(name, glob)
		}
	}
}

var errTooManyFiles = errors.New("it names too many files")

func (r *reader) addPath(name string) {
	r.actions = append(r.actions, action.Action{Kind: r.tool.kind, Target: name, Dir: r.dir, Recursive: r.tool.recursive, NamesOnly: r.tool.name == "Glob" || r.tool.name == "ls"})
}

// addSearch reads a Glob of a folder. The pattern's literal start moves the search.
func (r *reader) addSearch(folder, glob string) {
	var start string
	if start, glob = doublestar.SplitPattern(paths.ExpandHome(glob, r.home)); path.IsAbs(start) {
		folder = start
	} else if start != "." {
		folder += "/" + start
	}
	if slices.Contains(strings.FieldsFunc(glob, func(c rune) bool { return strings.ContainsRune("/{,}", c) }), "..") ||
		slices.ContainsFunc([]string{"{/", ",/", "{~", ",~"}, func(escape string) bool { return strings.Contains(glob, escape) }) {
		r.fail("the pattern %.300q may leave the folder that is searched; give the folder as path", glob)
	}
	r.addPath(folder)
	selected, err := shell.ReadGlob(folder, glob, shell.Context{Dir: r.dir, Home: r.home})
	if err != nil {
		r.fail("the pattern %.300q cannot be read: %w", glob, err)
	}
	for _, a := range selected {
		a.NamesOnly = true
		r.actions = append(r.actions, a)
	}
}
