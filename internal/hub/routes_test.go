package hub_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// mayAsk says who gets past the door of each route. A new route fails the test until it is here.
var mayAsk = map[string]string{
	"GET /v1/changes":          "invited member publisher admin",
	"POST /v1/changes":         "invited member publisher admin",
	"GET /v1/files/{file}":     "member publisher admin",
	"PUT /v1/files/{file}":     "publisher admin",
	"POST /v1/violations":      "member publisher admin",
	"PUT /v1/violations":       "member publisher admin",
	"GET /v1/streams/{stream}": "member publisher admin",
	"GET /v1/violations":       "admin",
	"GET /v1/machines":         "admin",
	"PUT /v1/holdings":         "member publisher admin",
	"/":                        "invited member publisher admin",
}

func connOf(t *testing.T, m *hubclient.Member) *hubclient.Conn {
	conn, err := m.Conn()
	require.NoError(t, err)
	return conn
}

func TestEveryRouteWithEveryRoleAndWithNone(t *testing.T) {
	h := hubtest.Serve(t)
	admin := hubclient.NewMember(h.Home)
	tokens := map[string]string{"none": "", "wrong": team.NewSecret().Token()}
	for _, role := range team.Roles {
		tokens[string(role)] = connOf(t, h.Join(t, "a-"+string(role), role)).Link.Secret.Token()
	}
	for name, life := range map[string]time.Duration{"invited": time.Hour, "expired": -time.Hour, "withdrawn": time.Hour} {
		link, _, err := admin.Invite(t.Context(), name, team.Admin, life)
		require.NoError(t, err)
		tokens[name] = link.Secret.Token()
	}
	tokens["removed"] = connOf(t, h.Join(t, "removed", team.Admin)).Link.Secret.Token()
	for _, name := range []string{"removed", "withdrawn"} {
		_, _, err := admin.Commit(t.Context(), func(*team.State) (*team.Change, error) { return &team.Change{Kind: team.Remove, Member: name}, nil })
		require.NoError(t, err)
	}

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}} //nolint:gosec // the test's own hub
	defer client.CloseIdleConnections()
	for _, pattern := range hub.Patterns() {
		require.Contains(t, mayAsk, pattern)
		method, path, _ := strings.Cut(pattern, " ")
		if path == "" {
			method, path = http.MethodGet, "/join"
		}
		for who, token := range tokens {
			request, err := http.NewRequestWithContext(t.Context(), method, "https://"+h.Listen+path, nil)
			require.NoError(t, err)
			if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
			response, err := client.Do(request)
			require.NoError(t, err)
			response.Body.Close()
			switch status := response.StatusCode; {
			case slices.Contains(strings.Fields(mayAsk[pattern]), who):
				require.NotContains(t, []int{401, 403, 500, 503}, status, "%s, %s", pattern, who)
			case strings.Contains("invited member publisher", who):
				require.Equal(t, http.StatusForbidden, status, "%s, %s", pattern, who)
			default:
				require.Equal(t, http.StatusUnauthorized, status, "%s, %s", pattern, who)
			}
		}
	}
}

func TestTheHubHoldsAChangeToTheRulesItself(t *testing.T) {
	h := hubtest.Serve(t)
	member, admin := connOf(t, h.Join(t, "laptop", team.Reader)), connOf(t, hubclient.NewMember(h.Home))
	state, err := member.Fetch(t.Context(), new(team.State))
	require.NoError(t, err)
	promotion := team.Change{Kind: team.SetRole, Member: "laptop", Role: team.Admin}
	for status, lines := range map[int][][]byte{
		http.StatusForbidden:             {promotion.Sign(member.Link.Secret, state).Line(), promotion.Sign(admin.Link.Secret, state).Line()},
		http.StatusConflict:              {promotion.Sign(member.Link.Secret, new(team.State)).Line()},
		http.StatusBadRequest:            {[]byte("{}"), nil},
		http.StatusRequestEntityTooLarge: {make([]byte, team.MaxChangeSize+1)},
	} {
		for _, line := range lines {
			require.Equal(t, status, hubclient.StatusOf(member.Call(t.Context(), http.MethodPost, hubclient.ChangesPath, line, nil)))
		}
	}
	now, err := member.Fetch(t.Context(), state)
	require.NoError(t, err)
	require.Equal(t, state.Head(), now.Head())
}

func TestABadUploadIsRefused(t *testing.T) {
	dev, root := connOf(t, hubtest.Serve(t).Join(t, "dev", team.Publisher)), storage.RefOf([]byte("true")).Root
	for name, want := range map[string]string{
		fmt.Sprint(root, ".", 1<<30): "at most 256 MiB", fmt.Sprint(root, ".4"): "does not have the root",
		fmt.Sprint(root, ".3"): "must have the size", "..%2Fkey": "ROOT.SIZE",
	} {
		require.ErrorContains(t, dev.Call(t.Context(), http.MethodPut, hubclient.FilesPath+name, []byte("fake"), nil), want)
	}
}

func TestAFloodHarmsNobodyElse(t *testing.T) {
	h := hubtest.Serve(t)
	flooder, other := connOf(t, h.Join(t, "flooder", team.Reader)), h.Join(t, "other", team.Reader)
	state, err := flooder.Fetch(t.Context(), new(team.State))
	require.NoError(t, err)
	line := team.Change{Kind: team.Revoke, Skill: "none"}.Sign(flooder.Link.Secret, state).Line()
	var refused atomic.Pointer[error]
	var flood sync.WaitGroup
	for range 4 {
		flood.Go(func() {
			for i := 0; i < 2000 && refused.Load() == nil; i++ {
				if err := flooder.Call(t.Context(), http.MethodPost, hubclient.ChangesPath, line, nil); hubclient.StatusOf(err) == http.StatusTooManyRequests {
					refused.Store(&err)
				}
			}
		})
	}
	flood.Wait()
	require.NotNil(t, refused.Load())
	require.ErrorContains(t, *refused.Load(), "too many changes")
	require.ErrorIs(t, *refused.Load(), snapshot.ErrUnreachable)
	_, _, err = other.Commit(t.Context(), func(*team.State) (*team.Change, error) { return &team.Change{Kind: team.Leave}, nil })
	require.NoError(t, err)
}

func TestRacingPublishersLoseNoVersion(t *testing.T) {
	h := hubtest.Serve(t)
	failures := make(chan error)
	var members []*hubclient.Member
	for i := range 6 {
		members = append(members, h.Join(t, fmt.Sprint("dev", i), team.Admin))
	}
	for i, m := range members {
		go func() {
			_, _, err := m.Commit(t.Context(), func(s *team.State) (*team.Change, error) {
				return &team.Change{Kind: team.Publish, Skill: "deploy", Version: uint32(len(s.Skills["deploy"].Versions) + 1), File: storage.RefOf([]byte{byte(i + 1)})}, nil
			})
			failures <- err
		}()
	}
	for range members {
		require.NoError(t, <-failures)
	}
	require.NoError(t, h.Stop())
	require.NoError(t, h.Start())
	state, err := hubclient.NewMember(h.Home).Look(t.Context())
	require.NoError(t, err)
	require.Len(t, state.Skills["deploy"].Versions, len(members))
}
