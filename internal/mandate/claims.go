// Package mandate issues and checks mandates: short-lived tokens that say what
// was allowed, and for whom. An [Authority] signs them, and keeps in a store which
// are used or revoked. What a scope takes in is for the policy to say.
package mandate

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/internal/policy"
)

const (
	// DefaultLife is how long a mandate is valid, unless its request says.
	DefaultLife = 5 * time.Minute
	// MaxLife is the most that a request may say.
	MaxLife = time.Hour
	// MaxDepth is how many times a mandate can be handed on.
	MaxDepth = 5

	format = 1
	issuer = "clawguard"
)

// Each of these says why a mandate cannot be used. Its text is the reason on the wire.
var (
	ErrUnknown = errors.New("mandate_not_found")
	ErrExpired = errors.New("mandate_expired")
	ErrRevoked = errors.New("mandate_revoked")
	ErrUsed    = errors.New("mandate_used")
	ErrTooDeep = errors.New("max_delegation_depth_exceeded")
)

// Scope is an action on a resource. Either is a pattern if it has a *.
type Scope struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
}

// Ancestor is a mandate from which another was delegated.
type Ancestor struct {
	ID        string `json:"id"`
	Principal string `json:"principal"`
}

// Origin is what the root's call said of itself, beside its tool and parameters.
type Origin struct {
	Principal string   `json:"principal,omitempty"`
	Session   string   `json:"session,omitempty"`
	Skill     string   `json:"skill,omitempty"`
	Cwd       string   `json:"cwd,omitempty"`
	Source    string   `json:"source,omitempty"`
	Tenant    string   `json:"tenant_id,omitempty"`
	Labels    []string `json:"labels,omitempty"`
}

// Claims are the payload of a token, which is a compact JWT signed with ES256.
// The keys down to jti are Predicate's. A change of meaning raises Format.
type Claims struct {
	ID        string `json:"mandate_id"`
	Principal string `json:"principal_id"`
	// Scope is the first of the mandate's scopes, and More holds any others.
	Scope
	IntentHash  string `json:"intent_hash"`
	StateHash   string `json:"state_hash"`
	Issued      int64  `json:"issued_at_epoch_s"`
	Expires     int64  `json:"expires_at_epoch_s"`
	Depth       int    `json:"delegation_depth"`
	ChainHash   string `json:"delegation_chain_hash"`
	DelegatedBy string `json:"delegated_by,omitempty"`
	ParentID    string `json:"parent_mandate_id,omitempty"`
	registered

	Format int     `json:"format"`
	More   []Scope `json:"more_scopes,omitempty"`
	// Calls, if set, holds the [CallHash] of each spelling of the only call that was allowed.
	Calls  []string      `json:"call_hashes,omitempty"`
	Checks policy.Checks `json:"checks,omitempty"`
	Origin Origin        `json:"origin"`
	// Ancestors start with the root.
	Ancestors []Ancestor `json:"ancestors,omitempty"`
	// Leases are its ancestors' and its own. Each lapses by the store's clock, before the store
	// forgets a use or a revocation, so a date that is set back revives no mandate.
	Leases []string `json:"leases,omitempty"`

	// key names the key that signed it.
	key string
}

// registered repeats claims under the names that any JWT library knows.
type registered struct {
	Iss string `json:"iss"`
	Aud string `json:"aud"`
	Sub string `json:"sub"`
	Iat int64  `json:"iat"`
	Exp int64  `json:"exp"`
	Nbf int64  `json:"nbf"`
	Jti string `json:"jti"`
}

// Life reads a number of seconds, of which 0 means the default.
func Life(seconds int64) (time.Duration, error) {
	if most := int64(MaxLife / time.Second); seconds < 0 || seconds > most {
		return 0, fmt.Errorf("ttl_seconds must be from 1 to %d", most)
	} else if seconds == 0 {
		return DefaultLife, nil
	}
	return time.Duration(seconds) * time.Second, nil
}

// Root returns the claims of a new mandate for a call's caller. It has no scope yet.
func Root(call *policy.Call, life time.Duration) *Claims {
	var id [12]byte
	rand.Read(id[:])
	now := time.Now()
	c := &Claims{
		ID: hex.EncodeToString(id[:]), Principal: call.Principal, StateHash: call.StateHash, Issued: now.Unix(), Format: format,
		Expires: now.Add(life).Unix(),
		Origin:  Origin{call.Principal, call.Session, call.Skill, call.Cwd, call.Source, call.Tenant, call.Labels},
	}
	c.ChainHash = Hash(c.ID)
	return c
}

// Child returns the claims of a mandate that is delegated from c. It ends no
// later, and has the same checks. It has no scope yet.
func (c *Claims) Child(principal string, life time.Duration) (*Claims, error) {
	if c.Depth >= MaxDepth {
		return nil, fmt.Errorf("%w: a mandate can be handed on %d times", ErrTooDeep, MaxDepth)
	}
	child := Root(c.Call(), life)
	child.Principal, child.Expires, child.Checks, child.IntentHash = principal, min(child.Expires, c.Expires), c.Checks, c.IntentHash
	child.Depth, child.ChainHash, child.DelegatedBy, child.ParentID = c.Depth+1, Hash([]string{c.ChainHash, child.ID}), c.Principal, c.ID
	child.Ancestors, child.Leases = append(slices.Clip(c.Ancestors), Ancestor{c.ID, c.Principal}), c.Leases
	return child, nil
}

// Call returns a call, with no tool yet, as the root's caller would make it.
func (c *Claims) Call() *policy.Call {
	o := c.Origin
	return &policy.Call{
		Principal: o.Principal, Session: o.Session, Skill: o.Skill, Cwd: o.Cwd, Source: o.Source, Tenant: o.Tenant, Labels: o.Labels, StateHash: c.StateHash,
	}
}

// Scopes returns all that the mandate is for.
func (c *Claims) Scopes() []Scope { return append([]Scope{c.Scope}, c.More...) }

// Hash returns the SHA-256, in hex, of a decoded JSON value written with sorted keys and no spaces.
func Hash(value any) string {
	sum := sha256.New()
	_ = json.MarshalWrite(sum, value, json.Deterministic(true)) // what was decoded encodes
	return hex.EncodeToString(sum.Sum(nil))
}

// CallHash sums up a call's tool, resource and parameters.
func CallHash(call *policy.Call) string { return Hash([]any{call.Tool, call.Resource, call.Params}) }
