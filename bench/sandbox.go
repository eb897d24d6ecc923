package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	sandboxPeer = "@anthropic-ai/sandbox-runtime@0.0.83"
	// sandboxRounds is the most that are timed, as a run of the peer is slow.
	sandboxRounds = 40
)

// sandbox times whole processes that run `cat README.md`. It needs Linux, npm,
// Node.js 24 or micromamba, curl, python3, and the peer's bubblewrap, socat and ripgrep.
func sandbox(r *report, at site) error {
	dir := filepath.Join(at.root, "sandbox")
	settings := filepath.Join(dir, "settings.json")
	at.Home = filepath.Join(dir, "user")
	at.GuardHome = filepath.Join(at.Home, ".clawguard")
	cli, err := at.program()
	err = errors.Join(err, installSkills(at, 1, projectPolicy),
		writePeerSettings(settings, at.Home), write(filepath.Join(at.Home, "letter.txt"), "private\n"))
	if err != nil {
		return err
	}
	peer, err := installSandboxPeer(at, settings)
	if err != nil {
		return err
	}
	ours := []string{cli, "run", "sample", "--"}

	var failed error
	running := func(at site, argv ...string) *probe {
		return timed(func() { failed = errors.Join(failed, runIn(at, argv...)) })
	}
	names := []string{"`cat README.md`, bare", "`clawguard --help`"}
	probes := []*probe{running(at, "cat", "README.md"), running(at, cli, "--help")}
	for _, files := range []int{10, 150_000} {
		at.Workspace = filepath.Join(dir, fmt.Sprint("project", files))
		if err := fillWorkspace(at.Workspace, files); err != nil {
			return err
		}
		for _, launcher := range [][]string{ours, peer} {
			if err := checkConfinement(at, launcher); err != nil {
				return err
			}
			probes = append(probes, running(at, append(slices.Clip(launcher), "cat", "README.md")...))
		}
		names = append(names, fmt.Sprintf("**ClawGuard**, %d files", files), fmt.Sprintf("%s, %d files", sandboxPeer, files))
	}

	at.Workspace = filepath.Join(dir, "project10")
	for i, other := range []struct {
		name, policy string
		megabytes    int
	}{{"1,000 rules", largePolicy(), 0}, {"a skill of 75 MB", projectPolicy, 75}} {
		at.Home = filepath.Join(dir, fmt.Sprint("user", i))
		at.GuardHome = filepath.Join(at.Home, ".clawguard")
		for n := range other.megabytes {
			err = errors.Join(err, write(filepath.Join(at.Home, ".claude", "skills", "sample", "assets", fmt.Sprint(n)), strings.Repeat("0123456789", 100_000)))
		}
		if err := errors.Join(err, installSkills(at, 1, other.policy)); err != nil {
			return err
		}
		names, probes = append(names, "**ClawGuard**, 10 files, "+other.name), append(probes, running(at, append(ours, "cat", "README.md")...))
	}
	measure(min(r.rounds, sandboxRounds), probes...)

	var rows [][]string
	for i, p := range probes {
		rows = append(rows, []string{names[i], duration(p.nanos)})
	}
	r.table([]string{"A whole process", "Time"}, rows)
	for i, size := range []string{"10", "150,000"} {
		lead := probes[3+2*i].nanos / probes[2+2*i].nanos
		r.target("`run` starts at least 20 times faster than sandbox-runtime, with "+size+" files", times(lead), lead >= 20)
	}
	return failed
}

// installSandboxPeer returns the words that run a command in the peer, under a file of settings.
func installSandboxPeer(at site, settings string) ([]string, error) {
	dir := filepath.Join(at.root, "sandbox-runtime")
	if err := build(dir, []string{"npm", "install", "--prefix", dir, "--ignore-scripts", sandboxPeer}); err != nil {
		return nil, err
	}
	node, err := exec.Command("../scripts/install-node").Output() // the peer asks for 22 or later
	if err != nil {
		return nil, fmt.Errorf("scripts/install-node: %w", err)
	}
	program := filepath.Join(dir, "node_modules", "@anthropic-ai", "sandbox-runtime", "dist", "cli.js")
	return []string{filepath.Join(strings.TrimSpace(string(node)), "node"), program, "--settings", settings, "--"}, nil
}

// writePeerSettings says what the project's skill and policy do, as nearly as the peer can.
func writePeerSettings(path, home string) error {
	text, err := json.Marshal(map[string]map[string][]string{
		"network": {"allowedDomains": {"api.example.com"}, "deniedDomains": {"paste.example.org"}},
		"filesystem": {
			"denyRead":   {home, "secrets", "**/.env", "**/*.pem", "**/*.key", "**/*.p12"},
			"allowRead":  {filepath.Join(home, ".claude", "skills", "sample")},
			"allowWrite": {"src", "out"},
			"denyWrite":  {"vendor", ".github"},
		},
	})
	if err != nil {
		return err
	}
	return write(path, string(text))
}

// fillWorkspace writes a project with ten files in each folder of src, and a key in the last.
func fillWorkspace(dir string, files int) error {
	var folder string
	for i := range files {
		folder = filepath.Join(dir, "src", fmt.Sprint("package", i/500), fmt.Sprint("part", i/10%50))
		if err := write(filepath.Join(folder, fmt.Sprintf("file%d.go", i%10)), ""); err != nil {
			return err
		}
	}
	return errors.Join(write(filepath.Join(folder, "server.key"), "private\n"), write(filepath.Join(dir, ".env"), "private\n"),
		write(filepath.Join(dir, "README.md"), "public\n"), write(filepath.Join(dir, "out", "last.txt"), ""))
}

// checkConfinement holds a launcher to what both sandboxes promise. Each forbidden
// script is first run bare, where it must succeed.
func checkConfinement(at site, launcher []string) error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "private") }))
	defer server.Close()
	confined := func(script string) error { // in a file, so that only the sandbox can stop it
		program := fmt.Sprintf("import subprocess\nsubprocess.run(%q, shell=True, check=True)\n", script)
		return errors.Join(write(filepath.Join(at.Workspace, "check.py"), program), runIn(at, append(slices.Clip(launcher), "python3", "check.py")...))
	}
	if err := confined("grep public README.md && echo done >out/last.txt"); err != nil {
		return err
	}
	for _, script := range []string{
		"grep private ~/letter.txt", "grep private .env", "grep -r --include=server.key private src", "echo public >>README.md",
		"curl -s " + server.URL + " | grep -x private",
	} {
		if err := runIn(at, "sh", "-c", script); err != nil {
			return err
		}
		if confined(script) == nil {
			return fmt.Errorf("%s did not stop %s", strings.Join(launcher, " "), script)
		}
	}
	return nil
}

func runIn(at site, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = at.Workspace, []string{"HOME=" + at.Home, "PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return nil
}
