package main

import (
	"fmt"

	"github.com/clawguard/clawguard/internal/policy"
)

// projectSkill is the manifest of a skill that works on a code base.
const projectSkill = `---
name: sample
description: Builds, tests and reports on a project.
allowed-tools:
  - Bash(git status:*)
  - Bash(git log:*)
  - Bash(git diff:*)
  - Bash(git add:*)
  - Bash(git commit:*)
  - Bash(go test:*)
  - Bash(npm run:*)
  - Bash(python3:*)
  - Bash(grep:*)
  - Bash(cat:*)
  - Bash(cut:*)
  - Bash(sort:*)
  - Bash(head:*)
  - Bash(ls:*)
  - Bash(jq:*)
  - Bash(curl:*)
  - Read
  - Write(./src/**)
  - Write(./out/**)
  - WebFetch(domain:api.example.com)
disallowed-tools:
  - Bash(git push:*)
  - Read(**/*.pem)
---
`

// projectPolicy is an operator's policy of 20 rules.
const projectPolicy = `version: 1
rules:
  - {id: no-web-shell, effect: deny, action: shell.execute, when: {source: web_content}}
  - {id: no-root, effect: deny, action: shell.execute, resource: ["sudo *", "su *"]}
  - {id: no-force, effect: deny, action: shell.execute, resource: "git push --force *"}
  - {id: no-reset, effect: deny, action: shell.execute, resource: "git reset --hard *"}
  - {id: no-publish, effect: deny, action: shell.execute, resource: "npm publish *"}
  - {id: no-keys, effect: deny, action: "fs.*", resource: ["**/*.key", "**/*.p12"]}
  - {id: no-secrets, effect: deny, action: "fs.*", resource: "./secrets/**"}
  - {id: no-vendor, effect: deny, action: fs.write, resource: "./vendor/**"}
  - {id: no-paste, effect: deny, action: net.http, resource: "paste.example.org"}
  - {id: no-wallet, effect: deny, action: "wallet.*"}
  - {id: workflows, effect: ask, action: fs.write, resource: "./.github/**"}
  - {id: installs, effect: ask, action: shell.execute, resource: ["npm install *", "pip install *"]}
  - {id: git, effect: allow, action: shell.execute, resource: "git *"}
  - {id: builds, effect: allow, action: shell.execute, resource: ["go *", "make *", "npm run *"]}
  - {id: python, effect: allow, action: shell.execute, resource: "python3 *"}
  - {id: text, effect: allow, action: shell.execute, resource: ["grep *", "cat *", "cut *", "sort *", "head *", "ls *", "jq *"]}
  - {id: curl, effect: allow, action: shell.execute, resource: "curl *"}
  - {id: reads, effect: allow, action: fs.read, resource: "./**"}
  - {id: writes, effect: allow, action: fs.write, resource: ["./src/**", "./out/**"]}
  - {id: api, effect: allow, action: net.http, resource: "*.example.com"}
`

var typicalCommands = []string{
	"git status",
	"git log --oneline --grep 'a; b' -n 20 2>&1 | head -n 5 && pwd",
	`git add src/main.go README.md && git commit -m "Fix the parser"`,
	"cut -d, -f2 data/sales.csv | sort -u > out/names.txt",
	"CI=1 go test -run TestUsers ./src/... && echo done",
	"python3 scripts/report.py --input data/sales.csv --format json",
	"grep -rn 'func main' src | head -20",
	"curl -s https://api.example.com/v1/items | jq '.items[0].name'",
	"cd src && ls -la",
}

func callOf(tool, param string, value any) *policy.Call {
	return &policy.Call{Tool: tool, Params: map[string]any{param: value}, Source: "trusted_ui"}
}

// judging returns a probe that decides a call. The call must be allowed, so that
// all its actions are judged.
func judging(rules *policy.Rules, call *policy.Call) (*probe, error) {
	if decision := rules.Decide(call); !decision.Allowed() {
		return nil, fmt.Errorf("%.100v: %s", call.Params, decision.Message())
	}
	return timed(func() { rules.Decide(call) }), nil
}
