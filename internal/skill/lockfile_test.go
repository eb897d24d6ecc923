package skill

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzLockFile(f *testing.F) {
	hash := `"0x` + strings.Repeat("1", 64) + `"`
	f.Add(`{"format": 2, "skills": [{"folder": "skills/a", "source": "https://a.example/a.git", "commit": "3f2a", "digest": ` + hash + `, "grants": ["Project"]}]}`)
	f.Add(`{"format": 1, "skills": [{"folder": "skills/a", "name": "a.b.eth", "version": 2, "manifestHash": ` + hash + `, "entry": ` + hash +
		`, "chainId": 1, "registry": "0x` + strings.Repeat("1", 40) + `"}]}`)
	f.Add(`{"format": 2, "skills": [{"folder": "../.git/a", "source": "a", "commit": "a", "digest": ` + hash + `}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var lock Lock
		if lock.decode([]byte(text)) != nil {
			return
		}
		for _, skill := range lock.Skills {
			assert.True(t, filepath.IsLocal(skill.Folder), skill.Folder)
			assert.NotContains(t, strings.Split(strings.ToLower(skill.Folder), "/"), ".git")
		}
		written, err := json.Marshal(lock)
		require.NoError(t, err)
		assert.NoError(t, new(Lock).decode(written))
	})
}

func TestALockFilesFaultNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"format\": 1,\n\"skills\": [,]\n}":            "line 3: ",
		"{\n\"format\": \"1\"\n}":                          "line 2: ",
		"{\n\"format\": 1,\n\"skills\": [{\n\"a\": 1}]\n}": "line 4: ",
		"": "line 1: ",
	} {
		assert.ErrorContains(t, new(Lock).decode([]byte(text)), want, text)
	}
}
