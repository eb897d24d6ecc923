package hook

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/hosts/copilot"
	"github.com/clawguard/clawguard/internal/hosts/cursor"
)

func TestASkillsCodeIsConfinedOnce(t *testing.T) {
	eachSetUp(t, func(e *editor) {
		run := "python3 " + e.skill("tool", "Prose.") + "/run.py"
		e.write(strings.Fields(run)[1], "print(1)\n")
		r := e.sh(run).runs()
		require.NotNil(e, r.Params)
		assert.Equal(e, 1, strings.Count(r.Params["command"].(string), RunCommand))
		e.sh(r.Params["command"].(string)).denied("protect-guard")

		// A call that is a question too is confined after the yes.
		r = e.sh("cat .env; " + run)
		if e.host == cursor.Name || e.host == copilot.Name {
			r.denied("guard allow")
			e.say(regexp.MustCompile(`guard allow \w+`).FindString(r.Message)).runs()
			r = e.sh("cat .env; " + run).runs()
		} else {
			r.protected(dotenv)
			assert.Equal(e, 1, e.questions)
		}
		assert.Contains(e, r.Params["command"], RunCommand)
		e.sh("cat .env").runs()
	})
}
