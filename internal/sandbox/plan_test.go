//go:build linux

package sandbox

import (
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/sandbox/stage"
	"github.com/clawguard/clawguard/internal/sandbox/supervisor"
	"github.com/clawguard/clawguard/internal/scratch"
	"github.com/clawguard/clawguard/manifest"
)

func compiled(t *testing.T, root string, file *policy.File, declarations ...manifest.Declaration) (rules []*policy.Rules) {
	t.Helper()
	p, err := policy.New(file, policy.Source{}, policy.Place{Workspace: root + "/work", Home: root + "/home"})
	require.NoError(t, err)
	for _, d := range declarations {
		r, err := p.Compile(policy.Skill{ID: "s", Declaration: &d})
		require.NoError(t, err)
		rules = append(rules, r)
	}
	return rules
}

// planned returns the judge of a command in root's folder "work".
func planned(t *testing.T, root string, rules []*policy.Rules) *judge {
	t.Helper()
	plan, err := NewPlan(Command{Rules: rules, Argv: []string{"/bin/sh"}, Dir: root + "/work", Home: config.Home(root + "/guard")})
	require.NoError(t, err)
	for _, dir := range scratch.Shared { // root is in one of them, which would show it all
		delete(plan.mounts, dir)
	}
	return newJudge(plan)
}

// opens returns what a command could do with one of the host's files.
func (j *judge) opens(name string) (read, write bool) {
	allows := func(op supervisor.Op, needs stage.Kind) bool {
		request := &supervisor.Request{Op: op, File: supervisor.File{Path: name, Exists: true}, IsBy: func(...string) bool { return false }}
		return j.access.plan.mounted(name) >= needs && j.Allow(request) == nil
	}
	return allows(supervisor.Read, stage.ReadOnly), allows(supervisor.Write, stage.Writable)
}

func pickFrom(random *rand.Rand, list ...string) string { return list[random.IntN(len(list))] }

func TestTheSandboxAgreesWithThePolicy(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	var files []string
	for _, dir := range []string{"work", "work/a", "work/a/b", "work/c", "work/d", "work/d/e", "work/d/e/f", "work/g", "work/.git", "work/.git/hooks", "home", "home/.ssh", "home/notes", "other"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
		for _, name := range []string{"x.md", "k.pem", ".env", "config", ".bashrc", "q", "plain"} {
			files = append(files, filepath.Join(root, dir, name))
			require.NoError(t, os.WriteFile(files[len(files)-1], nil, 0o644))
		}
	}
	random, granted := rand.New(rand.NewPCG(1, 2)), 0
	pattern := func() string {
		return pickFrom(random, "./**", "./a", "./a/*", "./a/b/**", "./*/x.md", "**/*.pem", "./c/config", "./**/*.md", "~/**", "~/notes/*.md", root+"/other", "./new/**", "./*/*/*", "./**/?", "./*/e/**")
	}
	for range 60 {
		d := manifest.Declaration{AllowedTools: []string{"Read(" + pattern() + ")", "Read(" + pattern() + ")", "Write(" + pattern() + ")"}}
		for range random.IntN(3) {
			d.BlockedTools = append(d.BlockedTools, pickFrom(random, "Read(", "Write(")+pattern()+")")
		}
		file := &policy.File{}
		for range random.IntN(3) {
			file.Rules = append(file.Rules, policy.Rule{ID: "r", Effect: new(policy.Effect(random.IntN(3))),
				Action: policy.Strings{"fs.*"}, Resource: policy.Strings{pattern()}})
			file.Rules = append(file.Rules, policy.Rule{ID: "a", Effect: new(policy.Allow), Action: policy.Strings{"fs.*"}, Resource: policy.Strings{pattern()}})
		}
		rules := compiled(t, root, file, d)
		judge := planned(t, root, rules)
		for _, name := range files {
			allows := func(tool string) bool {
				return rules[0].Decide(&policy.Call{Tool: tool, Params: map[string]any{"path": name}}).Allowed()
			}
			read, write := judge.opens(name)
			require.Equal(t, allows("Read"), read, "reading %s under %v", name, d)
			require.Equal(t, allows("Write"), write, "writing %s under %v", name, d)
			if write {
				granted++
			}
		}
	}
	assert.Greater(t, granted, 5)
}

func TestOnlyARuleThatTakesAFileBackStopsACommand(t *testing.T) {
	root := t.TempDir()
	work := root + "/work/"
	require.NoError(t, os.Mkdir(work, 0o700))
	under := func(operator string) []*policy.Rules {
		file, err := policy.ParseFile("policy.yaml", []byte("version: 1\ndefaults: {effect: allow}\n"+operator))
		require.NoError(t, err)
		return compiled(t, root, file, manifest.Declaration{AllowedTools: []string{"Bash"}})
	}
	const docs = "rules: [{effect: deny, action: fs.write, resource: ./docs/**}]"
	for _, tc := range []struct{ before, after, lost string }{
		{docs, "", ""},
		{"", docs, `write "` + work + `docs"`},
		{"", `rules: [{effect: deny, action: fs.read, resource: "**/*.key"}]`, `use "` + work + `src/a.key"`},
		{"", `rules: [{effect: ask, action: fs.write, resource: ./new/**}]`, `write "` + work + `new"`},
		{"", `rules: [{effect: deny, action: net.http}, {effect: deny, action: fs.read, resource: "**/*.p12"}]`, ""},
	} {
		judge := planned(t, root, under(tc.before))
		judge.opens(work + "src/a.key")
		next, err := policy.Confine(policy.Call{}, under(tc.after)...)
		require.NoError(t, err)
		assert.Equal(t, tc.lost, judge.applyRules(next), tc.after)
		read, _ := judge.opens(work + "a.p12")
		assert.Equal(t, !strings.Contains(tc.after, "p12"), read, "the new rules hold at once")
	}
}

func TestHostsAgreeWithThePolicy(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	entry := func() string {
		return "WebFetch(" + pickFrom(random, "domain:a.example", "domain:*.a.example", "https://b.example/v1/*", "domain:localhost") + ")"
	}
	for range 200 {
		rules := compiled(t, "/none", &policy.File{Exceptions: []string{"localhost:81"}}, manifest.Declaration{AllowedTools: []string{entry(), entry()}, BlockedTools: []string{entry()}})
		confined, err := policy.Confine(policy.Call{}, rules...)
		require.NoError(t, err)
		text := pickFrom(random, "http://", "https://") + pickFrom(random, "a.example", "x.a.example", "b.example", "localhost:81", "localhost:82") + pickFrom(random, "/", "/v1/x")
		url, err := hosts.Parse(text)
		require.NoError(t, err)
		allowed := rules[0].Decide(&policy.Call{Tool: "WebFetch", Params: map[string]any{"url": text}}).Allowed()
		assert.Equal(t, allowed, confined.Host(url) == nil, text)
		url.Partial = true
		assert.False(t, !allowed && confined.Host(url) == nil, text)
	}
}

func TestTheDialledAddressIsJudged(t *testing.T) {
	confined, err := policy.Confine(policy.Call{}, compiled(t, "/none", &policy.File{Exceptions: []string{"10.0.0.2:443"}},
		manifest.Declaration{AllowedTools: []string{"WebFetch(domain:a.example)"}, BlockedTools: []string{"WebFetch(domain:8.8.4.0/24)"}})...)
	require.NoError(t, err)
	url, err := hosts.Parse("https://a.example")
	require.NoError(t, err)
	for address, allowed := range map[string]bool{"8.8.8.8:443": true, "10.0.0.2:443": true, "10.0.0.3:443": false, "[::1]:443": false, "8.8.4.4:443": false} {
		assert.Equal(t, allowed, confined.Address(url, netip.MustParseAddrPort(address)) == nil, address)
	}
}

func TestVariablesNeedAGrantFromOneSkillAndABlockFromNone(t *testing.T) {
	confined, err := policy.Confine(policy.Call{}, compiled(t, "/none", &policy.File{},
		manifest.Declaration{Env: []string{"ONE", "TWO", "ZG_PRIVATE_KEY"}},
		manifest.Declaration{AllowedTools: []string{"Env(THREE)"}, BlockedTools: []string{"Env(TWO)"}})...)
	require.NoError(t, err)
	env := environment(confined, &Command{Dir: "/d", Set: []string{"SET=1"},
		Env: []string{"ONE=1", "TWO=2", "THREE=3", "FOUR=4", "ZG_PRIVATE_KEY=k", "LANG=C", "HOME=/x", "GOFLAGS=https://u:p@a.example"}}, []string{"HOME=/h"})
	for name, want := range map[string]string{"ONE": "1", "TWO": "", "THREE": "3", "FOUR": "", "ZG_PRIVATE_KEY": "", "LANG": "C", "HOME": "/h", "GOFLAGS": "", "SET": "1"} {
		assert.Equal(t, want, lookup(env, name), name)
	}
}
