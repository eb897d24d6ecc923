package policy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/manifest"
)

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"Project", "Read(~/a/{b,c}/**)", "Bash(git push --force:*)", "WebFetch(GET https://a.test/v1/*)", aSecret, "Env(A*)", "Package(@a/*)", "mcp__a"} {
		f.Add(seed)
	}
	p, err := newWorld(f).load("")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, entry string) {
		d := &manifest.Declaration{AllowedTools: []string{entry}}
		if policy.Validate("", d) != nil {
			return
		}
		require.NotEmpty(t, policy.ReachOfEntry(entry).What())
		require.Empty(t, policy.Widening(d, d))
		require.Empty(t, policy.Without([]string{entry}, []string{entry}))
		p.ProtectedIn(entry)
	})
}

func FuzzAddException(f *testing.F) {
	for _, seed := range []string{"mode: audit # now", "\uFEFFexceptions:\r\n- /b\r\n", "exceptions: /b", `{"exceptions": "/b"}`, "exceptions: []"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		source := policy.Source{Path: filepath.Join(dir, "policy.yaml")}
		require.NoError(t, os.WriteFile(source.Path, []byte(text), 0o600))
		if _, _, err := source.AddException(t.Context(), "/a", filepath.Join(dir, "lock")); err != nil {
			after, err := os.ReadFile(source.Path)
			require.NoError(t, err)
			require.Equal(t, text, string(after))
			return
		}
		file, err := source.Read()
		require.NoError(t, err)
		require.Contains(t, file.Exceptions, "/a")
	})
}

func FuzzBundle(f *testing.F) {
	f.Add(`{"format":1,"files":[{"name":"a.yaml","text":"team: {max_age: 1h, members_may: [mode]}\nexec: {sandbox: {codex: off}}"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		bundle, err := policy.DecodeBundle([]byte(text))
		if err != nil {
			return
		}
		teams, err := bundle.Read()
		if err != nil {
			return
		}
		own := policy.Merge(&policy.File{Exceptions: policy.Strings{"/a"}}).Under(teams)
		require.Equal(t, own.Lets(policy.MayAddExceptions), len(own.Exceptions) > 0)
	})
}
