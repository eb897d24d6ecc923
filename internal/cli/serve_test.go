package cli_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/sidecar"
)

// socketFolder is not t.TempDir, whose path may be too long for a socket.
func socketFolder(t *testing.T, files map[string]string) string {
	dir, err := os.MkdirTemp("", "cg") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestServeGuardsItselfRecordsAndStops(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), socketFolder(t, map[string]string{"tokens": "\ufeff# agents\rann one\r\nbob two\n"})
	cmd := clawguard(t, home, "", "serve", "--child", "--json", "--mode", "audit", "--socket", "s", "--tokens", "tokens", "--listen", "127.0.0.1:0")
	cmd.Dir = dir
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	var ready struct{ URL string }
	require.NoError(t, json.NewDecoder(out).Decode(&ready))

	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
		if address == "localhost:80" {
			return net.Dial("unix", filepath.Join(dir, "s"))
		}
		return net.Dial(network, address)
	}}}
	judge := func(url, token, command string) (answer policy.Answer) {
		body := strings.NewReader(`{"tool": "Bash", "params": {"command": "` + command + `"}}`)
		request, err := http.NewRequest(http.MethodPost, cmp.Or(url, "http://localhost")+"/v1/check", body)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
		return answer
	}
	for token, want := range map[string]policy.Effect{"one": policy.Allow, "two": policy.Allow, "three": policy.Deny} {
		assert.Equal(t, want, judge(ready.URL, token, "ls").Effect, token)
	}
	for _, command := range []string{"cat notes", "pkill node", "pgrep clawguard"} {
		assert.Equal(t, policy.Allow, judge("", "", command).Effect, command)
	}
	denied := []string{"cat tokens", "rm s", "rm s.lock", "nc -U ./s", "clawguard serve", "clawguard console", "clawguard --json console --no-browser", "clawguard hub serve --console :0",
		"touch " + filepath.Join(home, "console", "code"), "pkill -f 'clawguard serve'", "sudo killall -9 clawguard"}
	for _, command := range denied {
		answer := judge("", "", command)
		assert.Equal(t, policy.Deny, answer.Effect, command)
		assert.Equal(t, "protect-guard", answer.Rule, command)
	}

	require.NoError(t, in.Close())
	require.NoError(t, cmd.Wait())
	assert.NoFileExists(t, filepath.Join(dir, "s"))
	listed, err := clawguard(t, home, "", "audit", "list", "--json").Output()
	require.NoError(t, err)
	assert.Equal(t, len(denied), strings.Count(string(listed), "protect-guard"))
}

func TestServeNamesWhatKeepsItFromStarting(t *testing.T) {
	t.Parallel()
	dir := socketFolder(t, map[string]string{"notes": "# nothing yet\n"})
	for args, want := range map[string]string{
		"--socket notes":               "notes exists, and is not a socket",
		"--socket s --tokens notes":    "--tokens notes: it holds no token",
		"--socket s --workspace gone":  `"gone" is not a folder`,
		"--socket s --workspace notes": `"notes" is not a folder`,
		"--socket s --skill ./gone":    "--skill ./gone: ",
		"--socket s --state notes":     "must be writable",
	} {
		cmd := clawguard(t, t.TempDir(), "", strings.Fields("serve --child "+args)...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.Error(t, err, args)
		assert.Contains(t, string(out), want)
	}
	assert.FileExists(t, filepath.Join(dir, "notes"))
}

func TestLimitsAndStopsOutliveAKill(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), socketFolder(t, map[string]string{"SKILL.md": "## Allowed Tools\n- a\n## Constraints\n- max_external_calls_per_session: 1\n"})
	start := func(socket string) (post func(path, body string) string, kill func()) {
		socket = filepath.Join(socketFolder(t, nil), socket)
		cmd := clawguard(t, home, "", "serve", "--json", "--socket", socket, "--skill", dir)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		t.Cleanup(kill)
		require.NoError(t, json.NewDecoder(out).Decode(new(any)))
		client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}}
		return func(path, body string) string {
			response, err := client.Post("http://localhost"+path, "application/json", strings.NewReader(body))
			require.NoError(t, err)
			defer response.Body.Close()
			text, _ := io.ReadAll(response.Body)
			return string(text)
		}, kill
	}
	post, kill := start("first")
	require.Contains(t, post("/v1/check", `{"tool":"a","session":"spent"}`), `"effect":"allow"`)
	var allowed sidecar.Reply
	require.NoError(t, json.Unmarshal([]byte(post("/v1/check", `{"tool":"a","session":"strayed","mandate":true}`)), &allowed))
	require.Contains(t, post("/v1/verify", `{"tool":"b","mandate_token":"`+allowed.Mandate.Token+`"}`), `"stopped":true`)
	kill()

	post, _ = start("second")
	for session, want := range map[string]string{"spent": "SESSION_LIMIT_EXCEEDED", "strayed": "SESSION_STOPPED", "new": `"effect":"allow"`} {
		assert.Contains(t, post("/v1/check", `{"tool":"a","session":"`+session+`"}`), want)
	}
}
