package hubclient_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/storagetest"
)

// reroute puts a server of the test's own where a member's hub was.
func reroute(t *testing.T, m *hubclient.Member, handler http.HandlerFunc) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	membership, err := m.Home.Membership()
	require.NoError(t, err)
	membership.URL, membership.Pin = server.URL, hubclient.PinOf(server.Certificate())
	require.NoError(t, m.Home.WriteMembership(membership))
}

// serving answers as a hub with that history would.
func serving(history ...*team.Change) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.URL.Query().Get("after"))
		page := hubclient.Page{Number: len(history), Head: history[len(history)-1].Hash()}
		for _, c := range history[min(after, len(history)):] {
			page.Changes = append(page.Changes, c.Line())
		}
		_ = json.NewEncoder(w).Encode(page)
	}
}

func version(number uint32, content string) team.Change {
	return team.Change{Kind: team.Publish, Skill: "deploy", Version: number, File: storage.RefOf([]byte(content))}
}

func TestAHubThatLiesIsRefused(t *testing.T) {
	h := hubtest.Serve(t)
	membership, err := team.Home{Home: h.Home}.Membership()
	require.NoError(t, err)
	admin := membership.Secret
	after := func(state *team.State, c team.Change) *team.State {
		next, err := state.With(c.Sign(admin, state))
		require.NoError(t, err)
		return next
	}
	for name, lie := range map[string]struct {
		history func(before, seen *team.State) []*team.Change
		want    string
	}{
		"rolled back": {func(before, _ *team.State) []*team.Change { return before.History }, "has been rolled back"},
		"forked":      {func(before, _ *team.State) []*team.Change { return after(before, version(1, "other")).History }, "another history"},
		"forked further": {func(before, _ *team.State) []*team.Change {
			return after(after(before, version(1, "other")), version(2, "more")).History
		}, "another history"},
		"forged": {func(_, seen *team.State) []*team.Change {
			return append(slices.Clip(seen.History), version(2, "evil").Sign(team.NewSecret(), seen))
		}, "did not sign"},
		"a revocation left out": {func(_, seen *team.State) []*team.Change {
			later := after(after(seen, team.Change{Kind: team.Revoke, Skill: "deploy"}), version(2, "two")).History
			return append(slices.Clip(seen.History), later[len(later)-1])
		}, "another history"},
		"another team": {func(_, _ *team.State) []*team.Change {
			return after(new(team.State), team.Change{Kind: team.Found, Team: "acme", Member: "admin", Token: storage.Hash{1}}).History
		}, "serves another"},
	} {
		for _, lostCopy := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				m := h.Join(t, "laptop", team.Reader)
				before, err := m.Look(t.Context())
				require.NoError(t, err)
				seen := after(before, version(1, "one"))
				reroute(t, m, serving(seen.History...))
				_, err = m.Look(t.Context())
				require.NoError(t, err)
				if lostCopy {
					require.NoError(t, os.Remove(m.Home.File("history.jsonl")))
					m = hubclient.NewMember(m.Home.Home)
				}

				reroute(t, m, serving(lie.history(before, seen)...))
				_, err = m.Look(t.Context())
				require.ErrorIs(t, err, snapshot.ErrTampered)
				require.ErrorContains(t, err, lie.want)
				kept, err := m.Home.Seen()
				require.NoError(t, err)
				require.Equal(t, seen.Head(), kept.Head)
				require.Zero(t, kept.SkillsMark, "no earlier look confirms a skill now")

				reroute(t, m, serving(seen.History...))
				_, err = m.Look(t.Context())
				require.NoError(t, err, "a hub that is mended is believed again")
			})
		}
	}
}

func TestNoAnswerIsNoRefusal(t *testing.T) {
	h := hubtest.Serve(t)
	for name, handler := range map[string]http.HandlerFunc{
		"hangs":        func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"a login page": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"a proxy":      func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusForbidden) },
		"a redirect":   func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
	} {
		t.Run(name, func(t *testing.T) {
			m := h.Join(t, "laptop", team.Reader)
			before, _ := m.Home.Seen()
			reroute(t, m, handler)
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			_, err := m.Look(ctx)
			require.ErrorIs(t, err, snapshot.ErrUnreachable)
			now, _ := m.Home.Seen()
			require.Equal(t, before, now)
		})
	}
}

func TestAnotherCertificateIsSentNoToken(t *testing.T) {
	var asked atomic.Bool
	impostor := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Store(true) }))
	defer impostor.Close()
	for own, want := range map[bool]string{true: "not the one that the invitation named", false: "unknown authority"} {
		_, err := hubclient.Dial(team.Link{Address: team.Address{URL: impostor.URL, Pin: storage.Hash{1}, OwnCertificate: own}}).Fetch(t.Context(), new(team.State))
		require.ErrorContains(t, err, want)
	}
	require.False(t, asked.Load())
}

func TestAChangeWhoseAnswerIsLostIsMadeOnce(t *testing.T) {
	m := hubtest.Serve(t).Join(t, "dev", team.Publisher)
	hub, err := m.Conn()
	require.NoError(t, err)
	var looks atomic.Int32
	reroute(t, m, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer, err := hub.Send(r.Context(), r.Method, r.URL.RequestURI(), body)
		if err != nil || r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		defer answer.Close()
		looks.Add(1)
		_, _ = io.Copy(w, answer)
	})
	state, change, err := m.Commit(t.Context(), func(s *team.State) (*team.Change, error) {
		return new(version(uint32(len(s.Skills["deploy"].Versions)+1), "one")), nil
	})
	require.NoError(t, err)
	require.Equal(t, uint32(1), change.Version)
	require.Len(t, state.Skills["deploy"].Versions, 1)

	looks.Store(0)
	_, err = m.Look(t.Context())
	require.NoError(t, err)
	require.Equal(t, int32(1), looks.Load())
}

func TestALinkWorksOnceAndOnlyInItsTime(t *testing.T) {
	admin := hubclient.NewMember(hubtest.Serve(t).Home)
	join := func(link team.Link) error {
		m := hubclient.NewMember(config.Home(t.TempDir()))
		defer m.Close()
		_, err := m.Join(t.Context(), link, func(*team.State, team.Key) error { return nil })
		require.Equal(t, err == nil, m.Home.Joined())
		return err
	}
	link, _, err := admin.Invite(t.Context(), "dev", team.Reader, time.Hour)
	require.NoError(t, err)
	results := make(chan error)
	for range 4 {
		go func() { results <- join(link) }()
	}
	joined := 0
	for range 4 {
		if <-results == nil {
			joined++
		}
	}
	require.Equal(t, 1, joined)
	require.ErrorContains(t, join(link), "has been used")

	link, _, err = admin.Invite(t.Context(), "late", team.Reader, -time.Minute)
	require.NoError(t, err)
	require.ErrorContains(t, join(link), "expired")
	link.Secret = team.NewSecret()
	require.ErrorContains(t, join(link), "does not know this token")
}

func TestAHubIsAStore(t *testing.T) {
	h := hubtest.Serve(t)
	conn, err := h.Join(t, "dev", team.Publisher).Conn()
	require.NoError(t, err)
	storagetest.Run(t, conn, func(ref storage.Ref) {
		require.NoError(t, os.Remove(storage.Folder(h.Home.Path("hub", "files")).Path(ref)))
	})
}

func FuzzHoldings(f *testing.F) {
	state := &team.State{History: []*team.Change{{Kind: team.Found}, {Kind: team.Publish}, {Kind: team.Invite}, {Kind: team.Publish}}}
	f.Add([]byte(`{"policy":0,"installed":[2],"inForce":[4]}`))
	f.Add([]byte(`{"policy":1,"installed":[2,2,-1,5]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var held hubclient.Holdings
		if json.Unmarshal(text, &held) != nil || held.Check(state) != nil {
			return
		}
		require.Zero(t, held.Policy)
		require.LessOrEqual(t, held.Len(), 2)
		require.Subset(t, []int{2, 4}, append([]int{2}, slices.Concat(held.Installed, held.InForce)...))
	})
}
