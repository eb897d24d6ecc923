// Package devnet gives a test a development network on loopback, whose endpoint
// it can watch and break, and homes that share it.
package devnet

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/ens"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/wallet"
	"github.com/clawguard/clawguard/registry"
)

// Parent is the ENS name that the first key owns.
const Parent = "skills.clawhub.eth"

// Net is a chain with the contracts deployed, and a storage folder.
type Net struct {
	URL         string
	Keys        []string // funded; the first deployed the contracts
	StorageDir  string
	Registry    common.Address
	ENSRegistry common.Address
	// Requests counts the HTTP requests that the endpoint has had, except those that only ask for the
	// chain's id. A client leaves that one out if a request beside it has brought the id first.
	Requests atomic.Int64

	upstream http.Handler
	fault    atomic.Pointer[Fault]
}

// Fault answers a request in the endpoint's place. forward gives the honest answer.
type Fault func(w http.ResponseWriter, r *http.Request, body string, forward func(http.ResponseWriter))

// Start serves a fresh embedded chain until the test ends.
func Start(t testing.TB) *Net {
	t.Helper()
	n := serve(t, embedded(t), []string{strings.Repeat("11", 32), strings.Repeat("22", 32), strings.Repeat("33", 32)})
	n.deploy(t)
	return n
}

func serve(t testing.TB, upstream http.Handler, keys []string) *Net {
	n := &Net{Keys: keys, StorageDir: t.TempDir(), upstream: upstream}
	server := httptest.NewServer(http.HandlerFunc(n.handle))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	n.URL = server.URL
	return n
}

func (n *Net) deploy(t testing.TB) {
	deployed, err := n.NewHome(t, n.Keys[0]).Deploy(t.Context(), true)
	require.NoError(t, err)
	n.Registry, n.ENSRegistry = deployed.Registry, deployed.ENSRegistry
}

func (n *Net) handle(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the client may have been killed
	if bytes.Count(body, []byte(`"method"`)) != 1 || !bytes.Contains(body, []byte(`"eth_chainId"`)) {
		n.Requests.Add(1)
	}
	forward := func(w http.ResponseWriter) {
		r.Body = io.NopCloser(bytes.NewReader(body))
		n.upstream.ServeHTTP(w, r)
	}
	if fault := n.fault.Load(); fault != nil && *fault != nil {
		(*fault)(w, r, string(body), forward)
	} else {
		forward(w)
	}
}

// Break passes every request to fault from now on. Nil mends the endpoint.
func (n *Net) Break(fault Fault) { n.fault.Store(&fault) }

// Down is an endpoint that answers 503.
func Down(w http.ResponseWriter, _ *http.Request, _ string, _ func(http.ResponseWriter)) {
	http.Error(w, "down", http.StatusServiceUnavailable)
}

// Hung is an endpoint that never answers.
func Hung(_ http.ResponseWriter, r *http.Request, _ string, _ func(http.ResponseWriter)) {
	<-r.Context().Done()
}

// Endless is an endpoint whose answer never ends.
func Endless(w http.ResponseWriter, _ *http.Request, _ string, _ func(http.ResponseWriter)) {
	_, err := io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":"0x`)
	for zeros := bytes.Repeat([]byte("0"), 1<<16); err == nil; {
		_, err = w.Write(zeros)
	}
}

// Home is one machine's view of a network.
type Home struct {
	*registry.Client
	*network.Conn
	Dir string
}

// Close releases the connections.
func (h *Home) Close() error { return h.Client.Close() }

// Refresh resolves a skill for the home's guards.
func (h *Home) Refresh(ctx context.Context, ref snapshot.Ref) error {
	_, err := h.Resolve(ctx, ref)
	return err
}

// NewHome returns a fresh home whose config.yaml selects the network. The key
// may be empty.
func (n *Net) NewHome(t testing.TB, key string) *Home {
	t.Helper()
	network := map[string]any{"rpc": n.URL, "storage_dir": n.StorageDir}
	for name, address := range map[string]common.Address{"registry": n.Registry, "ens_registry": n.ENSRegistry} {
		if address != (common.Address{}) {
			network[name] = address
		}
	}
	text, err := json.Marshal(map[string]any{"network": "dev", "networks": map[string]any{"dev": network}})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yaml"), text, 0o600))
	return OpenHome(t, dir, map[string]string{"ZG_PRIVATE_KEY": key})
}

// OpenHome opens the home in dir, with the given environment and no other.
func OpenHome(t testing.TB, dir string, env map[string]string) *Home {
	t.Helper()
	settings, err := config.Load(config.Options{Home: dir, Getenv: func(name string) string { return env[name] }})
	require.NoError(t, err)
	client := registry.New(settings)
	home := &Home{Client: client, Conn: client.Conn, Dir: dir}
	t.Cleanup(func() { require.NoError(t, home.Close()) })
	return home
}

// Skill writes a skill's folder, and returns its path.
func Skill(t testing.TB, id, text string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), id)
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o600))
	return dir
}

// MustPublish publishes a skill whose only file is the given SKILL.md.
func (h *Home) MustPublish(t testing.TB, id, text string) *registry.Published {
	t.Helper()
	published, err := h.Publish(t.Context(), registry.Publication{Dir: Skill(t, id, text)})
	require.NoError(t, err)
	return published
}

// Ref reads a name under [Parent].
func Ref(t testing.TB, text string) snapshot.Ref {
	t.Helper()
	ref, err := snapshot.ParseRef(text, Parent)
	require.NoError(t, err)
	return ref
}

// Account reaches the contracts directly, as one who does not use ClawGuard would.
type Account struct {
	*chain.Sender
	Registry *onchain.Registry
	ENS      *ens.Client
}

// Account returns the account of a key.
func (n *Net) Account(t testing.TB, key string) Account {
	t.Helper()
	client, err := chain.Dial(n.URL, 0, 0)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	parsed, err := wallet.ParseKey(key)
	require.NoError(t, err)
	return Account{chain.NewSender(client, parsed, t.TempDir()), onchain.NewRegistry(client, n.Registry), ens.New(client, n.ENSRegistry)}
}

// SetTexts writes ENS records by hand.
func (a Account) SetTexts(t testing.TB, name string, records map[string]string) {
	t.Helper()
	_, err := a.ENS.SetTexts(t.Context(), a.Sender, name, records)
	require.NoError(t, err)
}

// Rewriting is an endpoint that changes its honest answers.
func Rewriting(pattern, text string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ string, forward func(http.ResponseWriter)) {
		honest := httptest.NewRecorder()
		forward(honest)
		_, _ = w.Write(regexp.MustCompile(pattern).ReplaceAll(honest.Body.Bytes(), []byte(text)))
	}
}
