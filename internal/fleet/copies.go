package fleet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/storage"
)

// Redis keeps the newest records of each log, within both limits, until CopyLife
// after the log last changed. A replica's own disk keeps them all.
const (
	MaxCopiedRecords = 100_000
	MaxCopiedBytes   = 64 << 20
	CopyLife         = 30 * 24 * time.Hour

	// page is how many records go to or from Redis at once.
	page = 256
)

// copyScript adds to the copy of the log whose signing key is KEY:
//
//	logs         each KEY, scored by the second in which its copy expires
//	records:KEY  a stream of records as JSON, without gaps, whose ids are SEQUENCE-1; beside each
//	             is latest, the greatest time in it or in any record before it
//	head:KEY     a hash: first and next bound the stream, and bytes and latest sum it up; counting is a JSON
//	             array of the records that still count a flood, and counted their violations;
//	             log, sealed and anchored are as in [anchor.Progress]
//
// Nothing moves backwards, so it may be repeated, and replicas on one home may
// race. It returns next, and writes nothing if that is less than the caller expects.
var copyScript = redis.NewScript(`
local logs, head, stream = KEYS[1], KEYS[2], KEYS[3]
local key, life, id, counting = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local function numbers(list, from, to)
  if from <= to then return tonumber(list[from]) or 0, numbers(list, from + 1, to) end
end
local maxRecords, maxBytes, expected, from, counted, sealed, anchored = numbers(ARGV, 5, 11)
local first, next, bytes, latest, wasCounted, wasSealed, wasAnchored =
  numbers(redis.call('HMGET', head, 'first', 'next', 'bytes', 'latest', 'counted', 'sealed', 'anchored'), 1, 7)
local last = from + #ARGV - 11
local newer = last > next or last == next and counted > wasCounted
if next < expected or not (newer or sealed > wasSealed or anchored > wasAnchored) then return next end

redis.call('HSET', head, 'sealed', math.max(sealed, wasSealed), 'anchored', math.max(anchored, wasAnchored))
if anchored > wasAnchored then redis.call('HSET', head, 'log', id) end
if newer then
  if from > next or next == 0 then
    redis.call('UNLINK', stream)
    first, next, bytes = from, from, 0
  end
  while next < last do
    local record = ARGV[12 + next - from]
    for time in string.gmatch(record, 'imestamp":(%d+)') do latest = math.max(latest, tonumber(time)) end
    redis.call('XADD', stream, string.format('%d-1', next), 'record', record, 'latest', latest)
    next, bytes = next + 1, bytes + #record
  end
  while next - first > maxRecords or bytes > maxBytes do
    local oldest = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
    if not oldest then first, bytes = next, 0 break end
    redis.call('XDEL', stream, oldest[1])
    first, bytes = first + 1, bytes - #oldest[2][2]
  end
  redis.call('HSET', head, 'first', first, 'next', next, 'bytes', bytes, 'latest', latest, 'counting', counting, 'counted', counted)
end
local now = redis.call('TIME')[1]
redis.call('ZADD', logs, now + life, key)
redis.call('ZREMRANGEBYSCORE', logs, '-inf', now)
for _, name in ipairs(KEYS) do redis.call('EXPIRE', name, life) end
return next`)

const logsKey = prefix + "logs"

func headKey(key string) string { return prefix + "head:" + key }

func recordsKey(key string) string { return prefix + "records:" + key }

// extract is a part of a log: the records with sequences from on, and, if they
// reach its end, those that are still counting.
type extract struct {
	from              int64
	records, counting []audit.Record
}

func (e extract) end() int64 { return e.from + int64(len(e.records)) }

// add copies an extract, if the copy reaches expected, and returns how far it reaches now.
func (r *Redis) add(ctx context.Context, log anchor.Progress, e extract, expected int64, limits copyLimits) (next int64, err error) {
	var counted int64
	for _, record := range e.counting {
		counted += record.Violations()
	}
	key := log.Key.String()
	counting, _ := json.Marshal(e.counting, jsontext.AllowInvalidUTF8(true)) // text and integers always encode
	args := []any{key, int64(CopyLife.Seconds()), log.Log.String(), counting, limits.records, limits.bytes, expected, e.from, counted, log.Sealed, log.Anchored}
	for _, record := range e.records {
		text, _ := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
		args = append(args, text)
	}
	return r.eval(ctx, copyScript, []string{logsKey, headKey(key), recordsKey(key)}, args...).Int64()
}

type copyLimits struct{ records, bytes int64 }

// Copy is what Redis holds of one replica's log, on that replica's word.
type Copy struct {
	anchor.Progress
	// First is the oldest sequence kept, and Next the one after the newest.
	First, Next int64
	counting    []audit.Record
}

// Copies returns the logs of the fleet's replicas, running or not.
func (r *Redis) Copies(ctx context.Context) ([]Copy, error) {
	keys, err := call(ctx, r, func(ctx context.Context) ([]string, error) { return r.client.ZRange(ctx, logsKey, 0, -1).Result() })
	if err != nil {
		return nil, err
	}
	slices.Sort(keys)
	pipeline, heads := r.client.Pipeline(), make([]*redis.MapStringStringCmd, len(keys))
	for i, key := range keys {
		heads[i] = pipeline.HGetAll(ctx, headKey(key))
	}
	if _, err := call(ctx, r, pipeline.Exec); err != nil {
		return nil, err
	}
	var copies []Copy
	for i, head := range heads {
		if head.Val()["next"] == "" { // it has expired
			continue
		}
		c, err := parseHead(keys[i], head)
		if err != nil {
			return nil, fmt.Errorf("%.100q in Redis cannot be read: %w", headKey(keys[i]), err)
		}
		copies = append(copies, c)
	}
	return copies, nil
}

func parseHead(key string, head *redis.MapStringStringCmd) (c Copy, err error) {
	for name, into := range map[string]*int64{"first": &c.First, "next": &c.Next, "sealed": &c.Sealed, "anchored": &c.Anchored} {
		if *into, err = strconv.ParseInt(head.Val()[name], 10, 64); err != nil {
			return c, err
		}
	}
	if c.Anchored > 0 {
		if c.Log, err = storage.ParseHash(head.Val()["log"]); err != nil {
			return c, err
		}
	}
	c.Key, err = storage.ParseHash(key)
	return c, errors.Join(err, json.Unmarshal([]byte(head.Val()["counting"]), &c.counting))
}

// entries returns up to most of a copy's records, from one sequence to another.
func (r *Redis) entries(ctx context.Context, c Copy, first, last, most int64) ([]redis.XMessage, error) {
	return call(ctx, r, func(ctx context.Context) ([]redis.XMessage, error) {
		return r.client.XRangeN(ctx, recordsKey(c.Key.String()), fmt.Sprint(first), fmt.Sprint(last), most).Result()
	})
}

// seek returns a sequence before which every record of a copy ended before a time.
func (r *Redis) seek(ctx context.Context, c Copy, since time.Time) int64 {
	recent := func(i int) bool { // what cannot be told is left to the listing
		entries, _ := r.entries(ctx, c, c.First+int64(i), c.Next-1, 1)
		if len(entries) == 0 {
			return true
		}
		latest, err := strconv.ParseInt(fmt.Sprint(entries[0].Values["latest"]), 10, 64)
		return err != nil || latest >= since.UnixMilli()
	}
	if since.IsZero() || recent(0) {
		return c.First
	}
	return c.First + int64(sort.Search(int(c.Next-c.First), recent))
}

// Records yields a copy's records from a sequence on, as they were when it was
// listed. Those still counting come last.
func (r *Redis) Records(ctx context.Context, c Copy, from int64) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for from = max(from, c.First); from < c.Next; from += page {
			entries, err := r.entries(ctx, c, from, min(from+page, c.Next)-1, page)
			if err != nil {
				yield(audit.Record{}, err)
				return
			}
			for _, entry := range entries {
				var record audit.Record
				text, _ := entry.Values["record"].(string)
				if err := json.Unmarshal([]byte(text), &record); err != nil {
					yield(audit.Record{}, fmt.Errorf("entry %s of %s in Redis cannot be read: %w", entry.ID, recordsKey(c.Key.String()), err))
					return
				}
				if !yield(record, nil) {
					return
				}
			}
		}
		for _, record := range c.counting {
			if !yield(record, nil) {
				return
			}
		}
	}
}
