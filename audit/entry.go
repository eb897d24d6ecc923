package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/clawguard/clawguard/internal/durable"
)

// entry is one line of violations.jsonl, the private journal: a [Record] in
// clear, then the keys below, then as the last key "check", which
// [durable.AppendCheck] defines. Lines are in order of sequence.
type entry struct {
	Record
	Public Public `json:"public"`
	// Fold names the [repeats] that the line is in or came from. Part counts the
	// journal's lines that came from them, from 1.
	Fold int64 `json:"fold,omitempty"`
	Part int64 `json:"part,omitempty"`
	// First marks the first line of a journal that follows a deleted one.
	First bool `json:"first,omitempty"`
}

const (
	// lineStart is how an entry or a leaf starts, up to the value of its sequence.
	lineStart = `{"format":1,"sequence":`
	firstKey  = `,"first":true`
)

var errBadCheck = errors.New("the line fails its check")

// draft is the part of a line between its sequence and its check. Each caller
// encodes its own, so that little is left to do under the lock.
type draft []byte

func (e entry) draft() draft {
	d := appendNumber(e.appendFields(make([]byte, 0, 448)), `,"public":`, int64(e.Public))
	if e.Fold != 0 {
		d = appendNumber(d, `,"fold":`, e.Fold)
	}
	if e.Part != 0 {
		d = appendNumber(d, `,"part":`, e.Part)
	}
	return d
}

// fingerprint is the same for drafts that differ only in their time.
func (d draft) fingerprint() uint64 {
	sum := sha256.Sum256(d[1+bytes.IndexByte(d[1:], ','):])
	return binary.LittleEndian.Uint64(sum[:])
}

func (d draft) appendLine(dst []byte, sequence int64) []byte {
	start := len(dst)
	dst = append(appendNumber(dst, lineStart, sequence), d...)
	return append(durable.AppendCheck(dst, dst[start:]), '\n')
}

// parseEntry reads a line that has no white space round it.
func parseEntry(line []byte) (entry, error) {
	if !durable.PassesCheck(line) {
		return entry{}, errBadCheck
	}
	if e, ok := decodePlain(line[:len(line)-durable.CheckLen]); ok {
		return e, nil
	}
	var e entry
	err := json.Unmarshal(line, &e)
	return e, checkFormat(e.Format, err)
}

// sequenceOf returns the sequence that an entry or a leaf starts with, or -1.
func sequenceOf(line []byte) int64 { return numberAfter(line, lineStart) }

// numberAfter returns the value of the first such key in a line, or -1. No text
// can pass for a key, since its quotes are escaped.
func numberAfter(line []byte, key string) int64 {
	_, rest, _ := bytes.Cut(line, []byte(key))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	if len(digits) == 0 { // making an error would cost more than all the rest
		return -1
	}
	digits, _, _ = bytes.Cut(digits, []byte("}")) // a leaf may end in a number
	if number, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
		return number
	}
	return -1
}
