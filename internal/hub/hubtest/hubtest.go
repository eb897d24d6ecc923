// Package hubtest runs a real hub on loopback, for tests.
package hubtest

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/team"
)

// Hub is the hub of the team acme. Its home is that of the member called admin.
type Hub struct {
	hub.Options
	// Stop ends it, and waits. Start brings it back at the same address.
	Stop func() error
}

// New returns a hub in a home, which has not been started.
func New(home string) *Hub {
	return &Hub{Options: hub.Options{Home: config.Home(home), Listen: "127.0.0.1:0", Team: "acme", Admin: "admin", Logger: slog.New(slog.DiscardHandler)},
		Stop: func() error { return nil }}
}

// Start returns once it is serving.
func (h *Hub) Start() error {
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan hub.Ready, 1), make(chan error, 1)
	go func() { ended <- hub.Run(ctx, h.Options, func(at hub.Ready) { ready <- at }) }()
	select {
	case at := <-ready:
		h.Listen = strings.TrimPrefix(at.URL, "https://")
		h.Stop = sync.OnceValue(func() error {
			cancel()
			return <-ended
		})
		return nil
	case err := <-ended:
		cancel()
		return err
	}
}

// Serve runs a hub in a new home until the test ends.
func Serve(t testing.TB) *Hub {
	h := New(t.TempDir())
	require.NoError(t, h.Start())
	t.Cleanup(func() { require.NoError(t, h.Stop()) })
	return h
}

// Join returns a new home that has joined the team.
func (h *Hub) Join(t testing.TB, name string, role team.Role) *hubclient.Member {
	admin, member := hubclient.NewMember(h.Home), hubclient.NewMember(config.Home(t.TempDir()))
	defer admin.Close()
	t.Cleanup(member.Close)
	link, _, err := admin.Invite(t.Context(), name, role, time.Hour)
	require.NoError(t, err)
	_, err = member.Join(t.Context(), link, func(*team.State, team.Key) error { return nil })
	require.NoError(t, err)
	return member
}
