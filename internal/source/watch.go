package source

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Limits on a source. Each skill also keeps to those of package limits.
const (
	// maxSize is the most bytes that are downloaded from a repository, and that all fetched skills may hold.
	maxSize = 512 << 20
	// maxSilence is how long a server may send nothing. A user who may be typing a password gets four times that.
	maxSilence = 30 * time.Second
	// maxTime is how long one download may take.
	maxTime = 10 * time.Minute
	// maxSkills is how many skills are searched in one source.
	maxSkills = 10_000
	// maxListingSize bounds the list of a repository's files or refs. It is room for a million.
	maxListingSize = 128 << 20
	// maxIndexSize is the size of a site's largest index.
	maxIndexSize = 16 << 20

	progressInterval = 2 * time.Second
)

func (f *Fetcher) sizeLimit() int64 { return cmp.Or(f.maxSize, maxSize) }

func (f *Fetcher) tooLarge(s Source) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB; name one skill with --skill, or download it yourself and `clawguard adopt` its folder", s, f.sizeLimit()>>20)
}

// counter counts the bytes that are written to it.
type counter struct{ atomic.Int64 }

func (c *counter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

// watch runs a download, reports its progress, and stops it when it passes a limit.
// size returns how many bytes have arrived.
func (f *Fetcher) watch(ctx context.Context, s Source, size func() int64, download func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done := make(chan error)
	go func() { done <- download(ctx) }()

	silence := cmp.Or(f.maxSilence, maxSilence)
	if f.Interactive {
		silence *= 4
	}
	const advice = "try again, or download it yourself and `clawguard adopt` its folder"
	ticks := time.NewTicker(100 * time.Millisecond)
	defer ticks.Stop()
	start, last := time.Now(), size()
	grew, reported, first := start, start, last
	for {
		select {
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			} else if size() > f.sizeLimit() {
				return f.tooLarge(s)
			}
			return err
		case now := <-ticks.C:
			if current := size(); current != last {
				last, grew = current, now
			}
			switch {
			case last > f.sizeLimit():
				stop(f.tooLarge(s))
			case now.Sub(grew) > silence:
				stop(fmt.Errorf("%s %w: it sent nothing for %v; %s", s, ErrUnreachable, silence, advice))
			case now.Sub(start) > maxTime:
				stop(fmt.Errorf("%s %w: it took longer than the limit of %v; %s", s, ErrUnreachable, maxTime, advice))
			case f.Progress != nil && now.Sub(reported) >= progressInterval && (!f.Interactive || last > first): // not over a prompt
				reported = now
				f.Progress(fmt.Sprintf("Fetching %s: %.1f MiB", s, float64(last)/(1<<20)))
			}
		}
	}
}
