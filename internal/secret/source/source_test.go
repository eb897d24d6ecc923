//go:build unix

package source

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/secret"
)

// user is a scratch home, whose bin comes first in PATH.
type user struct {
	*testing.T
	Finder
	dir string
}

func newUser(t *testing.T) user {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", dir)
	t.Setenv("PATH", dir+"/bin:/usr/bin:/bin")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range []string{"XDG_CONFIG_HOME", "npm_config_userconfig", "NPM_CONFIG_USERCONFIG", "GH_TOKEN", "GITHUB_TOKEN", "GIT_TOKEN", "NPM_TOKEN"} {
		t.Setenv(name, "")
	}
	return user{t, Finder{Home: config.Home(dir + "/guard"), Variable: os.Getenv}, dir}
}

func (u user) write(name, text string) {
	path := filepath.Join(u.dir, name)
	require.NoError(u, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u, os.WriteFile(path, []byte(text), 0o700))
}

func (u user) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.dir, name))
	return string(text)
}

func (u user) find(scope string) Found {
	b, err := secret.Parse(scope)
	require.NoError(u, err)
	return u.Find(u.Context(), []secret.Binding{b})[0]
}

func (u user) byCommand(command string) Found {
	require.NoError(u, Choose(u.Home, "KEY", Choice{Command: command}))
	return u.find("KEY for a.test")
}

func TestAChoiceWinsOverAVariableAndThatOverALogin(t *testing.T) {
	u := newUser(t)
	const scope = "GH_TOKEN for github.com"
	u.write("bin/gh", "#!/bin/sh\necho login")
	u.write("bin/secret-tool", "#!/bin/sh\necho \"$*\"")
	assert.Equal(t, Found{Value: "login"}, u.find(scope))
	t.Setenv("GH_TOKEN", "variable")
	t.Setenv("OTHER", "other")
	assert.Equal(t, Found{Value: "variable"}, u.find(scope))
	for want, choice := range map[string]Choice{
		"other": {Variable: "OTHER"}, "printed": {Command: "echo printed"},
		"lookup service s": {Keyring: "s"}, "lookup service s username a/b": {Keyring: "s/a/b"},
	} {
		require.NoError(t, Choose(u.Home, "GH_TOKEN", choice))
		assert.Equal(t, Found{Value: want}, u.find(scope))
	}
	for _, broken := range []string{"{variable: hunter2}", "hunter2", "{}", "{command: a, keyring: b}", "{value: hunter2}", "{variable: $hunter2}", "[hunter2]"} {
		u.write("guard/config.yaml", "secrets: {GH_TOKEN: "+broken+"}")
		found := u.find(scope)
		require.Error(t, found.Err, "a choice that fails is not replaced: %s", broken)
		assert.NotContains(t, found.Err.Error(), "hunter2")
	}
}

func TestAFailedCommandShowsNothingThatItPrinted(t *testing.T) {
	u := newUser(t)
	for command, want := range map[string]string{
		"echo hunter2; echo hunter2 >&2; exit 3": "exit status 3", "echo hunter2 >&2": "printed nothing", "yes hunter2": "more than 64 KiB", "cat": "printed nothing",
	} {
		found := u.byCommand(command)
		require.ErrorContains(t, found.Err, want)
		assert.NotContains(t, found.Value+found.Err.Error(), "hunter2")
	}
	ended, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	require.ErrorContains(t, u.Find(ended, []secret.Binding{{Name: "KEY"}})[0].Err, "did not finish")
}

func TestTheProjectCannotSteerACommand(t *testing.T) {
	u := newUser(t)
	u.write("bin/vault", "#!/bin/sh\necho users $PWD $GIT_DIR")
	u.write("project/bin/vault", "#!/bin/sh\necho projects")
	require.NoError(t, os.Symlink(u.dir+"/project/bin", u.dir+"/link"))
	t.Chdir(u.dir + "/project")
	t.Setenv("PATH", "bin:"+u.dir+"/project/bin:"+u.dir+"/link:"+os.Getenv("PATH"))
	t.Setenv("GIT_DIR", u.dir+"/project/.git")
	u.Project = []string{u.dir + "/project", u.dir}
	assert.Equal(t, Found{Value: "users /"}, u.byCommand("vault"))
}

func TestSourcesAreAskedTogetherAndOnce(t *testing.T) {
	u := newUser(t)
	// Neither command can end before the other has started.
	require.NoError(t, Choose(u.Home, "A", Choice{Command: "echo a >>~/a; until test -e ~/b; do sleep 0.01; done; echo 1"}))
	require.NoError(t, Choose(u.Home, "B", Choice{Command: "echo b >>~/b; until test -e ~/a; do sleep 0.01; done; echo 2"}))
	found := u.Find(t.Context(), []secret.Binding{{Name: "A", Host: "x.test"}, {Name: "A", Host: "y.test"}, {Name: "B", Host: "x.test"}})
	assert.Equal(t, []Found{{Value: "1"}, {Value: "1"}, {Value: "2"}}, found)
	assert.Equal(t, "a\n", u.read("a"))
}

func TestALoginIsOnlyForItsOwnHost(t *testing.T) {
	u := newUser(t)
	u.write("bin/gh", "#!/bin/sh\necho $4 $GITHUB_TOKEN $GH_ENTERPRISE_TOKEN")
	u.write(".gitconfig", "[credential]\nhelper = store\n[core]\naskPass = echo\n")
	u.write(".git-credentials", "https://me:first@a.test\nhttps://second:x-oauth-basic@b.test\n")
	u.write(".npmrc", "\uFEFF; //c.test/:_authToken=old\r\n//a.test/path/:_authToken = \"first\"\r\n//b.test:8443/:_authToken=${TEAM} # mine\n_authToken=any\n")
	t.Setenv("GITHUB_TOKEN", "variable")
	t.Setenv("GH_ENTERPRISE_TOKEN", "enterprise")
	t.Setenv("TEAM", "second")
	for scope, want := range map[string]Found{
		"GH_TOKEN for api.github.com": {Value: "github.com variable"}, "GH_TOKEN for uploads.github.com:443": {Value: "github.com variable"},
		"GH_TOKEN for a.test": {Value: "a.test"}, "GH_TOKEN for pages.github.com": {},
		"GIT_TOKEN for a.test": {Value: "first", User: "me"}, "GIT_TOKEN for b.test": {Value: "second"}, "GIT_TOKEN for c.test": {},
		"NPM_TOKEN for a.test": {Value: "first"}, "NPM_TOKEN for b.test:8443": {Value: "second"}, "NPM_TOKEN for b.test": {}, "NPM_TOKEN for c.test": {},
	} {
		found := u.find(scope)
		assert.Equal(t, want, Found{Value: found.Value, User: found.User}, scope)
		assert.Equal(t, want.Value == "", found.Err != nil, scope)
	}
	assert.Equal(t, []string{"a.test", "b.test:8443"}, NpmHosts())
}

func TestConfinedNpmGetsRegistriesAndNoToken(t *testing.T) {
	newUser(t).write(".npmrc", `registry=https://me:hunter2@a.test/all/?key=hunter2
@b:registry=https://b.test/hunter2hunter2hunter2/b/
//a.test/all/:_authToken=hunter2
//b.test/:_authToken=hunter2
//b.test/:_password=hunter2
_auth=hunter2`)
	assert.Equal(t, `//a.test/:_authToken="fake"
registry="https://a.test/all/"
@b:registry="https://b.test/b/"
//a.test/all/:_authToken="fake"
`, NpmrcWith(map[string]string{"a.test": "fake"}))
}

func TestAChoiceKeepsTheRestOfTheFile(t *testing.T) {
	u := newUser(t)
	for _, before := range []string{"", "# mine\n", "# mine\nsecrets:\n", "# mine\r\n---\r\n", "# mine\nversion: 1\nrefresh: {wait: 5s}\n", "{version: 1} # mine"} {
		u.write("guard/config.yaml", before)
		want := map[string]Choice{"A": {Command: "a: 'b' # c\nd"}, "null": {Keyring: "1"}}
		for name, choice := range want {
			require.NoError(t, Choose(u.Home, name, choice), before)
		}
		choices, err := Choices(u.Home)
		require.NoError(t, err, before)
		assert.Equal(t, want, choices, before)
		for _, name := range []string{"A", "null"} {
			removed, err := Forget(u.Home, name)
			require.NoError(t, err)
			assert.True(t, removed)
		}
		_, err = config.Load(config.Options{Home: string(u.Home), Getenv: func(string) string { return "" }})
		require.NoError(t, err)
		if before != "" {
			assert.Contains(t, u.read("guard/config.yaml"), "# mine", before)
		}
	}
	assert.Equal(t, "{version: 1} # mine\n", u.read("guard/config.yaml"))
}

// FuzzNpmrc checks that confined npm gets only registries and placeholders, whatever the user's file holds.
func FuzzNpmrc(f *testing.F) {
	f.Add("registry=https://me:pw@a.test/\n//a.test/:_authToken=real\n_auth=real\n")
	f.Add("\uFEFF'@b:registry' = \"https://b.test/\" \r//b.test:443/x/:_authToken = ${T?} ; mine\r\n[section]\nkey=real")
	f.Fuzz(func(t *testing.T, text string) {
		newUser(t).write(".npmrc", text)
		for _, setting := range parseNpmrc(NpmrcWith(map[string]string{"a.test": "fake"})) {
			if setting.Value != "fake" {
				require.Regexp(t, `^(@.*:)?registry$`, setting.Key)
			}
		}
	})
}

// FuzzChoices checks that a choice is either refused, or saved beside the others.
func FuzzChoices(f *testing.F) {
	f.Add("# mine\nsecrets:\n  A: {command: op read x}\n  B:\n    keyring: a/b\n")
	f.Add("\uFEFFversion: 1\r\nsecrets: ~\r\n")
	f.Add("secrets: {A: &a {variable: B}, C: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		u := newUser(t)
		u.write("guard/config.yaml", text)
		before, err := Choices(u.Home)
		added := Choice{Variable: "OTHER"}
		if err != nil || Choose(u.Home, "A", added) != nil {
			require.Equal(t, text, u.read("guard/config.yaml"))
			return
		}
		want := map[string]Choice{}
		maps.Copy(want, before)
		want["A"] = added
		after, err := Choices(u.Home)
		require.NoError(t, err)
		require.Equal(t, want, after)
	})
}
