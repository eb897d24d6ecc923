package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSandboxSettingMergesByHost(t *testing.T) {
	for _, tt := range []struct {
		files           []string
		openclaw, codex Confined
	}{
		{[]string{"null"}, "", ""},
		{[]string{"declared", "null"}, ConfineDeclared, ConfineDeclared},
		{[]string{"{openclaw: published}", "{gemini: declared}"}, ConfinePublished, ""},
		{[]string{"{openclaw: published}", "off"}, ConfineNone, ConfineNone},
		{[]string{"declared", "{codex: off}"}, ConfineDeclared, ConfineNone},
		{[]string{`{"*": published, codex: off}`}, ConfinePublished, ConfineNone},
	} {
		var files []*File
		for _, value := range tt.files {
			file, err := ParseFile("p.yaml", []byte("version: 1\nexec: {sandbox: "+value+"}"))
			require.NoError(t, err)
			files = append(files, file)
		}
		merged := Merge(files...).Exec.Sandbox
		assert.Equal(t, []Confined{tt.openclaw, tt.codex}, []Confined{merged.In("openclaw"), merged.In("codex")}, tt.files)
	}
	for _, value := range []string{"true", "[published]", "{claude: off}", "{codex: on}", "{codex: }", `""`} {
		_, err := ParseFile("p.yaml", []byte("version: 1\nexec: {sandbox: "+value+"}"))
		assert.ErrorContains(t, err, "line 2: exec.sandbox", value)
	}
}
