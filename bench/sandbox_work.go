package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// workRounds is the most that are timed, as each takes seconds.
const workRounds = 5

// realProject is a folder of this repository, and what a developer runs in it.
type realProject struct {
	name, folder string
	// prepare runs once and unconfined, and may use the network.
	prepare string
	// steps are those of workSteps. Each must succeed.
	steps [4]string
}

var workSteps = [4]string{"Install", "Build", "Test", "Commit"}

const commitStep = `date +%N >>NOTES.md && git add -A && git commit -qm work && git status --short`

var realProjects = []realProject{
	{"npm", "clients/js", "npm ci --ignore-scripts --cache .cache", [4]string{
		"npm ci --ignore-scripts --offline --cache .cache", "npm run build", "CLAWGUARD_BIN=$(command -v clawguard) node --test test/guard.test.mjs", commitStep}},
	{"Python", "clients/python", "true", [4]string{
		"rm -rf .venv && python -m venv --system-site-packages .venv", ".venv/bin/pip wheel -q --no-index --no-build-isolation --wheel-dir dist .",
		".venv/bin/python -m pytest -q tests/test_guard.py tests/test_wrap.py", commitStep}},
	{"Go", ".", "go list -deps -test ./internal/policy/... ./cmd/clawguard-hook", [4]string{
		"go list -deps ./cmd/clawguard-hook", `echo "// $(date +%N)" >>internal/policy/mode.go && go build -o dist/ ./cmd/clawguard-hook`,
		"go test -count=1 ./internal/policy/command ./internal/policy/hosts ./internal/policy/patch", commitStep}},
}

// sandboxWork times a developer's round in each project, unconfined and confined.
//
// Each project is a part of this repository, and runs as an ordinary user. A confined step includes the start of `run`.
// Most of the cost of opening a file is the kernel's waking of one process for the other, which is slow in a virtual machine.
func sandboxWork(r *report, at site) error {
	if os.Geteuid() == 0 {
		return errors.New("run this section as an ordinary user")
	}
	cli, err := at.program()
	if err != nil {
		return err
	}
	python, err := exec.Command("../scripts/install-python").Output()
	if err != nil {
		return fmt.Errorf("scripts/install-python: %w", err)
	}
	files, err := at.save("---\nname: sample\ndescription: Builds a project.\nallowed-tools: Bash, Read, Write\n---\n", "")
	if err != nil {
		return err
	}
	source, err := filepath.Abs("..")
	if err != nil {
		return err
	}
	env := append(os.Environ(), "PATH="+filepath.Dir(cli)+":"+strings.TrimSpace(string(python))+":"+os.Getenv("PATH"), "CLAWGUARD_HOME="+at.GuardHome, "CGO_ENABLED=0",
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.test", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.test")
	// A script is run from a file, as a skill's is.
	run := func(dir, script string, launcher ...string) (time.Duration, error) {
		name := filepath.Join(files.skill, "step.sh")
		if err := write(name, script); err != nil {
			return 0, err
		}
		argv := append(launcher, "bash", "-e", name)
		cmd, start := exec.Command(argv[0], argv[1:]...), time.Now()
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%s, in %s: %w: %s", script, dir, err, out)
		}
		return time.Since(start), nil
	}

	var rows [][]string
	var worst float64
	for _, p := range realProjects {
		if _, err := run(at.root, fmt.Sprintf(`mkdir %[1]s; git -C %[2]q archive HEAD:%[3]s | tar -xC %[1]s; cd %[1]s
			printf '%%s\n' .cache .venv dist node_modules __pycache__ >>.gitignore; git init -q; git add -A; git commit -qm first; git worktree add -q ../%[1]s-worktree`,
			p.name, source, strings.TrimPrefix(p.folder, "."))); err != nil {
			return err
		}
		for _, checkout := range []string{"", "-worktree"} {
			dir := filepath.Join(at.root, p.name+checkout)
			if _, err := run(dir, p.prepare); err != nil {
				return err
			}
			bare, confined, err := leastOfSteps(min(r.rounds, workRounds), p.steps, func(step string, confine bool) (time.Duration, error) {
				if confine {
					return run(dir, step, cli, "run", files.skill, "--")
				}
				return run(dir, step)
			})
			if err != nil {
				return err
			}
			row := []string{p.name + strings.Replace(checkout, "-", ", in a ", 1)}
			var allBare, allConfined float64
			for i := range p.steps {
				row = append(row, fmt.Sprintf("%s (%s)", duration(confined[i]), times(confined[i]/bare[i])))
				allBare, allConfined = allBare+bare[i], allConfined+confined[i]
			}
			rows = append(rows, append(row, fmt.Sprintf("%s (%s)", duration(allConfined), times(allConfined/allBare))))
			worst = max(worst, allConfined/allBare)
		}
	}
	r.table(append(append([]string{"Confined, and over unconfined"}, workSteps[:]...), "All"), rows)
	r.target("A project builds, tests and commits in at most 1.15 times as long as unconfined", times(worst), worst <= 1.15)
	return nil
}

// leastOfSteps returns each step's least time in nanoseconds. One more round comes first, and fills the caches.
func leastOfSteps(rounds int, steps [4]string, run func(step string, confine bool) (time.Duration, error)) (bare, confined [4]float64, err error) {
	for i := range steps {
		bare[i], confined[i] = math.Inf(1), math.Inf(1)
	}
	for range rounds + 1 {
		for _, least := range []*[4]float64{&bare, &confined} {
			for i, step := range steps {
				took, err := run(step, least == &confined)
				if err != nil {
					return bare, confined, err
				}
				least[i] = min(least[i], float64(took))
			}
		}
	}
	return bare, confined, nil
}
