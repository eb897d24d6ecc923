package zgtest

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/storage/zg/internal/wire"
)

// Faults are the switches of one server. The zero value is a healthy one.
type Faults struct {
	Hung     bool   // takes requests, and never answers
	Dead     bool   // drops each connection
	Endless  bool   // answers with bytes that never end
	Status   int    // answers with this HTTP status, such as 600
	Redirect string // redirects to this URL
	Refuse   string // answers with an error of these words, and HTTP 200
	Altered  bool   // the gateway or a node flips a bit in what it serves

	RetryAfter string // with Status, sends this header

	Code  int  // the gateway answers with an envelope of this code, and HTTP 200
	Stall bool // the gateway sends half of the file, and then nothing

	NullLocations bool     // the indexer locates no file
	Discovered    bool     // the indexer lists its nodes as discovered, and none as trusted
	ExtraNodes    []string // the indexer lists these URLs first, as nodes of every shard

	Lagging      bool           // a node sees no new submission
	Busy         int            // a node refuses this many uploads with "too many data writing"
	RefuseUpload string         // a node refuses uploads in these words
	Boastful     bool           // a node says that it has finalized each file that it has seen
	Flow         common.Address // a node reports this Flow
	ChainID      uint64         // a node reports this chain
}

// Server is the indexer, the gateway or a node.
type Server struct {
	network *Network
	faults  Faults
}

// Set replaces the server's faults, for the requests that follow.
func (s *Server) Set(faults Faults) {
	s.network.sync() // a node lags from now on, not from its last request
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.faults = faults
}

// listen serves until the test ends, and then releases the requests that hang.
func listen(t testing.TB, handler http.Handler) string {
	ctx, release := context.WithCancel(context.Background())
	server := httptest.NewUnstartedServer(handler)
	server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	server.Start()
	t.Cleanup(func() {
		release()
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// admit records a request, and reports whether the faults let it be served.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, name string) (Faults, bool) {
	n := s.network
	n.mu.Lock()
	hook := n.hook
	n.mu.Unlock()
	if hook != nil {
		hook(name)
	}
	n.mu.Lock()
	faults := s.faults
	n.mu.Unlock()
	switch {
	case faults.Hung:
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case faults.Dead:
		panic(http.ErrAbortHandler)
	case faults.Endless:
		_, _ = io.Copy(w, rand.NewChaCha8([32]byte{}))
	case faults.Redirect != "":
		http.Redirect(w, r, faults.Redirect, http.StatusTemporaryRedirect)
	case faults.Status != 0:
		if faults.RetryAfter != "" {
			w.Header().Set("Retry-After", faults.RetryAfter)
		}
		w.WriteHeader(faults.Status)
		reply(w, wire.Envelope{Code: wire.CodeInternal, Message: "Internal server error"})
	default:
		n.sync()
		return faults, true
	}
	return faults, false
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client may have left
}

// failure is a JSON-RPC error.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    string `json:"data,omitempty"`
}

func invalid(param, reason string) *failure {
	return &failure{-32602, "Invalid params: " + param, reason}
}

func internal(reason string) *failure { return &failure{-32603, "Internal error", reason} }

// request is a JSON-RPC request. Its id is echoed untouched.
type request struct {
	ID     json.RawMessage
	Method string
	Params []json.RawMessage
}

// read decodes the parameters, which must be just these.
func (r request) read(into ...any) *failure {
	if len(r.Params) != len(into) {
		return invalid("params", "wrong number of parameters")
	}
	for i, param := range r.Params {
		if err := json.Unmarshal(param, into[i]); err != nil {
			return invalid("params", err.Error())
		}
	}
	return nil
}

func (r request) unknown() *failure {
	return &failure{Code: -32601, Message: "Method not found", Data: r.Method}
}

// rpc serves JSON-RPC. The network is locked while answer runs.
func (s *Server) rpc(answer func(request) (any, *failure)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call request
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &call) != nil {
			reply(w, map[string]any{"jsonrpc": "2.0", "id": nil, "error": failure{Code: -32700, Message: "Parse error"}})
			return
		}
		faults, ok := s.admit(w, r, call.Method)
		if !ok {
			return
		}
		var result any
		failed := &failure{Code: -32000, Message: faults.Refuse}
		if faults.Refuse == "" {
			s.network.mu.Lock()
			result, failed = answer(call)
			s.network.mu.Unlock()
		}
		if failed != nil {
			reply(w, map[string]any{"jsonrpc": "2.0", "id": call.ID, "error": failed})
			return
		}
		reply(w, map[string]any{"jsonrpc": "2.0", "id": call.ID, "result": result})
	})
}
