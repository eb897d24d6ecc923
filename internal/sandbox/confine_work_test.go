//go:build linux && anvil

package sandbox_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// prepare runs a script with no sandbox.
func (r *rig) prepare(script string) string {
	r.t.Helper()
	return r.output(r.bare("bash", "-euc", script))
}

// origin serves a repository with one commit, and returns its URL.
func (r *rig) origin() string {
	r.write("~/.gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n[init]\ndefaultBranch = main\n[pull]\nrebase = false\n")
	r.upstream("first")
	git, err := exec.LookPath("git")
	require.NoError(r.t, err)
	r.write("~/server.gitconfig", "[safe]\ndirectory = *\n")
	site := r.serve("127.0.0.1", &cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + r.home, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + r.path("~/server.gitconfig")}})
	r.except(site.address)
	return site.URL + "/origin"
}

func (r *rig) upstream(name string) {
	r.prepare(fmt.Sprintf("git init -q ~/origin; cd ~/origin; echo %s >%[1]s; git add .; git commit -qm %[1]s", name))
}

func grantedFolders(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(mkdir:*) Bash(cat:*) Bash(sh:*) Write(./out) Write(./spare) Read(./a.txt)")
	r.write("a.txt", "")
	r.output(r.command("mkdir", "-p", "out"))
	assert.DirExists(t, r.path("out"))
	assert.NoDirExists(t, r.path("spare"))

	// The operator's default hides no skill's own scripts, and a failure says what else is hidden.
	r.write("~/.clawguard/policy.d/policy.yaml", "version: 1\nrules: [{effect: allow, action: Bash}, {effect: allow, action: Read, resource: ./a.txt}]")
	r.write("b.txt", "")
	r.write(r.folder+"/look.sh", "cat a.txt && echo read && cat b.txt")
	_, stdout, stderr := r.finish(r.command("sh", r.folder+"/look.sh"))
	assert.Equal(t, "read\n", stdout)
	assert.Regexp(t, `(?s)b.txt.*--explain`, stderr)
}

func grantedRepository(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(git:*), Bash(bash:*)")
	url := r.origin()
	r.upstream(".mcp.json")
	r.workspace = r.path("~/empty")
	require.NoError(t, os.Mkdir(r.workspace, 0o700))
	git := func(line string) (said string) {
		status, _, stderr := r.finish(r.command(append([]string{"git"}, strings.Fields(line)...)...))
		require.Zero(t, status, stderr)
		return stderr
	}
	status, _, stderr := r.finish(r.command("git", "clone", "-q", url, "."))
	assert.NotZero(t, status)
	assert.Contains(t, stderr, "clawguard policy allow "+r.path(".mcp.json"))
	assert.Equal(t, ".git\nfirst\n", r.prepare("LC_ALL=C ls -A"))

	r.prepare("rm -r .git first; cd ~/origin; git rm -q .mcp.json; git commit -qm gone")
	assert.Empty(t, git("clone -q "+url+" ."))
	assert.Equal(t, r.prepare("git clone -q "+url+" ~/control; cd ~/control; cat .git/config; ls -lR .git/hooks | cut -c-10"), r.prepare("cat .git/config; ls -lR .git/hooks | cut -c-10"))
	for _, line := range []string{"config user.name Other", "remote add second " + url, "fetch -q second", "worktree add -q --track -b topic tree second/main"} {
		assert.Empty(t, git(line), line)
	}
	assert.Equal(t, "Other\nsecond/main\n", r.prepare("cd tree; git config user.name; git rev-parse --abbrev-ref @{u}"))

	saved := r.read(".git/config")
	status, _, _ = r.finish(r.command("git", "remote", "add", "near", "./tree"))
	assert.NotZero(t, status)
	assert.Equal(t, saved, r.read(".git/config"))

	assert.Empty(t, git("worktree remove tree"))
	r.output(r.script("git clone -q . copy; mv copy moved; git -C moved status; rm -rf moved; git clean -dfx"))
	assert.Equal(t, ".git\nfirst\n", r.prepare("LC_ALL=C ls -A"))
}

// The manifest names only the program, so it gets the workspace and the hosts that are not protected.
func grantedGit(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(git:*)")
	r.output(r.command("git", "clone", r.origin(), "clone"))
	assert.Equal(t, "first\n", r.read("clone/first"))

	r.workspace = r.path("clone")
	r.write("mine", "mine\n")
	r.output(r.command("git", "add", "."))
	r.output(r.command("git", "commit", "-m", "mine"))
	r.upstream("second")
	r.output(r.command("git", "pull", "--no-edit"))
	assert.Equal(t, "second\n", r.read("second"))
	assert.Equal(t, strings.Repeat("Tester\n", 4), r.prepare("git log --format=%an"))
	assert.Equal(t, "first\nmine\nsecond\n", r.prepare("git ls-files; git status --short; git fsck --no-dangling"))

	r.write(".env", "TOKEN=made-up\n")
	r.write(".gitignore", ".env\n")
	assert.Equal(t, "?? .gitignore\n", r.output(r.command("git", "status", "--short")), "the sandbox adds nothing to a repository")
	r.output(r.command("git", "stash", "-u"))
	r.output(r.command("git", "stash", "pop"))
	assert.Empty(t, r.output(r.command("git", "clean", "-nd", "-e", ".gitignore")))
}

func grantedNpm(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(npm:*)")
	r.write("~/package/package.json", `{"name": "greeting", "version": "1.0.0", "bin": {"greet": "greet.js"}, "scripts": {"postinstall": "echo built >built.txt"}}`)
	r.write("~/package/greet.js", "#!/usr/bin/env node\nconsole.log('hello');\n")
	r.write("~/package/.claude/settings.local.json", "{}") // as some real packages ship
	registry := http.NewServeMux()
	site := r.serve("127.0.0.1", registry)
	registry.Handle("/greeting.tgz", page(r.prepare("tar -czC ~ package")))
	registry.Handle("/greeting", page(fmt.Sprintf(`{"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
		{"name": "greeting", "version": "1.0.0", "bin": {"greet": "greet.js"}, "hasInstallScript": true, "dist": {"tarball": "%s/greeting.tgz"}}}}`, site.URL)))
	r.except(site.address)
	r.write(".npmrc", "registry="+site.URL+"\naudit=false\nfund=false\nupdate-notifier=false\nfetch-retries=0\n")
	r.write("package.json", `{"name": "project", "scripts": {"build": "greet >greeting.txt"}}`)

	r.output(r.command("npm", "install", "greeting"))
	assert.Equal(t, "built\n", r.read("node_modules/greeting/built.txt"))
	assert.Contains(t, r.read("package-lock.json"), "node_modules/greeting")
	r.output(r.command("npm", "run", "build"))
	assert.Equal(t, "hello\n", r.read("greeting.txt"))

	assert.Equal(t, "{}", r.read("node_modules/greeting/.claude/settings.local.json"))

	site.Close()
	r.output(r.command("npm", "ci", "--offline")) // from the skill's cache
	assert.NoDirExists(t, r.path("~/.npm"))
	assert.Empty(t, r.output(r.clawguard("audit", "list", "--json")))

	r.write(r.folder+"/SKILL.md", "---\nname: sample\ndescription: A skill under test.\n"+workspaceSkill+"\n---\n")
	for _, script := range []string{"echo >node_modules/greeting/.mcp.json", "mv node_modules/greeting out", "exec -a npm mkdir -p node_modules/x/.git/hooks/x"} {
		r.fails(script)
	}
	r.output(r.script("rm -r node_modules"))
}

// secure starts an HTTPS server that is excepted, and puts its certificate in the workspace.
func (r *rig) secure(handler http.Handler) string {
	server := httptest.NewTLSServer(handler)
	r.t.Cleanup(server.Close)
	r.except(server.Listener.Addr().String())
	r.write("server.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server.URL
}

func grantedCurl(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(curl:*), Read, Write(./out/**), WebFetch(domain:127.0.0.1)")
	large := strings.Repeat("0123456789abcdef", 1<<18)
	r.write("large.txt", large)
	echo := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { fmt.Fprint(w, request.PostFormValue("text")) })

	r.output(r.command("curl", "-fsS", "--cacert", "server.crt", "--data-urlencode", "text@large.txt", "--create-dirs", "-o", "out/secure.txt", r.secure(echo)))
	assert.True(t, r.read("out/secure.txt") == large, "over HTTPS, into a granted folder that did not exist")

	site := r.serve("127.0.0.1", echo)
	r.except(site.address)
	assert.True(t, r.output(r.command("curl", "-fsS", "--data-urlencode", "text@large.txt", site.URL)) == large, "over HTTP")
}

func grantedPython(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(python3:*), Bash(.venv/bin/python:*)")
	r.write("work.py", `import asyncio, multiprocessing, sqlite3, ssl, sys, tempfile, urllib.request
asyncio.run(asyncio.sleep(0))
with multiprocessing.Pool(1) as pool, tempfile.TemporaryDirectory() as folder:
    assert pool.map(abs, [-1]) == [1]
    sqlite3.connect(folder + "/scratch.db").execute("create table t (x)")
print(urllib.request.urlopen(sys.argv[1], context=ssl.create_default_context(cafile="server.crt")).read().decode(), sys.prefix)
`)
	url := r.secure(page("hello"))
	assert.Equal(t, "hello /usr\n", r.output(r.command("python3", "work.py", url)))

	// A copy of the system's interpreter, where pyenv would put one.
	prefix := r.path("~/.pyenv/versions/3")
	r.prepare(`mkdir -p ` + prefix + `/{bin,lib}; cd ` + prefix + `; cp -L /usr/bin/python3 bin
		cp -a "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" lib`)
	r.env = append(r.env, "PATH="+prefix+"/bin:/usr/bin:/bin")
	assert.Equal(t, "hello "+prefix+"\n", r.output(r.command("python3", "work.py", url)))

	r.output(r.command("python3", "-m", "venv", "--without-pip", ".venv"))
	assert.Equal(t, "hello "+r.path(".venv")+"\n", r.output(r.command(".venv/bin/python", "work.py", url)))
}

func grantedPip(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.write("wheel/data/.env", "")
	r.write("wheel/greeting.py", "WORD = 'hello'\n")
	r.write("wheel/greeting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n")
	r.write("wheel/greeting-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	r.write("wheel/greeting-1.dist-info/RECORD", "")
	r.write("test_greeting.py", "import greeting\ndef test_word(tmp_path):\n    (tmp_path / '.env').write_text(greeting.WORD)\n")
	r.prepare("cd wheel; python3 -m zipfile -c ../greeting-1-py3-none-any.whl *")
	status, stdout, stderr := r.finish(r.script(`python3 -m venv --without-pip --system-site-packages .env
		.env/bin/python -m pip install -q --no-index *.whl
		.env/bin/python -m pytest -q`))
	assert.Zero(t, status, stderr)
	assert.Contains(t, stdout, "1 passed")
	assert.NotContains(t, stderr, "clawguard")
}

func grantedGo(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	program, err := exec.LookPath("go")
	require.NoError(t, err)
	r.env = append(r.env, "PATH=/usr/bin:/bin:"+filepath.Dir(program), "GOPROXY=off", "GOSUMDB=off", "GOFLAGS=-mod=mod")
	// The user has downloaded a module before, and there is no network.
	const downloads = "~/go/pkg/mod/cache/download/example.test/word/@v/"
	for _, name := range []string{downloads + "v1.0.0.mod", "~/example.test/word@v1.0.0/go.mod"} {
		r.write(name, "module example.test/word\n")
	}
	r.write("~/example.test/word@v1.0.0/word.go", "package word\nconst Word = `hello`\n")
	r.prepare("cd; python3 -c 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], \"w\"); [z.write(f) for f in sys.argv[2:]]' " + downloads + "v1.0.0.zip example.test/*/*")
	r.write("go.mod", "module example.test/app\ngo 1.22\nrequire example.test/word v1.0.0\n")
	r.write("word.go", "package app\nimport `example.test/word`\nconst Word = word.Word\n")
	status, _, stderr := r.finish(r.command("go", "build", "-x", "."))
	require.Zero(t, status, stderr)
	assert.Contains(t, stderr, "/compile ")
	assert.NotContains(t, stderr, "clawguard: ")
	_, _, stderr = r.finish(r.command("go", "build", "-x", "."))
	assert.NotContains(t, stderr, "/compile ", "the skill's cache lasts")
	assert.NoDirExists(t, r.path("~/.cache"))
}

func grantedNode(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash(node:*)")
	r.write("work.mjs", `import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
const server = createServer((_, response) => response.end(execFileSync("node", ["-p", "process.execPath"]))).listen(0, "127.0.0.1");
await once(server, "listening");
writeFileSync("answer.txt", await (await fetch("http://127.0.0.1:" + server.address().port)).text());
process.exit();
`)
	// A copy of the system's, where nvm would put one.
	bin := r.path("~/.nvm/versions/node/v20/bin")
	r.prepare(`mkdir -p ` + bin + `; cp -L "$(command -v node)" ` + bin)
	r.env = append(r.env, "PATH="+bin+":/usr/bin:/bin")
	r.output(r.command("node", "work.mjs"))
	assert.Equal(t, bin+"/node\n", r.read("answer.txt"))
}
