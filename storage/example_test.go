package storage_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/clawguard/clawguard/storage"
)

// Fetch returns the bytes that were stored, or an error.
func ExampleFetch() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	ctx, store := context.Background(), storage.Folder(dir)
	refs, err := store.Put(ctx, []byte("hello"))
	if err != nil {
		log.Panic(err)
	}
	data, err := storage.Fetch(ctx, store, refs[0])
	fmt.Println(string(data), err)

	if err := os.WriteFile(store.Path(refs[0]), []byte("jello"), 0o600); err != nil {
		log.Panic(err)
	}
	_, err = storage.Fetch(ctx, store, refs[0])
	fmt.Println(errors.Is(err, storage.ErrTampered))
	// Output:
	// hello <nil>
	// true
}
