package snapshot

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

const epochSize = 8

// Epoch is a value that changes whenever any process changes an answer in this
// home. It is read from shared memory, so a guard can afford to on every call.
type Epoch struct {
	store   *Store
	mapping atomic.Pointer[mapping]
}

// mapping is unmapped once it is garbage, so no reader can lose it in mid-read.
type mapping struct {
	value *atomic.Uint64
	file  os.FileInfo
}

// Epoch maps the home's epoch.
func (s *Store) Epoch() (*Epoch, error) {
	epoch := &Epoch{store: s}
	return epoch, durable.Explain(epoch.remap())
}

// Follow maps the file again if it was replaced, as when a home is restored.
func (e *Epoch) Follow() error {
	info, err := os.Stat(e.store.epochPath())
	if err != nil || info.Size() == epochSize && os.SameFile(info, e.mapping.Load().file) {
		return nil // whoever next changes an answer makes a missing file
	}
	return e.remap()
}

func (e *Epoch) remap() error {
	file, err := e.store.openEpoch()
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && info.Size() != epochSize {
		err = file.Truncate(epochSize)
	}
	if err != nil {
		return err
	}
	memory, err := mmap.MapRegion(file, epochSize, mmap.RDONLY, 0, 0)
	if err != nil {
		return err
	}
	m := &mapping{value: (*atomic.Uint64)(unsafe.Pointer(&memory[0])), file: info}
	runtime.AddCleanup(m, func(memory mmap.MMap) { _ = memory.Unmap() }, memory)
	e.mapping.Store(m)
	return nil
}

// Value returns the present value. Only equality has a meaning.
func (e *Epoch) Value() (value uint64) {
	// Reading a file that was just cut short, as cp does, would end the process.
	before, read := debug.SetPanicOnFault(true), false
	defer func() {
		debug.SetPanicOnFault(before)
		if !read && recover() != nil {
			value = rand.Uint64()
		}
	}()
	m := e.mapping.Load()
	value, read = m.value.Load(), true
	runtime.KeepAlive(m)
	return value
}

// AdvanceEpoch tells a home's running guards to read their snapshots again.
func AdvanceEpoch(home config.Home) error { return (&Store{home: home}).advanceEpoch() }

// advanceEpoch writes a random value, so that writers need no lock.
func (s *Store) advanceEpoch() error {
	file, err := s.openEpoch()
	if err == nil {
		_, err = file.WriteAt(binary.NativeEndian.AppendUint64(nil, rand.Uint64()), 0)
		err = errors.Join(err, file.Close())
	}
	return durable.Explain(err)
}

func (s *Store) epochPath() string { return s.home.Path("epoch") }

func (s *Store) openEpoch() (*os.File, error) {
	if err := os.MkdirAll(string(s.home), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(s.epochPath(), os.O_RDWR|os.O_CREATE, 0o600)
}
