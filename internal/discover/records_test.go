package discover

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
)

// No record can vouch for a commit, or give an origin with a token, an option or a path that leaves its source.
func FuzzRecords(f *testing.F) {
	f.Add(`{"skills": {"a": {"sourceUrl": "https://me:token@a.example/a.git?b", "skillPath": "../a/SKILL.md", "ref": "--a"}}}`)
	f.Add(`{"skills": {"a": {"source": "acme/skills", "sourceType": "gitlab", "ownerHandle": "acme"}}}`)
	f.Add("dependencies:\n- {repo_url: acme/skills, host: a.example, resolved_ref: refs/tags/v1, deployed_files: [.agents/skills/a/SKILL.md]}\n")
	f.Add("---\nmetadata:\n  github-repo: https://github.com/acme/skills\n  github-path: skills/a\n---\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, record string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(record), 0o600))
		origins := []manifest.Origin{readGHMarks(dir)}
		for _, kind := range projectLocks {
			for _, origin := range kind.read([]byte(record)) {
				origins = append(origins, origin)
			}
		}
		for _, origin := range origins {
			assert.Empty(t, origin.Commit)
			assert.False(t, strings.ContainsFunc(origin.Source+origin.Path+origin.Ref, hidden), origin)
			assert.False(t, strings.HasPrefix(origin.Source, "-") || strings.HasPrefix(origin.Ref, "-"), origin)
			assert.True(t, origin.Path == "" || filepath.IsLocal(origin.Path), origin)
			if u, err := url.Parse(origin.Source); err == nil && u.Scheme == "https" {
				assert.Nil(t, u.User, origin)
				assert.Empty(t, u.RawQuery, origin)
			}
		}
	})
}
