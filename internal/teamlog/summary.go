package teamlog

import (
	"fmt"
	"slices"
	"time"

	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// Summary is how far a stream has come. The zero value is before its first batch.
type Summary struct {
	// Origin is that of its newest batch.
	Origin
	Tree
	// Violations counts those of all its records.
	Violations int64 `json:"violations"`
	// Began is when the hub took its first batch.
	Began time.Time `json:"began"`
}

// ExtendedBy reports whether a batch of the stream is the one that comes next.
func (s *Summary) ExtendedBy(b *Batch) bool {
	if s.Size == 0 {
		return b.First == b.Start
	}
	return b.Before == s.Tree
}

// Add counts a batch, which the hub took at a moment.
func (s *Summary) Add(b *Batch, taken time.Time) {
	if s.Size == 0 {
		s.Began = taken
	}
	if b.After.Size > s.Size {
		s.Origin, s.Tree = b.Origin, b.After
	}
	for _, record := range b.Records {
		s.Violations += record.Violations()
	}
}

// Break is a place where a machine's log does not go on from what that machine had sent.
type Break struct {
	Member  string `json:"member"`
	Machine string `json:"machine"`
	// Kind is "rewritten" if it is the same log, which may also have been restored or copied, and else "restarted".
	Kind string `json:"kind"`
	// Log goes on from Sequence, as the hub learned at Time.
	Log      storage.Hash `json:"log"`
	Sequence int64        `json:"sequence"`
	Time     time.Time    `json:"time"`
}

func (b Break) String() string {
	what := "a new log was started in place of the one before"
	if b.Kind == "rewritten" {
		what = fmt.Sprintf("the log was rewritten, restored or copied, and goes on differently from record %d", b.Sequence)
	}
	return fmt.Sprintf("%s on %q, %s: %s; the hub keeps what it had", b.Member, b.Machine, b.Time.Local().Format(time.RFC3339), what)
}

// Breaks finds them among a team's streams, which it sorts. It need not take a machine's word: a key
// that is one machine's has one stream, and no two streams of a log overlap, unless the log was changed.
func Breaks(state *team.State, streams []*Summary) (breaks []Break) {
	slices.SortStableFunc(streams, func(a, b *Summary) int { return a.Began.Compare(b.Began) })
	signers, reached := map[storage.Hash]bool{}, map[Stream]int64{}
	for _, s := range streams {
		log := Stream{Member: s.Member, Log: s.Log}
		found := Break{Member: s.Member, Machine: s.Machine, Log: s.Log, Sequence: s.Start, Time: s.Began}
		switch {
		case !s.Branch.IsZero() || s.Start < reached[log]:
			found.Kind = "rewritten"
		case !s.Replaces.IsZero() || signers[s.Signer] && !state.Keys[s.Signer].Shared:
			found.Kind = "restarted"
		}
		if found.Kind != "" {
			breaks = append(breaks, found)
		}
		signers[s.Signer], reached[log] = true, max(reached[log], s.Size)
	}
	return breaks
}
