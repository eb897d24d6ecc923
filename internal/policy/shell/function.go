package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// function is one definition of a shell function.
type function struct {
	decl    *syntax.FuncDecl
	defined *state
	called  bool
}

// call is a function that is being read, and the state that it started in.
type call struct {
	fn      *function
	started *state
}

func (r *reader) define(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil {
		r.opaque("a function without a name")
		return
	}
	r.spend(len(r.functions) / fanout)
	i := slices.IndexFunc(r.functions, func(fn *function) bool { return fn.decl == decl })
	if i < 0 {
		i, r.functions = len(r.functions), append(r.functions, &function{decl: decl})
	}
	name := decl.Name.Value + "()"
	v := &value{bodies: []*function{r.functions[i]}}
	if old := r.get(name); old.has(readOnly) {
		v = mergeValues(old, v)
	}
	if isSpecial(decl.Name.Value) {
		v.attrs |= maybeUndefined // a POSIX shell prefers the builtin
	}
	r.put(name, v)
	r.functions[i].defined = r.st
}

// readUncalled reads the functions that the line does not call. The shell may call
// them itself, or keep them for a later line.
func (r *reader) readUncalled() {
	// The last is read first, as it may call the others, which it sees defined.
	for done := 0; done < len(r.functions); {
		batch := r.functions[done:]
		done = len(r.functions)
		for _, fn := range slices.Backward(batch) {
			if !fn.called {
				r.st, r.scope = fn.defined, scope{}
				r.runTraps(r.callFunction(fn, []string{hole{kind: inherited | split, name: "@"}.String()}))
			}
		}
	}
}

func (r *reader) callFunction(fn *function, args []string) flow {
	r.repeated = r.repeated || fn.called
	fn.called = true
	saved := r.scope
	caller := r.get("@")
	r.put("@", &value{items: args, attrs: array})

	// A function that calls itself is read until its starting state stops changing.
	var earlier []*state
	for _, c := range saved.calls {
		if c.fn == fn {
			earlier = append(earlier, c.started)
		}
	}
	if len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		merged := r.merge(last, r.flattened())
		if len(earlier) > 1 && r.same(merged, last) {
			r.put("@", caller)
			return either(r.st.alone())
		}
		r.scope.calls = append(slices.Clip(saved.calls), call{fn, merged})
		r.st = r.merge(r.st, merged)
	} else {
		r.scope.calls = append(slices.Clip(saved.calls), call{fn, r.flattened()})
	}

	var returned states
	r.scope.level++
	r.scope.frame, r.scope.returned, r.scope.loops = r.scope.level, &returned, nil
	out := r.stmt(fn.decl.Body, r.st.alone())
	out = r.both(out, either(returned))
	if len(r.scope.traps) > len(saved.traps) {
		r.scope.exits = r.union(r.scope.exits, r.all(out)) // a RETURN trap sees the locals
	}
	out = r.closeLevel(out, func() { r.put("@", caller) })
	r.scope.frame, r.scope.returned, r.scope.loops, r.scope.calls = saved.frame, saved.returned, saved.loops, saved.calls
	return out
}

// flattened returns the state as a callee sees it, without what locals hide.
func (r *reader) flattened() *state {
	st := r.st
	r.spend(len(r.names) / fanout)
	for slot := range r.names {
		if v := st.at(slot); v != nil && v.level > 0 && r.spend(2) {
			st = st.with(slot, &value{items: v.items, attrs: v.attrs})
		}
	}
	return st
}

// makeLocal hides a variable until a level is closed.
func (r *reader) makeLocal(name string, level int) {
	if old := r.get(name); (old == nil || old.level < level) && !old.has(readOnly) {
		r.put(name, &value{level: level, hidden: old, attrs: old.copied().attrs & exported})
	}
}

// closeLevel drops the innermost local variables from each state, and then calls also.
func (r *reader) closeLevel(f flow, also func()) flow {
	level := r.scope.level
	r.scope.level--
	drop := func() {
		r.spend(len(r.names) / fanout)
		for slot, name := range r.names {
			if v := r.st.at(slot); v != nil && v.level >= level {
				r.put(name, v.hidden)
			}
		}
		also()
	}
	if slices.Equal(f.ok, f.failed) {
		return either(r.expanding(f.ok, drop))
	}
	return flow{r.expanding(f.ok, drop), r.expanding(f.failed, drop)}
}
