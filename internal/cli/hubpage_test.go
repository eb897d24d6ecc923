package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// office follows docs/hub.md, with a home for each person whom a prompt names.
type office struct {
	reader
	people map[string]reader
	// url is the hub's, and invitations is what `hub invite` has printed.
	url, invitations string
}

// serve starts the hub on loopback, and returns its first line.
func (o *office) serve(person reader, command string) string {
	cmd := person.shell("exec " + strings.Replace(command, ":8443", "127.0.0.1:0", 1))
	out, err := cmd.StdoutPipe()
	require.NoError(o, err)
	require.NoError(o, cmd.Start())
	o.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	first, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(o, err)
	o.url = regexp.MustCompile(`https://\S+`).FindString(first)
	return first
}

// follow returns the number of commands in a block. In what the page shows, … stands for any text.
func (o *office) follow(block string) int {
	examples := regexp.MustCompile(`(?m)^(\w+)\$ (.*?)(?: +#.*)?\n((?:[^$\n]*\n)*)`).FindAllStringSubmatch(block, -1)
	for _, example := range examples {
		name, command, shown := example[1], example[2], example[3]
		if _, known := o.people[name]; !known {
			o.people[name] = reader{o.T, o.TempDir(), o.dir}
		}
		var said string
		if strings.Contains(command, "hub serve") {
			said = o.serve(o.people[name], command)
		} else if strings.Contains(command, " run ") && exec.CommandContext(o.Context(), "bwrap", "--unshare-user", "--ro-bind", "/", "/", "true").Run() != nil {
			o.Skip("the sandbox cannot start here")
		} else {
			own := regexp.MustCompile(`(?m)^` + name + ` .*`).FindString(o.invitations)
			out, err := o.people[name].shell(strings.Replace(command, "LINK", linkPattern.FindString(own)+" --yes", 1)).CombinedOutput()
			require.Equal(o, strings.HasPrefix(shown, "DENY"), err != nil, "%s: %v\n%s", command, err, out)
			said, o.invitations = string(out), o.invitations+string(out)
		}
		shown = regexp.QuoteMeta(strings.ReplaceAll(strings.TrimSpace(shown), "https://build01:8443", o.url))
		assert.Regexp(o, strings.ReplaceAll(shown, "…", ".*"), said, command)
	}
	return len(examples)
}

func TestTheHubsPageRunsAPrivateSkillInSevenCommands(t *testing.T) {
	t.Parallel()
	o := &office{reader: newReader(t), people: map[string]reader{}}
	require.NoError(t, os.WriteFile(filepath.Join(o.dir, "team-policy.yaml"), []byte(blocksOf(t, "docs/hub.md", "yaml")[0]), 0o600))
	out, err := o.shell("git init -q && git -c user.name=Lee -c user.email=lee@example.com commit -q --allow-empty -m 'Add the login page'").CombinedOutput()
	require.NoError(t, err, "%s", out)

	blocks := blocksOf(t, "docs/hub.md", "console")
	commands := o.follow(blocks[0])
	assert.Equal(t, strings.Count(blocks[0], "$ "), commands)
	assert.LessOrEqual(t, commands, 7)
	assert.Len(t, o.people, 3)
	assert.Equal(t, 1, o.follow(blocks[1]))
}
