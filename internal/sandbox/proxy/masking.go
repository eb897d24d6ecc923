package proxy

import (
	"compress/gzip"
	"fmt"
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
type unreadableAnswer string

func (why unreadableAnswer) Error() string { return string(why) }

// newMasking changes a request so that its answer can be read.
func newMasking(secrets *vault.Vault, w http.ResponseWriter, r *http.Request) *masking {
	m := &masking{ResponseWriter: w, secrets: secrets, part: widenRange(r.Header, secrets.Longest())}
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
	if socket, ok := r.Body.(io.ReadWriteCloser); ok && r.StatusCode == http.StatusSwitchingProtocols {
		m.maskAll(r.Header)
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
	if kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), "+"); kind == "application/grpc" {
		body = maskGRPC(m.secrets, body)
	} else {
		body = m.secrets.Masked(body)
	}
	if m.part != nil && r.StatusCode == http.StatusPartialContent {
		if body, err = m.part.narrow(r, body); err != nil {
			return err
		}
	}
	r.Body = readCloser{body, r.Body}
	return nil
}

// decoded returns an answer's body with its compression undone, and mends its headers.
func decoded(r *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ", ")); {
	case encoding == "", encoding == "identity":
		return r.Body, nil
	case encoding != "gzip", r.StatusCode == http.StatusPartialContent:
		return nil, unreadableAnswer(fmt.Sprintf("it is compressed as %.40q, which was not asked for", encoding))
	}
	r.Header.Del("Content-Encoding")
	r.Header.Del("Content-Length")
	r.ContentLength = -1
	return gzip.NewReader(r.Body)
}
