package hook

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/hosts/codex"
	"github.com/clawguard/clawguard/internal/hosts/openclaw"
)

func TestAProjectsScriptIsConfinedOnlyWhileAPinnedListBinds(t *testing.T) {
	start := func(host string) installed {
		c := newInstalled(t, host)
		c.write(filepath.Join(c.workspace, "report.sh"), "echo done\n")
		c.install("pinned", "", granting("Bash(sh report.sh:*)", "Bash(make:*)"))
		c.load("pinned").runs()
		return c
	}
	c := start(openclaw.Name)
	assert.NotNil(t, c.sh("sh report.sh").runs().Params)
	assert.Nil(t, c.sh("make").runs().Params, "it is no script")
	c.say("Now something else.")
	assert.Nil(t, c.sh("sh report.sh").runs().Params, "the list no longer binds")

	start(codex.Name).sh("sh report.sh").runs() // where there is no sandbox, its grant is enough
}
