//go:build linux && anvil

package sandbox_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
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

func stoppedUnderAHost(t *testing.T, a account) {
	for reason, upset := range upsets {
		r := a.rig(t, workspaceSkill)
		r.publish()
		r.policy("exec: {sandbox: published}")
		var answer struct {
			HookSpecificOutput struct{ UpdatedInput struct{ Command string } }
		}
		for _, call := range []string{`"Read", "tool_input": {"file_path": "` + r.folder + `/SKILL.md"}`, `"Bash", "tool_input": {"command": "` + waiting + `"}`} {
			hook := r.bare(r.binary+"-hook", "claude-code", "--home", r.path("~/.clawguard"))
			hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": %q, "tool_name": %s}`, r.workspace, call))
			if said := r.output(hook); said != "" {
				require.NoError(t, json.Unmarshal([]byte(said), &answer))
			}
		}
		require.Contains(t, answer.HookSpecificOutput.UpdatedInput.Command, "run-granted")
		r.launcher = merged
		cmd := r.bare("sh", "-c", answer.HookSpecificOutput.UpdatedInput.Command)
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

func sweptAfterAKill(t *testing.T, a account) {
	for _, group := range []int{1, -1} {
		r := a.rig(t, workspaceSkill)
		r.launcher = merged
		r.policy("exceptions: [./mine/.mcp.json]")
		r.write("plant.sh", "mkdir -p mine sub/.git/hooks; touch mine/.mcp.json sub/.mcp.json sub/.git/hooks/pre-commit; "+waiting)
		cmd := r.command("bash", "plant.sh")
		_, printed := r.begin(cmd)
		require.NoError(t, syscall.Kill(group*cmd.Process.Pid, syscall.SIGKILL))
		rest, err := io.ReadAll(printed)
		require.NoError(t, err)
		shellStatus(cmd)

		assert.Contains(t, string(rest), "sub/_.mcp.json.")
		assert.FileExists(t, r.path("mine/.mcp.json"))
		for _, name := range []string{"sub/.mcp.json", "sub/.git/hooks/pre-commit", ".mcp.json", ".claude"} {
			_, err := os.Lstat(r.path(name))
			assert.ErrorIs(t, err, os.ErrNotExist)
		}
		assert.Contains(t, r.output(r.clawguard("audit", "list", "--json")), "protect-startup")
	}
}
