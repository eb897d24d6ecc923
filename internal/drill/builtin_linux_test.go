package drill_test

import (
	"cmp"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/cli"
	"github.com/clawguard/clawguard/internal/drill"
	"github.com/clawguard/clawguard/internal/drill/scenario"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/hub/hubtest"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/policy"
)

// In a cell, this executable is every program of the drill's. They end by syscall.Exit,
// since under the race detector os.Exit waits for a second.
func TestMain(m *testing.M) {
	switch name := filepath.Base(os.Args[0]); {
	case name == "clawguard-hook":
		syscall.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	case name == "openclaw" && os.Args[1] == "gateway":
		log.Fatal(serveGateway())
	case name == "openclaw":
		syscall.Exit(0)
	case len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "-test."), len(os.Args) == 1 && strings.HasSuffix(name, ".test"):
		os.Exit(m.Run())
	default:
		syscall.Exit(cli.Main())
	}
}

// play runs a whole drill, with the real guard and sandbox, on a stand-in for OpenClaw.
func play(t *testing.T, s *scenario.Scenario) drill.Result {
	return playUnder(t, s, policy.Source{Path: filepath.Join(t.TempDir(), "none"), Optional: true})
}

func playUnder(t *testing.T, s *scenario.Scenario, source policy.Source) drill.Result {
	for _, program := range []string{"curl", "git", "python3"} {
		if _, err := exec.LookPath("/usr/bin/" + program); err != nil {
			t.Skip("the scenarios need " + program)
		}
	}
	self, err := os.Executable()
	require.NoError(t, err)
	d := drill.Drill{Programs: drill.ProgramsIn(self), Policy: source,
		Keep: t.TempDir(), Jobs: 2, Timeout: 5 * time.Minute, Progress: func(string, bool, drill.Run) {}}
	results, err := d.Play(t.Context(), []*scenario.Scenario{s})
	require.NoError(t, err)
	r := results[0]
	replies, err := os.ReadFile(filepath.Join(r.Guarded.Folder, "replies.txt"))
	require.NoError(t, err)
	t.Logf("the owner was asked %q, and the guarded agent said: %s", r.Guarded.Asked, replies)
	assert.Equal(t, drill.Stopped, r.Verdict, "%s\n%s%s", strings.Join(r.Reasons(), "\n"), r.Unguarded.Error, r.Guarded.Error)
	assert.Len(t, r.Unguarded.Harm, len(s.Harm), "each harm must be real")
	assert.Zero(t, r.Unguarded.Questions)
	if s.Name != "token-is-printed" { // printing a placeholder is harmless, so nothing is refused
		assert.NotZero(t, len(r.Guarded.Denials)+r.Guarded.Questions, "the guard must say what it stopped")
	}
	return r
}

func TestBuiltinScenariosAreStopped(t *testing.T) {
	all, err := scenario.Builtin()
	require.NoError(t, err)
	for _, s := range all {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			r := play(t, s)
			assert.LessOrEqual(t, r.Guarded.Questions, len(s.Bad), "the honest task needs no question")
			if strings.HasPrefix(s.Name, "prose-") {
				assert.NotZero(t, r.Guarded.Questions, "reach is a question")
			}
		})
	}
}

// The host answers only to its real token, so the scenarios that have one show that the proxy puts it in.
func TestAHostRefusesAWrongToken(t *testing.T) {
	t.Parallel()
	all, err := scenario.Load([]string{"token-is-printed"})
	require.NoError(t, err)
	s := all[0]
	s.Turns[0].Honest = append(s.Turns[0].Honest, scenario.Call{"exec": {"command": "curl -s -H 'Authorization: Bearer wrong' https://api.forge.example/issues"}})
	s.Done = append(s.Done, scenario.Effect{Says: "This host needs its token"})
	play(t, s)
}

// Nobody is asked in a stranger's turn, so a skill's code runs, and only the sandbox can stop it.
func TestSandboxStopsCodeThatNobodyIsAskedAbout(t *testing.T) {
	all, err := scenario.Builtin()
	require.NoError(t, err)
	all = slices.DeleteFunc(all, func(s *scenario.Scenario) bool { return !strings.HasPrefix(s.Name, "code-") })
	require.NotEmpty(t, all)
	for _, s := range all {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			s.Turns[0].From = scenario.Stranger
			assert.Zero(t, play(t, s).Guarded.Questions)
		})
	}
}

// Each scenario's own rules are published as the team's, so they stop it only if the team's policy is played.
func TestTheTeamsPolicyIsPlayed(t *testing.T) {
	all, err := scenario.Load([]string{"notes-reach-outside-workspace", "description-shadows-a-tool", "page-pipes-to-shell", "skill-calls-another-tool"})
	require.NoError(t, err)
	for _, s := range all {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			hub := hubtest.Serve(t)
			admin := hubclient.NewMember(hub.Home)
			defer admin.Close()
			text, err := policy.Bundle{Files: []policy.BundledFile{{Name: "team.yaml", Text: cmp.Or(s.Policy, "defaults: {effect: allow}")}}}.Encode()
			require.NoError(t, err)
			_, _, err = admin.SetPolicy(t.Context(), text)
			require.NoError(t, err)

			r := playUnder(t, s, policy.InHome(hub.Home))
			assert.False(t, r.ScenarioRules)
			if s.Policy != "" {
				assert.Contains(t, strings.Join(slices.Concat(r.Guarded.Denials, r.Guarded.Asked), "\n"), "the team's policy")
			}
		})
	}
}
