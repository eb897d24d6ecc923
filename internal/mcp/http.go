package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/mcp/oauth"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
)

const (
	eventStream     = "text/event-stream"
	challengeHeader = "WWW-Authenticate"
)

// Listen serves [Proxy.Handler] on a loopback address, or on a free port, until ctx ends.
func (p *Proxy) Listen(ctx context.Context, server, listen string, ready func(address string)) error {
	target, err := url.Parse(server)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return errors.New("--url must be an http or https URL, such as http://127.0.0.1:3000/mcp")
	}
	host, port, err := net.SplitHostPort(cmp.Or(listen, ":0"))
	host = cmp.Or(host, "127.0.0.1")
	if err != nil || !hosts.IsLoopback(host) {
		return fmt.Errorf("--listen must be a loopback address and a port, such as 127.0.0.1:3001, not %q", listen)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return err
	}
	ready("http://" + listener.Addr().String() + target.EscapedPath())
	web := &http.Server{Handler: p.Handler(target), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Handler stands in front of the Streamable HTTP server at one URL. It serves that URL's path, and the steps of a sign-in.
func (p *Proxy) Handler(server *url.URL) http.Handler {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.DisableCompression = transport.MaxIdleConns, true
	return &handler{Proxy: p, server: server, transport: transport, signIn: oauth.New(server, p.AuthOrigins, p.Logger), sessions: newSessions()}
}

type handler struct {
	*Proxy
	server    *url.URL
	transport http.RoundTripper
	signIn    *oauth.Relay
	sessions  sessions
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !isLocal(r):
		respond(w, http.StatusForbidden, failure(nil, codeDenied, "clawguard: Host and Origin must be localhost or a loopback address"))
	case h.signIn.Serve(w, r):
	case strings.TrimSuffix(r.URL.Path, "/") != strings.TrimSuffix(h.server.Path, "/"):
		// The paths that clients try by themselves are those of OAuth, once its discovery has failed.
		http.Error(w, fmt.Sprintf("clawguard: only %s is served here. If a sign-in has failed, the proxy's standard error says why", cmp.Or(h.server.EscapedPath(), "/")), http.StatusNotFound)
	case r.Method != http.MethodPost && r.ContentLength == 0:
		h.forward(w, r, nil)
	default:
		h.admit(w, r)
	}
}

// forward passes a request on, and the server's response back. m is its message, if it has one.
func (h *handler) forward(w http.ResponseWriter, r *http.Request, m *message) {
	proxy := httputil.ReverseProxy{
		Transport: h.transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = new(*h.server), ""
			// Neither a compressed answer nor another protocol could be read.
			for _, name := range []string{"Accept-Encoding", "Connection", "Upgrade"} {
				r.Out.Header.Del(name)
			}
		},
		ModifyResponse: func(response *http.Response) error {
			h.signIn.Rechallenge(response.Header.Values(challengeHeader), r.Host)
			h.sessions.noteHandshake(m, response)
			return h.reviewResponse(response)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			respond(w, http.StatusBadGateway, failure(nil, codeDenied, "clawguard: the server gave no usable answer: "+err.Error()))
		},
	}
	proxy.ServeHTTP(w, r)
}

// isLocal keeps web pages out, those whose name leads to loopback included.
func isLocal(r *http.Request) bool {
	for _, origin := range append([]string{"http://" + r.Host}, r.Header.Values("Origin")...) {
		if parsed, err := url.Parse(origin); err != nil || !hosts.IsLoopback(parsed.Hostname()) {
			return false
		}
	}
	return true
}

// admit judges a request's body, and forwards it or answers.
func (h *handler) admit(w http.ResponseWriter, r *http.Request) {
	c := h.sessions.clientOf(r)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, policy.MaxCallSize))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = errTooLong
	}
	var m *message
	if err == nil {
		m, err = readMessage(body)
	}
	if err == nil {
		err = checkHeaders(r.Header, m)
	}
	if err != nil {
		respond(w, http.StatusBadRequest, h.refuse(r.Context(), c.session, body, err))
		return
	}
	if m.names != nil && h.sessions.passRefusal(w, c.session) {
		return
	}
	switch next := h.take(r.Context(), c, body, m); {
	case next.forward != nil:
		h.forward(w, withBody(r, next.forward), m)
	case next.reply != nil:
		respond(w, http.StatusOK, next.reply)
	case next.question != nil:
		h.ask(w, r, next.question)
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

// ask puts a question in the response to its request, which then goes on with the denial or the server's answer.
func (h *handler) ask(w http.ResponseWriter, r *http.Request, q *question) {
	events := newStream(w)
	switch next := h.await(r.Context(), q, events.send); {
	case next.reply != nil:
		events.send(next.reply)
	case next.forward != nil:
		h.forward(events, withBody(r, next.forward), q.m)
		h.sessions.keepRefusal(q.session, events.status, events.header)
		events.finish(q.request)
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return r
}

// checkHeaders refuses headers under which a server would act on anything but the body as it was read.
func checkHeaders(header http.Header, m *message) error {
	media, params, _ := mime.ParseMediaType(strings.Join(header.Values("Content-Type"), ",")) // a fault leaves no type
	if charset := params["charset"]; media != "application/json" || charset != "" && !strings.EqualFold(charset, "utf-8") || header["Content-Encoding"] != nil {
		return errors.New("it must be sent as application/json, in UTF-8 and not compressed")
	}
	for _, method := range header.Values("Mcp-Method") {
		if method != m.method {
			return fmt.Errorf("%w: its Mcp-Method is %.100q, but its body says %.100q", errHeaderMismatch, method, m.method)
		}
	}
	for _, name := range header.Values("Mcp-Name") {
		if encoded, ok := strings.CutPrefix(name, "=?base64?"); ok && strings.HasSuffix(encoded, "?=") {
			decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
			if err != nil {
				return fmt.Errorf("%w: its Mcp-Name cannot be read: %w", errHeaderMismatch, err)
			}
			name = string(decoded)
		}
		if len(m.names) > 0 && name != m.names[0] {
			return fmt.Errorf("%w: its Mcp-Name is %.100q, but its body says %.100q", errHeaderMismatch, name, m.names[0])
		}
	}
	return nil
}

func respond(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client may have left
}

func isEventStream(header http.Header) bool {
	return strings.Contains(strings.ToLower(header.Get("Content-Type")), eventStream)
}

func (p *Proxy) reviewResponse(response *http.Response) error {
	switch {
	case response.StatusCode/100 == 3 && response.Header.Get("Location") != "":
		return fmt.Errorf("it redirects to %.300q, which would lead the client round the guard; give that as --url", response.Header.Get("Location"))
	case p.Pins != nil && response.Header.Get("Content-Encoding") != "":
		return errors.New("it is compressed in a way that was not asked for")
	case response.ContentLength == 0:
		return nil
	}
	by := byBody
	if isEventStream(response.Header) {
		by = byEvent
	}
	body := response.Body
	if by == byBody && response.ContentLength > 0 && response.ContentLength <= pieceSize {
		defer body.Close()
		data, err := io.ReadAll(body)
		data = p.review(response.Request.Context(), data)
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
		response.Header.Set("Content-Length", strconv.Itoa(len(data)))
		return err
	}
	// With no length, each piece is flushed to the client as it comes.
	response.Body, response.ContentLength = struct {
		io.Reader
		io.Closer
	}{p.answersOf(response.Request.Context(), bufio.NewReader(body), by), body}, -1
	response.Header.Del("Content-Length")
	return nil
}
