package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/clawguard/clawguard/middleware"
)

func Example() {
	home, err := os.MkdirTemp("", "clawguard") // a real agent leaves Config.Home empty
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(home)

	ctx := context.Background()
	guard, err := middleware.New(ctx, middleware.Config{Skill: "../skills/defi-reader", Home: home})
	if err != nil {
		log.Panic(err)
	}
	defer guard.Close()

	dispatch := guard.Wrap(func(_ context.Context, call middleware.Call) (any, error) {
		return "ran " + call.Tool, nil
	})
	for _, tool := range []string{"wallet.read_balance", "wallet.transfer"} {
		result, err := dispatch(ctx, middleware.Call{Tool: tool})
		if denied, ok := errors.AsType[*middleware.DeniedError](err); ok {
			result = denied.Reason
		}
		fmt.Println(result)
	}
	// Output:
	// ran wallet.read_balance
	// IN_BLOCKED_TOOLS
}
