package audit

import (
	"context"

	"github.com/clawguard/clawguard/internal/durable"
)

// Share seals the log, and writes into dir the part that anyone may see: the
// redacted records under their signed head, with no key and nothing in clear. That
// passes [Log.Verify]. It returns how many records it holds, which on a log that
// cannot be written are those that were sealed before.
func (l *Log) Share(ctx context.Context, dir string) (int64, error) {
	if _, err := l.Seal(ctx); err != nil && !durable.Forbidden(err) {
		return 0, err
	}
	sealed, err := l.readHead()
	if err != nil || sealed.Size == 0 {
		return 0, err
	}
	// Others may seal meanwhile, but that only adds to these two files.
	shared := Open(dir)
	for name, size := range map[string]int64{treeFile: sealed.Offset, hashesFile: newHashes(nil, sealed.Size).flushed} {
		if err := durable.CopyFile(shared.path(name), l.path(name), size); err != nil {
			return 0, err
		}
	}
	return sealed.Size, durable.WriteJSON(shared.path(headFile), format, sealed)
}
