package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// served is a sidecar behind real listeners.
type served struct {
	*sidecar.Sidecar
	t      *testing.T
	server *server.Server
	socket string
	client *http.Client
	// base and header are those of the next requests.
	base   string
	header http.Header
	stop   func()
}

func newStore(t *testing.T) fleet.Store {
	store := must(fleet.NewLocal(t.TempDir()))
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func newSidecar(t *testing.T, cfg sidecar.Config) *sidecar.Sidecar {
	var err error
	if cfg.Settings == nil {
		cfg.Settings, err = config.Load(config.Options{Home: t.TempDir(), Getenv: func(string) string { return "" }})
		require.NoError(t, err)
	}
	if cfg.Store == nil {
		cfg.Store = newStore(t)
	}
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	side, err := sidecar.Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, side.Close()) })
	return side
}

// shortSocket is not under t.TempDir, whose path may be too long for one.
func shortSocket(t *testing.T) string {
	dir, err := os.MkdirTemp("", "cg") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	return filepath.Join(dir, "s")
}

func serveOn(t *testing.T, cfg sidecar.Config, listen server.Config) *served {
	s := &served{Sidecar: newSidecar(t, cfg), t: t, socket: shortSocket(t), base: "http://localhost", header: http.Header{}}
	listen.Socket = s.socket
	var err error
	s.server, err = server.Listen(t.Context(), s.Sidecar, listen)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, s.server.Serve(ctx)) })
	s.client = &http.Client{Transport: &http.Transport{DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
		if address == "localhost:80" {
			return net.Dial("unix", s.socket)
		}
		return net.Dial(network, address)
	}}}
	s.stop = func() { s.client.CloseIdleConnections(); cancel(); serving.Wait() }
	t.Cleanup(s.stop)
	return s
}

// as returns a caller on TCP.
func (s served) as(token string) *served {
	s.base, s.header = s.server.URL, http.Header{}
	if token != "" {
		s.header.Set("Authorization", "Bearer "+token)
	}
	return &s
}

func (s served) with(key, value string) *served {
	s.header = s.header.Clone()
	s.header.Set(key, value)
	return &s
}

func (s *served) send(method, path string, body io.Reader) (int, string) {
	request, err := http.NewRequest(method, s.base+path, body)
	require.NoError(s.t, err)
	request.Header, request.Host = s.header.Clone(), s.header.Get("Host")
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}

// checkText posts a body, and holds the answer to the OpenAPI file.
func (s *served) checkText(body string) (status int, reply sidecar.Reply) {
	status, text := s.send(http.MethodPost, "/v1/check", strings.NewReader(body))
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(s.t, err, text)
	require.NoError(s.t, replySchema().Validate(value), text)
	require.NoError(s.t, json.Unmarshal([]byte(text), &reply))
	return status, reply
}

type fields = map[string]any

func (s *served) judge(call fields) sidecar.Reply {
	body, err := json.Marshal(call)
	require.NoError(s.t, err)
	status, reply := s.checkText(string(body))
	require.Equal(s.t, http.StatusOK, status, reply.Message)
	return reply
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var replySchema = sync.OnceValue(func() *jsonschema.Schema {
	var document any
	must(0, yaml.Unmarshal(must(os.ReadFile("openapi.yaml")), &document))
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource("api.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(document)))))))
	return compiler.MustCompile("api.json#/components/schemas/Reply")
})
