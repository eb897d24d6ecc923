package main

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/middleware"
)

func testSite(t *testing.T) site {
	at, err := newSite(t.TempDir())
	require.NoError(t, err)
	return at
}

func TestEveryEngineAnswersRightly(t *testing.T) {
	for _, e := range engines(testSite(t)) {
		for _, w := range workloads() {
			probes, err := e.probes(w)
			require.NoError(t, err)
			require.NotEmpty(t, probes, e.name)
			if e.role == ours {
				assert.Zero(t, probes[0].allocations(), "%s, %s", e.name, w.name)
			}
		}
	}
}

func TestAWrongAnswerIsNotTimed(t *testing.T) {
	w := globs(20)
	w.deny = nil
	_, err := engine{name: "floor", compile: compileFloor}.probes(w)
	assert.ErrorContains(t, err, "wrong answer")
}

func TestTheTimedGuardCountsSessions(t *testing.T) {
	w := tools(6)
	guard, err := publishedGuard(t.Context(), testSite(t), w, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, guard.Close()) }()
	dispatch, call := guard.Wrap(idle), middleware.Call{Tool: w.requests[0], Session: "s"}
	_, err = dispatch(t.Context(), call)
	require.NoError(t, err)
	_, err = dispatch(t.Context(), call)
	assert.ErrorContains(t, err, string(policy.SessionLimitExceeded))
}

func TestTheTimedCallsAreAllowed(t *testing.T) {
	rules, err := testSite(t).rules(projectSkill, projectPolicy)
	require.NoError(t, err)
	for _, command := range typicalCommands {
		_, err := judging(rules, callOf("Bash", "command", command))
		assert.NoError(t, err)
	}
	for _, large := range largeCalls {
		_, err := judging(rules, large.call(10))
		assert.NoError(t, err)
	}
	_, err = judging(rules, callOf("Bash", "command", "git push"))
	assert.ErrorContains(t, err, "is denied")
}

func TestNewTablesReplaceOnlyTheirSection(t *testing.T) {
	page := "Intro\n<!-- bench: A -->\n\nold a\n<!-- end -->\nText\n<!-- bench: B -->\n\nold b\n<!-- end -->\n"
	got, err := withTables(page, "A", "new\n")
	require.NoError(t, err)
	assert.Equal(t, "Intro\n<!-- bench: A -->\n\nnew\n<!-- end -->\nText\n<!-- bench: B -->\n\nold b\n<!-- end -->\n", got)

	got, err = withTables(page, "C", "new\n")
	require.NoError(t, err)
	assert.Equal(t, page, got)
	_, err = withTables("<!-- bench: A -->\n\nText\n<!-- bench: B -->\n\n<!-- end -->\n", "A", "new\n")
	assert.ErrorContains(t, err, "bench: A")
}

// A section that was renamed would otherwise leave its old figures in the page.
func TestEachMarkInThePageNamesASection(t *testing.T) {
	page, err := os.ReadFile(pagePath)
	require.NoError(t, err)
	marks := regexp.MustCompile(`<!-- bench: (.*) -->`).FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, marks)
	for _, mark := range marks {
		assert.True(t, slices.ContainsFunc(slices.Concat(sections, lengthy), func(s section) bool { return s.title == mark[1] }), mark[1])
	}
}

func TestGoroutinesAreCountedInTheLastWholeTrace(t *testing.T) {
	const trace = "SCHED 0ms: gomaxprocs=2\n  P0: status=1\n  G1: status=4(select) m=nil\n  G2: status=6() m=nil\n  G3: status=2() m=0\n"
	count, err := goroutinesIn(trace + "SCHED 3000ms: gomaxprocs=2\n  G1: sta")
	require.NoError(t, err)
	assert.Equal(t, 2, count)
	_, err = goroutinesIn(trace)
	assert.Error(t, err)
}
