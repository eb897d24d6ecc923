package hub_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

func TestTheHubKeepsEachMachinesLastWordOnTheTeamsSkills(t *testing.T) {
	h := hubtest.Serve(t)
	admin, lee := hubclient.NewMember(h.Home), connOf(t, h.Join(t, "lee", team.Reader))
	commit := func(c team.Change) int {
		_, made, err := admin.Commit(t.Context(), func(*team.State) (*team.Change, error) { return &c, nil })
		require.NoError(t, err)
		return made.Number
	}
	notes := commit(team.Change{Kind: team.Publish, Skill: "notes", Version: 1, File: storage.RefOf([]byte("one"))})
	token := lee.Link
	token.Secret = team.NewSecret()
	commit(team.Change{Kind: team.Share, Member: "ci", Role: team.Reader, Key: token.Secret.Key(), Token: team.TokenHash(token.Secret.Token())})

	for _, bad := range []hubclient.Holdings{{Installed: []int{1}}, {InForce: []int{0}}, {Installed: []int{99}}, {Policy: 1},
		{Installed: []int{notes}, InForce: []int{notes}}, {Installed: make([]int, hubclient.MaxHeld+1)}} {
		assert.Equal(t, http.StatusBadRequest, hubclient.StatusOf(lee.SendHoldings(t.Context(), bad)), "%+v", bad)
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, hubclient.StatusOf(lee.Call(t.Context(), http.MethodPut, hubclient.HoldingsPath, make([]byte, hubclient.MaxHoldingsSize+1), nil)))

	require.NoError(t, lee.SendHoldings(t.Context(), hubclient.Holdings{InForce: []int{notes}}))
	require.NoError(t, lee.SendHoldings(t.Context(), hubclient.Holdings{Installed: []int{notes}}))
	for name, installed := range map[string][]int{"job-1": {notes}, "job-2": nil} {
		job := hubclient.Dial(token)
		defer job.Close()
		job.Machine = name
		_, err := job.Fetch(t.Context(), new(team.State))
		require.NoError(t, err)
		require.NoError(t, job.SendHoldings(t.Context(), hubclient.Holdings{Installed: installed}))
	}
	held := func() map[string]int {
		all, err := connOf(t, admin).Machines(t.Context())
		require.NoError(t, err)
		counts := map[string]int{}
		for _, m := range all.Machines {
			if m.Holdings != nil {
				assert.Empty(t, m.Holdings.InForce)
				counts[m.Member+" "+m.Name] = m.Holdings.Len()
			}
		}
		return counts
	}
	require.NoError(t, h.Stop())
	require.NoError(t, h.Start())
	assert.Equal(t, map[string]int{"lee " + lee.Machine: 1, "ci job-1": 1, "ci job-2": 0}, held())
	commit(team.Change{Kind: team.Remove, Member: "ci"})
	assert.Equal(t, map[string]int{"lee " + lee.Machine: 1}, held())
}
