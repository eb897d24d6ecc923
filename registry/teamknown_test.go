package registry_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
)

// curatingTeam is a hub, its admin, and a member whose requests pass a proxy that counts them.
type curatingTeam struct {
	*testing.T
	admin, laptop *registry.Client
	looks, files  atomic.Int32
	// withholds is the status with which the proxy answers a request for a file, unless it is 0.
	withholds atomic.Int32
}

func newCuratingTeam(t *testing.T) *curatingTeam {
	h := hubtest.Serve(t)
	member := h.Join(t, "ann", team.Reader)
	membership, err := member.Home.Membership()
	require.NoError(t, err)
	hub, c := hubclient.Dial(membership.Link), &curatingTeam{T: t}
	t.Cleanup(hub.Close)
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, hubclient.FilesPath) {
			c.looks.Add(1)
		} else if c.files.Add(1); c.withholds.Load() != 0 {
			http.Error(w, `{"error":"withheld"}`, int(c.withholds.Load()))
			return
		}
		if answer, err := hub.Send(r.Context(), r.Method, r.URL.RequestURI(), nil); assert.NoError(t, err) {
			defer answer.Close()
			_, _ = io.Copy(w, answer)
		}
	}))
	t.Cleanup(proxy.Close)
	membership.URL, membership.Pin = proxy.URL, hubclient.PinOf(proxy.Certificate())
	require.NoError(t, member.Home.WriteMembership(membership))
	c.admin, c.laptop = c.clientIn(h.Home), c.clientIn(member.Home.Home)
	return c
}

func (c *curatingTeam) clientIn(home config.Home) *registry.Client {
	settings, err := config.Load(config.Options{Home: string(home), Getenv: func(string) string { return "" }})
	require.NoError(c, err)
	client := registry.New(settings)
	c.Cleanup(func() { client.Close() })
	return client
}

func (c *curatingTeam) folder(id string) *manifest.Skill {
	dir := filepath.Join(c.TempDir(), id)
	require.NoError(c, os.Mkdir(dir, 0o700))
	require.NoError(c, os.WriteFile(filepath.Join(dir, "SKILL.md"), fmt.Appendf(nil, "# %s\n## Allowed Tools\n- Read\n", id), 0o600))
	read, err := manifest.Read(dir, "")
	require.NoError(c, err)
	return read
}

func (c *curatingTeam) publish(id string, curated bool) (dir string) {
	read, err := c.folder(id), error(nil)
	p := registry.Publication{Dir: read.Dir}
	if curated {
		p.Curated, err = read.PackCopy(manifest.Origin{}, func([]manifest.Content) (*manifest.Declaration, error) { return &read.Declaration, nil })
		require.NoError(c, err)
	}
	_, err = c.admin.Publish(c.Context(), p)
	require.NoError(c, err)
	return read.Dir
}

// follow returns how many files the member's home asked for, beside its one look.
func (c *curatingTeam) follow() (files int, err error) {
	err = c.laptop.FollowTeam(c.Context())
	assert.EqualValues(c, 1, c.looks.Swap(0))
	return int(c.files.Swap(0)), err
}

func (c *curatingTeam) fetches(want int) {
	c.Helper()
	files, err := c.follow()
	require.NoError(c, err)
	assert.Equal(c, want, files)
}

func (c *curatingTeam) load(dir string) skill.Loaded {
	return skill.NewResolver(skill.Config{Settings: c.laptop.Conn.Settings}).Load(dir)
}

func TestAHomeFetchesEachCuratedOrRevokedManifestOnce(t *testing.T) {
	c := newCuratingTeam(t)
	first, own := c.publish("first", true), c.publish("own", false)
	c.publish("second", true)
	c.fetches(2)
	c.fetches(0)
	assert.Equal(t, "first.team", c.load(first).Name)
	assert.Empty(t, c.load(own).Name, "a member agrees to a publisher's skill by adding it")

	for id, files := range map[string]int{"first": 0, "own": 1} {
		_, err := c.admin.Revoke(t.Context(), snapshot.Ref{Name: id + ".team"})
		require.NoError(t, err)
		c.fetches(files)
		c.fetches(0)
	}
	assert.Contains(t, c.load(first).Revoked, "first.team")
	assert.Contains(t, c.load(own).Revoked, "own.team")
}

func TestAHubCannotLiftARevocationByWithholdingItsList(t *testing.T) {
	for _, status := range []int32{http.StatusNotFound, http.StatusServiceUnavailable} {
		c := newCuratingTeam(t)
		bad, other := c.folder("bad"), c.folder("other")
		files, err := bad.Contents()
		require.NoError(t, err)
		_, err = c.admin.RevokeFiles(t.Context(), "bad", files)
		require.NoError(t, err)

		c.withholds.Store(status)
		_, err = c.follow()
		require.ErrorContains(t, err, "list of the files of bad")
		assert.Contains(t, c.load(bad.Dir).Fault, "the team acme has revoked a skill like")
		assert.Empty(t, c.load(other.Dir).Fault)

		c.withholds.Store(0)
		c.fetches(1)
		assert.Contains(t, c.load(bad.Dir).Revoked, "whole team acme")
	}
}

func TestAGuardThatIsRunningObeysTheTeamsWordOnItsFolder(t *testing.T) {
	c := newCuratingTeam(t)
	dir := c.publish("tool", true)
	c.fetches(1)
	resolver := skill.NewResolver(skill.Config{Settings: c.laptop.Conn.Settings, Refresher: c.laptop})
	defer resolver.Close()
	followed, err := resolver.Follow(dir, "", dir)
	require.NoError(t, err)
	now := followed.Current(t.Context())
	require.NoError(t, now.Err)
	assert.Equal(t, "tool.team", now.Name)
	assert.Zero(t, c.looks.Load()+c.files.Load(), "its first call needs no request")

	files, err := c.folder("tool").Contents()
	require.NoError(t, err)
	_, err = c.admin.RevokeFiles(t.Context(), "tool", files)
	require.NoError(t, err)
	c.fetches(1)
	assert.ErrorIs(t, followed.Current(t.Context()).Err, registry.ErrRevoked)
}
