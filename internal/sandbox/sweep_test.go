//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/policy"
)

// scene is a workspace that a skill may write to.
type scene struct {
	*testing.T
	root, work string
}

func newScene(t *testing.T) scene {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(root+"/work", 0o755))
	return scene{t, root, root + "/work/"}
}

func (s scene) write(text string, names ...string) {
	for _, name := range names {
		require.NoError(s, os.MkdirAll(filepath.Dir(s.work+name), 0o755))
		require.NoError(s, os.WriteFile(s.work+name, []byte(text), 0o644))
	}
}

func (s scene) plan(operator string) *Plan {
	file, err := policy.ParseFile("policy.yaml", []byte("version: 1\ndefaults: {effect: allow}\n"+operator))
	require.NoError(s, err)
	plan, err := NewPlan(Command{Rules: compiled(s.T, s.root, file, manifest.Declaration{AllowedTools: []string{"Bash"}}), Argv: []string{"/bin/sh"}, Dir: s.work})
	require.NoError(s, err)
	return plan
}

// during returns what the sweep refuses, after a run in which change happens.
func (s scene) during(change func()) (refused []string) {
	plan := s.plan("")
	sweep := newSweep(plan)
	sweep.rules = plan.rules
	change()
	require.NoError(s, sweep.run())
	for _, d := range sweep.refused() {
		refused = append(refused, strings.TrimPrefix(d.Resource, s.work))
	}
	return refused
}

func TestTheSweepKeepsWhatItsOwnerMoved(t *testing.T) {
	s := newScene(t)
	s.write("[alias]\n", "app/.env", "app/.git/config", "app/.git/hooks/pre-commit")
	assert.Equal(t, []string{"moved/.env.local"}, s.during(func() {
		require.NoError(t, os.Rename(s.work+"app", s.work+"moved"))
		s.write("[alias]\n", "moved/.env.local")
	}))
	for _, name := range []string{".env", ".git/config", ".git/hooks/pre-commit"} {
		assert.FileExists(t, s.work+"moved/"+name)
	}
}

func TestTheSweepMissesNoChangeToASettledTree(t *testing.T) {
	s := newScene(t)
	s.write("", "a/b/c/file", "node_modules/x/index.js", "r/.git/modules/m/file", "r/other/m/config")
	time.Sleep(settled)
	planted := []string{"a/b/c/.mcp.json", "a/new/.git/hooks/x", "node_modules/x/.env", "r/.git/modules/m/config"}
	assert.Equal(t, planted, s.during(func() {
		info, err := os.Stat(s.work + "a/b/c")
		require.NoError(t, err)
		s.write("run it\n", planted[:3]...)
		require.NoError(t, os.Chtimes(s.work+"a/b/c", info.ModTime(), info.ModTime()))
		require.NoError(t, os.RemoveAll(s.work+"r/.git/modules"))
		require.NoError(t, os.Rename(s.work+"r/other", s.work+"r/.git/modules"))
	}))
	for _, name := range planted {
		assert.NoFileExists(t, s.work+name)
	}
	aside, err := filepath.Glob(s.work + "node_modules/x/_.env.*.refused")
	require.NoError(t, err)
	require.Len(t, aside, 1)
	read, _ := mounted(s.plan(""), aside[0])
	assert.False(t, read, "it may be the user's secret")
}

func TestADotenvFileStaysIfItCanSteerNothing(t *testing.T) {
	for text, stays := range map[string]bool{
		"# mine\r\nAPI_KEY=sk-made_up\r\n\r\nexport PORT='3000'\nDATABASE_URL=postgres://app:pw@localhost:5432/app": true,
		"BASH_ENV=planted": false, "A=$(make)": false, "A=1 make": false, "make": false, "API_URL=https://a.example": false,
		"HTTPS_PROXY=16909060": false, "#\rA=./x": false, "A=http://localhost@a.example": false,
	} {
		s := newScene(t)
		assert.Equal(t, []string{"app/.env"}, s.during(func() { s.write(text, "app/.env") }), "either way it is recorded")
		_, err := os.Stat(s.work + "app/.env")
		assert.Equal(t, stays, err == nil, text)
	}
}

func TestAWorktreeMustLeadToAProtectedRepository(t *testing.T) {
	s := newScene(t)
	assert.Equal(t, []string{".git/worktrees/b/commondir", "b/.git", "c/.git", "d/.git"}, s.during(func() {
		s.write("../..\n", ".git/worktrees/a/commondir", "own/worktrees/c/commondir")
		s.write("../../../own\n", ".git/worktrees/b/commondir")
		require.NoError(t, os.Symlink("../../own/worktrees/c", s.work+".git/worktrees/d"))
		for name, target := range map[string]string{"a": ".git", "b": ".git", "c": "own", "d": ".git"} {
			s.write("gitdir: "+s.work+target+"/worktrees/"+name+"\n", name+"/.git")
		}
	}))
}

func TestWhichEditsOfGitsConfigurationAreSaved(t *testing.T) {
	const remote, alias = "[remote \"origin\"]\n\turl = /old\n", "[alias]\n\tx = !make \\\n\t\tall\n"
	const before = "[core]\n\thooksPath = tools\n" + remote + alias
	rules, err := policy.Confine(policy.Call{}, compiled(t, "/none", &policy.File{}, manifest.Declaration{AllowedTools: []string{"WebFetch(domain:a.example)"}})...)
	require.NoError(t, err)
	adding := func(url string) string { return before + "[remote \"new\"]\n\turl = " + url + "\n" }
	for after, saved := range map[string]bool{
		before + "[user]\n\tname = Zoë O'Neil\n":                                      true,
		before + "[branch \"a/b\"]\n\tremote = origin\n\tmerge = refs/heads/a/b\n":    true,
		adding("https://a.example/x.git"):                                             true,
		adding("git@a.example:x/y.git"):                                               true,
		adding("https://b.example/x.git"):                                             false,
		adding("./planted"):                                                           false,
		adding("ext::make"):                                                           false,
		before + "[branch \"a\"]\n\tremote = planted\n":                               false,
		before + "[core]\n\tfsmonitor = make\n":                                       false,
		before + "[core] fsmonitor = make\n":                                          false,
		before + "[include]\n\tpath = planted\n":                                      false,
		before + "[user]\n\tname = x\\":                                               false,
		strings.Replace(before, remote, "", 1):                                        false,
		strings.Replace(before, "\thooksPath = tools\n", "", 1):                       false,
		strings.Replace(before, "\tx =", "[core]\n\tx =", 1):                          false,
		strings.Replace(before, "\t\tall", "[user]\n\tname = x\n[alias]\n\t\tall", 1): false,
	} {
		assert.Equal(t, saved, harmlessEdit(before, after, func(url string) bool { return reachable(rules, url) }), after)
	}
}

func TestOnlyARuleThatTakesAFileBackStopsACommand(t *testing.T) {
	s := newScene(t)
	s.write("", "src/a.key", "docs/a.md")
	const docs = "rules: [{effect: deny, action: fs.write, resource: ./docs/**}]"
	for _, tc := range []struct{ before, after, lost string }{
		{docs, "", ""},
		{"", docs, `write "` + s.work + `docs"`},
		{"", `rules: [{effect: deny, action: fs.read, resource: "**/*.key"}]`, `use "` + s.work + `src/a.key"`},
		{"", `rules: [{effect: ask, action: fs.write, resource: ./new/**}]`, `use "` + s.work + `new"`},
		{"", `rules: [{effect: deny, action: net.http}, {effect: deny, action: fs.read, resource: "**/*.p12"}]`, ""},
	} {
		assert.Equal(t, tc.lost, s.plan(tc.before).lostIn(s.plan(tc.after)), tc.after)
	}
}
