package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/secret/vault"
	"github.com/clawguard/clawguard/manifest"
)

const (
	value     = "tok_k3Jx9QwLm2Zp8Rt5Vb7Nc4Hd6Fg1Ys0AeUi2Oo7Xx"
	apiSecret = "Secret(API_TOKEN for api.example.com)"
	// patience only ends a test that would hang.
	patience = 30 * time.Second
)

// serversAuthority signs the certificate of every httptest server, which is for 127.0.0.1 and *.example.com.
var serversAuthority *x509.Certificate

// TestMain has the user trust the tests' servers, and keeps every look-up in this process.
func TestMain(m *testing.M) {
	server := httptest.NewTLSServer(nil)
	serversAuthority = server.Certificate()
	server.Close()
	dir, err := os.MkdirTemp("", "authority")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for _, name := range append(strings.Fields("HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"), BundleVariables...) {
		os.Unsetenv(name)
	}
	os.Setenv("REQUESTS_CA_BUNDLE", filepath.Join(dir, "company.pem"))
	if err := os.WriteFile(filepath.Join(dir, "company.pem"), []byte(inPEM(serversAuthority)), 0o600); err != nil {
		panic(err)
	}
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerLookup(server)
		return client, nil
	}}
	m.Run()
}

func inPEM(certificate *x509.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
}

// answerLookup leads every name to 127.0.0.1, but for those that start with "far", which only the user's proxy knows.
func answerLookup(conn net.Conn) {
	defer conn.Close()
	query := make([]byte, 1500)
	n, err := conn.Read(query)
	var message dnsmessage.Message
	if err != nil || message.Unpack(query[2:n]) != nil {
		return
	}
	message.Response, message.RecursionAvailable, message.Additionals = true, true, nil
	if q := message.Questions[0]; strings.HasPrefix(q.Name.String(), "far") {
		message.RCode = dnsmessage.RCodeNameError
	} else if q.Type == dnsmessage.TypeA {
		message.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: localhost.As4()}}}
	}
	reply, _ := message.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
}

// rig is a proxy for the skill "sample", with a client that stands for the skill's code.
type rig struct {
	*Proxy
	t           *testing.T
	skill       manifest.Declaration
	operator    policy.File
	address     string
	placeholder string
	client      *http.Client
	transport   *http.Transport
	// lines are what the user has been told.
	lines chan string

	mu sync.Mutex
	// own is the address of the command's own server, if it has one.
	own      string
	received []*http.Request
}

func newRig(t *testing.T, entries ...string) *rig {
	return &rig{t: t, skill: manifest.Declaration{AllowedTools: entries}, lines: make(chan string, 1000),
		operator: policy.File{Exceptions: policy.Strings{"127.0.0.1"}}}
}

// compile returns the rules as they now stand.
func (r *rig) compile() *policy.Confinement {
	p, err := policy.New(&r.operator, policy.Source{}, policy.Place{Workspace: r.t.TempDir(), Home: r.t.TempDir()})
	require.NoError(r.t, err)
	rules, err := p.Compile(policy.Skill{ID: "sample", Dir: r.t.TempDir(), Declaration: &r.skill})
	require.NoError(r.t, err)
	confinement, err := policy.Confine(policy.Call{}, rules)
	require.NoError(r.t, err)
	return confinement
}

func (r *rig) start() *rig {
	rules, secrets := r.compile(), &vault.Vault{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r.t, err)
	for _, b := range rules.Secrets() {
		r.placeholder, err = secrets.Add(b, value)
		require.NoError(r.t, err)
	}
	r.Proxy, err = Serve(listener, Config{Rules: rules, Secrets: secrets, OpensTLS: rules.Outline().PicksRequests || !secrets.Empty(),
		Refused: func(d policy.Decision) { r.lines <- "violation: " + d.Message() }, Warn: func(line string) { r.lines <- "warning: " + line },
		Inside: func(context.Context, uint16) (net.Conn, error) {
			if r.own == "" {
				return nil, net.ErrClosed
			}
			return net.Dial("tcp", r.own)
		}})
	require.NoError(r.t, err)
	r.t.Cleanup(r.Close)
	r.address = listener.Addr().String()
	trusted := x509.NewCertPool()
	trusted.AddCert(serversAuthority)
	trusted.AppendCertsFromPEM([]byte(r.Authorities().Extra))
	r.transport = &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: r.address}), TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}
	r.client = &http.Client{Transport: r.transport, Timeout: patience}
	r.t.Cleanup(r.transport.CloseIdleConnections)
	return r
}

// server returns one that is yet to be started, and notes each request.
func (r *rig) server(handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.received = append(r.received, request.Clone(context.Background()))
		r.mu.Unlock()
		if handle != nil {
			handle(w, request)
		}
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	r.t.Cleanup(server.Close)
	return server
}

// site starts an HTTPS server, and returns its URL under the name api.example.com.
func (r *rig) site(handle http.HandlerFunc) string {
	server := r.server(handle)
	server.StartTLS()
	return named(server.URL, "api")
}

func named(address, label string) string {
	return strings.Replace(address, "127.0.0.1", label+".example.com", 1)
}

// arrived returns the requests that servers have had since it was last called.
func (r *rig) arrived() (requests []*http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests, r.received = r.received, nil
	return requests
}

// request has the placeholder in Authorization, if there is one. Each header is "Name: value".
func (r *rig) request(method, address string, body io.Reader, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(r.t.Context(), method, address, body)
	require.NoError(r.t, err)
	if r.placeholder != "" {
		request.Header.Set("Authorization", "Bearer "+r.placeholder)
	}
	for _, header := range headers {
		name, text, _ := strings.Cut(header, ": ")
		request.Header.Set(name, text)
	}
	return request
}

// answered is a whole answer.
type answered struct {
	*http.Response
	text string
}

func (r *rig) send(request *http.Request) answered {
	r.t.Helper()
	response, err := r.client.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return answered{response, string(body)}
}

func (r *rig) get(address string, headers ...string) answered {
	r.t.Helper()
	return r.send(r.request(http.MethodGet, address, nil, headers...))
}

// tunnelTo returns a connection through the proxy.
func (r *rig) tunnelTo(address string) net.Conn {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.address)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { conn.Close() })
	require.NoError(r.t, conn.SetDeadline(time.Now().Add(patience)))
	require.NoError(r.t, connect(conn, nil, strings.TrimPrefix(address, "https://")))
	return conn
}

// secured speaks HTTP/1.1 under TLS to api.example.com.
func (r *rig) secured(conn net.Conn) *tls.Conn {
	return tls.Client(conn, &tls.Config{ServerName: "api.example.com", RootCAs: r.transport.TLSClientConfig.RootCAs})
}

// told checks that the user's next line names the skill and matches a pattern, and holds no part of the value.
func (r *rig) told(pattern string) {
	r.t.Helper()
	select {
	case line := <-r.lines:
		require.Regexp(r.t, pattern, line)
		require.Contains(r.t, line, "the sandbox of the skill sample")
		requireHidden(r.t, line)
	case <-time.After(patience):
		r.t.Fatal("the user was not told: " + pattern)
	}
}

func requireHidden(t *testing.T, shown ...any) {
	t.Helper()
	require.NotContains(t, strings.ToLower(fmt.Sprint(shown...)), strings.ToLower(value[4:14]))
}

func tokenOf(request *http.Request) string {
	return strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
}
