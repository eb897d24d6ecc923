package policy

import (
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/search"
)

// follow passes to weigh where an action leads and, if it searches a folder, the
// files in there that some rule or protection objects to.
func (r *Rules) follow(q *query, a *action.Action, weigh func(*Target)) error {
	if a.Search == nil {
		return q.locate(a, weigh)
	}
	var folders []string
	err := q.locate(a, func(t *Target) {
		t.walked = t.Recursive && t.exists
		if t.walked && r.protect(t) == nil {
			folders = append(folders, t.Path)
		}
		weigh(t)
	})
	for _, folder := range folders {
		if err == nil {
			err = r.searchIn(q, a, folder, weigh)
		}
	}
	return err
}

// searchIn weighs each blocked file that a search reads, and each protected one that it shows a line of.
func (r *Rules) searchIn(q *query, a *action.Action, folder string, weigh func(*Target)) error {
	mayShowProtected := a.Search.Shows != action.NoLines && r.by != byTeam
	if !mayShowProtected && !a.Search.Follows && !r.entries.blocksSomePaths() && !r.rules.blocksSomePaths() {
		return nil
	}
	if q.walker == nil {
		var t Target
		q.walker = &search.Walker{Home: r.base.Home, Matters: func(file string) bool {
			t = foundFile(file)
			return r.protect(&t) != nil || objects(r.permit(q, &t)) || objects(r.rule(q, &t))
		}}
	}
	// One file is enough to stand for all those that the same rules object to.
	weighed := map[[2]*Ruling]bool{}
	return q.walker.Walk(a.Search.Files, folder, func(file search.File) {
		t := foundFile(file.Path)
		if file.Link { // it may lead out of what is granted
			t.Role, t.Recursive, t.walked = a.Role, true, true
			if q.resolve(&t, file.Path) != nil {
				return
			}
		}
		protection := r.protect(&t)
		if protection != nil && !t.Recursive && !q.walker.Shows(a.Search, file) {
			t.unseen, protection = true, nil
		}
		rulings := [2]*Ruling{r.permit(q, &t), r.rule(q, &t)}
		if protection == nil && (weighed[rulings] || !objects(rulings[0]) && !objects(rulings[1])) {
			return
		}
		weighed[rulings] = true
		weigh(&t)
	})
}

// blocksSomePaths reports whether a block, a deny or an ask has a pattern for reads.
func (s *ruleSet) blocksSomePaths() bool {
	reads := &s.kinds[action.Read]
	return len(reads.patterned) > len(reads.grants)
}

func foundFile(file string) Target {
	return Target{Action: action.Action{Kind: action.Read, Role: action.Mention, Target: file, Dir: "/"}, Path: file, exists: true, found: true}
}

func objects(ruling *Ruling) bool { return ruling != nil && ruling.Effect != Allow }

// protectFound is the protections' objection to a file that a search finds, with the simplest way out.
func (r *Rules) protectFound(t *Target) *Ruling {
	ruling := r.protections.check(t)
	if ruling == nil || t.unseen {
		return nil
	}
	advised := *ruling
	advised.Why += "; the call can leave that file out"
	return &advised
}
