//go:build hub

package flowtest

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/chain"
	"github.com/clawguard/clawguard/internal/onchain"
	"github.com/clawguard/clawguard/internal/wallet"
)

var founding = []string{"--team", "acme", "--admin", "admin"}

func TestEmbedded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	hub := s.hub("admin", nil, founding...)
	start(hub)
	s.settleIn()
	for range 3 {
		s.killEach(nil, []*part{hub})
	}
	s.holdsAll("auditor")
	s.neverLost()
	s.restoresAnOlderBackup(nil, nil, hub)
}

// restoresAnOlderBackup backs up a hub at work, loses it later, and brings it back in a new home, or with other engines.
func (s *site) restoresAnOlderBackup(from, to []string, hubs ...*part) {
	s.workWhile(func() {
		for range 2 {
			_, err := s.try("admin", from, "hub", "backup", "backup")
			require.NoError(s.t, err)
		}
	})
	s.workWhile(func() {})
	for _, hub := range hubs {
		hub.kill()
	}
	_, err := s.try("restored", to, "hub", "restore", "backup")
	require.NoError(s.t, err)
	start(s.hub("restored", to))
	s.refused("`clawguard hub repair`", "dev", nil, "inspect", "reader")

	// The home that has seen the most supplies the changes.
	_, _ = s.try("admin", nil, "hub", "repair") // its status says that files are missing
	out, _ := s.try("admin", nil, "hub", "repair", s.path("dev", "team", "history.jsonl"))
	require.Contains(s.t, out, fmt.Sprintf("lacks the files of reader version %d;", s.acknowledged.readers))
	s.run("dev", "publish", s.path("skills", fmt.Sprint(s.acknowledged.readers), "reader"))
	s.run("laptop", "audit", "sync")
	s.holdsAll("auditor-after-restoring")
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	e := startEngines(t)
	t.Run("S3 is a store like the others", func(t *testing.T) { testS3(t, e) })
	t.Run("the account", func(t *testing.T) { testAccount(t, e) })
	t.Run("an embedded hub moves", func(t *testing.T) { testMove(t, e) })
	t.Run("each part is killed", func(t *testing.T) { testKills(t, e) })
}

func testKills(t *testing.T, e *engines) {
	s, env := newSite(t), e.fund(e.newTenant()).env
	// Both try to deploy the registry, make the certificate and found the team. One's home becomes the admin's.
	hubs := []*part{s.hub("first", env, founding...), s.hub("second", env, founding...)}
	start(hubs...)
	founders := 0
	for _, home := range []string{"first", "second"} {
		if _, err := os.Stat(s.path(home, "team", "membership.json")); err == nil {
			founders++
			require.NoError(t, os.Rename(s.path(home), s.path("admin")))
		}
	}
	require.Equal(t, 1, founders)
	s.settleIn()
	s.killEach([]*part{e.geth, e.seaweed, e.redis}, hubs)
	s.holdsAll("auditor")
	s.neverLost()

	// A revocation needs no Redis, and a replica that cannot read the history says so.
	e.redis.kill()
	require.NoError(t, s.revokeNotes())
	e.geth.kill()
	require.NoError(t, retry(t.Context(), func() error {
		if err := healthy(s.health[hubs[0]]); err == nil || err.Error() != "503 Service Unavailable" {
			return errors.Join(errors.New("the check does not say 503"), err)
		}
		return nil
	}))
	start(e.redis, e.geth)
	s.restoresAnOlderBackup(env, e.fund(e.newTenant()).env, hubs...)
}

func testMove(t *testing.T, e *engines) {
	s, env := newSite(t), e.fund(e.newTenant()).env
	embedded := s.hub("admin", nil, founding...)
	start(embedded)
	s.settleIn()
	s.workWhile(func() {})
	s.refused("stop it first", "admin", env, "hub", "move")
	s.refused("holds no team", "early", env, "hub", "serve", "--listen", "127.0.0.1:0")
	embedded.kill()
	_, err := s.try("admin", env, "hub", "move")
	require.NoError(t, err)
	s.refused("this hub has moved", "admin", nil, "hub", "serve", "--listen", "127.0.0.1:0")

	start(s.hub("first", env), s.hub("second", env))
	s.holdsAll("auditor")
	s.workWhile(func() {})
	s.neverLost()
	require.NoDirExists(t, s.path("first", "team"))
	require.NoDirExists(t, s.path("first", "hub"))
}

func testAccount(t *testing.T, e *engines) {
	s, tenant := newSite(t), e.newTenant()
	serve := append([]string{"hub", "serve", "--listen", "127.0.0.1:0"}, founding...)
	s.refused(tenant.account.Hex(), "admin", tenant.env, serve...)

	client, err := chain.Dial(e.chainURL, 0, 0)
	require.NoError(t, err)
	defer client.Close()
	key, err := wallet.ParseKey(e.fund(tenant).key)
	require.NoError(t, err)
	sender := chain.NewSender(client, key, t.TempDir())
	// spendDownTo leaves the account about so many wei.
	spendDownTo := func(left int64) {
		balance, err := client.Balance(t.Context(), tenant.account)
		require.NoError(t, err)
		_, err = sender.Send(t.Context(), chain.Tx{To: &common.Address{1}, Value: balance.Sub(balance, big.NewInt(left))})
		require.NoError(t, err)
	}
	spendDownTo(9e17)
	s.refused("has been used for something else", "admin", tenant.env, serve...)
	s.refused("no contract", "admin", tenant.env, append(serve, "--registry", tenant.account.Hex())...)

	registry, _, err := onchain.DeployRegistry(t.Context(), sender)
	require.NoError(t, err)
	hub := s.hub("admin", tenant.env, append(founding, "--registry", registry.Hex())...)
	start(hub)
	s.join("dev", "publisher")

	var price hexutil.Big
	require.NoError(t, e.node.Call(&price, "eth_gasPrice"))
	spendDownTo(price.ToInt().Int64() * 2_000_000)
	for err == nil {
		_, err = s.try("admin", nil, "hub", "invite", "another")
	}
	require.ErrorContains(t, err, "its account cannot pay")
	require.Contains(t, hub.said(), "is running out of coin")
	require.Contains(t, hub.said(), "has run out of coin")
	s.run("dev", "hub", "status")
	e.fund(tenant)
	s.join("laptop", "member")
}
