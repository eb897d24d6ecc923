package local

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/rlp"
	"go.etcd.io/bbolt"
)

// The index is a bbolt file with one bucket, whose name carries the format. It
// holds nothing that the log does not, so one of any other format is rebuilt.
// A key is a table's letter and the fields below. A value is RLP, followed by
// the CRC-32 of the key, the RLP and the next key. bbolt checksums only its meta
// pages, and without the next key a lost entry would read as an unset one.
const (
	indexBucket = "clawguard index 2"

	positionTable table = 'P' // nothing → position
	accountTable  table = 'a' // address → types.StateAccount
	slotTable     table = 's' // address, slot → value
	codeTable     table = 'c' // code hash → code
	blockTable    table = 'b' // block number → block
	eventTable    table = 'e' // block number → the block's logs
	topicTable    table = 'f' // a log's first topic, its block number → true
	blockNumbers  table = 'h' // block hash → block number
	txNumbers     table = 't' // transaction hash → block number
)

type table byte

func (t table) key(fields ...[]byte) []byte {
	return append([]byte{byte(t)}, slices.Concat(fields...)...)
}

func (t table) at(number uint64) []byte {
	return binary.BigEndian.AppendUint64(t.key(), number)
}

// errBadIndex means that the index must be rebuilt from the log.
var errBadIndex = errors.New("the local chain's index is unusable")

// index is a transaction on the index file. Its methods panic on damage, as
// bbolt's do, and [index.use] turns both into [errBadIndex]. No read, however
// deep in the EVM, can therefore mistake damage for an empty value.
type index struct {
	path   string
	file   *os.File
	db     *bbolt.DB // nil until it is used
	tx     *bbolt.Tx
	bucket *bbolt.Bucket
}

// use opens the index if need be, and runs job. What job does not commit is dropped.
func (ix *index) use(job func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // a file cut short faults when mapped
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %s: %v", errBadIndex, ix.path, cause)
		}
	}()
	if ix.db == nil {
		ix.db, err = bbolt.Open(ix.path, 0o600, &bbolt.Options{
			Timeout:      time.Second,
			NoStatistics: true,
			OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
				ix.file, err = os.OpenFile(name, flag, mode)
				return ix.file, err
			},
		})
		if err != nil {
			return fmt.Errorf("%w: %s: %w", errBadIndex, ix.path, err)
		}
	}
	defer func() {
		if ix.tx != nil {
			_ = ix.tx.Rollback()
		}
	}()
	if err := ix.begin(); err != nil {
		return err
	}
	return job()
}

// close leaves the index ready to be opened again.
func (ix *index) close() {
	if ix.db != nil {
		ix.db.Close()
	}
	ix.file.Close() // still open if bbolt.Open panicked
	*ix = index{path: ix.path}
}

func (ix *index) begin() (err error) {
	if ix.tx, err = ix.db.Begin(true); err != nil {
		return err
	}
	if ix.bucket = ix.tx.Bucket([]byte(indexBucket)); ix.bucket != nil {
		return nil
	}
	if other, _ := ix.tx.Cursor().First(); other != nil {
		return fmt.Errorf("%w: it has another format", errBadIndex)
	}
	ix.bucket, err = ix.tx.CreateBucket([]byte(indexBucket))
	return err
}

// commit saves the changes so far, and leaves the index ready for more.
func (ix *index) commit() error {
	if err := ix.tx.Commit(); err != nil {
		return fmt.Errorf("writing %s: %w", ix.db.Path(), err)
	}
	return ix.begin()
}

// entry is a checked key and RLP value, and the key that follows.
type entry struct{ key, data, next []byte }

func (e entry) sealed() []byte {
	var sum uint32
	for _, part := range [][]byte{e.key, e.data, e.next} {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return binary.BigEndian.AppendUint32(bytes.Clone(e.data), sum)
}

// find returns the key's entry or, if there is none, the one before it, whose
// checksum proves the gap. The position sorts first, so one always exists.
func (ix *index) find(key []byte) entry {
	cursor := ix.bucket.Cursor()
	found, stored := cursor.Seek(key)
	e := entry{key: found, next: found}
	switch {
	case bytes.Equal(found, key):
		e.next, _ = cursor.Next()
	case found == nil:
		e.key, stored = cursor.Last()
	default:
		e.key, stored = cursor.Prev()
	}
	e.data = stored[:max(0, len(stored)-crc32.Size)]
	if !bytes.Equal(stored, e.sealed()) || bytes.Compare(e.key, key) > 0 || e.next != nil && bytes.Compare(e.next, key) <= 0 {
		panic(fmt.Sprintf("the entries around %x are damaged", key))
	}
	return e
}

// get decodes the key's value, and reports whether there is one.
func (ix *index) get(key []byte, value any) bool {
	e := ix.find(key)
	if !bytes.Equal(e.key, key) {
		return false
	}
	must(rlp.DecodeBytes(e.data, value))
	return true
}

// need decodes a value that a sound index has.
func (ix *index) need(key []byte, value any) {
	if !ix.get(key, value) {
		panic(fmt.Sprintf("the entry %x is missing", key))
	}
}

// put sets the key's value. An empty index must be given its position first.
func (ix *index) put(key []byte, value any) {
	data, err := rlp.EncodeToBytes(value)
	must(err)
	added := entry{key: key, data: data}
	if !ix.empty() {
		e := ix.find(key)
		added.next = e.next
		if !bytes.Equal(e.key, key) {
			e.next = key
			must(ix.bucket.Put(e.key, e.sealed()))
		}
	}
	must(ix.bucket.Put(key, added.sealed()))
}

func (ix *index) empty() bool {
	first, _ := ix.bucket.Cursor().First()
	return first == nil
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
