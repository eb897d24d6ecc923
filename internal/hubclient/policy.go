package hubclient

import (
	"context"
	"fmt"

	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// FetchPolicy returns the policy in force in a state, checked against the hash that an admin signed. It is nil if there is none.
func (c *Conn) FetchPolicy(ctx context.Context, state *team.State) ([]byte, error) {
	if state.PolicyInForce() == (team.PolicyRef{}) {
		return nil, nil
	}
	return c.FetchPolicyOf(ctx, state.Policy)
}

// FetchPolicyOf returns the policy that a change has set, checked in the same way.
func (c *Conn) FetchPolicyOf(ctx context.Context, change *team.Change) ([]byte, error) {
	file, version := change.File, change.Version
	if file.Size > team.MaxPolicySize {
		return nil, fmt.Errorf("version %d of the team's policy is larger than %d MiB; an admin must publish a smaller one", version, team.MaxPolicySize>>20)
	}
	text, err := storage.Fetch(ctx, c, file)
	if err != nil {
		return nil, fmt.Errorf("fetching version %d of the team's policy: %w", version, err)
	}
	return text, nil
}

// KeepPolicy gives the home a copy of the policy in force in a state, unless it has a sound one.
func (m *Member) KeepPolicy(ctx context.Context, state *team.State) error {
	conn, err := m.Conn()
	if err != nil {
		return err
	}
	return m.keepPolicy(ctx, conn, state)
}

func (m *Member) keepPolicy(ctx context.Context, conn *Conn, state *team.State) error {
	ref := state.PolicyInForce()
	if ref == (team.PolicyRef{}) {
		return nil
	} else if _, err := m.Home.ReadPolicy(ref); err == nil {
		return nil
	}
	text, err := conn.FetchPolicy(ctx, state)
	if err != nil {
		return err
	}
	return m.Home.WritePolicy(ref, text)
}

// prepareForPolicy fetches a new policy before the home records that it is in force, so that an update interrupts no call.
// If that fails the history is saved even so, as it may hold a revocation. Guards then deny until [Member.KeepPolicy] succeeds.
func (m *Member) prepareForPolicy(ctx context.Context, conn *Conn, known, next *team.State) {
	if next.PolicyInForce() != known.PolicyInForce() {
		_ = m.keepPolicy(ctx, conn, next)
	}
}

// PolicyChange returns the change that makes a text the policy or, given nil, revokes it. It is nil if that is so already.
func PolicyChange(state *team.State, text []byte) *team.Change {
	change := &team.Change{Kind: team.Policy, Version: state.NextPolicyVersion()}
	if text != nil {
		change.File = storage.RefOf(text)
	}
	if change.File.SHA256 == state.PolicyInForce().Hash {
		return nil
	}
	return change
}

// SetPolicy makes the change of [PolicyChange], if there is one. It first stores the text, unless the hub has that.
func (m *Member) SetPolicy(ctx context.Context, text []byte) (*team.State, *team.Change, error) {
	conn, err := m.Conn()
	if err != nil {
		return nil, nil, err
	}
	if text != nil {
		if _, lacking := storage.Fetch(ctx, conn, storage.RefOf(text)); lacking != nil {
			if _, err := conn.Put(ctx, text); err != nil {
				return nil, nil, fmt.Errorf("storing the policy: %w", err)
			}
		}
	}
	return m.Commit(ctx, func(state *team.State) (*team.Change, error) { return PolicyChange(state, text), nil })
}
