package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
)

// slowRounds is the number of rounds for things that take milliseconds.
func (r *report) slowRounds() int { return max(r.rounds/20, 1) }

var largeCalls = []struct {
	unit string
	call func(n int) *policy.Call
}{
	{"Commands in a line", func(n int) *policy.Call {
		return callOf("Bash", "command", strings.Join(numbered("git log -n %d", n), " && "))
	}},
	{"Operands of a command", func(n int) *policy.Call {
		return callOf("Bash", "command", "cat "+strings.Join(numbered("src/f%d.go", n), " "))
	}},
	{"Lines of a heredoc", func(n int) *policy.Call {
		return callOf("Bash", "command", "cat > out/notes.md <<END\n"+strings.Join(numbered("Line %d of the notes.\n", n), "")+"END")
	}},
	{"Files in a patch", func(n int) *policy.Call {
		return callOf("apply_patch", "input", "*** Begin Patch\n"+strings.Join(numbered("*** Add File: src/f%d.go\n+package f\n", n), "")+"*** End Patch")
	}},
	{"Paths in a list", func(n int) *policy.Call { return callOf("Read", "paths", numbered("src/f%d.go", n)) }},
}

// growth checks that the time to judge a call is linear in its size.
func growth(r *report, at site) error {
	rules, err := at.rules(projectSkill, projectPolicy)
	if err != nil {
		return err
	}
	sizes := []int{100, 1000, 10_000}
	var rows [][]string
	var worst float64
	for _, large := range largeCalls {
		probes := make([]*probe, len(sizes))
		for i, n := range sizes {
			if probes[i], err = judging(rules, large.call(n)); err != nil {
				return err
			}
		}
		measure(r.slowRounds(), probes...)
		each := func(i int) float64 { return probes[i].nanos / float64(sizes[i]) }
		worst = max(worst, each(2)/each(1))
		rows = append(rows, []string{large.unit, duration(each(0)), duration(each(1)), duration(each(2))})
	}
	r.table([]string{"Time for each of", "100", "1,000", "10,000"}, rows)
	r.target("Time is linear: each of 10,000 takes at most 2× each of 1,000", times(worst), worst <= 2)
	return nil
}

// loading times the way from files to compiled rules, which a program that judges one call pays at each start.
// About half of a large policy's time is the YAML library's.
func loading(r *report, at site) error {
	var rows [][]string
	for _, c := range []struct{ what, skill, policy string }{
		{"The built-in protections alone", "", ""},
		{"With a manifest of 22 entries", projectSkill, ""},
		{"With that and a policy of 20 rules", projectSkill, projectPolicy},
		{"With a policy of 1,000 tools", "", tools(1000).policy()},
		{"With a policy of 1,000 globs", "", globs(1000).policy()},
	} {
		files, err := at.save(c.skill, c.policy)
		load := timed(func() {
			_, failure := at.load(files)
			err = errors.Join(err, failure)
		})
		if measure(r.slowRounds(), load); err != nil {
			return err
		}
		rows = append(rows, []string{c.what, duration(load.nanos)})
	}
	r.table([]string{"Read and compile", "Time"}, rows)
	return nil
}

// manyCalls times whole runs of the program, its start included.
func manyCalls(r *report, at site) error {
	const count = 20_000
	program, err := at.program()
	if err != nil {
		return err
	}
	var commandCalls []*policy.Call
	for _, command := range typicalCommands {
		commandCalls = append(commandCalls, callOf("Bash", "command", command))
	}
	var rows [][]string
	for _, c := range []struct {
		what, skill, policy string
		calls               []*policy.Call
	}{
		{"Tool names", tools(6).manifest(), "", []*policy.Call{{Tool: tools(6).requests[0]}}},
		{"Paths", projectSkill, projectPolicy, []*policy.Call{callOf("Read", "file_path", "src/main.go")}},
		{"The commands above", projectSkill, projectPolicy, commandCalls},
	} {
		var lines strings.Builder
		files, err := at.save(c.skill, c.policy)
		for i := range count {
			call := c.calls[i%len(c.calls)]
			err = errors.Join(err, json.NewEncoder(&lines).Encode(map[string]any{"tool": call.Tool, "params": call.Params, "source": call.Source}))
		}
		check := timed(func() {
			cmd := exec.Command(program, "check", files.skill, "--home", at.GuardHome, "--policy", files.policy, "--json", "--calls", "-")
			cmd.Dir, cmd.Stdin = at.Workspace, strings.NewReader(lines.String())
			err = errors.Join(err, cmd.Run()) // its status is 0 only if every call is allowed
		})
		if measure(max(r.slowRounds()/4, 1), check); err != nil {
			return fmt.Errorf("%s: %w", c.what, err)
		}
		rows = append(rows, []string{c.what, fmt.Sprintf("%.0f,000", count/check.nanos*1e6)})
	}
	r.table([]string{"`clawguard check --json --calls`, 20,000 lines", "Calls a second"}, rows)
	return nil
}
