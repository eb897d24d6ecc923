package wire

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/storage/internal/merkle"
)

const (
	dataFields = `[{"name":"length","type":"uint256"},{"name":"tags","type":"bytes"},
		{"name":"nodes","type":"tuple[]","components":[{"name":"root","type":"bytes32"},{"name":"height","type":"uint256"}]}]`
	flowABI = `[
		{"type":"function","name":"batchSubmit","inputs":[{"name":"submissions","type":"tuple[]","components":[
			{"name":"data","type":"tuple","components":` + dataFields + `},{"name":"submitter","type":"address"}]}]},
		{"type":"event","name":"Submit","inputs":[
			{"name":"sender","type":"address","indexed":true},{"name":"identity","type":"bytes32","indexed":true},
			{"name":"submissionIndex","type":"uint256"},{"name":"startPos","type":"uint256"},{"name":"length","type":"uint256"},
			{"name":"submission","type":"tuple","components":` + dataFields + `}]}]`
)

// Data describes a file to the Flow contract.
type Data struct {
	Length *big.Int // in bytes
	Tags   []byte
	Nodes  []Node
}

// Node is a [merkle.Subtree] as the contract takes it.
type Node struct {
	Root   [32]byte
	Height *big.Int
}

// Describe returns the description of a file of that size.
func Describe(tree *merkle.Tree, size int) Data {
	data := Data{Length: big.NewInt(int64(size))}
	for _, subtree := range tree.Subtrees() {
		data.Nodes = append(data.Nodes, Node{subtree.Root, big.NewInt(int64(subtree.Height))})
	}
	return data
}

// Selector returns the first four bytes of a call to a function.
func Selector(signature string) []byte { return crypto.Keccak256([]byte(signature))[:4] }

// BatchSubmit returns the call that submits the files.
func BatchSubmit(submitter common.Address, files []Data) ([]byte, error) {
	flow, err := abi.JSON(strings.NewReader(flowABI))
	if err != nil {
		return nil, err
	}
	submissions := make([]struct {
		Data      Data
		Submitter common.Address
	}, len(files))
	for i, data := range files {
		submissions[i].Data, submissions[i].Submitter = data, submitter
	}
	return flow.Pack("batchSubmit", submissions)
}

// Submissions returns what the Submit logs of the Flow at address record, in
// order. Other logs are passed over.
func Submissions(address common.Address, logs []*types.Log) ([]Submission, error) {
	flow, err := abi.JSON(strings.NewReader(flowABI))
	if err != nil {
		return nil, err
	}
	var found []Submission
	for _, log := range logs {
		if log.Address != address || len(log.Topics) == 0 || log.Topics[0] != flow.Events["Submit"].ID {
			continue
		}
		var event struct {
			SubmissionIndex, StartPos, Length *big.Int
			Submission                        Data
		}
		if err := flow.UnpackIntoInterface(&event, "Submit", log.Data); err != nil {
			return nil, fmt.Errorf("reading a Submit log: %w", err)
		}
		nodes := event.Submission.Nodes
		if len(nodes) == 0 {
			return nil, errors.New("a Submit log has no nodes")
		}
		root := nodes[len(nodes)-1].Root
		for _, node := range slices.Backward(nodes[:len(nodes)-1]) {
			root = crypto.Keccak256Hash(node.Root[:], root[:])
		}
		found = append(found, Submission{
			Root: root, Start: event.StartPos.Uint64(), Size: int(event.Submission.Length.Int64()), Seq: event.SubmissionIndex.Uint64(),
		})
	}
	return found, nil
}
