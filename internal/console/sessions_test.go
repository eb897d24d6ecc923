package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

func TestASessionIsFoundWithItsCountsHoweverOld(t *testing.T) {
	side, _ := start(t)
	call := func(session string) {
		side.Check(t.Context(), &sidecar.Request{Call: policy.Call{Tool: "notes.search", Session: session}})
	}
	const others = 3000
	for i := range others {
		if i%1000 == 0 {
			call("returning")
		}
		call(fmt.Sprint("batch-", i))
	}
	for range 2 { // the first look writes the pages
		found, err := side.Sessions(t.Context(), "RETURN")
		require.NoError(t, err)
		require.Len(t, found.List, 1)
		assert.Equal(t, 3, found.List[0].Allowed+found.List[0].Refused)
	}
	all, err := side.Sessions(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, []int{sidecar.MaxListed, others + 1 - sidecar.MaxListed}, []int{len(all.List), all.More})
	assert.Equal(t, fmt.Sprint("batch-", others-1), all.List[0].ID)
}

func TestAStopIsShownAmongManyLaterOnes(t *testing.T) {
	side, _ := start(t)
	side.Check(t.Context(), &sidecar.Request{Call: policy.Call{Tool: "notes.search", Session: "first"}})
	require.NoError(t, side.Stop(t.Context(), "first", "it strayed"))
	for i := range sidecar.MaxListed + 50 {
		require.NoError(t, side.Stop(t.Context(), fmt.Sprint(i), "the operator asked"))
	}
	all, err := side.Sessions(t.Context(), "")
	require.NoError(t, err)
	assert.True(t, all.Partial)
	assert.Equal(t, "it strayed", all.List[0].Stopped)
}

func TestHostSessionsAreSearchedPastTheListed(t *testing.T) {
	var all hostSessions
	for i := range sidecar.MaxListed + 2 {
		all.List = append(all.List, hostSession{Host: "codex", ID: fmt.Sprint("chat-", i)})
	}
	oldest := &all.List[len(all.List)-1]
	oldest.Workspace = `C:\jobs`
	assert.Equal(t, 2, all.find("", nil).More)
	assert.Equal(t, []hostSession{*oldest}, all.find(`c:\JOBS`, nil).List)
	assert.Equal(t, []hostSession{*oldest}, all.find("absent", []string{oldest.ID}).List)
}

func TestOutcomesOfQuestionsThatAreSentAgain(t *testing.T) {
	side, _ := start(t)
	outcome := func(id string) sidecar.OutcomeState {
		outcomes, err := side.Outcomes(t.Context(), id)
		require.NoError(t, err)
		return outcomes[0].State
	}
	assert.Equal(t, sidecar.Forgotten, outcome("unknown"))

	call := policy.Call{Tool: "shop.buy", Params: map[string]any{"text": strings.Repeat("<", 270_000)}}
	first := side.Check(t.Context(), &sidecar.Request{Call: call}).Approval
	side.Check(t.Context(), &sidecar.Request{Call: call, Wait: 0.001})
	assert.Equal(t, sidecar.Replaced, outcome(first))

	authorize := func() sidecar.Authorized {
		return side.Authorize(t.Context(), &sidecar.Authorization{Scopes: []mandate.Scope{{Action: "shop.buy", Resource: "a lamp"}}})
	}
	asked := authorize().Approval
	require.NoError(t, side.Answer(t.Context(), asked, true))
	assert.Equal(t, sidecar.Approved, outcome(asked))
	require.NotNil(t, authorize().Mandate)
	assert.Equal(t, sidecar.Allowed, outcome(asked))
}
