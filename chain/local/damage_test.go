package local

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
)

// write replaces a file. It sets the time itself, since a coarse clock could
// give the new content the old one's.
func (n node) write(name string, data []byte) {
	require.NoError(n.t, os.WriteFile(n.path(name), data, 0o600))
	require.NoError(n.t, os.Chtimes(n.path(name), time.Time{}, time.Now().Add(time.Hour)))
}

func flipped(data []byte, at int) []byte {
	data = slices.Clone(data)
	data[at] ^= 0x10
	return data
}

func TestFilesArePrivate(t *testing.T) {
	n := open(t, t.TempDir()+"/local")
	n.deploy(storeCode)
	for _, name := range []string{".", logName, indexName, lockName} {
		info, err := os.Stat(n.path(name))
		require.NoError(t, err)
		require.True(t, runtime.GOOS == "windows" || info.Mode()&fs.ModePerm&0o077 == 0, name)
	}
}

func TestOnlyMiningTouchesTheLog(t *testing.T) {
	n, store := grown(t, 2)
	n.write(logName, append(n.read(logName), "torn"...))
	before, err := os.Stat(n.path(logName))
	require.NoError(t, err)

	require.NoError(t, os.Remove(n.path(indexName)))
	n = open(t, n.chain.dir)
	require.Equal(t, 2, n.get(store, 2))
	require.EqualValues(t, 2, n.mine(write(store, 1)).BlockNumber.Int64(), "sent again")
	require.EqualValues(t, 3, n.head())
	after, err := os.Stat(n.path(logName))
	require.NoError(t, err)
	require.Equal(t, stampOf(before), stampOf(after))
}

func TestTornTailIsDropped(t *testing.T) {
	n, store := grown(t, 1)
	sound, indexBefore := n.read(logName), n.read(indexName)
	n.set(store, 2, 2)
	last, indexAfter := n.read(logName)[len(sound):], n.read(indexName)

	tails := [][]byte{make([]byte, len(last)), flipped(last, 1), flipped(last, 50), bytes.Repeat([]byte("junk"), 200)}
	for cut := 1; cut < len(last); cut += 13 {
		tails = append(tails, last[:cut])
	}
	for _, tail := range append(tails, last[:len(last)-1]) {
		n.write(logName, slices.Concat(sound, tail))
		n.write(indexName, indexBefore)
		require.Zero(t, n.get(store, 2))
		n.set(store, 2, 3)
		require.NoError(t, os.Remove(n.path(indexName)))
		require.Equal(t, 3, n.get(store, 2))
		require.EqualValues(t, 3, n.head())
	}

	for _, cut := range []int{0, 20} {
		n.write(logName, slices.Concat(sound, last[:cut]))
		n.write(indexName, indexAfter)
		_, err := n.BlockNumber(n.ctx)
		require.ErrorContains(t, err, "was cut short: it had 3 blocks", "the index knows that the block was acknowledged")
		require.NoError(t, os.Remove(n.path(indexName)))
		require.Zero(t, n.get(store, 2), "the advice works")
	}
}

func TestDamageIsAnError(t *testing.T) {
	n, store := grown(t, 1)
	start := len(n.read(logName))
	n.set(store, 2, 2)
	end := len(n.read(logName))
	n.set(store, 3, 3)
	sound := n.read(logName)

	n.write(logName, flipped(sound, end+50))
	_, err := n.BlockNumber(n.ctx)
	require.ErrorContains(t, err, "in block 4", "an acknowledged record cannot have been torn")

	for _, indexed := range []bool{true, false} {
		if !indexed {
			require.NoError(t, os.Remove(n.path(indexName)))
		}
		for at := start; at < end; at++ {
			damaged := flipped(sound, at)
			n.write(logName, damaged)
			err := n.SendTransaction(n.ctx, write(store, 4))
			require.ErrorContains(t, err, fmt.Sprintf("%s is damaged at byte %d, in block 3; restore it", n.path(logName), start))
			require.Equal(t, damaged, n.read(logName))
		}
	}

	require.NoError(t, os.Truncate(n.path(logName), int64(start)))
	require.NoError(t, os.Remove(n.path(indexName)))
	require.EqualValues(t, 2, n.head(), "the advice works")
}

func TestBadHeader(t *testing.T) {
	n := open(t, t.TempDir())
	header := n.read(logName)
	for _, bad := range [][]byte{nil, header[:30], flipped(header, 0), flipped(header, 25)} {
		n.write(logName, bad)
		_, err := Open(n.chain.dir)
		require.ErrorContains(t, err, "restore it from a backup")
	}
	header[len(logMagic)+3] = logFormat + 1
	n.write(logName, header)
	_, err := Open(n.chain.dir)
	require.ErrorIs(t, err, durable.ErrNewerFormat)
	_, err = n.BlockNumber(n.ctx)
	require.ErrorContains(t, err, "has format 2")
}

func TestIndexFollowsItsLog(t *testing.T) {
	n, store := grown(t, 1)
	log, behind := n.read(logName), n.read(indexName)
	n.set(store, 2, 7)
	forked := n.read(indexName)
	n.write(logName, log)
	n.write(indexName, behind)
	n.set(store, 2, 2)
	n.set(store, 3, 3)
	other, _ := grown(t, 1)
	other.set(store, 2, 8)

	for name, index := range map[string][]byte{"behind": behind, "of a fork": forked, "of another log": other.read(indexName)} {
		n.write(indexName, index)
		require.Equal(t, 2, n.get(store, 2), name)
	}
}

func TestCorruptIndexIsRebuilt(t *testing.T) {
	const count = 20
	n, store := grown(t, count)
	sound, page := n.read(indexName), os.Getpagesize()
	logs, err := n.FilterLogs(n.ctx, ethereum.FilterQuery{})
	require.NoError(t, err)

	entry := slotTable.key(store[:], word(5).Bytes())
	require.True(t, bytes.Contains(sound, entry))
	value := slices.Concat(entry, []byte{0xa0}, words(5))
	require.True(t, bytes.Contains(sound, value))
	cases := [][]byte{nil, []byte("junk"), sound[:2*page], sound[:5*page], bytes.ReplaceAll(sound, value, flipped(value, len(value)-1))}
	for _, at := range []int{0, 10, len(entry) - 1} {
		cases = append(cases, bytes.ReplaceAll(sound, entry, flipped(entry, at)))
	}
	random := rand.NewChaCha8([32]byte{})
	for at := 0; at < len(sound); at += page {
		zeroed, scrambled, shortened := slices.Clone(sound), slices.Clone(sound), slices.Clone(sound)
		shortened[at+10] /= 4 // the page's count of entries
		clear(zeroed[at : at+page])
		_, _ = random.Read(scrambled[at : at+page])
		if !bytes.Equal(zeroed, sound) {
			cases = append(cases, zeroed, scrambled, shortened)
		}
	}
	for _, index := range cases {
		n.write(indexName, index)
		for slot := count; slot > 0; slot -= 5 {
			require.Equal(t, slot, n.get(store, slot))
		}
		got, err := n.FilterLogs(n.ctx, ethereum.FilterQuery{})
		require.NoError(t, err)
		require.Equal(t, logs, got)
	}
}
