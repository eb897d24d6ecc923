package local

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/internal/durable"
)

// The log, format 1, is a header and then one record for each block. Integers
// are big-endian.
//
//	header = "clawguard chain\n" | format (4) | random (16) | SHA-256 of those
//	record = length of body (4) | CRC-32 of length (4) | body | sum (32)
//	body   = block time (8) | block hash (32) | signed transaction
//	sum    = SHA-256(the 32 bytes before the record | body)
//
// So a sum vouches for the whole log up to it. The format also stands for the
// rules of execution in evm.go: changing them takes a new one.
const (
	logMagic  = "clawguard chain\n"
	logFormat = 1

	sumSize    = sha256.Size
	headerSize = len(logMagic) + 4 + 16 + sumSize
	lengthSize = 8
	bodyPrefix = 8 + common.HashLength
	maxTxSize  = 1 << 20
	maxRecord  = lengthSize + bodyPrefix + maxTxSize + sumSize
)

// record is what the log keeps of a block.
type record struct {
	time  uint64
	block common.Hash // lets a replay prove that it made the same block
	tx    []byte
}

// mark is the end of the header or of a record, and the sum found there.
type mark struct {
	Offset int64
	Sum    common.Hash
}

func (m mark) after(body []byte) mark {
	return mark{m.Offset + int64(lengthSize+len(body)+sumSize), sha256.Sum256(slices.Concat(m.Sum[:], body))}
}

// txLog is the open log. Its user holds the chain's lock.
type txLog struct {
	file  *os.File
	start mark // its sum tells this log from any other
	// readOnly is why the file could not be opened for writing, if it could not.
	readOnly error
}

// createLog writes an empty log, unless one is there.
func createLog(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var id [16]byte
	rand.Read(id[:])
	header := append(binary.BigEndian.AppendUint32([]byte(logMagic), logFormat), id[:]...)
	sum := sha256.Sum256(header)
	if err := durable.WriteFile(path, append(header, sum[:]...)); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(filepath.Dir(path))) // the log's folder may be new too
}

func openLog(path string) (*txLog, error) {
	var readOnly error
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if durable.Forbidden(err) {
		readOnly = err
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	start, err := readHeader(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &txLog{file, start, readOnly}, nil
}

func readHeader(file *os.File) (mark, error) {
	var header [headerSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return mark{}, err
	}
	rest, ours := bytes.CutPrefix(header[:], []byte(logMagic))
	format := binary.BigEndian.Uint32(rest)
	if ours && format > logFormat {
		return mark{}, fmt.Errorf("%s has format %d: %w", file.Name(), format, durable.ErrNewerFormat)
	}
	sum := sha256.Sum256(header[:headerSize-sumSize])
	if !ours || format != logFormat || !bytes.HasSuffix(rest, sum[:]) {
		return mark{}, fmt.Errorf("%s is damaged: it does not start as a chain log does; "+
			"restore it from a backup, or move its folder away to start an empty chain", file.Name())
	}
	return mark{int64(headerSize), sum}, nil
}

// has reports whether the log has the mark's sum at its place.
func (l *txLog) has(m mark) bool {
	var sum common.Hash
	_, err := l.file.ReadAt(sum[:], m.Offset-sumSize)
	return err == nil && sum == m.Sum
}

// append durably writes a record at end, in place of any torn one.
func (l *txLog) append(end mark, r record) (mark, error) {
	data, next := r.encode(end)
	err := l.file.Truncate(end.Offset)
	if err == nil {
		_, err = l.file.WriteAt(data, end.Offset)
	}
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return end, errors.Join(err, l.file.Truncate(end.Offset))
	}
	return next, nil
}

func (r record) encode(end mark) ([]byte, mark) {
	body := slices.Concat(binary.BigEndian.AppendUint64(nil, r.time), r.block[:], r.tx)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	length = binary.BigEndian.AppendUint32(length, crc32.ChecksumIEEE(length))
	next := end.after(body)
	return slices.Concat(length, body, next.Sum[:]), next
}

// bodyLength reads the length that opens a record, if data starts with one.
func bodyLength(data []byte) (int, bool) {
	if len(data) < lengthSize {
		return 0, false
	}
	n := binary.BigEndian.Uint32(data)
	return int(n), n > bodyPrefix && n <= bodyPrefix+maxTxSize &&
		crc32.ChecksumIEEE(data[:4]) == binary.BigEndian.Uint32(data[4:])
}

// scan visits the sound records that follow at, each with the mark of its end,
// and returns where they stop.
func (l *txLog) scan(at mark, visit func(record, mark) error) (mark, error) {
	if _, err := l.file.Seek(at.Offset, io.SeekStart); err != nil {
		return at, err
	}
	reader := bufio.NewReaderSize(l.file, maxRecord)
	for {
		data, err := reader.Peek(lengthSize)
		n, ok := bodyLength(data)
		if ok {
			data, err = reader.Peek(lengthSize + n + sumSize)
		}
		if errors.Is(err, io.EOF) {
			return at, nil
		}
		if err != nil || !ok {
			return at, err
		}
		body := data[lengthSize : lengthSize+n]
		next := at.after(body)
		if !bytes.HasSuffix(data, next.Sum[:]) {
			return at, nil
		}
		r := record{binary.BigEndian.Uint64(body), common.Hash(body[8:bodyPrefix]), bytes.Clone(body[bodyPrefix:])}
		if err := visit(r, next); err != nil {
			return at, err
		}
		at = next
		if _, err := reader.Discard(len(data)); err != nil {
			return at, err
		}
	}
}

// verify checks every record of a log of the given size. Only a torn record
// may follow the sound ones, and the bytes before synced, which are known to
// have reached the disk, cannot be one.
func (l *txLog) verify(size, synced int64) error {
	blocks := 0
	end, err := l.scan(l.start, func(record, mark) error { blocks++; return nil })
	if err != nil || end.Offset == size {
		return err
	}
	tail, err := io.ReadAll(io.NewSectionReader(l.file, end.Offset, maxRecord+1))
	if err != nil {
		return err
	}
	if wasWhole := end.Offset < synced && synced <= size; !wasWhole && torn(tail) {
		return nil
	}
	return fmt.Errorf("%s is damaged at byte %d, in block %d; restore it from a backup, or keep a copy, "+
		"cut it to %[2]d bytes and delete %[4]s, which gives up that block and all later ones, revocations included",
		l.file.Name(), end.Offset, blocks+1, indexName)
}

// torn reports whether an unsound tail could be a single interrupted write.
func torn(tail []byte) bool {
	if n, ok := bodyLength(tail); ok {
		return len(tail) <= lengthSize+n+sumSize
	}
	for i := range tail {
		if _, ok := bodyLength(tail[i:]); ok {
			return false
		}
	}
	return len(tail) <= maxRecord
}
