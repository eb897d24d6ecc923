package policy

import (
	"slices"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
)

// Under a closed list, a grant to read covers the programs that only print or list those files.

func printsOrLists(a *action.Action) bool { return programs.OnlyPrints(a) || programs.Listed(a) != nil }

// grantToPrint returns the grant to read that covers such programs in a command line, or nil.
// Every file that the line reads or lists needs one, since any of them may be what is printed.
func (r *Rules) grantToPrint(whole *query, call *Call, line []action.Action) (grant *Ruling) {
	if r.hasProject || r.skill.Declaration == nil || r.grantsAll(action.Exec) || !slices.ContainsFunc(line, func(a action.Action) bool { return printsOrLists(&a) }) {
		return nil
	}
	var q query
	q.start(call, &r.skill)
	granted := true
	weigh := func(t *Target) {
		if t.Role == action.Mention {
			return
		}
		q.tool = "Read"
		if t.Recursive {
			q.tool = "Grep"
		}
		r.protect(t) // which finds the skill's own files
		ruling := r.permit(&q, t)
		granted = granted && !t.Unknown && ruling != nil && ruling.Effect == Allow
		grant = heavier(grant, ruling)
	}
	for i := range line {
		a := &line[i]
		if a.Role == action.Variable { // a secret in a heredoc is no file
			return nil
		}
		var reads []action.Action
		for _, name := range programs.Listed(a) {
			reads = append(reads, action.Action{Kind: action.Read, Target: name, Dir: a.Dir})
		}
		if a.Kind == action.Read && a.Role != action.Mention {
			reads = append(reads, action.Action{Kind: action.Read, Target: a.Target, Dir: a.Dir, Unknown: a.Unknown, Recursive: a.Recursive})
		}
		for _, read := range reads {
			if q.locate(&read, weigh) != nil || !granted {
				return nil
			}
		}
	}
	whole.use(q.used...)
	return grant
}
