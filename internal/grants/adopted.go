package grants

import "context"

// The grants that adopting gives are in the skill's manifest, which never changes.
// So those that the user takes back are kept here, by the skill's full name, and stay back in its later versions.

const withdrawnKind = "withdrawn"

// Withdrawn returns the entries that the user has taken back from an adopted skill.
func (s Store) Withdrawn(name string) (entries []string, err error) {
	err = read(s.file(withdrawnKind, name), &entries)
	return entries, err
}

// ChangeWithdrawn passes them to change, and stores the result.
func (s Store) ChangeWithdrawn(ctx context.Context, name string, change func([]string) []string) error {
	var entries []string
	return s.change(ctx, s.file(withdrawnKind, name), &entries, func() (keep bool) {
		entries = change(entries)
		return len(entries) > 0
	})
}
