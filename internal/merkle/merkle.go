// Package merkle computes the RFC 6962 root of a stream of leaves, and the audit
// path of one of them, in O(log n) memory.
package merkle

import (
	"crypto/sha256"
	"math/bits"
	"slices"

	"github.com/clawguard/clawguard/storage"
	"golang.org/x/mod/sumdb/tlog"
)

// Hasher is a tree that grows. The zero value is the empty tree.
type Hasher struct {
	// Target is the index of the leaf that [Hasher.Path] is of. Set it before any is added.
	Target int64

	size  int64
	peaks []tlog.Hash    // the roots of the full subtrees, largest first
	path  []storage.Hash // from the target up to its peak
}

// Resume returns the tree of a size that has these peaks. It reports false if they are too many or too few.
func Resume(size int64, peaks []storage.Hash) (*Hasher, bool) {
	h := &Hasher{size: size}
	for _, peak := range peaks {
		h.peaks = append(h.peaks, tlog.Hash(peak))
	}
	return h, size >= 0 && len(peaks) == bits.OnesCount64(uint64(size))
}

// Peaks returns the roots of the full subtrees, largest first. With the size, they are all that the tree needs to grow.
func (h *Hasher) Peaks() (peaks []storage.Hash) {
	for _, peak := range h.peaks {
		peaks = append(peaks, storage.Hash(peak))
	}
	return peaks
}

// Add adds the next leaf, which has no line break. It does not keep the slice.
func (h *Hasher) Add(leaf []byte) { h.AddHash(tlog.RecordHash(leaf)) }

// AddHash adds the next leaf by its hash.
func (h *Hasher) AddHash(hash tlog.Hash) {
	for node, target := h.size, h.Target; node&1 == 1; node, target = node>>1, target>>1 {
		left := h.peaks[len(h.peaks)-1]
		switch target {
		case node:
			h.path = append(h.path, storage.Hash(left))
		case node - 1:
			h.path = append(h.path, storage.Hash(hash))
		}
		hash, h.peaks = tlog.NodeHash(left, hash), h.peaks[:len(h.peaks)-1]
	}
	h.peaks = append(h.peaks, hash)
	h.size++
}

// Size returns how many leaves were added.
func (h *Hasher) Size() int64 { return h.size }

// Root returns the root of the leaves so far. More may be added afterwards.
func (h *Hasher) Root() storage.Hash {
	root, _ := h.joinPeaks()
	return root
}

// Path returns the audit path of the target, which must have been added, from the leaf up.
func (h *Hasher) Path() []storage.Hash {
	_, path := h.joinPeaks()
	return path
}

func (h *Hasher) joinPeaks() (_ storage.Hash, path []storage.Hash) {
	if h.size == 0 {
		return sha256.Sum256(nil), nil
	}
	path = append([]storage.Hash{}, h.path...)
	// Each peak is as wide as one set bit of the size. first is the first leaf under root.
	root, first := h.peaks[len(h.peaks)-1], h.size&(h.size-1)
	for _, left := range slices.Backward(h.peaks[:len(h.peaks)-1]) {
		if h.Target >= first {
			path = append(path, storage.Hash(left))
		} else if h.Target >= first&(first-1) {
			path = append(path, storage.Hash(root))
		}
		root, first = tlog.NodeHash(left, root), first&(first-1)
	}
	return storage.Hash(root), path
}
