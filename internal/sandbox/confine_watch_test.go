//go:build linux && anvil

package sandbox_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// waiting is a command that says one line, and then waits for its input.
const waiting = "echo; read -r _"

// merged has a command's stderr go to its stdout.
var merged = []string{"sh", "-c", `exec "$@" 2>&1`, "sh"}

// upsets are what must stop a running command, by the reason that is recorded.
var upsets = map[string]func(*rig){
	"SKILL_REVOKED":     func(r *rig) { r.output(r.clawguard("revoke", "sample")) },
	"MANIFEST_TAMPERED": func(r *rig) { r.write(r.folder+"/probe.sh", "edited") },
	"POLICY_DENIED":     func(r *rig) { r.policy("rules: [") },
}

// stops checks that a command which has begun is stopped with a message and a record.
func (r *rig) stops(printed *bufio.Reader, reason, message string) {
	r.t.Helper()
	rest, err := io.ReadAll(printed)
	require.NoError(r.t, err, "the command went on")
	assert.Contains(r.t, string(rest), "the running command was stopped")
	assert.Contains(r.t, string(rest), message)
	assert.Contains(r.t, r.output(r.clawguard("audit", "list", "--json")), reason)
}

func stoppedCommands(t *testing.T, a account) {
	for reason, upset := range upsets {
		r := a.rig(t, workspaceSkill)
		r.publish()
		r.launcher = merged
		cmd := r.shell("trap '' TERM; echo; kill -TSTP $$; read -r _")
		_, printed := r.begin(cmd)
		upset(r)
		r.stops(printed, reason, "clawguard: ")
		assert.Equal(t, 1, shellStatus(cmd))
	}
}

// rewritten returns what Claude Code would run for a command, once it has read the skill.
func (r *rig) rewritten(command string) string {
	var answer struct {
		HookSpecificOutput struct{ UpdatedInput struct{ Command string } }
	}
	for _, call := range [][3]string{{"Read", "file_path", r.folder + "/SKILL.md"}, {"Bash", "command", command}} {
		event, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": r.workspace, "tool_name": call[0], "tool_input": map[string]string{call[1]: call[2]}})
		require.NoError(r.t, err)
		hook := r.bare(r.binary+"-hook", "claude-code", "--home", r.path("~/.clawguard"))
		hook.Stdin = strings.NewReader(string(event))
		if said := r.output(hook); said != "" {
			require.NoError(r.t, json.Unmarshal([]byte(said), &answer))
		}
	}
	require.Contains(r.t, answer.HookSpecificOutput.UpdatedInput.Command, "run-granted", command)
	return answer.HookSpecificOutput.UpdatedInput.Command
}

// A rewritten command prints the same, ends the same, and leaves the host's shell in the same folder.
func rewrittenCommands(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.publish()
	r.policy("exec: {sandbox: published}")
	r.write("d/e/file", "")
	r.write("a b/file", "")
	long := "cat <<'END' | cksum\n" + strings.Repeat("it's a line of é, with $HOME and \"quotes\"\n", 9000) + "END\n"
	for _, command := range []string{
		"cd nope && echo a; echo b", "cd d && cd -", "cd d && false", "cd nope || cd d; pwd", "cd d; cd e; ls", "(cd d); pwd", "cd 'a b' && ls # there",
		"cd d && ls | cat; echo $# $?", "pushd d >/dev/null; cat <<E\n$PWD\nE", "cd d & wait; pwd", "for i in d e; do cd $i; done", "cd d; echo a >&3; cat", "set -x; cd d",
		long, "cd d\n" + long,
	} {
		var results []string
		for _, line := range []string{command, r.rewritten(command)} {
			r.write("~/host.sh", line+"\necho \"status $? in $PWD\"\n")
			_, stdout, _ := r.finish(r.bare("bash", r.path("~/host.sh")))
			results = append(results, stdout)
		}
		assert.Equal(t, results[0], results[1], "%.100s", command)
	}
}

func stoppedUnderAHost(t *testing.T, a account) {
	for reason, upset := range upsets {
		r := a.rig(t, workspaceSkill)
		r.publish()
		r.policy("exec: {sandbox: published}")
		line := r.rewritten(waiting)
		r.launcher = merged
		cmd := r.bare("sh", "-c", line)
		_, printed := r.begin(cmd)
		upset(r)
		r.stops(printed, reason, "clawguard: ")
		assert.Equal(t, 1, shellStatus(cmd))
	}
}

func tightenedPolicy(t *testing.T, a account) {
	r := a.rig(t, workspaceSkill)
	r.launcher = merged
	r.write("docs/a.md", "")
	site := r.serve("127.0.0.1", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintln(w, "open")
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-request.Context().Done()
	}))
	r.except(site.address)
	r.write("fetch.sh", fmt.Sprintf("curl -sN %s; curl -so /dev/null -w 'then %%{http_code}\\n' %[1]s; read -r _", site.URL))
	cmd := r.command("bash", "fetch.sh")
	_, printed := r.begin(cmd)

	r.policy("")
	for line := ""; !strings.Contains(line, "then 403"); { // the connection is cut, and the command goes on
		var err error
		line, err = printed.ReadString('\n')
		require.NoError(t, err)
	}
	r.policy("rules: [{effect: deny, action: fs.write, resource: ./docs/**}]")
	r.stops(printed, "POLICY_DENIED", "no longer let it write")
	assert.Equal(t, 1, shellStatus(cmd))

	r.policy("")
	cmd = r.shell(waiting)
	_, printed = r.begin(cmd)
	r.policy("rules: [{id: no-shell, effect: deny, action: shell.execute}]")
	r.stops(printed, "no-shell", "no-shell")
	assert.Equal(t, 1, shellStatus(cmd))
}

func killedRun(t *testing.T, a account) {
	for _, group := range []int{1, -1} {
		r := a.rig(t, workspaceSkill)
		r.policy("exceptions: [./mine/.mcp.json]")
		cmd := r.script("mkdir -p mine sub/.git/hooks; touch mine/.mcp.json .mcp.json sub/.mcp.json sub/.git/hooks/pre-commit || true; " + waiting)
		_, printed := r.begin(cmd)
		require.NoError(t, syscall.Kill(group*cmd.Process.Pid, syscall.SIGKILL))
		_, err := io.ReadAll(printed)
		require.NoError(t, err)
		shellStatus(cmd)
		assert.Equal(t, "mine\nmine/.mcp.json\nsub\nsub/.git\nsub/.git/hooks\n", r.prepare("find * .[!.]* -path skills -prune -o -print 2>/dev/null | LC_ALL=C sort"))
	}
}
