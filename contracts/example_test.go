package contracts_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/chain/local"
	"github.com/clawguard/clawguard/contracts"
)

// A binding encodes a call and decodes its answer. Package chain carries both.
func ExampleSkillRegistry() {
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
	sender, registry := chain.NewSender(client, key, dir), contracts.NewSkillRegistry()
	address, _, err := sender.Deploy(ctx, append(common.FromHex(contracts.SkillRegistryMetaData.Bin), registry.PackConstructor([32]byte{1})...))
	if err != nil {
		log.Panic(err)
	}

	answer, err := client.Call(ctx, chain.Call{To: address, Data: registry.PackGetSkillRecord(sender.Address(), "reader.example.eth", 0)})
	if err != nil {
		log.Panic(err)
	}
	record, err := registry.UnpackGetSkillRecord(answer)
	fmt.Println(record.Versions, "versions", err)
	// Output:
	// 0 versions <nil>
}
