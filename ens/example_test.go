package ens_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/onchain"
)

// Writing a name's records creates the name, under one that the account owns.
func Example() {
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
	// On Ethereum and Sepolia, the registry is at [ens.Registry].
	registry, _, err := onchain.DeployDevENS(ctx, sender, "example.eth")
	if err != nil {
		log.Panic(err)
	}

	names := ens.New(client, registry)
	receipts, err := names.SetTexts(ctx, sender, "reader.example.eth", map[string]string{"description": "Reads balances"})
	if err != nil {
		log.Panic(err)
	}
	texts, err := names.Texts(ctx, "Reader.example.eth", "description")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(len(receipts), "transactions:", texts["description"])
	// Output:
	// 2 transactions: Reads balances
}
