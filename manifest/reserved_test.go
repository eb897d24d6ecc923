package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEntriesThatNoSkillCanDeclare(t *testing.T) {
	for text, want := range map[string]string{
		"## Allowed Tools\n- Read\n- Trusted\n":                 "SKILL.md:3: a skill cannot declare Trusted",
		"---\nname: a\nallowed-tools: Read, Unconfined\n---\n":  "SKILL.md:3: a skill cannot declare Unconfined",
		"[CAPABILITIES]\nallowed_tools:\n  - Trusted(a)\n":      "SKILL.md:3: a skill cannot declare Trusted",
		"## Allowed Tools\n- Project(./src)\n":                  "SKILL.md:2: Project takes no scope",
		"## Allowed Tools\n- Read\n## Blocked Tools\n- Project": "SKILL.md:4: Project cannot be blocked",
	} {
		_, err := parse("SKILL.md", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestProjectInAllowedToolsIsADeclaration(t *testing.T) {
	for list, want := range map[string]bool{"Read Grep": true, "Read Project": false} {
		skill, err := parse("SKILL.md", []byte("---\nallowed-tools: "+list+"\n---\n"))
		require.NoError(t, err)
		assert.Equal(t, want, skill.OnlyPreapproves(), list)
	}
}

func TestOneSlashInFrontmatterIsPointedOut(t *testing.T) {
	skill, err := parse("SKILL.md", []byte("---\nallowed-tools: Read(//etc/**) Read(/${CLAUDE_PLUGIN_ROOT}/a) Bash(/bin/ls)\ndisallowed-tools: Edit(/src/**)\n---\n## Allowed Tools\n- Read(/srv)\n"))
	require.NoError(t, err)
	require.Len(t, skill.Warnings, 1)
	assert.Equal(t, 3, skill.Warnings[0].Line)
	assert.Contains(t, skill.Warnings[0].Message, "write Edit(./src/**) or Edit(//src/**)")
}
