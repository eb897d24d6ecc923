package usage

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/clawguard/clawguard/internal/policy"
)

// Watcher notes one skill's uses for a process that keeps running. One that it has lately
// stored costs no lock and no look at the disk or the clock. It is safe for concurrent use.
type Watcher struct {
	Store Store
	// Begin returns a note with the skill and its entries. goesBeyond says that it has done more than work in the project.
	Begin func(goesBeyond bool) Note
	// Failed is told why a note could not be stored.
	Failed func(error)

	// recent is nil until the skill runs, and again after [Precision].
	recent atomic.Pointer[recent]
	mu     sync.Mutex
	lost   bool
}

// recent is what a watcher has stored lately. It is replaced, and never changed.
type recent struct {
	used       []policy.Used
	unconfined bool
	// targets holds those of each entry.
	targets map[string][]string
}

// few is how many uses are compared faster than one is looked up.
const few = 8

func (r *recent) has(u policy.Used) bool {
	if slices.Contains(r.used[:min(len(r.used), few)], u) {
		return true
	}
	targets := r.targets[u.Entry]
	return len(targets) > maxTargets || slices.Contains(targets, u.Target) // past that many, the record has only Others
}

func (r *recent) hasAll(uses []policy.Used, unconfined bool) bool {
	if r == nil || unconfined && !r.unconfined {
		return false
	}
	for _, u := range uses {
		if !r.has(u) {
			return false
		}
	}
	return true
}

// Note says that the skill has run. It returns once anything new is stored.
func (w *Watcher) Note(uses []policy.Used, unconfined bool) {
	if !w.recent.Load().hasAll(uses, unconfined) {
		w.store(uses, unconfined)
	}
}

// NoteUse is [Watcher.Note] for a sandbox.
func (w *Watcher) NoteUse(uses []policy.Used) { w.Note(uses, false) }

func (w *Watcher) store(uses []policy.Used, unconfined bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.recent.Load()
	if last.hasAll(uses, unconfined) {
		return
	} else if last == nil {
		last = &recent{}
		w.expireLater()
	}
	next := &recent{unconfined: unconfined || last.unconfined, targets: map[string][]string{}}
	for _, u := range slices.Concat(last.used, uses) {
		if !next.has(u) {
			next.used, next.targets[u.Entry] = append(next.used, u), append(next.targets[u.Entry], u.Target)
		}
	}
	// All that is recent goes in again, so that a file which was deleted meanwhile does not come back without it.
	n := w.Begin(next.used != nil || next.unconfined)
	n.Used, n.Unconfined, n.lost = next.used, next.unconfined, w.lost
	err := w.Store.Add(n)
	if err != nil && !w.lost {
		w.Failed(err)
	}
	w.lost = err != nil
	w.recent.Store(next)
}

// expireLater does not keep the watcher alive. Through Begin, that would keep its skill
// and a whole compiled policy for an hour after each edit of either.
func (w *Watcher) expireLater() {
	watcher := weak.Make(w)
	time.AfterFunc(Precision, func() {
		if w := watcher.Value(); w != nil {
			w.expire()
		}
	})
}

func (w *Watcher) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent.Store(nil)
}
