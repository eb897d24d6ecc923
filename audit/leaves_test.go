package audit

import (
	"strings"
	"testing"
	"time"

	"github.com/clawguard/clawguard/internal/durable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARemovedLastLineKeepsItsPlace(t *testing.T) {
	for _, later := range [][]string{nil, {"c"}} {
		log := newLog(t)
		add(t, log, "a", "b")
		edit(t, log.path(journalFile), byLine(func(l []string) []string { return l[:1] }))
		add(t, log, later...)
		assert.EqualValues(t, 2+len(later), seal(t, log).Size)
		assert.Equal(t, append([]string{"a", "(lost)"}, later...), tools(t, log))
		_, err := log.Verify(t.Context())
		assert.ErrorContains(t, err, "record 1")
	}
}

func TestLeavesOutliveTheirHead(t *testing.T) {
	for name, lose := range map[string]func(t *testing.T, l *Log, older string){
		"missing": func(t *testing.T, l *Log, _ string) { remove(t, l, headFile) },
		"older": func(t *testing.T, l *Log, older string) {
			edit(t, l.path(headFile), func(string) string { return older })
		},
	} {
		for _, without := range []string{"", meterName, hashesFile, keysFile} {
			t.Run(name+" "+without, func(t *testing.T) {
				log := newLog(t)
				add(t, log, "a")
				seal(t, log)
				older := read(t, log.path(headFile))
				add(t, log, "b", "c")
				before := wholeSpan(t, log)
				remove(t, log, append(strings.Fields(without), journalFile)...)
				lose(t, log, older)
				add(t, log, "d")
				if without == hashesFile || without == keysFile {
					_, err := log.Seal(t.Context())
					require.ErrorContains(t, err, "restore")
					assert.Equal(t, string(before.Leaves), read(t, log.path(treeFile)))
					return
				}
				seal(t, log)
				verified(t, log, before.Checkpoint)
				assert.Equal(t, []string{"(a)", "(b)", "(c)", "d"}, tools(t, log))
			})
		}
	}
}

func TestAnUnreadableHeadRestartsNoNumbering(t *testing.T) {
	for _, lost := range [][]string{{journalFile}, {journalFile, meterName}} {
		log := newLog(t)
		add(t, log, "a", "b")
		seal(t, log)
		sound := read(t, log.path(headFile))
		remove(t, log, lost...)
		edit(t, log.path(headFile), replacing("{", ""))
		add(t, log, "c")
		edit(t, log.path(headFile), func(string) string { return sound })
		assert.EqualValues(t, 3, seal(t, log).Size)
		assert.Equal(t, []string{"(a)", "(b)", "c"}, tools(t, log))
	}
}

func TestAJournalUnlikeTheTreeIsNotPassedOver(t *testing.T) {
	log := newLog(t)
	add(t, log, "a", "b")
	seal(t, log)
	edit(t, log.path(journalFile), func(string) string { return string(distinct(0).entry().draft().appendLine(nil, 0)) })
	_, err := log.Seal(t.Context())
	require.ErrorIs(t, err, ErrDamaged)
	assert.ErrorContains(t, err, "record 0 in "+log.path(journalFile))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM":            func(s string) string { return byteOrderMark + s },
		"CRLF":           replacing("\n", "\r\n"),
		"no final break": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog(t)
			add(t, log, "a")
			edit(t, log.path(journalFile), save)
			add(t, log, "b")
			before := wholeSpan(t, log)
			verified(t, log)
			remove(t, log, journalFile)
			edit(t, log.path(treeFile), save)
			verified(t, log, before.Checkpoint)
			assert.Equal(t, []string{"(a)", "(b)"}, tools(t, log))
			assert.Equal(t, before, wholeSpan(t, log))
			assert.Equal(t, string(before.Leaves), read(t, log.path(treeFile)))
		})
	}
}

func TestAnAlteredDigestKeySealsNothing(t *testing.T) {
	log := newLog(t)
	add(t, log, "a")
	seal(t, log)
	k, err := log.readKeys(head{})
	require.NoError(t, err)
	k.Digest[0]++
	require.NoError(t, durable.WriteJSON(log.path(keysFile), format, k))
	remove(t, log, journalFile)
	_, err = log.Verify(t.Context())
	require.ErrorContains(t, err, keysFile)
	add(t, log, "b")
	_, err = log.Seal(t.Context())
	assert.ErrorContains(t, err, keysFile)
}

func TestSealingAfterEveryViolationStillFolds(t *testing.T) {
	for dailyBytes, want := range map[int64]int64{maxDailyBytes: floodRate + earlyMoves, 1: floodRate} {
		log := newLog(t)
		clock := stopClock(log)
		log.dailyBytes = dailyBytes
		paced := func() int64 {
			end, err := log.SealPaced(t.Context())
			require.NoError(t, err)
			return end.Size
		}
		burst(t, log, floodRate, alike)
		for i := range 30 {
			require.NoError(t, log.Append(alike(i)))
			paced()
		}
		assert.Equal(t, want, paced())
		*clock = clock.Add(time.Minute)
		assert.Equal(t, want+1, paced())
		assert.EqualValues(t, floodRate+30, totals(t, log)[Blocked])
	}
}
