package verify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

func TestDraft(t *testing.T) {
	for code, want := range map[string]string{
		"git log; git status -s; ls":                "Bash(git log:*), Bash(git status:*), Bash(ls:*)",
		"git log | sort | head; sort -o a":          "Bash(git log:*), Bash(sort:*)",
		"git log; git $verb":                        "Bash(git:*)",
		"python scripts/a.py; python3 -m pytest":    "Bash(python scripts/a.py:*), Bash(python3 -m pytest:*)",
		"node $x; xargs ls":                         "Bash(ls:*), Bash(node:*)!, Bash(xargs:*)!",
		"cd sub && ./run.sh":                        "Bash(./sub/run.sh:*)",
		"curl https://a.example/x":                  "Bash(curl:*), WebFetch(domain:a.example)",
		`curl "$url"`:                               "Bash(curl:*), WebFetch(domain:replace-me.invalid)!",
		"curl -N":                                   "Bash(curl:*), WebFetch(domain:replace-me.invalid)!",
		"echo a > /tmp/a; rm b":                     "Bash(rm:*), Write(./b), Write(/tmp/a)",
		"mkdir out; echo a > out/a":                 "Bash(mkdir:*), Write(./out)",
		"git log > notes; cat a":                    "Bash(cat:*), Bash(git log:*), Write(./notes)!",
		`git log; python3 -c 'open("a")'`:           "Bash(git log:*), Bash(python3 -c:*)!, Read(./**)",
		`echo "$API_KEY"`:                           "Bash(echo:*), Env(API_KEY)!",
		"sudo ls":                                   "Bash(ls:*)",
		"$CLAUDE_SKILL_DIR/a; '/opt/my app/run' -v": `Bash("/opt/my app/run":*), Bash(${CLAUDE_SKILL_DIR}/a:*)`,
	} {
		grants, err := verify.DraftList(skillOf(files{"a.sh": code}, "!Bash(sudo)"))
		require.NoError(t, err)
		var got []string
		for _, grant := range grants {
			got = append(got, grant.Entry+strings.Repeat("!", min(1, len(grant.Caution))))
		}
		assert.Equal(t, want, strings.Join(got, ", "), code)
	}
}

func TestInitOnlyAppends(t *testing.T) {
	const section = "\n## Allowed Tools\n\n- `Bash(ls:*)`\n"
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	block := fenced("sh", "ls")
	for before, added := range map[string]string{
		block:                                     section,
		"Run `ls -l`":                             "\n" + section,
		"\ufeffRun `ls -l`\r\n":                   strings.ReplaceAll(section, "\n", "\r\n"),
		"\xff\xfe" + wide(block):                  wide(section),
		"````sh\nls\n":                            "````\n" + section,
		block + "<!-- unfinished\n":               "-->\n" + section,
		block + "## Constraints\n- Be brief\n":    section,
		"---\nallowed-tools: Grep\n---\n" + block: section,
		block + "## Allowed Tools\n- Grep\n":      "- `Bash(ls:*)`\n",
		block + "## Allowed Tools\n- Grep":        "\n- `Bash(ls:*)`\n",
		block + "## Allowed Tools\n- Grep\n## Blocked Tools\n- Edit\n":               section,
		block + "## Allowed Tools\n- Grep\n## Notes\n- Be brief\n":                   section,
		"---\nmetadata: {\"openclaw\": {\"requires\": {\"bins\": [\"ls\"]}}}\n---\n": section,
		"Be kind.\n": "\n## Allowed Tools\n\n- None\n",
	} {
		dir := t.TempDir()
		target := filepath.Join(dir, "real.txt")
		require.NoError(t, os.WriteFile(target, []byte(before), 0o600))
		require.NoError(t, os.Symlink("real.txt", filepath.Join(dir, "skill.md")))
		for range 2 {
			plan, err := verify.Init(dir, true)
			require.NoError(t, err, before)
			require.NoError(t, plan.Apply())
			assert.Equal(t, verify.Verified, plan.Report.Verdict, before)
			after, err := os.ReadFile(target)
			require.NoError(t, err)
			assert.Equal(t, before+added, string(after))
		}
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestInitLosesNoEdit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "SKILL.md")
	require.NoError(t, os.WriteFile(file, []byte("One.\n"), 0o600))
	plan, err := verify.Init(filepath.Dir(file), false)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, []byte("Two.\n"), 0o600))
	require.ErrorContains(t, plan.Apply(), "run the command again")
}

func TestInitStartsASkill(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My Skill")
	plan, err := verify.Init(dir, true)
	require.NoError(t, err)
	require.NoDirExists(t, dir)
	require.NoError(t, plan.Apply())
	skill, err := manifest.Read(dir, "")
	require.NoError(t, err)
	assert.Equal(t, "my-skill", skill.ID)
	_, err = skill.Pack()
	require.NoError(t, err)
}
