package claudecode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Claude Code 2.1.358 gave the long name.
func TestProjectName(t *testing.T) {
	assert.Equal(t, "-tmp-my-shop-v1-2", projectName("/tmp/my_shop/v1.2", ""))
	assert.Equal(t, "-tmp-"+strings.Repeat("long-", 39)+"-fpslap", projectName("/tmp/"+strings.Repeat("long_", 40)+"/é😀.y", ""))
}
