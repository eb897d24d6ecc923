package hub

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

func embedded(t *testing.T) *Backend {
	b, err := OpenEmbedded(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func ask(h *Hub, path string, secret team.Secret) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+secret.Token())
	h.ServeHTTP(answer, request)
	return answer
}

func TestAReplicasLeaseIsNotTakenForARollback(t *testing.T) {
	b, admin := embedded(t), team.NewSecret()
	first, second := New(b, slog.New(slog.DiscardHandler)), New(b, slog.New(slog.DiscardHandler))
	require.NoError(t, first.history.anchor(team.Change{Kind: team.Found, Team: "acme", Member: "admin", Token: team.TokenHash(admin.Token())}.Sign(admin, new(team.State))))
	before, err := first.history.current()
	require.NoError(t, err)
	change := team.Change{Kind: team.Policy, Version: 1}.Sign(admin, before)
	require.NoError(t, first.history.anchor(change))

	b.Redis = new(fleet.Redis) // which makes them replicas, and is asked nothing in a look
	// The second read the chain just before that change, which a member has had from the first.
	second.history.last.Store(&reading{state: before, asked: time.Now()})
	defer second.machines.save()
	require.Contains(t, ask(second, hubclient.ChangesPath+"?after=2", admin).Body.String(), change.Hash().String())
}

func TestAnOutageIsLoggedOnceForManyRequests(t *testing.T) {
	var log strings.Builder
	h := New(embedded(t), slog.New(slog.NewTextHandler(&log, nil)))
	h.history.last.Store(&reading{state: new(team.State), asked: time.Now().Add(time.Hour), err: errors.New("the node is down")})
	for range 20 {
		require.Equal(t, http.StatusServiceUnavailable, ask(h, hubclient.ChangesPath+"?after=0", team.NewSecret()).Code)
	}
	require.Equal(t, 1, strings.Count(log.String(), "the node is down"))
}

func TestAReplicaTakesHoldingsThatNameAChangeItHasNotReadYet(t *testing.T) {
	b, admin := embedded(t), team.NewSecret()
	first, second := New(b, slog.New(slog.DiscardHandler)), New(b, slog.New(slog.DiscardHandler))
	require.NoError(t, first.history.anchor(team.Change{Kind: team.Found, Team: "acme", Member: "admin", Token: team.TokenHash(admin.Token())}.Sign(admin, new(team.State))))
	before, err := first.history.current()
	require.NoError(t, err)
	require.NoError(t, first.history.anchor(team.Change{Kind: team.Policy, Version: 1}.Sign(admin, before)))

	b.Redis = new(fleet.Redis) // as above; they have their ledger already
	second.history.last.Store(&reading{state: before, asked: time.Now()})
	request, answer := httptest.NewRequest(http.MethodPut, hubclient.HoldingsPath, strings.NewReader(`{"policy":1}`)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+admin.Token())
	second.ServeHTTP(answer, request)
	require.Equal(t, http.StatusNoContent, answer.Code)
	ask(first, hubclient.ChangesPath+"?after=2", admin)
	require.Contains(t, ask(first, hubclient.MachinesPath, admin).Body.String(), `"holdings":{"policy":1`)
}
