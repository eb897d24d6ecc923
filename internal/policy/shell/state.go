package shell

import (
	"cmp"
	"slices"
)

const (
	// fanout is the length of a row in a state's table.
	fanout = 16
	// maxStates is the most states that are kept apart at one command. More are
	// merged, and what they differ in becomes unknown.
	maxStates = 16
)

// A state is what the shell holds at one point. It never changes once made.
type state struct {
	dir   string // empty if it is known only at run time
	modes mode
	// table holds variables, functions ("name()"), the arguments ("@"), the
	// folder stack and the folders that the line made. States share its rows.
	table []*[fanout]*value
	self  [1]*state
}

// mode is a set of shell options.
type mode uint16

const (
	noGlob mode = 1 << iota
	dotGlob
	nullGlob
	globStar
	noCaseGlob
	lastPipe
	physical
	cdableVars
	posixOnly // the shell lacks what bash adds to POSIX
	tainted   // any variable may have been set
)

// A value is a variable or a function. It never changes once stored. A nil one
// is a variable that the line has not touched.
type value struct {
	items  []string // none if it is unset, and one unless it is an array
	bodies []*function
	attrs  attr
	level  int    // the call to which it is local, or zero
	hidden *value // what a local hides
}

type attr uint8

const (
	exported attr = 1 << iota
	readOnly
	integer
	recased
	array
	associative
	maybeUndefined // a function that may not be defined
)

// states is a set of states. It is empty where the shell cannot get to.
type states []*state

func (s *state) alone() states { return s.self[:] }

func (s *state) clone() *state {
	c := *s
	c.self[0] = &c
	return &c
}

func (s *state) at(slot int) *value {
	if slot/fanout >= len(s.table) || s.table[slot/fanout] == nil {
		return nil
	}
	return s.table[slot/fanout][slot%fanout]
}

func (s *state) with(slot int, v *value) *state {
	c := s.clone()
	c.table = make([]*[fanout]*value, max(len(s.table), slot/fanout+1))
	copy(c.table, s.table)
	var row [fanout]*value
	if old := c.table[slot/fanout]; old != nil {
		row = *old
	}
	row[slot%fanout] = v
	c.table[slot/fanout] = &row
	return c
}

func (r *reader) get(name string) *value {
	if slot, ok := r.slots[name]; ok {
		return r.st.at(slot)
	}
	return nil
}

func (r *reader) put(name string, v *value) {
	slot, ok := r.slots[name]
	if !ok {
		if slot = len(r.names); slot == MaxNames {
			r.fail(limitError(MaxNames, "variables and functions"))
			return
		}
		r.slots[name] = slot
		r.names = append(r.names, name)
	}
	r.spend(2)
	r.st = r.st.with(slot, v)
}

func (r *reader) setDir(dir string) {
	r.st = r.st.clone()
	r.st.dir = dir
}

func (r *reader) setMode(m mode, on bool) {
	r.st = r.st.clone()
	r.st.modes &^= m
	if on {
		r.st.modes |= m
	}
}

// copied returns a value that may be changed before it is stored.
func (v *value) copied() *value {
	if v == nil {
		return &value{}
	}
	c := *v
	return &c
}

func (v *value) has(a attr) bool { return v != nil && v.attrs&a != 0 }

func (v *value) equal(w *value) bool {
	if v == w || v == nil || w == nil {
		return v == w
	}
	return v.attrs == w.attrs && v.level == w.level && slices.Equal(v.items, w.items) &&
		slices.Equal(v.bodies, w.bodies) && v.hidden.equal(w.hidden)
}

func (r *reader) same(a, b *state) bool {
	if a.dir != b.dir || a.modes != b.modes {
		return false
	}
	if slices.Equal(a.table, b.table) {
		return true
	}
	for slot := len(r.names) - 1; slot >= 0; slot-- {
		if !a.at(slot).equal(b.at(slot)) {
			r.spend((len(r.names) - slot) / fanout)
			return false
		}
	}
	r.spend(len(r.names) / fanout)
	return true
}

// union returns the states of a and b. It returns a itself if b adds nothing.
func (r *reader) union(a, b states) states {
	if len(a) == 0 {
		return b
	}
	for _, st := range b {
		if !slices.Contains(a, st) && !slices.ContainsFunc(a, func(old *state) bool { return r.same(old, st) }) {
			a = append(slices.Clip(a), st)
		}
	}
	if len(a) <= maxStates {
		return a
	}
	var byDir states
	for _, st := range a {
		if i := slices.IndexFunc(byDir, func(old *state) bool { return old.dir == st.dir }); i >= 0 {
			byDir[i] = r.merge(byDir[i], st)
		} else {
			byDir = append(byDir, st)
		}
	}
	if len(byDir) <= maxStates {
		return byDir
	}
	return r.merge(byDir[0], byDir[1:]...).alone()
}

// merge returns one state that stands for all those given.
func (r *reader) merge(into *state, others ...*state) *state {
	into = into.clone()
	for _, other := range others {
		if into.dir != other.dir {
			into.dir = ""
		}
		// The modes that drop words hold only if both have them.
		const dropping = noGlob | nullGlob
		into.modes = (into.modes|other.modes)&^dropping | into.modes&other.modes
		r.spend(len(r.names) / fanout)
		for slot := range r.names {
			if a, b := into.at(slot), other.at(slot); !a.equal(b) && r.spend(2) {
				into = into.with(slot, mergeValues(a, b))
			}
		}
	}
	return into
}

// mergeValues returns a value that stands for both. Merging the result with
// either again changes nothing, which is what ends the reading of a loop.
func mergeValues(a, b *value) *value {
	if a.equal(b) {
		return a
	}
	x, y := a.copied(), b.copied()
	out := &value{attrs: (x.attrs|y.attrs)&^exported | x.attrs&y.attrs, level: max(x.level, y.level), items: x.items}
	if out.level > 0 {
		out.hidden = mergeValues(a.below(out.level), b.below(out.level))
	}
	if len(x.bodies)+len(y.bodies) > 0 {
		out.bodies = slices.Clip(x.bodies)
		for _, fn := range y.bodies {
			if !slices.Contains(out.bodies, fn) {
				out.bodies = append(out.bodies, fn)
			}
		}
		if len(x.bodies) == 0 || len(y.bodies) == 0 {
			out.attrs |= maybeUndefined
		}
		return out
	}
	if a == nil || b == nil || !slices.Equal(x.items, y.items) {
		h := summarize(x.items, y.items)
		if a == nil || b == nil {
			h.kind |= inherited
		}
		if out.has(array) {
			h.kind |= split
		}
		out.items = []string{h.String()}
	}
	return out
}

// below returns the value that is left once the call at a level returns.
func (v *value) below(level int) *value {
	if v != nil && v.level == level {
		return v.hidden
	}
	return v
}

// summarize returns a hole that stands for any of the items.
func summarize(lists ...[]string) hole {
	h := hole{kind: number}
	for _, items := range lists {
		for _, item := range items {
			kind := originOf(item)
			h.kind |= kind
			if kind&computed != 0 && knownPart(item) != "" {
				h.guess = cmp.Or(h.guess, sample(item))
			}
		}
	}
	return h
}
