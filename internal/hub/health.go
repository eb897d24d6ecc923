package hub

import (
	"fmt"
	"net"
	"net/http"
)

// serveHealth answers a load balancer in plain HTTP, on an address of its own, since the hub's own serves nothing
// without a token. Any request gets 200 while the team's history can be read, and else 503, with no body.
func (h *Hub) serveHealth(address string) (stop func() error, _ error) {
	if address == "" {
		return func() error { return nil }, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--health: %w", err)
	}
	server := &http.Server{ReadTimeout: headerTimeout, WriteTimeout: requestTimeout, MaxHeaderBytes: maxHeaderSize,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if _, err := h.history.current(); err != nil {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})}
	go server.Serve(listener) //nolint:errcheck // a load balancer notices
	return server.Close, nil
}
