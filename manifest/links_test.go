package manifest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/limits"
)

func tryPackCopy(t *testing.T, dir string) (*Package, error) {
	s, err := Read(dir, "")
	require.NoError(t, err)
	return s.PackCopy(Origin{}, func([]Content) (*Declaration, error) { return &Declaration{}, nil })
}

func TestALinkToAFolderIsPinnedAsItsCopy(t *testing.T) {
	linked := newSkill(t, tree{"docs/a": "1", "docs/b/c": "-> ../a", "docs.md": "2", "docs0": "3", "x/refs": "-> ../docs"})
	copied := newSkill(t, tree{"docs/a": "1", "docs/b/c": "1", "docs.md": "2", "docs0": "3", "x/refs/a": "1", "x/refs/b/c": "1"})
	p := mustPack(t, linked)
	assert.Equal(t, mustPack(t, copied).Hash, p.Hash)

	tree{"docs/new": ""}.write(t, linked)
	changes, err := p.Manifest.CompareCopy(linked)
	require.NoError(t, err)
	assert.Equal(t, []Change{{"docs/new", Added}, {"x/refs/new", Added}}, changes)
}

func TestLinksToFoldersThatCannotBePinned(t *testing.T) {
	many := tree{}
	for i := 0; i*i <= limits.MaxFolderVisits; i++ {
		many[fmt.Sprint("docs/", i)], many[fmt.Sprint("link", i)] = "", "-> docs"
	}
	for want, files := range map[string]tree{
		"up: the link":        {"up": "-> .."},
		"circle: a link must": {"a/circle": "-> ../b", "b/back": "-> ../a"},
		"deps: a link must":   {"deps": "-> node_modules/x", "package.json": "{}", "node_modules/x/a.js": ""},
		"hooks: a link must":  {"hooks": "-> a/.git/hooks", "a/.git/hooks/run": ""},
		".git: a link must":   {"a/.git": "-> ../node_modules", "package.json": "{}", "node_modules/config": ""},
		"far past the limit":  many,
	} {
		_, err := tryPackCopy(t, newSkill(t, files))
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyTheNestedRepositoriesThatWereAdoptedArePassedOver(t *testing.T) {
	dir := newSkill(t, tree{"lib/.git/HEAD": "1", "lib/a": "", "module/.git": "gitdir: elsewhere"})
	assert.Empty(t, mustPack(t, dir).Manifest.Generated)
	p, err := tryPackCopy(t, dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"lib/.git", "module/.git"}, p.Manifest.Generated)

	tree{"lib/.git/HEAD": "2", "lib/a": "edited", "new/.git/HEAD": ""}.write(t, dir)
	changes, err := p.Manifest.CompareCopy(dir)
	require.NoError(t, err)
	assert.Equal(t, []Change{{"lib/a", Changed}, {"new/.git/HEAD", Added}}, changes)

	p.Manifest.Generated = []string{"../.git"}
	_, err = p.Manifest.Encode()
	assert.ErrorContains(t, err, "generated folder")
}
