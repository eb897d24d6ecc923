package fleet

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

// Ledger is shared state that never expires: tables of values, and one list that only grows.
// [NewFileLedger] serves one process, and [Redis.Ledger] several. No value and no entry is empty.
type Ledger interface {
	// Get returns each key's value, or nil where there is none.
	Get(ctx context.Context, table string, keys ...string) ([][]byte, error)
	// Each visits a table's values, in any order. It may visit one twice. visit must not use the ledger.
	Each(ctx context.Context, table string, visit func(key string, value []byte) error) error
	// Entries returns up to most of the list's entries from an index on, and the length of the list.
	Entries(ctx context.Context, from, most int64) (entries [][]byte, length int64, err error)
	// Commit durably makes the writes and appends the entries, or else does nothing and
	// returns [ErrChanged]. After any other error it may have done all of it.
	Commit(ctx context.Context, writes []Write, entries ...[]byte) error
}

// ErrChanged means that a value was not the one that a [Write] expected.
var ErrChanged = errors.New("another replica has changed the value")

// Write sets a key to New, if its value is Old. A nil value is none.
type Write struct {
	Table, Key string
	Old, New   []byte
	// Always sets it whatever its value is.
	Always bool
}

const ledgerKey = prefix + "ledger"

func tableKey(table string) string { return ledgerKey + ":" + table }

// commitScript takes the list and then each write's table as its keys, four arguments for each write, and then the entries.
var commitScript = redis.NewScript(`
local writes = #KEYS - 1
for i = 1, writes do
  local key, always, old = unpack(ARGV, 4 * i - 3, 4 * i - 1)
  if always == '0' and (redis.call('HGET', KEYS[i + 1], key) or '') ~= old then return 0 end
end
for i = 4 * writes + 1, #ARGV do redis.call('RPUSH', KEYS[1], ARGV[i]) end
for i = 1, writes do
  local key, new = ARGV[4 * i - 3], ARGV[4 * i]
  if new == '' then redis.call('HDEL', KEYS[i + 1], key) else redis.call('HSET', KEYS[i + 1], key, new) end
end
return 1`)

// Ledger returns the server's ledger.
func (r *Redis) Ledger() Ledger { return redisLedger{r} }

type redisLedger struct{ *Redis }

func (r redisLedger) Get(ctx context.Context, table string, keys ...string) ([][]byte, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return bytesOf(call(ctx, r.Redis, func(ctx context.Context) ([]any, error) {
		return r.client.HMGet(ctx, tableKey(table), keys...).Result()
	}))
}

func (r redisLedger) Each(ctx context.Context, table string, visit func(string, []byte) error) error {
	for cursor := uint64(0); ; {
		pairs, err := call(ctx, r.Redis, func(ctx context.Context) (pairs []string, err error) {
			pairs, cursor, err = r.client.HScan(ctx, tableKey(table), cursor, "", 1000).Result()
			return pairs, err
		})
		for ; err == nil && len(pairs) > 1; pairs = pairs[2:] {
			err = visit(pairs[0], []byte(pairs[1]))
		}
		if err != nil || cursor == 0 {
			return err
		}
	}
}

func (r redisLedger) Entries(ctx context.Context, from, most int64) (entries [][]byte, _ int64, _ error) {
	pipeline, found := r.client.Pipeline(), new(redis.StringSliceCmd)
	if most > 0 {
		found = pipeline.LRange(ctx, ledgerKey, from, from+most-1)
	}
	length := pipeline.LLen(ctx, ledgerKey)
	_, err := call(ctx, r.Redis, pipeline.Exec)
	for _, entry := range found.Val() {
		entries = append(entries, []byte(entry))
	}
	return entries, length.Val(), err
}

func (r redisLedger) Commit(ctx context.Context, writes []Write, entries ...[]byte) error {
	keys, args := []string{ledgerKey}, make([]any, 0, 4*len(writes)+len(entries))
	for _, w := range writes {
		keys, args = append(keys, tableKey(w.Table)), append(args, w.Key, w.Always, w.Old, w.New)
	}
	for _, entry := range entries {
		args = append(args, entry)
	}
	done, err := r.eval(ctx, commitScript, keys, args...).Bool()
	if err == nil && !done {
		return ErrChanged
	}
	return err
}
