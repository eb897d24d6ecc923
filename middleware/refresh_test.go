package middleware_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/middleware"
)

var (
	// never is for a guard that must get by without looking again.
	never = config.Refresh{Interval: time.Hour, MaxAge: time.Hour, Wait: time.Minute}
	often = config.Refresh{Interval: 10 * time.Millisecond, MaxAge: 100 * time.Millisecond, Wait: time.Minute}
)

func (a agent) settlesOn(tool string, want middleware.Reason) {
	a.t.Helper()
	require.EventuallyWithT(a.t, func(t *assert.CollectT) { assert.Equal(t, want, a.use(tool)) }, time.Minute, 5*time.Millisecond)
}

func mustRevoke(t *testing.T, home *devnet.Home, ref string) {
	t.Helper()
	_, err := home.Revoke(t.Context(), devnet.Ref(t, ref))
	require.NoError(t, err)
}

func alter(t *testing.T, pattern string) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		data = bytes.Replace(bytes.Replace(data, []byte("ledger.write"), []byte("ledger.wrote"), 1), []byte("quote.get"), []byte("ledger.**"), 1)
		require.NoError(t, os.WriteFile(file, data, 0o600))
	}
}

func TestWhatThisHomeDoesAppliesAtOnce(t *testing.T) {
	net := devnet.Start(t)
	for _, home := range []*devnet.Home{devnet.OpenHome(t, t.TempDir(), nil), net.NewHome(t, net.Keys[0])} {
		a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Refresh: never})
		assert.Equal(t, policy.ManifestNotFound, a.use("quote.get"))
		home.MustPublish(t, "reader", reader)
		assert.Empty(t, a.use("quote.get"))
		pinned := start(t, middleware.Config{Skill: "reader@1", Home: home.Dir, Refresh: never})

		home.MustPublish(t, "reader", "## Allowed Tools\n- mail.send\n")
		assert.Empty(t, a.use("mail.send"))
		assert.Equal(t, policy.NotInAllowedTools, pinned.use("mail.send"))

		mustRevoke(t, home, "reader")
		assert.Equal(t, policy.SkillRevoked, a.use("mail.send"))
		assert.Equal(t, policy.SkillRevoked, pinned.use("quote.get"))
	}
}

func TestARunningGuardFollowsTheNetwork(t *testing.T) {
	net := devnet.Start(t)
	author := net.NewHome(t, net.Keys[0])
	a := start(t, middleware.Config{Skill: "reader", Home: net.NewHome(t, "").Dir, Refresh: config.Refresh{Interval: often.Interval, MaxAge: time.Hour, Wait: time.Minute}})
	assert.Equal(t, policy.ManifestNotFound, a.use("quote.get"))
	author.MustPublish(t, "reader", "## Allowed Tools\n- quote.*\n")
	a.settlesOn("quote.list", "")
	author.MustPublish(t, "reader", reader)
	a.settlesOn("quote.list", policy.NotInAllowedTools)
	mustRevoke(t, author, "reader")
	a.settlesOn("quote.get", policy.SkillRevoked)
}

func TestManyColdCallsShareOneFetch(t *testing.T) {
	net := devnet.Start(t)
	net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", reader)
	before := net.Requests.Load()
	require.NoError(t, net.NewHome(t, "").Refresh(t.Context(), devnet.Ref(t, "reader")))
	oneFetch := net.Requests.Load() - before

	before = net.Requests.Load()
	a := start(t, middleware.Config{Skill: "reader", Home: net.NewHome(t, "").Dir, Refresh: never})
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() { assert.Empty(t, a.use("quote.get")) })
	}
	callers.Wait()
	assert.Equal(t, oneFetch, net.Requests.Load()-before)
}

func TestAHungNetworkDenies(t *testing.T) {
	net := devnet.Start(t)
	net.Break(devnet.Hung)
	a := start(t, middleware.Config{Skill: "reader", Home: net.NewHome(t, "").Dir, Refresh: config.Refresh{Wait: 20 * time.Millisecond}})
	assert.Equal(t, policy.FetchError, a.use("quote.get"))
}

func TestASlowFetchGoesOnAfterItsCallIsDenied(t *testing.T) {
	net := devnet.Start(t)
	net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", reader)
	release := make(chan struct{})
	net.Break(func(w http.ResponseWriter, _ *http.Request, _ string, forward func(http.ResponseWriter)) {
		<-release
		forward(w)
	})
	home := net.NewHome(t, "")
	a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Refresh: config.Refresh{Interval: time.Hour, MaxAge: time.Hour, Wait: time.Millisecond}})
	assert.Equal(t, policy.FetchError, a.use("quote.get"))
	close(release)
	require.Eventually(t, func() bool { return snapshot.NewStore(home.Settings).Knows(devnet.Ref(t, "reader").Name) }, time.Minute, 5*time.Millisecond)
	a.settlesOn("quote.get", "")
}

func TestAnOutageIsBorneOnlyForTheMaximumAge(t *testing.T) {
	net := devnet.Start(t)
	net.NewHome(t, net.Keys[0]).MustPublish(t, "reader", reader)
	home := net.NewHome(t, "").Dir
	strict := start(t, middleware.Config{Skill: "reader", Home: home, Refresh: often})
	patient := start(t, middleware.Config{Skill: "reader", Home: home, Refresh: config.Refresh{Interval: often.Interval, MaxAge: time.Hour, Wait: time.Minute}})
	assert.Empty(t, strict.use("quote.get"))

	net.Break(devnet.Down)
	strict.settlesOn("quote.get", policy.FetchError)
	assert.Empty(t, patient.use("quote.get"))
	net.Break(nil)
	strict.settlesOn("quote.get", "")
}

func TestAlteredBytesAreNeverEnforced(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", reader)
	cfg := middleware.Config{Skill: "reader", Home: home.Dir, FailOpenUnsafe: true}
	assert.Empty(t, start(t, cfg).use("quote.get"))

	alter(t, home.Settings.Home.Path("manifests", "*"))
	assert.Equal(t, policy.InBlockedTools, start(t, cfg).use("ledger.write"), "an altered cache is fetched again")

	alter(t, home.Settings.Home.Path("manifests", "*"))
	alter(t, home.Settings.Home.Path("storage", "0x*"))
	assert.Equal(t, policy.ManifestTampered, start(t, cfg).use("ledger.write"))
}

func TestFailOpenExcusesOnlyAnOutage(t *testing.T) {
	net := devnet.Start(t)
	author, home := net.NewHome(t, net.Keys[0]), net.NewHome(t, "")
	author.MustPublish(t, "reader", reader)
	author.MustPublish(t, "gone", reader)
	mustRevoke(t, author, "gone")
	require.NoError(t, home.Refresh(t.Context(), devnet.Ref(t, "reader")))
	require.Error(t, home.Refresh(t.Context(), devnet.Ref(t, "gone")))
	open := func(skill string) agent {
		return start(t, middleware.Config{Skill: skill, Home: home.Dir, FailOpenUnsafe: true,
			Refresh: config.Refresh{Interval: time.Hour, MaxAge: time.Millisecond, Wait: time.Minute}})
	}
	unpublished := open("unseen")
	assert.Equal(t, policy.ManifestNotFound, unpublished.use("quote.get"))

	net.Break(devnet.Down)
	assert.Empty(t, open("unseen").use("quote.get"))
	unpublished.settlesOn("quote.get", policy.FetchError)
	assert.NotEmpty(t, open("gone@1").use("quote.get"), "another spelling is no way round a refusal")
	assert.Empty(t, open("reader").use("quote.get"))
	assert.Equal(t, policy.InBlockedTools, open("reader").use("ledger.write"), "the last manifest stays in force")
	assert.Equal(t, policy.SkillRevoked, open("gone").use("quote.get"))
	alter(t, home.Settings.Home.Path("manifests", "*"))
	assert.NotEmpty(t, open("reader").use("ledger.write"))

	net.Break(devnet.Endless)
	assert.Equal(t, policy.FetchError, open("unseen").use("quote.get"))
}

func TestARefusalDoesNotOutlastTheLocalChainThatGaveIt(t *testing.T) {
	home := devnet.OpenHome(t, t.TempDir(), nil)
	home.MustPublish(t, "reader", reader)
	a := start(t, middleware.Config{Skill: "reader", Home: home.Dir, Refresh: never})
	require.Empty(t, a.use("quote.get"))

	require.NoError(t, snapshot.NewStore(home.Settings).Amend(devnet.Ref(t, "reader").Name, func(snap *snapshot.Snapshot) {
		snap.Refusal = snapshot.Refuse(snapshot.ErrNotFound, "it is not published")
		snap.Asked = snapshot.Moment{Time: time.Now(), Chain: "an earlier state"}
	}))
	assert.Empty(t, a.use("quote.get"))
}
