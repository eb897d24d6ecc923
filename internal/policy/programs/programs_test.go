package programs

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachNameHasOneRow(t *testing.T) {
	seen := map[string]bool{}
	for _, rows := range [][]Program{filePrograms, searchers, downloaders, wrappers, subcommandPrograms, subcommands} {
		for i := range rows {
			for name := range rows[i].Names.All() {
				assert.False(t, seen[name], name)
				assert.Same(t, &rows[i], table()[name], name)
				seen[name] = true
			}
		}
	}
}

func TestASetHasOnlyWholeNames(t *testing.T) {
	const set Set = "npm npx\n\tpip3 go/run"
	for _, name := range []string{"npm", "npx", "pip3", "go/run", "", " ", "np", "pip", "go", "npm npx", "NPM", "./npm"} {
		assert.Equal(t, slices.Contains([]string{"npm", "npx", "pip3", "go/run"}, name), set.Has(name), name)
	}
}

func TestOnlyAProgramsUsualNameOnlyPrints(t *testing.T) {
	for name, want := range map[string]string{"cat": "n", "grep": "nilwrEFABC", "./cat": "", "CAT": "", "zgrep": "", "rm": "", "unknown": ""} {
		letters, ok := PrintsWith(name)
		assert.Equal(t, want, letters, name)
		assert.Equal(t, want != "", ok, name)
	}
}
