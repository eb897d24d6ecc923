package middleware_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/compare"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

func attest(t *testing.T, home *devnet.Home, verdict string) (transactions int) {
	t.Helper()
	verified, err := compare.Verify(t.Context(), home.Client, "", "reader")
	require.NoError(t, err)
	attested, err := verified.Attest(t.Context(), home.Client, verdict, []byte(verdict))
	require.NoError(t, err)
	return len(attested.Transactions)
}

func TestAPolicyCanRequireABadge(t *testing.T) {
	net := devnet.Start(t)
	author, first, second := net.NewHome(t, net.Keys[0]), net.NewHome(t, net.Keys[1]), net.NewHome(t, net.Keys[2])
	published := author.MustPublish(t, "reader", reader)
	setPolicy(t, first.Dir, fmt.Sprintf("require: {attested_by: [%s, %s]}", net.Account(t, net.Keys[1]).Address(), net.Account(t, net.Keys[2]).Address()))
	require.NoError(t, first.Refresh(t.Context(), devnet.Ref(t, "reader")))
	idle := start(t, middleware.Config{Skill: "reader", Home: first.Dir, Refresh: never})
	assert.Equal(t, 1, attest(t, author, policy.BadgeVerified))
	assert.Equal(t, policy.PolicyDenied, idle.use("quote.get"), "the publisher's own word does not count")

	attest(t, first, policy.BadgeVerified)
	assert.Zero(t, attest(t, first, policy.BadgeVerified))
	assert.Empty(t, idle.use("quote.get"))
	assert.Equal(t, policy.PolicyDenied, start(t, middleware.Config{Skill: devnet.Skill(t, "reader", reader), Home: first.Dir}).use("quote.get"))

	watchful := start(t, middleware.Config{Skill: "reader", Home: first.Dir, Refresh: often})
	attest(t, second, policy.BadgeMismatch)
	watchful.settlesOn("quote.get", policy.PolicyDenied)
	attest(t, second, "INCONCLUSIVE")
	watchful.settlesOn("quote.get", "")

	require.NoError(t, author.Badges(t.Context(), &published.Listing))
	var got []string
	for _, badge := range published.Badges {
		got = append(got, fmt.Sprint(badge.Verdict, " ", badge.Own))
	}
	assert.Equal(t, []string{"VERIFIED true", "VERIFIED false", "INCONCLUSIVE false"}, got)

	author.MustPublish(t, "reader", reader+"\nA change of prose.\n")
	watchful.settlesOn("quote.get", policy.PolicyDenied)
}
