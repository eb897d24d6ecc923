package hook

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/hosts/claudecode"
	"github.com/clawguard/clawguard/internal/hosts/codex"
)

// usage returns that of the skill "tool".
func (c *chat) usage() *edit.Usage {
	c.Helper()
	u, err := c.request([]string{"tool"}).Usage()
	require.NoError(c, err)
	return u
}

// uses gives each entry's state, and then its targets.
func (c *chat) uses() map[string][]string {
	c.Helper()
	found := map[string][]string{}
	for _, e := range c.usage().Entries {
		found[e.Entry] = []string{string(e.State)}
		for _, use := range e.Uses {
			if use.Target != "" {
				found[e.Entry] = append(found[e.Entry], use.Target)
			}
		}
	}
	return found
}

func TestEachSortOfGrantIsSeenInUse(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.write(c.user+"/notes/a.md", "")
	c.write(c.user+"/other/Makefile", "")
	c.grant("tool", "WebFetch(domain:*.a.example)", "WebFetch(domain:ssh.example)", "Read(~/notes/**)", "Read(~/other/**)", "Write(~/out/**)", "Env(API_*)",
		"Package(left-pad)", "Bash(aws:*)", "Bash(git push --force:*)", "mcp__linear", "WebFetch(domain:idle.example)", "Read(~/idle/**)", "mcp__idle")
	assert.Contains(t, c.usage().Doubt, "has not been seen to run")
	c.load("tool").runs()
	for _, command := range []string{"curl 'https://x.a.example/private?key=hunter2' -o ~/out/f", "ssh ssh.example", "cat ~/notes/a.md", "cd ~/other && make", "echo $API_KEY",
		"npm install left-pad", "aws s3 ls hunter2", "git push --force"} {
		c.sh(command).runs()
	}
	c.call("mcp__linear__get_issue", object{"id": "hunter2"}).runs()
	c.sh("curl https://idle.example https://refused.example").asks()
	c.sh("cat ~/idle/a ~/.clawguard/config.yaml; echo >~/.clawguard/config.yaml").denied()

	assert.Equal(t, map[string][]string{
		"WebFetch(domain:*.a.example)": {"used", "x.a.example"}, "WebFetch(domain:ssh.example)": {"used", "ssh.example"},
		"Read(~/notes/**)": {"used", c.user + "/notes/a.md"}, "Read(~/other/**)": {"used", c.user + "/other"}, "Write(~/out/**)": {"used", c.user + "/out/f"},
		"Env(API_*)": {"used", "$API_KEY"}, "Package(left-pad)": {"used", "left-pad"}, "Bash(aws:*)": {"used"}, "Bash(git push --force:*)": {"used"}, "mcp__linear": {"used"},
		"WebFetch(domain:idle.example)": {"unused"}, "Read(~/idle/**)": {"unused"}, "mcp__idle": {"unused"},
	}, c.uses())
	files, err := os.ReadDir(c.home + "/usage")
	require.NoError(t, err)
	text, err := os.ReadFile(c.home + "/usage/" + files[0].Name())
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter2|private|refused", string(text))

	seen := c.usage()
	c.sh("curl https://idle.example").runs()
	require.ErrorIs(t, c.request([]string{"tool"}).DropUnused(t.Context(), seen.Digest, seen.Droppable), edit.ErrOutdated)
	c.grant("tool", "mcp__new")
	seen = c.usage()
	assert.Equal(t, []string{"Read(~/idle/**)", "mcp__idle"}, seen.Droppable, "it has not run with the new one")
	require.NoError(t, c.request([]string{"tool"}).DropUnused(t.Context(), seen.Digest, seen.Droppable))
	c.call("mcp__idle__get", object{}).asks()
	c.call("mcp__linear__get_issue", object{}).runs()
}

func TestAQuestionCountsOnceItsCallHasRun(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.load("tool").runs()
	c.sh("curl https://a.example").asks()
	assert.Zero(t, c.usage().Ran)
	c.approve()
	assert.Equal(t, map[string][]string{"WebFetch(domain:a.example)": {"used", "a.example"}}, c.uses())
}

func TestWorkInTheProjectIsNotedOnlyOnce(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.grant("tool", "Read(~/**)")
	c.load("tool").runs()
	c.sh("cat README.md").runs()
	assert.Equal(t, []string{"Read(~/**)"}, c.usage().Droppable)
	require.NoError(t, os.RemoveAll(c.home+"/usage"))
	c.sh("cat README.md; make").runs()
	assert.NoDirExists(t, c.home+"/usage")
}

func TestNothingIsUnusedAfterAGap(t *testing.T) {
	c := newChat(t, codex.Name)
	c.skill("tool", "", "Prose.")
	run := c.script("tool")
	c.grant("tool", "Unconfined", "mcp__idle")
	c.sh(run).runs()
	assert.Contains(t, c.usage().Doubt, "outside the sandbox")
	assert.Equal(t, map[string][]string{"Unconfined": {"used"}, "mcp__idle": {"unknown"}}, c.uses())
	assert.Empty(t, c.usage().Droppable)

	c = newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.grant("tool", "WebFetch(domain:a.example)")
	c.write(c.home+"/usage", "in the way")
	c.load("tool").runs()
	c.sh("curl https://a.example").runs()
	require.NoError(t, os.Remove(c.home+"/usage"))
	c.session = "s2"
	c.load("tool").runs()
	c.sh("make").runs()
	assert.Contains(t, c.usage().Doubt, "could not be stored")
	assert.Empty(t, c.usage().Droppable)
}

func TestDroppingNeverWidens(t *testing.T) {
	const secret, rule = "Secret(KEY for a.example)", "WebFetch(GET https://a.example/v1/*)"
	for name, test := range map[string]struct{ declared, granted, droppable []string }{
		"the rule goes with its secret":    {[]string{"Project"}, []string{rule, secret}, []string{secret, rule}},
		"the last rule on a secret's host": {[]string{"Project", secret}, []string{rule, "mcp__idle"}, []string{"mcp__idle"}},
		"a closed list's last host":        {[]string{"Bash(make:*)"}, []string{"WebFetch(domain:a.example)", "WebFetch(domain:b.example)", "Bash(aws:*)"}, []string{"WebFetch(domain:a.example)"}},
	} {
		c := newInstalled(t, claudecode.Name)
		c.install("tool", "", granting(test.declared...))
		c.grant(append([]string{"tool"}, test.granted...)...)
		c.load("tool").runs()
		c.sh("make").runs()
		assert.Equal(t, test.droppable, c.usage().Droppable, name)
	}
}

func TestAManifestsEntryCanOnlyBeBlocked(t *testing.T) {
	const idle = "WebFetch(domain:b.example)"
	c := newInstalled(t, claudecode.Name)
	c.install("tool", "", granting("Project", "Read(~/notes/**)", "Read(~/notes/old/**)", idle))
	c.load("tool").runs()
	c.call("Read", object{"file_path": c.user + "/notes/old/a.md"}).runs()
	u, request := c.usage(), c.request([]string{"tool"})
	assert.Empty(t, u.Droppable)
	require.ErrorIs(t, request.BlockUnused(t.Context(), u.Digest, "Read(~/notes/old/**)"), edit.ErrOutdated, "that would stop what it uses")
	require.ErrorIs(t, request.BlockUnused(t.Context(), "other files", idle), edit.ErrOutdated)
	require.NoError(t, request.BlockUnused(t.Context(), u.Digest, idle))
	c.sh("curl https://b.example").denied("IN_BLOCKED_TOOLS")
	assert.Equal(t, []string{"blocked"}, c.uses()[idle])
}

func TestAKnownUseIsNotedAgainIfItsRecordIsDeleted(t *testing.T) {
	c := newChat(t, claudecode.Name)
	c.skill("tool", "", "Prose.")
	c.grant("tool", "mcp__linear")
	c.load("tool").runs()
	for range 2 {
		c.call("mcp__linear__get_issue", object{}).runs()
		assert.Equal(t, map[string][]string{"mcp__linear": {"used"}}, c.uses())
		require.NoError(t, os.RemoveAll(c.home+"/usage"))
	}
}
