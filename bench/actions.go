package main

import (
	"fmt"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// lookingUp returns a probe that resolves each path of a call, and each folder
// that it enters, in the least look-ups: the workspace's own path is walked once.
func lookingUp(rules *policy.Rules, call *policy.Call, workspace string) *probe {
	type lookup struct{ dir, name string }
	var lookups []lookup
	add := func(dir, name string) {
		if len(lookups) == 0 && !path.IsAbs(name) {
			dir, name = "/", path.Join(dir, name)
		}
		lookups = append(lookups, lookup{dir, name})
	}
	dir := workspace
	_, steps := rules.Explain(call)
	for _, step := range steps {
		if step.Dir != dir && step.Dir != "" {
			dir = step.Dir
			add("/", dir)
		}
		if step.Path != "" {
			add(dir, step.Action.Target)
		}
	}
	return timed(func() {
		for _, l := range lookups {
			_, _ = paths.Resolve(l.dir, l.name, false) // the decision has shown that it resolves
		}
	})
}

// commands times shell commands under the project's manifest and policy. "Parsed" is mvdan.cc/sh with a reused parser, and
// "Look-ups" resolves the command's paths and nothing else. Reading a command costs over twice its parsing, as the
// reader follows folders and variables. A recursive search also lists its folder, to find protected files.
func commands(r *report, at site) error {
	rules, err := at.rules(projectSkill, projectPolicy)
	if err != nil {
		return err
	}
	var rows [][]string
	var worst, judged, parsed float64
	parser, text := syntax.NewParser(), new(strings.Reader)
	for _, command := range typicalCommands {
		call := callOf("Bash", "command", command)
		whole, err := judging(rules, call)
		if err != nil {
			return err
		}
		lookups, parse := lookingUp(rules, call, at.Workspace), timed(func() {
			text.Reset(command)
			_, _ = parser.Parse(text, "") // the decision has shown that it parses
		})
		measure(r.rounds, whole, parse, lookups)
		ratio := (whole.nanos - lookups.nanos) / parse.nanos
		worst, judged, parsed = max(worst, ratio), judged+whole.nanos-lookups.nanos, parsed+parse.nanos
		rows = append(rows, []string{"`" + command + "`", duration(whole.nanos), duration(lookups.nanos), duration(parse.nanos), times(ratio)})
	}
	rows = append(rows, []string{"All together", "", "", "", times(judged / parsed)})
	r.table([]string{"Command", "Judged", "Look-ups", "Parsed", "Judged less look-ups, over parsed"}, rows)
	r.target("A command is judged within 4× its parsing, plus its look-ups", times(worst), worst <= 4)
	return nil
}

// filePaths times file tools beside ClawGuard's own resolver, which on Linux takes at most three system calls for a path with no link.
func filePaths(r *report, at site) error {
	rules, err := at.rules(projectSkill, projectPolicy)
	if err != nil {
		return err
	}
	var rows [][]string
	var worst float64
	for _, c := range []struct{ tool, path, what string }{
		{"Read", "README.md", "a file at the top"},
		{"Read", "src/server/http/routes/v2/users.go", "a file six deep"},
		{"Read", at.Workspace + "/docs/guide.md", "an absolute path"},
		{"Read", "manual/guide.md", "through a link"},
		{"Edit", "./src/main.go", "a path with `./`"},
		{"Write", "out/reports/today.md", "a new file"},
	} {
		call := callOf(c.tool, "file_path", c.path)
		whole, err := judging(rules, call)
		if err != nil {
			return err
		}
		lookup := lookingUp(rules, call, at.Workspace)
		measure(r.rounds, whole, lookup)
		ratio := whole.nanos / lookup.nanos
		worst = max(worst, ratio)
		rows = append(rows, []string{fmt.Sprintf("`%s`, %s", c.tool, c.what), duration(whole.nanos), duration(lookup.nanos), times(ratio)})
	}
	r.table([]string{"Path", "Judged", "Resolved", "Ratio"}, rows)
	r.target("A path is judged within 2× its resolving", times(worst), worst <= 2)
	return nil
}
