package vault

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/clawguard/clawguard/internal/secret"
)

const (
	sampleSize = 4
	// widestSpan bounds how many samples of one text are noted.
	widestSpan = 64
)

// finder looks for several texts in one pass, since a download must not wait for a search for each.
// It reads only samples, so far apart that one falls in the first span bytes of any match.
type finder struct {
	matches       []match
	span, longest int
	// sampled marks the hash of each sample that the start of some text holds.
	sampled [1 << 16]bool
	// spelled marks the bytes that a match could hold, as far as its replacement shows.
	spelled [256]bool
}

type match struct {
	text, replacement []byte
	of                secret.Binding
}

func hashSample(data []byte) uint16 {
	const golden = 2654435761
	return uint16(binary.LittleEndian.Uint32(data) * golden >> 16)
}

func (f *finder) add(m match) {
	if slices.ContainsFunc(f.matches, func(other match) bool { return bytes.Equal(other.text, m.text) }) {
		return
	}
	if f.matches == nil {
		f.span = widestSpan
	}
	f.matches = append(f.matches, m)
	slices.SortStableFunc(f.matches, func(a, b match) int { return len(b.text) - len(a.text) }) // one value may hold another
	f.span, f.longest = min(f.span, len(m.text)), max(f.longest, len(m.text))
	for i := 0; i+sampleSize <= f.span; i++ {
		f.sampled[hashSample(m.text[i:])] = true
	}
	for _, c := range append([]byte(digits+lowerCase+upperCase+"+/-_"), m.replacement...) {
		f.spelled[c] = true
	}
}

// all yields where each text starts in data. The caller may overwrite a match.
func (f *finder) all(data []byte) iter.Seq2[int, *match] {
	return func(yield func(int, *match) bool) {
		stride := f.span - sampleSize + 1
		for i := 0; f.matches != nil && i+sampleSize <= len(data); i += stride {
			if !f.sampled[hashSample(data[i:])] {
				continue
			}
			from := max(0, i-stride+1)
			for j := range f.matches {
				m := &f.matches[j]
				if at := bytes.Index(data[from:min(len(data), i+len(m.text))], m.text); at >= 0 && !yield(from+at, m) {
					return
				}
			}
		}
	}
}
