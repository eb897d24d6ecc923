package evidence_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/evidence"
	"github.com/clawguard/clawguard/internal/policy"
)

func hash(t *testing.T, text string) string {
	var state evidence.State
	require.NoError(t, policy.DecodeJSON([]byte(text), &state))
	require.NoError(t, state.Validate())
	return state.Hash(policy.Place{Home: "/home/u", Workspace: "/work"})
}

// The hashes are those that Node.js computes by Predicate's definition.
func TestKnownHashes(t *testing.T) {
	for want, state := range map[string]string{
		"94d9f6b40a033315b9da2615d8ed4832d184b8fbdbb11bc12d07955ed261d053": `{"terminal": {"command": " make   test ", "cwd": "~/a/../b/",
			"env": {"PATH": "/bin", "npm_token": "x"}, "exit_code": 0, "platform": "linux", "session_id": "s",
			"transcript": "\u001b[32mok\u001b[0m\t<a> 12:00:01  \r\n\n[1.5s] done\n\n"}}`,
		"75660be8a9b8955e207d64c3ce49df1c866e0eedee667529fe2c8d7761f93a15": `{"desktop": {"app_name": " Shop ", "window_title": "` + strings.Repeat("a", 99) + `😀",
			"focused_role": "Button", "focused_name": "Pay  NOW", "platform": "darwin", "tree": {"role": "Window", "children":
			[{"role": "text", "name": "Zebra"}, {"role": "text", "name": "Émile"}, {"role": "button", "name": "_x", "pid": 4}]}}}`,
		"9b627912d17350cca47abed80fde31bb1f6ff589ff111807b8f77c3b336a1a8f": `{"desktop": {"platform": "linux", "tree": {"children": [
			{"name": "🥇 gold"}, {"name": "zebra"}, {"name": "😀"}, {"name": "🦊 fox"}, {"name": "1st"}, {"name": "émile"}, {"name": "it’s a"}, {"name": "it's b"}, {"name": "‘b"},
			{"name": "'a"}, {"name": "₿ pay"}, {"name": "ї"}, {"name": "іа"}, {"name": "…b"}, {"name": "...a"}, {"name": "👍🏽"}, {"name": "👍 ok"}, {"name": "❤️"}]}}}`,
		"b11da1eacb236c5514d7b1cf7546cc5d4d9eb5088b92cdf19902589699c7946b": `{"desktop": {"platform": "win32", "tree_text": "A  b"}}`,
	} {
		assert.Equal(t, "sha256:"+want, hash(t, state), state)
	}
}

func TestWhatCountsInAState(t *testing.T) {
	env := func(name, value string) string { return hash(t, `{"terminal": {"env": {"`+name+`": "`+value+`"}}}`) }
	for _, name := range []string{"aws_region", "CLAWGUARD_REDIS", "ZG_PRIVATE_KEY", "DATABASE_URL", "db_password"} {
		assert.Equal(t, env(name, "one"), env(name, "two"), name)
	}
	assert.NotEqual(t, env("KEYBOARD", "one"), env("KEYBOARD", "two"))
	assert.NotEqual(t, hash(t, `{"terminal": {"exit_code": 0}}`), hash(t, `{"terminal": {}}`))
	assert.Equal(t, hash(t, `{"terminal": {"cwd": "a/", "platform": "linux"}}`), hash(t, `{"terminal": {"cwd": "/work/a", "platform": "linux"}}`))
	assert.Equal(t, hash(t, `{"terminal": {"cwd": "C:/a/../b", "platform": "win32"}}`), hash(t, `{"terminal": {"cwd": "c:\\b", "platform": "win32"}}`))
	long := strings.Repeat(`line\n`, 3000)
	assert.Equal(t, hash(t, `{"terminal": {"transcript": "`+long+`a"}}`), hash(t, `{"terminal": {"transcript": "`+long+long+long+`b"}}`))
	for n := 120; n < 135; n++ {
		text := `{"desktop": {"tree_text": "` + strings.Repeat("a", n)
		assert.Equal(t, hash(t, text+`ς b"}}`), hash(t, text+`Σ b"}}`), n)
	}
	for _, state := range []evidence.State{{}, {Terminal: &evidence.Terminal{}, Desktop: &evidence.Desktop{}}, {Desktop: &evidence.Desktop{Platform: "Linux"}}} {
		assert.Error(t, state.Validate())
	}
}

func TestEachCheckPassesFailsAndNeedsItsEvidence(t *testing.T) {
	sum := strings.Repeat("ab", 32)
	var seen evidence.Evidence
	require.NoError(t, policy.DecodeJSON([]byte(`{"url": "https://shop.example/receipt/7", "text": "2 passed", "exit_code": 0,
		"elements": {"h1": {"count": 2, "text": "Thanks"}, "p": {"count": 0, "text": "Thanks"}},
		"files": {"a": {"exists": true, "sha256": "`+strings.ToUpper(sum)+`"}, "b": {"exists": false, "sha256": "`+sum+`"}}}`), &seen))
	for passing, failing := range map[string]string{
		"url_contains: /receipt":                           "url_contains: /Receipt",
		`url_matches: '/\d+$'`:                             "url_matches: ^/receipt",
		"text_contains: passed":                            "text_contains: failed",
		"text_not_contains: failed":                        "text_not_contains: passed",
		"exit_code: 0":                                     "exit_code: -1",
		"element_exists: h1":                               "element_exists: p",
		"element_not_exists: p":                            "element_not_exists: h1",
		"element_count: {selector: p, count: 0}":           "element_count: {selector: h1, count: 1}",
		"element_text_contains: {selector: h1, text: Tha}": "element_text_contains: {selector: p, text: Tha}",
		"file_exists: a":                                   "file_exists: b",
		"file_not_exists: b":                               "file_not_exists: a",
		"file_sha256: {path: a, sha256: " + sum + "}":      "file_sha256: {path: b, sha256: " + sum + "}",
	} {
		var good, bad policy.Checks
		require.NoError(t, yaml.Unmarshal([]byte(passing), &good))
		require.NoError(t, yaml.Unmarshal([]byte(failing), &bad))
		assert.NoError(t, seen.Failure(good))
		assert.EqualError(t, seen.Failure(good.With(bad...)), "the check "+bad[0].String()+" failed")
		assert.ErrorContains(t, new(evidence.Evidence).Failure(good), "no evidence", passing)
		assert.NotZero(t, *evidence.NeedsOf(good), passing)
	}
	assert.Error(t, seen.Failure(policy.Checks{{Kind: "of_a_newer_version"}}))
	assert.Nil(t, evidence.NeedsOf(nil))
}
