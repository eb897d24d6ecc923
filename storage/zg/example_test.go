package zg_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/zg"
)

// Reading needs only the indexer's address. Here a small server stands in for it.
func Example() {
	file := []byte("hello")
	indexer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) }))
	defer indexer.Close()

	store, err := zg.New(zg.Config{Indexer: indexer.URL})
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()
	data, err := storage.Fetch(context.Background(), store, storage.RefOf(file))
	fmt.Println(string(data), err)
	// Output:
	// hello <nil>
}
