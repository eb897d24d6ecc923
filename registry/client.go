// Package registry publishes, resolves and revokes skills. Start with [New].
//
// It is the one place that checks trust: resolve.go has the checks, in order. It
// alone writes the snapshots that guards enforce.
//
// A definite "no" is [ErrNotFound], [ErrTampered] or [ErrRevoked]. No answer at
// all is [ErrUnreachable].
package registry

import (
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// The ways in which a skill can fail to resolve. Test for them with [errors.Is].
var (
	ErrNotFound = snapshot.ErrNotFound
	ErrTampered = snapshot.ErrTampered
	ErrRevoked  = snapshot.ErrRevoked
	// ErrUnreachable means that the network gave no answer, which says nothing about the skill.
	ErrUnreachable = snapshot.ErrUnreachable
)

// Client works on one network from one home. It is safe for concurrent use.
type Client struct {
	// Conn reaches the chains and storage, and checks nothing that it reads.
	Conn *network.Conn

	settings  *config.Settings
	snapshots *snapshot.Store
}

// New returns a client. It does no I/O until it is used.
func New(settings *config.Settings) *Client {
	conn := network.New(settings)
	return &Client{Conn: conn, settings: settings, snapshots: conn.Snapshots}
}

// Close releases the connections.
func (c *Client) Close() error { return c.Conn.Close() }

// ParseRef reads a skill's name, with the network's parent name for a bare id.
func (c *Client) ParseRef(text string) (snapshot.Ref, error) {
	return snapshot.ParseRef(text, c.settings.Network.Parent)
}
