package audit

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStateHashIsCheckedAndPrivate(t *testing.T) {
	e := Event{Tool: "a", StateHash: "sha256:abc", Public: 0xff}.entry()
	line := bytes.TrimSpace(e.draft().appendLine(nil, 0))
	read, plain := decodePlain(append(appendNumber(nil, lineStart, 0), e.draft()...))
	assert.True(t, plain)
	assert.Equal(t, e, read)
	_, err := parseEntry(bytes.Replace(line, []byte("abc"), []byte("abd"), 1))
	require.ErrorIs(t, err, errBadCheck)

	public := newRedactor(keys{}).redact(e)
	assert.Regexp(t, "^hmac:[0-9a-f]{32}$", public.StateHash)
	want, err := json.Marshal(public)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(public.appendLeaf(nil)))

	e.StateHash = ""
	assert.NotContains(t, string(e.draft())+string(e.appendLeaf(nil)), "state", "a record without one is written as it always was")
}
