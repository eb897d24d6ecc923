// Package usage keeps which of its grants each skill has really used, and on what.
//
// A guard gives [Store.Add] a [Note] of what ran, directly or through a [Watcher], and
// [Store.Find] returns a skill's [Record]. Records are in usage/ in the home folder, a file
// for each skill's id. They hold entries, hosts, paths and the names of variables, and never leave the machine.
//
// The audit log cannot serve for this: it drops its oldest allowed calls, and so could not show that something was never used.
package usage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
)

const (
	format = 1
	// maxVersions is how many records are kept for one id. The one that ran longest ago gives way.
	maxVersions = 8
	// lockPatience is how long a call waits for another process's note.
	lockPatience = time.Second
)

// Note says that a skill has run, and what it used.
type Note struct {
	// Skills are the skill and, if it is part of an adopted plugin, that too. A pinned one's digest is its manifest's hash.
	Skills []grants.Version `json:"skills"`
	// Held are the entries that it had beyond the project.
	Held []string      `json:"held,omitempty"`
	Used []policy.Used `json:"used,omitempty"`
	// Unconfined says that it ran a program outside the sandbox, whose uses nobody saw.
	Unconfined bool `json:"unconfined,omitzero"`
	// lost says that an earlier note could not be stored.
	lost bool
}

// Store is the records of one home.
type Store struct {
	Home config.Home
	// Now, if set, stands in for the clock.
	Now func() time.Time
}

func (s Store) now() time.Time {
	if s.Now != nil {
		return s.Now()
	}
	return time.Now().UTC().Truncate(time.Second)
}

func key(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}

func (s Store) file(id string) string { return s.Home.Path("usage", key(id)+".json") }

// lossMarks are empty files, whose time is that of the last note that could not be stored. Such a
// file can be made on a full disk, and the second is for when usage/ cannot be written at all.
func (s Store) lossMarks(id string) []string {
	return []string{s.Home.Path("usage", key(id)+".lost"), s.Home.Path("locks", "usage-"+key(id)+".lost")}
}

func read(file string) (records []Record, err error) {
	if err = durable.ReadJSON(file, format, &records); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, durable.IfDamaged(err, "delete it, and what that skill uses is noted afresh")
	}
	return records, nil
}

// Add stores a note. One that says nothing new, within [Precision], only reads a file.
// After an error, the skill's record says that something is missing.
func (s Store) Add(n Note) (err error) {
	for _, v := range n.Skills {
		if failure := s.add(v, n); failure != nil {
			s.markLoss(v.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Receipt returns a short text for a note that has just been stored. While a note has a receipt that it
// had before, storing it would change nothing. That holds for ten minutes at most, and costs no read.
func (s Store) Receipt(n Note) string {
	parts := []string{strconv.FormatInt(s.now().Unix()/600, 10), strconv.FormatBool(n.Unconfined)}
	for _, v := range n.Skills {
		parts = append(parts, v.ID, v.Dir, string(v.Digest[:]))
		if info, err := os.Stat(s.file(v.ID)); err == nil {
			parts = append(parts, strconv.FormatInt(info.ModTime().UnixNano(), 10), strconv.FormatInt(info.Size(), 10))
		}
	}
	for _, used := range n.Used {
		parts = append(parts, used.Entry, used.Target)
	}
	return key(strings.Join(append(parts, n.Held...), "\x00"))[:16]
}

func (s Store) add(v grants.Version, n Note) error {
	now := s.now()
	if records, err := read(s.file(v.ID)); err == nil {
		if _, changed := withNote(records, v, n, now); !changed {
			return nil
		}
	}
	return s.change(context.Background(), v.ID, func(records []Record) []Record {
		records, _ = withNote(records, v, n, now)
		return records
	})
}

func withNote(records []Record, v grants.Version, n Note, now time.Time) (_ []Record, changed bool) {
	at := slices.IndexFunc(records, func(r Record) bool { return r.Is(v) })
	if at < 0 {
		slices.SortFunc(records, func(a, b Record) int { return b.Ran.Compare(a.Ran) })
		records = append(records[:min(len(records), maxVersions-1)], Record{Version: v, Since: now})
		at = len(records) - 1
	}
	return records, records[at].add(n, now)
}

// change starts a damaged file afresh, which is true to what is then known.
func (s Store) change(ctx context.Context, id string, change func([]Record) []Record) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	unlock, err := durable.Lock(ctx, s.Home.Path("locks", "usage"))
	if err != nil {
		return err
	}
	defer unlock()
	records, err := read(s.file(id))
	if err != nil && !errors.Is(err, durable.ErrDamaged) {
		return err
	}
	if records = change(records); len(records) > 0 {
		return durable.WriteJSONUnsynced(s.file(id), format, records)
	}
	for _, file := range append(s.lossMarks(id), s.file(id)) {
		if err := os.RemoveAll(file); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) markLoss(id string) {
	for _, mark := range s.lossMarks(id) {
		_ = os.MkdirAll(filepath.Dir(mark), 0o700) // making the file reports it
		if os.WriteFile(mark, nil, 0o600) == nil && os.Chtimes(mark, s.now(), s.now()) == nil {
			return
		}
	}
}

// Find returns one record for a skill that may have been noted as any of some versions, all with one id.
func (s Store) Find(versions ...grants.Version) (found Record, err error) {
	id := versions[0].ID
	records, err := read(s.file(id))
	for _, r := range records {
		if slices.ContainsFunc(versions, r.Is) {
			found.join(r)
		}
	}
	for _, mark := range s.lossMarks(id) {
		if info, err := os.Stat(mark); err == nil {
			found.Lost = later(found.Lost, info.ModTime().UTC())
		}
	}
	return found, err
}

// All returns every record, and why any file could not be read.
func (s Store) All() (all []Record, err error) {
	names, _ := fs.Glob(os.DirFS(s.Home.Path("usage")), "*.json") // the pattern is sound
	for _, name := range names {
		records, unread := read(s.Home.Path("usage", name))
		all, err = append(all, records...), errors.Join(err, unread)
	}
	return all, err
}

// Forget drops the records of some versions, all with one id, and of any other that was in their folders.
func (s Store) Forget(ctx context.Context, versions ...grants.Version) error {
	return s.change(ctx, versions[0].ID, func(records []Record) []Record {
		return slices.DeleteFunc(records, func(r Record) bool {
			return slices.ContainsFunc(versions, func(v grants.Version) bool { return r.Is(v) || r.Dir == v.Dir })
		})
	})
}
