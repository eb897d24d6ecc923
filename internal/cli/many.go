package cli

import (
	"context"
	"runtime"
	"time"
)

// progressEvery is how often a long run says how far it has got.
const progressEvery = 2 * time.Second

// inOrder does a job on every item, several at a time, and prints the results in
// order. A job returns the function that prints its result.
func (a *app) inOrder(ctx context.Context, items []string, job func(item string) (show func() status)) status {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan chan func() status, 2*runtime.GOMAXPROCS(0))
	go func() {
		defer close(results)
		for _, item := range items {
			result := make(chan func() status, 1)
			select {
			case results <- result:
				go func() { result <- job(item) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	worst, done, told := yes, 0, time.Now()
	for result := range results {
		worst = max(worst, (<-result)())
		done++
		if time.Since(told) > progressEvery && done < len(items) {
			a.notef("%d of %d done", done, len(items))
			told = time.Now()
		}
	}
	if done < len(items) {
		return a.report(ctx.Err())
	}
	return worst
}
