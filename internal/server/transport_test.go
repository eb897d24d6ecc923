package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/server"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// wire is one connection, whose client sends each request whole before it reads.
type wire struct {
	*net.UnixConn
	t       *testing.T
	replies *bufio.Reader
}

func (s *served) dial() wire {
	conn := must(net.DialUnix("unix", nil, &net.UnixAddr{Name: s.socket}))
	s.t.Cleanup(func() { conn.Close() })
	return wire{conn, s.t, bufio.NewReader(conn)}
}

func posting(headers, body string) string {
	return fmt.Sprintf("POST /v1/check HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s", headers, len(body), body)
}

func (w wire) put(text string) wire {
	_, err := io.WriteString(w, text)
	require.NoError(w.t, err)
	return w
}

func (w wire) reply() string {
	response, err := http.ReadResponse(w.replies, nil)
	require.NoError(w.t, err)
	defer response.Body.Close()
	return fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body)))
}

func TestEveryRefusalIsADenialThatArrives(t *testing.T) {
	s := serveOn(t, sidecar.Config{}, server.Config{})
	for request, status := range map[string]int{
		"hello\r\n\r\n": 400,
		"POST /v1/check HTTP/1.1\r\nHost: localhost\r\n\r\n":                   400,
		"POST /v2/check HTTP/1.1\r\nHost: localhost\r\n\r\n":                   404,
		"GET /v1/check HTTP/1.1\r\nHost: localhost\r\n\r\n":                    405,
		posting("Cookie: "+strings.Repeat("c", 40<<10)+"\r\n", anyCall):        431,
		posting("Origin: http://localhost\r\norigin: null\r\n", anyCall):       403,
		posting("Origin: null\r\n", anyCall+strings.Repeat(" ", 4<<20)):        403,
		posting("", anyCall+strings.Repeat(" ", policy.MaxCallSize)):           413,
		strings.TrimSuffix(posting("", anyCall+"  "), " "):                     400,
		strings.TrimSuffix(posting("", anyCall+strings.Repeat(" ", 1e5)), " "): 400,
	} {
		w := s.dial().put(request)
		require.NoError(t, w.CloseWrite())
		assert.Regexp(t, fmt.Sprintf(`^%d .*"effect":"deny"`, status), w.reply(), "%.80q", request)
	}
}

func TestAConnectionServesEachKindOfRequestInTurn(t *testing.T) {
	w := serveOn(t, sidecar.Config{}, server.Config{}).dial()
	for _, request := range []string{
		posting("", `{"tool":"a","wait":1}`),
		posting("Content-Type: multipart/form-data; boundary=x\r\n", anyCall),
		posting("", anyCall+strings.Repeat(" ", 1<<20)),
		"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n{\"too\r\n7\r\nl\":\"a\"}\r\n0\r\n\r\n",
	} {
		assert.Regexp(t, `^403 `, w.put(posting("Origin: null\r\n", strings.Repeat(posting("", anyCall), 1000))).reply(), "its unread body is no request")
		assert.Regexp(t, `^200 .*"effect":"allow"`, w.put(request).reply(), "%.80q", request)
	}
}

func TestAQuestionGoesWithItsCaller(t *testing.T) {
	s := serveOn(t, sidecar.Config{Skills: []string{devnet.Skill(t, "one", asking)}, Attended: true}, server.Config{})
	w := s.dial().put(posting("", `{"tool":"quote.get","wait":300}`))
	s.nextAsk()
	require.NoError(t, w.Close())
	assert.Eventually(t, func() bool { return len(must(s.Asks(t.Context()))) == 0 }, 20*time.Second, 5*time.Millisecond)
}

// fickleStore panics on any count, and takes no value while it is full.
type fickleStore struct {
	fleet.Store
	full bool
}

func (*fickleStore) Take(context.Context, string, string, int, int) (bool, error) { panic("a bug") }

func (f *fickleStore) Swap(ctx context.Context, table, key string, old, next []byte, life time.Duration) (bool, error) {
	if f.full {
		return false, fleet.ErrFull
	}
	return f.Store.Swap(ctx, table, key, old, next, life)
}

func TestAPanicDeniesOneCall(t *testing.T) {
	s := serveOn(t, sidecar.Config{Store: &fickleStore{Store: newStore(t)}}, server.Config{})
	status, reply := s.checkText(fmt.Sprintf(`{"tool":"quote.get","skill":%q}`, devnet.Skill(t, "one", tenOnly)))
	assert.Equal(t, []any{500, policy.Deny}, []any{status, reply.Effect})
	assert.Equal(t, policy.Allow, s.judge(fields{"tool": "a"}).Effect)
}

func TestAStopThatCannotBeStoredStillHolds(t *testing.T) {
	store := &fickleStore{Store: newStore(t), full: true}
	side := newSidecar(t, sidecar.Config{Store: store})
	check := func(side *sidecar.Sidecar) policy.Reason {
		return side.Check(t.Context(), &sidecar.Request{Call: policy.Call{Tool: "a", Session: "s"}}).Reason
	}
	require.ErrorIs(t, side.Stop(t.Context(), "s", "it strayed"), fleet.ErrFull)
	assert.Equal(t, policy.FetchError, check(side))
	store.full = false
	assert.Equal(t, policy.SessionStopped, check(side))
	assert.Equal(t, policy.SessionStopped, check(newSidecar(t, sidecar.Config{Store: store})))
}
