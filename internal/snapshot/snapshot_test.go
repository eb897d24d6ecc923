package snapshot_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/storage"
)

func TestParseRef(t *testing.T) {
	hash := storage.Hash{1}.String()
	for text, want := range map[string]string{
		"a": "a.p.eth", "A.Q.eth": "a.q.eth", "a@2": "a.p.eth@2", "a@v2": "a.p.eth@2", "a.q.eth@" + hash: "a.q.eth@" + hash,
	} {
		ref, err := snapshot.ParseRef(text, "p.eth")
		require.NoError(t, err)
		assert.Equal(t, want, ref.String())
	}
	for _, text := range []string{"", "a..eth", "a b", "a_b", "\u212a", "a@", "a@0", "a@-1", "a@0x12", "a@" + storage.Hash{}.String(), hash, "xn--a", strings.Repeat("a.", 200) + "eth"} {
		_, err := snapshot.ParseRef(text, "p.eth")
		assert.Error(t, err, "%q", text)
	}
}

func TestAge(t *testing.T) {
	home := config.Home(t.TempDir())
	remote := snapshot.NewStore(&config.Settings{Home: home, Network: config.Network{Name: "dev"}})
	assert.GreaterOrEqual(t, remote.Age(snapshot.Moment{Time: time.Now().Add(-time.Hour)}), time.Hour)
	assert.Greater(t, remote.Age(snapshot.Moment{Time: time.Now().Add(time.Hour)}), 1000*time.Hour, "the clock went back")

	local := snapshot.NewStore(&config.Settings{Home: home, Network: config.Network{Name: config.Local}})
	require.NoError(t, os.MkdirAll(home.Path("local"), 0o700))
	require.NoError(t, os.WriteFile(home.Path("local", "chain.log"), []byte("one"), 0o600))
	look := local.Now()
	look.Time = look.Time.Add(-time.Hour)
	assert.Zero(t, local.Age(look))
	require.NoError(t, os.WriteFile(home.Path("local", "chain.log"), []byte("one, two"), 0o600))
	assert.Greater(t, local.Age(look), 1000*time.Hour)
}

func TestTheEpochMovesOnlyWithAnAnswer(t *testing.T) {
	store := snapshot.NewStore(&config.Settings{Home: config.Home(t.TempDir())})
	epoch, err := store.Epoch()
	require.NoError(t, err)
	moves := func(snap snapshot.Snapshot) bool {
		before := epoch.Value()
		require.NoError(t, store.Write(snapshot.Ref{Name: "a.eth"}, snap))
		return epoch.Value() != before
	}
	assert.True(t, moves(snapshot.Snapshot{Hash: storage.Hash{1}}))
	assert.False(t, moves(snapshot.Snapshot{Hash: storage.Hash{1}, Asked: store.Now()}))
	assert.True(t, moves(snapshot.Snapshot{Hash: storage.Hash{1}, Refusal: snapshot.Refuse(snapshot.ErrRevoked, "revoked")}))
}

func TestTheEpochSurvivesItsFile(t *testing.T) {
	home := config.Home(t.TempDir())
	store := snapshot.NewStore(&config.Settings{Home: home})
	epoch, err := store.Epoch()
	require.NoError(t, err)
	require.NoError(t, os.Truncate(home.Path("epoch"), 0))
	assert.NotEqual(t, epoch.Value(), epoch.Value(), "an unreadable epoch counts as changed")

	require.NoError(t, os.Remove(home.Path("epoch")))
	require.NoError(t, store.Clear())
	require.NoError(t, epoch.Follow())
	before := epoch.Value()
	assert.Equal(t, before, epoch.Value())
	require.NoError(t, store.Clear())
	assert.NotEqual(t, before, epoch.Value())
}
