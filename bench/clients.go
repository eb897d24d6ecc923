package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// clients times a wrapped call that does nothing, beside a bare request with the same
// body in the same language. Each client's own script does the timing: it is given the
// skill, the tool and the seconds for each figure, and prints the mean nanoseconds a call.
func clients(r *report, at site) (err error) {
	if err := build(at.root, []string{"../scripts/build-js"}); err != nil {
		return err
	}
	s, err := at.serve("clients", nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	var rows [][]string
	var worst float64
	for _, client := range [][]string{{"JavaScript", "node", "../clients/js/bench.mjs"}, {"Python", "python3", "../clients/python/bench.py"}} {
		for _, way := range [][]string{{"socket", "CLAWGUARD_SOCKET=" + s.Socket}, {"TCP", "CLAWGUARD_URL=" + s.URL}} {
			for _, w := range []workload{tools(6), tools(1000)} {
				files, err := at.save(w.manifest(), "")
				if err != nil {
					return err
				}
				cmd := exec.Command(client[1], client[2], files.skill, w.requests[0], fmt.Sprint(float64(r.rounds)/200))
				cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PYTHONPATH=" + filepath.FromSlash("../clients/python/src"), "CLAWGUARD_TOKEN=" + benchToken, way[1]}
				cmd.Stderr = os.Stderr
				out, err := cmd.Output()
				var figures []struct{ Bare, Guarded float64 }
				if err := errors.Join(err, json.Unmarshal(out, &figures)); err != nil {
					return fmt.Errorf("%s: %w", cmd, err)
				}
				row := []string{strings.Join([]string{client[0], way[0], w.name}, ", ")}
				for _, f := range figures {
					row, worst = append(row, fmt.Sprintf("%s (%s)", duration(f.Guarded), times(f.Guarded/f.Bare))), max(worst, f.Guarded/f.Bare)
				}
				rows = append(rows, row)
			}
		}
	}
	r.table([]string{"A call, and over a bare request", "Small", "Small, 32 at once", "1 MB", "1 MB, 32 at once"}, rows)
	r.target("A call through a client takes at most twice a bare request", times(worst), worst <= 2)
	return nil
}
