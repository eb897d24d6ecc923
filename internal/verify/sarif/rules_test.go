package sarif

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A kind without a rule would be described as a built-in protection.
func TestEveryKindOfFindingHasARule(t *testing.T) {
	source, err := os.ReadFile("../verify.go")
	require.NoError(t, err)
	kinds := regexp.MustCompile(`(?m)^\tKind\w+ += "(.+)"`).FindAllSubmatch(source, -1)
	require.NotEmpty(t, kinds)
	for _, kind := range kinds {
		assert.Contains(t, rules, string(kind[1]))
	}
}
