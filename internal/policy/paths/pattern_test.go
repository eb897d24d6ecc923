package paths_test

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

var written = paths.Base{Workspace: "/ws", Home: "/home/[me]", Skill: "/skill", AsWritten: true}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func parse(t testing.TB, text string, base paths.Base, broad bool) paths.Pattern {
	p, err := paths.ParsePattern(text, base, broad)
	require.NoError(t, err)
	return p
}

func indexOf(patterns ...paths.Pattern) *paths.Index {
	var x paths.Index
	for id, p := range patterns {
		x.Add(p, int32(id))
	}
	return &x
}

func matches(p paths.Pattern, path string) bool { return indexOf(p).First(path, 0) == 0 }

func TestPatterns(t *testing.T) {
	const narrow, broad = false, true
	base := written
	base.FoldCase = true
	for _, c := range []struct {
		text    string
		broad   bool
		yes, no string
	}{
		{"./data/**", narrow, "/ws/data /ws/data/a/.b", "/ws/database /ws/DATA /ws"},
		{"data", narrow, "/ws/data /ws/data/a", "/ws/x/data"},
		{"../up/*/", narrow, "/up/a /up/a/b", "/up"},
		{"*.md", narrow, "/ws/a.md /ws/.md", "/ws/d/a.md /ws/a.md/b"},
		{"**/*.md", narrow, "/ws/a.md /ws/d/a.md", "/a.md"},
		{"**", narrow, "/ws /ws/a/b", "/etc"},
		{"src/**.go", narrow, "/ws/src/a.go /ws/src/d/a.go", "/ws/a.go"},
		{"a**z", narrow, "/ws/az /ws/ab/c/yz", "/ws/b/z"},
		{"~", narrow, "/home/[me] /home/[me]/a", "/home/m"},
		{"{~,/opt}/{a,b{1,2}}", narrow, "/home/[me]/a /opt/b2/x", "/opt/b"},
		{"${HOME}/a", narrow, "/home/[me]/a", "/ws/a"},
		{"//etc/h?sts", narrow, "/etc/hosts", "/etc/hsts"},
		{"/{baseDir}/out", narrow, "/skill/out/a", "/out"},
		{"${CLAUDE_PLUGIN_ROOT}/*", narrow, "/skill/a", "/skill"},
		{"a[b/[]/[!x]", narrow, "/ws/a[b/[]/y", "/ws/a[b/[]/x"},
		{paths.Escape(`~/$HOME/{baseDir}/[a]*?\`), narrow, `/ws/~/$HOME/{baseDir}/[a]*?\`, `/ws/~/$HOME/{baseDir}/ab?\`},
		{".env", broad, "/.env /x/.ENV /x/.env/bin", "/x/.envrc"},
		{"*.pem", broad, "/x/y/a.PEM", "/x/pem"},
		{".", broad, "/ws/a", "/etc"},
		{"a/b", broad, "/WS/A/b/c", "/x/a/b"},
		{"**/.git/hooks", broad, "/x/.git/hooks/a", "/x/.git"},
		{"/.ssh/config", broad, "/.ßh/conﬁg /.ſsh/CONFIG", "/.sh/config"},
		{"/café", broad, "/CAFE\u0301", "/cafe"},
		{"/stra?e", broad, "/straße", "/strae"},
	} {
		p := parse(t, c.text, base, c.broad)
		for path := range strings.FieldsSeq(c.yes) {
			assert.True(t, matches(p, path), "%s on %s", c.text, path)
		}
		for path := range strings.FieldsSeq(c.no) {
			assert.False(t, matches(p, path), "%s on %s", c.text, path)
		}
	}
	assert.False(t, matches(parse(t, "{baseDir}/**", paths.Base{}, true), "/a"))
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "empty",
		"a/{b":                      "never closed",
		"*/../a":                    "wildcard",
		"$XDG_CONFIG_HOME/a":        "no known folder",
		"~root/.ssh":                "no known folder",
		strings.Repeat("{a,b}", 40): "more than 256",
		strings.Repeat("a**", 40):   "more than 256",
		strings.Repeat("a", 5000):   "limit",
	} {
		_, err := paths.ParsePattern(text, written, true)
		assert.ErrorContains(t, err, want)
	}
	_, err := paths.ParsePattern("~/a", paths.Base{}, true)
	assert.ErrorContains(t, err, "home folder")
}

func TestAloneAndEverything(t *testing.T) {
	env := parse(t, ".env", written, true)
	assert.True(t, matches(env.Alone(), "/x/.env"))
	assert.False(t, matches(env.Alone(), "/x/.env/bin"))
	assert.True(t, matches(env, "/x/.env/bin"))
	assert.True(t, matches(parse(t, "x/**", written, true).Alone(), "/ws/x/y"))
	for _, text := range []string{"**", "*", "/**", "/", "**/*"} {
		assert.True(t, parse(t, text, written, true).Everything(), text)
	}
	assert.True(t, parse(t, "/**", written, false).Everything())
	assert.False(t, parse(t, "**", written, false).Everything())
}

func TestCovers(t *testing.T) {
	for wide, narrow := range map[string]string{
		"./**": "src/*.go", "src": "src/**/a", "**/*.md": "docs/**/a*.md", "{a,b}/*": "a/[xy]", "/**": "~",
	} {
		w, n := parse(t, wide, written, false), parse(t, narrow, written, false)
		assert.True(t, w.Covers(n), wide)
		assert.True(t, n.Covers(n), narrow)
		assert.False(t, n.Covers(w), narrow)
	}
}

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{"./a/**", "~/{a,b}/*.[ch]", "**/x**y", `${CLAUDE_SKILL_DIR}/\*`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, broad := range []bool{false, true} {
			if p, err := paths.ParsePattern(text, written, broad); err == nil {
				require.True(t, p.Covers(p))
			}
			file := path.Clean("/" + text)
			if p, err := paths.ParsePattern(paths.Escape(file), written, broad); err == nil {
				var index paths.Index
				index.Add(p, 0)
				require.Zero(t, index.First(file, 0), "an escaped path matches itself")
			}
		}
	})
}
