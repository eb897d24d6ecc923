package fleet

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// MaxTableSize bounds the memory of each of a local store's tables, in bytes.
	MaxTableSize = 256 << 20
	// entryOverhead is about what a map spends on an entry.
	entryOverhead = 96
	sweepInterval = 10 * time.Second
)

// table holds values in memory. Its times are readings of whichever clock its owner keeps.
type table struct {
	entries map[string]entry
	size    int
	swept   time.Duration
}

type entry struct {
	value   []byte
	expires time.Duration
}

func (t *table) get(key string, now time.Duration) []byte {
	if e := t.entries[key]; now < e.expires {
		return e.value
	}
	return nil
}

// admits reports whether a key's value is old, and may become next.
func (t *table) admits(key string, old, next []byte, now time.Duration) (bool, error) {
	if now-t.swept > sweepInterval {
		t.swept = now
		for key, e := range t.entries {
			if now >= e.expires {
				t.set(key, entry{})
			}
		}
	}
	if !bytes.Equal(t.get(key, now), old) {
		return false, nil
	}
	if old == nil && next != nil && t.size+len(key)+len(next)+entryOverhead > MaxTableSize {
		return false, ErrFull
	}
	return true, nil
}

// set removes the key if the entry has no value.
func (t *table) set(key string, e entry) {
	if old, found := t.entries[key]; found {
		t.size -= len(key) + len(old.value) + entryOverhead
		delete(t.entries, key)
	}
	if e.value == nil {
		return
	}
	if t.entries == nil {
		t.entries = map[string]entry{}
	}
	t.entries[key], t.size = e, t.size+len(key)+len(e.value)+entryOverhead
}

func (t *table) list(most int, now time.Duration) (values [][]byte) {
	entries := slices.SortedFunc(maps.Values(t.entries), func(a, b entry) int { return cmp.Compare(b.expires, a.expires) })
	for _, e := range entries[:min(most, len(entries))] {
		if now < e.expires {
			values = append(values, e.value)
		}
	}
	return values
}
