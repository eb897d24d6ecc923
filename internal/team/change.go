// Package team holds a team's history, and the rules by which it grows.
//
// All that happens to a team is a [Change]: a member joins, a skill is published or revoked, the policy
// is set. The member who makes a change signs it, together with the hash of the one before. The hub and
// every member's home pass each change through [State.With], so a hub can neither forge, drop nor reorder
// one. All that it can do unnoticed is to keep the newest from a home. The team's id is the SHA-256 of the first.
//
// The package uses no network. In the home folder:
//
//	team/membership.json  the hub's address and this home's secret: a [Membership]
//	team/history.jsonl    the changes that this home has checked
//	team/seen.json        the newest of them, and when the hub last confirmed that: [Seen]
//	team/policies/        the policy in force, under its hash
package team

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
)

const (
	changeFormat = 1
	// MaxChangeSize is the size of the largest change, in bytes.
	MaxChangeSize = 16 << 10
)

// Kind says what a change does.
type Kind string

// The kinds of change, each with the fields that it uses.
const (
	Found   Kind = "found"   // Team, Member, Token: starts a team, with the signer as its admin
	Invite  Kind = "invite"  // Member, Role, Key, Token, Expires: lets that key join once
	Join    Kind = "join"    // Key, Token: an invitation's key gives way to a machine's own
	Share   Kind = "share"   // Member, Role, Key, Token: adds a key that many machines may use, as in CI
	Leave   Kind = "leave"   // gives up the signer's key
	SetRole Kind = "role"    // Member, Role
	Remove  Kind = "remove"  // Member: ends their keys and invitations, and passes their skills to the signer
	CutOff  Kind = "cutoff"  // Member, Key: ends one of their keys, and the open invitations that they made
	Publish Kind = "publish" // Skill, Version, File, Fingerprint, Description, URL, Curated
	Revoke  Kind = "revoke"  // Skill, and Version unless it is all of them so far
	Block   Kind = "block"   // Skill, File, Fingerprint: revokes some files that were never published
	Attest  Kind = "attest"  // Manifest, Verdict, File
	Policy  Kind = "policy"  // Version, and File unless the policy is revoked
)

// Change is one step of a team's history. It is stored and sent as one line of JSON, exactly as
// [json.Marshal] writes it. Signature is Ed25519's, of "clawguard team change\n" and that line without it.
type Change struct {
	Format int `json:"format"`
	// Number counts from 1, and Previous is the SHA-256 of the line before.
	Number   int          `json:"number"`
	Previous storage.Hash `json:"previous,omitzero"`
	// Time is by the signer's clock.
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`

	Team   string `json:"team,omitzero"`
	Member string `json:"member,omitzero"`
	Role   Role   `json:"role,omitzero"`
	// Key is a public key, and Token the SHA-256 of the bearer token that goes with it.
	Key     storage.Hash `json:"key,omitzero"`
	Token   storage.Hash `json:"token,omitzero"`
	Expires time.Time    `json:"expires,omitzero"`

	Skill   string `json:"skill,omitzero"`
	Version uint32 `json:"version,omitzero"`
	// File is a manifest, a list of revoked files, a policy or a verifier's report.
	File storage.Ref `json:"file,omitzero"`
	// Fingerprint lets a home find the change from a folder that holds the skill's files.
	Fingerprint storage.Hash `json:"fingerprint,omitzero"`
	Description string       `json:"description,omitzero"`
	URL         string       `json:"url,omitzero"`
	Curated     bool         `json:"curated,omitzero"`
	Manifest    storage.Hash `json:"manifest,omitzero"`
	Verdict     uint8        `json:"verdict,omitzero"`

	Signer    storage.Hash `json:"signer"`
	Signature []byte       `json:"signature,omitzero"`

	line []byte
	hash storage.Hash
}

// Line returns a signed change as it is stored, with no line break.
func (c *Change) Line() []byte { return c.line }

// Hash is the SHA-256 of its line.
func (c *Change) Hash() storage.Hash { return c.hash }

func (c *Change) encode() []byte {
	line, _ := json.Marshal(c) // a time that does not encode gives no line, which fails every check
	return line
}

// signedText is what the signature is of.
func (c *Change) signedText() []byte {
	unsigned := *c
	unsigned.Signature = nil
	return append([]byte("clawguard team change\n"), unsigned.encode()...)
}

// Sign returns the change as the one that follows a state.
func (c Change) Sign(secret Secret, after *State) *Change {
	c.Format, c.Number, c.Previous = changeFormat, len(after.History)+1, after.Head()
	c.Time, c.Signer = time.Now().UTC().Truncate(time.Millisecond), secret.Key()
	c.Signature = secret.Sign(c.signedText())
	c.line = c.encode()
	c.hash = sha256.Sum256(c.line)
	return &c
}

// Parse reads a line, and checks its signature. [State.With] checks that the signer may make the change.
func Parse(line []byte) (*Change, error) {
	c, err := decode(line)
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(c.encode(), line):
		return nil, fmt.Errorf("change %d is not written as ClawGuard writes one", c.Number)
	case !ed25519.Verify(c.Signer[:], c.signedText(), c.Signature):
		return nil, fmt.Errorf("change %d does not match its signature", c.Number)
	}
	return c, nil
}

func decode(line []byte) (*Change, error) {
	if len(line) > MaxChangeSize {
		return nil, fmt.Errorf("a change has %d bytes, over the limit of %d", len(line), MaxChangeSize)
	}
	c := &Change{line: line, hash: sha256.Sum256(line)}
	err := json.Unmarshal(line, c)
	switch {
	case c.Format > changeFormat:
		return nil, fmt.Errorf("change %d of the team's history was %w", c.Number, durable.ErrNewerFormat)
	case err != nil || c.Format != changeFormat:
		return nil, errors.New("a change is not in ClawGuard's format")
	}
	return c, nil
}
