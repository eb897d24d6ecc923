//go:build anvil

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
)

func limitedTo(calls int) string {
	return fmt.Sprintf("## Allowed Tools\n- quote.get\n## Constraints\n- max_external_calls_per_session: %d\n", calls)
}

func tally(violations ...[]fleet.Violation) map[string]int64 {
	counts := map[string]int64{}
	for _, list := range violations {
		for _, v := range list {
			counts[v.SessionID+" "+v.BlockedTool] += v.Violations()
		}
	}
	return counts
}

func TestAFleetKeepsLimitsAndViolationsThroughAKill(t *testing.T) {
	const limit, sessions, workers, calls, killAt = 150, 3, 12, 300, 1500
	_, replicas := startFleet(t, map[string]string{"reader": limitedTo(limit)})
	var (
		mu                       sync.Mutex
		answered                 int
		allowed, denied, unheard = map[string]int64{}, map[string]int64{}, map[string]int64{}
		load                     sync.WaitGroup
	)
	for worker := range workers {
		load.Go(func() {
			for i, at := 0, worker%3; i < calls; i++ {
				session, tool := fmt.Sprint("s", i%sessions), "quote.get"
				switch i % 4 {
				case 1:
					tool = fmt.Sprintf("unique%d.%d", worker, i)
				case 2, 3:
					session, tool = "s0", "flood"
				}
				var reply answer
				err := replicas[at].send("/v1/check", object{"skill": "reader", "tool": tool, "session": session}, &reply)
				mu.Lock()
				switch key := session + " " + tool; {
				case err != nil:
					assert.Zero(t, at, err)
					unheard[key], at = unheard[key]+1, 1+worker%2
				case reply.Effect == "allow":
					allowed[key]++
				default:
					assert.Contains(t, []string{"SESSION_LIMIT_EXCEEDED", "NOT_IN_ALLOWED_TOOLS"}, reply.Reason)
					denied[key]++
				}
				if answered++; answered == killAt {
					assert.NoError(t, replicas[0].cmd.Process.Kill())
				}
				mu.Unlock()
			}
		})
	}
	load.Wait()
	replicas[0].kill()
	require.NotEmpty(t, unheard, "the kill came too late")
	require.Len(t, allowed, sessions)
	for key, n := range allowed {
		assert.LessOrEqual(t, n, int64(limit), key)
		assert.GreaterOrEqual(t, n+unheard[key], int64(limit), "%s: only a call whose answer was lost may waste the quota", key)
	}

	var disks [][]fleet.Violation
	for _, r := range replicas {
		disks = append(disks, r.list("--redis", "none"))
	}
	outsider := &replica{tb: t, env: append(replicas[1].env[:1:1], "CLAWGUARD_HOME="+t.TempDir())}
	for where, recorded := range map[string]map[string]int64{"on disk": tally(disks...), "in Redis": tally(outsider.list()), "on a replica": tally(replicas[1].list())} {
		for key, n := range denied {
			require.GreaterOrEqual(t, recorded[key], n, "%s is lost %s", key, where)
		}
		for key, n := range recorded {
			require.LessOrEqual(t, n, denied[key]+unheard[key], "%s is doubled %s", key, where)
		}
	}

	replicas[0].start()
	assert.Equal(t, "SESSION_LIMIT_EXCEEDED", replicas[0].check(object{"skill": "reader", "tool": "quote.get", "session": "s0"}).Reason)
	disks[0] = replicas[0].list("--redis", "none")
	assert.Equal(t, tally(disks...), tally(outsider.list()), "a restart brings what the kill cut off")
}

func TestReplicasBehaveAsOne(t *testing.T) {
	server, replicas := startFleet(t, map[string]string{
		"reader":  limitedTo(2),
		"careful": "## Allowed Tools\n- shop.buy\n## Constraints\n- require_user_confirmation: true\n",
		"blocker": "## Allowed Tools\n- note.add\n## Blocked Tools\n- quote.get\n",
	})
	a, b, c := replicas[0], replicas[1], replicas[2]
	quote := func(session string) object { return object{"skill": "reader", "tool": "quote.get", "session": session} }

	buy := object{"skill": "careful", "tool": "shop.buy", "session": "asks"}
	asked := a.check(buy)
	require.Equal(t, "ask", asked.Effect)
	assert.Contains(t, fmt.Sprint(b.must("/api/asks", nil)), asked.Approval)
	b.must("/api/asks/answer", object{"id": asked.Approval, "approved": true})
	assert.Equal(t, "allow", c.check(buy).Effect)
	assert.Equal(t, "ask", a.check(buy).Effect, "an approval is good once")

	a.must("/v1/activate", object{"session": "active", "skill": "blocker"})
	assert.Equal(t, "IN_BLOCKED_TOOLS", b.check(quote("active")).Reason)
	b.must("/api/sessions/stop", object{"session": "stopped"})
	assert.Equal(t, "SESSION_STOPPED", c.check(quote("stopped")).Reason)

	issue := func(r *replica) object {
		reply := r.check(object{"skill": "blocker", "tool": "note.add", "session": "mandates", "mandate": true})
		return object{"mandate_token": reply.Mandate.Token, "tool": "note.add"}
	}
	used, revoked := issue(a), issue(b)
	assert.Equal(t, true, b.must("/v1/verify", used)["verified"])
	c.must("/v1/revoke", object{"mandate_token": revoked["mandate_token"]})
	void := func() {
		assert.Equal(t, "mandate_used", c.must("/v1/verify", used)["reason"])
		assert.Equal(t, "mandate_revoked", a.must("/v1/verify", revoked)["reason"])
	}
	void()

	assert.Equal(t, "allow", a.check(quote("outage")).Effect)
	server.Kill()
	c.stop()
	c.start()
	for _, r := range replicas {
		assert.Equal(t, "FETCH_ERROR", r.check(quote("outage")).Reason)
		require.ErrorContains(t, r.send("/health", nil, new(object)), "503")
		assert.Equal(t, "allow", r.check(object{"skill": "blocker", "tool": "note.add"}).Effect, "a call with no session and no limit needs no store")
	}
	server.Restart()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		for _, r := range replicas {
			assert.NoError(t, r.send("/health", nil, new(object)))
		}
		assert.Len(t, a.list("--reason", "fetch_error"), 3)
	}, time.Minute, 100*time.Millisecond)
	assert.Equal(t, "allow", c.check(quote("outage")).Effect)
	assert.Equal(t, "SESSION_LIMIT_EXCEEDED", b.check(quote("outage")).Reason)
	assert.Equal(t, "SESSION_STOPPED", a.check(quote("stopped")).Reason)
	void()
	assert.Len(t, a.must("/api/violations", nil)["records"], len(b.list()), "the console reads across the replicas")

	auditsAsOne(t, replicas)
}

func TestAQuestionEndsWithItsReplicaOrWithRedis(t *testing.T) {
	for name, failure := range map[string]func(*replica, *redistest.Server){
		"the replica is killed": func(r *replica, _ *redistest.Server) { assert.NoError(t, r.cmd.Process.Kill()) },
		"Redis restarts":        func(_ *replica, server *redistest.Server) { server.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, skill := redistest.Start(t), devnet.Skill(t, "careful", "## Allowed Tools\n- pay.send\n## Constraints\n- require_user_confirmation: true\n")
			waiting, other := startReplica(t, t.TempDir(), "CLAWGUARD_REDIS_URL="+server.URL), startReplica(t, t.TempDir(), "CLAWGUARD_REDIS_URL="+server.URL)
			pay := func(wait int) object { return object{"skill": skill, "tool": "pay.send", "session": "s", "wait": wait} }
			var shown struct{ Questions []struct{ ID string } }
			awaitQuestions := func(n int) {
				require.Eventually(t, func() bool { return other.send("/api/asks", nil, &shown) == nil && len(shown.Questions) == n }, time.Minute, 50*time.Millisecond)
			}
			// The same call has asked before, so its question was kept where a later one would look.
			first := waiting.check(pay(0)).Approval
			effects := make(chan string)
			go func() {
				var reply answer
				_ = waiting.send("/v1/check", pay(300), &reply) // a killed replica gives no answer
				effects <- reply.Effect
			}()
			for awaitQuestions(1); shown.Questions[0].ID == first; {
				awaitQuestions(1)
			}
			approval := object{"id": shown.Questions[0].ID, "approved": true}

			failure(waiting, server)
			assert.Contains(t, []string{"", "deny"}, <-effects)
			if name == "Redis restarts" {
				server.Restart()
			}
			awaitQuestions(0)
			require.ErrorContains(t, other.send("/api/asks/answer", approval, new(object)), "410")
			assert.Equal(t, "ask", other.check(pay(0)).Effect)
		})
	}
}

func TestAStopDuringAnOutageSaysThatItHolds(t *testing.T) {
	server := redistest.Start(t)
	r := startReplica(t, t.TempDir(), "CLAWGUARD_REDIS_URL="+server.URL)
	server.Kill()
	require.ErrorContains(t, r.send("/api/sessions/stop", object{"session": "s"}, new(object)), "It holds on this sidecar")
	server.Restart()
	require.Eventually(t, func() bool { return r.send("/health", nil, new(object)) == nil }, time.Minute, 50*time.Millisecond)
	assert.Equal(t, "SESSION_STOPPED", r.check(object{"tool": "a", "session": "s"}).Reason)
}

func auditsAsOne(t *testing.T, replicas []*replica) {
	for _, r := range replicas {
		r.stop()
	}
	a, logs := replicas[0], map[string]bool{}
	for _, v := range a.list() {
		logs[v.Log] = true
		assert.Equal(t, fleet.Anchored, v.Proof)
	}
	require.Len(t, logs, 3)
	for _, args := range [][]string{{"audit", "list"}, {"audit", "export", "--format", "csv"}, {"audit", "verify"}} {
		out, err := a.command(args...).Output()
		require.NoError(t, err, args)
		for log := range logs {
			assert.Contains(t, string(out), log, args)
		}
	}

	require.NoError(t, os.Truncate(filepath.Join(a.home, "audit", "tree.jsonl"), 0))
	verify := a.command("audit", "verify", "--json")
	out, _ := verify.Output()
	assert.Equal(t, 1, verify.ProcessState.ExitCode())
	assert.Equal(t, []int{1, 2}, []int{strings.Count(string(out), `"TAMPERED"`), strings.Count(string(out), `"OK"`)})

	elsewhere := &replica{tb: t, env: append(a.env[:1:1], "CLAWGUARD_HOME="+t.TempDir())}
	out, err := elsewhere.command("audit", "verify").Output()
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(out), "UNCHECKED"))
}

func TestABadRedisIsRefused(t *testing.T) {
	r := &replica{tb: t, env: []string{"CLAWGUARD_HOME=" + t.TempDir()}}
	for _, test := range []struct {
		want string
		args []string
	}{
		{"noeviction", []string{"serve", "--redis", redistest.Start(t, "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru").URL}},
		{"WRONGPASS", []string{"serve", "--redis", "unix://:hunter2@" + redistest.Start(t, "--requirepass", "another").Socket}},
		{"--redis: want redis://", []string{"serve", "--redis", ""}},
		{"percent-encode", []string{"audit", "list", "--redis", "unix://:hunter2%@/socket"}},
		{"neither a log's id nor --allowed", []string{"audit", "list", "--allowed", "--redis", "unix://:hunter2@/socket"}},
	} {
		cmd := r.command(test.args...)
		out, _ := cmd.CombinedOutput()
		assert.Equal(t, 2, cmd.ProcessState.ExitCode(), test.args)
		assert.Contains(t, string(out), test.want)
		assert.NotContains(t, string(out), "hunter2")
	}
}
