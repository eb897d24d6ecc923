package audit

import (
	"errors"
	"io"
	"os"

	"golang.org/x/mod/sumdb/tlog"
)

// hashes is tree.hashes: the tree's stored hashes, 32 bytes each, in the order
// of [tlog.StoredHashIndex]. The file is derived from tree.jsonl, and has the
// format that tree.json names.
type hashes struct {
	file    *os.File
	size    int64  // leaves
	flushed int64  // bytes in the file
	pending []byte // bytes that follow them
}

func newHashes(file *os.File, size int64) *hashes {
	return &hashes{file: file, size: size, flushed: tlog.StoredHashCount(size) * tlog.HashSize}
}

// ReadHashes implements [tlog.HashReader]. A hash past the file's end is zero,
// and so fails whatever check it is read for.
func (h *hashes) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		offset := index * tlog.HashSize
		if offset >= h.flushed {
			copy(found[i][:], h.pending[offset-h.flushed:])
		} else if _, err := h.file.ReadAt(found[i][:], offset); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return found, nil
}

// add hashes one more leaf, in memory.
func (h *hashes) add(leaf []byte) error {
	added, err := tlog.StoredHashes(h.size, leaf, h)
	if err != nil {
		return err
	}
	for _, hash := range added {
		h.pending = append(h.pending, hash[:]...)
	}
	h.size++
	return nil
}

// store is add for a run of any length: it writes to the file as it goes.
func (h *hashes) store(leaf []byte) error {
	if err := h.add(leaf); err != nil || len(h.pending) < 1<<20 {
		return err
	}
	return h.flush()
}

func (h *hashes) flush() error {
	if _, err := h.file.WriteAt(h.pending, h.flushed); err != nil {
		return err
	}
	h.flushed += int64(len(h.pending))
	h.pending = h.pending[:0]
	return nil
}

func (h *hashes) root() (tlog.Hash, error) { return tlog.TreeHash(h.size, h) }
