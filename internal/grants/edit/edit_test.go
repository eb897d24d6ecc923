package edit

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHostIsNoEntry(t *testing.T) {
	for _, entry := range []string{"example.com", "https://example.com/a", "example.com:8080"} {
		assert.ErrorContains(t, new(Request).check(entry, false), "write 'WebFetch(domain:example.com)'")
	}
	for _, entry := range []string{"wallet.transfer", "fs.read", "WebFetch(domain:example.com)", "example.com(*)"} {
		assert.NoError(t, new(Request).check(entry, false))
	}
}
