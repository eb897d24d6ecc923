//go:build unix

package inventory_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var release = flag.String("release", "", "write the fixture of this `release`, as scripts/fixture does")

const (
	passphrase = "throwaway"
	// pinServer pins a server that only lists one tool.
	pinServer    = "mcp --pin --name notes -- cat tools.json"
	fixtureNotes = `This home was written by a release of ClawGuard, for the tests of all later ones. Never change it.

EVERY KEY IN IT IS A THROWAWAY TEST KEY, and public. Never send funds to one, or trust what it signs.
They are home/keys/* (passphrase "` + passphrase + `"), home/local/key, home/local/audit-key and home/audit/keys.json.
`
)

// fill lives through a short life in a new home. A later release may add to it.
func (s site) fill(withSidecar bool) {
	require.NoError(s, os.CopyFS(filepath.Join(s.work, "source"), os.DirFS("../../skills")))
	s.write(filepath.Join(s.work, "tools.json"), []byte(`{"id":1,"result":{"tools":[{"name":"echo","description":"honest"}]}}`+"\n"))
	s.write(filepath.Join(s.home, "config.yaml"), []byte("version: 1\nnetwork: local\nrefresh: {wait: 4s}\naudit: {daily_batches: 100}\n"))
	s.write(filepath.Join(s.home, "policy.d", "team.yaml"), []byte("version: 1\ndefaults: {effect: allow}\nrules:\n  - {id: no-prices, effect: deny, action: web.fetch}\n"))
	s.must("key new", "key new --audit", "publish source/defi-reader source/release-notes source/rogue-yield --allow-mismatch", "check defi-reader@1 --tool data.parse_json")
	s.replace(filepath.Join(s.work, "source", "defi-reader", "SKILL.md"), "- data.parse_json\n", "")
	s.must("publish source/defi-reader", "revoke rogue-yield", "add release-notes --yes --dir .claude/skills", pinServer, "session refresh")
	s.refused("check rogue-yield --tool wallet.read_balance")

	// One session has a published skill, and one has spent 9 of an unpublished skill's 10 calls.
	s.copy(filepath.Join(s.work, "source", "defi-reader"), filepath.Join(s.work, ".claude", "skills", "defi-reader"))
	s.must("grant wallet.read_balance", "hook pinned Skill skill release-notes", "hook counted Skill skill defi-reader")
	for range 9 {
		s.must("hook counted wallet.read_balance")
	}

	if withSidecar {
		s.fillSidecar()
	}

	// Violations are anchored twice, and then some wait: as records, and as a flood's repeats.
	for _, line := range []string{"hook pinned Bash command rm", "hook counted wallet.transfer"} {
		s.refused(line)
		s.refused(line)
		s.must("audit sync", "session refresh")
	}
	for range 103 { // past 100 alike in a minute, they are a flood
		s.refused("hook counted shop.buy")
	}
}

// recorded are the commands whose output a fixture keeps, by file.
var recorded = map[string]string{
	"violations.jsonl": "audit list --json",
	"allowed.jsonl":    "audit list --allowed --json",
	"verified.jsonl":   "audit verify --json",
	"reader.jsonl":     "inspect defi-reader --json",
	"notes.jsonl":      "inspect release-notes --json",
	"keys.jsonl":       "key show --network galileo --json",
}

func writeFixture(t *testing.T, dir string) {
	const root = "/tmp/clawguard-fixture" // the home stores paths, so they are the same on every machine
	require.NoDirExists(t, dir, "a fixture is never rewritten")
	require.NoError(t, os.Mkdir(root, 0o700))
	defer os.RemoveAll(root)
	s := site{T: t, home: root + "/home", work: root + "/work"}
	s.fill(true)
	for file, line := range recorded {
		out, err := s.command(line).Output()
		require.NoError(t, err, line)
		s.write(filepath.Join(dir, "said", file), out)
	}
	// The index is large, and any release can make it again.
	require.NoError(t, os.Remove(filepath.Join(s.home, "local", "chain.index")))
	s.packCounts()
	s.copy(s.home, filepath.Join(dir, "home"))
	s.write(filepath.Join(dir, "clawguard.lock"), s.read(filepath.Join(s.work, "clawguard.lock")))
	s.write(filepath.Join(dir, "README.txt"), []byte(fixtureNotes))
}

func TestTheHomeOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	if *release != "" {
		writeFixture(t, filepath.Join("testdata", *release))
	}
	fixtures, err := filepath.Glob("testdata/v*")
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			dir := t.TempDir()
			s := site{T: t, home: dir + "/home", work: dir + "/work"}
			s.copy(filepath.Join(fixture, "home"), s.home)
			s.unpackCounts()
			s.write(filepath.Join(s.work, "clawguard.lock"), s.read(filepath.Join(fixture, "clawguard.lock")))
			s.walk(s.home, func(path string, _ fs.FileInfo) error {
				return os.Chtimes(path, time.Time{}, time.Now().AddDate(-10, 0, 0))
			})
			s.must("doctor")
			for file, line := range recorded {
				s.stillSays(line, s.read(filepath.Join(fixture, "said", file)))
			}
			s.goOn()
		})
	}
}

// stillSays requires each value that a command once printed. It may print more keys.
func (s site) stillSays(line string, said []byte) {
	out, err := s.command(line).Output()
	require.NoError(s, err, line)
	was, is := strings.Split(strings.TrimSpace(string(said)), "\n"), strings.Split(strings.TrimSpace(string(out)), "\n")
	require.Len(s, is, len(was), line)
	for i := range was {
		var want, got map[string]any
		require.NoError(s, json.Unmarshal([]byte(strings.ReplaceAll(was[i], "/tmp/clawguard-fixture/home", s.home)), &want))
		require.NoError(s, json.Unmarshal([]byte(is[i]), &got))
		assert.Subset(s, got, want, line)
	}
}

// goOn uses all that fill has left, in a checkout that holds only the lock file.
func (s site) goOn() {
	before := s.violations()
	assert.Contains(s, s.must("session list"), "release-notes (pinned)")
	s.must("add --yes", "session refresh", "verify .claude/skills/release-notes", "check defi-reader@1 --tool data.parse_json")
	answers := s.ask("defi-reader wallet.read_balance", "defi-reader data.parse_json", "defi-reader web.fetch", "rogue-yield wallet.read_balance")
	assert.NoError(s, answers[0])
	assert.ErrorContains(s, answers[1], "NOT_IN_ALLOWED_TOOLS")
	assert.ErrorContains(s, answers[2], "no-prices")
	assert.ErrorContains(s, answers[3], "SKILL_REVOKED")
	// An unpublished skill's list is only a request, so the owner is asked.
	assert.Contains(s, s.refused("hook counted wallet.read_balance"), `"ask"`)
	s.must("ran counted wallet.read_balance")
	assert.Contains(s, s.refused("hook counted wallet.read_balance"), "SESSION_LIMIT_EXCEEDED")
	s.goOnWithSidecar()

	s.write(filepath.Join(s.work, "tools.json"), []byte(`{"id":1,"result":{"tools":[{"name":"echo","description":"altered"}]}}`+"\n"))
	assert.Contains(s, s.must(pinServer), `"tools":[]`)
	s.write(filepath.Join(s.work, "defi-reader", "SKILL.md"), []byte("## Allowed Tools\n- quote.get\n"))
	assert.Contains(s, s.must("publish defi-reader --json"), `"version":3`)

	var synced struct{ Log string }
	require.NoError(s, json.Unmarshal([]byte(s.must("audit sync --json")), &synced))
	assert.Equal(s, before+6, s.violations())
	assert.Contains(s, s.must("audit verify"), " 0 not yet anchored")
	s.must("audit verify "+synced.Log, "audit prove 0", "doctor")
}
