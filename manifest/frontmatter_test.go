package manifest

import (
	"strings"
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

func TestTheVersionIsKeptAsWritten(t *testing.T) {
	for fields, want := range map[string]string{
		"version: 1.2.0":                         "1.2.0",
		"version: 1.10":                          "1.10",
		"version: 'v2.0.0-rc.1' # soon":          "v2.0.0-rc.1",
		"metadata:\n  version: \"1.0\"":          "1.0",
		"metadata: {author: a, version: 3}":      "3",
		"metadata: {version: 3}\nversion: 4":     "4",
		"version: 4\nmetadata: {version: 3}":     "4",
		"metadata: {version: 3}\nversion: ''":    "3",
		"description: not: YAML\nversion: 1.2.0": "1.2.0",
		"version: \"1\\e[2J\"":                   "1 [2J",
		"version:":                               "",
		"version: [1, 2]":                        "",
		"metadata: {other: {version: 3}}":        "",
		"version: " + strings.Repeat("1", 65):    "",
	} {
		skill, err := parse("SKILL.md", []byte("---\n"+fields+"\n---\n"))
		require.NoError(t, err, fields)
		assert.Equal(t, want, skill.Version, fields)
	}
}
