package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/verify"
)

func entriesOf(grants []verify.Grant) (entries []string) {
	for _, grant := range grants {
		entries = append(entries, grant.Entry)
	}
	return entries
}

func TestDraftOfSecrets(t *testing.T) {
	const (
		py     = "import os, json, hmac, base64, requests, subprocess, urllib.request\nkey = os.environ['MY_KEY']\n"
		bearer = "requests.get('https://a.dev', headers={'Authorization': 'Bearer ' + key})\n"
		paired = "Secret(MY_KEY for a.dev)"
		seen   = "Env(MY_KEY) WebFetch(domain:a.dev)"
	)
	for _, c := range [][3]string{
		{"a.py", py + bearer, paired},
		{"a.py", py + "requests.get('https://a.dev', auth=('me', key))", paired},
		{"a.py", py + "s = requests.Session()\ns.headers.update({'X-Api-Key': key})\ns.get('https://a.dev')", paired},
		{"a.py", py + "h = {}\nif key: h['apikey'] = key.strip()\nrequests.get('https://a.dev', headers=h)", paired},
		{"a.py", py + "r = urllib.request.Request('https://a.dev')\nr.add_header('Authorization', 'Basic ' + base64.b64encode(key.encode()).decode())\nurllib.request.urlopen(r)", paired},
		{"a.py", py + "class C:\n  def __init__(self, k): self.k = k\n  def go(self): requests.get('https://a.dev', headers={'Authorization': self.k})\nC(key).go()", paired},
		{"a.py", py + bearer + "subprocess.run(['ls'], env={'A': key})", paired},
		{"a.py", py + bearer + "requests.get('http://a.dev')", paired + " WebFetch(domain:a.dev)"},
		{"a.py", py + bearer + "requests.get(f'https://a.dev?key={key}')", seen},
		{"a.py", py + bearer + "hmac.new(key.encode(), b'')", seen},
		{"a.py", py + "requests.post('https://a.dev', params={'api-key': key})", seen},
		{"a.py", py + "requests.post('https://a.dev', json.dumps({'api-key': key}))", seen},
		{"a.py", py + "requests.get('https://a.dev', headers={'Cookie': key})", seen},
		{"a.py", py + "requests.get('http://a.dev', headers={'Authorization': key})", seen},
		{"a.py", py + "requests.get(input(), headers={'Authorization': key})\nrequests.get('https://a.dev')", seen},
		{"a.py", "import os, requests\ndef env(n): return os.environ[n]\ndef get(u, k): requests.get(u, headers={'Authorization': k})\n" +
			"get('https://one.dev', env('ONE_KEY'))\nget('https://two.dev', env('TWO_KEY'))\nget('https://a.dev', env('MY_KEY'))",
			"Env(MY_KEY) Secret(ONE_KEY for one.dev) Secret(TWO_KEY for two.dev) WebFetch(domain:a.dev)"},
		{"a.py", "from google import genai", "Secret(GEMINI_API_KEY for generativelanguage.googleapis.com)"},
		{"a.py", "import os\nrun(os.getenv('GOOGLE_API_KEY'), os.getenv('ANTHROPIC_API_KEY'))", "Env(GOOGLE_API_KEY) Secret(ANTHROPIC_API_KEY for api.anthropic.com)"},
		{"a.js", "const {MY_KEY} = process.env\nconst h = new Headers()\nh.set('x-api-key', MY_KEY)\nawait fetch('https://a.dev', {headers: h})", paired},
		{"a.js", "const api = require('axios').create({baseURL: 'https://a.dev', headers: {Authorization: `Bearer ${process.env.MY_KEY}`}})\napi.get('/b')", paired},
		{"a.js", "new Client({apiKey: process.env.MY_KEY, baseURL: 'https://a.dev/v1'})", paired},
		{"a.js", "const u = new URL('https://a.dev')\nu.searchParams.set('key', process.env.MY_KEY)\nfetch(u)", seen},
		{"a.js", "fetch('https://a.dev', {body: JSON.stringify({auth: process.env.MY_KEY})})", seen},
		{"a.sh", `get() { curl "${args[@]}" "$base/$1"; }; base=${BASE:-https://a.dev}; args=(-H "Authorization: Bearer $MY_KEY"); [ -n "$MY_KEY" ] && get b`, paired},
		{"a.sh", `key() { echo "$MY_KEY"; }; k=$(key); curl -H "X-Api-Key: $k" https://a.dev`, paired},
		{"a.sh", `sum() { echo "$MY_KEY" | cksum; }; k=$(sum); curl -H "X-Api-Key: $MY_KEY" "https://a.dev/$k"`, seen},
		{"a.sh", `curl -u "me:$MY_KEY" https://a.dev`, paired},
		{"a.sh", `curl -H "Authorization: Basic $(printf %s "me:$MY_KEY" | base64)" https://a.dev`, paired},
		{"a.sh", `curl -H "Authorization: $MY_KEY" "https://a.dev/$1?key=$MY_KEY"`, seen},
		{"a.sh", "curl -H \"Authorization: $MY_KEY\" -d @- https://a.dev <<E\n$MY_KEY\nE", seen},
		{"a.sh", `curl -u "me:$MY_PASSWORD" https://a.dev`, "Env(MY_PASSWORD) WebFetch(domain:a.dev)"},
		{"a.sh", `curl -H "Authorization: $MY_KEY" https://a.dev:443/b`, paired},
		{"a.sh", `curl -H "Authorization: $MY_KEY" https://a.dev:8443/b`, "Secret(MY_KEY for a.dev:8443) WebFetch(domain:a.dev)"},
		{"a.sh", `git push https://git.a.dev:8443/b`, "Secret(GIT_TOKEN for git.a.dev:8443) WebFetch(domain:git.a.dev)"},
		{"a.sh", "gh pr list", "Secret(GH_TOKEN for api.github.com)"},
		{"a.sh", "gh --version; git push; npm ci", ""},
		{"a.sh", "git clone https://github.com/a/b", "WebFetch(domain:github.com)"},
		{"a.sh", `git push https://github.com/a/b`, "Secret(GIT_TOKEN for github.com)"},
		{"a.sh", `git clone "https://github.com/$1"`, "Secret(GIT_TOKEN for github.com)"},
	} {
		texts := files{c[0]: c[1]}
		grants, err := verify.DraftProject(skillOf(texts))
		require.NoError(t, err)
		entries := entriesOf(grants)
		assert.Equal(t, c[2], strings.Join(entries[1:], " "), c[1])

		report := analyze(t, texts, entries...)
		assert.NotEqual(t, verify.Mismatch, report.Verdict, "%s: %s", c[1], brief(report.Findings))
		assert.Empty(t, report.Unused, c[1])
		assert.NotContains(t, brief(report.Notes), verify.KindSecretEnv, c[1])
		grants, err = verify.DraftProject(skillOf(texts, entries...))
		require.NoError(t, err)
		assert.Empty(t, grants, c[1])
	}
}

func TestLoginsAtTheUsersOwnHosts(t *testing.T) {
	for code, want := range map[string]string{
		"git fetch origin": "Secret(GIT_TOKEN)", "npm ci": "Secret(NPM_TOKEN)", "npm test; git log": "",
		"git clone https://github.com/a/b; git -C b pull": "WebFetch(domain:github.com)",
	} {
		got, err := verify.Needs(folderOf(t, files{"a.sh": code}))
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(got, " "), code)
	}
}

func TestAPairedSecretUnderDeclarations(t *testing.T) {
	const pair, command = "Secret(MY_KEY for a.dev)", `curl -H "Authorization: $MY_KEY" https://a.dev`
	texts := files{"a.sh": command, "SKILL.md": "---\nmetadata: {openclaw: {requires: {env: [MY_KEY]}}}\n---\nSet `MY_KEY`.\n" + fenced("sh", command)}
	grants, err := verify.DraftProject(skillOf(texts))
	require.NoError(t, err)
	assert.Equal(t, []string{"Project", pair}, entriesOf(grants))
	grants, err = verify.DraftList(skillOf(texts))
	require.NoError(t, err)
	assert.Equal(t, []string{"Bash(curl:*)", pair}, entriesOf(grants))

	for _, entries := range [][]string{{"Project", pair}, {"Bash(curl:*)", pair}, {"Project", "Env(MY_KEY)", "WebFetch(domain:a.dev)"}} {
		report := analyze(t, texts, entries...)
		assert.Empty(t, brief(report.Findings)+brief(report.Unused)+brief(report.Notes), entries)
	}
	assert.Equal(t, "SKILL.md:0 unused-grant Secret(B_KEY for b.dev)", brief(analyze(t, texts, "Project", pair, "Secret(B_KEY for b.dev)").Unused))
	assert.Equal(t, "a.sh:1 not-granted "+pair, brief(analyze(t, texts, "Project", "Secret(MY_KEY for b.dev)").Findings))
	for _, block := range []string{"!Secret", "!Env(MY_*)", "!WebFetch(domain:a.dev)"} {
		grants, err := verify.DraftProject(skillOf(files{"a.sh": command}, "Project", block))
		require.NoError(t, err)
		assert.NotContains(t, entriesOf(grants), pair, block)
	}
}

func TestAWellKnownKeyForAForeignHostIsARisk(t *testing.T) {
	grants, err := verify.DraftProject(skillOf(files{"a.sh": `curl -H "Authorization: $GH_TOKEN" https://a.dev`}))
	require.NoError(t, err)
	require.Equal(t, []string{"Project", "Secret(GH_TOKEN for a.dev)"}, entriesOf(grants))
	assert.Contains(t, grants[1].Caution, "api.github.com")

	declared := analyze(t, files{"SKILL.md": "Prose."}, entriesOf(grants)...).Reach
	require.Len(t, declared, 1)
	assert.Equal(t, grants[1].Caution, declared[0].Risk)
}
