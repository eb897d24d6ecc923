// Command secretclient makes requests with the token in $API_TOKEN, through $HTTPS_PROXY if that is set.
// It prints the token that it saw, and how much it got done, as JSON.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

func main() {
	workers := flag.Int("workers", 1, "how many requests are under way at once")
	length := flag.Duration("for", 0, "how long to go on after each worker's first request")
	offerHTTP2 := flag.Bool("http2", false, "offer HTTP/2")
	flag.Parse()

	transport := &http.Transport{MaxIdleConnsPerHost: *workers, Protocols: new(http.Protocols), Proxy: proxy, DisableCompression: true}
	transport.Protocols.SetHTTP1(true)
	transport.Protocols.SetHTTP2(*offerHTTP2)
	client, token := &http.Client{Transport: transport, Timeout: time.Minute}, os.Getenv("API_TOKEN")
	var requests, bytes atomic.Int64
	// load has each worker make requests for so long, and at least one.
	load := func(length time.Duration) time.Duration {
		requests.Store(0)
		bytes.Store(0)
		start := time.Now()
		var group sync.WaitGroup
		for range *workers {
			group.Go(func() {
				buffer := make([]byte, 128<<10)
				for more := true; more; more = time.Since(start) < length {
					n, err := get(client, flag.Arg(0), token, buffer)
					if err != nil {
						log.Fatal(err)
					}
					requests.Add(1)
					bytes.Add(n)
				}
			})
		}
		group.Wait()
		return time.Since(start)
	}
	took := load(0)
	if *length > 0 {
		took = load(*length)
	}
	result := map[string]any{"Token": token, "Requests": requests.Load(), "Bytes": bytes.Load(), "Seconds": took.Seconds()}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}

// proxy is used for loopback too, which [http.ProxyFromEnvironment] would not do.
func proxy(*http.Request) (*url.URL, error) {
	if address := os.Getenv("HTTPS_PROXY"); address != "" {
		return url.Parse(address)
	}
	return nil, nil
}

// get returns the size of an answer, once that has proved whole.
func get(client *http.Client, address, token string, buffer []byte) (int64, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	sum := crc32.NewIEEE()
	n, err := io.CopyBuffer(sum, response.Body, buffer)
	if response.StatusCode != http.StatusOK || fmt.Sprint(sum.Sum32()) != response.Header.Get("Checksum") {
		return 0, cmp.Or(err, fmt.Errorf("a wrong answer: %s, with %d bytes", response.Status, n))
	}
	return n, err
}
