package mcp

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
)

// maxExcuse is how much of a server's refusal is passed on in a stream, in bytes.
const maxExcuse = 500

// stream is a response that the proxy has begun itself, as events, to put a question.
// As an [http.ResponseWriter] it takes the server's own response to the call, and continues with that.
type stream struct {
	client http.ResponseWriter
	// header and status are the server's.
	header http.Header
	status int
	// begun says that an event with the server's JSON is under way. excuse is the start of a response that is no answer.
	begun  bool
	excuse []byte
}

func newStream(client http.ResponseWriter) *stream {
	client.Header().Set("Content-Type", eventStream)
	client.Header().Set("Cache-Control", "no-cache")
	return &stream{client: client, header: http.Header{}}
}

// send writes a line of JSON as one event.
func (s *stream) send(line []byte) {
	_, _ = fmt.Fprintf(s.client, "data: %s\n", line) // the client may have left
	s.Flush()
}

func (s *stream) Header() http.Header    { return s.header }
func (s *stream) WriteHeader(status int) { s.status = status }
func (s *stream) Flush()                 { _ = http.NewResponseController(s.client).Flush() }

func (s *stream) Write(piece []byte) (int, error) {
	switch {
	case s.status != http.StatusOK:
		s.excuse = append(s.excuse, piece[:min(len(piece), maxExcuse-len(s.excuse))]...)
		return len(piece), nil
	case isEventStream(s.header):
		return s.client.Write(piece)
	}
	const field = "\ndata: "
	data := bytes.ReplaceAll(bytes.ReplaceAll(piece, []byte("\r"), []byte("\n")), []byte("\n"), []byte(field))
	if !s.begun {
		s.begun, data = true, append([]byte(field[1:]), data...)
	}
	_, err := s.client.Write(data)
	return len(piece), err
}

// finish ends the server's response to a request, or says that there was none.
func (s *stream) finish(request []byte) {
	switch {
	case s.begun:
		_, _ = s.client.Write([]byte("\n\n")) // the client may have left
	case s.status != http.StatusOK || !isEventStream(s.header):
		excuse := strings.ToValidUTF8(string(s.excuse), "")
		s.send(failure(request, codeDenied, fmt.Sprintf("clawguard: the call was approved, but the server answered with status %d, %q; call again", s.status, excuse)))
	}
}
