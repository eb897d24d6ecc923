package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARootedPathInFrontmatterHasTwoReadings(t *testing.T) {
	for text, want := range map[string]struct {
		entries  string
		warnings int
	}{
		front + "disallowed-tools: Edit(/src/**)\n---\n":                                  {"+a.x -Edit(./src/**) -Edit(/src/**)", 1},
		front + "disallowed-tools:\n  - Read(/a)\n  - Bash(/bin/rm:*)\n---\n":             {"+a.x -Bash(/bin/rm:*) -Read(./a) -Read(/a)", 1},
		front + "disallowed-tools: Edit(//src/**), Read(/${CLAUDE_PLUGIN_ROOT}/a)\n---\n": {"+a.x -Edit(//src/**) -Read(/${CLAUDE_PLUGIN_ROOT}/a)", 0},
		"---\nallowed-tools: Read(/src/**)\n---\n":                                        {"+Read(/src/**)", 1},
		block + "- Edit(/src/**)\n":                                                       {"+a.x -Edit(/src/**)", 0},
	} {
		skill, err := parse("SKILL.md", []byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want.entries, summary(skill), text)
		assert.Len(t, skill.Warnings, want.warnings, text)
	}
}
