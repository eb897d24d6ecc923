package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/marks"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const (
	// fetchedAtOnce is how many manifests are saved together, so that a look which is cut short keeps most of its work.
	fetchedAtOnce = 64
	// largestLearned is the size of the largest archive that every home downloads only to know its rewritten copies.
	largestLearned = 8 << 20
)

// knownFiles is some files that the team has curated or revoked, with the change that named them.
type knownFiles struct {
	snapshot.Known
	change *team.Change
}

// rank is the order in which the team's words on one folder count.
func (k knownFiles) rank() int {
	switch {
	case k.RevokedBy == "":
		return 1
	case k.ByAdmin():
		return 0
	}
	return 2
}

// knownIn returns them by rank, and then the newest first.
func knownIn(state *team.State) (list []knownFiles) {
	add := func(c *team.Change, version uint32, revokedBy string) {
		if !c.Fingerprint.IsZero() && (c.Curated || revokedBy != "") {
			known := snapshot.Known{Fingerprint: c.Fingerprint, SkillID: c.Skill, Version: version, File: c.File.SHA256, Curated: c.Curated, RevokedBy: revokedBy}
			list = append(list, knownFiles{known, c})
		}
	}
	for _, c := range state.Blocked {
		add(c, 0, state.Keys[c.Signer].Member)
	}
	for _, skill := range state.Skills {
		for _, v := range skill.Versions {
			add(v.Change, v.Version, v.RevokedBy)
		}
	}
	slices.SortFunc(list, func(a, b knownFiles) int { return cmp.Or(a.rank()-b.rank(), b.change.Number-a.change.Number) })
	return list
}

// takeUpKnown brings the home's index of those files up to date with its copy of the history and, if the hub answers,
// fetches the manifests that it lacks. Each is fetched once, and while nothing has changed it reads two small files.
func (c *Client) takeUpKnown(ctx context.Context, hubAnswers bool) error {
	pending := func() *team.State {
		state, _, _ := c.Conn.Hub.Known() // a look reports a damaged copy
		if len(state.History) == 0 || c.snapshots.KnownIsComplete(state.SkillsMark) {
			return nil
		}
		return state
	}
	if pending() == nil {
		return nil
	}
	unlock, err := durable.Lock(ctx, c.settings.Home.Path("locks", "team-known"))
	if err != nil {
		return err
	}
	defer unlock()
	state := pending() // an older state must not replace the one that another process has just taken up
	if state == nil {
		return nil
	}
	var entries []snapshot.Known
	var revoked, curated []knownFiles
	for _, k := range knownIn(state) {
		entries = append(entries, k.Known)
		switch {
		case c.snapshots.HasFileOf(k.Known):
		case k.RevokedBy != "":
			revoked = append(revoked, k)
		default:
			curated = append(curated, k)
		}
	}
	if !hubAnswers && len(revoked)+len(curated) > 0 {
		return c.snapshots.WriteKnown(state, entries)
	}
	// A revocation does not wait for the curated manifests, of which a new home may lack a thousand.
	unfetched := c.fetchKnown(ctx, revoked)
	if err := c.snapshots.WriteKnown(state, entries); err != nil {
		return err
	}
	unfetched = errors.Join(unfetched, c.fetchKnown(ctx, curated))
	c.learnRewritten(ctx, revoked)
	if errors.Is(unfetched, ErrUnreachable) {
		return unfetched
	}
	// A file that the hub has lost is asked for again when the team's skills change, or a folder needs it.
	return errors.Join(unfetched, c.snapshots.CompleteKnown())
}

// fetchKnown stops once the hub gives no answer. A file that is lost or unsound does not keep it from the others.
func (c *Client) fetchKnown(ctx context.Context, lacking []knownFiles) (unfetched error) {
	for some := range slices.Chunk(lacking, fetchedAtOnce) {
		var mu sync.Mutex
		var downloads errgroup.Group
		downloads.SetLimit(parallelChecks)
		fetched := map[snapshot.Known][]byte{}
		for _, k := range some {
			downloads.Go(func() error {
				data, err := c.fetchFileOf(ctx, k)
				mu.Lock()
				defer mu.Unlock()
				switch {
				case err == nil:
					fetched[k.Known] = data
				case errors.Is(err, ErrUnreachable):
					return err
				case k.ByAdmin(): // a publisher's unsound manifest must not fail every member's look
					unfetched = cmp.Or(unfetched, err)
				}
				return nil
			})
		}
		unanswered := downloads.Wait()
		if err := c.snapshots.WriteFilesOf(fetched); err != nil {
			unanswered = fmt.Errorf("%w: %w", ErrUnreachable, err) // the next look tries again
		}
		if unanswered != nil {
			return errors.Join(unfetched, unanswered)
		}
	}
	return unfetched
}

func (c *Client) fetchFileOf(ctx context.Context, k knownFiles) (data []byte, err error) {
	if k.change.File.Size > limits.MaxManifestSize {
		return nil, fmt.Errorf("the team's list of the files of %s has %d bytes, over the limit of %d", k.SkillID, k.change.File.Size, limits.MaxManifestSize)
	}
	data, err = storage.Fetch(ctx, c.Conn.Storage(), k.change.File)
	switch {
	case errors.Is(err, storage.ErrNotFound), errors.Is(err, storage.ErrTampered), errors.Is(err, ErrUnreachable):
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrUnreachable, err)
	case k.IsBlock():
		_, err = snapshot.DecodeBlocked(data)
	default:
		_, err = manifest.Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching the team's list of the files of %s: %w", k.SkillID, err)
	}
	return data, nil
}

// learnRewritten calls [Client.learnRevoked] for the few versions that pin a file such as npm's lock file. Any other
// is known without its archive: a curated manifest has gists, and the fingerprint sees past a rewritten SKILL.md.
func (c *Client) learnRewritten(ctx context.Context, revoked []knownFiles) {
	for _, k := range revoked {
		m, err := c.snapshots.Manifest(k.File)
		if err == nil && m.Archive.Size <= largestLearned && slices.ContainsFunc(m.Files, func(f manifest.File) bool { return marks.MayBeAdded(f.Path) }) {
			c.learnRevoked(ctx, Listing{Name: k.Ref().Name, Version: k.Version, ManifestHash: k.File})
		}
	}
}
