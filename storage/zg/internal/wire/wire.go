// Package wire defines what 0G's indexer, storage nodes and Flow contract send
// and take, for the client and the simulator alike.
package wire

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
)

// Codes in the gateway's [Envelope].
const (
	CodeInvalid      = 1
	CodeInternal     = 2 // comes with HTTP 600; the others come with HTTP 200
	CodeNotFound     = 101
	CodePruned       = 102
	CodeNotFinalized = 103
)

// Reasons in the JSON-RPC errors of the indexer and the nodes.
const (
	ReasonUnknown   = "file not found"
	ReasonFinalized = "already uploaded and finalized"
	ReasonDuplicate = "segment has already been uploaded or is being uploaded"
	ReasonBusy      = "too many data writing"
	ReasonReverted  = "Transaction reverted"
	ReasonOtherRoot = "data root and tx seq not match"
)

// Envelope is what the gateway sends in place of a file.
type Envelope struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Shard is the part of the flow that a node keeps.
type Shard struct {
	ID    uint64 `json:"shardId"`
	Count uint64 `json:"numShard"` // a power of two
}

// Holds reports whether the shard has the flow's segment of that number.
func (s Shard) Holds(segment uint64) bool { return segment%s.Count == s.ID }

// Location is a node as the indexer lists it.
type Location struct {
	URL   string `json:"url"`
	Shard Shard  `json:"config"`
}

// Locations is the answer to indexer_getShardedNodes.
type Locations struct {
	Trusted    []Location `json:"trusted"`
	Discovered []Location `json:"discovered"`
}

// Status is the answer to zgs_getStatus.
type Status struct {
	NextSeq  uint64   `json:"nextTxSeq"` // how many submissions the node has seen
	Identity Identity `json:"networkIdentity"`
}

// Identity names the network that a node follows.
type Identity struct {
	ChainID uint64         `json:"chainId"`
	Flow    common.Address `json:"flowAddress"`
}

// Submission is a file's paid place in the flow.
type Submission struct {
	Root  storage.Hash `json:"dataMerkleRoot"`
	Start uint64       `json:"startEntryIndex"` // in sectors
	Size  int          `json:"size"`
	Seq   uint64       `json:"seq"`
}

// FlowSegment returns the number in the flow of one of the file's segments.
func (s Submission) FlowSegment(index int) uint64 {
	return s.Start/merkle.SegmentChunks + uint64(index)
}

// FileInfo is what a node knows of a submission.
type FileInfo struct {
	Submission Submission `json:"tx"`
	Finalized  bool       `json:"finalized"` // the node has its share
	Pruned     bool       `json:"pruned"`
	Uploaded   int        `json:"uploadedSegNum"`
}

// Segment is a piece of a file in transit.
type Segment struct {
	Root     storage.Hash               `json:"root"`
	Data     []byte                     `json:"data"`
	Index    int                        `json:"index"`
	Proof    merkle.Proof[storage.Hash] `json:"proof"`
	FileSize int                        `json:"fileSize"`
}

// Segment returns one of the file's segments, given its tree.
func (s Submission) Segment(tree *merkle.Tree, index int) Segment {
	data, proof := merkle.Segment[storage.Hash](tree, index)
	return Segment{Root: s.Root, Data: data, Index: index, Proof: proof, FileSize: s.Size}
}
