package vault

import (
	"errors"
	"io"
)

// masked holds back the end of what it has read, until it sees that no value starts there.
type masked struct {
	vault       *Vault
	from        io.Reader
	held, ready []byte
	err         error
}

func (m *masked) Read(p []byte) (int, error) {
	for len(m.ready) == 0 && m.err == nil && len(p) > 0 {
		buffer := p
		if len(p) <= len(m.held) {
			buffer = make([]byte, len(m.held)+len(p))
		}
		start := copy(buffer, m.held)
		n, err := m.from.Read(buffer[start:])
		data := buffer[:start+n]
		end := len(data)
		if !errors.Is(err, io.EOF) { // after any other error, the end is never passed on
			end -= m.vault.values.undecided(data)
		}
		for at, found := range m.vault.values.all(data) {
			if at < end { // one that is held back may yet prove to be part of a longer value
				copy(data[at:], found.replacement)
			}
		}
		m.held, m.ready, m.err = append(m.held[:0], data[end:]...), data[:end], err
	}
	n := copy(p, m.ready)
	if m.ready = m.ready[n:]; len(m.ready) > 0 {
		return n, nil
	}
	return n, m.err
}

// undecided returns the length of the last word of data, up to what a match could span. It must not compare
// that with a value: a script could have a server echo guesses, and learn a letter from each that is held back.
func (f *finder) undecided(data []byte) (n int) {
	for n < min(len(data), f.longest-1) && f.spelled[data[len(data)-1-n]] {
		n++
	}
	return n
}

// watched remembers the end of what it has passed on, in which a placeholder may have started.
type watched struct {
	vault *Vault
	from  io.Reader
	last  []byte
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	margin := w.vault.placeholders.longest
	joined := append(w.last, p[:min(n, margin)]...) //nolint:gocritic // it becomes w.last below
	for _, data := range [][]byte{joined, p[:n]} {
		if stray := w.vault.Stray(data); stray != nil {
			return 0, stray
		}
	}
	if n > margin {
		joined = p[:n]
	}
	w.last = append(w.last[:0], joined[max(0, len(joined)-margin):]...)
	return n, err
}
