package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"github.com/clawguard/clawguard/internal/policy"
)

func TestAddExceptionKeepsTheRestOfTheFile(t *testing.T) {
	for before, after := range map[string]string{
		"# Mine.\n\nmode: audit # for now":           "# Mine.\n\nmode: audit # for now\nexceptions:\n  - \"/a\"\n",
		"\uFEFFexceptions:\r\n- /b # why\r\n":        "\uFEFFexceptions:\r\n- \"/a\"\r\n- /b # why\r\n",
		"exceptions:\n    - /b\n\nrules: []\n":       "exceptions:\n    - \"/a\"\n    - /b\n\nrules: []\n",
		"exceptions: []\n":                           "exceptions: [\"/a\"]\n",
		"exceptions: # none\nmode: audit\n":          "exceptions: [\"/a\"] # none\nmode: audit\n",
		"exceptions: /b # why\n":                     "exceptions: \n  - \"/a\"\n  - /b # why\n",
		`{"metadata": "é", "exceptions": ["/b"]}`:    `{"metadata": "é", "exceptions": ["/a", "/b"]}`,
		`{"exceptions": "/b"}`:                       `{"exceptions": ["/a", "/b"]}`,
		"{\n\t\"version\": 1\n}\n":                   "{\"exceptions\": [\"/a\"], \n\t\"version\": 1\n}\n",
		"exceptions: [/a]\n":                         "exceptions: [/a]\n",
		"metadata: &m [/b]\nexceptions: *m\n":        "",
		"rules: [{effect: deny, action: a, oops: }]": "",
	} {
		dir := t.TempDir()
		target, link := filepath.Join(dir, "real"), filepath.Join(dir, "policy.yaml")
		require.NoError(t, os.WriteFile(target, []byte(before), 0o600))
		require.NoError(t, os.Chmod(target, 0o640))
		require.NoError(t, os.Symlink(target, link))
		_, added, err := policy.Source{Path: link}.AddException(t.Context(), "/a", filepath.Join(dir, "lock"))
		if assert.Equal(t, after == "", err != nil, "%s: %v", before, err); after == "" {
			after = before
		}
		assert.Equal(t, after != before, added, before)
		text, err := os.ReadFile(target)
		require.NoError(t, err)
		assert.Equal(t, after, string(text))
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.EqualValues(t, 0o640, info.Mode())
	}
}

func TestConcurrentExceptionsAreAllKept(t *testing.T) {
	source, lock := policy.Source{Path: t.TempDir()}, filepath.Join(t.TempDir(), "lock")
	var adders sync.WaitGroup
	for i := range 16 {
		adders.Go(func() {
			_, _, err := source.AddException(t.Context(), fmt.Sprint("localhost:", 3000+i/2), lock)
			assert.NoError(t, err)
		})
	}
	adders.Wait()
	file, err := source.Read()
	require.NoError(t, err)
	assert.Len(t, file.Exceptions, 8)
}

func TestADenialsCommandLiftsThatDenialAlone(t *testing.T) {
	requests := [][2]string{
		{"Read", ".env"}, {"Read", "api/.env"}, {"Read", ".env.local"}, {"Read", "linked/.env"},
		{"Read", "my app [v2]/.env"}, {"Read", "my app v/.env"}, {"Read", "it's {a,b} $x*/.env"}, {"Read", "it's a $x/.env"},
		{"Read", "~/.ssh/config"}, {"Read", "~/.ssh/id_ed25519"},
		{"Write", ".git/hooks/pre-commit"}, {"Write", ".git/hooks/pre-push"}, {"Write", ".git/config"},
		{"Bash", "grep -r region ~/.aws"}, {"Grep", "~/.docker"},
		{"WebFetch", "http://localhost:3000/a"}, {"WebFetch", "http://localhost:3001/"}, {"WebFetch", "http://[::1]:8080/"}, {"WebFetch", "http://[::1]:8081/"},
	}
	place := policy.Place{Workspace: t.TempDir(), Home: t.TempDir()}
	require.NoError(t, os.Mkdir(filepath.Join(place.Workspace, "linked"), 0o700))
	require.NoError(t, os.Symlink("../settings.txt", filepath.Join(place.Workspace, "linked/.env")))
	decide := func(source policy.Source) (decisions []policy.Decision) {
		loaded, err := policy.Load(source, place)
		require.NoError(t, err)
		rules, err := loaded.Compile(policy.Skill{})
		require.NoError(t, err)
		for _, request := range requests {
			decisions = append(decisions, rules.Decide(new(loaded.Request(request[0], request[1]))))
		}
		return decisions
	}
	for i, denial := range decide(policy.Source{}) {
		printed := regexp.MustCompile("`clawguard policy allow (.*)`").FindStringSubmatch(denial.Message())
		require.NotNil(t, printed, denial.Message())
		words, err := shell.Fields(printed[1], nil)
		require.NoError(t, err)
		require.Len(t, words, 1)
		source := policy.Source{Path: t.TempDir()}
		exception, err := policy.ExceptionFor(words[0], source, place)
		require.NoError(t, err)
		assert.True(t, exception.Protected, words)
		_, _, err = source.AddException(t.Context(), exception.Target, filepath.Join(t.TempDir(), "lock"))
		require.NoError(t, err)
		for k, decision := range decide(source) {
			assert.Equal(t, k == i, decision.Allowed(), "%s after allowing %s", requests[k], words)
		}
	}
}

func TestExceptionFor(t *testing.T) {
	place := policy.Place{Workspace: "/example/work", Home: "/example/home", GuardHome: "/example/guard"}
	for typed, want := range map[string]policy.Exception{
		".env":                     {"/example/work/.env", true},
		"../other/.env":            {"/example/other/.env", true},
		"~/.ssh/":                  {"/example/home/.ssh", true},
		"~/.ssh/**":                {"~/.ssh/**", true},
		"**/.env.test":             {"**/.env.test", true},
		"README.md":                {"/example/work/README.md", false},
		"http://localhost:3000/a?": {"localhost:3000", true},
		"https://example.com/":     {"example.com:443", false},
		"10.0.0.0/8":               {"10.0.0.0/8", true},
	} {
		got, err := policy.ExceptionFor(typed, policy.Source{}, place)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got)
	}
	for _, typed := range []string{"/example/guard", "/example/guard/**", "~/.clawguard/config.yaml", ".claude/settings.json", "/example/policy.yaml"} {
		_, err := policy.ExceptionFor(typed, policy.Source{Path: "/example/policy.yaml"}, place)
		assert.ErrorIs(t, err, policy.ErrGuardsOwn, typed)
	}
}

func TestWhatOfAGrantIsStillProtected(t *testing.T) {
	p, err := newWorld(t).load("defaults: {effect: deny}\nexceptions: ['127.0.0.1:8080', ~/.aws]")
	require.NoError(t, err)
	for grant, want := range map[string]string{
		"WebFetch(GET http://127.0.0.1:8080/*)": "", "WebFetch(domain:127.0.0.1)": "", "Secret(A for 127.0.0.1:8080)": "",
		"WebFetch(http://127.0.0.1:9/*)": "127.0.0.1:9", "WebFetch(domain:localhost)": "localhost", "WebFetch(domain:a.test)": "",
		"Read(~/.aws/**)": "", "Read(~/.ssh/**)": "~/.ssh", "Read(~/notes/**)": "", "WebFetch": "",
	} {
		assert.Equal(t, want, p.ProtectedIn(grant), grant)
	}
	assert.Empty(t, p.Approving("WebFetch(domain:localhost)").ProtectedIn("WebFetch(http://127.0.0.1:9/*)"), "a yes has lifted it")
}
