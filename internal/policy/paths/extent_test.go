package paths_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clawguard/clawguard/internal/policy/paths"
)

func TestCutGoesByWholeNames(t *testing.T) {
	for _, c := range []struct {
		path, dir, rest string
		within          bool
	}{
		{"/a/b/c", "/a", "b/c", true},
		{"/a", "/a", "", true},
		{"/a", "/", "a", true},
		{"/", "/", "", true},
		{"/ab", "/a", "", false},
		{"/a", "/a/b", "", false},
		{"/a", "", "", false},
		{"", "", "", false},
	} {
		rest, within := paths.Cut(c.path, c.dir)
		assert.Equal(t, c.rest, rest, c)
		assert.Equal(t, c.within, within, c)
		assert.Equal(t, c.within, paths.Within(c.path, c.dir), c)
	}
}
