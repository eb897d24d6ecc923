package mandate_test

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/mandate"
	"github.com/clawguard/clawguard/internal/policy"
)

func newStore(t *testing.T) fleet.Store {
	store, err := fleet.NewLocal(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func issue(t *testing.T, a *mandate.Authority, life time.Duration) (*mandate.Claims, string) {
	claims := mandate.Root(&policy.Call{Principal: "agent:a"}, life)
	token, err := a.Sign(t.Context(), claims)
	require.NoError(t, err)
	return claims, token
}

func TestAnyReplicaUsesAMandateOnce(t *testing.T) {
	store := newStore(t)
	_, token := issue(t, mandate.NewAuthority(store), time.Minute)
	var uses atomic.Int32
	var replicas sync.WaitGroup
	for range 16 {
		replicas.Go(func() {
			replica := mandate.NewAuthority(store)
			if claims, err := replica.Read(t.Context(), token); assert.NoError(t, err) && replica.Use(t.Context(), claims) == nil {
				uses.Add(1)
			}
		})
	}
	replicas.Wait()
	assert.EqualValues(t, 1, uses.Load())
}

func TestOnlyASignedTokenInItsLifeIsRead(t *testing.T) {
	a := mandate.NewAuthority(newStore(t))
	claims, token := issue(t, a, time.Minute)
	_, expired := issue(t, a, -2*time.Second)
	_, foreign := issue(t, mandate.NewAuthority(newStore(t)), time.Minute)
	parts := strings.Split(token, ".")
	for _, bad := range []string{
		"", "a.b.c", foreign, parts[0] + "." + strings.Split(expired, ".")[1] + "." + parts[2],
		base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
	} {
		_, err := a.Read(t.Context(), bad)
		assert.ErrorIs(t, err, mandate.ErrUnknown, bad)
	}
	_, err := a.Read(t.Context(), expired)
	require.ErrorIs(t, err, mandate.ErrExpired)

	keys, err := a.Keys(t.Context())
	require.NoError(t, err)
	require.Len(t, keys.Keys, 1)
	assert.True(t, keys.Keys[0].IsPublic())
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.ES256})
	require.NoError(t, err)
	var standard jwt.Claims
	require.NoError(t, parsed.Claims(keys, &standard))
	assert.NoError(t, standard.Validate(jwt.Expected{Issuer: "clawguard", Subject: "agent:a", ID: claims.ID}))
}

func TestAStoreThatLostItsDataVoidsEarlierMandates(t *testing.T) {
	store := &struct{ fleet.Store }{newStore(t)}
	a := mandate.NewAuthority(store)
	claims, old := issue(t, a, time.Minute)
	require.NoError(t, a.Use(t.Context(), claims))
	store.Store = newStore(t)
	_, fresh := issue(t, a, time.Minute)
	_, err := a.Read(t.Context(), fresh)
	require.NoError(t, err)
	_, err = a.Read(t.Context(), old)
	assert.ErrorIs(t, err, mandate.ErrUnknown)
	assert.ErrorIs(t, a.Use(t.Context(), claims), mandate.ErrUnknown, "even if it was read before the loss")
}

func TestChildrenOnlyNarrowAndFallWithTheirAncestors(t *testing.T) {
	random, a := rand.New(rand.NewPCG(3, 4)), mandate.NewAuthority(newStore(t))
	for range 20 {
		root, _ := issue(t, a, 10*time.Minute)
		root.Checks = policy.Checks{{Kind: "exit_code", Want: "0"}}
		tree, revoked := []*mandate.Claims{root}, map[string]bool{}
		for range 40 {
			parent := tree[max(0, len(tree)-1-random.IntN(6))]
			child, err := parent.Child("agent:b", time.Duration(60+random.IntN(3000))*time.Second)
			if parent.Depth == mandate.MaxDepth {
				require.ErrorIs(t, err, mandate.ErrTooDeep)
				continue
			}
			require.NoError(t, err)
			assert.LessOrEqual(t, child.Expires, parent.Expires)
			assert.Equal(t, []any{parent.Depth + 1, root.Checks, root.Origin}, []any{child.Depth, child.Checks, child.Origin})
			_, err = a.Sign(t.Context(), child)
			require.NoError(t, err)
			tree = append(tree, child)
		}
		chosen := tree[random.IntN(len(tree))]
		require.NoError(t, a.Revoke(t.Context(), chosen))
		for _, c := range tree {
			revoked[c.ID] = c == chosen || revoked[c.ParentID]
			assert.Equal(t, revoked[c.ID], a.Usable(t.Context(), c) != nil)
		}
	}
}

// hurried is a store whose clock runs a hundred times faster than the date, as if that were set back.
type hurried struct{ fleet.Store }

func (h hurried) Swap(ctx context.Context, table, key string, old, next []byte, life time.Duration) (bool, error) {
	return h.Store.Swap(ctx, table, key, old, next, life/100)
}

func TestADateThatIsSetBackRevivesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a := t.Context(), mandate.NewAuthority(hurried{newStore(t)})
		used, _ := issue(t, a, time.Minute)
		revoked, _ := issue(t, a, time.Minute)
		idle, token := issue(t, a, time.Minute)
		child, err := revoked.Child("agent:b", time.Hour)
		require.NoError(t, err)
		_, err = a.Sign(ctx, child)
		require.NoError(t, err)
		require.NoError(t, a.Use(ctx, used))
		require.NoError(t, a.Revoke(ctx, revoked))
		for range 100 {
			time.Sleep(100 * time.Millisecond)
			fresh, _ := issue(t, a, time.Minute)
			require.NoError(t, a.Usable(ctx, fresh))
			for _, ended := range []*mandate.Claims{used, revoked, child} {
				require.Error(t, a.Usable(ctx, ended))
			}
		}
		_, err = a.Read(ctx, token)
		require.NoError(t, err, "by the date it still stands")
		assert.ErrorIs(t, a.Use(ctx, idle), mandate.ErrExpired)
	})
}
