package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/clawguard/clawguard/audit"
)

// The log keeps a violation in clear. What it proves to others is redacted.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	violations := audit.Open(dir)
	err = violations.Append(audit.Event{
		SkillID: "reader", Tool: "wallet.transfer", Resource: "/home/ann/wallet", Reason: "IN_BLOCKED_TOOLS",
		Public: audit.PublicSkill | audit.PublicTool,
	})
	if err != nil {
		log.Panic(err)
	}
	for record, err := range violations.List(audit.Filter{SkillID: "reader"}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(record.Sequence, record.Outcome, record.BlockedTool, record.Resource)
	}

	proof, err := violations.Prove(context.Background(), 0, 0)
	if err != nil {
		log.Panic(err)
	}
	public, checkpoint, err := proof.Check()
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("1 of %d: %s %.5s\n", checkpoint.Size, public.BlockedTool, public.Resource)
	// Output:
	// 0 blocked wallet.transfer /home/ann/wallet
	// 1 of 1: wallet.transfer hmac:
}
