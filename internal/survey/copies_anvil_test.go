//go:build anvil

package survey

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
)

func TestOtherReplicasAreFollowedUntilRedisFails(t *testing.T) {
	server, h, other := redistest.Start(t), newHome(t), newHome(t)
	shared, err := fleet.Options{URL: &server.URL, Volatile: true}.Open(h.settings, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer shared.Close()
	h.open(shared)
	h.add(2, audit.Event{SkillID: "here"})
	mirror := shared.Mirror(other.log)
	for round := range int64(2) {
		other.add(20, audit.Event{SkillID: "there"})
		require.NoError(t, mirror.Finish(t.Context(), other.logs.Home))
		answer := h.ask(Query{Skill: new("there")})
		assert.Equal(t, []Share{{"there", 20 * (round + 1)}, {"here", 2}}, answer.Skills.Named)
		assert.Equal(t, 20*round+19, answer.Records[0].Sequence)
	}

	server.Kill()
	answer := h.ask(Query{})
	assert.Len(t, answer.Records, 2)
	assert.Contains(t, answer.Problem, "the other replicas' records cannot be read")
}
