package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/manifest"
)

var (
	inProject = &Ruling{Effect: Allow, Rule: manifest.Project, Why: "it stays within the project"}
	trusted   = &Ruling{Effect: Allow, Rule: reach.Trusted, Why: "the user trusts the skill"}
)

// Project returns the project in which the policy judges calls.
func (p *Policy) Project() *reach.Project { return p.project }

// permitInProject is [Rules.permit] under the Project grant. What no block denies is
// allowed, unless it is reach that no entry grants.
func (r *Rules) permitInProject(q *query, t *Target) *Ruling {
	var listed *Ruling
	if t.Role != action.Variable {
		listed = r.entries.decide(q, t, nil)
	}
	var beyond []reach.Reach
	switch {
	case listed != nil && listed.Effect == Deny:
		return listed
	case t.own && t.Kind == action.Read:
		return r.ownRead
	case t.approved, t.Role == action.ByName:
	case t.Kind == action.Exec:
		beyond = slices.DeleteFunc(r.reachOfExec(q, t), func(x reach.Reach) bool { return r.grantsReach(q, t, x) })
	case listed != nil:
		return listed
	case t.Kind == action.Use && !q.bound:
		beyond = reachOfTool(q, nil)
	case t.Kind == action.Use:
		if tool := r.toolOf(q); tool.kind == action.Net { // a browser does more than fetch
			beyond = reachOfTool(q, nil)
		}
	case t.Kind == action.Net:
		beyond = r.reachOfURL(q, t)
	default:
		beyond = r.reachOfPath(q, t)
	}
	if ruling := r.askAbout(beyond); ruling != nil || t.Role == action.Mention || t.Role == action.Variable {
		return ruling
	}
	return inProject
}

// askAbout returns the question about some reach, or nil if there is none.
func (r *Rules) askAbout(beyond []reach.Reach) *Ruling {
	if r.skill.None {
		beyond = slices.DeleteFunc(beyond, func(x reach.Reach) bool { return !x.Destructive() })
	}
	if len(beyond) == 0 {
		return nil
	} else if r.skill.Trusted {
		return trusted
	}
	var whats []string
	for _, x := range beyond[:min(len(beyond), maxReachShown)] {
		whats = append(whats, x.What())
	}
	why := "it would " + strings.Join(whats, ", and ")
	if !r.skill.None {
		why = fmt.Sprintf("the skill %s may work in the project, but %s", r.skill.ID, why)
	}
	return &Ruling{Effect: Ask, Reason: ConfirmationRequired, Rule: manifest.Project, Why: why, Reach: beyond}
}

const maxReachShown = 8

// gather makes a question about one action's reach a question about the whole call's.
func (r *Rules) gather(q *query, ruling *Ruling) *Ruling {
	if ruling == nil || ruling.Effect != Ask || q.beyond == nil {
		return ruling
	}
	all := r.askAbout(q.beyond)
	if ruling.Reach == nil { // some rule asks too
		both := *ruling
		both.Why, both.Reach, both.Also = both.Why+". Also, "+all.Why, all.Reach, both.Why
		return &both
	}
	return all
}

// noteReach keeps the reach that a ruling asks about, up to what one question can show.
func (q *query) noteReach(ruling *Ruling) {
	if ruling == nil {
		return
	}
	for _, x := range ruling.Reach {
		same := func(other reach.Reach) bool { return other == x || x.Entry != "" && other.Entry == x.Entry }
		switch {
		case slices.ContainsFunc(q.beyond, same):
		case len(q.beyond) < maxReachShown-1:
			q.beyond = append(q.beyond, x)
		default:
			q.beyond = append(q.beyond[:maxReachShown-1], reach.Reach{Kind: reach.Hidden, Target: "more than fits in a question"})
		}
	}
}

// reachOfTool is that of a tool of no known kind, which may be an MCP server's.
func reachOfTool(q *query, served *Served) []reach.Reach {
	q.conditional = true // the question names the tool, so it cannot be settled ahead
	x := reach.Reach{Kind: reach.Tool, Target: q.tool, Entry: q.tool}
	switch {
	case served != nil && served.Server != "":
		x = reach.Reach{Kind: reach.Server, Target: served.Server, Entry: "mcp__" + served.Server}
	case (served == nil || served.Native) && all.StaysInProject(q.tool):
		return nil
	case all.Schedules(q.tool):
		x.Kind = reach.Wake
	}
	if entry, err := manifest.ParseEntry(x.Entry); err != nil || entry.Scoped || strings.Contains(x.Entry, "*") || slices.Contains([]string{manifest.Project, reach.Trusted, reach.Unconfined, "Package", "Env"}, x.Entry) {
		x.Entry = ""
	}
	return []reach.Reach{x}
}

func (r *Rules) reachOfURL(q *query, t *Target) []reach.Reach {
	switch {
	case t.Unknown:
		return []reach.Reach{reach.UnknownHost}
	case r.skill.None:
		return nil
	case t.Role == action.Mention && programs.UseForge.Has(q.program):
		return nil // their repositories are judged with the program, and other URLs are text
	case !q.confined && reach.InRemotes(t.URL, r.remotes()):
		return nil
	}
	return []reach.Reach{reach.OfHost(t.URL)}
}

func (r *Rules) reachOfPath(q *query, t *Target) []reach.Reach {
	file, isFolder := t.Path, t.isDir
	if t.Unknown { // all that may be known is the folder in which it starts
		start, _, _ := strings.Cut(t.Target, "$")
		if !path.IsAbs(start) {
			return nil
		}
		resolved, _ := paths.Resolve("/", path.Dir(start+"x"), false) // what does not resolve cannot be opened
		file, isFolder = resolved.Path, true
	}
	reads := t.Kind == action.Read
	switch {
	case file == "", r.project.Holds(file):
		return nil
	case q.confined:
		return []reach.Reach{r.project.Elsewhere(t.Kind, file, isFolder)}
	case reads && (r.skill.None || t.NamesOnly):
		return nil
	case reads && t.Role == action.Mention && (!t.exists || paths.Within(r.project.Home, file) || paths.Within(r.project.Folders[0], file)):
		return nil // a word such as "/" or ".." may be no path at all
	case r.hostKeeps(file, t.Kind):
		return nil
	case reads:
		return r.project.OfRead(file, isFolder)
	}
	return r.project.OfWrite(file, isFolder, t.Removes && t.Recursive)
}

func (r *Rules) reachOfExec(q *query, t *Target) (found []reach.Reach) {
	switch {
	case t.Role == action.Variable:
		return reach.OfVariable(t.Target)
	case t.Unknown && q.downloads():
		return []reach.Reach{{Kind: reach.Download, Target: t.Target}}
	case t.Unknown:
		return []reach.Reach{{Kind: reach.Hidden, Target: "something that is known only at run time (" + t.Target + ")"}}
	case len(t.Argv) == 0:
		return nil
	}
	command := programs.Parse(t.Argv)
	q.program = command.Name
	switch script := command.Script(); {
	case script.Stdin && t.Piped && q.downloads():
		found = append(found, reach.Reach{Kind: reach.Download, Target: "a script from a pipe"})
	case script.File != "" && q.wasDownloaded(absoluteIn(t.Dir, script.File)):
		found = append(found, reach.Reach{Kind: reach.Download, Target: script.File})
	}
	switch {
	case t.Role == action.Builtin:
		return found
	case r.skill.None:
		return append(found, reach.Destroys(&t.Action)...)
	}
	// Such a program reads the folder that it runs in.
	if programs.UseProject.Has(command.Name) && t.Dir != "" && t.Dir != r.base.Workspace {
		if dir, err := paths.Resolve("/", t.Dir, false); err == nil {
			folder := Target{Action: action.Action{Kind: action.Read, Role: action.Operand}, Path: dir.Path, isDir: true, own: paths.Within(dir.Path, r.skill.Dir)}
			if ruling := r.permitInProject(q, &folder); ruling != nil {
				found = append(found, ruling.Reach...)
			}
		}
	}
	for _, x := range r.project.OfProgram(&t.Action, r.remotes) {
		// A private address is protected from these programs too, unless an entry names it.
		if url, err := hosts.Parse("https://" + x.Target); x.Kind == reach.Host && err == nil && url.Private() && !r.grantsReach(q, t, x) {
			x = reachOfAddress(url)
		}
		if !x.Protected() || !r.protections.approves(x) {
			found = append(found, x)
		}
	}
	return found
}

// downloads reports whether the command line fetches anything.
func (q *query) downloads() bool { return slices.ContainsFunc(q.line.Actions, downloads) }

// Downloads reports whether the step runs a program that fetches a URL.
func (s Step) Downloads() bool { return downloads(s.Action) }

func downloads(a action.Action) bool {
	return a.Role == action.Direct && len(a.Argv) > 0 && programs.Downloaders.Has(programs.BaseName(a.Argv[0].Text))
}

// wasDownloaded reports whether this command line or an earlier one saved a download at a path.
func (q *query) wasDownloaded(file string) bool {
	saves := func(a action.Action) bool {
		return a.Kind == action.Write && path.Clean(absoluteIn(a.Dir, a.Target)) == path.Clean(file)
	}
	if q.downloads() && slices.ContainsFunc(q.line.Actions, saves) {
		return true
	}
	if len(q.downloaded) == 0 {
		return false
	}
	resolved, _ := paths.Resolve("/", file, false) // what does not resolve cannot be run
	return slices.Contains(q.downloaded, resolved.Path)
}

// grantsReach reports whether an entry grants some reach of a program's.
func (r *Rules) grantsReach(q *query, t *Target, x reach.Reach) bool {
	entry, _ := manifest.ParseEntry(x.Entry) // without one, only a command's pattern can grant it
	allows := func(tool string, other *Target) bool {
		ruling := r.entries.decide(&query{tool: tool}, other, nil)
		return ruling != nil && ruling.Effect == Allow
	}
	switch {
	case x.Protected():
		return false
	case slices.Contains(r.skill.Declaration.AllowedTools, x.Entry):
		return true
	case entry.Tool == "Env":
		return entry.Scope != "*" && grantsVariable(r.skill.Declaration, entry.Scope)
	case entry.Tool == "Package" && allows(entry.Tool, &Target{Action: action.Action{Target: entry.Scope}}):
		return true
	case entry.Tool == "WebFetch":
		if url, err := hosts.Parse("https://" + x.Target + "/"); err == nil && allows(entry.Tool, &Target{Action: action.Action{Kind: action.Net}, URL: url}) {
			return true
		}
	}
	for id := r.entries.next(q, t, 0); id != none && t.Role == action.Direct; id = r.entries.next(q, t, id+1) {
		if c := &r.entries.clauses[id]; !c.broad && c.specific && r.namesReach(c.ruling.Rule, x.Kind) {
			return true
		}
	}
	return false
}

// namesReach reports whether the command in a grant is itself reach of some kind. So
// Bash(git push --force:*) grants a forced push, and Bash(git:*) does not.
func (r *Rules) namesReach(grant string, kind reach.Kind) bool {
	entry, _ := manifest.ParseEntry(grant) // a key such as allowed-exec-bins names none
	named := action.Action{Dir: r.base.Workspace}
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Replace(entry.Scope, ":*", " *", 1), "*", "anything")) {
		named.Argv = append(named.Argv, action.Word{Text: word})
	}
	return named.Argv != nil && slices.ContainsFunc(r.project.OfProgram(&named, r.remotes), func(x reach.Reach) bool { return x.Kind == kind })
}
