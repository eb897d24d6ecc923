//go:build unix

package inventory_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
)

var kills = flag.Int("kills", 4, "at how many moments each job is killed")

// jobs each write to a filled home, and can be run again after a failure.
var jobs = []string{
	"audit sync", "publish source/rogue-yield --name another --allow-mismatch", "revoke defi-reader@1", "inspect defi-reader@2",
	"hook new Skill skill defi-reader", "mcp --pin --name other -- cat tools.json",
}

// asOrdinaryUser gives the site to a user whom modes bind, and applies them.
func (s *site) asOrdinaryUser(fileMode, dirMode fs.FileMode) {
	if os.Getuid() == 0 {
		s.user = &syscall.Credential{Uid: 65534, Gid: 65534}
		for _, dir := range []string{filepath.Dir(s.home), filepath.Dir(filepath.Dir(s.home))} {
			require.NoError(s, os.Chmod(dir, 0o755))
		}
		s.work = filepath.Join(filepath.Dir(s.home), "work")
		s.copy(shared("work"), s.work)
		s.walk(filepath.Dir(s.home), func(path string, _ fs.FileInfo) error { return os.Chown(path, 65534, 65534) })
	}
	s.chmod(fileMode, dirMode)
	s.Cleanup(func() { s.chmod(0o600, 0o700) })
}

func (s site) chmod(fileMode, dirMode fs.FileMode) {
	s.walk(s.home, func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return os.Chmod(path, dirMode)
		}
		return os.Chmod(path, fileMode)
	})
}

func (s site) auditMode() {
	s.write(filepath.Join(s.home, "policy.d", "watch.yaml"), []byte("version: 1\nmode: audit\n"))
}

func TestAReadOnlyHomeCanBeVerifiedAndNothingElse(t *testing.T) {
	t.Parallel()
	s := filled(t)
	var report struct{ Log string }
	verified := s.must("audit verify --json")
	require.NoError(t, json.Unmarshal([]byte(verified), &report))
	before, proof := s.violations(), s.must("audit prove 1")
	s.auditMode()
	s.asOrdinaryUser(0o400, 0o500)

	assert.Equal(t, verified, s.must("audit verify --json"))
	assert.Equal(t, proof, s.must("audit prove 1"))
	assert.Contains(t, s.refused("audit prove 999"), "there is no record 999")
	s.must("audit verify "+report.Log, "audit prove 1 --log "+report.Log)
	assert.Equal(t, before, s.violations())
	for _, line := range append([]string{"doctor", "hook counted wallet.read_balance", "hook counted wallet.transfer"}, jobs[:len(jobs)-1]...) {
		assert.Regexp(t, `(?s)`+s.home+`.*permission denied.*chmod`, s.refused(line), line)
	}
	assert.NotContains(t, s.mustNotPin(), "honest")

	s.chmod(0o600, 0o700)
	s.must(jobs...)
	s.must("hook counted wallet.transfer", "doctor")
	assert.Equal(t, before+1, s.violations())
}

// mustNotPin returns what a client is told of a server whose tools cannot be pinned.
func (s site) mustNotPin() string {
	out, _ := s.try(jobs[len(jobs)-1])
	assert.Contains(s, out, filepath.Join(s.home, "mcp"))
	return out
}

func TestNoModeRunsAViolationThatCannotBeRecorded(t *testing.T) {
	t.Parallel()
	s := filled(t)
	s.auditMode()
	s.must("hook counted wallet.transfer")
	require.NoError(t, s.ask("defi-reader wallet.transfer")[0])
	journal := filepath.Join(s.home, "audit", "violations.jsonl")
	require.NoError(t, errors.Join(os.Remove(journal), os.Mkdir(journal, 0o700)))

	assert.Regexp(t, "IN_BLOCKED_TOOLS.*could not be recorded.*"+journal, s.refused("hook counted wallet.transfer"))
	s.must("hook counted wallet.read_balance")
	answers := s.ask("defi-reader wallet.transfer", "defi-reader wallet.read_balance")
	assert.Regexp(t, "IN_BLOCKED_TOOLS.*is denied.*could not be recorded.*"+journal, answers[0])
	assert.NoError(t, answers[1])
}

func TestAKillInMidWriteLosesNothing(t *testing.T) {
	t.Parallel()
	moments := time.Duration(*kills)
	for _, job := range jobs {
		t.Run(strings.Fields(job)[0], func(t *testing.T) {
			t.Parallel()
			s := filled(t)
			before, began := s.violations(), time.Now()
			s.must(job)
			whole := time.Since(began)
			for moment := range moments {
				s = filled(t)
				cmd := s.command(job)
				require.NoError(t, cmd.Start())
				time.Sleep(whole * (moments/2 + moment) / (moments + moments/2)) // the first third is only its start
				_ = cmd.Process.Kill()                                           // it may have ended
				_ = cmd.Wait()
				s.must("doctor", job)
				assert.Equal(t, before, s.violations())
			}
		})
	}
}

// The clock is never set. A jump one way is the stored times moved the other way.
func TestAClockThatJumpsLoosensNothingAndLocksNobodyOut(t *testing.T) {
	t.Parallel()
	for _, years := range []int{-10, 10} {
		s, then := filled(t), time.Now().AddDate(years, 0, 0)
		before := s.violations()
		s.walk(s.home, func(path string, _ fs.FileInfo) error { return os.Chtimes(path, time.Time{}, then) })
		path, spent := filepath.Join(s.home, "anchors", "spending.json"), map[string]any{"day": then.UTC().Format(time.DateOnly), "batches": 100}
		require.NoError(t, durable.WriteJSON(path, 1, spent))

		assert.Equal(t, years > 0, strings.Contains(s.must("session refresh"), "daily cap"), "only a new day refills it")
		require.NoError(t, durable.ReadJSON(path, 1, &spent))
		assert.NotEqual(t, then.UTC().Format(time.DateOnly), spent["day"], "the count ends with today")

		s.must("session refresh") // the anchor has changed the chain
		assert.Contains(t, s.refused("hook pinned Bash command rm"), "OUT_OF_SCOPE")
		s.must("hook counted wallet.read_balance")
		assert.Contains(t, s.refused("hook counted wallet.read_balance"), "SESSION_LIMIT_EXCEEDED")
		s.must(jobs...)
		assert.Equal(t, before+2, s.violations())
		s.works()
	}
}
