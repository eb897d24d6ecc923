package reach

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/manifest"
)

// FuzzNames reads text as an address, a package and a list of packages.
func FuzzNames(f *testing.F) {
	for _, seed := range []string{"git@a.test:b/c.git", "postgres://u:p@[::1]:5/d", "left-pad@npm:other", "require a.test/b/c v1\n\"d>=2\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.False(t, namesPackage(text, text+"-longer"))
		found := append(foreign(repositoryAt(text), func() []string { return nil }), hostIn(action.Word{Text: text}))
		for _, x := range append(found, Reach{Kind: Package, Target: text, Entry: Entry("Package", packageIn(text), "")}) {
			require.NotContains(t, x.What(), "\n")
			if x.Entry != "" {
				_, err := manifest.ParseEntry(x.Entry)
				require.NoError(t, err, "a yes stores an entry that can be read")
			}
		}
	})
}
