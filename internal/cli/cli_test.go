package cli_test

import (
	"cmp"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/cli"
	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hook"
	"github.com/clawguard/clawguard/internal/team"
)

func TestScripts(t *testing.T) { runScripts(t, "testdata", func(*testscript.Env) {}) }

func TestNetworkScripts(t *testing.T) {
	runScripts(t, "testdata/network", func(env *testscript.Env) {
		net := devnet.Start(t)
		env.Setenv("DEV_RPC", net.URL)
		env.Setenv("DEV_KEY", net.Keys[1])
	})
}

func runScripts(t *testing.T, dir string, setup func(*testscript.Env)) {
	skills, err := filepath.Abs("../../skills")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SKILLS", skills)
			env.Setenv("SCRIPTS", filepath.Join(skills, "..", "scripts"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			setup(env)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "holding": holding, "hub": hubCommand, "joins": joins, "link": takeLink, "plain": plain},
	})
}

// exits STATUS PROGRAM ARGS... runs a program, and requires that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// holding LOCK PROGRAM ARGS... runs a program while this process holds a lock file.
func holding(ts *testscript.TestScript, _ bool, args []string) {
	unlock, err := durable.Lock(context.Background(), args[0])
	ts.Check(err)
	defer unlock()
	ts.Check(ts.Exec(args[1], args[2:]...))
}

func TestMain(m *testing.M) {
	team.SystemRoot = cmp.Or(os.Getenv("TEST_SYSTEM_ROOT"), team.SystemRoot)
	testscript.Main(m, map[string]func(){
		"clawguard":      func() { os.Exit(cli.Main()) },
		"clawguard-hook": func() { os.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"go-agent": func() {
			if err := goAgent(os.Args[1], os.Args[2]); err != nil {
				log.Fatal(err)
			}
		},
	})
}
