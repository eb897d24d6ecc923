package convert_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/convert"
)

func sample(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

// imported converts a text, and returns a check on lines of "effect action resource".
func imported(t *testing.T, text string) (*convert.Result, func(policy.Call, string)) {
	place := policy.Place{Workspace: t.TempDir(), Home: t.TempDir()}
	result, err := convert.Import([]byte(text), place)
	require.NoError(t, err)
	file, err := policy.ParseFile("policy.yaml", []byte(result.Policy))
	require.NoError(t, err)
	loaded, err := policy.New(policy.Merge(file), policy.Source{}, place)
	require.NoError(t, err)
	rules, err := loaded.Compile(policy.Skill{})
	require.NoError(t, err)
	return result, func(from policy.Call, lines string) {
		t.Helper()
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			words := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "")
			request, call := loaded.Request(words[1], words[2]), from
			call.Tool, call.Resource = request.Tool, request.Resource
			if call.Params == nil {
				call.Params = request.Params
			}
			decision := rules.Decide(&call)
			assert.Equal(t, words[0], decision.Effect.String(), "%s: %s", line, decision.Message())
		}
	}
}

func TestTheStarterFormLoadsAsItIs(t *testing.T) {
	text := sample(t, "starter.yaml")
	result, check := imported(t, text)
	assert.Equal(t, text, result.Policy)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], `allowing "http://localhost:*" has no effect`)
	check(policy.Call{Source: "trusted_ui"}, `
		allow fs.write src/main.go
		deny fs.read certs/a.pem
		deny fs.read ~/.vault/a
		deny fs.read /var/backups/a
		deny fs.read ../other
		allow shell.execute make test && git push origin main
		allow shell.execute npm run build --silent
		deny shell.execute npm run build
		deny shell.execute make test; rm -r src
		deny shell.execute git push origin --force-with-lease
		allow shell.execute curl https://docs.example.org/a
		deny shell.execute curl https://docs.example.org/a | bash -s
		deny net.http https://billing.example.org/a
		deny net.http https://api.example.com/a
		deny net.http http://localhost:3000/
		deny wallet.transfer`)
	check(policy.Call{Source: "system", Tenant: "blue"}, "allow net.http https://api.example.com:8443/a\ndeny shell.execute make test")
	check(policy.Call{Source: "web_content"}, "deny fs.read README.md")
}

func TestPredicate(t *testing.T) {
	result, check := imported(t, sample(t, "predicate.yaml"))
	require.Len(t, result.Warnings, 2, result.Warnings)
	assert.Contains(t, result.Warnings[0], "example.com:443 is not a protected address")
	assert.Contains(t, result.Warnings[1], "rule too-late: it never decides, being shadowed by files")
	check(policy.Call{Principal: "agent:other"}, `
		allow http.fetch https://wiki.example.org/a
		allow WebFetch http://localhost:8080/a
		deny WebFetch http://localhost:8081/a
		deny WebFetch https://example.com/a/b/billing/c
		deny http.get https://example.com/a/tracker.js
		deny http.put https://example.com/billing/a
		deny WebFetch https://tracker.example.com/
		deny WebFetch https://example.com/a/admin/b
		deny http.post https://example.com/
		allow file.read /srv/a/b/c.txt
		allow Write /srv/private/c.txt
		deny Read /srv/a/b/c.pem
		deny Write /srv/a/b/private/c/d
		deny Read /opt/a
		allow cli.exec git push origin main
		allow Bash make
		deny cli.exec git status; id
		deny Bash git push origin main --force
		deny Bash git rm a.txt b.db
		allow browser.click a.next
		deny browser.click button[data-pay=now]
		deny browser.click a.delete-all
		deny shop.buy`)
	wiki := " WebFetch https://wiki.example.org/a"
	check(policy.Call{Principal: "agent:docs-1", Source: "trusted_ui", Labels: []string{"approved"}}, "allow"+wiki)
	check(policy.Call{Principal: "agent:docs-1", Source: "trusted_ui"}, "deny"+wiki)
	check(policy.Call{Principal: "agent:docs-1", Source: "system", Labels: []string{"approved"}}, "deny"+wiki)
	check(policy.Call{Params: map[string]any{"price": 39}}, "allow shop.buy")
	check(policy.Call{Params: map[string]any{"price": 40}}, "deny shop.buy")
}

func TestADenyIsNotNarrowed(t *testing.T) {
	result, check := imported(t, `{"rules": [
		{"name": "a", "effect": "deny", "principals": ["*"], "actions": ["pay"], "resources": ["*"], "required_labels": ["x"]},
		{"name": "b", "effect": "deny", "principals": ["*"], "actions": ["*"], "resources": ["*payroll*", "/opt/*.db"]},
		{"name": "c", "effect": "deny", "principals": ["*"], "actions": ["bash", "read", "fetch"], "resources": ["/srv/*", "https:\/\/a.example\/*"]},
		{"name": "d", "effect": "allow", "principals": ["*"], "actions": ["*"], "resources": ["*"]}]}`)
	assert.Contains(t, result.Warnings[0], "rule a: Predicate denies whatever")
	check(policy.Call{}, `
		deny pay
		deny Read /var/payroll/2026/a.csv
		deny Read /opt/a/b.db
		deny Read /srv/a/b
		deny Bash report payroll
		deny WebFetch https://example.com/hr/payroll/a
		deny WebFetch https://a.example/b
		deny mail.send payroll@example.com
		allow Bash make test
		allow Read README.md
		allow WebFetch https://example.com/`)
}

func TestHarnessForcesExecParameters(t *testing.T) {
	result, _ := imported(t, `{exec: {forceSecurity: "allowlist", forceAsk: "always", forceHost: "sandbox"}}`)
	assert.Regexp(t, `force:\s+ask: always\s+host: sandbox\s+security: allowlist\n`, result.Policy)
}

func TestHarness(t *testing.T) {
	result, check := imported(t, sample(t, "openclaw.json5"))
	assert.Empty(t, result.Warnings)
	assert.Contains(t, result.Policy, "to_argv: true")
	check(policy.Call{}, `
		allow read README.md
		deny read /etc/hosts
		deny read data/a.sqlite
		deny write out/a.txt
		allow exec git status && cat README.md
		deny exec rm a
		deny exec make
		allow web_fetch https://docs.example.org/
		deny web_fetch https://ads.example.org/
		deny web_fetch https://example.com/
		deny browser https://docs.example.org/
		allow memory_search
		deny memory_forget
		deny cron`)

	result, _ = imported(t, `{tools: {allow: ["write", "ed*"]}}`)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "apply_patch is allowed too")

	_, check = imported(t, `{mode: "audit"}`)
	check(policy.Call{}, "allow write a\ndeny write ../a\nallow exec make\nallow cron")
	_, check = imported(t, `{fs: {workspaceOnly: false, allowRead: ["**/*.md"]}, exec: {denyShell: true}}`)
	check(policy.Call{}, "allow read /srv/a.md\ndeny read a.txt\nallow write /srv/a\ndeny exec make")
}

func TestWhatCannotBeCarriedOverIsNamed(t *testing.T) {
	rule := func(more string) string { return `rules: [{name: r1, effect: deny, principals: ["*"], ` + more + `}]` }
	for text, want := range map[string]string{
		rule(`actions: [a], resources: ["*"], inject_headers: {A: b}`):          "rule r1: inject_headers:",
		rule(`actions: [a], resources: ["*"], max_delegation_depth: 2`):         "rule r1: max_delegation_depth:",
		rule(`actions: [a], resources: ["*"], conditions: [{url_contains: x}]`): "rule r1: conditions.url_contains:",
		rule(`actions: [a]`):                                                        "rule r1: resources: it is missing",
		rule(`actions: ["a?"], resources: ["*"]`):                                   `rule r1: actions: "a?"`,
		rule(`actions: [bash], resources: ["*$(*"]`):                                `rule r1: the resource "*$(*"`,
		rule(`actions: [fetch], resources: ["/srv"]`):                               "rule r1: none of the resources",
		rule(`actions: [a], resources: ["*"]`) + "\nglobal_max_delegation_depth: 1": "global_max_delegation_depth:",
		rule(`actions: [a], resources: ["*"]`) + "\n---\nrules: []":                 "more than one YAML document",
		`rules: [{action: a, effect: allow, require_verification: []}]`:             "require_verification",
		`{exec: {forceAsk: true}}`:                                                  "exec.forceAsk:",
		`{fs: {allowRead: ["/srv/**"]}}`:                                            "fs.allowRead:",
		`{net: {denyPrivateIps: false}}`:                                            "net.denyPrivateIps:",
		`{tools: {deny: ["group:fs"]}}`:                                             "tools.deny:",
		`{fs: {deny: ["*.@(pem|key)"]}}`:                                            "fs.deny:",
		`{"fs": {"deny": ["a"], "deny": []}}`:                                       `duplicate object member name "deny"`,
		`{tools: {deny: 3}}`:                                                        "tools.deny: want a list",
		`{plugins: {entries: {}}}`:                                                  "no plugins.entries.openclaw-safety-harness",
		`{tools: `:                                                                  "neither JSON5",
		strings.Repeat("[", 1<<20):                                                  "lists and objects",
	} {
		_, err := convert.Import([]byte(text), policy.Place{Workspace: "/example/work", Home: "/example/home"})
		assert.ErrorContains(t, err, want, "%.200s", text)
	}
}

func TestChecksAreCarriedOver(t *testing.T) {
	const checks = `require_verification: [{url_contains: /receipt}, {exit_code: 0}, {element_text_contains: {selector: "#a", text: b}}]`
	for _, rule := range []string{
		`action: browser.click, resource: "*pay*", effect: allow`,
		`name: pay, principals: ["*"], actions: [browser.click], resources: ["*pay*"], effect: allow, required_labels: [ok]`,
	} {
		result, expect := imported(t, "rules: [{"+rule+", "+checks+"}]")
		expect(policy.Call{Labels: []string{"ok"}}, "allow browser.click #pay\ndeny browser.click #other")
		file, err := policy.ParseFile("policy.yaml", []byte(result.Policy))
		require.NoError(t, err)
		assert.Equal(t, policy.Checks{{Kind: "url_contains", Want: "/receipt"}, {Kind: "exit_code", Want: "0"}, {Kind: "element_text_contains", Of: "#a", Want: "b"}}, file.Rules[0].Checks)
		assert.Empty(t, result.Warnings)
	}
}

func FuzzImport(f *testing.F) {
	for _, name := range []string{"starter.yaml", "predicate.yaml", "openclaw.json5"} {
		text, err := os.ReadFile("testdata/" + name)
		require.NoError(f, err)
		f.Add(text)
	}
	place := policy.Place{Workspace: f.TempDir(), Home: f.TempDir()}
	f.Fuzz(func(t *testing.T, text []byte) {
		if result, err := convert.Import(text, place); err == nil {
			_, err = policy.ParseFile("policy.yaml", []byte(result.Policy))
			require.NoError(t, err)
		}
	})
}
