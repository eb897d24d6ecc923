package paths_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func randomJoin(r *rand.Rand, most int, parts ...string) string {
	var text string
	for range 1 + r.IntN(most) {
		text += "/" + pick(r, parts...)
	}
	return text
}

func randomGlob(r *rand.Rand) string {
	return randomJoin(r, 5, "a", "b", "a", "ab", "**", "**", "**", "*", "a*", "*b", "a*b", "?", "[ab]", "[!a]*", "{a,ab}", "*a*", "B")
}

func randomSubject(r *rand.Rand) string {
	return randomJoin(r, 7, "a", "b", "a", "b", "ab", ".b", "aab", "B")
}

// reference matches segment by segment, trying every length for each "**".
func reference(glob, path []string) bool {
	switch {
	case len(glob) == 0:
		return len(path) == 0
	case glob[0] == "**":
		return reference(glob[1:], path) || len(path) > 0 && reference(glob, path[1:])
	}
	return len(path) > 0 && doublestar.MatchUnvalidated(glob[0], path[0]) && reference(glob[1:], path[1:])
}

func TestIndexAgreesWithDoublestar(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	hits := 0
	for range 500 {
		var globs []string
		var x paths.Index
		for id := range int32(12) {
			globs = append(globs, randomGlob(r))
			x.Add(parse(t, globs[id], written, false).Alone(), id)
		}
		for range 30 {
			path, want := randomSubject(r), int32(math.MaxInt32)
			for id := int32(11); id >= 0; id-- {
				match := reference(strings.Split(globs[id], "/"), strings.Split(path, "/"))
				// doublestar misses some paths where a trailing "**" takes nothing.
				if !strings.HasSuffix(globs[id], "**") {
					require.Equal(t, doublestar.MatchUnvalidated(globs[id], path), match, "%s on %s", globs[id], path)
				}
				if match {
					want = id
					hits++
				}
				if got := x.First(path, id); got != want {
					require.Equal(t, want, got, "%q from %d on %s", globs, id, path)
				}
				if x.FirstTree(path, id) == id {
					require.True(t, match && x.First(path+randomSubject(r), id) == id, "%s on %s", globs[id], path)
				}
			}
		}
	}
	assert.Greater(t, hits, 5000)
}

func TestCoversIsSound(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	base, checked := written, 0
	base.FoldCase = true
	for range 20000 {
		a, b := randomGlob(r), randomGlob(r)
		wide, narrow := parse(t, a, base, r.IntN(3) == 0), parse(t, b, base, r.IntN(3) == 0)
		if wide.Everything() || !wide.Covers(narrow) {
			continue
		}
		w, n := indexOf(wide), indexOf(narrow)
		for range 100 {
			if path := randomSubject(r); n.First(path, 0) == 0 {
				require.Zero(t, w.First(path, 0), "%s covers %s, but not %s", a, b, path)
				checked++
			}
		}
	}
	assert.Greater(t, checked, 2000)
}

func TestTreeAndInside(t *testing.T) {
	for _, c := range []struct {
		text, path   string
		tree, inside bool
	}{
		{"/h/.ssh/**", "/", false, true},
		{"/h/.ssh/**", "/h", false, true},
		{"/h/.ssh/**", "/h/.ssh", true, true},
		{"/h/.ssh", "/h/.ssh/d", true, true},
		{"/h/.ssh/**", "/h/src", false, false},
		{"/h/*/key.*", "/h/x", false, true},
		{"/h/*.md", "/h/a.md", false, false},
		{"/h/**/*", "/h/a", true, true},
		{"**/.git/hooks", "/x/.git", false, true},
		{"**/.git/hooks", "/x", false, false},
		{"**/*.pem", "/", false, false},
		{".env", "/ws", false, false},
		{"src/**/*.pem", "/ws", false, false},
		{"src/**/*.pem", "/ws/src", false, false},
		{"**", "/", true, true},
	} {
		x := indexOf(parse(t, c.text, written, true))
		assert.Equal(t, c.tree, x.FirstTree(c.path, 0) == 0, "tree: %s at %s", c.text, c.path)
		assert.Equal(t, c.inside, x.FirstInside(c.path, 0) == 0, "inside: %s at %s", c.text, c.path)
	}
}

func TestManyDoubleStarsDoNotBacktrack(t *testing.T) {
	p := parse(t, strings.Repeat("/**/a", 30)+"/**/b", written, true)
	assert.False(t, matches(p, strings.Repeat("/a", 2000)))
	assert.True(t, matches(p, strings.Repeat("/a", 2000)+"/b"))
}

func workload(b *testing.B, size int) *paths.Index {
	var x paths.Index
	for id := range size {
		text, broad := fmt.Sprintf("/ws/proj%d/**", id), id%4 == 3
		if broad {
			text = fmt.Sprintf("**/*.k%d", id)
		}
		x.Add(parse(b, text, written, broad), int32(id))
	}
	return &x
}

func BenchmarkFirst(b *testing.B) {
	for _, size := range []int{6, 20, 1000} {
		x, allow, deny := workload(b, size), size/4*4-2, size/4*4-1
		subjects := [...]string{fmt.Sprintf("/ws/proj%d/src/main.go", allow), fmt.Sprintf("/ws/other/id.k%d", deny), "/etc/ssl/cert.txt"}
		want := [...]int32{int32(allow), int32(deny), math.MaxInt32}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if x.First(subjects[i%3], 0) != want[i%3] {
					b.Fatal("wrong answer for", subjects[i%3])
				}
			}
		})
	}
}

func BenchmarkCompile100(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		workload(b, 100)
	}
}
