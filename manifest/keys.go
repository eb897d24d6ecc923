package manifest

import (
	"bytes"
	"path"

	"github.com/clawguard/clawguard/internal/filename"
)

// findPrivateKey returns the line of a private key in a file, or 0. A marker
// with no key after it, as in documentation, does not count.
func findPrivateKey(p string, data []byte) int {
	data = stripWideEncoding(data)
	at := max(findArmouredKey(data), findWalletKey(filename.Fold(path.Base(p)), data))
	if at < 0 {
		return 0
	}
	return 1 + bytes.Count(data[:at], []byte("\n"))
}

// stripWideEncoding returns UTF-16 or UTF-32 text in a form where its ASCII can be searched. A
// shell on Windows may append such text to a file of any encoding, with no mark.
func stripWideEncoding(data []byte) []byte {
	startsWide := bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0
	if startsWide || bytes.Contains(data, []byte("E\x00Y\x00")) || bytes.Contains(data, []byte("e\x00y\x00")) {
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	return bytes.TrimLeft(data, "\xff\xfe\ufeff")
}

// findArmouredKey returns where a PEM, OpenSSH, PGP, PuTTY or age key is, or -1.
func findArmouredKey(data []byte) int {
	isPEM := func(at int) bool {
		return followsPrivate(data[at+len("VATE"):]) && !bytes.Contains(data[max(0, at-24):at], []byte("-END "))
	}
	isAge := func(at int) bool {
		return bytes.HasSuffix(data[:at], []byte("AGE-SECRET-")) && looksRandom(leadingRun(data[at+len("KEY-1"):]), 58)
	}
	// A search is quickest from a rare letter, so these start in mid-word.
	return max(indexWhere(data, "VATE", isPEM), indexWhere(data, "vate", isPEM), indexWhere(data, "KEY-1", isAge))
}

// indexWhere returns the first place of a marker that passes a test, or -1.
func indexWhere(data []byte, marker string, test func(at int) bool) int {
	for at := 0; ; at++ {
		next := bytes.Index(data[at:], []byte(marker))
		if next < 0 {
			return -1
		}
		if at += next; test(at) {
			return at
		}
	}
}

// followsPrivate reports whether a key comes after the word "private".
func followsPrivate(rest []byte) bool {
	for _, header := range [...]string{" KEY-----", " KEY BLOCK-----", " KEY ----", "-Lines: "} {
		if body, ok := bytes.CutPrefix(rest, []byte(header)); ok {
			return isArmouredKey(body)
		}
	}
	return false
}

// isArmouredKey reports whether enough Base64 for a key comes before the next marker.
func isArmouredKey(rest []byte) bool {
	body := rest[:min(len(rest), 1024)]
	for _, end := range [...]string{"----", "Private-"} {
		body, _, _ = bytes.Cut(body, []byte(end))
	}
	needed := 60 // an Ed25519 key has 64
	if bytes.Contains(body, []byte("...")) || bytes.Contains(body, []byte("…")) {
		needed = 400
	}
	for len(body) > 0 && needed > 0 {
		run := leadingRun(body)
		if looksRandom(run, 40) {
			needed -= len(run)
		}
		body = body[max(1, len(run)):]
	}
	return needed <= 0
}

// leadingRun returns the Base64 characters that text starts with.
func leadingRun(text []byte) []byte {
	n := 0
	for n < min(len(text), 1024) && (isAlnum(rune(text[n])) || text[n] == '+' || text[n] == '/') {
		n++
	}
	return text[:n]
}

// looksRandom reports whether run has at least size characters and is no filler, such
// as XXXX or 1234 over and over.
func looksRandom(run []byte, size int) bool {
	if len(run) < size {
		return false
	}
	var seen [128 * 128 / 64]uint64 // a bit for each pair of characters
	pairs := 0
	for i := 1; i < len(run) && pairs < size/2; i++ {
		pair := uint(run[i-1]&127)<<7 | uint(run[i]&127)
		if bit := uint64(1) << (pair % 64); seen[pair/64]&bit == 0 {
			seen[pair/64] |= bit
			pairs++
		}
	}
	return pairs >= size/2
}
