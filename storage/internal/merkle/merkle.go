// Package merkle computes 0G Storage's Merkle tree over a file, and the proofs of its segments.
package merkle

import (
	"hash"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/crypto/sha3"
)

// Hash is a node of the tree.
type Hash = [32]byte

const (
	// ChunkSize is the size of a leaf of the tree, which 0G also calls a sector.
	ChunkSize = 256
	// SegmentChunks is the number of chunks in a segment, the unit of transfer.
	SegmentChunks = 1024
	// SegmentSize is the size of a whole segment.
	SegmentSize = SegmentChunks * ChunkSize
)

// Sectors returns how many chunks a file of a positive size has once padded,
// which is what 0G charges for.
func Sectors(size int) int {
	chunks := divideUp(size, ChunkSize)
	unit := max(1, 1<<bits.Len(uint(chunks-1))/16)
	return divideUp(chunks, unit) * unit
}

// Segments returns how many segments hold a file's bytes. Those that are only
// padding are in the tree, but are never sent.
func Segments(size int) int { return divideUp(size, SegmentSize) }

func divideUp(n, by int) int { return (n + by - 1) / by }

// Tree is 0G's Merkle tree over one file.
//
// The file is cut into chunks of 256 bytes and padded with zeros to a multiple
// of a sixteenth of the next power of two. A leaf is the Keccak-256 of a chunk
// and a parent that of its two children. The left child of a node over n
// leaves takes the largest power of two below n.
type Tree struct {
	data     []byte
	segments []Hash
	root     Hash
}

// NewTree hashes data, which must not be empty, and must not change afterwards.
func NewTree(data []byte) *Tree {
	sectors := Sectors(len(data))
	t := &Tree{data: data, segments: make([]Hash, divideUp(sectors, SegmentChunks))}
	workers := min(len(t.segments), runtime.GOMAXPROCS(0))
	share := func(h *hasher, first int) {
		for i := first; i < len(t.segments); i += workers {
			t.segments[i] = h.segment(t.from(i*SegmentChunks), i, sectors)
		}
	}
	var work sync.WaitGroup
	for first := 1; first < workers; first++ {
		work.Go(func() { share(newHasher(), first) })
	}
	h := newHasher()
	share(h, 0)
	work.Wait()
	t.root = h.join(t.segments)
	return t
}

// from returns the file's bytes from a chunk on.
func (t *Tree) from(chunk int) []byte { return t.data[min(len(t.data), chunk*ChunkSize):] }

// Root returns the file's root.
func (t *Tree) Root() Hash { return t.root }

// Subtree is a full subtree, over 2^Height chunks.
type Subtree struct {
	Root   Hash
	Height int
}

// Subtrees returns the full subtrees that make up the file, largest first. They
// are the nodes of its submission to the Flow contract.
func (t *Tree) Subtrees() []Subtree {
	var subtrees []Subtree
	h := newHasher()
	for first, end := 0, Sectors(len(t.data)); first < end; {
		next := Subtree{Height: bits.Len(uint(end-first)) - 1}
		width := 1 << next.Height
		if width >= SegmentChunks {
			next.Root = h.join(t.segments[first/SegmentChunks:][:width/SegmentChunks])
		} else {
			next.Root = h.chunks(t.from(first), width)
		}
		subtrees = append(subtrees, next)
		first += width
	}
	return subtrees
}

// Proof places a segment in a file, in the form that 0G's nodes use. H gives
// the hashes their form as JSON.
type Proof[H ~[32]byte] struct {
	// Lemma is the segment's root, its siblings from the bottom up, and the
	// file's root. For a file of one segment it is that root alone.
	Lemma []H `json:"lemma"`
	// Path is true at each level where the segment is under the left child.
	Path []bool `json:"path"`
}

// Segment returns a segment's bytes, filled with zeros to a whole number of
// chunks, and its proof.
func Segment[H ~[32]byte](t *Tree, index int) ([]byte, Proof[H]) {
	rest := t.from(index * SegmentChunks)
	data := make([]byte, min(SegmentSize, divideUp(len(rest), ChunkSize)*ChunkSize))
	copy(data, rest)

	proof := Proof[H]{Lemma: []H{t.root}, Path: path(index, len(t.segments))}
	h, under := newHasher(), t.segments
	for _, left := range slices.Backward(proof.Path) {
		half := leftWidth(len(under))
		own, sibling := under[:half], under[half:]
		if !left {
			own, sibling = sibling, own
		}
		proof.Lemma, under = append(proof.Lemma, h.join(sibling)), own
	}
	if len(proof.Path) > 0 {
		proof.Lemma = append(proof.Lemma, t.segments[index])
	}
	slices.Reverse(proof.Lemma)
	return data, proof
}

// Proves reports whether data, extended with zeros, is the segment at index in
// the file of that root and size.
func (p Proof[H]) Proves(root Hash, size, index int, data []byte) bool {
	if index < 0 || index >= Segments(size) {
		return false
	}
	sectors := Sectors(size)
	if len(data) > min(SegmentChunks, sectors-index*SegmentChunks)*ChunkSize ||
		!slices.Equal(p.Path, path(index, divideUp(sectors, SegmentChunks))) {
		return false
	}
	h := newHasher()
	sum := h.segment(data, index, sectors)
	if len(p.Path) == 0 {
		return sum == root && slices.Equal(p.Lemma, []H{root})
	}
	if len(p.Lemma) != len(p.Path)+2 || p.Lemma[0] != H(sum) || p.Lemma[len(p.Lemma)-1] != H(root) {
		return false
	}
	for i, left := range p.Path {
		if left {
			sum = h.parent(sum, p.Lemma[i+1])
		} else {
			sum = h.parent(p.Lemma[i+1], sum)
		}
	}
	return sum == root
}

// leftWidth returns how many of a node's leaves are under its left child.
func leftWidth(leaves int) int { return 1 << (bits.Len(uint(leaves-1)) - 1) }

// path returns [Proof.Path] for one of so many leaves.
func path(index, leaves int) []bool {
	if leaves == 1 {
		return []bool{}
	}
	half := leftWidth(leaves)
	if index < half {
		return append(path(index, half), true)
	}
	return append(path(index-half, leaves-half), false)
}

// hasher holds the scratch space for hashing on one goroutine.
type hasher struct {
	keccak keccak
	block  [ChunkSize]byte
	sum    Hash
}

// keccak can be read without the copy of its state that Sum makes.
type keccak interface {
	hash.Hash
	io.Reader
}

func newHasher() *hasher { return &hasher{keccak: sha3.NewLegacyKeccak256().(keccak)} }

// segment hashes the segment that data starts with, in a file of so many sectors.
func (h *hasher) segment(data []byte, index, sectors int) Hash {
	return h.chunks(data, min(SegmentChunks, sectors-index*SegmentChunks))
}

// chunks hashes the first n chunks of data, extended with zeros if need be.
func (h *hasher) chunks(data []byte, n int) Hash {
	if n == 1 {
		clear(h.block[copy(h.block[:], data):])
		return h.digest(ChunkSize)
	}
	half := leftWidth(n)
	return h.parent(h.chunks(data, half), h.chunks(data[min(len(data), half*ChunkSize):], n-half))
}

// join hashes the roots of neighbouring segments.
func (h *hasher) join(roots []Hash) Hash {
	if len(roots) == 1 {
		return roots[0]
	}
	half := leftWidth(len(roots))
	return h.parent(h.join(roots[:half]), h.join(roots[half:]))
}

func (h *hasher) parent(left, right Hash) Hash {
	copy(h.block[:], left[:])
	copy(h.block[len(left):], right[:])
	return h.digest(len(left) + len(right))
}

// digest hashes the first n bytes of the block.
func (h *hasher) digest(n int) Hash {
	h.keccak.Reset()
	h.keccak.Write(h.block[:n])
	_, _ = h.keccak.Read(h.sum[:]) // reading a sponge cannot fail
	return h.sum
}
