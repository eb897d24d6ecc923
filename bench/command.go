package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// slowRounds is the most times that a whole command is run.
const slowRounds = 3

// cost is the least time that a command took, and the most memory.
type cost struct {
	nanos float64
	kib   int
}

func (c cost) memory() string { return fmt.Sprintf("%d MiB", c.kib>>10) }

// terminal runs commands in a folder, with a home of its own and the built
// clawguard on its path. After a failure it runs no more.
type terminal struct {
	dir, programs string
	err           error
}

func newTerminal(at site) (*terminal, error) {
	program, err := at.program()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(at.root, "")
	return &terminal{dir: dir, programs: filepath.Dir(program)}, err
}

func (t *terminal) home() string { return filepath.Join(t.dir, "home") }

// time runs a shell command, which must pass and print want that many times, and
// adds what it took to c. GNU time gives the memory, since Linux counts a Go
// parent's in its child's.
func (t *terminal) time(c *cost, command, want string, count int) {
	if t.err != nil {
		return
	}
	var out, notes bytes.Buffer
	cmd := exec.Command("time", "--format=\n%M", "sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.dir, &out, &notes
	cmd.Env = []string{"HOME=" + t.dir, "CLAWGUARD_HOME=" + t.home(), "PATH=" + t.programs + string(os.PathListSeparator) + os.Getenv("PATH")}
	start := time.Now()
	err := cmd.Run()
	nanos := float64(time.Since(start))
	if err != nil {
		t.err = fmt.Errorf("%s: %w: %.2000s%.2000s", command, err, &notes, &out)
		return
	}
	if got := strings.Count(out.String(), want); got != count {
		t.err = fmt.Errorf("%s printed %q %d times, not %d: %.2000s", command, want, got, count, &out)
		return
	}
	words := strings.Fields(notes.String())
	kib, err := strconv.Atoi(words[len(words)-1])
	*c, t.err = cost{min(cmp.Or(c.nanos, nanos), nanos), max(c.kib, kib)}, err
}

// run is time for a command that only prepares another.
func (t *terminal) run(command string) { t.time(new(cost), command+" && echo prepared", "prepared", 1) }

// goBenchmarks runs the Go benchmarks that match, and returns their times by
// name. Its arguments end with a package of the main module.
func goBenchmarks(pattern string, args ...string) (map[string]float64, error) {
	cmd := exec.Command("go", append([]string{"test", "-C", "..", "-run", "^$", "-bench", pattern}, args...)...)
	out, err := cmd.CombinedOutput()
	nanos := map[string]float64{}
	for line := range strings.Lines(string(out)) {
		var name string
		var runs, each float64
		if n, _ := fmt.Sscanf(line, "Benchmark%s %g %g ns/op", &name, &runs, &each); n == 3 {
			name, _, _ = strings.Cut(name, "-") // the number of processors follows
			nanos[name] = each
		}
	}
	if err != nil || len(nanos) == 0 {
		return nil, fmt.Errorf("%s gave no figures (%w): %s", cmd, cmp.Or(err, os.ErrNotExist), out)
	}
	return nanos, nil
}
