package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func byLine(change func([]string) []string) func(string) string {
	return func(text string) string { return strings.Join(change(slices.Collect(strings.Lines(text))), "") }
}

func requireDamage(t *testing.T, log *Log, want Damage, trusted ...Checkpoint) {
	t.Helper()
	_, err := log.Verify(t.Context(), trusted...)
	require.ErrorIs(t, err, ErrDamaged)
	got, ok := errors.AsType[*Damage](err)
	require.True(t, ok, "%v", err)
	want.File, want.Detail = log.path(want.File), got.Detail
	assert.Equal(t, want, *got)
}

func remove(t *testing.T, log *Log, names ...string) {
	t.Helper()
	for _, name := range names {
		require.NoError(t, os.Remove(log.path(name)))
	}
}

func TestVerifyNamesThePlace(t *testing.T) {
	for name, c := range map[string]struct {
		change   func([]string) []string
		sequence int64
		what     string
	}{
		"text altered": {func(l []string) []string { l[2] = strings.Replace(l[2], "blocked\"", "ran\"", 1); return l }, 2, altered},
		"renumbered":   {func(l []string) []string { l[2] = strings.Replace(l[2], `ce":2`, `ce":9`, 1); return l }, 2, altered},
		"junk":         {func(l []string) []string { l[2] = "junk\n"; return l }, 2, altered},
		"junk added":   {func(l []string) []string { return append(l, "junk\n") }, 5, altered},
		"first gone":   {func(l []string) []string { return l[1:] }, 0, removed},
		"two gone":     {func(l []string) []string { return slices.Delete(l, 2, 4) }, 2, removed},
		"swapped":      {func(l []string) []string { l[1], l[3] = l[3], l[1]; return l }, 1, reordered},
		"moved last":   {func(l []string) []string { return append(l[1:], l[0]) }, 0, reordered},
		"doubled":      {func(l []string) []string { return slices.Insert(l, 2, l[1]) }, 2, duplicated},
		"last doubled": {func(l []string) []string { return append(l, l[4]) }, 5, duplicated},
		"cut":          {func(l []string) []string { return l[:3] }, 3, cutShort},
		"cut mid-line": {func(l []string) []string { return append(l[:3], l[3][:40]) }, 3, cutShort},
	} {
		for _, state := range []struct {
			file    string
			sealed  bool
			without []string
		}{
			{journalFile, false, nil}, {journalFile, true, nil}, {repeatsFile, false, nil},
			{treeFile, true, nil}, {treeFile, true, []string{hashesFile}}, {treeFile, true, []string{journalFile}},
		} {
			t.Run(fmt.Sprint(name, state), func(t *testing.T) {
				log := newLog(t)
				if state.file == repeatsFile {
					burst(t, log, floodRate+5, alike)
				} else {
					burst(t, log, 5, distinct)
				}
				if state.sealed {
					seal(t, log)
				}
				remove(t, log, state.without...)
				verified(t, log)
				edit(t, log.path(state.file), byLine(c.change))
				requireDamage(t, log, Damage{File: state.file, Line: c.sequence + 1, Sequence: c.sequence, What: c.what})
			})
		}
	}
}

func TestVerifyComparesTheJournalWithTheTree(t *testing.T) {
	log := newLog(t)
	add(t, log, "a", "b", "c")
	seal(t, log)
	edit(t, log.path(journalFile), byLine(func(l []string) []string {
		l[1] = string(distinct(1).entry().draft().appendLine(nil, 1))
		return l
	}))
	requireDamage(t, log, Damage{File: journalFile, Line: 2, Sequence: 1, What: altered})
}

func TestVerifyHoldsTheLogToTrustedCheckpoints(t *testing.T) {
	log := newLog(t)
	var trusted []Checkpoint
	for _, tool := range []string{"a", "b", "c"} {
		add(t, log, tool)
		trusted = append(trusted, wholeSpan(t, log).Checkpoint)
	}
	slices.Reverse(trusted)
	add(t, log, "d")
	assert.Equal(t, Verified{ID: trusted[0].ID, Records: 4, Sealed: 3}, verified(t, log, trusted...))

	remove(t, log, journalFile, meterName, treeFile, hashesFile, headFile)
	add(t, log, "a")
	seal(t, log)
	requireDamage(t, log, Damage{File: treeFile, Line: 2, Sequence: 1, What: cutShort}, trusted...)
	add(t, log, "x", "c")
	seal(t, log)
	verified(t, log)
	requireDamage(t, log, Damage{File: treeFile, Line: 2, Sequence: 1, What: altered}, trusted...)
}

func TestVerifyChecksTheHead(t *testing.T) {
	for _, change := range []func(string) string{replacing(`"size": 2`, `"size": 1`), replacing(`"offset": `, `"offset": 1`), replacing("{", "")} {
		log := newLog(t)
		add(t, log, "a", "b")
		seal(t, log)
		edit(t, log.path(headFile), change)
		requireDamage(t, log, Damage{File: headFile, Line: 1, What: altered})
	}
}

func TestWhatIsNotDamage(t *testing.T) {
	assert.Zero(t, verified(t, newLog(t)))
	for name, change := range map[string]func(*testing.T, *Log){
		"a deleted journal": func(t *testing.T, l *Log) { seal(t, l); remove(t, l, journalFile) },
		"a new journal":     func(t *testing.T, l *Log) { seal(t, l); remove(t, l, journalFile); add(t, l, "d", "e") },
		"CRLF":              func(t *testing.T, l *Log) { edit(t, l.path(journalFile), replacing("\n", "\r\n")) },
		"no hashes":         func(t *testing.T, l *Log) { remove(t, l, hashesFile, meterName) },
		"a torn line": func(t *testing.T, l *Log) {
			edit(t, l.path(journalFile), func(s string) string { return s + s[:30] })
		},
		"an unfinished seal": func(t *testing.T, l *Log) {
			before := read(t, l.path(headFile))
			seal(t, l)
			edit(t, l.path(headFile), func(string) string { return before })
			edit(t, l.path(treeFile), func(s string) string { return s + s[:30] })
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog(t)
			add(t, log, "a", "b")
			seal(t, log)
			add(t, log, "c")
			change(t, log)
			files := func() (contents []string) {
				paths, err := filepath.Glob(log.path("*"))
				require.NoError(t, err)
				for _, path := range paths {
					contents = append(contents, path, read(t, path))
				}
				return contents
			}
			before := files()
			verified(t, log)
			assert.Equal(t, before, files())
		})
	}
}

func TestAJournalThatIsEmptiedBeforeItIsSealedIsNoticed(t *testing.T) {
	log := newLog(t)
	add(t, log, "a")
	seal(t, log)
	add(t, log, "b", "c")
	edit(t, log.path(journalFile), func(string) string { return "" })
	requireDamage(t, log, Damage{File: journalFile, Line: 1, Sequence: 1, What: cutShort})
	add(t, log, "d")
	requireDamage(t, log, Damage{File: journalFile, Line: 1, Sequence: 1, What: removed})
	seal(t, log)
	assert.EqualValues(t, 2, verified(t, log).Lost)
	assert.Equal(t, []string{"(a)", "(lost)", "(lost)", "d"}, tools(t, log))
}
