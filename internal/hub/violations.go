package hub

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/semaphore"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/internal/telemetry"
	"github.com/clawguard/clawguard/storage"
)

const (
	// batchMemory is for the batches that all members have under way, and openMemory for those of them that have
	// arrived, and are being checked and stored, which takes several times their size. Each waits for up to roomTimeout.
	batchMemory, openMemory = 16 << 20, 3 << 20
	roomTimeout             = 2 * time.Second
	// A page of a stream has at most so many batches, and no further one past so many bytes of files.
	streamBatches, streamBytes = 64, 8 << 20
	// sentTimeout is how long a look waits to learn whether the hub still has what it has acknowledged.
	sentTimeout = 200 * time.Millisecond
)

var errBusy = hubclient.Refuse(http.StatusServiceUnavailable, "it is sent more violations than it can store; try again in a moment")

// take reports false if a share of some memory does not come free in time.
func take(r *request, memory *semaphore.Weighted, size int64) bool {
	ctx, cancel := context.WithTimeout(r.Context(), roomTimeout)
	defer cancel()
	return memory.Acquire(ctx, size) == nil
}

// makeRoom takes some bytes from the member's share of the memory, and from the hub's.
func (h *Hub) makeRoom(r *request, size int64) (free func(), _ error) {
	if !take(r, r.quota.batchMemory, size) {
		return nil, tooMany("violations at once")
	}
	if !take(r, h.batchMemory, size) {
		r.quota.batchMemory.Release(size)
		return nil, errBusy
	}
	return func() {
		h.batchMemory.Release(size)
		r.quota.batchMemory.Release(size)
	}, nil
}

// receive reads and checks the batch of a request, and calls use with it.
func (h *Hub) receive(r *request, use func(*arrival) error) error {
	switch {
	case r.ContentLength > teamlog.MaxBatchSize:
		return hubclient.Refuse(http.StatusRequestEntityTooLarge, "the batch has %d bytes, and a hub takes at most %d KiB", r.ContentLength, teamlog.MaxBatchSize>>10)
	case r.ContentLength <= 0:
		return hubclient.Refuse(http.StatusBadRequest, "a batch must say its size, and not be empty")
	}
	if err := spend(r.quota.violations, int(r.ContentLength), "violations"); err != nil {
		return err
	}
	free, err := h.makeRoom(r, r.ContentLength)
	if err != nil {
		return err
	}
	defer free()
	data := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, data); err != nil {
		return hubclient.Refuse(http.StatusRequestTimeout, "the batch did not arrive whole")
	}
	if !take(r, h.openMemory, r.ContentLength) {
		return errBusy
	}
	defer h.openMemory.Release(r.ContentLength)
	batch, err := teamlog.Open(data, r.state)
	switch {
	case err != nil:
		return hubclient.Refuse(http.StatusBadRequest, "%s", err)
	case batch.Signer != r.key.Public:
		return hubclient.Refuse(http.StatusForbidden, "a batch must be sent with the token of the key that signed it")
	}
	return use(&arrival{Batch: batch, data: data})
}

func (h *Hub) takeBatch(r *request) error {
	return h.receive(r, func(batch *arrival) error {
		if err := h.archive.add(batch); err != nil {
			return err
		}
		if batch.taken && h.exporter != nil {
			source := telemetry.Source{Member: batch.Member, Machine: batch.Machine, Log: batch.Log.String()}
			for _, record := range batch.Records {
				h.exporter.Export(record, source)
			}
		}
		reply(r.w, http.StatusOK, batch.held)
		return nil
	})
}

func (h *Hub) restoreBatch(r *request) error {
	return h.receive(r, func(batch *arrival) error {
		if err := h.archive.restore(r.Context(), r.state, batch); err != nil {
			return err
		}
		h.logger.Warn("a machine has sent violations again, as their file was lost or damaged", "member", batch.Member, "machine", batch.Machine)
		r.w.WriteHeader(http.StatusNoContent)
		return nil
	})
}

// number reads a parameter of the query.
func number(r *request, name string, least, absent int64) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get(name), strconv.FormatInt(absent, 10)), 10, 64)
	if err != nil || n < least {
		return 0, hubclient.Refuse(http.StatusBadRequest, "%s must be a whole number, from %d up", name, least)
	}
	return n, nil
}

func (h *Hub) listBatches(r *request) error {
	from, badFrom := number(r, "from", 0, 0)
	since, badSince := number(r, "since", math.MinInt64, math.MinInt64)
	until, badUntil := number(r, "until", math.MinInt64, math.MaxInt64)
	if err := errors.Join(badFrom, badSince, badUntil); err != nil {
		return err
	}
	query := r.URL.Query()
	page, err := h.archive.page(r.Context(), search{from: from, since: since, until: until, back: query.Get("back") == "true", member: query.Get("member")})
	if err == nil {
		reply(r.w, http.StatusOK, page)
	}
	return err
}

// rereadStream tells a machine what the hub's files really hold of its log.
func (h *Hub) rereadStream(r *request) error {
	next, err := number(r, "from", 0, 0)
	if err != nil {
		return err
	}
	free, err := h.makeRoom(r, fileSize)
	if err != nil {
		return err
	}
	defer free()
	ctx, stream := r.Context(), r.PathValue("stream")
	var page hubclient.StreamPage
	if page.Held, err = h.archive.held(ctx, r.key.Member, stream); err != nil {
		return err
	}
	for size := int64(0); next < page.Held.Size && len(page.Batches) < streamBatches && size < streamBytes; {
		at, err := h.archive.placeOf(ctx, stream, next)
		if err != nil {
			return err
		} else if at.After.Size <= next {
			break
		}
		if r.quota.rereads.WaitN(ctx, int(at.File.Size)) != nil {
			return tooMany("questions about their violations")
		}
		batch, err := h.archive.reread(ctx, r.state, stream, next, at)
		if err != nil {
			return err
		}
		held := hubclient.HeldBatch{After: at.After}
		for i := 0; batch != nil && i < len(batch.Leaves); i++ {
			held.Hashes = append(held.Hashes, storage.Hash(tlog.RecordHash(batch.Leaves[i])))
		}
		page.Batches, next, size = append(page.Batches, held), at.After.Size, size+at.File.Size
	}
	reply(r.w, http.StatusOK, page)
	return nil
}

// lacksSent reports whether the hub has less of a stream than a look says that it has acknowledged.
func (h *Hub) lacksSent(r *request) bool {
	stream, digits, _ := strings.Cut(r.URL.Query().Get("sent"), ".")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(r.Context(), sentTimeout)
	defer cancel()
	held, err := h.archive.held(ctx, r.key.Member, stream)
	return err == nil && held.Size < size
}
