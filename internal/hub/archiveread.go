package hub

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/teamlog"
	"github.com/clawguard/clawguard/storage"
)

// One page reads at most so many files, and no further one past so many bytes.
// It looks for them among at most pageEntries entries, which it reads entriesAtOnce at a time.
const (
	pageFiles, pageBytes       = 128, 2 << 20
	pageEntries, entriesAtOnce = 1 << 16, 512
)

// search is what an admin asks for. See [hubclient.ViolationsPath].
type search struct {
	from, since, until int64
	back               bool
	member             string
}

// read returns a file's batches, or none if it is missing or damaged.
func (a *archive) read(ctx context.Context, file storage.Ref) (batches [][]byte, _ error) {
	data, err := storage.Fetch(ctx, a.files, file)
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrTampered) {
		return nil, nil
	}
	for len(data) > 0 {
		lines, rest, more := bytes.Cut(data, []byte("\n\n"))
		if more {
			lines = data[:len(lines)+1]
		}
		batches, data = append(batches, lines), rest
	}
	return batches, err
}

// find returns the next files that may hold what is wanted, oldest first, and a page that says which it has looked at.
func (a *archive) find(ctx context.Context, s search) (page hubclient.BatchPage, found []fileEntry, err error) {
	if _, page.Files, err = a.ledger.Entries(ctx, 0, 0); err != nil {
		return page, nil, err
	}
	page.First, page.End = min(s.from, page.Files), min(s.from, page.Files)
	var size int64
	full := func() bool { return len(found) == pageFiles || size >= pageBytes || page.End-page.First >= pageEntries }
	for !full() {
		first, end := page.End, min(page.End+entriesAtOnce, page.Files)
		if s.back {
			first, end = max(page.First-entriesAtOnce, 0), page.First
		}
		entries, _, err := a.ledger.Entries(ctx, first, end-first)
		if err != nil {
			return page, nil, err
		} else if len(entries) == 0 {
			break
		}
		if s.back {
			slices.Reverse(entries)
		}
		for ; len(entries) > 0 && !full(); entries = entries[1:] {
			entry, err := unpack[fileEntry](entries[0])
			if err != nil {
				return page, nil, err
			}
			if entry.Newest >= s.since && entry.Oldest <= s.until {
				found, size = append(found, entry), size+entry.File.Size
			}
			if s.back {
				page.First--
			} else {
				page.End++
			}
		}
	}
	if s.back {
		slices.Reverse(found)
	}
	return page, found, nil
}

func (a *archive) page(ctx context.Context, s search) (hubclient.BatchPage, error) {
	page, found, err := a.find(ctx, s)
	if err != nil {
		return page, err
	}
	names, contents := make([]string, len(found)), make([][][]byte, len(found))
	reads, failed := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for i, entry := range found {
		names[i] = entry.File.SHA256.String()
		reads.Go(func() (err error) {
			contents[i], err = a.read(failed, entry.File)
			return err
		})
	}
	resent, err := a.ledger.Get(ctx, resentTable, names...)
	if err := errors.Join(reads.Wait(), err); err != nil {
		return page, err
	}
	for i, entry := range found {
		elsewhere := strings.Fields(string(resent[i])) // the file may since have come back from a backup
		if contents[i] == nil && int64(len(elsewhere)) < entry.Batches {
			page.Lost = append(page.Lost, entry.File)
		}
		for _, data := range contents[i] {
			h, err := teamlog.ReadHeader(data)
			// One that cannot be read is for the admin to see.
			if err != nil || (s.member == "" || s.member == h.Member) && !slices.Contains(elsewhere, batchKey(h.ID(), h.First)) {
				page.Batches = append(page.Batches, hubclient.StoredBatch{Taken: time.UnixMilli(entry.Taken), Data: data})
			}
		}
	}
	return page, nil
}
