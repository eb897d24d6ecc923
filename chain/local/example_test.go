package local_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/clawguard/clawguard/chain/local"
)

// Any go-ethereum client can use the chain, with no socket.
func ExampleOpen() {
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

	id, err := ethclient.NewClient(embedded.RPC()).ChainID(context.Background())
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(id)
	// Output:
	// 1337
}
