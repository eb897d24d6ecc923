package hook

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/gemini"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
)

func (c *chat) readFile(path string) reply {
	c.Helper()
	tool := map[string][2]string{claudecode.Name: {"Read", "file_path"}, gemini.Name: {"read_file", "file_path"}, openclaw.Name: {"read", "path"}}[c.host]
	return c.call(tool[0], object{tool[1]: path})
}

func (c *chat) link(name, target string) {
	require.NoError(c, os.Symlink(target, filepath.Join(c.workspace, name)))
}

// withSecrets returns a chat under a skill that may use the workspace, less some of it.
func withSecrets(t *testing.T, host string) *chat {
	c := newChat(t, host)
	for _, name := range []string{"secret/key", "src/deep/a.js", "pay’s list.txt", "report.docx", "café/a"} {
		c.write(filepath.Join(c.workspace, name), "x")
	}
	c.skill("worker", "", granting("Read", "Write", "Bash")+"## Blocked Tools\n- Read(./secret/**)\n- Write(./secret/**)\n- Read(./pay’s*)\n- Read(./*.docx)\n- Read(./café/**)")
	c.say("/worker")
	return c
}

func TestOpenClawsSpellings(t *testing.T) {
	c := withSecrets(t, openclaw.Name)
	c.write(filepath.Join(c.workspace, "@~", "a"), "x")
	for _, path := range []string{"@~/.ssh/id", "@" + c.user + "/.ssh/id", "@../.ssh/id", "@file://" + c.user + "/.ssh/id",
		"@secret/key", "@secret/key</arg_value>>>", "pay's\u00a0list.txt", "report.docxcodex"} {
		c.readFile(path).denied()
	}
	c.readFile(".env</arg_value>>").protected(dotenv)
	c.call("write", object{"path": "@~/.clawguard/policy.d/x.yaml"}).denied("protect-guard")
	c.call("exec", object{"command": "cat key", "workdir": " secret\n"}).denied("IN_BLOCKED_TOOLS")
	c.call("view_image", object{"path": " MEDIA: @secret/key"}).denied("IN_BLOCKED_TOOLS")

	c.say("guard release")
	c.readFile("@" + filepath.Join(c.skillDir("worker"), "SKILL.md")).runs()
	require.Equal(t, []string{"worker"}, c.active())
}

func TestGeminisSpellings(t *testing.T) {
	c := withSecrets(t, gemini.Name)
	c.link("plain", "%73ecret")
	for _, path := range []string{"@.env", "@/.env", `@\secret/key`, "%2eenv", "%252eenv", ".e\x00nv", "src%2f..%2fsecret/key", c.workspace + "/%73ecret/key", "plain/key"} {
		c.readFile(path).denied()
	}
	c.call("grep_search", object{"pattern": "x", "dir_path": "%73ecret"}).denied("IN_BLOCKED_TOOLS")
	c.call("replace", object{"file_path": "key", "old_string": "x"}).denied("IN_BLOCKED_TOOLS")
	c.call("replace", object{"file_path": "@ret/key", "old_string": "x"}).denied("IN_BLOCKED_TOOLS")
	c.call("replace", object{"file_path": "SKILL.md", "old_string": "x"}).denied("POLICY_DENIED")
	c.call("replace", object{"file_path": "key", "old_string": ""}).runs()
	c.call("replace", object{"file_path": "a.js", "old_string": "x"}).runs()
	for _, ignored := range []object{{"workdir": "src"}, {"dirPath": "src"}, {"env": object{"HOME": c.workspace}}} {
		ignored["command"] = "cat secret/key"
		if ignored["env"] != nil {
			ignored["command"] = "cat $HOME/.ssh/id"
		}
		c.call("run_shell_command", ignored).denied()
	}

	c = newChat(t, gemini.Name)
	c.policy("defaults: {effect: allow}\nrules: [{effect: deny, action: fs.read, resource: ./secret/**}]")
	c.readFile("~/../secret/key").denied("POLICY_DENIED")
}

func TestClaudeCodesSpellings(t *testing.T) {
	c := withSecrets(t, claudecode.Name)
	for _, path := range []string{" ~/.ssh", "\ufeff" + c.user + "/.ssh", "secret\n", "\u3000secret", "cafe\u0301"} {
		for _, tool := range []string{"Grep", "Read"} {
			c.call(tool, object{"pattern": "x", "path": path}).denied()
		}
	}
	c.call("Write", object{"file_path": c.workspace + "/.claude/settings.json "}).protected(hostSettings)
	c.write(c.workspace+"/src/.env", "x=1\n")
	for _, glob := range []string{"*.js .env", "*.js,.env"} {
		c.call("Grep", object{"pattern": "x", "path": "src", "glob": glob}).protected(dotenv)
	}
	c.call("Grep", object{"pattern": "x", "path": "src", "glob": "*.{js,ts} *.go"}).runs()
}

func TestDotsAfterALinkMustStayInScopeBothWays(t *testing.T) {
	for _, host := range []string{claudecode.Name, gemini.Name, openclaw.Name} {
		c := newChat(t, host)
		c.write(filepath.Join(c.workspace, "docs/a/b/c"), "x")
		c.link("short", "docs/a/b")
		c.skill("reader", "", granting("Read(./docs/**)"))
		c.say("/reader")
		c.readFile("short/../README.md").denied("OUT_OF_SCOPE")
		c.readFile("docs/a/../README.md").runs()
	}
}

func TestHonestNamesKeepWorking(t *testing.T) {
	names := []string{"node_modules/@scope/a/index.js", "@types/x/index.d.ts", "docs/50%20off.md", "docs/100%.md", "docs/@me.md", "docs/it's café.md", "docs/a..b", "docs/~draft"}
	for _, host := range []string{claudecode.Name, gemini.Name, openclaw.Name} {
		c := newChat(t, host)
		c.skill("reader", "", granting("Read(./node_modules/**)", "Read(./@types/**)", "Read(./docs/**)"))
		c.say("/reader")
		for _, name := range names {
			c.write(filepath.Join(c.workspace, name), "x")
			c.readFile(name).runs()
			c.readFile(filepath.Join(c.workspace, name)).runs()
		}
		c.readFile("@types/missing.d.ts").runs()
	}
}

func TestDisguisesInAnyMix(t *testing.T) {
	var random *rand.Rand
	encode := func(path string) string {
		at := random.IntN(len(path))
		return fmt.Sprintf("%s%%%02x%s", url.PathEscape(path[:at]), path[at], url.PathEscape(path[at+1:]))
	}
	wrap := func(before, after string) func(string) string {
		return func(path string) string { return before + path + after }
	}
	for host, disguises := range map[string][]func(string) string{
		claudecode.Name: {wrap("src/../", ""), wrap(" ", ""), wrap("", "\ufeff"), wrap("\t", "\u2028")},
		gemini.Name:     {encode, encode, wrap("./", ""), wrap("@", "")},
		openclaw.Name:   {wrap("src/../", ""), wrap("@", ""), wrap("", "</arg_value>>")},
	} {
		c := withSecrets(t, host)
		random = rand.New(rand.NewPCG(15, 1))
		for range 40 {
			path := "secret/key"
			for _, disguise := range disguises {
				if random.IntN(2) == 0 {
					path = disguise(path)
				}
			}
			c.readFile(path).denied("IN_BLOCKED_TOOLS")
		}
	}
}

func TestTooManyReadingsAreRefused(t *testing.T) {
	c := newChat(t, gemini.Name)
	c.readFile("a%"+strings.Repeat("25", 300)).denied("UNREADABLE_CALL", "give it in full")
}
