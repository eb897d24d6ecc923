package audit

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"time"
)

// The limits past which violations are folded into counted records.
const (
	// floodRate is how many like violations in a minute stay separate records.
	floodRate = 100
	// maxDailyBytes is how much the journal may grow in a day (UTC) before all
	// further violations of that day are folded coarsely.
	maxDailyBytes = 600_000_000
	// earlyMoves is how often in a minute guards may end the counting early.
	earlyMoves = 4
)

// meter is flood.bin, in which writers tell each other how fast violations come.
// It is never synced, and starts afresh if it is damaged or of another format:
// that only delays folding, and forgets where an unsealed journal ended.
//
// The file is the CRC-32 of the rest, then the 64-bit words that the constants
// below index, all little-endian. A slot is two words: a fingerprint; then the
// second at which its minute began << 16, its count in that minute << 1, and 1
// if the minute before was a flood.
type meter [4 + 8*(meterSlots+2*slotCount)]byte

const (
	meterFormat  = iota
	meterDay     // days since 1970
	meterSpent   // bytes added to the journal on that day
	meterNext    // the journal's next sequence after the last commit
	meterFold    // the repeats that were last added to
	meterPending // how many violations they hold, at least
	meterMinute  // minutes since 1970
	meterEarly   // how often in that minute a guard moved the repeats early
	meterSlots

	slotCount  = 500
	slotProbes = 4
	maxTally   = 1<<15 - 1
)

func (m *meter) get(word int) int64 { return int64(binary.LittleEndian.Uint64(m[4+8*word:])) }

func (m *meter) set(word int, value int64) {
	binary.LittleEndian.PutUint64(m[4+8*word:], uint64(value))
}

func (m *meter) add(word int, more int64) { m.set(word, m.get(word)+more) }

// start sets a word, and zeroes the total that belongs to it if it changed.
func (m *meter) start(word int, value int64, total int) {
	if m.get(word) != value {
		m.set(word, value)
		m.set(total, 0)
	}
}

// readMeter takes a file that may be nil.
func readMeter(file *os.File) *meter {
	m := new(meter)
	_, err := file.ReadAt(m[:], 0)
	if err != nil || binary.LittleEndian.Uint32(m[:]) != crc32.ChecksumIEEE(m[4:]) || m.get(meterFormat) != format {
		*m = meter{}
		m.set(meterFormat, format)
	}
	return m
}

func (m *meter) write(file *os.File) {
	binary.LittleEndian.PutUint32(m[:], crc32.ChecksumIEEE(m[4:]))
	_, _ = file.WriteAt(m[:], 0) // the violations are safe without it
}

// floods counts one violation, and reports whether those with its fingerprint come too fast. A new
// fingerprint takes the place of the rarest near it.
func (m *meter) floods(fingerprint uint64, now time.Time) bool {
	var slot int
	var began, count, flooded int64
	rarest := int64(2 * maxTally)
	for probe := range uint64(slotProbes) {
		word := meterSlots + 2*int((fingerprint+probe)%slotCount)
		b, c, f := tally(m.get(word+1), now.Unix())
		if m.get(word) == int64(fingerprint) {
			slot, began, count, flooded = word, b, c, f
			break
		}
		if weight := c + f*floodRate; weight < rarest {
			slot, began, rarest = word, now.Unix(), weight
		}
	}
	count = min(count+1, maxTally)
	m.set(slot, int64(fingerprint))
	m.set(slot+1, began<<16|count<<1|flooded)
	return count > floodRate || flooded == 1
}

// tally unpacks a slot's second word as it is at the given second.
func tally(word, now int64) (began, count, flooded int64) {
	began, count, flooded = word>>16, word>>1&maxTally, word&1
	switch age := now - began; {
	case age >= 0 && age < 60:
		return began, count, flooded
	case age >= 60 && age < 120 && count > floodRate:
		return began + 60, 0, 1
	}
	return now, 0, 0
}
