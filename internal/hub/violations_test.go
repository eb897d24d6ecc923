package hub_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hub"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

// laptop is a home with a real log.
type laptop struct {
	hubclient.Shipper
	t        *testing.T
	warnings []string
}

func laptopOf(t *testing.T, m *hubclient.Member) *laptop {
	l := &laptop{t: t}
	l.Shipper = hubclient.Shipper{Member: m, Warn: func(text string) { l.warnings = append(l.warnings, text) }}
	t.Cleanup(m.Close)
	return l
}

func (l *laptop) path(names ...string) string { return l.Member.Home.Path(names...) }

// violate records one violation on each resource.
func (l *laptop) violate(resources ...string) {
	for _, resource := range resources {
		require.NoError(l.t, audit.Open(l.path("audit")).Append(audit.Event{SkillID: "notes", Session: "chat", Tool: "file.read", Resource: resource, Reason: "OUT_OF_SCOPE"}))
	}
}

func (l *laptop) sends(resources ...string) {
	l.violate(resources...)
	require.NoError(l.t, l.Flush(l.t.Context()))
}

func (l *laptop) join(link team.Link) *laptop {
	_, err := l.Member.Join(l.t.Context(), link, func(*team.State, team.Key) error { return nil })
	require.NoError(l.t, err)
	return l
}

// snapshotOf copies a folder, and returns what puts the copy in its place.
func snapshotOf(t *testing.T, dir string) (restore func()) {
	copied := t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	return func() {
		require.NoError(t, os.RemoveAll(dir))
		require.NoError(t, os.CopyFS(dir, os.DirFS(copied)))
	}
}

func adminOf(t *testing.T, h *hubtest.Hub) *hubclient.Member {
	admin := hubclient.NewMember(h.Home)
	t.Cleanup(admin.Close)
	return admin
}

// listed returns the resources of the team's violations, and "lost" for each fault.
func listed(t *testing.T, h *hubtest.Hub, s hubclient.Search) (resources []string) {
	s.Fault = func(string) { resources = append(resources, "lost") }
	for v, err := range adminOf(t, h).Violations(t.Context(), s) {
		require.NoError(t, err)
		resources = append(resources, v.Resource)
	}
	return resources
}

func verified(t *testing.T, h *hubtest.Hub) hubclient.Verified {
	v, err := adminOf(t, h).VerifyViolations(t.Context())
	require.NoError(t, err)
	return v
}

// holds checks that the hub has each of the resources once, and that its logs are whole.
func holds(t *testing.T, h *hubtest.Hub, resources ...string) {
	t.Helper()
	require.ElementsMatch(t, resources, listed(t, h, hubclient.Search{}))
	require.Empty(t, verified(t, h).Faults)
}

func invitation(t *testing.T, h *hubtest.Hub, name string, life time.Duration) team.Link {
	link, _, err := adminOf(t, h).Invite(t.Context(), name, team.Reader, life)
	require.NoError(t, err)
	return link
}

func newLaptop(t *testing.T) *laptop {
	return laptopOf(t, hubclient.NewMember(config.Home(t.TempDir())))
}

func privateFiles(t *testing.T, h *hubtest.Hub, holding string) (paths []string) {
	all, err := filepath.Glob(h.Home.Path("hub", "private", "0x*"))
	require.NoError(t, err)
	return slices.DeleteFunc(all, func(path string) bool {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return !strings.Contains(string(data), holding)
	})
}

func TestOnlyViolationsFromAfterJoiningAreSent(t *testing.T) {
	for _, markIsLost := range []bool{false, true} {
		h, l := hubtest.Serve(t), newLaptop(t)
		l.violate(slices.Repeat([]string{"/private"}, 103)...) // the last three are still being counted
		l.join(invitation(t, h, "dev", time.Hour))
		if markIsLost {
			require.NoError(t, os.Remove(l.path("team", "sent.json")))
		}
		l.sends("/a")
		holds(t, h, "/a")
		require.Empty(t, privateFiles(t, h, "/private"))
		require.Empty(t, verified(t, h).Breaks)
	}
}

func TestViolationsOfATimeWhenTheMachineWasNotManagedAreNotSent(t *testing.T) {
	h, l := hubtest.Serve(t), newLaptop(t)
	membership, err := h.Join(t, "machine", team.Reader).Home.Membership()
	require.NoError(t, err)
	team.SystemRoot = t.TempDir()
	t.Cleanup(func() { team.SystemRoot = "/" })
	at := time.Now().Add(-time.Hour).Round(0)
	violate := func(resource string) {
		at = at.Add(time.Minute)
		require.NoError(t, audit.Open(l.path("audit")).Append(audit.Event{Time: at, Tool: "file.read", Resource: resource, Reason: "OUT_OF_SCOPE"}))
	}
	for _, resource := range []string{"/a", "/b"} {
		violate("/private")
		membership.Joined = at.Add(time.Second)
		require.NoError(t, (&team.Managed{Membership: membership}).Write())
		violate(resource)
		require.NoError(t, l.Flush(t.Context()))
		require.NoError(t, os.Remove(team.ManagedFile()))
	}
	holds(t, h, "/a", "/b")
	require.Empty(t, privateFiles(t, h, "/private"))
}

func TestViolationsAreNotAmongTheFilesThatMembersMayFetch(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	l.sends("/a")
	files := privateFiles(t, h, "/a")
	require.Len(t, files, 1)
	err := connOf(t, l.Member).Call(t.Context(), http.MethodGet, hubclient.FilesPath+filepath.Base(files[0]), nil, nil)
	require.Equal(t, http.StatusNotFound, hubclient.StatusOf(err))
}

func TestViolationsQueueOfflineAndNothingIsAskedWhileNoneWait(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	l.sends("/a")
	require.NoError(t, h.Stop())
	require.NoError(t, l.Flush(t.Context()))
	l.violate("/b", "/c")
	require.ErrorIs(t, l.Flush(t.Context()), snapshot.ErrUnreachable)
	backlog, err := l.Backlog()
	require.NoError(t, err)
	require.Equal(t, hubclient.Backlog{Sent: 1, Waiting: 2, Due: true}, backlog)
	require.NoError(t, h.Start())
	l.sends()
	holds(t, h, "/a", "/b", "/c")
}

// Each step is one thing that can befall a laptop or a hub. Whatever their order, every violation arrives once.
func TestViolationsArriveOnceWhateverIsLost(t *testing.T) {
	for seed := range uint64(3) {
		h, random := hubtest.Serve(t), rand.New(rand.NewPCG(seed, 0))
		l := laptopOf(t, h.Join(t, "dev", team.Reader))
		var all []string
		restoreHub, forgetAnswers := func() {}, func() {}
		whileStopped := func(do func()) {
			require.NoError(t, h.Stop())
			do()
			require.NoError(t, h.Start())
		}
		for i := range 40 {
			switch random.IntN(10) {
			case 0:
				forgetAnswers = snapshotOf(t, l.path("team"))
			case 1:
				forgetAnswers()
			case 2:
				whileStopped(func() { restoreHub = snapshotOf(t, h.Home.Path("hub")) })
			case 3:
				whileStopped(restoreHub)
			case 4:
				if files := privateFiles(t, h, ""); len(files) > 0 {
					require.NoError(t, os.Remove(files[random.IntN(len(files))]))
				}
			case 5, 6:
				l.sends()
			default:
				all = append(all, fmt.Sprint("/", i))
				l.violate(all[len(all)-1])
			}
		}
		require.NoError(t, l.Sync(t.Context()))
		holds(t, h, all...)
		require.Empty(t, verified(t, h).Breaks, "seed %d", seed)
	}
}

func TestALookNoticesAHubThatWasRolledBack(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	l.sends("/a")
	require.NoError(t, h.Stop())
	restore := snapshotOf(t, h.Home.Path("hub"))
	require.NoError(t, h.Start())
	l.sends("/b", "/c")
	holds(t, h, "/a", "/b", "/c")
	require.NoError(t, h.Stop())
	restore()
	require.NoError(t, h.Start())
	require.Contains(t, verified(t, h).Faults[0], "no longer has the log of dev")

	_, err := l.Member.Look(t.Context())
	require.NoError(t, err)
	l.sends()
	require.Len(t, l.warnings, 1)
	require.Contains(t, l.warnings[0], "has lost or altered 2 ")
	holds(t, h, "/a", "/b", "/c")
	backlog, err := l.Backlog()
	require.NoError(t, err)
	require.False(t, backlog.Due)
}

func TestAnAlteredFileIsNoticedAndMadeGoodByEachOfItsMachines(t *testing.T) {
	h := hubtest.Serve(t)
	laptops := []*laptop{laptopOf(t, h.Join(t, "ann", team.Reader)), laptopOf(t, h.Join(t, "bob", team.Reader))}
	for _, l := range laptops {
		l.sends("/secret")
		l.sends("/later")
	}
	restore := snapshotOf(t, h.Home.Path("hub", "private"))
	for _, path := range privateFiles(t, h, "/secret") {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(data), "/secret", "/public", 1)), 0o600))
	}
	require.Equal(t, []string{"lost", "lost", "/later", "/later"}, listed(t, h, hubclient.Search{}))
	require.Contains(t, strings.Join(verified(t, h).Faults, "\n"), "records 0 to 0 of ann")

	connOf(t, laptops[0].Member).Machine = "renamed" // so that its batch goes into another file
	for _, l := range laptops {
		require.NoError(t, l.Sync(t.Context()))
		require.Len(t, l.warnings, 1)
	}
	holds(t, h, "/secret", "/secret", "/later", "/later")
	for _, path := range privateFiles(t, h, "renamed") {
		defer os.Remove(path)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		restore() // the file that was made good comes back too
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	holds(t, h, "/secret", "/secret", "/later", "/later")
}

func TestABrokenOffLogIsShownAndNewViolationsStillArrive(t *testing.T) {
	for name, c := range map[string]struct {
		kind     string
		restored string
		removed  []string
	}{
		"the log is restored":         {kind: "rewritten", restored: "audit"},
		"the whole home is restored":  {kind: "rewritten", restored: "."},
		"the log is moved aside":      {kind: "restarted", removed: []string{"audit"}},
		"and the note of it is, too":  {kind: "restarted", removed: []string{"audit", "team/sent.json"}},
		"only the note of it is lost": {removed: []string{"team/sent.json"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := hubtest.Serve(t)
			l := laptopOf(t, h.Join(t, "dev", team.Reader))
			l.sends("/a")
			l.violate("/b")
			restore := func() {}
			if c.restored != "" {
				restore = snapshotOf(t, l.path(c.restored))
			}
			l.sends("/hidden")
			restore()
			for _, name := range c.removed {
				require.NoError(t, os.RemoveAll(l.path(name)))
			}
			l.sends("/new")
			l.sends("/newer")
			holds(t, h, "/a", "/b", "/hidden", "/new", "/newer")
			machines, err := connOf(t, adminOf(t, h)).Machines(t.Context())
			require.NoError(t, err)
			for _, breaks := range [][]teamlog.Break{machines.Breaks, verified(t, h).Breaks} {
				kinds := ""
				for _, b := range breaks {
					kinds += b.Kind
				}
				require.Equal(t, c.kind, kinds)
			}
		})
	}
}

func TestARecordThatWasEditedAfterItsSealIsNotSentInClear(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	l.violate("/a", "/erased", "/c")
	_, err := audit.Open(l.path("audit")).Seal(t.Context())
	require.NoError(t, err)
	journal, err := os.ReadFile(l.path("audit", "violations.jsonl"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(l.path("audit", "violations.jsonl"), []byte(strings.Replace(string(journal), "/erased", "/edited", 1)), 0o600))
	l.sends()
	resources := listed(t, h, hubclient.Search{})
	require.Len(t, resources, 3)
	require.Regexp(t, `^/a hmac:\w+ /c$`, strings.Join(resources, " "))
}

func TestMachinesThatShareAKeyAndEvenALog(t *testing.T) {
	h := hubtest.Serve(t)
	token := invitation(t, h, "ci", 0)
	image := newLaptop(t).join(token)
	image.violate("/image")
	_, err := audit.Open(image.path("audit")).Seal(t.Context())
	require.NoError(t, err)
	all := []string{"/image"}
	var jobs sync.WaitGroup
	var laptops []*laptop
	for i := range 8 {
		l := newLaptop(t)
		laptops = append(laptops, l)
		if i%2 == 0 {
			require.NoError(t, os.CopyFS(l.path(), os.DirFS(image.path())))
		}
		connOf(t, l.join(token).Member).Machine = fmt.Sprint("job", i)
		all = append(all, fmt.Sprint("/", i))
		l.violate(all[len(all)-1])
		for range 2 { // a guard and a hook
			other := laptopOf(t, l.Member)
			jobs.Go(func() { assert.NoError(t, other.Flush(t.Context())) })
		}
		_, err := l.Member.Look(t.Context())
		require.NoError(t, err)
	}
	jobs.Wait()
	holds(t, h, all...)
	status, err := connOf(t, adminOf(t, h)).Machines(t.Context())
	require.NoError(t, err)
	require.Len(t, status.Breaks, 3) // the copies but for the first to arrive
	require.Len(t, slices.DeleteFunc(status.Machines, func(m hubclient.Machine) bool { return !strings.HasPrefix(m.Name, "job") || m.Violations == 0 }), 8)

	// Batches that arrived together share a file, and each machine makes good its own part.
	require.NoError(t, os.RemoveAll(h.Home.Path("hub", "private")))
	for _, l := range laptops {
		require.Contains(t, listed(t, h, hubclient.Search{}), "lost")
		require.NoError(t, l.Sync(t.Context()))
	}
	holds(t, h, all...)
}

func TestALongLogIsSentAndReadInParts(t *testing.T) {
	h := hubtest.Serve(t)
	l := laptopOf(t, h.Join(t, "dev", team.Reader))
	var all []string
	var writers sync.WaitGroup
	for i := range 700 {
		resource := fmt.Sprint("/", i, strings.Repeat("x", 4000))
		all = append(all, resource)
		writers.Go(func() { l.violate(resource) })
	}
	writers.Wait()
	l.sends()
	l.sends("/last")
	holds(t, h, append(all, "/last")...)
	require.Equal(t, listed(t, h, hubclient.Search{})[101:], listed(t, h, hubclient.Search{Last: 600}))

	// What is not read is not found to be lost.
	first := privateFiles(t, h, `"first":0,`)
	require.NoError(t, os.Remove(first[0]))
	require.Equal(t, []string{"/last"}, listed(t, h, hubclient.Search{Last: 1}))
	require.Empty(t, listed(t, h, hubclient.Search{Filter: audit.Filter{Since: time.Now().Add(time.Hour)}}))
	require.NoError(t, l.Sync(t.Context()))
	holds(t, h, append(all, "/last")...)
}

func TestABadBatchIsRefusedAndAFloodHarmsNobodyElse(t *testing.T) {
	h := hubtest.Serve(t)
	dev, other := connOf(t, h.Join(t, "dev", team.Reader)), laptopOf(t, h.Join(t, "other", team.Reader))
	for want, batch := range map[string][]byte{
		"not be empty":           nil,
		"not in ClawGuard's":     []byte("{}\n"),
		"at most 512 KiB":        make([]byte, teamlog.MaxBatchSize+1),
		"a key of that member":   hubtest.NewSimulatedLog(dev, "other").Add(audit.Record{}),
		"the key that signed it": hubtest.NewSimulatedLog(connOf(t, other.Member), "other").Add(audit.Record{}),
	} {
		_, err := dev.SendBatch(t.Context(), batch)
		require.ErrorContains(t, err, want)
	}
	err := dev.Call(t.Context(), http.MethodPut, hubclient.ViolationsPath, hubtest.NewSimulatedLog(dev, "dev").Add(audit.Record{}), nil)
	require.ErrorContains(t, err, "acknowledged no such batch")

	for i := 0; i < 1000 && hubclient.StatusOf(err) != http.StatusTooManyRequests; i++ {
		_, err = dev.SendBatch(t.Context(), make([]byte, 200<<10))
	}
	require.ErrorContains(t, err, "too many violations")
	other.sends("/a")
	holds(t, h, "/a")
}

func TestLooksAreNotedAndOutliveARestart(t *testing.T) {
	h := hubtest.Serve(t)
	dev := h.Join(t, "dev", team.Reader)
	invitation(t, h, "ci", 0)
	connOf(t, dev).Machine = "dev's mac"
	state, err := dev.Look(t.Context())
	require.NoError(t, err)
	laptopOf(t, dev).sends("/a", "/b")
	require.NoError(t, h.Stop())
	require.NoError(t, h.Start())
	status, err := connOf(t, adminOf(t, h)).Machines(t.Context())
	require.NoError(t, err)
	require.Len(t, status.Machines, 3)
	unheard, heard := status.Machines[1], status.Machines[2]
	require.Equal(t, hubclient.Machine{Member: "ci", Key: unheard.Key}, unheard)
	require.Equal(t, hubclient.Machine{Member: "dev", Name: "dev's mac", Key: connOf(t, dev).Link.Secret.Key(), Heard: heard.Heard, Change: len(state.History), Violations: 2}, heard)
	require.NotZero(t, heard.Heard)
}

func TestViolationsAreBackedUpAndRestored(t *testing.T) {
	h := hubtest.Serve(t)
	l, gone := laptopOf(t, h.Join(t, "dev", team.Reader)), laptopOf(t, h.Join(t, "ci", team.Reader))
	backup := backUp(t, h)
	l.sends("/a")
	gone.sends("/b")
	_, err := hub.Backup(t.Context(), h.Options, backup)
	require.NoError(t, err)
	l.sends("/c")
	newer := backUp(t, h)

	// Into the hub that it came from, a backup takes nothing away.
	require.NoError(t, h.Stop())
	_, err = hub.Restore(t.Context(), h.Options, backup)
	require.NoError(t, err)
	require.NoError(t, h.Start())
	holds(t, h, "/a", "/b", "/c")

	h = replace(t, h, backup)
	holds(t, h, "/a", "/b")
	l.sends("/d")
	holds(t, h, "/a", "/b", "/c", "/d")
	_, err = hub.Backup(t.Context(), h.Options, newer)
	require.ErrorContains(t, err, "lists violations that this hub lacks")
	require.NoError(t, h.Stop())
	_, err = hub.Restore(t.Context(), h.Options, newer)
	require.ErrorContains(t, err, "holds other violations")
}
