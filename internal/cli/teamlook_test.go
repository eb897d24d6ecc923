package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/middleware"
	"github.com/clawguard/clawguard/registry"
)

// watchRequests puts a relay between a member and their hub. take returns the requests since it was last called.
func watchRequests(t *testing.T, member *hubclient.Member) (take func() []string) {
	membership, err := member.Home.Membership()
	require.NoError(t, err)
	hub := hubclient.Dial(membership.Link)
	t.Cleanup(hub.Close)
	var mu sync.Mutex
	var requests []string
	relay := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		requests = append(requests, r.Method+" "+r.URL.Path)
		mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if answer, err := hub.Send(r.Context(), r.Method, r.URL.RequestURI(), body); assert.NoError(t, err) {
			defer answer.Close()
			_, _ = io.Copy(w, answer)
		}
	}))
	t.Cleanup(relay.Close)
	membership.URL, membership.Pin = relay.URL, hubclient.PinOf(relay.Certificate())
	require.NoError(t, member.Home.WriteMembership(membership))
	return func() (taken []string) {
		mu.Lock()
		defer mu.Unlock()
		taken, requests = requests, nil
		return taken
	}
}

func TestOneRequestConfirmsTwentyInstalledSkills(t *testing.T) {
	t.Parallel()
	member := hubtest.Serve(t).Join(t, "dev", team.Publisher)
	// However slow the test, nothing but it makes a look old.
	refresh := config.Refresh{Interval: time.Hour, MaxAge: time.Hour, Wait: time.Minute}
	home, project := string(member.Home.Home), t.TempDir()
	settings, err := config.Load(config.Options{Home: home, Refresh: refresh, Getenv: func(string) string { return "" }})
	require.NoError(t, err)
	client := registry.New(settings)
	defer client.Close()
	var ids, folders []string
	for i := range 20 {
		id, source := fmt.Sprint("skill-", i), t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(source, "SKILL.md"), []byte("---\nname: "+id+"\ndescription: Helps.\n---\n## Allowed Tools\n- web.fetch\n"), 0o600))
		_, err := client.Publish(t.Context(), registry.Publication{Dir: source})
		require.NoError(t, err)
		added, err := install.Add(t.Context(), client, id, install.AddOptions{Dirs: []string{project}, Confirm: func([]*install.Addition) bool { return true }})
		require.NoError(t, err)
		ids, folders = append(ids, id), append(folders, added[0].Folder)
	}

	sessionRefresh := func() {
		out, err := clawguard(t, home, "", "session", "refresh").Output()
		require.NoError(t, err)
		require.Equal(t, len(ids), strings.Count(string(out), "Confirmed "))
	}
	startAndCall := func() {
		guard, err := middleware.New(t.Context(), middleware.Config{Home: home, Skills: ids, Workspace: project, Refresh: refresh})
		require.NoError(t, err)
		dispatch := guard.Wrap(func(context.Context, middleware.Call) (any, error) { return "done", nil })
		for _, id := range ids {
			_, err := dispatch(t.Context(), middleware.Call{Skill: id, Tool: "web.fetch"})
			require.NoError(t, err)
		}
		require.NoError(t, guard.Close())
	}
	resolver := skill.NewResolver(skill.Config{Settings: settings, Refresher: client})
	defer resolver.Close()
	var followed []*skill.Followed
	for _, folder := range folders {
		f, err := resolver.Follow(folder, "", project)
		require.NoError(t, err)
		followed = append(followed, f)
	}
	keepConfirmed := func() { // as a running guard does at each interval
		resolver.FollowTeam()
		resolver.Keep(followed)
		for _, f := range followed {
			require.NoError(t, f.Current(t.Context()).Err)
		}
	}

	take := watchRequests(t, member)
	for name, job := range map[string]func(){"session refresh": sessionRefresh, "a guard's start and calls": startAndCall, "a guard's interval": keepConfirmed} {
		job() // the first time, it may have a skill to resolve
		take()
		seen, err := member.Home.Seen()
		require.NoError(t, err)
		seen.Confirmed = seen.Confirmed.Add(-2 * refresh.MaxAge)
		require.NoError(t, member.Home.WriteSeen(seen))
		job()
		assert.Equal(t, []string{"GET " + hubclient.ChangesPath}, take(), name)
	}

	// Without its note of what it has told the hub, the machine sends its versions once.
	require.NoError(t, os.Remove(member.Home.File("holdings.json")))
	sessionRefresh()
	assert.Contains(t, take(), "PUT "+hubclient.HoldingsPath)
	require.NoError(t, snapshot.AdvanceEpoch(member.Home.Home))
	sessionRefresh()
	assert.NotContains(t, take(), "PUT "+hubclient.HoldingsPath)
}
