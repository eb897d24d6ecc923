package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/clawguard/clawguard/internal/policy"
)

// The agents' API is on fasthttp, as net/http would serve two fifths fewer calls. This
// file adds what that leaves to its user: surviving a panic, bounding the memory of
// bodies, noticing a client that has gone, and refusing one that is still sending.

const (
	// largeBody is the size above which only maxLargeBodies requests are read at once.
	largeBody      = 256 << 10
	maxLargeBodies = 8
	maxKeptBuffer  = 2 << 20
	// chunked is the length of a body that announces none.
	chunked = -1
	// lingerTimeout is how long a refused client may go on sending.
	lingerTimeout = time.Second
)

var errTooLarge = withStatus(http.StatusRequestEntityTooLarge, fmt.Errorf("the body is longer than %d bytes", policy.MaxCallSize))

// serveAPI answers on a listener until that is closed, and then for as long as drain allows.
func serveAPI(listener net.Listener, handler fasthttp.RequestHandler, logger *slog.Logger) error {
	server := &fasthttp.Server{
		Handler: func(r *fasthttp.RequestCtx) {
			defer func() {
				if cause := recover(); cause != nil {
					logger.Error("a request caused a panic", "panic", cause, "stack", string(debug.Stack()))
					r.Response.Reset()
					r.SetConnectionClose()
					refuse(r, withStatus(http.StatusInternalServerError, errors.New("the sidecar failed; its log says why")))
				}
			}()
			handler(r)
		},
		ErrorHandler: refuseUnparsed, Logger: slog.NewLogLogger(logger.Handler(), slog.LevelWarn), SecureErrorLogMessage: true,
		ReadBufferSize: maxHeaderSize, StreamRequestBody: true, MaxRequestBodySize: largeBody, DisablePreParseMultipartForm: true,
		ReadTimeout: headerTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
		HeaderReceived: func(*fasthttp.RequestHeader) fasthttp.RequestConfig {
			return fasthttp.RequestConfig{ReadTimeout: requestTimeout}
		},
		NoDefaultServerHeader: true, CloseOnShutdown: true,
	}
	err := server.Serve(lingering{listener})
	drain(server.ShutdownWithContext, logger)
	return err
}

func refuseUnparsed(r *fasthttp.RequestCtx, err error) {
	status, why := http.StatusBadRequest, errors.New("the request is not whole, or not HTTP/1.1")
	if _, long := errors.AsType[*fasthttp.ErrSmallBuffer](err); long {
		status, why = http.StatusRequestHeaderFieldsTooLarge, fmt.Errorf("the headers are longer than %d bytes", maxHeaderSize)
	} else if slow, is := errors.AsType[net.Error](err); is && slow.Timeout() {
		status, why = http.StatusRequestTimeout, errors.New("the request was not sent in time")
	}
	linger(r)
	refuse(r, withStatus(status, why))
}

// lingering is a listener whose connections can be told to [linger].
type lingering struct{ net.Listener }

type lingeringConn struct {
	net.Conn
	lingers atomic.Bool
}

func (l lingering) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &lingeringConn{Conn: conn}, nil
}

func (c *lingeringConn) Close() error {
	if c.lingers.Swap(false) && c.SetReadDeadline(time.Now().Add(lingerTimeout)) == nil {
		_, _ = io.Copy(io.Discard, c.Conn) // however it ends
	}
	return c.Conn.Close()
}

// linger ends a connection after this answer, but lets the client finish sending first.
// Otherwise it would see a broken pipe, and not why it was refused.
func linger(r *fasthttp.RequestCtx) {
	r.SetConnectionClose()
	r.Conn().(*lingeringConn).lingers.Store(true)
}

// untilHangUp returns a context that ends if the client goes away. Call stop before the handler returns.
func untilHangUp(ctx context.Context, r *fasthttp.RequestCtx) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	conn, intact := r.Conn(), make(chan bool)
	_ = conn.SetReadDeadline(time.Time{}) // if it is closed, the read says so
	go func() {
		_, err := conn.Read(make([]byte, 1))
		if err != nil {
			cancel()
		}
		intact <- errors.Is(err, os.ErrDeadlineExceeded)
	}()
	return ctx, func() {
		defer cancel()
		_ = conn.SetReadDeadline(time.Unix(1, 0)) // this ends the read
		if !<-intact {                            // it has gone, or a byte of its next request was taken
			linger(r)
		}
	}
}

// read decodes a body as `check --calls` does a line.
func (a *api) read(r *fasthttp.RequestCtx, into any) (err error) {
	length, body := r.Request.Header.ContentLength(), r.RequestBodyStream()
	if length > policy.MaxCallSize {
		return errTooLarge
	} else if body == nil {
		body = http.NoBody
	}
	buffer := a.buffers.Get().(*bytes.Buffer)
	buffer.Reset()
	defer func() {
		if buffer.Cap() <= maxKeptBuffer {
			a.buffers.Put(buffer) // decoding copies what it keeps
		}
	}()
	if _, err = buffer.ReadFrom(io.LimitReader(body, largeBody)); err == nil && buffer.Len() == largeBody {
		a.large <- struct{}{} // no holder outlasts its own requestTimeout
		defer func() { <-a.large }()
		buffer.Grow(max(length-largeBody, 0) + bytes.MinRead)
		_, err = buffer.ReadFrom(io.LimitReader(body, policy.MaxCallSize+1-largeBody))
	}
	switch {
	case buffer.Len() > policy.MaxCallSize:
		return errTooLarge
	case err == nil && buffer.Len() < length:
		err = io.ErrUnexpectedEOF
	case err == nil:
		err = policy.DecodeJSON(buffer.Bytes(), into)
	}
	if err != nil {
		return withStatus(http.StatusBadRequest, fmt.Errorf("the body cannot be read: %w", err))
	}
	return nil
}

func refuse(r *fasthttp.RequestCtx, err error) {
	r.SetStatusCode(statusOf(err))
	respond(r, denial(err))
}

func respond(r *fasthttp.RequestCtx, body any) {
	r.SetContentType("application/json")
	// A message may name a file whose name is not UTF-8. A body that is cut short denies.
	_ = json.MarshalWrite(r, body, jsontext.AllowInvalidUTF8(true))
}
