package host

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/host/servers"
	"github.com/clawguard/clawguard/policy"
	"github.com/clawguard/clawguard/policy/action"
	"github.com/clawguard/clawguard/policy/shell"
)

// description collects what one call does with local files, hosts and commands, and the first error.
type description struct {
	speller
	site    servers.Site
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
func (d *description) fromTable(t *tool) {
	d.files(t.reads, action.Read, action.Direct)
	d.files(t.writes, action.Write, action.Direct)
	d.commands(t.commands)
	if t.describe != nil {
		t.describe(d)
	}
}

// guess holds an unknown tool's likely paths and commands against the blocks and protections.
func (d *description) guess() {
	d.files(likelyPaths, action.Read, action.Mention)
	if slices.ContainsFunc(writingVerbs, func(verb string) bool { return strings.Contains(strings.ToLower(d.call.Tool), verb) }) {
		d.files(likelyPaths, action.Write, action.Mention)
	}
	d.commands(likelyCommands)
}

// files adds the files and URLs that some parameters name.
func (d *description) files(params string, kind action.Kind, role action.Role) {
	for param := range strings.FieldsSeq(params) {
		for _, value := range valuesAt(d.call.Params, param, likeName) {
			if list, ok := value.([]any); ok { // an object there stands for a file that is already uploaded
				value = slices.DeleteFunc(slices.Clone(list), func(item any) bool { _, isObject := item.(map[string]any); return isObject })
			}
			names, err := servers.Texts(param, value)
			d.fail(err, role)
			for _, name := range names {
				d.file(name, kind, role)
			}
		}
	}
}

func (d *description) file(name string, kind action.Kind, role action.Role) {
	names := []string{name}
	if d.host.media != nil {
		names = d.host.media(d.speller, name)
	}
	for _, name := range names {
		var others []string
		if !servers.IsURL(name) {
			var err error
			others, err = d.readings(name)
			d.fail(err, role)
		}
		for _, reading := range append(others, name) {
			actions, err := d.site.Locate(reading, kind, role)
			d.fail(err, role)
			d.actions = append(d.actions, actions...)
		}
	}
}

// commands adds what the commands in some parameters would do, as far as they can be read.
func (d *description) commands(params string) {
	at := shell.Context{Dir: d.dir, Home: d.home}
	for param := range strings.FieldsSeq(params) {
		for _, value := range valuesAt(d.call.Params, param, likeName) {
			var actions []action.Action
			if command, isText := value.(string); isText {
				actions, _ = shell.Read(command, at) // it may be in another language
			} else if argv, _ := servers.Texts(param, value); argv != nil {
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

// amountsTo adds the host's own command that does the same, for the protections to judge.
func (d *description) amountsTo(words ...string) {
	command := action.Action{Kind: action.Exec, Role: action.Mention, Dir: d.dir}
	for _, word := range words {
		command.Argv = append(command.Argv, action.Word{Text: word})
	}
	d.actions = append(d.actions, command)
}

// fail keeps an error, unless it is about what may be no path at all.
func (d *description) fail(err error, role action.Role) {
	if role != action.Mention {
		d.err = cmp.Or(d.err, err)
	}
}

// describeOwn describes a call of one of the host's own tools, if it does more than its name says.
func (j *judge) describeOwn(call *policy.Call) error {
	d, t := j.newDescription(call), j.Host.tool(call.Tool)
	_, mapped := j.file.Tools[call.Tool]
	if t != nil {
		d.fromTable(t)
	} else if !mapped && !policy.KnowsTool(call.Tool) && !j.isBookkeeping() {
		d.guess()
	}
	if d.actions != nil || d.err != nil {
		call.Served = &policy.Served{Native: true, Actions: d.actions, Bound: t == nil || !t.viewer}
	}
	return d.err
}

func (j *judge) newDescription(call *policy.Call) *description {
	return &description{speller: j.speller(call), site: servers.Site{Home: j.place.Home, Bases: func(bool) []string { return j.workspaces() }}}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
