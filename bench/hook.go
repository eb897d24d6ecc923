package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/registry"
)

const hookPeer = "cc-safety-net@2.4.5"

// hook times whole processes, from their start to their exit. It needs Node.js and npm.
//
// The skill has five files and 22 entries, and the policy 20 rules or 1,000. A hook that only prints its usage takes 1.5 times an empty program.
func hook(r *report, at site) error {
	dir := filepath.Join(at.root, "hook")
	program, err := at.program()
	ours, empty := program+"-hook", filepath.Join(dir, "empty")
	if err := errors.Join(err, write(empty+".go", "package main\n\nfunc main() {}\n")); err != nil {
		return err
	}
	err = build(dir, []string{"go", "build", "-o", empty, empty + ".go"}, []string{"npm", "install", "--prefix", dir, "--ignore-scripts", hookPeer})
	if err != nil {
		return err
	}

	var failed error
	running := func(argv []string, tool, param, value string) *probe {
		return timed(func() {
			if out, err := runHook(at, argv, tool, param, value); err != nil || len(out) > 0 {
				failed = fmt.Errorf("%s did not pass %s in silence: %w", argv[0], value, errors.Join(err, errors.New(string(out))))
			}
		})
	}
	peer := []string{"node", filepath.Join(dir, "node_modules", "cc-safety-net", "dist", "bin", "cc-safety-net.js"), "hook", "--coding-cli"}
	if out, _ := runHook(at, peer, "Bash", "command", "git reset --hard"); !bytes.Contains(out, []byte(`"deny"`)) {
		return fmt.Errorf("%s did not deny a reset: %s", hookPeer, out)
	}
	names := []string{"An empty Go program", hookPeer + ", a command"}
	probes := []*probe{running([]string{empty}, "Bash", "command", ""), running(peer, "Bash", "command", typicalCommands[2])}
	for i, c := range []struct {
		what, policy string
		installed    int
	}{{"1 installed", projectPolicy, 1}, {"500 installed", projectPolicy, 500}, {"1,000 rules", largePolicy(), 1}} {
		user := at
		user.Home = filepath.Join(dir, fmt.Sprint("user", i))
		user.GuardHome = filepath.Join(user.Home, ".clawguard")
		if err := installSkills(user, c.installed, c.policy); err != nil {
			return err
		}
		argv := []string{ours, "claude-code", "--home", user.GuardHome, "--user-home", user.Home}
		running(argv, "Skill", "skill", "sample").run()
		if out, _ := runHook(at, argv, "Bash", "command", "git push"); !bytes.Contains(out, []byte("IN_BLOCKED_TOOLS")) {
			return fmt.Errorf("the skill is not in force: %s", out)
		}
		names = append(names, "**ClawGuard**, a command, "+c.what, "**ClawGuard**, an edit, "+c.what)
		probes = append(probes, running(argv, "Bash", "command", typicalCommands[2]), running(argv, "Edit", "file_path", filepath.Join(at.Workspace, "src", "main.go")))
	}
	measure(r.rounds, probes...)

	var rows [][]string
	floor, theirs := probes[0].nanos, probes[1].nanos
	for i, p := range probes {
		rows = append(rows, []string{names[i], duration(p.nanos), times(p.nanos / floor), times(theirs / p.nanos)})
	}
	worst, large := max(probes[2].nanos, probes[3].nanos, probes[4].nanos, probes[5].nanos), max(probes[6].nanos, probes[7].nanos)
	r.table([]string{"A whole process", "Time", "Over an empty program", "Lead over the peer"}, rows)
	r.target("An allowed hook call takes at most 2.5× an empty Go program", times(worst/floor), worst <= 2.5*floor)
	r.target("It is at least 20× faster than cc-safety-net's hook", times(theirs/worst), theirs >= 20*worst)
	r.target("It is at least 15× faster with 1,000 rules", times(theirs/large), theirs >= 15*large)
	return failed
}

// runHook gives a program one of Claude Code's messages, and returns all that it prints.
func runHook(at site, argv []string, tool, param, value string) ([]byte, error) {
	message, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": at.Workspace,
		"tool_name": tool, "tool_input": map[string]string{param: value}, "tool_use_id": "call"})
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = at.Workspace, []string{"HOME=" + at.Home, "PATH=" + os.Getenv("PATH")}, bytes.NewReader(message)
	return cmd.CombinedOutput()
}

// installSkills publishes the project's skill, of five files, on the embedded chain
// and installs it. The others have a folder and a record each, and are not published.
func installSkills(at site, count int, policy string) error {
	ctx, root := context.Background(), filepath.Join(at.Home, ".claude", "skills")
	dir := filepath.Join(root, "sample")
	err := errors.Join(write(filepath.Join(dir, "SKILL.md"), projectSkill), write(filepath.Join(config.Home(at.GuardHome).PolicyDir(), "policy.yaml"), policy))
	for _, name := range []string{"LICENSE", "references/guide.md", "scripts/build.py", "scripts/report.py"} {
		err = errors.Join(err, write(filepath.Join(dir, name), "# "+name+"\n"))
	}
	settings, unloaded := config.Load(config.Options{Home: at.GuardHome, Getenv: func(string) string { return "" }})
	if err := errors.Join(err, unloaded); err != nil {
		return err
	}
	client, store := registry.New(settings), snapshot.NewStore(settings)
	defer client.Close()
	published, err := client.Publish(ctx, registry.Publication{Dir: dir})
	if err != nil {
		return err
	}
	install := snapshot.Install{Name: published.Name, Dir: dir, Version: published.Version, Hash: published.ManifestHash}
	_, err = client.Resolve(ctx, snapshot.Ref{Name: install.Name, Hash: install.Hash})
	err = errors.Join(err, store.WriteInstall(install))
	for i := range count - 1 {
		id := fmt.Sprint("other-", i)
		install.Name, install.Dir = id+".example.eth", filepath.Join(root, id)
		err = errors.Join(err, write(filepath.Join(install.Dir, "SKILL.md"), "---\nname: "+id+"\nallowed-tools: Read\n---\n"), store.WriteInstall(install))
	}
	return err
}
