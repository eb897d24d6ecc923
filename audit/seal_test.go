package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func seal(t testing.TB, log *Log) Position {
	t.Helper()
	end, err := log.Seal(t.Context())
	require.NoError(t, err)
	return end
}

func wholeSpan(t *testing.T, log *Log) Span {
	t.Helper()
	span, err := log.Span(t.Context(), Position{}, seal(t, log).Offset)
	require.NoError(t, err)
	return span
}

// rfc6962 computes a root from the definition.
func rfc6962(leaves [][]byte) storage.Hash {
	if len(leaves) == 1 {
		return sha256.Sum256(append([]byte{0}, leaves[0]...))
	}
	half := 1 << (bits.Len(uint(len(leaves)-1)) - 1)
	left, right := rfc6962(leaves[:half]), rfc6962(leaves[half:])
	return sha256.Sum256(bytes.Join([][]byte{{1}, left[:], right[:]}, nil))
}

func TestEverySpanHasTheSignedRootOfItsLeaves(t *testing.T) {
	log := newLog(t)
	for i := range 21 {
		if add(t, log, fmt.Sprint(i)); i%5 == 0 {
			seal(t, log)
		}
	}
	for _, limit := range []int64{1, 700, 1 << 20} {
		var leaves [][]byte
		for at := (Position{}); at.Size < 21; {
			span, err := log.Span(t.Context(), at, limit)
			require.NoError(t, err)
			leaves = append(leaves, bytes.Fields(span.Leaves)...)
			signed, err := OpenCheckpoint(span.Checkpoint.ID, span.Signed)
			require.NoError(t, err)
			assert.Equal(t, Checkpoint{ID: signed.ID, Size: int64(len(leaves)), Root: rfc6962(leaves)}, signed)
			at = span.End
		}
	}
}

// The files in testdata/v1 are format 1 for good: never write them again.
func TestFormat1(t *testing.T) {
	want := func(name string) string { return read(t, filepath.Join("testdata", "v1", name)) }
	log := newLog(t)
	require.NoError(t, os.CopyFS(log.Dir(), os.DirFS("testdata/v1")))
	assert.Equal(t, []string{"wallet.transfer", "made-up"}, tools(t, log))
	assert.Equal(t, want(treeFile), string(wholeSpan(t, log).Leaves))

	for _, derived := range []string{treeFile, hashesFile, headFile} {
		require.NoError(t, os.Remove(log.path(derived)))
	}
	seal(t, log)
	assert.Equal(t, want(treeFile), read(t, log.path(treeFile)))
	var written, again json.RawMessage
	require.NoError(t, durable.ReadJSON("testdata/v1/"+headFile, 1, &written))
	require.NoError(t, durable.ReadJSON(log.path(headFile), 1, &again))
	assert.Equal(t, string(written), string(again))
}

func TestAForgedCheckpointIsRefused(t *testing.T) {
	log, other := newLog(t), newLog(t)
	add(t, log, "a")
	add(t, other, "a")
	span := wholeSpan(t, log)
	for _, forged := range []string{"", strings.Replace(span.Signed, "\n1\n", "\n2\n", 1), wholeSpan(t, other).Signed} {
		_, err := OpenCheckpoint(span.Checkpoint.ID, forged)
		assert.ErrorContains(t, err, "not signed by")
	}
}

func TestDigestsAreKeyedAndSeparated(t *testing.T) {
	same := Event{SkillID: "x", AgentID: "x", Session: "x", Tool: "x", Resource: "x", Reason: "x", Rule: "x", Mode: "x"}.entry()
	seen := map[string]bool{}
	for _, key := range []storage.Hash{{1}, {2}} {
		redactor := newRedactor(keys{Digest: key})
		r := redactor.redact(same)
		assert.Equal(t, r, redactor.redact(same))
		for _, digest := range []string{r.SkillID, r.AgentID, r.SessionID, r.BlockedTool, r.Resource, r.Reason, r.Rule, r.Mode} {
			assert.Regexp(t, `^hmac:[0-9a-f]{32}$`, digest)
			seen[digest] = true
		}
	}
	assert.Len(t, seen, 16)
}

func TestDerivedFilesAreRecovered(t *testing.T) {
	junk := func(text string) string { return text + strings.Repeat("junk\n", 500) }
	for name, damage := range map[string]func(*testing.T, *Log){
		"a crash before the head": func(t *testing.T, l *Log) { edit(t, l.path(treeFile), junk); edit(t, l.path(hashesFile), junk) },
		"hashes deleted":          func(t *testing.T, l *Log) { require.NoError(t, os.Remove(l.path(hashesFile))) },
		"head deleted":            func(t *testing.T, l *Log) { require.NoError(t, os.Remove(l.path(headFile))) },
		"an inner hash altered": func(t *testing.T, l *Log) {
			edit(t, l.path(hashesFile), func(s string) string { return s[:32] + strings.Repeat("x", 32) + s[64:] })
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog(t)
			add(t, log, "a", "b", "c")
			before := wholeSpan(t, log)
			damage(t, log)
			add(t, log, "d")
			after := wholeSpan(t, log)
			assert.Equal(t, string(after.Leaves), read(t, log.path(treeFile)))
			assert.Equal(t, rfc6962(bytes.Fields(after.Leaves)), after.Checkpoint.Root)
			_, err := log.Span(t.Context(), Position{}, 1)
			require.NoError(t, err)
			again, err := log.Span(t.Context(), Position{}, before.End.Offset)
			require.NoError(t, err)
			assert.Equal(t, before, again)
		})
	}
}

func TestAChangedTreeIsNeverSigned(t *testing.T) {
	for want, damage := range map[string]func(*testing.T, *Log){
		"line 2 of":     func(t *testing.T, l *Log) { edit(t, l.path(treeFile), replacing(`"b"`, `"x"`)) },
		"was cut short": func(t *testing.T, l *Log) { edit(t, l.path(treeFile), func(s string) string { return s[:100] }) },
		"root that was signed": func(t *testing.T, l *Log) {
			edit(t, l.path(treeFile), replacing(`"b"`, `"x"`))
			require.NoError(t, os.Remove(l.path(hashesFile)))
		},
		"keys.json: no such file": func(t *testing.T, l *Log) { require.NoError(t, os.Remove(l.path(keysFile))) },
	} {
		t.Run(want, func(t *testing.T) {
			log := newLog(t)
			add(t, log, "a", "b", "c")
			seal(t, log)
			damage(t, log)
			_, err := log.Span(t.Context(), Position{}, 1<<20)
			require.ErrorContains(t, err, want)
			add(t, log, "d")
			assert.Equal(t, []string{"a", "b", "c", "d"}, tools(t, log))
		})
	}
}
