//go:build unix

package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/manifest"
)

func TestATicketTellsTheUsersVariablesFromALines(t *testing.T) {
	ticket := Ticket{Session: "s", UserHome: "/home/me", Skills: []Bound{{Declaration: &manifest.Declaration{AllowedTools: []string{"Secret(KEY for a.test)"}}}}}
	users := []string{"PATH=/bin", "HTTPS_PROXY=http://me:p@ss@proxy.test", "KEY=value", "VAULT=mine", "PWD=/a"}
	ticket.noteVariables(users)
	assert.Len(t, ticket.Users.Digests, 3)
	plain := []string{"HTTPS_PROXY=http://proxy.test", "PATH=/bin"}
	assert.Equal(t, append(plain, users[0], users[1], "VAULT=mine", "HOME=/home/me"), ticket.UsersEnvironment(users))
	assert.Equal(t, append(plain, "HOME=/home/me"), ticket.UsersEnvironment([]string{"PATH=.", "HTTPS_PROXY=", "VAULT=other", "HOME=.", "BASH_ENV=x"}))
}

func TestATicketHoldsNoValue(t *testing.T) {
	t.Setenv("USERS_TOKEN", "hunter2")
	c := confining(t, openclaw.Name, "Bash")
	c.confined(c.call("exec", object{"command": "make", "env": object{"TOKEN": "hunter2"}}).runs())
	long := "TOKEN=hunter2 make #" + strings.Repeat("x", maxArgument)
	ticket, _ := c.confined(c.sh(long).runs())
	assert.Equal(t, long, ticket.Text)
	files, err := filepath.Glob(filepath.Join(c.home, ticketFolder, "*"))
	require.NoError(t, err)
	require.Len(t, files, 2)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "hunter2")
	}
}

func TestTheModelCannotChooseOrRunASource(t *testing.T) {
	c := newChat(t, openclaw.Name)
	for _, command := range []string{"clawguard secret", "clawguard secret KEY --command true", "clawguard --json secret KEY --remove", "echo 'secrets:' >>~/.clawguard/config.yaml"} {
		c.sh(command).denied("protect-guard")
	}
}

func TestAQuestionLeavesOutASecretThatTheLineSets(t *testing.T) {
	c := newChat(t, openclaw.Name)
	r := c.sh("MODE=development API_TOKEN='hunter2hunter2' git push --force").asks("MODE=development API_TOKEN='…' git push")
	assert.NotContains(t, r.Message, "hunter2")
}
