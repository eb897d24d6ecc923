package fleet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
)

// A local store's folder has these files. Numbers are little-endian, and sums are CRC-32 (IEEE).
//
//	head        a [head], and the sum of its bytes; its format is that of the whole folder
//	counts      see counts.go
//	sessions-N  see journal.go
//	lock        held by the process that is changing any of them
//	queue       held by the process that is next to take lock, so that a busy one cannot starve it
//
// None is mapped into memory, so a file that is cut or a disk that is full is an ordinary error.
const (
	folderFormat = 1
	headFile     = "head"
	headSize     = 28

	lockPatience = 3 * time.Second
	// lockTurn is how long a process keeps the lock. To take it for each call would cost more than counting the call.
	lockTurn = 2 * time.Millisecond
)

type head struct {
	Format uint32
	// Clock counts the minutes in which some sidecar has run here. Counts and sessions
	// expire by it, so neither a change of the date nor a pause can end one early.
	Clock uint32
	// Journal is the N of sessions-N, or 0 until the folder is complete. Length and
	// Sum are those of the part of that file which has been acknowledged.
	Journal, Sum uint32
	Length       int64
}

// folder is the open files of a local store. Any number of processes may share them.
type folder struct {
	dir          string
	head, counts *os.File
	mu           sync.Mutex
	unlock       func() // of the current turn
	// turn is when this process took the lock, or nil while it does not hold it.
	turn atomic.Pointer[time.Time]
}

// openFolder opens the files in dir, and creates them if the folder is new.
func openFolder(dir string) (*folder, error) {
	f := &folder{dir: dir}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, f.explain(err)
	}
	if err := f.locked(f.openFiles); err != nil {
		_ = f.close() // some were never opened
		return nil, err
	}
	return f, nil
}

func (f *folder) openFiles() (err error) {
	headPath, countsPath := filepath.Join(f.dir, headFile), filepath.Join(f.dir, countsFile)
	_, noHead := os.Stat(headPath)
	_, noCounts := os.Stat(countsPath)
	if errors.Is(noHead, fs.ErrNotExist) && errors.Is(noCounts, fs.ErrNotExist) {
		if err := durable.WriteFile(headPath, head{Format: folderFormat}.encode()); err != nil {
			return err
		}
	}
	if f.head, err = os.OpenFile(headPath, os.O_RDWR, 0); err != nil {
		return err
	}
	h, err := f.readHead()
	if err != nil {
		return err
	}
	if h.Journal > 0 {
		f.counts, err = openCounts(countsPath)
		return err
	}
	if f.counts, err = createCounts(countsPath); err != nil {
		return err
	}
	h.Journal = 1
	return f.writeHead(h)
}

// locked runs work while no other goroutine or process changes the folder.
func (f *folder) locked(work func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.turn.Load() == nil {
		if err := f.startTurn(); errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("another sidecar has held %s for %s; resume or stop it", filepath.Join(f.dir, "lock"), lockPatience)
		} else if err != nil {
			return f.explain(err)
		}
	}
	return f.explain(work())
}

// startTurn takes the lock for [lockTurn]. It needs f.mu.
func (f *folder) startTurn() error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := os.Stat(f.dir); err != nil { // locking would make a removed folder again
		return err
	}
	leaveQueue, err := durable.Lock(ctx, filepath.Join(f.dir, "queue"))
	if err != nil {
		return err
	}
	defer leaveQueue()
	if f.unlock, err = durable.Lock(ctx, filepath.Join(f.dir, "lock")); err != nil {
		return err
	}
	f.turn.Store(new(time.Now()))
	time.AfterFunc(lockTurn, f.endTurn)
	return nil
}

func (f *folder) endTurn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.turn.Swap(nil) != nil {
		f.unlock()
	}
}

// explain adds the way to recover.
func (f *folder) explain(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrFull), errors.Is(err, durable.ErrNewerFormat):
		return err
	case errors.Is(err, durable.ErrDamaged), errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; stop the sidecar, and restore the folder %s or remove it, which refills every session and undoes every stop", err, f.dir)
	}
	return fmt.Errorf("%w; the folder %s must be writable, on a disk with room", err, f.dir)
}

// readAt fills a buffer from a file that is never shorter than that.
func readAt(file *os.File, buffer []byte, offset int64) error {
	_, err := file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return damaged(file, "it is cut short")
	}
	return err
}

func damaged(file *os.File, how string) error {
	return fmt.Errorf("%s is %w: %s", file.Name(), durable.ErrDamaged, how)
}

func (h head) encode() []byte {
	order := binary.LittleEndian
	data, _ := binary.Append(nil, order, h) // it has only numbers
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func (f *folder) readHead() (head, error) {
	var data [headSize]byte
	if err := readAt(f.head, data[:], 0); err != nil {
		return head{}, err
	}
	order := binary.LittleEndian
	h := head{order.Uint32(data[:]), order.Uint32(data[4:]), order.Uint32(data[8:]), order.Uint32(data[12:]), int64(order.Uint64(data[16:]))} //nolint:gosec // as it was written
	switch {
	case order.Uint32(data[24:]) != crc32.ChecksumIEEE(data[:24]) || h.Format == 0: // every format keeps these two in their places
		return head{}, damaged(f.head, "it fails its check")
	case h.Format > folderFormat:
		return head{}, fmt.Errorf("%s has format %d: %w", f.head.Name(), h.Format, durable.ErrNewerFormat)
	}
	return h, nil
}

// writeHead needs the lock. It writes in place, which takes no room on the disk.
func (f *folder) writeHead(h head) error {
	if _, err := f.head.WriteAt(h.encode(), 0); err != nil {
		return err
	}
	return f.head.Sync()
}

func (f *folder) close() error {
	f.endTurn()
	return errors.Join(f.head.Close(), f.counts.Close())
}
