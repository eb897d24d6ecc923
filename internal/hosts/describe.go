package hosts

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/servers"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

// Description collects what one call does with local files, hosts and commands, and the first error.
type Description struct {
	Speller
	servers servers.Site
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
func (d *Description) fromTable(t *Tool) {
	d.files(t.Reads, action.Read, action.Direct)
	d.files(t.Writes, action.Write, action.Direct)
	d.commands(t.Commands)
	if t.Describe != nil {
		t.Describe(d)
	}
}

// guess holds an unknown tool's likely paths and commands against the blocks and protections.
func (d *Description) guess() {
	if !hasLikelyParam(d.Call.Params) {
		return
	}
	d.files(likelyPaths, action.Read, action.Mention)
	if slices.ContainsFunc(writingVerbs, func(verb string) bool { return strings.Contains(strings.ToLower(d.Call.Tool), verb) }) {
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
func (d *Description) files(params string, kind action.Kind, role action.Role) {
	for param := range strings.FieldsSeq(params) {
		for _, value := range valuesAt(d.Call.Params, param, likeName) {
			if list, ok := value.([]any); ok { // an object there stands for a file that is already uploaded
				value = slices.DeleteFunc(slices.Clone(list), func(item any) bool { _, isObject := item.(map[string]any); return isObject })
			}
			names, err := servers.Texts(param, value)
			d.fail(err, role)
			for _, name := range names {
				d.File(name, kind, role)
			}
		}
	}
}

// File adds a file or a URL, under each reading that the host may take of it.
func (d *Description) File(name string, kind action.Kind, role action.Role) {
	names := []string{name}
	if d.site.Host.Media != nil {
		names = d.site.Host.Media(d.Speller, name)
	}
	for _, name := range names {
		var others []string
		if !servers.IsURL(name) {
			var err error
			others, err = d.readings(name)
			d.fail(err, role)
		}
		for _, reading := range append(others, name) {
			actions, err := d.servers.Locate(reading, kind, role)
			d.fail(err, role)
			d.actions = append(d.actions, actions...)
		}
	}
}

// commands adds what the commands in some parameters would do, as far as they can be read.
func (d *Description) commands(params string) {
	at := shell.Context{Dir: d.Dir, Home: d.site.Home}
	for param := range strings.FieldsSeq(params) {
		for _, value := range valuesAt(d.Call.Params, param, likeName) {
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

// AmountsTo adds the host's own command that does the same, for the protections to judge.
func (d *Description) AmountsTo(words ...string) {
	command := action.Action{Kind: action.Exec, Role: action.Mention, Dir: d.Dir}
	for _, word := range words {
		command.Argv = append(command.Argv, action.Word{Text: word})
	}
	d.actions = append(d.actions, command)
}

// fail keeps an error, unless it is about what may be no path at all.
func (d *Description) fail(err error, role action.Role) {
	if role != action.Mention {
		d.err = cmp.Or(d.err, err)
	}
}

// describeOwn describes a call of one of the host's own tools, if it does more than its name says.
func (s *Site) describeOwn(call *policy.Call, rules Rules) error {
	d, t := s.newDescription(call), s.Host.Tool(call.Tool)
	if t != nil {
		d.fromTable(t)
	} else if !rules.Maps(call.Tool) && !s.IsBookkeeping() {
		d.guess()
	}
	if d.actions != nil || d.err != nil {
		call.Served = &policy.Served{Native: true, Actions: d.actions, Bound: t == nil || !t.Viewer}
	}
	return d.err
}

func (s *Site) newDescription(call *policy.Call) *Description {
	return &Description{Speller: s.speller(call), servers: servers.Site{Home: s.Home, Bases: func(bool) []string { return s.workspaces() }}}
}

// Exists reports whether a file does.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
