package hubclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

// slowestRate is the fewest bytes a second at which a file may travel.
const slowestRate = 64 << 10

// TimeFor is how long a file of a size may take, in either direction.
func TimeFor(size int64) time.Duration {
	return callTimeout + time.Duration(size/slowestRate)*time.Second
}

// Put implements [storage.Store].
func (c *Conn) Put(ctx context.Context, files ...[]byte) (refs []storage.Ref, _ error) {
	for _, data := range files {
		if len(data) == 0 {
			return nil, storage.ErrEmpty
		}
		ref := storage.RefOf(data)
		body, err := c.sendFile(ctx, http.MethodPut, ref, data)
		if err != nil {
			return nil, err
		}
		body.Close()
		refs = append(refs, ref)
	}
	return refs, nil
}

// Open implements [storage.Store].
func (c *Conn) Open(ctx context.Context, ref storage.Ref) (io.ReadCloser, error) {
	return c.sendFile(ctx, http.MethodGet, ref, nil)
}

func (c *Conn) sendFile(ctx context.Context, method string, ref storage.Ref, data []byte) (io.ReadCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, TimeFor(ref.Size))
	body, err := c.Send(ctx, method, FilesPath+ref.Name(), data)
	if err == nil {
		return download{body, cancel}, nil
	}
	cancel()
	switch {
	case errors.Is(err, snapshot.ErrUnreachable):
		return nil, noAnswer{err}
	case StatusOf(err) == http.StatusNotFound:
		return nil, fmt.Errorf("%s is %w (the hub at %s)", ref.Root, storage.ErrNotFound, c.Link.URL)
	}
	return nil, err
}

// noAnswer is also [storage.ErrUnreachable], and does not say so twice.
type noAnswer struct{ error }

func (e noAnswer) Unwrap() []error { return []error{e.error, storage.ErrUnreachable} }

// download frees its time limit when it is closed.
type download struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (d download) Close() error {
	defer d.cancel()
	return d.ReadCloser.Close()
}
