package cli_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clawguard/clawguard/internal/hub/hubtest"
)

// In these scripts a hub is running in the home $WORK/admin.
func TestTeamScripts(t *testing.T) {
	runScripts(t, "testdata/team", func(env *testscript.Env) {
		h := hubtest.New(filepath.Join(env.WorkDir, "admin"))
		if err := h.Start(); err != nil {
			env.T().Fatal(err)
		}
		env.Defer(func() { _ = h.Stop() })
		env.Values["hub"] = h
	})
}

// hub stop|start stops the script's hub, or starts it again at the same address.
func hubCommand(ts *testscript.TestScript, _ bool, args []string) {
	h := ts.Value("hub").(*hubtest.Hub)
	ts.Check(map[string]func() error{"stop": h.Stop, "start": h.Start}[args[0]]())
}

// joins NAME ROLE invites a member, who joins from the home $WORK/NAME.
func joins(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("clawguard", "--home", ts.MkAbs(ts.Getenv("WORK")+"/admin"), "hub", "invite", args[0], "--role", args[1]))
	ts.Check(ts.Exec("clawguard", "--home", ts.MkAbs(ts.Getenv("WORK")+"/"+args[0]), "join", "--yes", ts.ReadFile("stdout")))
}

var linkPattern = regexp.MustCompile(`https://[^/\s]+/join#\w+`)

// link sets $LINK to the link that was last printed, and $START and $REST to its two halves.
func takeLink(ts *testscript.TestScript, _ bool, _ []string) {
	link := linkPattern.FindString(ts.ReadFile("stdout"))
	ts.Setenv("LINK", link)
	ts.Setenv("START", link[:len(link)/2])
	ts.Setenv("REST", link[len(link)/2:])
}

var chainWords = regexp.MustCompile(`(?i)\b(coin|gas|transactions?|ENS|chain|wallet|public|balance|0x[0-9a-f]{40})\b|\.eth\b`)

// plain requires that the last command has said nothing of chains, coins or addresses.
func plain(ts *testscript.TestScript, _ bool, _ []string) {
	if word := chainWords.FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr")); word != "" {
		ts.Fatalf("a team's member is shown %q", word)
	}
}
