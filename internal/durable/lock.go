package durable

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// TryLock takes the lock file, making its folder if need be, unless another goroutine
// or process holds it. Then unlock is nil. The lock ends with unlock, or with the process.
func TryLock(path string) (unlock func(), err error) {
	file := flock.New(path)
	held, err := file.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			held, err = file.TryLock()
		}
	}
	if !held {
		return nil, Explain(err)
	}
	return func() { _ = file.Close() }, nil
}

// Lock repeats [TryLock] until this caller holds the lock, or ctx ends.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	for pause := 100 * time.Microsecond; ctx.Err() == nil; pause = min(pause+pause/4, 2*time.Millisecond) {
		if unlock, err = TryLock(path); unlock != nil || err != nil {
			return unlock, err
		}
		time.Sleep(pause)
	}
	return nil, fmt.Errorf("waiting for the lock %s: %w", path, ctx.Err())
}

// LockPromptly is [Lock] for a lock that is held briefly and often. It waits in the
// kernel, because a caller that polled would starve beside a process that never
// pauses. It gives up after 10 seconds, as the holder may have been stopped.
func LockPromptly(path string) (unlock func(), err error) {
	const timeout = 10 * time.Second
	if unlock, err = TryLock(path); unlock != nil || err != nil {
		return unlock, err
	}
	file, taken := flock.New(path), make(chan error, 1)
	go func() { taken <- file.Lock() }()
	select {
	case err := <-taken:
		return func() { _ = file.Close() }, Explain(err)
	case <-time.After(timeout):
		go func() {
			if err := <-taken; err == nil {
				_ = file.Close()
			}
		}()
		return nil, fmt.Errorf("another process has held %s for %s; resume or end it", path, timeout)
	}
}
