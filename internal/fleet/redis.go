package fleet

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/clawguard/clawguard/internal/session"
)

// prefix starts every key, and carries the version of this layout:
//
//	count:HASH       the calls spent, under the first 128 bits of [countDigest]
//	value:TABLE:KEY  a value
//	index:TABLE      the names of a table's values, scored by the microsecond in which each expires
//	logs, head:KEY, records:KEY  see [copyScript]
//	ledger, ledger:TABLE  a hub's [Ledger]: a list, and a hash for each table
//
// Every key but the ledger's expires, and by the server's clock alone.
const prefix = "clawguard:v1:"

var takeScript = redis.NewScript(`
local left = tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[2])
if left and ARGV[1] ~= '0' then redis.call('INCRBY', KEYS[1], ARGV[1]) end
redis.call('PEXPIRE', KEYS[1], ARGV[3])
return left and 1 or 0`)

// swapScript sweeps a few expired names at a time, so that it never holds the server up.
var swapScript = redis.NewScript(`
local key, index, old, new, life = KEYS[1], KEYS[2], ARGV[1], ARGV[2], tonumber(ARGV[3])
if (redis.call('GET', key) or '') ~= old then return 0 end
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
if new == '' or life <= 0 then
  redis.call('DEL', key)
  redis.call('ZREM', index, key)
else
  redis.call('SET', key, new, 'PX', ARGV[3])
  redis.call('ZADD', index, now + life * 1e3, key)
  if redis.call('PTTL', index) < life then redis.call('PEXPIRE', index, ARGV[3]) end
end
local expired = redis.call('ZCOUNT', index, '-inf', now)
if expired > 0 then redis.call('ZREMRANGEBYRANK', index, 0, math.min(expired, 64) - 1) end
return 1`)

var listScript = redis.NewScript(`
local values = {}
for _, key in ipairs(redis.call('ZREVRANGEBYSCORE', KEYS[1], '+inf', '-inf', 'LIMIT', 0, ARGV[1])) do
  values[#values + 1] = redis.call('GET', key) or nil
end
return values`)

func valueKey(table, key string) string { return prefix + "value:" + table + ":" + key }

func indexKey(table string) string { return prefix + "index:" + table }

func countKey(skill, id string) string {
	sum := countDigest(skill, id)
	return prefix + "count:" + hex.EncodeToString(sum[:16])
}

// Take implements [Store]. After an error the call may have been counted.
func (r *Redis) Take(ctx context.Context, skill, id string, n, limit int) (bool, error) {
	return r.eval(ctx, takeScript, []string{countKey(skill, id)}, n, limit, session.Idle.Milliseconds()).Bool()
}

// Get implements [Store].
func (r *Redis) Get(ctx context.Context, table string, keys ...string) ([][]byte, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = valueKey(table, key)
	}
	return bytesOf(call(ctx, r, func(ctx context.Context) ([]any, error) { return r.client.MGet(ctx, names...).Result() }))
}

// Swap implements [Store]. After an error the value may have been set.
func (r *Redis) Swap(ctx context.Context, table, key string, old, next []byte, life time.Duration) (bool, error) {
	millis := (life + time.Millisecond - 1).Milliseconds()
	return r.eval(ctx, swapScript, []string{valueKey(table, key), indexKey(table)}, old, next, millis).Bool()
}

// List implements [Store].
func (r *Redis) List(ctx context.Context, table string, most int) ([][]byte, error) {
	return bytesOf(r.eval(ctx, listScript, []string{indexKey(table)}, most).Slice())
}

func bytesOf(replies []any, err error) ([][]byte, error) {
	values := make([][]byte, len(replies))
	for i, reply := range replies {
		if text, found := reply.(string); found {
			values[i] = []byte(text)
		}
	}
	return values, err
}
