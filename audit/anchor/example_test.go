package anchor_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/audit/anchor"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/registry"
)

// Once a log is shipped, its id and the network are all that an auditor needs.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	settings, err := config.Load(config.Options{Home: dir, Network: config.Local, Getenv: func(string) string { return "" }})
	if err != nil {
		log.Panic(err)
	}
	ctx, client := context.Background(), registry.New(settings)
	defer client.Close()

	violations := audit.Open(settings.Home.AuditDir())
	if err := violations.Append(audit.Event{Tool: "wallet.transfer", Reason: "IN_BLOCKED_TOOLS"}); err != nil {
		log.Panic(err)
	}
	status, err := anchor.NewShipper(violations, client.Conn, settings).Sync(ctx)
	if err != nil {
		log.Panic(err)
	}

	report, err := anchor.Remote{Network: client.Conn, Log: status.Log}.Verify(ctx)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Records, "record,", report.Anchored, "anchored")
	// Output:
	// 1 record, 1 anchored
}
