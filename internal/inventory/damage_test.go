//go:build unix

package inventory_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/durable"
)

// damages change a file's bytes.
var damages = map[string]func([]byte) []byte{
	"empty": func([]byte) []byte { return nil },
	"half":  func(data []byte) []byte { return data[:len(data)/2+1] },
	"line":  func(data []byte) []byte { return data[:bytes.IndexByte(data, '\n')+1] },
	"key":   func(data []byte) []byte { return bytes.Replace(data, []byte("\n"), []byte("\nx"), 1) },
	// One bit of a digit in the second half, which leaves JSON valid.
	"bit": func(data []byte) []byte {
		data = slices.Clone(data)
		data[len(data)/2+bytes.IndexAny(data[len(data)/2:], "23456789")] ^= 1
		return data
	},
	"newer": func(data []byte) []byte {
		if rest, ok := bytes.CutPrefix(data, []byte("clawguard chain\n\x00\x00\x00\x01")); ok {
			return append([]byte("clawguard chain\n\x00\x00\x00\x09"), rest...)
		}
		data = regexp.MustCompile(`(?m)((?:"format"|^version|"version"): ?)[13]\b`).ReplaceAll(data, []byte("${1}9"))
		return regexp.MustCompile(`(?m)^\{.*,"check":"\w{16}"\}$`).ReplaceAllFunc(data, func(line []byte) []byte {
			return durable.AppendCheck(slices.Clone(line[:len(line)-durable.CheckLen]), line[:len(line)-durable.CheckLen])
		})
	},
}

const (
	// every is for the files of JSON, to which half is no different from empty.
	every = "empty bit newer"
	// hashed is for a file whose name is its hash.
	hashed = "empty bit"
)

// A stored file is found by a pattern, and a text that it holds.
type stored struct {
	pattern, holding, damages string
	// use reads the file. It must fail and give the advice, unless the file heals.
	use, advice string
	heals       bool
	// mend follows the advice: "delete", "restore", "delete PATH" in the home, or a command.
	mend []string
}

var files = []stored{
	{pattern: "config.yaml", damages: "key newer", use: "hook counted Skill skill defi-reader", advice: "unknown key", mend: []string{"restore"}},
	{pattern: "policy.d/*", damages: "key newer", use: "hook counted Skill skill defi-reader", advice: "unknown key", mend: []string{"restore"}},
	{pattern: "pins/*/defi-reader*", damages: every, use: "inspect defi-reader", advice: "update --accept-publisher defi-reader",
		mend: []string{"update --accept-publisher defi-reader --yes"}},
	{pattern: "pins/*/release-notes*", damages: "bit", use: "session refresh", advice: "update --accept-publisher release-notes",
		mend: []string{"update --accept-publisher release-notes --yes"}},
	{pattern: "pins/*/revoked/*", damages: every, use: "inspect rogue-yield", advice: "delete it", mend: []string{"delete"}},
	{pattern: "snapshots/rogue-yield*/*", damages: "empty bit", use: "inspect rogue-yield", heals: true},
	{pattern: "snapshots/release-notes*/*@0x*", damages: "bit newer", use: "session refresh", heals: true},
	{pattern: "manifests/*", holding: "release-notes", damages: hashed, use: "session refresh", heals: true},
	{pattern: "installs/folders/*", damages: every, use: "hook new Skill skill release-notes", advice: "delete it, and install",
		mend: []string{"delete", "add --yes"}},
	{pattern: "sessions/*.json", holding: `"id":"counted"`, damages: every + " half", use: "hook counted Skill skill defi-reader", advice: "delete it",
		mend: []string{"delete"}},
	{pattern: "grants/*", damages: every, use: "hook counted Skill skill defi-reader", advice: "delete it, and give",
		mend: []string{"delete", "grant wallet.read_balance"}},
	{pattern: "mcp/*.json", damages: every, use: pinServer, advice: "remove it", mend: []string{"delete"}},
	{pattern: "keys/audit.json", damages: "half newer", use: "key show --audit --network galileo", advice: "restore the file", mend: []string{"restore"}},
	{pattern: "local/key", damages: every, use: "publish source/defi-reader", advice: "restore it", mend: []string{"restore"}},
	{pattern: "local/audit-key", damages: "bit", use: "audit sync", advice: "move its folder away", mend: startLocal},
	{pattern: "local/deployment.json", damages: every, use: "inspect defi-reader", advice: "restore it", mend: []string{"restore"}},
	{pattern: "local/chain.log", damages: "empty", use: "inspect defi-reader", advice: "move its folder away", mend: startLocal},
	{pattern: "local/chain.log", damages: "half bit newer", use: "inspect defi-reader", advice: "restore it", mend: []string{"restore"}},
	{pattern: "storage/*", holding: "templates/notes.md\x00", damages: hashed, use: "diff release-notes@1 source/release-notes", advice: "publishing it again",
		mend: []string{"publish source/release-notes"}},
	{pattern: "storage/*", holding: `"first":0`, damages: "bit", use: "audit sync", heals: true},
	{pattern: "audit/violations.jsonl", damages: "empty line bit newer", use: "audit verify", advice: "then move it aside", mend: []string{"audit sync", "delete"}},
	{pattern: "audit/repeats.jsonl", damages: "empty line bit newer", use: "audit verify", advice: "audit sync", mend: []string{"audit sync"}},
	{pattern: "audit/tree.jsonl", damages: "empty line bit", use: "audit verify", advice: "aside to start a new log", mend: startLog},
	{pattern: "audit/keys.json", damages: every, use: "audit sync", advice: "aside to start a new log", mend: startLog},
	{pattern: "audit/tree.json", damages: every, use: "audit list", advice: "delete it, and run", mend: []string{"delete", "audit sync"}},
	{pattern: "audit/shipping.json", damages: every, use: "audit sync", advice: "delete it, and run", mend: []string{"delete", "audit sync"}},
	{pattern: "audit/batches.jsonl", damages: "empty line bit newer", use: "audit verify", advice: "audit sync", mend: []string{"audit sync"}},
	{pattern: "anchors/0x*", damages: every, use: "audit verify", advice: "delete it, and run", mend: []string{"delete", "audit sync"}},
	{pattern: "anchors/spending.json", damages: every, use: "audit sync", advice: "delete the file", mend: []string{"delete"}},
}

var (
	startLog   = []string{"delete audit", "delete anchors"}
	startLocal = []string{"delete local", "publish source/defi-reader source/release-notes source/rogue-yield --allow-mismatch", "revoke rogue-yield"}
)

// Each damage is named, by doctor and by a command that meets it, and loosens
// nothing. The advice is then followed, and the home works again.
func TestDamageToEachFile(t *testing.T) {
	t.Parallel()
	for _, file := range files {
		for damage := range strings.FieldsSeq(file.damages) {
			t.Run(strings.ReplaceAll(file.pattern, "/", " ")+" "+damage, func(t *testing.T) {
				t.Parallel()
				s := filled(t)
				path := s.find(file.pattern, file.holding)
				sound := s.read(path)
				damaged := damages[damage](sound)
				require.NotEqual(t, sound, damaged)
				s.write(path, damaged)

				assert.Contains(t, s.refused("doctor"), path)
				out, ok := s.try(file.use)
				switch {
				case damage == "newer":
					assert.Regexp(t, regexp.QuoteMeta(path)+".*upgrade", out)
					if file.use == "audit verify" || file.use == "audit list" { // those write nothing
						s.try("audit sync")
					}
					assert.Equal(t, damaged, s.read(path), "it is left alone")
				case file.heals:
					assert.NotEqual(t, damaged, s.read(path), out)
				default:
					assert.False(t, ok, out)
					assert.Contains(t, out, strings.Split(filepath.Base(path), ".")[0])
					assert.Contains(t, out, file.advice)
				}
				if damage != "newer" && (damage != "empty" || file.damages != every) {
					s.refused("check rogue-yield --tool wallet.read_balance")
					s.mend(path, sound, file.mend)
					if !strings.Contains(file.use, "rogue-yield") {
						s.must(file.use)
					}
					s.works()
				}
			})
		}
	}
}

func (s site) mend(path string, sound []byte, steps []string) {
	for _, step := range steps {
		switch other, isPath := strings.CutPrefix(step, "delete "); {
		case step == "restore":
			s.write(path, sound)
		case step == "delete":
			require.NoError(s, os.Remove(path))
		case isPath:
			require.NoError(s, os.RemoveAll(filepath.Join(s.home, other)))
		default:
			s.must(step)
		}
	}
}

// works requires a sound home, which allows what was granted and nothing else.
func (s site) works() {
	s.Helper()
	s.must("doctor", "check defi-reader --tool wallet.read_balance")
	assert.Contains(s, s.refused("check rogue-yield --tool wallet.read_balance"), "SKILL_REVOKED")
	assert.Contains(s, s.refused("hook counted wallet.transfer"), "IN_BLOCKED_TOOLS")
}

// These files only save time, so nobody need know of their damage.
func TestDerivedFilesAreMadeAgain(t *testing.T) {
	t.Parallel()
	for damage := range strings.FieldsSeq("empty half junk") {
		s := filled(t)
		before := s.violations()
		for _, name := range []string{"epoch", "local/chain.index", "audit/tree.hashes", "audit/flood.bin"} {
			data := s.read(filepath.Join(s.home, name))
			if damage == "junk" {
				data = bytes.Repeat([]byte("junk"), len(data)/4)
			} else {
				data = damages[damage](data)
			}
			s.write(filepath.Join(s.home, name), data)
		}
		answers := s.ask("defi-reader wallet.read_balance", "rogue-yield wallet.read_balance")
		assert.NoError(t, answers[0])
		assert.ErrorContains(t, answers[1], "SKILL_REVOKED")
		s.must("audit sync", "audit prove 1")
		assert.Equal(t, before+1, s.violations())
		s.works()
	}
}

func TestTheGoAPINamesADamagedFile(t *testing.T) {
	t.Parallel()
	for pattern, call := range map[string]string{
		"config.yaml": "defi-reader wallet.read_balance", "policy.d/*": "defi-reader wallet.read_balance", "installs/folders/*": "release-notes Read",
		"pins/*/revoked/*": "rogue-yield wallet.read_balance", "local/chain.log": "defi-reader wallet.read_balance", "pins/*/defi-reader*": "defi-reader@2 wallet.read_balance",
	} {
		s := filled(t)
		path := s.find(pattern, "")
		s.write(path, append([]byte("junk"), s.read(path)...))
		assert.ErrorContains(t, s.ask(call)[0], path)
	}
}

func TestADamagedLockFileInstallsNothing(t *testing.T) {
	t.Parallel()
	s := filled(t)
	sound := s.read(filepath.Join(s.work, "clawguard.lock"))
	s.work = t.TempDir()
	for damage, advice := range map[string]string{"empty": "mend it", "half": "mend it", "bit": "clawguard.lock", "newer": "upgrade"} {
		s.write(filepath.Join(s.work, "clawguard.lock"), damages[damage](sound))
		assert.Contains(t, s.refused("add --yes"), advice)
		assert.NoDirExists(t, filepath.Join(s.work, ".claude"))
	}
}

func TestAnInstalledSkillStaysHeldOnceItsPinIsMended(t *testing.T) {
	t.Parallel()
	s := filled(t)
	path := s.find("pins/*/release-notes*", "")
	s.write(path, nil)
	s.must("update --accept-publisher release-notes --yes")
	assert.Contains(t, string(s.read(path)), `"held": true`)
}
