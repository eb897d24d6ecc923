package zgtest

import (
	"cmp"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// Node is one simulated storage node.
type Node struct {
	Server
	// URL is its JSON-RPC address.
	URL string

	shard wire.Shard
	files []*file // by submission number
}

// file is one node's share of a submission.
type file struct {
	wire.Submission
	shard    wire.Shard
	segments map[int]wire.Segment
	pruned   bool
}

func (f *file) finalized() bool {
	for index := range merkle.Segments(f.Size) {
		if _, have := f.segments[index]; !have && f.shard.Holds(f.FlowSegment(index)) {
			return false
		}
	}
	return !f.pruned
}

func (f *file) keep(segment wire.Segment) {
	if f.shard.Holds(f.FlowSegment(segment.Index)) {
		f.segments[segment.Index] = segment
	}
}

// chunks returns how many chunks of a segment travel.
func (f *file) chunks(index int) int {
	return min(merkle.SegmentChunks, (f.Size+merkle.ChunkSize-1)/merkle.ChunkSize-index*merkle.SegmentChunks)
}

// Prune makes the node drop the files under a root.
func (n *Node) Prune(root storage.Hash) {
	n.network.sync()
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	for _, f := range n.files {
		if f.Root == root {
			f.pruned = true
			clear(f.segments)
		}
	}
}

// learn drops the submissions that the chain has lost, and takes in new ones.
func (n *Node) learn() {
	if n.faults.Lagging {
		return
	}
	onChain, kept := n.network.submissions, 0
	for kept < min(len(n.files), len(onChain)) && n.files[kept].Submission == onChain[kept] {
		kept++
	}
	n.files = n.files[:kept]
	for _, submission := range onChain[kept:] {
		n.files = append(n.files, &file{Submission: submission, shard: n.shard, segments: map[int]wire.Segment{}})
	}
}

func (n *Node) bySeq(seq uint64) *file {
	if seq >= uint64(len(n.files)) {
		return nil
	}
	return n.files[seq]
}

// byRoot prefers the first finalized submission, and then the earliest.
func (n *Node) byRoot(root storage.Hash, unpruned bool) (earliest *file) {
	for _, f := range n.files {
		if f.Root != root || (unpruned && f.pruned) {
			continue
		}
		if f.finalized() {
			return f
		}
		earliest = cmp.Or(earliest, f)
	}
	return earliest
}

func (n *Node) info(f *file) *wire.FileInfo {
	if f == nil {
		return nil
	}
	return &wire.FileInfo{Submission: f.Submission, Finalized: f.finalized() || n.faults.Boastful, Pruned: f.pruned, Uploaded: len(f.segments)}
}

func (n *Node) answer(call request) (any, *failure) {
	n.learn()
	var (
		root       storage.Hash
		unpruned   bool
		seq        uint64
		index, end int
		segments   []wire.Segment
	)
	methods := map[string]struct {
		params []any
		run    func() (any, *failure)
	}{
		"zgs_getStatus":                       {nil, func() (any, *failure) { return n.status(), nil }},
		"zgs_getShardConfig":                  {nil, func() (any, *failure) { return n.shard, nil }},
		"zgs_getFileInfo":                     {[]any{&root, &unpruned}, func() (any, *failure) { return n.info(n.byRoot(root, unpruned)), nil }},
		"zgs_getFileInfoByTxSeq":              {[]any{&seq}, func() (any, *failure) { return n.info(n.bySeq(seq)), nil }},
		"zgs_uploadSegmentsByTxSeq":           {[]any{&segments, &seq}, func() (any, *failure) { return nil, n.upload(n.bySeq(seq), segments) }},
		"zgs_downloadSegmentByTxSeq":          {[]any{&seq, &index, &end}, func() (any, *failure) { return n.chunks(n.bySeq(seq), index, end) }},
		"zgs_downloadSegmentWithProofByTxSeq": {[]any{&seq, &index}, func() (any, *failure) { return n.segment(n.bySeq(seq), index) }},
	}
	method, known := methods[call.Method]
	if !known {
		return nil, call.unknown()
	}
	if failed := call.read(method.params...); failed != nil {
		return nil, failed
	}
	return method.run()
}

func (n *Node) status() wire.Status {
	return wire.Status{
		NextSeq:  uint64(len(n.files)),
		Identity: wire.Identity{ChainID: cmp.Or(n.faults.ChainID, n.network.chainID), Flow: cmp.Or(n.faults.Flow, n.network.flow)},
	}
}

// upload checks each segment in the order that 0G's node does. That node would
// cache a small file whose submission it has not seen; this one refuses it.
func (n *Node) upload(f *file, segments []wire.Segment) *failure {
	if n.faults.RefuseUpload != "" {
		return &failure{Code: -32000, Message: n.faults.RefuseUpload}
	}
	if n.faults.Busy > 0 {
		n.faults.Busy--
		return &failure{Code: -32000, Message: wire.ReasonBusy + ": 16"}
	}
	for _, s := range segments {
		switch {
		case f == nil:
			return invalid("file_size", "caching of large file when tx is unavailable is not supported")
		case s.Root != f.Root:
			return internal(wire.ReasonOtherRoot)
		case s.FileSize != f.Size:
			return invalid("file_size", "segment file size not matched with tx file size")
		case f.finalized():
			return invalid("root", wire.ReasonFinalized)
		case f.pruned:
			return invalid("root", "already pruned")
		case s.Index < 0 || s.Index >= merkle.Segments(f.Size):
			return invalid("index", "index out of bound")
		case len(s.Data) != f.chunks(s.Index)*merkle.ChunkSize:
			return invalid("data", "invalid data length")
		case s.Proof.Path == nil || !s.Proof.Proves(f.Root, f.Size, s.Index, s.Data):
			return invalid("proof", "validation failed")
		}
		f.keep(s)
	}
	return nil
}

func (n *Node) segment(f *file, index int) (*wire.Segment, *failure) {
	if f == nil {
		return nil, nil
	}
	if index < 0 || index >= merkle.Segments(f.Size) {
		return nil, invalid("index", "index out of bound")
	}
	segment, have := f.segments[index]
	if !have {
		return nil, nil
	}
	segment.Data = n.faults.serve(segment.Data)
	return &segment, nil
}

func (n *Node) chunks(f *file, start, end int) ([]byte, *failure) {
	if start < 0 || start >= end || end-start > merkle.SegmentChunks {
		return nil, invalid("end_index", "invalid chunk index")
	}
	var data []byte
	for chunk := start; chunk < end; chunk++ {
		index, offset := chunk/merkle.SegmentChunks, chunk%merkle.SegmentChunks*merkle.ChunkSize
		if f == nil || offset >= len(f.segments[index].Data) {
			return nil, nil
		}
		data = append(data, f.segments[index].Data[offset:][:merkle.ChunkSize]...)
	}
	return n.faults.serve(data), nil
}
