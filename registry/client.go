// Package registry publishes, resolves and revokes skills. Start with [New].
//
// It is the one place that checks trust: resolve.go has the checks, in order. It
// alone writes the snapshots that guards enforce.
//
// A definite "no" is [ErrNotFound], [ErrTampered] or [ErrRevoked]. No answer at
// all is [ErrUnreachable].
package registry

import (
	"errors"
	"slices"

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
	// local has the adopted skills. It is this client, if that is on the local network.
	local *Client
}

// New returns a client. It does no I/O until it is used.
func New(settings *config.Settings) *Client {
	conn := network.New(settings)
	c := &Client{Conn: conn, settings: settings, snapshots: conn.Snapshots}
	if c.local = c; !settings.Network.IsLocal() {
		c.local = New(settings.OnLocal())
	}
	return c
}

// For returns the client of the network that has a name. An adopted skill is on the local one,
// whichever the home uses. Each method that takes a name goes there by itself.
func (c *Client) For(name string) *Client {
	if snapshot.IsAdopted(name) {
		return c.local
	}
	return c
}

// byNetwork calls job with the items on each network, and their places among all.
func byNetwork[T any](c *Client, items []T, nameOf func(T) string, job func(on *Client, items []T, places []int) error) (err error) {
	for _, on := range slices.Compact([]*Client{c.local, c}) { // the local one first, as it never keeps anyone waiting
		var its []T
		var places []int
		for i, item := range items {
			if c.For(nameOf(item)) == on {
				its, places = append(its, item), append(places, i)
			}
		}
		if its != nil {
			err = errors.Join(err, job(on, its, places))
		}
	}
	return err
}

func nameOfRef(ref snapshot.Ref) string { return ref.Name }

// Close releases the connections.
func (c *Client) Close() error {
	if c.local == c {
		return c.Conn.Close()
	}
	return errors.Join(c.Conn.Close(), c.local.Close())
}

// ParseRef reads a skill's name. A bare id is under the network's parent name, or else
// that of a skill which this home has adopted.
func (c *Client) ParseRef(text string) (snapshot.Ref, error) { return c.snapshots.ParseRef(text, ".") }
