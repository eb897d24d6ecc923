//go:build hub

package flowtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/middleware"
)

const teamPolicy = `version: 1
defaults: {effect: allow}
rules:
  - {id: no-search, effect: deny, action: web.search}
`

// settleIn takes a team from its first start to a laptop that runs a private skill under the team's policy.
func (s *site) settleIn() {
	s.join("dev", "publisher")
	s.join("laptop", "member")
	require.NoError(s.t, s.publishReader())
	require.NoError(s.t, os.WriteFile(s.path("policy.yaml"), []byte(teamPolicy), 0o600))
	s.run("admin", "policy", "publish", "policy.yaml")
	s.obeys("laptop")
}

func (s *site) obeys(home string) {
	s.run(home, "check", "reader", "--tool", "web.fetch")
	s.refused("no-search", home, nil, "check", "reader", "--tool", "web.search")
}

// publishReader publishes the next version of one skill.
func (s *site) publishReader() error {
	dir, err := s.writeSkill("reader", s.acknowledged.readers+1)
	s.acknowledged.readers++
	return errors.Join(err, s.insist("dev", "publish", dir))
}

// revokeNotes publishes the next version of another skill, and revokes it.
func (s *site) revokeNotes() error {
	s.acknowledged.notes++
	dir, err := s.writeSkill("notes", s.acknowledged.notes)
	if err := errors.Join(err, s.insist("admin", "publish", dir)); err != nil {
		return err
	}
	return s.insist("admin", "revoke", fmt.Sprint("notes@", s.acknowledged.notes))
}

func forbiddenTool(n int) string { return fmt.Sprint("forbidden.tool", n) }

// violate has the laptop's guard deny a call like no other, and sends that to the hub.
func (s *site) violate(guard *middleware.Guard) error {
	s.acknowledged.violations++
	dispatch := guard.Wrap(func(context.Context, middleware.Call) (any, error) { return nil, nil })
	if _, err := dispatch(s.t.Context(), middleware.Call{Tool: forbiddenTool(s.acknowledged.violations)}); !errors.As(err, new(*middleware.DeniedError)) {
		return fmt.Errorf("a forbidden call gave %w", err)
	}
	return s.insist("laptop", "audit", "sync")
}

// workWhile has three members work at once, from before something happens until after it.
func (s *site) workWhile(happen func()) {
	guard, err := middleware.New(s.t.Context(), middleware.Config{Skill: "reader", Home: s.path("laptop")})
	require.NoError(s.t, err)
	var over atomic.Bool
	var members errgroup.Group
	for _, work := range []func() error{s.publishReader, s.revokeNotes, func() error { return s.violate(guard) }} {
		members.Go(func() error {
			for {
				if err := work(); err != nil || over.Load() {
					return err
				}
				time.Sleep(50 * time.Millisecond) // a part that is starting needs the processor too
			}
		})
	}
	func() {
		defer over.Store(true)
		happen()
	}()
	require.NoError(s.t, errors.Join(members.Wait(), guard.Close()))
}

// killEach kills and restarts each part while members work, and then all at once, just after they were told that their work is done.
func (s *site) killEach(engines, hubs []*part) {
	moments := rand.New(rand.NewPCG(1, 2))
	for _, p := range append(engines, hubs...) {
		s.workWhile(func() {
			time.Sleep(time.Duration(300+moments.IntN(700)) * time.Millisecond)
			p.kill()
			start(p)
		})
	}
	for _, p := range append(engines, hubs...) {
		p.kill()
	}
	start(engines...)
	start(hubs...)
}

// holdsAll checks, from a new admin's home, that the hub has each acknowledged thing once.
func (s *site) holdsAll(auditor string) {
	s.join(auditor, "admin")
	want := map[string]int{"policy  1": 1}
	for n := range s.acknowledged.readers {
		want[fmt.Sprint("publish reader ", n+1)] = 1
	}
	for n := range s.acknowledged.notes {
		want[fmt.Sprint("publish notes ", n+1)], want[fmt.Sprint("revoke notes ", n+1)] = 1, 1
	}
	for n := range s.acknowledged.violations {
		want["laptop "+forbiddenTool(n+1)] = 1
	}
	got := map[string]int{}
	for _, change := range objects[struct {
		Kind, Skill string
		Version     int
	}](s, auditor, "hub", "log") {
		if change.Version != 0 {
			got[fmt.Sprintf("%s %s %d", change.Kind, change.Skill, change.Version)]++
		}
	}
	for _, violation := range objects[struct{ Member, BlockedTool string }](s, auditor, "audit", "list", "--team") {
		got[violation.Member+" "+violation.BlockedTool]++
	}
	require.Equal(s.t, want, got)
	s.t.Logf("the hub holds %+v", s.acknowledged)

	require.Contains(s.t, s.run(auditor, "hub", "repair"), "it lacked 0") // it also looks for every file
	s.obeys(auditor)
	s.obeys("laptop")
	s.refused("revoked", "laptop", nil, "inspect", fmt.Sprint("notes@", s.acknowledged.notes))
}

// neverLost checks that the laptop has not had to send again a violation that was acknowledged.
func (s *site) neverLost() {
	s.run("laptop", "audit", "sync")
	backlog, err := hubclient.Shipper{Member: hubclient.NewMember(config.Home(s.path("laptop")))}.Backlog()
	require.NoError(s.t, err)
	require.Zero(s.t, backlog.Loss)
}
