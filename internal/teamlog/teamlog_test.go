package teamlog_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/teamlog"
)

// machine is a member of a team, with a sealed log.
type machine struct {
	secret team.Secret
	state  *team.State
	origin teamlog.Origin
	log    *audit.Log
}

func newMachine(t testing.TB, records int) *machine {
	m := &machine{secret: team.NewSecret(), log: audit.Open(t.TempDir())}
	found := team.Change{Kind: team.Found, Team: "acme", Member: "dev", Token: team.TokenHash(m.secret.Token())}
	var err error
	m.state, err = new(team.State).With(found.Sign(m.secret, new(team.State)))
	require.NoError(t, err)
	for i := range records {
		require.NoError(t, m.log.Append(audit.Event{SkillID: "notes", Public: audit.PublicSkill, Tool: "file.read", Resource: fmt.Sprint("/é\n\n<", i), Reason: "OUT_OF_SCOPE"}))
	}
	_, err = m.log.Seal(t.Context())
	require.NoError(t, err)
	id, err := m.log.ID(t.Context())
	require.NoError(t, err)
	m.origin = teamlog.Origin{Team: m.state.ID(), Stream: teamlog.Stream{Member: "dev", Log: id}, Machine: "mac", Signer: m.secret.Key()}
	return m
}

func (m *machine) excerpt(t testing.TB, first, end int64) audit.Excerpt {
	excerpt, err := m.log.Excerpt(t.Context(), first, end, 1<<20)
	require.NoError(t, err)
	return excerpt
}

func (m *machine) batch(t testing.TB, first, end int64) *teamlog.Batch {
	batch, err := teamlog.Open(teamlog.Encode(m.origin, m.excerpt(t, first, end), m.secret), m.state)
	require.NoError(t, err)
	return batch
}

func TestEveryRunOfALogOpensInClear(t *testing.T) {
	m := newMachine(t, 9)
	var all []audit.Record
	for record, err := range m.log.List(audit.Filter{}) {
		require.NoError(t, err)
		all = append(all, record)
	}
	for first := range int64(9) {
		for end := first + 1; end <= 9; end++ {
			batch := m.batch(t, first, end)
			require.Equal(t, all[first:end], batch.Records)
			if first > 0 {
				require.Equal(t, m.batch(t, 0, first).After, batch.Before)
			}
		}
	}
}

func TestNoByteOfABatchCanBeChangedOrCutOff(t *testing.T) {
	m := newMachine(t, 2)
	data := teamlog.Encode(m.origin, m.excerpt(t, 1, 2), m.secret)
	for i := range data {
		changed := bytes.Clone(data)
		changed[i] ^= 1
		for _, bad := range [][]byte{changed, data[:i]} {
			_, err := teamlog.Open(bad, m.state)
			require.Error(t, err, "byte %d", i)
		}
	}
}

func TestAMemberCannotSignWhatTheLogDidNot(t *testing.T) {
	m := newMachine(t, 3)
	replace := func(text []byte, old, with string) []byte { return bytes.Replace(text, []byte(old), []byte(with), 1) }
	for want, change := range map[string]func(*teamlog.Origin, *audit.Excerpt){
		"differs from its leaf":   func(_ *teamlog.Origin, e *audit.Excerpt) { e.Clear[0] = replace(e.Clear[0], "notes", "other") },
		"do not have the root":    func(_ *teamlog.Origin, e *audit.Excerpt) { e.Leaves = replace(e.Leaves, "hmac:", "hmac:0") },
		"does not hold the recor": func(_ *teamlog.Origin, e *audit.Excerpt) { e.Clear = e.Clear[:1] },
		"the records up to 3":     func(_ *teamlog.Origin, e *audit.Excerpt) { e.Peaks = nil },
		"not signed by the log":   func(o *teamlog.Origin, _ *audit.Excerpt) { o.Log = m.secret.Key() },
		"of that member":          func(o *teamlog.Origin, _ *audit.Excerpt) { o.Member = "other" },
		"of this team":            func(o *teamlog.Origin, _ *audit.Excerpt) { o.Team[0]++ },
		"out of bounds":           func(o *teamlog.Origin, _ *audit.Excerpt) { o.Start = 2 },
	} {
		origin, excerpt := m.origin, m.excerpt(t, 1, 3)
		change(&origin, &excerpt)
		_, err := teamlog.Open(teamlog.Encode(origin, excerpt, m.secret), m.state)
		require.ErrorContains(t, err, want)
	}
}

func TestACheckerFindsEachBatchThatIsMissingOrDoubled(t *testing.T) {
	m, random := newMachine(t, 6), rand.New(rand.NewPCG(1, 2))
	whole := []*teamlog.Batch{m.batch(t, 0, 2), m.batch(t, 2, 3), m.batch(t, 3, 5), m.batch(t, 5, 6)}
	check := func(earlier []*teamlog.Summary, batches []*teamlog.Batch) ([]*teamlog.Summary, []string) {
		checker := teamlog.NewChecker(m.state.ID(), earlier)
		for _, i := range random.Perm(len(batches)) {
			checker.Add(batches[i], time.Now())
		}
		streams, faults := checker.Result()
		return streams, append(faults, checker.Changed()...)
	}
	earlier, faults := check(nil, whole)
	require.Empty(t, faults)
	_, faults = check(earlier, []*teamlog.Batch{m.batch(t, 0, 6)}) // as after it was sent again
	require.Empty(t, faults)
	for range 10 {
		for i := range whole {
			_, faults = check(earlier, slices.Delete(slices.Clone(whole), i, i+1))
			require.Len(t, faults, 1)
			require.Regexp(t, "are missing|no longer has", faults[0])
			_, faults = check(earlier, append(slices.Clone(whole), whole[i]))
			require.Contains(t, faults[0], "twice")
		}
	}
}

// FuzzOpen has the member sign whatever it is given, so that it reaches the checks after the signature's.
func FuzzOpen(f *testing.F) {
	m := newMachine(f, 3)
	whole := teamlog.Encode(m.origin, m.excerpt(f, 1, 3), m.secret)
	f.Add(whole[:bytes.LastIndexByte(whole[:len(whole)-1], '\n')+1])
	f.Fuzz(func(t *testing.T, lines []byte) {
		sum := sha256.Sum256(lines)
		signature := m.secret.Sign(append([]byte("clawguard team violations\n"), sum[:]...))
		batch, err := teamlog.Open(fmt.Appendf(nil, "%s%x\n", lines, signature), m.state)
		if err != nil {
			return
		}
		require.Len(t, batch.Records, int(batch.After.Size-batch.First))
		for i, record := range batch.Records {
			require.Equal(t, batch.First+int64(i), record.Sequence)
		}
	})
}
