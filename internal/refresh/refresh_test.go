package refresh_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/refresh"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
)

func TestAHubThatHangsHoldsUpNoneOfAMembersOwnSkills(t *testing.T) {
	dir := hubtest.Serve(t).Join(t, "lee", team.Reader).Home
	published := devnet.OpenHome(t, string(dir.Home), map[string]string{"CLAWGUARD_NETWORK": "local"}).MustPublish(t, "mine", "## Allowed Tools\n- Read\n")
	own, home := snapshot.Ref{Name: published.Name, Hash: published.ManifestHash}, devnet.OpenHome(t, string(dir.Home), nil)
	require.False(t, team.IsSkill(own.Name))
	home.Snapshots.Want(own)

	// A look that waits for the hub holds this lock, and every other look waits for it.
	unlock, err := durable.Lock(t.Context(), dir.Path("locks", "team"))
	require.NoError(t, err)
	defer unlock()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var confirmed []snapshot.Ref
	err = refresh.Job{Client: home.Client, Notef: t.Logf, Confirmed: func(ref snapshot.Ref) {
		confirmed = append(confirmed, ref)
		stop()
	}}.Run(ctx)
	assert.Equal(t, []snapshot.Ref{own}, confirmed)
	assert.NotErrorIs(t, err, snapshot.ErrUnreachable, "the look was still waiting")
}
