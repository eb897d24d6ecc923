//go:build unix

package hook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
	"github.com/clawguard/clawguard/internal/landlock"
)

func TestAProgramGetsOnlyTheVariablesThatTheLineSurelySets(t *testing.T) {
	for line, want := range map[string]string{
		"python": "", "A=1 B=$(x) python": "A B", "A+=1 python": "", "A=1 true; python": "", "python; export A=1": "",
		"export A=1; python": "A", "A=1; export A; python": "A", "export A; python": "", "cd d && export A=1 && python": "A",
		"export A=1 && cd d; x | python": "A", "cd d && export A=1; python": "", "x || export A=1 && python": "", "! export A=1 && python": "",
		"(export A=1); python": "", "export A=1 & python": "", "export A=1 | python": "", "if x; then export A=1; fi; python": "",
		"export A=1 <missing; python": "", "export A=$(python)": "", "export A=1 && python &": "A",
	} {
		at := strings.Index(line, "python") + 1
		found := findPrograms(line, []int{at})
		require.NotNil(t, found, line)
		assert.Equal(t, want, strings.Join(found[at], " "), line)
	}
}

func TestALineIsConfinedWholeWhereAPrefixWouldNotDo(t *testing.T) {
	for line, word := range map[string]string{
		"source a.sh": "source", "exec python": "exec", "echo `python`": "python", "f() { :; }; f x": "f x", "LD_PRELOAD=./a.so python": "python",
		"export LD_AUDIT=./a.so; python": "python", "echo python": "python",
	} {
		assert.Nil(t, findPrograms(line, []int{strings.Index(line, word) + 1}), line)
	}
}

func TestACallsVariablesReachItsCode(t *testing.T) {
	if _, err := landlock.Version(); err != nil {
		t.Skip(err)
	}
	c := newChat(t, openclaw.Name)
	c.skill("plain", "", "Prose.")
	c.say("/plain").runs()
	r := c.call("exec", object{"command": "python3 -c 1", "env": object{"API_TOKEN": "given"}}).runs()
	ticket, err := OpenTicket(config.Home(c.home), strings.Fields(r.Params["command"].(string))[4], "")
	require.NoError(t, err)
	assert.Equal(t, []string{"API_TOKEN"}, ticket.Exported)
	assert.Equal(t, object{"API_TOKEN": "given"}, r.Params["env"])

	r = c.call("exec", object{"command": "python3 -c 1", "env": object{"BASH_ENV": "./x"}}).runs()
	ticket, _ = c.confined(r)
	assert.Equal(t, []string{"BASH_ENV"}, ticket.Moved)
	assert.Equal(t, object{MovedPrefix + "BASH_ENV": "./x"}, r.Params["env"])
}
