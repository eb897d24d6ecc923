package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// exactRounds is how often a loop of unknown length is read before its states are merged.
	exactRounds = 2
	// maxCounted is the longest list of numbers over which a loop is unrolled.
	maxCounted = 64
)

// loop collects the states that break and continue jump with.
type loop struct{ broken, continued states }

// round reads a loop's body once, and returns the states that start the next round.
func (r *reader) round(l *loop, body []*syntax.Stmt, in states) states {
	r.repeated = true
	r.scope.loops = append(r.scope.loops, l)
	out := r.all(r.list(body, in))
	r.scope.loops = r.scope.loops[:len(r.scope.loops)-1]
	out, l.continued = r.union(out, l.continued), nil
	return out
}

// repeat returns the states after any number of steps, none included.
func (r *reader) repeat(in states, step func(states) states) states {
	for range exactRounds {
		next := r.union(in, step(in))
		if slices.Equal(next, in) {
			return in
		}
		in = next
	}
	for st := r.merge(in[0], in[1:]...); ; {
		next := r.merge(st, step(st.alone())...)
		if r.same(next, st) || !r.spend(1) {
			return st.alone()
		}
		st = next
	}
}

func (r *reader) while(clause *syntax.WhileClause, in states) flow {
	var l loop
	var ended states
	r.repeat(in, func(in states) states {
		r.scope.loops = append(r.scope.loops, &l)
		cond := r.list(clause.Cond, in)
		r.scope.loops = r.scope.loops[:len(r.scope.loops)-1]
		if clause.Until {
			cond = flow{cond.failed, cond.ok}
		}
		ended = r.union(ended, cond.failed)
		return r.round(&l, clause.Do, cond.ok)
	})
	return either(r.union(ended, l.broken))
}

func (r *reader) forLoop(clause *syntax.ForClause) flow {
	var l loop
	var out states
	switch head := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		r.arithmetic(head.Init, head.Cond)
		out = r.repeat(r.st.alone(), func(in states) states {
			return r.expanding(r.round(&l, clause.Do, in), func() { r.arithmetic(head.Post, head.Cond) })
		})
	case *syntax.WordIter:
		items := r.items("@")
		if head.InPos.IsValid() {
			items = r.fields(nil, head.Items...)
		}
		if len(items) > maxCounted && summarize(items).kind == number {
			items = []string{someNumbers}
		}
		out = r.st.alone()
		if len(items) == 0 {
			r.list(clause.Do, nil)
		}
		with := func(in states, item string) states {
			return r.round(&l, clause.Do, r.expanding(in, func() { r.assign(head.Name.Value, item) }))
		}
		if clause.Select {
			items = append(slices.Clip(items), someWords)
		}
		for _, item := range items {
			switch {
			case r.err != nil:
			case holes(item)&split == 0:
				out = with(out, item)
			default:
				h := summarize([]string{item})
				out = r.repeat(out, func(in states) states { return with(in, h.String()) })
			}
		}
	}
	return either(r.union(out, l.broken))
}

// jump reads break and continue.
func (r *reader) jump(args []string) flow {
	here, loops := r.st.alone(), r.scope.loops
	count, err := 1, error(nil)
	if len(args) > 1 {
		count, err = strconv.Atoi(args[1])
	}
	if err != nil || count < 1 || len(loops) == 0 {
		for _, l := range loops {
			l.broken, l.continued = r.union(l.broken, here), r.union(l.continued, here)
		}
		return either(here)
	}
	if l := loops[max(0, len(loops)-count)]; args[0] == "break" {
		l.broken = r.union(l.broken, here)
	} else {
		l.continued = r.union(l.continued, here)
	}
	return flow{}
}
