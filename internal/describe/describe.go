package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// description collects what one call does with local files, hosts and commands, and the first error.
type description struct {
	site    *Site
	call    *policy.Call
	actions []action.Action
	err     error
}

// What the parameters of a tool that no table knows are likely to hold.
const (
	likelyPaths    = "path paths file files file_path file_paths target_file dir_path local_path"
	likelyCommands = "command cmd command_line"
)

// writingVerbs in the name of such a tool say that it changes those files.
var writingVerbs = []string{"write", "edit", "create", "replace", "insert", "patch", "append", "save", "delete", "remove", "move"}

// fromTable describes a call of a tool that the host's table knows.
func (d *description) fromTable(t *hosts.Tool) {
	d.files(t.Reads, action.Read, action.Direct)
	d.files(t.Writes, action.Write, action.Direct)
	d.commands(t.Commands)
	if t.Mentions != nil {
		for _, name := range t.Mentions(d.call.Params) {
			d.file(name, action.Read, action.Mention)
		}
	}
	if t.AmountsTo != nil {
		command := action.Action{Kind: action.Exec, Role: action.Mention, Dir: d.site.dir()}
		for _, word := range t.AmountsTo(d.call.Params) {
			command.Argv = append(command.Argv, action.Word{Text: word})
		}
		if command.Argv != nil {
			d.actions = append(d.actions, command)
		}
	}
}

// guess holds an unknown tool's likely paths and commands against the blocks and protections.
func (d *description) guess() {
	if !hasLikelyParam(d.call.Params) {
		return
	}
	d.files(likelyPaths, action.Read, action.Mention)
	if slices.ContainsFunc(writingVerbs, func(verb string) bool { return strings.Contains(strings.ToLower(d.call.Tool), verb) }) {
		d.files(likelyPaths, action.Write, action.Mention)
	}
	d.commands(likelyCommands)
}

var likelyParams = strings.Fields(strings.ReplaceAll(likelyPaths+" "+likelyCommands, "_", ""))

// hasLikelyParam is a quick test, as most calls to unknown tools have none.
func hasLikelyParam(params map[string]any) bool {
	for name := range params {
		name = strings.ReplaceAll(name, "_", "")
		if slices.ContainsFunc(likelyParams, func(likely string) bool { return strings.EqualFold(name, likely) }) {
			return true
		}
	}
	return false
}

// files adds the files and URLs that some parameters name.
func (d *description) files(params string, kind action.Kind, role action.Role) {
	for param := range strings.FieldsSeq(params) {
		for _, value := range hosts.Values(d.call.Params, param) {
			if list, ok := value.([]any); ok { // an object there stands for a file that is already uploaded
				value = slices.DeleteFunc(slices.Clone(list), func(item any) bool { _, isObject := item.(map[string]any); return isObject })
			}
			names, err := hosts.Texts(param, value)
			d.fail(err, role)
			for _, name := range names {
				d.file(name, kind, role)
			}
		}
	}
}

// file adds a file or a URL, under each reading that the host may take of it.
func (d *description) file(name string, kind action.Kind, role action.Role) {
	names := []string{name}
	if d.site.Host.Media != nil {
		names = d.site.Host.Media(d.site.speller(d.call), name)
	}
	for _, name := range names {
		var others []string
		if !servers.IsURL(name) {
			var err error
			others, err = d.site.readings(d.call, name)
			d.fail(err, role)
		}
		for _, reading := range append(others, name) {
			actions, err := d.site.servers().Locate(reading, kind, role)
			d.fail(err, role)
			d.actions = append(d.actions, actions...)
		}
	}
}

// commands adds what the commands in some parameters would do, as far as they can be read.
func (d *description) commands(params string) {
	at := shell.Context{Dir: d.site.dir(), Home: d.site.Home}
	for param := range strings.FieldsSeq(params) {
		for _, value := range hosts.Values(d.call.Params, param) {
			var actions []action.Action
			if command, isText := value.(string); isText {
				actions, _ = shell.Read(command, at) // it may be in another language
			} else if argv, _ := hosts.Texts(param, value); argv != nil {
				actions, _ = shell.ReadArgv(argv, at)
			}
			for _, a := range actions {
				switch a.Role {
				case action.Builtin, action.Loader:
					continue
				case action.Variable:
				default:
					a.Role = action.Mention
				}
				d.actions = append(d.actions, a)
			}
		}
	}
}

// fail keeps an error, unless it is about what may be no path at all.
func (d *description) fail(err error, role action.Role) {
	if role != action.Mention {
		d.err = cmp.Or(d.err, err)
	}
}

// describeOwn describes a call of one of the host's own tools, if it does more than its name says.
func (s *Site) describeOwn(call *policy.Call, rules Rules) error {
	d, t := description{site: s, call: call}, s.Host.Tool(call.Tool)
	if t != nil {
		d.fromTable(t)
	} else if !rules.Maps(call.Tool) && !s.IsBookkeeping() {
		d.guess()
	}
	if d.actions != nil || d.err != nil {
		call.Served = &policy.Served{Native: true, Actions: d.actions, Bound: t == nil || !t.Viewer, Guessed: t == nil}
	}
	return d.err
}

// servers returns where the host's MCP servers run.
func (s *Site) servers() servers.Site {
	return servers.Site{Home: s.Home, Bases: func(bool) []string { return s.workspaces() }}
}
