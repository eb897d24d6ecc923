package checkout

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzScanIndex(f *testing.F) {
	const hashSize = 20
	stat := strings.Repeat("\x00", 40+hashSize)
	f.Add("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + stat + "\x00\x01a\x00TREE")
	f.Add("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + stat + "\x00\x02\x00ab\x00" + stat + "\x00\x02\x01c\x00")
	f.Fuzz(func(t *testing.T, index string) {
		entries := 0
		rest, ok := ScanIndex(index, hashSize, func(e Entry) bool {
			entries++
			return assert.Len(t, e.Hash, hashSize)
		})
		if ok {
			assert.Equal(t, Number(index[8:]), entries)
			assert.True(t, strings.HasSuffix(index, rest))
		}
	})
}
