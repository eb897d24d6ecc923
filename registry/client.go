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

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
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
	// local has the adopted skills, team those of the home's team, and own all others. One of them is this client.
	local, team, own *Client
}

// New returns a client. It does no I/O until it is used.
func New(settings *config.Settings) *Client {
	on := func(settings *config.Settings) *Client {
		conn := network.New(settings)
		return &Client{Conn: conn, settings: settings, snapshots: conn.Snapshots}
	}
	own, hub := on(settings), on(settings.OnTeam())
	local := own
	if !settings.Network.IsLocal() {
		local = on(settings.OnLocal())
	}
	for _, c := range []*Client{own, hub, local} {
		c.local, c.team, c.own = local, hub, own
	}
	return own
}

// For returns the client of the network that has a name. An adopted skill is on the local one, and a team's on
// its hub, whichever the home uses. Each method that takes a name goes there by itself.
func (c *Client) For(name string) *Client {
	switch {
	case snapshot.IsAdopted(name):
		return c.local
	case team.IsSkill(name):
		return c.team
	}
	return c.own
}

// networks has the local one first, as it never keeps anyone waiting.
func (c *Client) networks() []*Client { return set.Add([]*Client{c.local, c.team}, c.own) }

// byNetwork calls job with the items on each network, and their places among all.
func byNetwork[T any](c *Client, items []T, nameOf func(T) string, job func(on *Client, items []T, places []int) error) (err error) {
	for _, on := range c.networks() {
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
func (c *Client) Close() (err error) {
	for _, on := range c.networks() {
		err = errors.Join(err, on.Conn.Close())
	}
	return err
}

// ParseRef reads a skill's name. A bare id is the team's, or under the network's parent name, or else
// that of a skill which this home has adopted.
func (c *Client) ParseRef(text string) (snapshot.Ref, error) {
	return c.own.snapshots.ParseRef(text, ".")
}
