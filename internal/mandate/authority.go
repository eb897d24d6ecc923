package mandate

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/fleet"
)

const (
	// MaxToken is the size of the largest token, in bytes.
	MaxToken = 8 << 20
	// FiledPerMinute is how many mandates a minute can be found by id alone, and
	// maxFiled the size of the largest. They bound the store's memory.
	FiledPerMinute, maxFiled = 1000, 8 << 10

	// A key signs for signingTime, and is published until all it signed has expired.
	signingTime = time.Hour
	// skew is by how much the store remembers longer than a mandate's life, and so its lease.
	skew    = 5 * time.Minute
	maxKeys = 1000

	// keyTable holds a public JWK under its id, and filedTable a token under its
	// mandate's. The other two hold mark under a mandate's id.
	keyTable, filedTable, usedTable, revokedTable = "mandate-keys", "mandates", "mandates-used", "mandates-revoked"
	// leaseTable holds mark under the id of each of [Claims.Leases].
	leaseTable = "mandate-leases"
	mark       = "1"
)

// Authority signs with keys that never leave its process, and accepts those of
// every replica that shares its store. It is safe for concurrent use.
//
// A key is published once. If the store loses it, it has lost the uses and the
// revocations too, so the key's mandates are void and another key takes over.
type Authority struct {
	store   fleet.Store
	current atomic.Pointer[key]
}

type key struct {
	id     string
	signer jose.Signer
	made   time.Time
	// leases holds the id of the lease that ends in each minute since then.
	leases sync.Map
}

// retired asks both clocks: one can be set back, and the other stands still while a machine sleeps.
func (k *key) retired() bool {
	return max(time.Since(k.made), time.Since(k.made.Round(0))) >= signingTime
}

// NewAuthority returns an authority, which makes its first key when it needs one.
func NewAuthority(store fleet.Store) *Authority { return &Authority{store: store} }

func (a *Authority) key(ctx context.Context) (*key, error) {
	if k := a.current.Load(); k != nil && !k.retired() {
		if published, err := fleet.Value(ctx, a.store, keyTable, k.id); err != nil || published != nil {
			return k, err
		}
	}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	k := &key{id: rand.Text(), made: time.Now()}
	jwk := jose.JSONWebKey{Key: private, KeyID: k.id, Algorithm: string(jose.ES256), Use: "sig"}
	if k.signer, err = jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jwk}, new(jose.SignerOptions).WithType("JWT")); err != nil {
		return nil, err
	}
	public, err := jwk.Public().MarshalJSON()
	if err == nil {
		_, err = a.store.Swap(ctx, keyTable, k.id, nil, public, signingTime+MaxLife+skew)
	}
	if err != nil {
		return nil, err
	}
	a.current.Store(k) // of several made at once, each is good
	return k, nil
}

// Keys returns the public keys of all replicas, this one's among them.
func (a *Authority) Keys(ctx context.Context) (set jose.JSONWebKeySet, err error) {
	if _, err := a.key(ctx); err != nil {
		return set, err
	}
	published, err := a.store.List(ctx, keyTable, maxKeys)
	set.Keys = make([]jose.JSONWebKey, len(published))
	for i, text := range published {
		err = errors.Join(err, set.Keys[i].UnmarshalJSON(text))
	}
	return set, err
}

// lease returns an id that the store holds for the given time, and at most a minute more.
// One that has lapsed is never published again.
func (a *Authority) lease(ctx context.Context, k *key, life time.Duration) (string, error) {
	age := time.Since(k.made)
	end := (age + life).Truncate(time.Minute) + time.Minute
	if id, found := k.leases.Load(end); found {
		if held, err := fleet.Value(ctx, a.store, leaseTable, id.(string)); err != nil || held != nil {
			return id.(string), err
		}
	}
	id := rand.Text()
	_, err := a.store.Swap(ctx, leaseTable, id, nil, []byte(mark), end-age)
	k.leases.Store(end, id) // of several made at once, each is good
	return id, err
}

// Sign returns the token of a mandate.
func (a *Authority) Sign(ctx context.Context, c *Claims) (string, error) {
	k, err := a.key(ctx)
	if err != nil {
		return "", err
	}
	lease, err := a.lease(ctx, k, c.life()+time.Second) // it is valid through its last second
	if err != nil {
		return "", err
	}
	c.Leases = append(slices.Clip(c.Leases), lease)
	c.key, c.registered = k.id, registered{issuer, issuer, c.Principal, c.Issued, c.Expires, c.Issued, c.ID}
	payload, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	if len(payload) > MaxToken/2 {
		return "", fmt.Errorf("its resource, labels and checks have more than %d bytes", MaxToken/2)
	}
	signed, err := k.signer.Sign(payload)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

// Read returns the claims of a token that a known key signed and that has not
// expired. An error that is none of this package's means that the store failed.
func (a *Authority) Read(ctx context.Context, token string) (*Claims, error) {
	unknown := fmt.Errorf("%w: no running sidecar here signed this token, so send the call again for a new mandate", ErrUnknown)
	if len(token) > MaxToken {
		return nil, unknown
	}
	signed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.ES256})
	if err != nil {
		return nil, unknown
	}
	c := &Claims{key: signed.Signatures[0].Protected.KeyID}
	published, err := fleet.Value(ctx, a.store, keyTable, c.key)
	if err != nil {
		return nil, err
	}
	var public jose.JSONWebKey
	if public.UnmarshalJSON(published) != nil {
		return nil, unknown
	}
	payload, err := signed.Verify(public)
	if err != nil {
		return nil, unknown
	}
	switch err := json.Unmarshal(payload, c); {
	case c.Format > format:
		return nil, fmt.Errorf("%w: its format %d is for a newer ClawGuard; upgrade this replica", ErrUnknown, c.Format)
	case err != nil:
		return nil, unknown
	case time.Now().Unix() > c.Expires:
		return nil, fmt.Errorf("%w: it ended at %s; ask for a longer ttl_seconds", ErrExpired, time.Unix(c.Expires, 0).UTC().Format(time.RFC3339))
	}
	return c, nil
}

// File lets [Authority.Filed] find a token, if there is room. The token itself serves regardless.
func (a *Authority) File(ctx context.Context, c *Claims, token string) {
	if room, _ := a.store.Take(ctx, filedTable, fmt.Sprint(time.Now().Unix()/60), 1, FiledPerMinute); room && len(token) <= maxFiled {
		_, _ = a.store.Swap(ctx, filedTable, c.ID, nil, []byte(token), c.retention())
	}
}

// Filed returns the token of a mandate, or "" if it was not filed.
func (a *Authority) Filed(ctx context.Context, id string) (string, error) {
	token, err := fleet.Value(ctx, a.store, filedTable, id)
	return string(token), err
}

func (c *Claims) life() time.Duration { return time.Duration(max(c.Expires-c.Issued, 0)) * time.Second }

// retention is how long the store must remember something of a mandate, whatever the date is said to be.
func (c *Claims) retention() time.Duration { return c.life() + skew }

// Revoke ends a mandate, and all that descend from it.
func (a *Authority) Revoke(ctx context.Context, c *Claims) error {
	_, err := a.store.Swap(ctx, revokedTable, c.ID, nil, []byte(mark), c.retention())
	return err
}

// Use uses a mandate up. Of all callers on all replicas, at most one gets nil.
func (a *Authority) Use(ctx context.Context, c *Claims) error {
	first, err := a.store.Swap(ctx, usedTable, c.ID, nil, []byte(mark), c.retention())
	if err != nil {
		return err
	}
	return a.check(ctx, c, !first)
}

// Usable returns what [Authority.Use] would, and uses nothing.
func (a *Authority) Usable(ctx context.Context, c *Claims) error {
	used, err := fleet.Value(ctx, a.store, usedTable, c.ID)
	if err != nil {
		return err
	}
	return a.check(ctx, c, used != nil)
}

// check looks for a revocation, and then for the key and the leases: while those are
// there, the store had lost and forgotten nothing when it gave its earlier answers.
func (a *Authority) check(ctx context.Context, c *Claims, used bool) error {
	ids := []string{c.ID}
	for _, ancestor := range c.Ancestors {
		ids = append(ids, ancestor.ID)
	}
	revoked, err := a.store.Get(ctx, revokedTable, ids...)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(revoked, func(value []byte) bool { return value != nil }); i >= 0 {
		return fmt.Errorf("%w: the mandate %s was revoked", ErrRevoked, ids[i])
	}
	published, err := fleet.Value(ctx, a.store, keyTable, c.key)
	if err != nil {
		return err
	} else if published == nil {
		return fmt.Errorf("%w: the store has lost its key, so send the call again for a new mandate", ErrUnknown)
	}
	leases, err := a.store.Get(ctx, leaseTable, c.Leases...)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(leases, func(value []byte) bool { return value == nil }):
		return fmt.Errorf("%w: its life has run out, whatever this machine's date says", ErrExpired)
	case used:
		return fmt.Errorf("%w: it has been verified already", ErrUsed)
	}
	return nil
}
