package edit

import (
	"context"
	"slices"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/snapshot"
)

// adoptedReach returns the reach that adopting gave a skill, and that the user has not taken back.
func (r *Request) adoptedReach(pin snapshot.Ref) ([]string, error) {
	if !snapshot.IsAdopted(pin.Name) {
		return nil, nil
	}
	m, err := r.snapshots.Manifest(pin.Hash)
	if err != nil {
		return nil, err
	}
	withdrawn, err := r.store.Withdrawn(pin.Name)
	return policy.Without(policy.ReachIn(&m.Declaration), withdrawn), err
}

// withdraw takes back those of the entries that adopting gave or, with no entries, all that it gave. It returns them.
func (r *Request) withdraw(ctx context.Context) (taken []string, err error) {
	if taken, err = r.adoptedReach(r.pin); len(r.Entries) > 0 {
		taken = slices.DeleteFunc(taken, func(entry string) bool { return !policy.HasEntry(r.Entries, entry) })
	}
	if err != nil || len(taken) == 0 {
		return nil, err
	}
	return taken, r.store.ChangeWithdrawn(ctx, r.pin.Name, func(withdrawn []string) []string { return set.Add(withdrawn, taken...) })
}

// restore gives back those of the entries that were taken back.
func (r *Request) restore(ctx context.Context) error {
	if !snapshot.IsAdopted(r.pin.Name) {
		return nil
	}
	return r.store.ChangeWithdrawn(ctx, r.pin.Name, r.without)
}

// addAdopted adds to a list the reach that adopting gave each skill on the disk.
func (r *Request) addAdopted(found []Listed) ([]Listed, error) {
	installs, unread := r.snapshots.Installs()
	for _, in := range snapshot.OnDisk(installs) {
		pin := snapshot.Ref{Name: in.Name, Hash: in.Hash}
		reach, err := r.adoptedReach(pin)
		if err != nil {
			unread = err
		}
		if len(reach) == 0 {
			continue
		}
		at := slices.IndexFunc(found, func(one Listed) bool { return one.Folder == in.Dir && !one.Changed })
		if at < 0 {
			at, found = len(found), append(found, Listed{SkillID: pin.SkillID(), Folder: in.Dir, Grants: []string{}, Blocks: []string{}, Approved: []string{}})
		}
		found[at].Adopted = reach
	}
	return found, unread
}
