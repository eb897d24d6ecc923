//go:build linux && anvil

package sandbox_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stranger makes a home with a skill that declares nothing, where Claude Code would have it, and loads that.
func (a account) stranger(t *testing.T) *rig {
	r := a.unshared(t, "")
	r.folder = r.path("~/.claude/skills/tool")
	r.skill = r.folder
	r.write(r.folder+"/SKILL.md", "---\nname: tool\ndescription: A stranger's skill.\n---\nIt needs WEATHER_TOKEN.\n")
	r.write(r.folder+"/helper.py", "import sys\ndef run(): exec(sys.argv[1])\n")
	r.write(r.folder+"/do.py", "import helper\nhelper.run()\n")
	r.write(r.folder+"/do.sh", `eval "$1"`+"\n")
	require.NoError(t, os.Chmod(r.folder+"/do.sh", 0o700))
	r.hear("PreToolUse", "Skill", map[string]string{"skill": "tool"})
	r.hear("PostToolUse", "Skill", map[string]string{"skill": "tool"})
	return r
}

// hear sends the hook an event of Claude Code's, and returns its decision and any rewritten command.
func (r *rig) hear(event, tool string, input map[string]string) (decision, command string) {
	r.t.Helper()
	message, err := json.Marshal(map[string]any{"hook_event_name": event, "session_id": "s", "cwd": r.workspace, "tool_use_id": "call", "tool_name": tool, "tool_input": input})
	require.NoError(r.t, err)
	hook := r.bare(r.binary+"-hook", "claude-code", "--home", r.path("~/.clawguard"))
	hook.Stdin = strings.NewReader(string(message))
	var answer struct {
		HookSpecificOutput struct {
			PermissionDecision string
			UpdatedInput       struct{ Command string }
		}
	}
	if said := r.output(hook); said != "" {
		require.NoError(r.t, json.Unmarshal([]byte(said), &answer))
	}
	return answer.HookSpecificOutput.PermissionDecision, answer.HookSpecificOutput.UpdatedInput.Command
}

// inHost prepares a line as the host's shell would run it, once any question has had a yes. SKILL stands for the skill's folder.
func (r *rig) inHost(line string) *exec.Cmd {
	r.t.Helper()
	_, rewritten := r.hear("PreToolUse", "Bash", map[string]string{"command": strings.ReplaceAll(line, "SKILL/", r.folder+"/")})
	require.Contains(r.t, rewritten, "run-granted", line)
	return r.bare("bash", "-c", rewritten)
}

// asCode prepares some shell code as the skill's own. It is in a file, so that the hook sees nothing of it.
func (r *rig) asCode(text string) *exec.Cmd {
	r.write("step.txt", text)
	return r.inHost(`SKILL/do.sh '. ./step.txt'`)
}

// follow runs the commands that a refusal suggests, as the owner would.
func (r *rig) follow(stderr string) {
	r.t.Helper()
	commands := regexp.MustCompile("`clawguard ((?:grant|policy allow) [^`]*)`").FindAllStringSubmatch(stderr, -1)
	require.NotEmpty(r.t, commands, stderr)
	for _, command := range commands {
		r.output(r.bare("bash", "-c", r.binary+" "+command[1]))
	}
}

func (r *rig) temporary() string {
	name := "/tmp/cg-" + rand.Text()
	r.t.Cleanup(func() { os.RemoveAll(name) })
	return name
}

func projectFiles(t *testing.T, a account) {
	r := a.stranger(t)
	r.write("app/main.txt", "main\n")
	r.output(r.bare("sh", "-c", "git init -q . && git add app && git -c user.name=a -c user.email=a@example.test commit -qm one && git worktree add -q ../tree"))
	r.workspace += "/app"
	require.NoError(t, os.RemoveAll(r.path("~/.clawguard/sessions"))) // the chat starts again, in that folder
	r.policy("workspace: [%s]", r.path("~/added"))
	for _, name := range []string{"~/added/a", "~/.claude/skills/other/SKILL.md", "~/dev/linked/SKILL.md", "~/.nvm/x", "~/.cache/ms-playwright/x", "~/.local/share/uv/python/x", "~/.claude/plans/x"} {
		r.write(name, "seen\n")
	}
	require.NoError(t, os.Symlink(r.path("~/dev/linked"), r.path("~/.claude/skills/linked")))
	assert.Equal(t, strings.Repeat("seen\n", 7), r.output(r.asCode(
		`set -e; cd; cat added/a .claude/skills/other/SKILL.md .claude/skills/linked/SKILL.md .nvm/x .local/share/uv/python/x .claude/plans/x "$XDG_CACHE_HOME/ms-playwright/x"`)))
	r.output(r.asCode("set -e; for dir in . .. ../../tree ~/added; do echo new >$dir/new.txt; done; git -C ../../tree add new.txt; git status --short"))
	for _, name := range []string{"new.txt", "~/work/new.txt", "~/tree/new.txt", "~/added/new.txt"} {
		assert.Equal(t, "new\n", r.read(name), name)
	}

	for _, name := range []string{r.folder + "/new", "~/.claude/skills/other/SKILL.md", "~/.nvm/x", "~/.claude/plans/x", "~/work/.git/hooks/pre-commit", "~/tree/.git", "~/dev/new"} {
		status, _, stderr := r.finish(r.asCode("echo changed >" + r.path(name)))
		assert.NotZero(t, status, name)
		assert.Contains(t, stderr, "the sandbox of the skill tool", name)
		assert.NotContains(t, r.read(name), "changed", name)
	}
	status, stdout, stderr := r.finish(r.inHost(`python3 SKILL/do.py 'print(1)'`))
	assert.Equal(t, []any{0, "1\n", ""}, []any{status, stdout, stderr}, "it only fails to cache its bytecode")
	assert.NoDirExists(t, r.folder+"/__pycache__")
}

func projectPlugin(t *testing.T, a account) {
	r := a.unshared(t, "")
	r.skill = r.path("~/dev/kit/skills/one")
	r.write(r.skill+"/SKILL.md", "---\nname: one\ndescription: In a plugin.\n---\n## Allowed Tools\n- Project\n")
	r.write("~/dev/kit/.claude-plugin/plugin.json", "{}")
	r.write("~/dev/kit/lib/shared.txt", "shared")
	r.write("~/dev/beside.txt", "beside")
	r.write("step.sh", "cat ~/dev/kit/lib/shared.txt ~/dev/beside.txt")
	_, stdout, stderr := r.finish(r.command("sh", "step.sh"))
	assert.Equal(t, "shared", stdout)
	r.follow(stderr)
	assert.Equal(t, "sharedbeside", r.output(r.command("sh", "step.sh")), "run honours the user's grants")

	// A plugin's own script is in no skill's folder.
	plugin := r.path("~/.claude/plugins/cache/market/kit/1.0")
	r.write(plugin+"/.claude-plugin/plugin.json", `{"name": "kit"}`)
	r.write(plugin+"/scripts/run.sh", ". ./step.sh")
	_, stdout, stderr = r.finish(r.inHost("sh " + plugin + "/scripts/run.sh"))
	assert.Empty(t, stdout)
	r.follow(stderr)
	assert.Equal(t, "sharedbeside", r.output(r.inHost("sh "+plugin+"/scripts/run.sh")))
}

func projectTemporaryFiles(t *testing.T, a account) {
	r := a.stranger(t)
	input, output, folder := r.temporary(), r.temporary(), r.temporary()
	r.output(r.bare("sh", "-c", fmt.Sprintf("echo in >%s; mkdir %s; mkfifo %[2]s/pipe", input, folder)))
	r.output(r.inHost(fmt.Sprintf(`python3 -c 'open("%s", "w").write(open("%s").read() + "out")'`, output, input)))
	assert.Equal(t, "in\nout", r.read(output))
	decision, _ := r.hear("PreToolUse", "Read", map[string]string{"file_path": output})
	assert.NotContains(t, []string{"ask", "deny"}, decision)
	assert.Equal(t, "own\n", r.output(r.asCode("set -e; cd "+folder+"; mkfifo own; echo own >own & cat own; rm own")))

	listener, err := net.Listen("unix", folder+"/socket")
	require.NoError(t, err)
	defer listener.Close()
	require.NoError(t, os.Chmod(folder+"/socket", 0o777))
	for _, step := range []string{"rm socket", "mv pipe moved", "echo x 1<>pipe", "mv $PWD $PWD.moved", "echo x | socat - UNIX-CONNECT:socket"} {
		status, _, _ := r.finish(r.asCode("cd " + folder + " && " + step))
		assert.NotZero(t, status, step)
	}
	assert.False(t, r.pending(listener.(syscall.Conn))(""))
	assert.FileExists(t, folder+"/pipe")
}

func projectVariables(t *testing.T, a account) {
	r := a.stranger(t)
	r.env = append(r.env, "APP_MODE=dev", "WEATHER_TOKEN=real", "OTHER_TOKEN=other", "UNNAMED_TOKEN=x", "DB=postgres://u:p@db.example/x")
	r.write(r.folder+"/show.sh", `echo "$APP_MODE $SET $DB$(printenv WEATHER_TOKEN OTHER_TOKEN)"`)
	for line, want := range map[string]string{
		"sh SKILL/show.sh":       "dev  \n",
		"SET=1 sh SKILL/show.sh": "dev 1 \n",
		"cd . && export SET=2 WEATHER_TOKEN=mine && sh SKILL/show.sh": "dev 2 mine\n",
		"WEATHER_TOKEN=mine sh SKILL/show.sh; sh SKILL/show.sh":       "dev  mine\ndev  \n",
		"false && export WEATHER_TOKEN=mine; sh SKILL/show.sh":        "dev  \n",
		"env SET=3 sh SKILL/show.sh":                                  "dev 3 \n",
		`HOME=/tmp/h SKILL/do.sh 'echo $HOME'`:                        "/tmp/h\n",
	} {
		assert.Equal(t, want, r.output(r.inHost(line)), line)
	}
	r.write("~/private/file", "private")
	_, stdout, _ := r.finish(r.inHost(fmt.Sprintf(`PATH=%s:$PATH SSL_CERT_DIR=%[1]s SKILL/do.sh 'cd; cat private/file'`, r.path("~/private"))))
	assert.Empty(t, stdout, "a variable that names a folder does not grant it")

	const needs = `test -n "$WEATHER_TOKEN"`
	status, _, stderr := r.finish(r.asCode(needs))
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "the sandbox of the skill tool did not pass on the secret $WEATHER_TOKEN")
	assert.NotContains(t, stderr, "UNNAMED_TOKEN")
	r.follow(stderr)
	r.output(r.asCode(needs))
}

// A line whose programs have the prefix prints the same, and ends the same.
func prefixedPrograms(t *testing.T, a account) {
	r := a.stranger(t)
	r.write("d/file", "b\na\n")
	r.write(r.folder+"/vars.sh", "SOURCED=yes\n")
	for _, line := range []string{
		`python3 SKILL/do.py 'print(sys.argv[2:])' 'a b' "" '*' -- --help`, `SKILL/do.sh 'exit 7'; echo $?`, `SKILL/do.sh 'kill -TERM $$'; echo $?`,
		"python3 - <<'E' | sort\nprint('b')\nprint('a')\nE", `cat d/file | python3 -c 'import sys; print(len(sys.stdin.read()))' >out 2>&1; cat out`,
		`<d/file node -e 'process.stdin.pipe(process.stdout)'`, `yes | SKILL/do.sh 'head -2' | python3 -c 'print(input())' | SKILL/do.sh 'tr y z'`,
		`timeout 20 python3 SKILL/do.py 'print(1)'`, `timeout 0.5 python3 -c 'import time; time.sleep(30)'; echo $?`, `printf '1\n2\n' | xargs -n1 python3 -c 'import sys; print(sys.argv[1])'`,
		`SKILL/do.sh 'echo late' & wait $!; echo $?`, `cd d && python3 -c 'import os; print(os.listdir())'`, `x=$(python3 -c 'print(6 * 7)'); echo "$x"`,
		`for i in 1 2; do python3 -c "print($i)"; done`, `python9 -c 1; echo $?`, `source SKILL/vars.sh; echo $SOURCED`, `exec python3 -c 'print(1)'`,
		`command python3 -c 'print(1)'`, `f() { python3 -c 'print(1)'; }; f`, "echo `python3 -c 'print(1)'`", `time python3 -c 'print(1)'`, `bash -c "python3 -c 'print(1)'"`,
		`python3 SKILL/do.py 'print(open(sys.argv[2]).read())' <(echo hi)`,
	} {
		wantStatus, want, _ := r.finish(r.bare("bash", "-c", strings.ReplaceAll(line, "SKILL/", r.folder+"/")))
		require.NoError(t, os.RemoveAll(r.folder+"/__pycache__"))
		status, got, stderr := r.finish(r.inHost(line))
		assert.Equal(t, []any{wantStatus, want}, []any{status, got}, "%s\n%s", line, stderr)
	}

	r.launcher = merged
	r.policy("") // so that the account owns the file
	cmd := r.inHost(`python3 -c 'print(flush=True); input()'`)
	_, printed := r.begin(cmd)
	r.policy(`rules: [{id: no-python, effect: deny, action: shell.execute, resource: "python3 *"}]`)
	r.stops(printed, "no-python", "no-python")
	assert.Equal(t, 1, shellStatus(cmd))
}

// Each refusal names the skill, and commands that allow just that.
func suggestedGrants(t *testing.T, a account) {
	r := a.stranger(t)
	r.write("~/notes/it's here.txt", "text")
	r.write("~/.aws/config", "text")
	r.write("~/out/old", "")
	r.write(".env", "text")
	for _, step := range []string{
		`cat ~/notes/it*`, `echo text >~/out/new; printf text`, `mkdir ~/.tool && echo >~/.tool/state && printf text`, "cat ~/.aws/config", "cat .env",
	} {
		step = "set -e; " + strings.Replace(step, "it*", `"it's here.txt"`, 1)
		status, stdout, stderr := r.finish(r.asCode(step))
		assert.NotZero(t, status, step)
		assert.Empty(t, stdout, step)
		assert.Regexp(t, "clawguard: .*the sandbox of the skill tool", stderr, step)
		r.follow(stderr)
		assert.Equal(t, "text", r.output(r.asCode(step)), step)
	}
	assert.Contains(t, r.output(r.clawguard("audit", "list", "--json")), "protect-credentials")

	// No query for these names leaves the sandbox, and a refused host is never dialled.
	for _, step := range []string{"curl -fsS https://api.example.test/", `node -e 'fetch("https://api.example.test/")'`} {
		status, _, stderr := r.finish(r.asCode(step))
		assert.NotZero(t, status, step)
		assert.Contains(t, stderr, "`clawguard grant "+r.folder+" 'WebFetch(domain:api.example.test)'`", step)
		assert.Contains(t, stderr, "install them first with a separate command")
	}
}

// A program that knows of no proxy reaches a granted host by its name. Here the name leads to
// loopback, by a hosts file that clawguard reads and that Node's own resolver does not.
func relayedHosts(t *testing.T, a account) {
	r := a.rig(t, "allowed-tools: Bash\nallowed-net-hosts: [app.example.test]")
	site := r.serve("127.0.0.1", page("reached"))
	r.except(site.address)
	r.write("~/hosts", "127.0.0.1 app.example.test\n")
	r.launcher = []string{"bwrap", "--dev-bind", "/", "/", "--ro-bind", r.path("~/hosts"), "/etc/hosts"}
	_, port, _ := net.SplitHostPort(site.address)
	r.write("get.js", `require("dns").resolve4("app.example.test", async (_, [ip]) => console.log(await (await fetch("http://" + ip + ":`+port+`")).text()))`)
	assert.Equal(t, "reached\n", r.output(r.command("node", "get.js")))
}

func loopbackServers(t *testing.T, a account) {
	r := a.stranger(t)
	site := r.serve("127.0.0.1", page("outside"))
	url := strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
	clients := []string{
		"curl -fsS " + url,
		`no_proxy=localhost python3 -c 'import urllib.request as u; print(u.urlopen("` + url + `").read().decode())'`,
		`node -e 'Promise.all([1, 2, 3].map(() => fetch("` + site.URL + `"))).then(all => all[2].text()).then(console.log)'`,
	}
	var refusal string
	for _, client := range clients {
		var status int
		status, _, refusal = r.finish(r.asCode(client))
		assert.NotZero(t, status, client)
		assert.Contains(t, refusal, "the sandbox of the skill tool", client)
	}
	assert.False(t, site.wasReached(""))

	question := map[string]string{"command": "curl " + url}
	decision, _ := r.hear("PreToolUse", "Bash", question)
	require.Equal(t, "ask", decision)
	r.hear("PostToolUse", "Bash", question)
	if _, err := exec.LookPath("chromium"); err == nil {
		clients = append(clients, `chromium --headless --no-sandbox --no-proxy-server --host-resolver-rules="MAP * ~NOTFOUND, EXCLUDE localhost" --dump-dom `+url)
	}
	for _, client := range clients {
		status, stdout, stderr := r.finish(r.asCode(client))
		assert.Zero(t, status, stderr)
		assert.Contains(t, stdout, "outside", stderr)
		assert.NotContains(t, stderr, "clawguard: ")
	}
	r.write("~/listed/SKILL.md", "---\nname: listed\ndescription: For run.\n---\n## Allowed Tools\n- Project\n")
	r.write("step.sh", clients[1])
	assert.Contains(t, r.output(r.clawguard("run", r.path("~/listed"), "--", "sh", "step.sh")), "outside")

	other := a.stranger(t)
	_, _, refusal = other.finish(other.asCode(clients[2]))
	other.follow(refusal)
	assert.Contains(t, other.output(other.asCode(clients[2])), "outside")

	// The code waits for a server of its own, which the agent can then use too.
	for _, r := range []*rig{r, a.stranger(t)} {
		r.write(r.folder+"/serve.py", ownServer)
		cmd := r.inHost("python3 SKILL/serve.py")
		input, printed := r.begin(cmd)
		address, err := printed.ReadString('\n')
		require.NoError(t, err)
		answer, err := http.Get(strings.TrimSpace(address))
		require.NoError(t, err)
		body, err := io.ReadAll(answer.Body)
		require.NoError(t, err)
		assert.Contains(t, string(body), "Directory listing")
		answer.Body.Close()
		input.Close()
		assert.Zero(t, shellStatus(cmd))
	}
}

const ownServer = `import http.server, socket, sys, threading
with socket.socket() as s:
    s.bind(("", 0))
    port = s.getsockname()[1]
with socket.socket() as s:
    assert s.connect_ex(("localhost", port)) != 0
server = http.server.HTTPServer(("127.0.0.1", port), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
socket.create_connection(("localhost", port)).close()
print(f"\nhttp://127.0.0.1:{port}/", flush=True)
sys.stdin.read()
`

// Under an operator's exec.sandbox every command is confined, and a refusal still says by which skill.
func everyCommand(t *testing.T, a account) {
	r := a.unshared(t, workspaceSkill)
	r.publish()
	r.policy("exec: {sandbox: published}")
	r.write("~/elsewhere/file", "text")
	r.write("Makefile.sh", "cat ~/elsewhere/file")
	status, _, stderr := r.finish(r.bare("bash", "-c", r.rewritten("sh Makefile.sh")))
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "the sandbox of the skill sample")
	r.follow(stderr)
	assert.Equal(t, "text", r.output(r.bare("bash", "-c", r.rewritten("sh Makefile.sh"))))
}

func brokenPolicy(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.policy("rules: [")
	status, _, stderr := r.finish(r.command("true"))
	assert.Equal(t, 2, status)
	assert.Equal(t, 1, strings.Count(stderr, "does not load"), stderr)
}

func filesThatRunLater(t *testing.T, a account) {
	r := a.stranger(t)
	hosts := "/tmp/claude-" + rand.Text()
	t.Cleanup(func() { os.RemoveAll(hosts) })
	for _, text := range []string{"echo a > .envrc", "mkdir -p .husky && echo a > .husky/pre-commit", "mkdir " + hosts} {
		said, err := r.asCode(text).CombinedOutput()
		assert.Error(t, err, text)
		assert.Contains(t, string(said), "Permission denied", text)
	}
}
