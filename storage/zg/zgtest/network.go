// Package zgtest is a simulator of a 0G Storage network, for tests: an indexer,
// its gateway and sharded nodes, each on loopback.
//
// The nodes learn of files from a Flow contract's Submit logs, and check segments
// and proofs as 0G's node does. They do not mine, and do not pass files to one
// another. Every part has switches for faults. With the build tag "anvil",
// DeployFlow supplies 0G's own contracts.
package zgtest

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// Network is a running simulator.
type Network struct {
	// URL is the address of the indexer and its gateway.
	URL string
	// Indexer and Gateway share URL, but fail apart.
	Indexer, Gateway *Server
	// Nodes holds one node of each shard, then the second of each, and so on.
	Nodes []*Node

	flow    common.Address
	chainID uint64
	chain   *rpc.Client // nil without a chain
	syncing sync.Mutex  // guards the next two
	block   uint64      // the last that was read
	hash    common.Hash // of that block

	mu          sync.Mutex // guards the rest, and every server and node
	submissions []wire.Submission
	hook        func(string)
}

// Option changes the shape of a network.
type Option func(*shape)

type shape struct{ shards, replicas int }

// Shards sets the number of shards, a power of two. The default is 2.
func Shards(count int) Option { return func(s *shape) { s.shards = count } }

// Replicas sets the number of nodes for each shard. The default is 1.
func Replicas(count int) Option { return func(s *shape) { s.replicas = count } }

// Start runs a network that follows the Flow contract at rpcURL until the test
// ends. It reads the chain only while it serves a request. With an empty rpcURL
// there is no chain, and files come from [Network.Seed].
func Start(t testing.TB, rpcURL string, flow common.Address, options ...Option) *Network {
	t.Helper()
	form := shape{shards: 2, replicas: 1}
	for _, option := range options {
		option(&form)
	}
	n := &Network{flow: flow}
	if rpcURL != "" {
		var err error
		n.chain, err = rpc.DialContext(t.Context(), rpcURL)
		require.NoError(t, err)
		t.Cleanup(n.chain.Close)
		require.NoError(t, n.chain.CallContext(t.Context(), (*hexutil.Uint64)(&n.chainID), "eth_chainId"))
	}
	n.Indexer, n.Gateway = &Server{network: n}, &Server{network: n}
	routes := http.NewServeMux()
	routes.Handle("POST /", n.Indexer.rpc(n.answerIndexer))
	routes.HandleFunc("GET /file", n.serveFile)
	n.URL = listen(t, routes)
	for i := range form.shards * form.replicas {
		node := &Node{
			Server: Server{network: n},
			shard:  wire.Shard{ID: uint64(i % form.shards), Count: uint64(form.shards)},
		}
		node.URL = listen(t, node.rpc(node.answer))
		n.Nodes = append(n.Nodes, node)
	}
	return n
}

// OnRequest has hook called, before each request is served, with its JSON-RPC method
// or, for the gateway, "GET /file". It may block, and may set faults.
func (n *Network) OnRequest(hook func(name string)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hook = hook
}

// Submissions returns how many files have been paid for.
func (n *Network) Submissions() int {
	n.sync()
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.submissions)
}

// Seed puts a file on every node of a network that has no chain.
func (n *Network) Seed(data []byte) storage.Ref {
	n.mu.Lock()
	defer n.mu.Unlock()
	tree, seq := merkle.NewTree(data), uint64(len(n.submissions))
	// Only the shard of the first segment depends on the start.
	submission := wire.Submission{Root: tree.Root(), Start: seq * merkle.SegmentChunks, Size: len(data), Seq: seq}
	n.submissions = append(n.submissions, submission)
	for _, node := range n.Nodes {
		node.learn()
		for index := range merkle.Segments(len(data)) {
			node.files[seq].keep(submission.Segment(tree, index))
		}
	}
	return storage.RefOf(data)
}

// Prune makes every node drop the files under a root.
func (n *Network) Prune(root storage.Hash) {
	for _, node := range n.Nodes {
		node.Prune(root)
	}
}

// sync reads new Submit logs, and starts afresh if the chain has reorganised.
// Like real nodes, the network goes on serving while the chain does not answer.
func (n *Network) sync() {
	if n.chain == nil {
		return
	}
	n.syncing.Lock()
	defer n.syncing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var head, last struct {
		Number hexutil.Uint64
		Hash   common.Hash
	}
	if n.chain.CallContext(ctx, &head, "eth_getBlockByNumber", "latest", false) != nil || head.Hash == n.hash {
		return
	}
	if n.chain.CallContext(ctx, &last, "eth_getBlockByNumber", hexutil.Uint64(n.block), false) != nil {
		return
	}
	from := n.block + 1
	if last.Hash != n.hash {
		from = 0
	}
	var logs []*types.Log
	filter := map[string]any{"address": n.flow, "fromBlock": hexutil.Uint64(from), "toBlock": head.Number}
	if n.chain.CallContext(ctx, &logs, "eth_getLogs", filter) != nil {
		return
	}
	found, err := wire.Submissions(n.flow, logs)
	if err != nil {
		return
	}
	n.block, n.hash = uint64(head.Number), head.Hash

	n.mu.Lock()
	defer n.mu.Unlock()
	if from == 0 {
		n.submissions = nil
	}
	n.submissions = append(n.submissions, found...)
	for _, node := range n.Nodes {
		node.learn()
	}
}
