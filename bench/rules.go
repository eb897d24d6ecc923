package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/clawguard/clawguard/middleware"
)

// largePolicy is projectPolicy after rules of every kind, 1,000 in all. Some are
// about the programs and folders that the timed calls use.
func largePolicy() string {
	const rules = `  - {id: tool-%[1]d, effect: allow, action: shell.execute, resource: ["tool%[1]d build *", "npm run task%[1]d"]}
  - {id: git-%[1]d, effect: deny, action: shell.execute, resource: "git push origin release-%[1]d *"}
  - {id: files-%[1]d, effect: deny, action: "fs.*", resource: ["./src/service%[1]d/secrets/**", "**/*.vault%[1]d"]}
  - {id: host-%[1]d, effect: allow, action: net.http, resource: "https://*.team%[1]d.example.org/v2/*"}
  - {id: buy-%[1]d, effect: ask, action: "shop%[1]d.*", when: {price_over: %[1]d}}
`
	return strings.Replace(projectPolicy, "rules:\n", "rules:\n"+strings.Join(numbered(rules, 196), ""), 1)
}

// manyRules times the Go API and the command line under a small policy and a large one.
func manyRules(r *report, at site) (err error) {
	program, err := at.program()
	if err != nil {
		return err
	}
	ctx := context.Background()
	note := func(failure error) {
		if err == nil {
			err = failure
		}
	}
	rows := [][]string{{"`middleware.New` and `Close`"}, {"A command through `guard.Wrap`"}, {"An edit through `guard.Wrap`"},
		{"`clawguard check`, a command"}, {"`clawguard policy lint`"}, {"`clawguard version` (the floor of those two)"}}
	for _, policy := range []string{projectPolicy, largePolicy()} {
		files, unsaved := at.save(projectSkill, policy)
		config := middleware.Config{Skill: files.skill, Policy: files.policy, Home: at.GuardHome, Workspace: at.Workspace}
		guard, unstarted := middleware.New(ctx, config)
		if err := errors.Join(unsaved, unstarted); err != nil {
			return err
		}
		dispatch := guard.Wrap(idle)
		calling := func(tool, param, value string) *probe {
			call := *callOf(tool, param, value)
			return timed(func() { _, denial := dispatch(ctx, call); note(denial) })
		}
		running := func(args ...string) *probe {
			return timed(func() {
				cmd := exec.Command(program, append(args, "--home", at.GuardHome)...)
				cmd.Dir = at.Workspace
				if out, failure := cmd.CombinedOutput(); failure != nil {
					note(fmt.Errorf("%s: %w: %.500s", cmd, failure, out))
				}
			})
		}
		probes := []*probe{
			timed(func() {
				another, failure := middleware.New(ctx, config)
				if note(failure); failure == nil {
					note(another.Close())
				}
			}),
			calling("Bash", "command", typicalCommands[2]), calling("Edit", "file_path", "src/main.go"),
			running("check", files.skill, "--policy", files.policy, "--tool", "Bash", "--source", "trusted_ui", "--params", fmt.Sprintf(`{"command": %q}`, typicalCommands[2])),
			running("policy", "lint", files.policy), running("version"),
		}
		measure(r.slowRounds(), probes...)
		for i, p := range probes {
			rows[i] = append(rows[i], duration(p.nanos))
		}
		note(guard.Close())
	}
	r.table([]string{"", "20 rules", "1,000 rules"}, rows)
	return err
}
