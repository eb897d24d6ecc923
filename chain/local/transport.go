package local

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/ethereum/go-ethereum/rpc"
)

var errClosed = errors.New("the local chain is closed")

// transport hands requests straight to the server. Unlike rpc.DialInProc it
// passes on the caller's cancellation, so an abandoned request stops waiting
// for the lock and its transaction is not mined later.
type transport struct {
	server *rpc.Server
	open   context.Context // ends when the chain is closed
}

// RoundTrip implements [http.RoundTripper].
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	caller := request.Context()
	ended := func() error {
		if t.open.Err() != nil {
			return errClosed
		}
		return caller.Err()
	}
	if err := ended(); err != nil {
		return nil, err
	}
	// The server sees no deadline, or it would race the caller's context with
	// a timeout error of its own.
	ctx, cancel := context.WithCancel(t.open)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()

	r := &reply{header: http.Header{}, status: http.StatusOK}
	v := new(visit)
	defer v.end()
	t.server.ServeHTTP(r, request.WithContext(context.WithValue(ctx, visitKey{}, v)))
	if err := ended(); err != nil {
		return nil, err
	}
	return &http.Response{Status: http.StatusText(r.status), StatusCode: r.status, Header: r.header, Body: io.NopCloser(r)}, nil
}

// reply is an [http.ResponseWriter] in memory.
type reply struct {
	bytes.Buffer
	header http.Header
	status int
}

// Header implements [http.ResponseWriter].
func (r *reply) Header() http.Header { return r.header }

// WriteHeader implements [http.ResponseWriter].
func (r *reply) WriteHeader(status int) { r.status = status }
