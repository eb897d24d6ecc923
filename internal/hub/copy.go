package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/s3"
	"github.com/clawguard/clawguard/storage"
)

// copyFiles copies both stores, and returns the number of files. With onlyNew, it trusts the names of the files that are there.
func (from contents) copyFiles(ctx context.Context, files, private storage.Store, onlyNew bool) (copied int, _ error) {
	for _, pair := range []struct{ from, to storage.Store }{{from.files, files}, {from.private, private}} {
		refs, err := listFiles(ctx, pair.from)
		if err == nil && onlyNew {
			refs, err = lackedBy(ctx, pair.to, refs)
		}
		if err == nil {
			err = copyEach(ctx, pair.from, pair.to, refs)
		}
		if err != nil {
			return copied, err
		}
		copied += len(refs)
	}
	return copied, nil
}

// listFiles returns the root and the size of each file in one of a hub's stores.
func listFiles(ctx context.Context, store storage.Store) (refs []storage.Ref, _ error) {
	if bucket, ok := store.(*s3.Store); ok {
		return bucket.List(ctx)
	}
	entries, err := os.ReadDir(string(store.(storage.Folder)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if ref, whole := storage.ParseName(entry.Name()); whole && ref.Size > 0 {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

func lackedBy(ctx context.Context, store storage.Store, refs []storage.Ref) ([]storage.Ref, error) {
	listed, err := listFiles(ctx, store)
	held := map[storage.Ref]bool{}
	for _, ref := range listed {
		held[ref] = true
	}
	return slices.DeleteFunc(refs, func(ref storage.Ref) bool { return held[ref] }), err
}

func copyEach(ctx context.Context, from, to storage.Store, refs []storage.Ref) error {
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(parallelReads)
	memory := semaphore.NewWeighted(limits.MaxArchiveSize)
	for _, ref := range refs {
		copies.Go(func() error {
			weight := min(ref.Size, limits.MaxArchiveSize)
			if err := memory.Acquire(ctx, weight); err != nil {
				return err
			}
			defer memory.Release(weight)
			return copyFile(ctx, from, to, ref)
		})
	}
	return copies.Wait()
}

func copyFile(ctx context.Context, from, to storage.Store, ref storage.Ref) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout+hubclient.TimeFor(ref.Size))
	defer cancel()
	body, err := from.Open(ctx, ref)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := limits.ReadAll(body, limits.MaxStoredSize)
	if err != nil {
		return err
	}
	if got := storage.RefOf(data); got.Root != ref.Root || got.Size != ref.Size {
		return fmt.Errorf("the file %s in %s is damaged; put back a whole copy, or delete it to go on without it", ref.Name(), from)
	}
	_, err = to.Put(ctx, data)
	return err
}
