// Command mcpserver is what the MCP proxy is timed in front of: it sends each request's
// body back, at /body as it is and at /event as a server-sent event.
//
// With a URL before its address, it is the standard library's reverse proxy for that.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
)

func main() {
	var handler http.Handler = http.HandlerFunc(echo)
	if len(os.Args) > 2 {
		target, err := url.Parse(os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		forward := httputil.NewSingleHostReverseProxy(target)
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Else an early answer closes the body while it is being sent on.
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
		})
	}
	log.Fatal(http.ListenAndServe(os.Args[len(os.Args)-1], handler))
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the client checks what comes back
	if r.URL.Path == "/body" {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n", body)
	w.(http.Flusher).Flush()
}
