package registry_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/registry"
)

// A skill is published on the embedded chain, resolved and revoked.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(dir)
	folder := filepath.Join(dir, "reader")
	must(os.Mkdir(folder, 0o700))
	must(os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte("## Allowed Tools\n- quote.get\n"), 0o600))

	settings, err := config.Load(config.Options{Home: filepath.Join(dir, "home"), Network: config.Local})
	must(err)
	client := registry.New(settings)
	defer client.Close()

	published, err := client.Publish(ctx, registry.Publication{Dir: folder})
	must(err)
	fmt.Println(published.Name, "version", published.Version)

	ref, err := client.ParseRef("reader")
	must(err)
	skill, err := client.Resolve(ctx, ref)
	must(err)
	fmt.Println("allows", skill.Manifest().AllowedTools)

	_, err = client.Revoke(ctx, ref)
	must(err)
	_, err = client.Resolve(ctx, ref)
	fmt.Println("revoked:", errors.Is(err, registry.ErrRevoked))
	// Output:
	// reader.skills.clawhub.eth version 1
	// allows [quote.get]
	// revoked: true
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}
