package chain_test

import (
	"context"
	"fmt"
	"log"
	"math/big"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
)

// A sender returns once its transaction is mined. For a public chain, get the client from [chain.Dial].
func ExampleSender_Send() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	embedded, err := local.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	defer embedded.Close()
	ctx, client := context.Background(), chain.NewEmbeddedClient(embedded.RPC())
	key, err := crypto.GenerateKey()
	if err != nil {
		log.Panic(err)
	}

	sender := chain.NewSender(client, key, dir)
	sender.Notify = func(step string, _ common.Hash) { fmt.Println(step) }
	receipt, err := sender.Send(ctx, chain.Tx{To: &common.Address{0xaa}, Value: big.NewInt(1000)})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("block", receipt.BlockNumber, "used", receipt.GasUsed, "gas")
	// Output:
	// sent
	// mined
	// block 1 used 21000 gas
}
