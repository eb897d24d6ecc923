package telemetry

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/clawguard/clawguard/audit"
)

const followEvery = time.Second

// Follow exports the records that are added to a log from now on. It reads them from
// the disk, so no call waits for it. stop exports the last ones.
func (e *Exporter) Follow(log *audit.Log) (stop func()) {
	if e == nil {
		return func() {}
	}
	f := &follower{Exporter: e, log: log}
	f.machine, _ = os.Hostname() // it is left out
	f.next, _ = log.Size()       // the first round meets the same error
	for record, err := range log.List(audit.Filter{From: f.next}) {
		if err == nil { // it is still counting a flood, so it has yet to take its place
			f.next = min(f.next, record.Sequence)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		for failing, last := false, false; !last; {
			select {
			case <-ctx.Done():
				last = true
			case <-time.After(followEvery):
			}
			err := f.exportNew()
			if err != nil && !failing {
				e.logger.Warn("the audit log cannot be read for OpenTelemetry", "error", err)
			}
			failing = err != nil
		}
	})
	return func() {
		cancel()
		following.Wait()
	}
}

type follower struct {
	*Exporter
	log     *audit.Log
	machine string
	next    int64
}

// exportNew leaves a record that is counting a flood until it is final.
func (f *follower) exportNew() error {
	size, err := f.log.Size()
	if err != nil || size == f.next {
		return err
	}
	if size < f.next { // the log was moved aside
		f.next = 0
	}
	for record, err := range f.log.List(audit.Filter{From: f.next}) {
		if err != nil || record.Pending {
			return err
		}
		f.Export(record, Source{Machine: f.machine})
		f.next = record.Sequence + 1
	}
	return nil
}
