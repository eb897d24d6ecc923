//go:build linux

package sandbox

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
)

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

// FuzzGitConfig has git itself read each addition that would be saved.
func FuzzGitConfig(f *testing.F) {
	const before, granted = "[core]\n\tbare = false\n", "https://a.example/x.git"
	for _, name := range []string{"new", "a;b", "a#b", "a ", "/a"} {
		f.Add(fmt.Sprintf("[remote \"%s\"]\n\turl = %s\n[branch \"main\"]\n\tremote = %[1]s\n", name, granted))
	}
	f.Add("[user]\n\tname = a\\\n[core]\n\tfsmonitor = make\n")
	f.Add("[user]\n\tname = \"a ; b\"\r\n[pull]\n\trebase = true\n")
	f.Fuzz(func(t *testing.T, added string) {
		if !harmlessEdit(before, before+added, func(url string) bool { return url == granted }) {
			return
		}
		git := exec.CommandContext(t.Context(), "git", "config", "--file", "-", "--list", "-z")
		git.Stdin = strings.NewReader(before + added)
		listed, _ := git.Output() // git runs nothing under a file that it cannot read
		for setting := range strings.SplitSeq(string(listed), "\x00") {
			switch key, value, _ := strings.Cut(setting, "\n"); {
			case strings.HasPrefix(key, "branch.") && strings.HasSuffix(key, ".remote") && value != ".":
				require.Contains(t, string(listed), "remote."+value+".url\n", "git would take the name for a folder's")
				require.NotRegexp(t, "^/", value)
			case strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url"):
				require.Equal(t, granted, value)
			default:
				require.NotRegexp(t, `^(alias|include|includeif|filter|credential)\.|^core\.(fsmonitor|hookspath|pager|editor|sshcommand)$`, key)
			}
		}
	})
}

func TestANewRepositoryLeadsToNoWritableHooks(t *testing.T) {
	root := t.TempDir()
	dir := root + "/work"
	require.NoError(t, os.MkdirAll(dir+"/plain/.git", 0o700))
	require.NoError(t, os.Mkdir(dir+"/bare", 0o700))
	require.NoError(t, os.WriteFile(dir+"/bare/HEAD", nil, 0o600))
	a := planned(t, root, compiled(t, root, &policy.File{}, manifest.Declaration{AllowedTools: []string{"Bash"}})).access
	for remote, harmless := range map[string]bool{
		"https://example.com/a.git": true, "git@example.com:a/b.git": true, dir + "/plain": true,
		dir + "/bare": false, "file://" + dir + "/bare": false, "../bare": false, dir + "/later": false, "helper::x": false,
	} {
		assert.Equal(t, harmless, a.runsNoHooks(remote), remote)
	}
}

func TestAnIndexIsReadAsGitReadsIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, format := range []string{"sha1", "sha256"} {
		dir := t.TempDir()
		git := func(args ...string) string {
			out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
			require.NoError(t, err, args)
			return string(out)
		}
		git("init", "--object-format", format)
		for i := range 40 {
			name := fmt.Sprint(dir, "/", strings.Repeat(pickFrom(random, "a", "b"), 1+random.IntN(200)), i)
			require.NoError(t, os.WriteFile(name, []byte(name), 0o600))
			if i == 30 {
				git("add", ".")
			}
		}
		for _, version := range []string{"2", "3", "4"} {
			if git("update-index", "--index-version", version); version == "3" {
				git("add", "--intent-to-add", ".") // these entries have further flags
			}
			index, _ := readFile(dir+"/.git/index", checkout.MaxIndex)
			for line := range strings.Lines(git("ls-files", "--stage")) {
				fields := strings.Fields(line)
				assert.Equal(t, fields[1], hex.EncodeToString([]byte(findInIndex(index, fields[3], len(fields[1])/2))), version)
			}
			for range 2000 { // a command can write anything there
				damaged := []byte(index[:1+random.IntN(len(index))])
				damaged[random.IntN(len(damaged))] = byte(random.IntN(256))
				assert.Empty(t, findInIndex(string(damaged), "missing", 20))
			}
		}
	}
}
