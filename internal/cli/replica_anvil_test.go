//go:build anvil

package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/devnet"
	"github.com/clawguard/clawguard/internal/fleet"
	"github.com/clawguard/clawguard/internal/fleet/redistest"
	"github.com/clawguard/clawguard/internal/sidecar"
)

const agentToken, operatorToken = "the-agents-token", "the-operators-token"

// replica is a `clawguard serve` process with a home of its own.
type replica struct {
	URL, Console string

	tb     testing.TB
	home   string
	env    []string
	client *http.Client
	cmd    *exec.Cmd
	stdin  io.Closer
}

// startFleet publishes skills on a chain, and starts three replicas that anchor there.
func startFleet(t *testing.T, skills map[string]string) (server *redistest.Server, replicas []*replica) {
	net, server := devnet.Start(t), redistest.Start(t)
	author := net.NewHome(t, net.Keys[0])
	for id, text := range skills {
		author.MustPublish(t, id, text)
	}
	for i := range 3 {
		replicas = append(replicas, startReplica(t, net.NewHome(t, "").Dir, "CLAWGUARD_REDIS_URL="+server.URL, "CLAWGUARD_AUDIT_KEY="+net.Keys[i]))
	}
	return server, replicas
}

func startReplica(tb testing.TB, home string, env ...string) *replica {
	r := &replica{tb: tb, home: home, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}, env: append(env,
		"PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "CLAWGUARD_HOME="+home, "CLAWGUARD_TOKEN="+agentToken, "CLAWGUARD_CONSOLE_TOKEN="+operatorToken)}
	r.start()
	tb.Cleanup(r.kill)
	return r
}

func (r *replica) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.tb.Context(), "clawguard", args...)
	cmd.Env = r.env
	return cmd
}

func (r *replica) start() {
	dir, err := os.MkdirTemp("", "replica") //nolint:usetesting // a test's own folder is too deep for a socket
	require.NoError(r.tb, err)
	r.tb.Cleanup(func() { os.RemoveAll(dir) })
	r.cmd = r.command("serve", "--child", "--json", "--socket", filepath.Join(dir, "socket"), "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0")
	r.stdin, err = r.cmd.StdinPipe()
	require.NoError(r.tb, err)
	stdout, err := r.cmd.StdoutPipe()
	require.NoError(r.tb, err)
	require.NoError(r.tb, r.cmd.Start())
	require.NoError(r.tb, json.NewDecoder(stdout).Decode(r))
}

func (r *replica) kill() {
	_ = r.cmd.Process.Kill() // it may have ended
	_ = r.cmd.Wait()
	r.client.CloseIdleConnections()
}

func (r *replica) stop() {
	r.client.CloseIdleConnections()
	require.NoError(r.tb, r.stdin.Close())
	require.NoError(r.tb, r.cmd.Wait())
}

type object = map[string]any

// send speaks as the operator to a route under /api/, and else as an agent.
func (r *replica) send(path string, body object, reply any) error {
	method, url, token := http.MethodPost, r.URL, agentToken
	if strings.HasPrefix(path, "/api/") {
		url, token = r.Console, operatorToken
	}
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	if body == nil {
		method, text = http.MethodGet, nil
	}
	request, err := http.NewRequestWithContext(r.tb.Context(), method, url+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %w", response.Status, text, err)
	}
	return json.Unmarshal(text, reply)
}

func (r *replica) must(path string, body object) (reply object) {
	require.NoError(r.tb, r.send(path, body, &reply))
	return reply
}

// answer is what the tests need of a [sidecar.Reply].
type answer struct {
	Effect, Reason, Approval string
	Mandate                  sidecar.Mandate
}

func (r *replica) check(call object) (reply answer) {
	require.NoError(r.tb, r.send("/v1/check", call, &reply))
	return reply
}

func (r *replica) list(args ...string) (all []fleet.Violation) {
	out, err := r.command(append([]string{"audit", "list", "--json"}, args...)...).Output()
	require.NoError(r.tb, err)
	for line := range bytes.Lines(out) {
		var v fleet.Violation
		require.NoError(r.tb, json.Unmarshal(line, &v))
		all = append(all, v)
	}
	return all
}
