package command_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/command"
	"github.com/clawguard/clawguard/internal/policy/paths"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

func newBase(t testing.TB) paths.Base {
	root := t.TempDir()
	return paths.Base{Workspace: root + "/work", Home: root + "/home"}
}

func read(line string, base paths.Base) ([]action.Action, error) {
	return shell.Read(line, shell.Context{Dir: base.Workspace, Home: base.Home})
}

// matches reports whether any of the patterns matches the first program of a line.
func matches(actions []action.Action, patterns ...command.Pattern) bool {
	var index command.Index
	for _, p := range patterns {
		index.Add(p, 0)
	}
	return index.First(&actions[0], &command.Line{Actions: actions}, 0) == 0
}

func TestGrantsAreNarrowAndBlocksBroad(t *testing.T) {
	base := newBase(t)
	for _, c := range []struct {
		pattern, line string
		grant, block  bool
	}{
		{"git log:*", "git log --oneline", true, true},
		{"git log *", "git log", true, true},
		{"git log *", "git logs", false, false},
		{"git log *", "git -C site log", false, true},
		{"git log *", "./git log", false, true},
		{"git log *", "git $verb", false, true},
		{"git push *", "git commit -m push", false, false},
		{"npm run test:*", "npm run test:unit", true, true},
		{"make test", "make test", true, true},
		{"make test", "make -j4 test", false, true},
		{"make test", "make build", false, false},
		{"rm -rf *", "rm a -f -r", false, true},
		{"rm -rf *", "rm -f a", false, false},
		{"./scripts/*", "scripts/../scripts/run a", true, true},
		{"./scripts/*", "./scripts/../run", false, true},
		{"curl * | sh", "curl a | sh", true, true},
		{"curl * | sh", "curl a", false, false},
		{"git *", "$program", false, true},
	} {
		actions, err := read(c.line, base)
		require.NoError(t, err)
		for broad, want := range map[bool]bool{false: c.grant, true: c.block} {
			patterns, err := command.ParsePatterns(c.pattern, base, broad)
			require.NoError(t, err)
			assert.Equal(t, want, matches(actions, patterns...), "%q (broad: %v) on %q", c.pattern, broad, c.line)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{"": "names no program", "git 'log": "closing quote", strings.Repeat("a", 2049): "at most 2048 bytes"} {
		_, err := command.ParsePatterns(text, newBase(t), false)
		assert.ErrorContains(t, err, want)
	}
}

func TestCoversIsSound(t *testing.T) {
	base, random := newBase(t), rand.New(rand.NewPCG(1, 2))
	phrase := func(programs, words string) string {
		pick := func(from string) string { return strings.Fields(from)[random.IntN(len(strings.Fields(from)))] }
		text := pick(programs)
		for range random.IntN(4) {
			text += " " + pick(words)
		}
		return text
	}
	lines := map[string][]action.Action{}
	for range 400 {
		line := phrase("git git git rm ./git bin/git ../work/bin/git GIT", `log push -f -r -rf -C a.txt ./a.txt ../work/a.txt d/a.txt $x "$x"`)
		actions, err := read(line, base)
		require.NoError(t, err)
		lines[line] = actions
	}
	for _, broad := range []bool{false, true} {
		var texts []string
		var patterns []command.Pattern
		var matched []map[string]bool
		for range 250 {
			text := phrase("git git git rm g* * *git bin/git bin/*", "* * log push l* -f -rf -* *.txt a.txt ./a.txt ./* d/*")
			parsed, err := command.ParsePatterns(text, base, broad)
			require.NoError(t, err)
			hits := map[string]bool{}
			for line, actions := range lines {
				if matches(actions, parsed[0]) {
					hits[line] = true
				}
			}
			texts, patterns, matched = append(texts, text), append(patterns, parsed[0]), append(matched, hits)
		}
		checked := 0
		for wide := range patterns {
			for part := range patterns {
				if texts[wide] == texts[part] || !patterns[wide].Covers(patterns[part]) {
					continue
				}
				for line := range matched[part] {
					if checked++; !matched[wide][line] {
						require.Failf(t, "unsound", "%q covers %q (broad: %v), but not %q", texts[wide], texts[part], broad, line)
					}
				}
			}
		}
		assert.Greater(t, checked, 1000)
	}
}

func FuzzPatterns(f *testing.F) {
	for _, pattern := range []string{"!", "for:*", "git log:*", "git:*, npm:*", "rm -rf *", "./scripts/*", "curl * | sh", "* > ~/a", `"$HOME"/a 'b c'`} {
		f.Add(pattern, "git log -rf a | sh > b")
	}
	base := newBase(f)
	f.Fuzz(func(t *testing.T, text, line string) {
		actions, unreadable := read(line, base)
		for _, broad := range []bool{false, true} {
			patterns, err := command.ParsePatterns(text, base, broad)
			first, _, _ := strings.Cut(strings.TrimSuffix(text, ":*"), " ")
			if len(patterns) == 0 && err == nil {
				require.True(t, !broad && syntax.IsKeyword(first), "only a grant of a keyword gives no pattern")
			}
			require.False(t, len(patterns) > 0 && err != nil)
			for _, p := range patterns {
				require.True(t, p.Covers(p))
				if unreadable != nil {
					continue
				}
				if matched := matches(actions, p); actions[0].Unknown {
					require.Equal(t, broad, matched, "an unknown program meets every block and no grant")
				}
			}
		}
	})
}
