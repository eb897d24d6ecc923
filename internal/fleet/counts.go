package fleet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/session"
)

// The file of counts is a sparse hash table, which holds about two million live
// sessions in no memory. The last two bytes of a count's digest pick its bucket.
// A slot has the first 16, then the calls spent, then the minute of [head.Clock] in
// which it falls free. Each sector of a bucket is all zeros, or ends in the sum of
// its slots. A disk writes a sector whole, so a power cut spoils none.
//
// It is no general database, as bbolt spends longer on a count than the sidecar on a
// whole request, and lets only one process open its file for writing.
const (
	countsFile = "counts"
	buckets    = 1 << 14
	bucketSize = 4096
	sectorSize = 512
	slotSize   = 24
	readSize   = 1024
	// slotsSize is how much of a sector holds slots.
	slotsSize = sectorSize / slotSize * slotSize
)

func createCounts(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return file, errors.Join(file.Truncate(buckets*bucketSize), file.Sync(), durable.SyncDir(filepath.Dir(path)))
}

func openCounts(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return file, readAt(file, make([]byte, 1), buckets*bucketSize-1)
}

// Take implements [Store]. What it spends outlives the process, as the
// kernel has it, but it does not wait for the disk.
func (l *Local) Take(_ context.Context, skill, sessionID string, n, limit int) (left bool, err error) {
	order, hash := binary.LittleEndian, countDigest(skill, sessionID)
	id, start := [16]byte(hash[:]), int64(order.Uint16(hash[30:])%buckets)*bucketSize
	err = l.locked(func() error {
		now, bucket := l.clock.Load(), l.bucket[:]
		place, spent, err := l.findSlot(start, id, now)
		if left = spent < limit; left {
			spent += n
		}
		switch {
		case err != nil, spent == 0:
			return err
		case place < 0:
			return fmt.Errorf("%w; a session's count is dropped after %g idle hours", ErrFull, session.Idle.Hours())
		}
		copy(bucket[place:], id[:])
		order.PutUint32(bucket[place+16:], uint32(spent)) //nolint:gosec // it grows by one a call
		order.PutUint32(bucket[place+20:], after(now, session.Idle))
		at := place / sectorSize * sectorSize
		sector := bucket[at : at+sectorSize]
		order.PutUint64(sector[slotsSize:], uint64(crc32.ChecksumIEEE(sector[:slotsSize])))
		_, err = l.counts.WriteAt(sector, start+int64(at))
		return err
	})
	return left && err == nil, err
}

// findSlot returns the place in a bucket of a key's slot, or else of a free one, or else -1.
// Slots are taken in order, so it reads no further than the first that was never used.
func (l *Local) findSlot(start int64, id [16]byte, now uint32) (place, spent int, err error) {
	order, place := binary.LittleEndian, -1
	for at := 0; at < bucketSize; at += sectorSize {
		if at%readSize == 0 {
			if err := readAt(l.counts, l.bucket[at:at+readSize], start+int64(at)); err != nil {
				return -1, 0, err
			}
		}
		sector := l.bucket[at : at+sectorSize]
		if [sectorSize]byte(sector) != [sectorSize]byte{} && order.Uint64(sector[slotsSize:]) != uint64(crc32.ChecksumIEEE(sector[:slotsSize])) {
			return -1, 0, damaged(l.counts, fmt.Sprintf("byte %d starts a sector that fails its check", start+int64(at)))
		}
		for i := 0; i < slotsSize; i += slotSize {
			expires := order.Uint32(sector[i+20:])
			if expires > now && [16]byte(sector[i:]) == id {
				return at + i, int(order.Uint32(sector[i+16:])), nil
			} else if expires <= now && place < 0 {
				place = at + i
			}
			if expires == 0 {
				return place, 0, nil
			}
		}
	}
	return place, 0, nil
}
