package audit

import (
	"context"
	"iter"
	"os"
	"time"
)

const followEvery = 100 * time.Millisecond

// Follow is [Log.List] that then yields new records as they come, each once,
// until ctx ends, which is no error. It yields no pending record: it moves those
// to the journal at the start, and later once they are a minute old.
func (l *Log) Follow(ctx context.Context, filter Filter) iter.Seq2[Record, error] {
	return listing(filter, func(visit func(Record) bool) error {
		next := filter.From
		for first := true; ; first = false {
			if err := l.moveRepeats(first); err != nil {
				return err
			}
			v, err := l.openView()
			if err != nil {
				return err
			}
			v.pending = nil
			more := true
			if v.numbered() > next {
				err = l.eachRecent(v, next, filter, func(r Record) bool {
					more = ctx.Err() == nil && visit(r)
					return more
				})
				next = v.numbered()
			}
			v.close()
			if err != nil || !more {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(followEvery):
			}
		}
	})
}

// moveRepeats takes the lock only if there is something to move.
func (l *Log) moveRepeats(early bool) error {
	r, err := l.openRepeats(os.O_RDONLY)
	r.file.Close()
	if r.next == 0 || !early && !r.due(l.now()) {
		return err
	}
	return l.write(early, func(*writer) error { return nil })
}
