package hub

import (
	"context"
	"log/slog"

	"github.com/clawguard/clawguard/internal/fleet"
)

// Patterns returns that of each route.
func Patterns() (patterns []string) {
	for _, route := range routes {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}

// CopyRunning copies a ledger as a backup copies one in Redis, and calls meanwhile after each table is read.
func CopyRunning(ctx context.Context, b *Backend, path string, meanwhile func(table string)) error {
	copied := fleet.NewFileLedger(path)
	defer copied.Close()
	return copyRunning(ctx, newHistory(b, slog.New(slog.DiscardHandler)), watched{b.ledger(), meanwhile}, copied)
}

type watched struct {
	fleet.Ledger
	meanwhile func(table string)
}

func (w watched) Each(ctx context.Context, table string, visit func(string, []byte) error) error {
	if table != resentTable { // which is read once more after the moment that the copy is of
		defer w.meanwhile(table)
	}
	return w.Ledger.Each(ctx, table, visit)
}
