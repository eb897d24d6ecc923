package proxy

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"github.com/clawguard/clawguard/internal/secret/vault"
)

// masking takes secrets' values out of one answer: its headers, body and trailers.
type masking struct {
	http.ResponseWriter
	secrets *vault.Vault
	// part is nil unless the client has asked for one range of bytes.
	part *byteRange
}

// unreadableAnswer says why a secret cannot be looked for in an answer, which is therefore not passed on.
// It never quotes the answer, which could hold a value in a form that is not masked.
type unreadableAnswer string

func (why unreadableAnswer) Error() string { return string(why) }

// newMasking changes a request so that its answer can be read.
func newMasking(secrets *vault.Vault, w http.ResponseWriter, r *http.Request) *masking {
	m := &masking{ResponseWriter: w, secrets: secrets}
	if r.Method != http.MethodHead {
		m.part = widenRange(r.Header, secrets.Longest())
	}
	encoding := "identity"
	if m.part == nil && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		encoding = "gzip"
	}
	r.Header.Set("Accept-Encoding", encoding)
	r.Header.Del("Grpc-Accept-Encoding")
	r.Header.Del("Sec-Websocket-Extensions")
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		r.Header.Del("Upgrade")
	}
	return m
}

// Unwrap lets [http.ResponseController] flush.
func (m *masking) Unwrap() http.ResponseWriter { return m.ResponseWriter }

// WriteHeader is also called for each interim answer.
func (m *masking) WriteHeader(status int) {
	m.maskHeader()
	m.ResponseWriter.WriteHeader(status)
}

func (m *masking) maskHeader() { m.maskAll(m.Header()) }

func (m *masking) maskAll(header http.Header) {
	for name, values := range header {
		if lower := strings.ToLower(name); m.secrets.Mask(lower) != lower {
			delete(header, name)
		}
		for i := range values {
			values[i] = m.secrets.Mask(values[i])
		}
	}
}

func (m *masking) maskResponse(r *http.Response) error {
	m.maskAll(r.Trailer) // their names are announced in a header, in another case
	if socket, ok := r.Body.(io.ReadWriteCloser); ok && r.StatusCode == http.StatusSwitchingProtocols {
		m.maskAll(r.Header)
		r.Status = "" // only this answer would keep the server's own words for its status
		r.Body = struct {
			io.Reader
			io.WriteCloser
		}{maskWebSocket(m.secrets, socket), socket}
		return nil
	}
	if r.ContentLength == 0 || r.Request.Method == http.MethodHead || r.StatusCode == http.StatusNotModified || r.StatusCode == http.StatusNoContent {
		return nil
	}
	body, err := decoded(r)
	if err != nil {
		return err
	}
	if isGRPC(r) {
		body = maskGRPC(m.secrets, body)
	} else {
		body = m.secrets.Masked(body)
	}
	switch {
	case r.StatusCode != http.StatusPartialContent:
	case m.part != nil:
		body, err = m.part.narrow(r, body)
	case strings.HasPrefix(r.Header.Get("Content-Range"), "bytes"), strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/byteranges"):
		err = unreadableAnswer("it is a part that was not asked for with the header Range")
	}
	r.Body = readCloser{body, r.Body}
	return err
}

// isGRPC asks for more than the type, which a script may get a server to repeat, and so have a value cut between two messages.
func isGRPC(r *http.Response) bool {
	kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), "+")
	return kind == "application/grpc" && r.ProtoMajor == 2 && r.ContentLength < 0
}

// decoded returns an answer's body with its compression undone, and mends its headers.
func decoded(r *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ", ")); {
	case encoding == "", encoding == "identity":
		return r.Body, nil
	case encoding != "gzip", r.StatusCode == http.StatusPartialContent:
		return nil, unreadableAnswer("it is compressed in a way that was not asked for")
	}
	r.Header.Del("Content-Encoding")
	r.Header.Del("Content-Length")
	r.ContentLength = -1
	return gzip.NewReader(r.Body)
}
