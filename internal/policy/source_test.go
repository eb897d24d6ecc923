package policy_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestAnEmptiedFileIsAnError(t *testing.T) {
	dir := t.TempDir()
	name, source := filepath.Join(dir, "a.yaml"), policy.Source{Path: dir, Optional: true}
	write := func(text string) {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		require.NoError(t, os.Chtimes(name, time.Unix(1, 0), time.Unix(1, 0)))
	}
	for _, text := range []string{
		"", "\n", "  \r\n\r\n", "# rules: []\n", "\uFEFF", "\uFEFF\r\n", "\xff\xfe", "\xff\xfe\r\x00\n\x00",
		"{}", "{ }\n", "null", "~", "---\n", "---\n...\n", "---\n---\n", "rules:\n",
	} {
		write(text)
		_, err := source.Read()
		assert.ErrorContains(t, err, "a.yaml: it is empty", "%q", text)

		_, _, err = policy.Source{Path: name}.AddException(t.Context(), "/a", filepath.Join(dir, ".lock"))
		assert.ErrorContains(t, err, "it is empty", "an exception would hide the loss: %q", text)
	}
	for _, text := range []string{"\t\n", "\x00\x00\x00", "[]", `""`} {
		write(text)
		_, err := source.Read()
		assert.ErrorContains(t, err, "a.yaml: ", "%q", text)
	}
	for _, text := range []string{"version: 1", `{"version": 1}`, "rules: []", "exceptions: []", "mode: strict"} {
		write(text)
		_, err := source.Read()
		assert.NoError(t, err, text)
	}
}

func TestUnloadedNamesWhatAFolderPassesOver(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.yaml", "b.YML", "c.yaml.txt", "d", ".e.yaml", ".DS_Store", "._a.yaml", ".#a.yaml", ".a.yaml.swp"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "team"), 0o700))
	var names []string
	for _, finding := range (policy.Source{Path: dir}).Unloaded() {
		names = append(names, filepath.Base(finding.Place))
	}
	assert.Equal(t, []string{".e.yaml", "c.yaml.txt", "d", "team"}, names)
}
