package storage_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/internal/merkle"
	"github.com/clawguard/clawguard/storage/storagetest"
)

// The roots are those that 0G's TypeScript SDK 1.2.8 gives for byte i = i mod 251.
func TestRootsAre0Gs(t *testing.T) {
	for size, root := range map[int]string{
		1:       "0xd397b3b043d87fcd6fad1291ff0bfd16401c274896d8c63a923727f077b8e0b5",
		255:     "0x037a0c9cbd377fa4d88832b1adb2de77b7a2939815debfc83137ecf1b89bf984",
		256:     "0xe2a94a8afb5941b26a9be1be979c403e33559570b52961b48b3f7d36237fecc8",
		257:     "0x24b74d6cdc150cad90a1ba71ff747a7e0d377f676fc78dbcc9218d22dafa503b",
		768:     "0x6d7c4fcd7671d38afa95e3f95ba75ab82fb2df459f753885f0154e7627e67391",
		1000:    "0x956cc56baf1a3c8904b6dbd16868ad086f52bba0cabb859fad91e8370508f671",
		1792:    "0xbcc473b5c9464de347c3e049b6eec201e41ff742ab0416a9cc842e7db40b745f",
		3840:    "0xe381db2b308c8522b15bcfab7514cad89cd1e225d1cadbc0e8aef0720efd17ad",
		4096:    "0xaef6d19a4161f0fabc7a71f56477d1c829d6ba7967d6a987750ff67fbfb430a5",
		4097:    "0xb6c1b3198755cdcf3e030b73b31801aaea2ea41be49229e5e0b5eaa0be775ed8",
		262144:  "0x4d533607c0f4423a9287d761e7394aa61552adb7d6a080cdb278ddb65b2eacb7",
		262145:  "0x1458412a6ece9f4f9dc83ade0c68037378ef3e10fe484cea5d451cc10c9212d0",
		300000:  "0x04f3f3c1a9b94c408cc91624244806a8ab53ffc5842647189d4060cf39d58318",
		1048576: "0x536080d522b3b2f374e16c533265540ed26688995b200ed724fa3ef81fb8184b",
		4194305: "0xdf154b4d0ea58d01923739be160d4fbb3d4e8cedab586e68fe094b480b4d33e0",
		5000000: "0xba0c9b0f93e8906cbe34d8b59f3f43d62c7312aeaec448d24912a924c1c9680c",
	} {
		assert.Equal(t, root, storage.RefOf(pattern(size)).Root.String(), "size %d", size)
	}
}

func TestAFolderIsAStore(t *testing.T) {
	folder := storage.Folder(t.TempDir())
	storagetest.Run(t, folder, func(ref storage.Ref) { require.NoError(t, os.Remove(folder.Path(ref))) })
}

func TestAnyChangeIsCaughtAndPutRestores(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random, folder := rand.New(source), storage.Folder(t.TempDir())
	for range 50 {
		data := make([]byte, 1+random.IntN(5000))
		_, _ = source.Read(data)
		refs, err := folder.Put(t.Context(), data)
		require.NoError(t, err)
		altered := bytes.Clone(data)
		altered[random.IntN(len(data))] ^= 1 << random.IntN(8)
		require.NoError(t, os.WriteFile(folder.Path(refs[0]), altered, 0o600))
		_, err = storage.Fetch(t.Context(), folder, refs[0])
		require.ErrorIs(t, err, storage.ErrTampered)

		_, err = folder.Put(t.Context(), data)
		require.NoError(t, err)
		got, err := storage.Fetch(t.Context(), folder, refs[0])
		require.NoError(t, err)
		require.Equal(t, data, got)
	}
}

// serving answers every request from one reader.
type serving struct {
	storage.Store
	body io.Reader
}

func (s serving) Open(context.Context, storage.Ref) (io.ReadCloser, error) {
	return io.NopCloser(s.body), nil
}

func TestFetchChecksTheRootAndStopsAnEndlessAnswer(t *testing.T) {
	ref := storage.RefOf([]byte("a"))
	_, err := storage.Fetch(t.Context(), serving{body: rand.NewChaCha8([32]byte{})}, ref)
	require.ErrorIs(t, err, storage.ErrTampered)

	ref.Root[0]++
	_, err = storage.Fetch(t.Context(), serving{body: bytes.NewReader([]byte("a"))}, ref)
	require.ErrorContains(t, err, "have the root")
	_, err = storage.FetchByRoot(t.Context(), serving{body: bytes.NewReader([]byte("a"))}, ref.Root, 10)
	require.ErrorIs(t, err, storage.ErrTampered)
}

func subtrees(tree *merkle.Tree) string {
	var list []string
	for _, subtree := range tree.Subtrees() {
		list = append(list, fmt.Sprintf("{%#x %d}", subtree.Root, subtree.Height))
	}
	return fmt.Sprint(list)
}

// These too are the SDK's values.
func TestSubtreesAndProofsAre0Gs(t *testing.T) {
	assert.Equal(t, "[{0x4d533607c0f4423a9287d761e7394aa61552adb7d6a080cdb278ddb65b2eacb7 10} {0x2c952a66f5595358191832ebb83c766db03296f5e269f5a27508d8fce86c68d9 8}]",
		subtrees(merkle.NewTree(pattern(300000))))
	tree := merkle.NewTree(pattern(4194305))
	assert.Equal(t, "[{0x83eefbcdf40866aaf387878bc2614410ce7637c02977fecce90779253e49b200 14} {0xe22cd39207266c7689fab4f89d3dfb1b3b270f85f0e90e5e2e8fe4939046c5fa 11}]",
		subtrees(tree))
	data, proof := merkle.Segment[storage.Hash](tree, 16)
	assert.Len(t, data, 256)
	assert.Equal(t, []bool{true, false}, proof.Path)
	assert.Equal(t, "["+
		"0x6573e7239598a394e7f011c150dba2a6feb73ae9d882895f85d5ee5ca886fe1a "+
		"0xe68d02859bb6211cec64f52368b77d422de3b8eac34bf615942b814b643301b5 "+
		"0x83eefbcdf40866aaf387878bc2614410ce7637c02977fecce90779253e49b200 "+
		"0xdf154b4d0ea58d01923739be160d4fbb3d4e8cedab586e68fe094b480b4d33e0]", fmt.Sprint(proof.Lemma))
}

func TestAProofFitsOnlyItsOwnSegment(t *testing.T) {
	random := rand.New(rand.NewChaCha8([32]byte{2}))
	for range 20 {
		size := 1 + random.IntN(1<<(8+random.IntN(15)))
		tree := merkle.NewTree(pattern(size))
		index := random.IntN(merkle.Segments(size))
		data, proof := merkle.Segment[storage.Hash](tree, index)
		require.True(t, proof.Proves(tree.Root(), size, index, data), "size %d, segment %d", size, index)
		assert.False(t, proof.Proves(tree.Root(), size, index+1, data))
		assert.False(t, proof.Proves(tree.Root(), size, index-1, data))
		assert.False(t, proof.Proves(storage.Hash{1}, size, index, data))
		assert.False(t, proof.Proves(tree.Root(), size, index, append(data, make([]byte, merkle.SegmentSize)...)))
		assert.False(t, merkle.Proof[storage.Hash]{Path: proof.Path}.Proves(tree.Root(), size, index, data))
		flipped := &proof.Lemma[random.IntN(len(proof.Lemma))][0]
		*flipped ^= 1
		assert.False(t, proof.Proves(tree.Root(), size, index, data))
		*flipped ^= 1
		data[random.IntN(len(data))] ^= 1
		assert.False(t, proof.Proves(tree.Root(), size, index, data))
	}
}

// pattern returns a file whose byte i is i mod 251.
func pattern(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}
