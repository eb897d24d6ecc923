package console

import (
	"encoding/json"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

func start(t *testing.T) (*sidecar.Sidecar, func(method, target, body string) *httptest.ResponseRecorder) {
	settings, err := config.Load(config.Options{Home: t.TempDir(), Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	rules := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(rules, []byte("version: 1\nrules: [{effect: ask, action: shop.buy}]"), 0o600))
	store, err := fleet.NewLocal(string(settings.Home))
	require.NoError(t, err)
	side, err := sidecar.Start(t.Context(), sidecar.Config{Settings: settings, Policy: rules, Store: store, Attended: true, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.Equal(t, []error{nil, nil}, []error{side.Close(), store.Close()}) })
	handler := New(Of(side))
	return side, func(method, target, body string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(method, target, strings.NewReader(body)))
		return reply
	}
}

func TestRoutes(t *testing.T) {
	_, send := start(t)
	for _, c := range []struct {
		method, target, body string
		status               int
		says                 string
	}{
		{"GET", "/", "", 200, "<title>ClawGuard"},
		{"GET", "/api/status", "", 200, `"mode":"strict"`},
		{"GET", "/api/skills?page=9", "", 200, `"items":[]`},
		{"GET", "/api/skills?page=0", "", 400, "the first is 1"},
		{"GET", "/api/skills?page=-1", "", 400, "not a page's number"},
		{"GET", "/api/skill?name=defi-reader", "", 400, "name and version"},
		{"GET", "/api/diff?name=../../skills/defi-reader&from=1&version=2", "", 400, "name and version"},
		{"GET", "/api/violations", "", 200, `"records":[]`},
		{"GET", "/api/violations?period=2h", "", 400, "use 1h, 24h, 7d, 30d or all"},
		{"GET", "/api/violations?page=x", "", 400, "not a page's number"},
		{"GET", "/api/violations?page=0", "", 400, "not a page's number"},
		{"GET", "/api/violations?until=soon", "", 400, "not a time"},
		{"POST", "/api/asks/answer", `{"id": "a"}`, 400, "whether the call is approved"},
		{"POST", "/api/asks/answer", `{"id": "a", "approved": true}`, 410, "no longer waiting"},
		{"POST", "/api/asks/refuse", `{"ids": []}`, 400, "from 1 to 100 questions"},
		{"POST", "/api/asks/refuse", `{"ids": ["a"]}`, 200, `"refused":[]`},
		{"POST", "/api/sessions/stop", `{}`, 400, "names no session"},
		{"POST", "/api/sessions/release", `{"session": "s"}`, 400, "names no skill"},
		{"POST", "/api/sessions/release", `{"host": "codex", "session": "s", "skill": "a"}`, 400, "has no session"},
		{"POST", "/api/try", `{"call": {"tool": "shop.buy"}}`, 200, `"effect":"ask"`},
		{"POST", "/api/try", `{"call": {}}`, 400, "a tool's name"},
		{"POST", "/api/try", `{"call": {"tool": "a"}, "params": "{\"x\": 1, \"x\": 2}"}`, 400, "must be a JSON object"},
		{"GET", "/api/asks", "", 200, `"total":0`},
	} {
		reply := send(c.method, c.target, c.body)
		assert.Equal(t, c.status, reply.Code, c.target)
		assert.Contains(t, reply.Body.String(), c.says, c.target)
		assert.Contains(t, reply.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'; require-trusted-types-for 'script'")
	}
}

func TestALongQueueIsSentOnceAndInPart(t *testing.T) {
	side, send := start(t)
	for i := range maxShownAsks + 5 {
		call := policy.Call{Tool: "shop.buy", Params: map[string]any{"item": float64(i)}}
		require.NotEmpty(t, side.Check(t.Context(), &sidecar.Request{Call: call}).Approval)
	}
	known := url.Values{}
	for _, whole := range []bool{true, false} {
		var queue struct {
			Questions []question
			Total     int
		}
		require.NoError(t, json.Unmarshal(send("GET", "/api/asks?"+known.Encode(), "").Body.Bytes(), &queue))
		assert.Equal(t, maxShownAsks+5, queue.Total)
		assert.Len(t, queue.Questions, maxShownAsks)
		for _, q := range queue.Questions {
			assert.Equal(t, whole, q.Ask != nil)
			known.Add("known", q.ID)
		}
	}
}
