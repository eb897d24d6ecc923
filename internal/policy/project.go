package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/manifest"
)

var (
	inProject = &Ruling{Effect: Allow, Rule: manifest.Project, Why: "it stays within the project"}
	trusted   = &Ruling{Effect: Allow, Rule: reserved.Trusted, Why: "the user trusts the skill"}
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
		r.useGrant(q, t, listed)
	case t.Kind == action.Exec:
		for _, x := range r.reachOfExec(q, t) {
			if ruling := r.entryOn(q, t, x); ruling == nil {
				beyond = append(beyond, x)
			} else if ruling.Effect == Deny {
				return ruling
			} else {
				r.useForReach(q, x, ruling)
			}
		}
	case listed != nil:
		r.useGrant(q, t, listed)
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
		beyond = append(r.reachOfPath(q, t), r.reachOfComputed(q, t)...)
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
	for i, x := range beyond {
		// A remembered yes would grant the whole host, and so undo the rules on where its secret may go.
		if x.Kind == reach.Host && r.hasSecretFor(x.Target) {
			beyond[i].Entry = ""
		}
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
		return ruling.and(all)
	}
	return all
}

// and returns a ruling that is also a question about some reach.
func (r *Ruling) and(question *Ruling) *Ruling {
	both := *r
	both.Why, both.Reach, both.Also = r.Why+". Also, "+question.Why, question.Reach, r.Why
	return &both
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

// entryOn returns the skill's block on some reach of a program's, or else its grant, or nil.
func (r *Rules) entryOn(q *query, t *Target, x reach.Reach) *Ruling {
	entry, _ := manifest.ParseEntry(x.Entry) // without one, only a command's pattern can grant it
	var listed *Ruling
	switch entry.Tool {
	case "Env":
		listed = r.entryOnVariable(entry.Scope)
	case "Package":
		listed = r.entries.decide(&query{tool: entry.Tool}, &Target{Action: action.Action{Target: entry.Scope}}, nil)
	case "WebFetch":
		listed = r.entryOnURL(t.Method(), strings.Replace(sampleURL(entry.Scope), "http:", "https:", 1))
		if t.Request != nil {
			listed = heavier(listed, r.entryOnURL(t.Method(), t.Request.URL))
		}
	}
	switch {
	case listed != nil && listed.Effect == Deny:
		return listed
	case x.Protected():
		return nil
	case listed != nil:
		return listed
	case slices.Contains(r.skill.Declaration.AllowedTools, x.Entry):
		return inProject
	}
	for id := r.entries.next(q, t, 0); id != none && t.Role == action.Direct; id = r.entries.next(q, t, id+1) {
		if c := &r.entries.clauses[id]; !c.broad && c.specific && names(reachNamedBy(c.ruling.Rule), x) {
			return c.ruling
		}
	}
	return nil
}

// entryOnURL is [Rules.entryOn] for a request, whose method may be empty.
func (r *Rules) entryOnURL(method, text string) *Ruling {
	url, err := hosts.Parse(text)
	if err != nil {
		return nil
	}
	url.Method = method
	return r.entries.decide(&query{tool: "WebFetch"}, &Target{Action: action.Action{Kind: action.Net}, URL: url}, nil)
}

// entryOnVariable is [Rules.entryOn] for a variable, or for all of them with "*".
func (r *Rules) entryOnVariable(name string) *Ruling {
	for _, pattern := range blockedVariables(r.skill.Declaration) {
		if name == "*" || matchStars(pattern, name) {
			return blockRuling(r.skill.ID, "Env("+pattern+")", r.skill.UserBlocks)
		}
	}
	if grantsVariable(r.skill.Declaration, name) {
		return inProject
	}
	return nil
}

// anything stands for a wildcard of a grant, when that is read as a command.
const anything = "anything"

// reachNamedBy returns the reach of the command in a grant, which is all the reach that it
// grants. So Bash(git push --force:*) grants a forced push, and Bash(git:*) does not.
func reachNamedBy(grant string) []reach.Reach {
	entry, _ := manifest.ParseEntry(grant) // a key such as allowed-exec-bins names none
	var named action.Action
	for word := range strings.FieldsSeq(strings.NewReplacer(":*", " "+anything, "*", anything).Replace(entry.Scope)) {
		named.Argv = append(named.Argv, action.Word{Text: word})
	}
	if named.Argv == nil || KindOf(entry.Tool) != action.Exec {
		return nil
	}
	nowhere := reach.Project{Folders: []string{"/dev/null"}} // it lists no package, and has no remote
	found := nowhere.OfProgram(&named, func() []string { return nil })
	// Bash(npm install left-pad:*) is about that package, and no other that may follow it.
	if slices.ContainsFunc(found, func(x reach.Reach) bool { return x.Kind == reach.Package && x.Target != anything }) {
		found = slices.DeleteFunc(found, func(x reach.Reach) bool { return x.Target == anything })
	}
	return found
}

// names reports whether the reach that a grant names takes in some other.
func names(named []reach.Reach, x reach.Reach) bool {
	return slices.ContainsFunc(named, func(one reach.Reach) bool {
		return one.Kind == x.Kind && matchStars(strings.ReplaceAll(one.Target, anything, "*"), x.Target)
	})
}
