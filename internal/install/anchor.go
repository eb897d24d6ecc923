package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/registry"
	"github.com/clawguard/clawguard/storage"
)

const (
	// batchSize is how many skills are anchored together. A guard may have to wait for one batch.
	batchSize = 64
	// parallelBatches lets one batch use the chain while others use the disk.
	parallelBatches = 3
)

// Adopt pins what a person has agreed to, and writes nothing in the folders. It tells done of each,
// in order. One that fails does not stop the others.
func Adopt(ctx context.Context, c *registry.Client, adoptions []*Adoption, done func(*Adoption, error)) error {
	unlock, err := lockInstalls(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	first := map[storage.Hash]*Adoption{}
	for _, a := range adoptions {
		a.joinCopy(first)
	}
	var batches sync.WaitGroup
	defer batches.Wait()
	ready := anchorNew(ctx, c, adoptions, &batches)
	var refs []snapshot.Ref
	for i, a := range adoptions {
		<-ready[i/batchSize]
		if ctx.Err() != nil {
			return ctx.Err()
		}
		record, err := a.anchor(ctx, c)
		if err == nil && snapshot.IsAdopted(record.Name) {
			err = recordOnce(c, record)
			refs = append(refs, snapshot.Ref{Name: record.Name, Hash: record.Hash})
		}
		done(a, err)
	}
	// Confirmed now, so that no agent's first call waits for that.
	refs = slices.DeleteFunc(refs, func(ref snapshot.Ref) bool { return c.Conn.Snapshots.IsCurrent(ref, nil) })
	if err := refreshEach(ctx, c, refs); !errors.Is(err, snapshot.ErrRevoked) {
		return err
	}
	return nil
}

// joinCopy gives a skill the pin of the first with the same files, so that revoking one revokes both.
func (a *Adoption) joinCopy(first map[storage.Hash]*Adoption) {
	if a.packed == nil || a.newSigner != "" {
		return
	}
	original := first[a.Content]
	if original == nil {
		first[a.Content] = a
		return
	}
	a.Name, a.ManifestHash, a.packed, a.original = original.Name, original.ManifestHash, original.packed, original
}

// anchorNew starts on the skills that are adopted for the first time, which is much faster in batches.
// It returns a channel for each batch, which is closed when that is over.
func anchorNew(ctx context.Context, c *registry.Client, adoptions []*Adoption, batches *sync.WaitGroup) (ready []chan struct{}) {
	named := map[string]bool{}
	for batch := range slices.Chunk(adoptions, batchSize) {
		packed := map[string]*manifest.Package{}
		for _, a := range batch {
			if a.packed != nil && a.packed.Archive != nil && !named[a.Name] {
				packed[a.Name] = a.packed
			}
			named[a.Name] = true
		}
		over, earlier := make(chan struct{}), ready
		ready = append(ready, over)
		batches.Go(func() {
			defer close(over)
			if len(earlier) >= parallelBatches {
				<-earlier[len(earlier)-parallelBatches]
			}
			if len(packed) > 0 {
				anchorBatch(ctx, c, batch, packed)
			}
		})
	}
	return ready
}

// anchorBatch reports no failure: each skill is then tried by itself, and gets an error of its own.
func anchorBatch(ctx context.Context, c *registry.Client, batch []*Adoption, packed map[string]*manifest.Package) {
	listings, _ := c.AdoptNew(ctx, packed)
	var records []snapshot.Install
	for _, a := range batch {
		if listing := listings[a.Name]; listing.ManifestHash == a.ManifestHash {
			a.listing = &listing
			records = append(records, a.record())
		}
	}
	_ = c.Conn.Snapshots.WriteInstall(records...)
}

// anchor publishes the manifest, unless that has been done, and returns the record for its folder.
func (a *Adoption) anchor(ctx context.Context, c *registry.Client) (snapshot.Install, error) {
	if err := a.CheckSigner(false); err != nil {
		return snapshot.Install{}, err
	}
	if a.listing == nil && a.original != nil {
		a.listing = a.original.listing
	}
	if a.listing == nil {
		packed, err := a.withArchive()
		if err != nil {
			return snapshot.Install{}, err
		}
		published, err := c.Adopt(ctx, a.Name, packed)
		if err != nil {
			return snapshot.Install{}, fmt.Errorf("%s: %w", a.Folder, err)
		}
		a.listing = &published.Listing
	}
	a.Version = a.listing.Version
	return a.record(), nil
}

func (a *Adoption) record() snapshot.Install { return recordOf(*a.listing, a.Folder) }

// recordOnce spares the disk a record that it has.
func recordOnce(c *registry.Client, record snapshot.Install) error {
	if was, _, err := c.Conn.Snapshots.InstalledAt(record.Dir); err == nil && was == record {
		return nil
	}
	return c.Conn.Snapshots.WriteInstall(record)
}

// Shrink lets go of the files' contents once more than a limit are held, in all. [Adopt] then reads them
// again. It returns how many bytes are held with this one's.
func (a *Adoption) Shrink(held int) int {
	const mostHeld = 256 << 20
	if a.packed == nil {
		return held
	} else if held+len(a.packed.Archive) > mostHeld {
		a.packed.Archive = nil
	}
	return held + len(a.packed.Archive)
}

// withArchive returns the package whole, and only with the files that were shown.
func (a *Adoption) withArchive() (*manifest.Package, error) {
	if a.packed.Archive != nil {
		return a.packed, nil
	}
	m := a.packed.Manifest
	again, err := a.read.PackCopy(*m.Origin, func([]manifest.Content) (*manifest.Declaration, error) { return &m.Declaration, nil })
	if err == nil && again.Hash != a.packed.Hash {
		err = fmt.Errorf("%s has changed since it was shown; run the command again", a.Folder)
	}
	return again, err
}
