package team

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/storage"
)

// A home keeps the team's policy under its hash, and seen.json names the one in force. A new
// one is written first, so a guard finds either the old policy or the new one, and never neither.

// MaxPolicySize is the size of the largest policy, in bytes. The hook reads it for each call.
const MaxPolicySize = 1 << 20

// ErrPolicyMissing means that a home cannot tell what its team's policy is, until it has asked the hub.
var ErrPolicyMissing = errors.New("`clawguard session refresh` fetches it from the hub, or says why it cannot")

// PolicyRef names a version of the team's policy. The zero value says that there is none.
type PolicyRef struct {
	Version uint32       `json:"version"`
	Hash    storage.Hash `json:"hash"`
}

// PolicyInForce returns the last version of the policy, unless that is revoked.
func (s *State) PolicyInForce() PolicyRef {
	if s.Policy == nil || s.Policy.File.SHA256.IsZero() {
		return PolicyRef{}
	}
	return PolicyRef{s.Policy.Version, s.Policy.File.SHA256}
}

// Policy returns the policy that binds the home, as it was published. It is nil if none does.
func (h Home) Policy() (ref PolicyRef, text []byte, err error) {
	for h.Joined() {
		seen, unread := h.Seen()
		switch {
		case unread != nil:
			return ref, nil, unread
		case seen.Number == 0:
			return ref, nil, fmt.Errorf("this home has no record of what the team has set; %w", ErrPolicyMissing)
		case seen.Policy == PolicyRef{}:
			return PolicyRef{}, nil, nil
		case seen.Policy == ref: // so no update has removed the file meanwhile
			return ref, nil, err
		}
		ref = seen.Policy
		if text, err = h.ReadPolicy(ref); err == nil {
			return ref, text, nil
		}
	}
	return PolicyRef{}, nil, nil
}

// PolicyStamp returns a text that changes when the result of [Home.Policy] may have.
func (h Home) PolicyStamp() string {
	if !h.Joined() {
		return ""
	}
	seen, err := h.Seen()
	stamp := fmt.Sprintln(seen.Number == 0, seen.Policy, err)
	if info, err := os.Stat(h.policyFile(seen.Policy)); err == nil {
		stamp += fmt.Sprintln(info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
	return stamp
}

func (h Home) policyFile(ref PolicyRef) string { return h.File("policies", ref.Hash.String()+".json") }

// ReadPolicy returns the home's copy of a version, if that is what the admin signed.
func (h Home) ReadPolicy(ref PolicyRef) ([]byte, error) {
	path := h.policyFile(ref)
	text, err := limits.ReadFile(os.OpenFile, path, MaxPolicySize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("this home has no copy of version %d", ref.Version)
	case err != nil:
	case sha256.Sum256(text) != ref.Hash:
		err = durable.Damaged(path, fmt.Sprintf("it is not version %d as an admin signed it", ref.Version))
	default:
		return text, nil
	}
	return nil, fmt.Errorf("%w; %w", err, ErrPolicyMissing)
}

// WritePolicy keeps a version, which binds once [Seen] names it.
func (h Home) WritePolicy(ref PolicyRef, text []byte) error {
	return durable.WriteFile(h.policyFile(ref), text)
}

// DropOtherPolicies deletes the copies of all versions but one.
func (h Home) DropOtherPolicies(kept PolicyRef) {
	entries, _ := os.ReadDir(h.File("policies")) // there may be none
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && name != filepath.Base(h.policyFile(kept)) {
			_ = os.Remove(h.File("policies", name)) // one that stays is never read
		}
	}
}
