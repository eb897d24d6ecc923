package policy

import (
	"cmp"
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// This file tells which of a watched skill's grants a call or a running program uses beyond the project.

// Used is one such use.
type Used struct {
	// Entry is the grant, as in [EntriesOf]. It is empty if none allowed the use, as after a yes to one call.
	Entry string `json:"entry,omitempty"`
	// Target is a host, a file, a package or a $VARIABLE. It is empty for a tool, a command, and a file in the project.
	Target string `json:"target,omitempty"`
}

// UsedBy returns the use that some reach amounts to, under an entry.
func UsedBy(x reach.Reach, entry string) Used {
	switch x.Kind {
	case reach.Host, reach.Repository, reach.Server, reach.Package, reach.ReadFile, reach.WriteFile, reach.Secret:
		return Used{entry, x.Target}
	default: // its target is a command's words
		return Used{Entry: entry}
	}
}

// watchGrants finds the grants that go beyond the project.
func (r *Rules) watchGrants() {
	d := r.skill.Declaration
	r.watched = map[string][]Used{}
	watch := func(rule, entry string) {
		if !StaysInProject(entry) {
			r.watched[rule] = []Used{{Entry: entry}}
		}
	}
	for _, entry := range d.AllowedTools {
		watch(entry, entry)
	}
	for _, b := range r.secrets {
		watch(b.String(), b.String())
	}
	keys := scopeKeys(d)
	for kind, form := range map[action.Kind]string{action.Read: "Read(", action.Write: "Write(", action.Net: "WebFetch(domain:"} {
		for _, scope := range keys[kind].scopes {
			watch(keys[kind].name+": "+scope, form+scope+")")
		}
	}
}

// use adds to what the call uses.
func (q *query) use(uses ...Used) {
	for _, u := range uses {
		if u != (Used{}) && !slices.Contains(q.used, u) {
			q.used = append(slices.Clip(q.used), u)
		}
	}
}

// useGrant notes that a ruling, which may be nil, has allowed an action of a call. A closed
// list's grants of commands are left out, as most of them stay in the project.
func (r *Rules) useGrant(q *query, t *Target, grant *Ruling) {
	if r.watched != nil && !q.confined && !t.found && t.Role != action.ByName && t.Kind != action.Exec {
		r.useOn(q, t, grant)
	}
}

func (r *Rules) useOn(q *query, t *Target, grant *Ruling) {
	var entry []Used
	if grant != nil && grant.Effect == Allow && grant.Entry {
		entry = r.watched[grant.Rule]
	}
	if entry == nil && !t.approved {
		return
	}
	target := cmp.Or(t.URL.Host, t.Path)
	switch {
	case t.Path == "":
	case t.Role == action.Mention && !t.exists && t.Kind == action.Read: // it may be any word of a command
		return
	case t.own || r.protections.inWorkspace(t.Path):
		if r.hasProject {
			return
		}
		target = ""
	}
	switch {
	case entry == nil:
		q.use(Used{Target: target})
	case target == "" && q.used == nil:
		q.used = entry // so that a call of a plain tool allocates nothing
	default:
		q.use(Used{entry[0].Entry, target})
	}
}

// useForReach notes that a ruling has allowed some reach of a program's.
func (r *Rules) useForReach(q *query, x reach.Reach, grant *Ruling) {
	switch {
	case r.watched == nil:
	case grant != inProject:
		entry := grant.Rule
		if watched := r.watched[entry]; watched != nil {
			entry = watched[0].Entry
		}
		q.use(UsedBy(x, entry))
	case x.Kind == reach.Secret:
		entry, _ := manifest.ParseEntry(x.Entry) // it has granted the reach
		q.use(r.usesOfVariable(entry.Scope)...)
	default:
		q.use(UsedBy(x, x.Entry))
	}
}

// usesOfVariable returns the use of the first entry that names a variable, if any does.
func (r *Rules) usesOfVariable(name string) []Used {
	for _, pattern := range variables(r.skill.Declaration) {
		if matchStars(pattern, name) {
			return []Used{{"Env(" + pattern + ")", "$" + name}}
		}
	}
	return nil
}

// note tells each watched skill what it has used. A stranger's declaration and the user's agreement
// must both grant a use, so each has its entry. It reports whether any skill has used one.
func (c *Confinement) note(usesUnder func(*Rules) []Used) (noted bool) {
	for _, r := range c.rules {
		if r.skill.NoteUse == nil || r.watched == nil {
			continue
		}
		uses := usesUnder(r)
		if r.agreed != nil {
			uses = slices.Concat(uses, usesUnder(r.agreed))
		}
		if len(uses) > 0 {
			r.skill.NoteUse(uses)
			noted = true
		}
	}
	return noted
}

func (c *Confinement) noteTarget(t Target) (noted bool) {
	t.Role = action.Operand
	return c.note(func(r *Rules) []Used {
		if len(r.watched) == 0 {
			return nil
		}
		q := c.query(r, t.Kind)
		r.useOn(&q, &t, r.entries.decide(&q, &t, nil))
		return q.used
	})
}

// NoteFile tells the skills that the program has been let read or write a file.
func (c *Confinement) NoteFile(kind action.Kind, path string) {
	c.noteTarget(Target{Action: action.Action{Kind: kind}, Path: path})
}

// NoteHost tells the skills that the program has been let send a request, or make a connection.
func (c *Confinement) NoteHost(url hosts.URL) {
	if !c.noteTarget(Target{Action: action.Action{Kind: action.Net}, URL: url}) {
		c.note(func(*Rules) []Used { return []Used{{Target: url.Host}} })
	}
}

// NoteSecret tells the skills that a secret's value has been put into a request.
func (c *Confinement) NoteSecret(b secret.Binding) {
	c.note(func(r *Rules) (uses []Used) {
		for _, granted := range r.secrets {
			if granted.Covers(b) {
				uses = append(uses, Used{granted.String(), "$" + b.Name})
			}
		}
		return uses
	})
}

// NoteVariables tells the skills which variables the program has been given.
func (c *Confinement) NoteVariables(names []string) {
	c.note(func(r *Rules) (uses []Used) {
		for _, name := range names {
			uses = append(uses, r.usesOfVariable(name)...)
		}
		return uses
	})
}
