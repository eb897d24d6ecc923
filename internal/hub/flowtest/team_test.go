//go:build hub

package flowtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// site is a team whose members reach its hub through a load balancer. Each member has a home in dir.
type site struct {
	t   *testing.T
	dir string
	url string
	// listening holds the addresses of the hubs that the load balancer knows.
	listening atomic.Pointer[[]string]
	// health holds the address of each hub's check.
	health map[*part]string
	// acknowledged is what members have been told is done.
	acknowledged struct{ readers, notes, violations int }
}

func newSite(t *testing.T) *site {
	s := &site{t: t, dir: t.TempDir(), health: map[*part]string{}}
	s.listening.Store(new([]string))
	s.url = "https://" + balance(t, &s.listening)
	return s
}

func (s *site) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// hub returns a `hub serve` in a home, which has not been started.
func (s *site) hub(home string, env []string, flags ...string) *part {
	listen, health := loopback(freePort()), loopback(freePort())
	p := newPart(s.t, "the hub in "+home, func() error { return healthy(health) },
		append([]string{"clawguard", "hub", "serve", "--home", s.path(home), "--url", s.url, "--listen", listen, "--health", health}, flags...)...)
	p.env, s.health[p] = env, health
	listening := append([]string{listen}, *s.listening.Load()...)
	s.listening.Store(&listening)
	return p
}

// try runs clawguard in a home. If that fails, the error holds all that it said.
func (s *site) try(home string, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var out, said bytes.Buffer
	cmd := exec.CommandContext(ctx, "clawguard", append([]string{"--home", s.path(home)}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append([]string{"HOME=" + s.path("user")}, env...), &out, &said
	if err := cmd.Run(); err != nil {
		return out.String(), fmt.Errorf("%s: %s: %w: %s%s", home, args, err, &out, &said)
	}
	return out.String(), nil
}

func (s *site) run(home string, args ...string) string {
	out, err := s.try(home, nil, args...)
	require.NoError(s.t, err)
	return out
}

// refused runs a command that must fail with some words.
func (s *site) refused(words, home string, env []string, args ...string) {
	_, err := s.try(home, env, args...)
	require.ErrorContains(s.t, err, words)
}

// accusation is what a member says of a hub that has lost or altered something.
var accusation = regexp.MustCompile(`rolled back|another history|lost or altered`)

// insist runs a command until it succeeds, as a member would while the hub is down.
func (s *site) insist(home string, args ...string) error {
	return retry(s.t.Context(), func() error {
		_, err := s.try(home, nil, args...)
		if err != nil && accusation.MatchString(err.Error()) {
			return errors.Join(errFinal, err)
		}
		return err
	})
}

// objects reads what a command prints with --json.
func objects[T any](s *site, home string, args ...string) (all []T) {
	for decoder := json.NewDecoder(strings.NewReader(s.run(home, append(args, "--json")...))); decoder.More(); {
		var one T
		require.NoError(s.t, decoder.Decode(&one))
		all = append(all, one)
	}
	return all
}

func (s *site) join(name, role string) {
	invitation := objects[struct{ Link string }](s, "admin", "hub", "invite", name, "--role", role)[0]
	s.run(name, "join", invitation.Link, "--yes")
}

// writeSkill returns the folder of a skill whose content is that of one version alone.
func (s *site) writeSkill(id string, version int) (string, error) {
	dir := s.path("skills", fmt.Sprint(version), id)
	text := fmt.Sprintf("---\nname: %s\ndescription: Version %d\n---\n## Allowed Tools\n- web.fetch\n- web.search\n", id, version)
	return dir, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o600))
}
