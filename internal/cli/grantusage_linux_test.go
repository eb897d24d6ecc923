package cli_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	grantedit "github.com/clawguard/clawguard/internal/grants/edit"
	"github.com/clawguard/clawguard/internal/sandbox"
)

// The hook confines a skill's script, which uses some of its grants on servers of this test's. The others are then dropped.
func TestWhatConfinedCodeDidNotUseIsDropped(t *testing.T) {
	if err := sandbox.Supported(); err != nil {
		t.Skip(err)
	} else if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	const token = "made-up-0123456789abcdef"
	answer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "signed in:", r.Header.Get("Authorization") == "Bearer "+token)
	})
	secure, plain := httptest.NewTLSServer(answer), httptest.NewServer(answer)
	defer secure.Close()
	defer plain.Close()
	api, relayed := secure.Listener.Addr().String(), plain.Listener.Addr().String()

	user, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	project, dir := user+"/project", user+"/.claude/skills/report"
	for file, text := range map[string]string{
		project + "/README.md": "", user + "/notes/a.md": "", user + "/out/keep": "", user + "/idle/b.md": "",
		user + "/ca.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})),
		dir + "/SKILL.md": "---\nname: report\ndescription: Reports.\n---\n## Allowed Tools\n- Project\n- Read(~/notes/**)\n- Read(~/idle/**)\n",
		dir + "/run.sh":   "set -e\n. \"$1\"\n",
		project + "/steps": `cat ~/notes/a.md >~/out/a.md; curl -sS -H "Authorization: Bearer $API_TOKEN" "https://` + api + `/v1/a?private"; ` +
			`curl -sS --noproxy '*' http://` + relayed + "/private\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	}
	run := func(input io.Reader, argv ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir, cmd.Stdin, cmd.Stderr = project, input, &stderr
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "HOME=" + user, "SSL_CERT_FILE=" + user + "/ca.pem",
			"API_TOKEN=" + token, "IDLE_TOKEN=idle-0123456789abcdef", "GIVEN_KEY=given"}
		out, err := cmd.Output()
		require.NoError(t, err, "%v: %s%s", argv, out, &stderr)
		return string(out)
	}
	usage := func() map[string]string {
		var reply struct{ Usage grantedit.Usage }
		require.NoError(t, json.Unmarshal([]byte(run(nil, "clawguard", "grant", "report", "--json")), &reply))
		found := map[string]string{}
		for _, e := range reply.Usage.Entries {
			found[e.Entry] = string(e.State)
			for _, use := range e.Uses {
				found[e.Entry] += " " + use.Target
			}
		}
		return found
	}
	secret, idleSecret := "Secret(API_TOKEN for "+api+")", "Secret(IDLE_TOKEN for "+api+")"
	idleRule, rule, host := "WebFetch(POST https://"+api+"/v1/*)", "WebFetch(GET https://"+api+"/v1/*)", "WebFetch(domain:"+relayed+")"
	run(nil, "clawguard", "adopt", dir, "--yes")
	run(nil, "clawguard", "policy", "allow", api)
	run(nil, "clawguard", "policy", "allow", relayed)
	run(nil, "clawguard", "grant", "report", secret, idleSecret, idleRule, rule, host, "Write(~/out/**)", "Env(GIVEN_KEY)", "Env(UNSET_KEY)")

	run(nil, "clawguard", "check", dir, "--tool", "Read", "--params", `{"path":"~/idle/b.md"}`)
	run(nil, "clawguard", "run", dir, "--explain", "--", "true")
	assert.NoDirExists(t, user+"/.clawguard/usage", "a dry run is not noted")

	confined := func() string {
		event, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": project, "tool_name": "Bash",
			"tool_input": map[string]any{"command": "bash " + dir + "/run.sh ./steps"}})
		require.NoError(t, err)
		var reply struct {
			HookSpecificOutput struct{ UpdatedInput struct{ Command string } }
		}
		require.NoError(t, json.Unmarshal([]byte(run(strings.NewReader(string(event)), "clawguard-hook", "claude-code")), &reply))
		return run(nil, "bash", "-c", reply.HookSpecificOutput.UpdatedInput.Command)
	}
	require.Equal(t, "signed in: true\nsigned in: false\n", confined())
	want := map[string]string{secret: "used $API_TOKEN", rule: "used 127.0.0.1", host: "used 127.0.0.1", "Env(GIVEN_KEY)": "used $GIVEN_KEY",
		"Read(~/notes/**)": "used " + user + "/notes/a.md", "Write(~/out/**)": "used " + user + "/out/a.md",
		idleSecret: "unused", idleRule: "unused", "Env(UNSET_KEY)": "unused", "Read(~/idle/**)": "unused"}
	require.Equal(t, want, usage())
	assert.Regexp(t, `adopted with +Read\(~/notes/\*\*\) +\(last used 20`, run(nil, "clawguard", "grant", "report"))

	require.NoError(t, os.RemoveAll(user+"/.clawguard/usage"))
	run(nil, "clawguard", "run", dir, "--", "bash", dir+"/run.sh", "./steps")
	require.Equal(t, want, usage(), "`run` notes the same")

	assert.Regexp(t, `drop +Read\(~/idle/\*\*\)`, run(nil, "clawguard", "grant", "report", "--unused", "--yes"))
	run(nil, "clawguard", "grant", "report", "Read(~/new/**)")
	assert.Regexp(t, `keep +Read\(~/new/\*\*\) +\(the skill has not run with it yet`, run(nil, "clawguard", "grant", "report", "--unused", "--yes"))
	run(nil, "clawguard", "grant", "report", "--remove", "Read(~/new/**)")
	for _, entry := range []string{idleSecret, idleRule, "Env(UNSET_KEY)", "Read(~/idle/**)"} {
		delete(want, entry)
	}
	assert.Equal(t, want, usage())
	assert.Equal(t, "signed in: true\nsigned in: false\n", confined(), "it works as before")

	run(nil, "clawguard", "remove", "report", "--yes", "--force")
	left, err := os.ReadDir(user + "/.clawguard/usage")
	require.NoError(t, err)
	assert.Empty(t, left)
}
