package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// maxHostCalls stays under the number of calls at which some hosts end a turn.
const maxHostCalls = 90

// realHosts measures what the guard adds to a call in each real host. tools/hosts/bench.mjs
// does the timing, and prints the milliseconds of each call.
//
// A call's time runs from the scripted model's answer to the host's next request. Three copies of the host take turns, and
// what is added is the median difference within a round. With DRIVERS=codex in the environment, only that host is measured.
func realHosts(r *report, at site) error {
	program, err := at.program()
	if err != nil {
		return err
	}
	idleHook := filepath.Join(at.root, "idlehook")
	if err := build(at.root, []string{"go", "build", "-o", idleHook, "./idlehook"}); err != nil {
		return err
	}
	cmd := exec.Command("../scripts/with-hosts", "node", "tools/hosts/bench.mjs", idleHook, fmt.Sprint(min(max(r.rounds*3/10, 1), maxHostCalls)))
	cmd.Env, cmd.Stderr = append(os.Environ(), "CLAWGUARD_BIN="+filepath.Dir(program)), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	var rows [][]string
	var worst float64
	for line := range bytes.Lines(out) {
		var calls struct {
			Host              string
			Bare, Idle, Guard []float64
		}
		if err := json.Unmarshal(line, &calls); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
		added := medianDifference(calls.Guard, calls.Bare)
		worst = max(worst, added)
		rows = append(rows, []string{calls.Host, millis(median(calls.Bare)), millis(medianDifference(calls.Idle, calls.Bare)), millis(added), millis(medianDifference(calls.Guard, calls.Idle))})
	}
	r.table([]string{"Host", "A call, with no hook", "A hook that does nothing adds", "**ClawGuard** adds", "ClawGuard, over that hook"}, rows)
	r.target("The guard adds at most 10 ms to a call in each host", millis(worst), worst <= 10)
	return nil
}

// medianDifference returns the median of how much longer each call took than the other of its round.
func medianDifference(calls, others []float64) float64 {
	differences := make([]float64, len(calls))
	for i := range calls {
		differences[i] = calls[i] - others[i]
	}
	return median(differences)
}

func millis(value float64) string { return fmt.Sprintf("%.1f ms", value) }
