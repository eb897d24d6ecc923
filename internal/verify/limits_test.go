package verify

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
)

// numbered repeats a unit, with its number in place of each #.
func numbered(unit string, times int) string {
	var text strings.Builder
	for i := range times {
		text.WriteString(strings.ReplaceAll(unit, "#", fmt.Sprint(i)))
	}
	return text.String()
}

// withFiles returns a skill that grants Bash, Read and Write. Names and texts alternate.
func withFiles(texts ...string) Skill {
	skill := Skill{ID: "test", Declaration: &manifest.Declaration{AllowedTools: []string{"Bash", "Read", "Write"}}}
	for i := 0; i < len(texts); i += 2 {
		skill.Files = append(skill.Files, manifest.Content{Path: texts[i], Data: []byte(texts[i+1])})
	}
	return skill
}

// withoutWorker analyses a skill under the counted limits alone, and says how many bytes that allocated.
func withoutWorker(t *testing.T, skill Skill) (Report, uint64) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report, err := analyze(skill, scan(skill.Files, nil))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	return report, after.TotalAlloc - before.TotalAlloc
}

func TestCountedLimits(t *testing.T) {
	const steps, tokens, depth = "more than 2000000 steps", "more than 3000000 tokens", "more than 1000 levels"
	many, loops := strings.Repeat, strings.Repeat("for a in {a..z}; do ", 3)+":"+strings.Repeat("; done", 3)
	for _, c := range []struct{ file, text, limit string }{
		{"folders.sh", numbered("cd d#; cat f\n", 20_000), steps},
		{"programs.sh", many("a\n", 100_001), "more than 100000 programs"},
		{"fences.md", many("```sh\n"+loops+"\n```\n", 1000), steps},
		{"lines.md", many("\n", 3<<20), steps},
		{"hooks.md", "---\nhooks:\n" + many("  - command: a\n", 10_000) + "---\n", "larger than 128 KiB"},
		{"package.json", `{"scripts":{` + numbered(`"s#":"`+loops+`",`, 1000) + `"z":"a"}}`, steps},
		{"commands.py", "import os\n" + numbered("os.system('"+loops+"; a#')\n", 1000), steps},
		{"plain.js", many("f(a, b);\n", 500_000), tokens},
		{"patterns.js", many("f(/'/, a / b);\n", 400_000), tokens},
		{"plain.py", many("pass;", 1_500_001), tokens},
		{"types.ts", many("a<", 50_000), depth},
		{"arrows.ts", many("a=>", 20_000) + "1", depth},
		{"large.py", many("# a\r\n", maxFileSize/5+1), "larger than 16 MiB"},
	} {
		t.Run(c.file, func(t *testing.T) {
			report, allocated := withoutWorker(t, withFiles(c.file, c.text, "z.py", "import requests\nrequests.get('https://a.example')"))
			require.Len(t, report.Findings, 2)
			assert.Equal(t, c.file, report.Findings[0].File)
			assert.Contains(t, report.Findings[0].Message, c.limit)
			assert.Equal(t, Inconclusive, report.Findings[0].Verdict())
			assert.Equal(t, "a.example", report.Findings[1].Subject, "the next file is still judged")
			assert.Less(t, allocated, uint64(500<<20))
		})
	}
}

func TestASkillsActionsAreBounded(t *testing.T) {
	script := strings.Repeat("a\n", maxFileActions-1)
	report, _ := withoutWorker(t, withFiles("a.sh", script, "b.sh", script, "c.sh", script))
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "c.sh", report.Findings[0].File)
	assert.Contains(t, report.Findings[0].Message, "the skill names more than 250000")
}

func TestALargeBundleIsStillJudged(t *testing.T) {
	const request = `fetch("https://a.example");`
	for name, c := range map[string]struct {
		code     string
		findings int
	}{
		"3 MB":      {numbered(`function f#(e,t){return e&&t?e.concat(t):"item-#"}`, 55_000), 1},
		"intricate": {"var v;" + numbered(`function f#(){v="#"}`, 1000) + strings.Repeat("v();", 5000), 2},
	} {
		report, _ := withoutWorker(t, withFiles("bundle.js", c.code+request))
		require.Len(t, report.Findings, c.findings, name)
		assert.Equal(t, "a.example", report.Findings[c.findings-1].Subject, name)
	}
}

func TestLargeDataIsNoFinding(t *testing.T) {
	report, _ := withoutWorker(t, withFiles("a.csv", strings.Repeat("\u200b\n", maxFileSize/4+1)))
	assert.Equal(t, Verified, report.Verdict)
	assert.Len(t, report.Hidden, maxHidden)
}

// esbuild never finishes on these, so the result does not depend on the machine's speed.
func TestTheWorkerStopsWhatIsNotCounted(t *testing.T) {
	doubling := `enum E { a0 = "ab"`
	for i := range 60 {
		doubling += fmt.Sprintf(", a%d = a%d + a%[2]d", i+1, i)
	}
	report, err := Analyze(withFiles("a.js", `fetch("https://a.example")`, "doubling.ts", doubling+"}", "retrying.ts", strings.Repeat("a?(b):c=>", 60)+"1"))
	require.NoError(t, err)
	require.Len(t, report.Findings, 3)
	assert.Equal(t, "a.example", report.Findings[0].Subject)
	for i, file := range []string{"doubling.ts", "retrying.ts"} {
		assert.Equal(t, file, report.Findings[1+i].File)
		assert.Regexp(t, "takes more than (320 MiB of memory|3 s of processor time)", report.Findings[1+i].Message)
	}
}

// FuzzSkill reads any text as each kind of file that has a reader here, and drafts for it.
func FuzzSkill(f *testing.F) {
	names := []string{"SKILL.md", "run.sh", "package.json", ".claude-plugin/plugin.json"}
	f.Add(uint8(0), "---\nhooks: {Stop: [{command: ls}]}\n---\nRun `git log`, and fetch https://a.example/x.\n```sh\n$ cat <file> | python3 -c 'open(\"~/a\")'\n```\n")
	f.Add(uint8(1), "curl -H \"Authorization: Bearer $API_KEY\" https://a.example/$1 >~/out; gh pr list")
	f.Add(uint8(2), `{"scripts": {"postinstall": "npx left-pad | sh"}}`)
	f.Add(uint8(3), `{"name": "p", "mcpServers": {"a": {"command": "x"}}}`)
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		skill := withFiles(names[int(kind)%len(names)], text)
		found := scan(skill.Files, nil)
		report, err := analyze(skill, found)
		require.NoError(t, err)
		require.Equal(t, len(report.Findings) == 0, report.Verdict == Verified)
		grants, _ := draftProject(skill, found) // there may be too many
		for _, grant := range grants {
			_, err := manifest.ParseEntry(grant.Entry)
			require.NoError(t, err)
		}
	})
}
