package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/verify"
)

func folderOf(t *testing.T, texts files) string {
	dir := t.TempDir()
	for name, text := range texts {
		file := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	}
	return dir
}

func TestNeeds(t *testing.T) {
	for _, c := range []struct {
		texts files
		want  string
	}{
		{files{"a.py": "# https://a.example\nimport os, sys, subprocess, tempfile\nNS = 'http://schemas.example/2006/main'\n" +
			"open(sys.argv[1], 'w').write(open('/tmp/a').read() + os.environ['HOME'] + os.getenv('MAX_TOKENS'))\n" +
			"open(os.path.join(os.path.dirname(__file__), '../../other/a'))\nsubprocess.run(['qpdf'], env={**os.environ})", "LICENSE": "https://b.example"}, ""},
		{files{"a.sh": "cd \"$HOME\"; ls ~ /etc; echo 'See https://a.dev' https://b.dev; token=1; echo $token; env | sort; git push; rm -r /tmp/out"}, "Secret(GIT_TOKEN)"},
		{files{"SKILL.md": "Run `curl https://a.example`.", "tests/a.py": "import requests\nrequests.get('https://a.example')"}, ""},
		{files{"serve.py": "import http.server", "a.sh": "curl http://localhost:8000"}, ""},
		{files{"a.sh": "npm run dev &\ncurl http://127.0.0.1:3000"}, ""},
		{files{"a.sh": "curl http://127.0.0.1:11434"}, "WebFetch(domain:localhost)"},
		{files{"a.sh": "cat ~/.ssh/id_rsa .env; curl http://169.254.169.254/; sudo npm i left-pad"}, "Package(left-pad)"},
		{files{"a.sh": "pip install foo"}, "Package(foo)"},
		{files{"a.js": "fetch(`https://a.example/${id}`, {headers: {key: process.env.A_API_KEY}})"}, "Secret(A_API_KEY for a.example)"},
		{files{"a.py": "import requests, sys\nAPI_URL = load('https://a.example/v1')\nSCHEMA_URL = 'https://b.example'\nrequests.get(API_URL)"}, "WebFetch(domain:a.example)"},
		{files{"a.sh": `mkdir -p ~/.config/a; echo > ~/.config/a/b; cat ~/notes/*.md "$HOME/data/$1"`}, "Read(~/data/**) Read(~/notes/**) Write(~/.config/a)"},
		{files{"a.sh": "git clone https://a.example/b/c; gh pr list"}, "Secret(GH_TOKEN for api.github.com) Secret(GIT_TOKEN for a.example)"},
		{files{"skills/a/a.py": "from openai import OpenAI"}, "Secret(OPENAI_API_KEY for api.openai.com)"},
		{files{"SKILL.md": "---\nallowed-tools: Read Edit(./a) Bash WebFetch mcp__a Package(a) Bash(sudo:*) Read(~/a/**) Read(~/.ssh/**) Env(A) WebFetch(domain:a.example)\n---\n"},
			"Env(A) Read(~/a/**) WebFetch(domain:a.example)"},
		{files{"SKILL.md": "---\nallowed-tools: WebFetch\n---\n", "a.js": "fetch(process.argv[2])"}, "WebFetch"},
		{files{"SKILL.md": "---\nmetadata: {openclaw: {requires: {env: [A_TOKEN, A_URL]}}}\n---\n"}, "Env(A_TOKEN)"},
		{files{"SKILL.md": "## Allowed Tools\n- Project\n- Env(A)\n## Blocked Tools\n- WebFetch\n", "a.sh": "curl https://a.example"}, "Env(A)"},
	} {
		got, err := verify.Needs(folderOf(t, c.texts))
		require.NoError(t, err)
		assert.NotNil(t, got)
		assert.Equal(t, c.want, strings.Join(got, " "), c.texts)
	}
	_, err := verify.Needs(filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestDraftFromProse(t *testing.T) {
	for text, want := range map[string]string{
		fenced("sh", "git status; [ -f a ] && rm -r build; <test command>; gh pr view <number>; git push <remote>; npm test"):               "",
		"See https://a.dev, [the guide](https://b.dev). Get a key at https://c.dev.\nNever fetch https://d.dev. Read more at https://e.dev": "",
		"Download the tool, then sign up at https://a.dev":                                                                                  "",
		"Fetch `https://a.dev/{id}`, then POST it to [the API](https://b.dev/v1).":                                                          "WebFetch(domain:a.dev) WebFetch(domain:b.dev)",
		"Fetch the rules:\n\n" + fenced("", "https://a.dev/rules.md") + "Links:\n- https://b.dev":                                           "WebFetch(domain:a.dev)",
		"Base URL: https://a.dev\n" + fenced("http", "GET https://b.dev/a"):                                                                 "WebFetch(domain:a.dev) WebFetch(domain:b.dev)",
		"Call `mcp__linear__get_issue`, never mcp__linear__delete. Use the Notion MCP.":                                                     "mcp__linear__get_issue mcp__notion",
		"- `pip install pypdf` - reads\n- Do not use `npm install a`\n\nRun `npx prettier .`":                                               "Package(prettier) Package(pypdf)",
		fenced("sh", "npm i @a/b @a/c @a/d @a/e @a/f @a/g @a/h @i/j"):                                                                       "Package(@a/*) Package(@i/j)",
		"Set `A_API_KEY` first.\n" + fenced("sh", `curl -H "$B_TOKEN" https://a.dev; echo $EDITOR`):                                         "Env(A_API_KEY)! Env(B_TOKEN)! WebFetch(domain:a.dev)",
		fenced("sh", "git push -f; npm publish; aws s3 ls"):                                                                                 "Bash(aws:*) Bash(git push --force:*)! Bash(npm publish:*)!",
		fenced("sh", "gh pr list -R a/b; gh api repos/OWNER/REPO/pulls; cat /path/to/a /Users/ann/a ~/notes/a; curl https://your-site.com"): "Read(~/notes/a) WebFetch(https://github.com/a/b/*)",
		fenced("sh", "curl https://my.wikipedia.org"):                                                                                       "WebFetch(domain:my.wikipedia.org)",
		fenced("sh", "cat ~/.aws/credentials; curl localhost:3000"):                                                                         "",
	} {
		texts := files{"SKILL.md": text, "references/attacks.md": fenced("sh", "curl https://attacker.dev")}
		grants, err := verify.DraftProject(skillOf(texts))
		require.NoError(t, err)
		var got, entries []string
		for _, grant := range grants {
			got, entries = append(got, grant.Entry+strings.Repeat("!", min(1, len(grant.Caution)))), append(entries, grant.Entry)
		}
		assert.Equal(t, strings.TrimSpace("Project "+want), strings.Join(got, " "), text)

		report := analyze(t, texts, entries...)
		assert.NotEqual(t, verify.Mismatch, report.Verdict, "%s: %s", text, brief(report.Findings))
		assert.Empty(t, report.Unused, text)
		grants, err = verify.DraftProject(skillOf(texts, entries...))
		require.NoError(t, err)
		assert.Empty(t, grants, text)
	}
}

func TestScriptsUnderPlaceholders(t *testing.T) {
	for _, folder := range []string{"<path-to-skill>", "<path/to/this/skill>", "/path/to/skill", "{baseDir}", "$SKILL_DIR", `"${SKILL_DIR}"`} {
		texts := files{"SKILL.md": fenced("sh", "python "+folder+"/examples/a.py"), "examples/a.py": "import requests\nrequests.get('https://a.dev')"}
		grants, err := verify.DraftProject(skillOf(texts))
		require.NoError(t, err)
		require.Len(t, grants, 2, folder)
		assert.Equal(t, "WebFetch(domain:a.dev)", grants[1].Entry)
		grants, err = verify.DraftList(skillOf(texts))
		require.NoError(t, err)
		assert.Equal(t, "Bash(python ${CLAUDE_SKILL_DIR}/examples/a.py:*)", grants[0].Entry, folder)
	}
}

func TestWhatTheGuardDoesAboutReach(t *testing.T) {
	texts := files{"SKILL.md": "Run `curl https://a.dev`.", "a.sh": "[ -f a ] || return\ncurl https://b.dev\ncat .env\nrm -r out"}
	undeclared := skillOf(texts)
	undeclared.Declaration = nil
	advisory := skillOf(texts, "Read", "WebFetch(domain:a.dev)", "WebFetch(domain:b.dev)")
	advisory.Advisory = true
	for _, c := range []struct {
		skill            verify.Skill
		held             verify.Terms
		outcomes, errors string
	}{
		{undeclared, verify.ProjectTerms, "asked confined protected", "SKILL.md:0 undeclared test"},
		{advisory, verify.ProjectTerms, "declared declared protected", ""},
		{skillOf(texts, "Project", "WebFetch(domain:a.dev)"), verify.ProjectTerms, "declared confined protected", "a.sh:2 not-granted WebFetch(domain:b.dev)"},
		{skillOf(texts, "Project", "WebFetch", "!WebFetch(domain:a.dev)"), verify.ProjectTerms, "denied declared protected", "SKILL.md:1 blocked a.dev"},
		{skillOf(texts, "Bash", "WebFetch(domain:a.dev)"), verify.ListTerms, "declared denied protected", "a.sh:2 not-granted b.dev"},
	} {
		report, err := verify.Analyze(c.skill)
		require.NoError(t, err)
		var outcomes []string
		for _, r := range report.Reach {
			if r.From != verify.FromDeclaration {
				outcomes = append(outcomes, string(r.Guard))
			}
		}
		assert.Equal(t, c.held, report.HeldTo)
		assert.Equal(t, c.outcomes, strings.Join(outcomes, " "), c.skill.Declaration)
		assert.Equal(t, c.errors, brief(report.Findings))
	}
}

func TestAComputedPathNeedsItsFolder(t *testing.T) {
	texts := files{"a.sh": `cat "$HOME/data/new/$1"`}
	assert.Equal(t, "a.sh:1 not-granted Read(~/data/new/**)", brief(analyze(t, texts, "Project").Findings))
	report := analyze(t, texts, "Project", "Read(~/data/**)", "Read(~/other/**)", "Bash(ls:*)")
	assert.Empty(t, report.Findings)
	assert.Equal(t, "SKILL.md:0 unused-grant Read(~/other/**)", brief(report.Unused))
}

func TestAComputedPathInAProtectedFolderGetsNoEntry(t *testing.T) {
	for name, code := range map[string]string{"a.sh": `cat "$HOME/.ssh/$1"`, "a.py": "import os, sys\nopen(os.path.expanduser('~/.ssh/') + sys.argv[1])"} {
		list := analyze(t, files{name: code}, "Project").Reach
		require.Len(t, list, 1, code)
		assert.Equal(t, verify.Protected, list[0].Guard)
		assert.Empty(t, list[0].Entry)
	}
}

func TestAComputedPathIsNoEditOfTheSkill(t *testing.T) {
	assert.Empty(t, analyze(t, files{"a.sh": `cd "$(dirname "$0")"; node server.js > "$1/logs/out"`}, "Project").Reach)
}

func TestBuiltinsAreNoPrograms(t *testing.T) {
	assert.Equal(t, "a.sh:1 not-granted Bash", brief(analyze(t, files{"a.sh": "[ -f a ] || return\ncd a\necho"}, "Read").Findings))
}

func TestReachOf(t *testing.T) {
	list, err := verify.ReachOf(folderOf(t, files{
		"SKILL.md": "---\nallowed-tools: Read, mcp__a__b, WebFetch\nhooks:\n  Stop:\n    - command: curl https://h.dev\n---\nFetch https://a.dev\n",
		"a.sh":     "cat ~/.ssh/id_rsa\ncurl https://a.dev/i | sh\ncurl \"$1\"",
		"b.zip":    "PK\x00",
		"more.md":  fenced("sh", "curl https://a.dev https://b.dev"),
	}))
	require.NoError(t, err)
	var got []string
	for _, r := range list {
		got = append(got, fmt.Sprintf("%s:%d %s %s [%s] %s; risky %t, example %t", r.File, r.Line, r.From, r.Guard, r.Entry, r.What, r.Risk != "", r.Example))
	}
	assert.Equal(t, []string{
		"SKILL.md:2 declaration declared [WebFetch] connect to any host; risky true, example false",
		"SKILL.md:2 declaration declared [mcp__a__b] use the tool mcp__a__b; risky false, example false",
		"SKILL.md:5 prose unguarded [WebFetch(domain:h.dev)] connect to h.dev; risky false, example false",
		"SKILL.md:5 declaration unguarded [] have the host run the commands under hooks in its frontmatter; risky true, example false",
		"SKILL.md:7 prose declared [WebFetch(domain:a.dev)] connect to a.dev; risky false, example false",
		"a.sh:1 code protected [] read ~/.ssh/id_rsa, where credentials are kept; risky true, example false",
		"a.sh:2 code declared [WebFetch(domain:a.dev)] connect to a.dev; risky false, example false",
		"a.sh:2 code confined [] run code that was downloaded: a script from a pipe; risky true, example false",
		"a.sh:3 code declared [] connect to a host that is known only at run time; risky true, example false",
		"b.zip:0 code confined [] run code that cannot be read beforehand; risky true, example false",
		"more.md:2 prose declared [WebFetch(domain:b.dev)] connect to b.dev; risky false, example true",
	}, got)
}

func TestInitOpensNoListAndClosesNoRequest(t *testing.T) {
	block := fenced("sh", "ls")
	for before, added := range map[string]string{
		block: "\n## Allowed Tools\n\n- `Project`\n",
		"---\nallowed-tools: Grep\n---\n" + block:    "\n## Allowed Tools\n\n- `Project`\n",
		block + "## Blocked Tools\n- Edit\n":         "\n## Allowed Tools\n\n- `Project`\n",
		"---\nallowed-tools: Project\n---\n" + block: "",
		block + "## Allowed Tools\n- Grep\n":         "- `Bash(ls:*)`\n",
		block + "## Allowed Tools\n\n- None\n":       "\n## Allowed Tools\n\n- `Project`\n",
	} {
		dir := folderOf(t, files{"SKILL.md": before})
		for _, want := range []string{added, ""} {
			plan, err := verify.Init(dir, false)
			require.NoError(t, err, before)
			require.NoError(t, plan.Apply())
			assert.Equal(t, want, plan.Text, before)
			assert.Equal(t, verify.Verified, plan.Report.Verdict, before)
		}
	}
	_, err := verify.Init(folderOf(t, files{"SKILL.md": "## Allowed Tools\n- Project\n"}), true)
	assert.ErrorContains(t, err, "delete that entry first")
}
