package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestAGrantToReadCoversProgramsThatOnlyPrint(t *testing.T) {
	w := newWorld(t, "data/a", "data/secret")
	w.under("Read(./data/**); !Read(./data/secret)", "").
		allows("Bash cat data/a", "Bash cd data && sed -n 1,20p a | head -n 3", "Bash ls -la data", "Bash grep -n x data/a", "Bash cat @skill/scripts/run.sh").
		denies("Bash cat keep", "Bash cat data/a keep", "Bash cat data/a - < keep", "Bash cat data/secret", "Bash ls", "Bash cat", `Bash cat "$f"`, "Bash cat data/a > data/b",
			"Bash cat data/a; rm data/a", "Bash sed -i s/a/b/ data/a", "Bash ./cat data/a", "Bash LD_PRELOAD=x cat data/a", `Bash cat data/a - <<< "$TOKEN"`)
	w.under("Read; Bash(git log:*)", "").allows("Bash git log -1 && cat keep | wc -l").denies("Bash cat /etc/hosts", "Bash cat .env")
	w.under("Grep", "").allows("Bash grep -r x data").denies("Bash cat keep")
	w.under("Read; !Bash(cat:*)", "").allows("Bash head keep").answers(policy.InBlockedTools, "Bash cat keep")
	w.under("Read; !Bash", "").answers(policy.InBlockedTools, "Bash cat keep")
	w.under("Read", rules("effect: deny, action: shell.execute")).answers(policy.PolicyDenied, "Bash cat keep")
}

func TestThePluginsRootIsNotTheSkillsFolder(t *testing.T) {
	w := newWorld(t, "../plugin/.claude-plugin/plugin.json", "../plugin/bin/tool", "../plugin/data/a", "../plugin/skills/one/bin/tool")
	p, err := w.load("")
	require.NoError(t, err)
	entries := declaration("Bash(${CLAUDE_PLUGIN_ROOT}/bin/*); Read(${CLAUDE_PLUGIN_ROOT}/data/**)")
	compiled, err := p.Compile(policy.Skill{Dir: w.root + "/plugin/skills/one", Declaration: entries})
	require.NoError(t, err)
	guard{w, compiled, compiled}.allows("Bash ../plugin/bin/tool", "Read ../plugin/data/a").denies("Bash ../plugin/skills/one/bin/tool")

	w.under("Bash(${CLAUDE_PLUGIN_ROOT}/scripts/*)", "").allows("Bash @skill/scripts/run.sh") // a skill in no plugin stands for one
}

func TestADenialNamesTheSubcommand(t *testing.T) {
	g := newWorld(t).under("Bash(git add:*)", "")
	call := g.call("Bash git log --oneline")
	decision := g.Decide(&call)
	assert.Contains(t, decision.Message(), `it would run "git log"`)
	assert.Equal(t, "Bash(git log:*)", decision.Grant())
}
