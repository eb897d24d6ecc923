package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// This file finds the reach of each kind of action, whatever the skill's entries grant.

// reachOfTool is that of a tool of no known kind, which may be an MCP server's.
func reachOfTool(q *query, served *Served) []reach.Reach {
	q.conditional = true // the question names the tool, so it cannot be settled ahead
	switch {
	case served != nil && served.Server != "":
		return []reach.Reach{{Kind: reach.Server, Target: served.Server, Entry: toolEntry("mcp__" + served.Server)}}
	case (served == nil || served.Native) && all.StaysInProject(q.tool):
		return nil
	case all.Schedules(q.tool):
		return []reach.Reach{{Kind: reach.Wake, Target: q.tool, Entry: toolEntry(q.tool)}}
	}
	return []reach.Reach{{Kind: reach.Tool, Target: q.tool, Entry: toolEntry(q.tool)}}
}

// toolEntry returns a tool's name, or "" if as an entry that would grant more than the tool.
func toolEntry(name string) string {
	entry, err := manifest.ParseEntry(name)
	isReserved := reserved.ForUser(name) || slices.Contains([]string{manifest.Project, "Package", "Env", secret.Tool}, name)
	isKind := KindOf(name) != action.Use && !builtinTools[builtinIndex(name)].bound
	if err != nil || entry.Scoped || strings.Contains(name, "*") || isReserved || isKind {
		return ""
	}
	return name
}

func (r *Rules) reachOfURL(q *query, t *Target) []reach.Reach {
	switch {
	case r.skill.None:
		return nil
	case t.Unknown:
		return []reach.Reach{reach.UnknownHost}
	case t.Role == action.Mention && programs.UseForge.Has(q.program):
		return nil // their repositories are judged with the program, and other URLs are text
	case !q.confined && reach.InRemotes(t.URL, r.remotes()):
		return nil
	}
	return []reach.Reach{reach.OfHost(t.URL)}
}

func (r *Rules) reachOfPath(q *query, t *Target) []reach.Reach {
	file, isFolder := t.Path, t.isDir
	if t.Unknown {
		file, isFolder = knownFolder(t), true
	}
	switch {
	case t.Kind == action.Read && !q.confined && (r.skill.None || opensNothingNew(t)):
		return nil // before any look at the disk, as a search asks this of every file
	case file == "", r.project.Holds(file):
		return nil
	case q.confined:
		return []reach.Reach{r.project.Elsewhere(t.Kind, file, isFolder)}
	case r.hostKeeps(file, t.Kind):
		return nil
	case t.Kind == action.Write:
		return r.project.OfWrite(file, isFolder, t.Removes && t.Recursive)
	}
	found := r.project.OfRead(file, isFolder)
	if t.Key && found != nil { // a yes to logging in with it is none to reading it
		return slices.DeleteFunc(reachOfFile(credentialClass, t, file), r.protections.approves)
	}
	return found
}

// knownFolder returns the folder in which a path that is known only at run time starts, or "".
func knownFolder(t *Target) string {
	start, _, _ := strings.Cut(t.Target, "$")
	if start == "" || t.Dir == "" && !path.IsAbs(start) {
		return ""
	}
	resolved, _ := paths.Resolve("/", path.Dir(absoluteIn(t.Dir, start+"x")), false) // what does not resolve cannot be opened
	return resolved.Path
}

// opensNothingNew reports whether a read only lists names, is of a file in a folder
// whose search is judged, or is a word such as "/" or "..", which may be no path at all.
func opensNothingNew(t *Target) bool {
	return t.NamesOnly || t.found && !t.walked || t.Role == action.Mention && (!t.exists || strings.Trim(t.Target, "./") == "")
}

func (r *Rules) reachOfExec(q *query, t *Target) []reach.Reach {
	switch {
	case t.Role == action.Variable:
		return reach.OfVariable(t.Target)
	case t.Unknown:
		return q.reachOfUnknown(t)
	case len(t.Argv) == 0:
		return nil
	}
	command := programs.Parse(t.Argv)
	q.program = command.Name
	found := q.reachOfScript(t, command.Script())
	switch {
	case t.Role == action.Builtin:
		return found
	case r.skill.None:
		found = append(found, reach.Destroys(&t.Action)...)
		if len(r.skill.Declaration.BlockedTools) == 0 { // else the user may have blocked some reach
			return found
		}
	}
	if programs.UseProject.Has(command.Name) {
		found = append(found, r.reachOfFolder(q, t.Dir)...)
	}
	for _, x := range r.project.OfProgram(&t.Action, r.remotes) {
		// A private address is protected from these programs too, unless an entry names it.
		if url, err := hosts.Parse("https://" + x.Target); x.Kind == reach.Host && err == nil && url.Private() && r.entryOn(q, t, x) == nil {
			x = reachOfAddress(url)
		}
		if r.skill.None && x.Destructive() || x.Protected() && r.protections.approves(x) {
			continue
		}
		found = append(found, x)
	}
	return found
}

// reachOfFolder is that of running a program such as git or make, which reads the folder that it runs in.
func (r *Rules) reachOfFolder(q *query, dir string) []reach.Reach {
	if dir == "" || dir == r.base.Workspace {
		return nil
	}
	resolved, _ := paths.Resolve("/", dir, false) // nothing runs in one that does not resolve
	folder := Target{Action: action.Action{Kind: action.Read, Role: action.Operand}, Path: resolved.Path, isDir: true}
	folder.own = r.skill.Dir != "" && paths.Within(folder.Path, r.skill.Dir)
	if ruling := r.permitInProject(q, &folder); ruling != nil {
		return ruling.Reach
	}
	return nil
}

// reachOfUnknown is that of running something that is known only at run time.
func (q *query) reachOfUnknown(t *Target) []reach.Reach {
	what, download := "something that is known only at run time", "a program's output"
	if !strings.Contains(t.Target, "$") { // else it holds the reader's stand-ins, and the command says it better
		what, download = what+" ("+t.Target+")", t.Target
	}
	switch {
	case q.downloads():
		return []reach.Reach{{Kind: reach.Download, Target: download}}
	case q.served != nil && q.bound: // an entry names the tool that runs it
		return nil
	case q.served != nil && q.served.Server != "":
		name := "mcp__" + q.served.Server + "__" + q.tool
		return []reach.Reach{{Kind: reach.Tool, Target: name, Entry: toolEntry(name)}}
	}
	return []reach.Reach{{Kind: reach.Hidden, Target: what}}
}
