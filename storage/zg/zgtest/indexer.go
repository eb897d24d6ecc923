package zgtest

import (
	"net/http"
	"slices"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

func (n *Network) answerIndexer(call request) (any, *failure) {
	faults := n.Indexer.faults
	locations := func(nodes []*Node) (list []wire.Location) {
		for _, url := range faults.ExtraNodes {
			list = append(list, wire.Location{URL: url, Shard: wire.Shard{Count: 1}})
		}
		for _, node := range nodes {
			list = append(list, wire.Location{URL: node.URL, Shard: node.shard})
		}
		return list
	}
	switch call.Method {
	case "indexer_getShardedNodes":
		if faults.Discovered {
			return wire.Locations{Discovered: locations(n.Nodes)}, nil
		}
		return wire.Locations{Trusted: locations(n.Nodes)}, nil
	case "indexer_getFileLocations":
		var root storage.Hash
		if failed := call.read(&root); failed != nil {
			return nil, failed
		}
		known, holders := n.locate(root)
		if known == nil {
			return nil, &failure{Code: -32000, Message: wire.ReasonUnknown}
		}
		if holders == nil || faults.NullLocations {
			return nil, nil
		}
		return locations(holders), nil
	}
	return nil, call.unknown()
}

// locate returns the submission that the first node to know a root names, and
// the nodes that have finalized it, if they cover every shard.
func (n *Network) locate(root storage.Hash) (known *wire.Submission, holders []*Node) {
	for _, node := range n.Nodes {
		node.learn()
		if f := node.byRoot(root, true); f != nil && known == nil {
			known = &f.Submission
		}
	}
	if known == nil {
		return nil, nil
	}
	shards := map[wire.Shard]bool{}
	for _, node := range n.Nodes {
		if f := node.bySeq(known.Seq); f != nil && f.finalized() {
			holders, shards[node.shard] = append(holders, node), true
		}
	}
	if uint64(len(shards)) < n.Nodes[0].shard.Count {
		return known, nil
	}
	return known, holders
}

// whole returns the file under a root, or nil.
func (n *Network) whole(root storage.Hash) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	known, holders := n.locate(root)
	if holders == nil {
		return nil
	}
	data := make([]byte, known.Size)
	for _, node := range holders {
		for index, segment := range node.files[known.Seq].segments {
			copy(data[index*merkle.SegmentSize:], segment.Data)
		}
	}
	return data
}

func (n *Network) serveFile(w http.ResponseWriter, r *http.Request) {
	faults, ok := n.Gateway.admit(w, r, "GET /file")
	if !ok {
		return
	}
	root, err := storage.ParseHash(r.URL.Query().Get("root"))
	switch data := n.whole(root); {
	case faults.Code != 0 || faults.Refuse != "":
		reply(w, wire.Envelope{Code: max(faults.Code, wire.CodeInvalid), Message: faults.Refuse})
	case err != nil:
		reply(w, wire.Envelope{Code: wire.CodeInvalid, Message: "Invalid parameter"})
	case data == nil:
		reply(w, wire.Envelope{Code: wire.CodeNotFound, Message: "File not found"})
	case faults.Stall:
		_, _ = w.Write(data[:len(data)/2])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	default:
		w.Header().Set("Content-Disposition", `attachment; filename="`+root.String()+`"`)
		_, _ = w.Write(faults.serve(data))
	}
}

// serve returns the bytes that a server with these faults sends for data.
func (f Faults) serve(data []byte) []byte {
	if f.Altered {
		data = slices.Clone(data)
		data[0] ^= 1
	}
	return data
}
