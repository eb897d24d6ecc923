//go:build hub

package telemetry_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// collectorConfig takes OTLP over HTTP at an address, and writes each request as a line of JSON.
const collectorConfig = `
receivers: {otlp: {protocols: {http: {endpoint: "%s"}}}}
exporters: {file: {path: received.jsonl}}
service: {pipelines: {logs: {receivers: [otlp], exporters: [file]}}}
`

func command(dir string, env []string, line string) *exec.Cmd {
	argv := strings.Fields(line)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append([]string{"HOME=" + dir}, env...), os.Stderr
	return cmd
}

// start runs a server. stop asks it to end, and waits.
func start(t *testing.T, cmd *exec.Cmd) (out *bufio.Reader, stop func() error) {
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start(), "run this with scripts/test-hub")
	stop = sync.OnceValue(func() error {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		return cmd.Wait()
	})
	t.Cleanup(func() { _ = stop() })
	return bufio.NewReader(pipe), stop
}

// serving starts a server of ours, and waits for the line that it prints once it is ready.
func serving(t *testing.T, cmd *exec.Cmd) (stop func() error) {
	out, stop := start(t, cmd)
	_, err := out.ReadString('\n')
	require.NoError(t, err)
	return stop
}

func TestARealCollectorReceivesTheViolationsOfASidecarAndItsHub(t *testing.T) {
	dir, err := os.MkdirTemp("", "otlp") //nolint:usetesting // a test's own folder is too deep for a socket
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "collector.yaml"), fmt.Appendf(nil, collectorConfig, address), 0o600))
	_, stopCollector := start(t, command(dir, nil, "otelcol --config file:collector.yaml"))
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)

	stopHub := serving(t, command(dir, nil, "clawguard --home admin --json hub serve --listen 127.0.0.1:0 --admin admin --otlp http://"+address))
	var invitation struct{ Link string }
	out, err := command(dir, nil, "clawguard --home admin --json hub invite dev").Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, &invitation))
	require.NoError(t, command(dir, nil, "clawguard --home dev join --yes "+invitation.Link).Run())
	stopSidecar := serving(t, command(dir, []string{"OTEL_LOGS_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + address, "OTEL_SERVICE_NAME=agents"}, "clawguard --home dev --json serve"))

	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", filepath.Join(dir, "dev", "serve.sock"))
	}}}
	response, err := client.Post("http://localhost/v1/check", "application/json",
		strings.NewReader(`{"tool": "shell.execute", "params": {"command": "clawguard revoke notes"}, "session": "chat"}`))
	require.NoError(t, err)
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Contains(t, string(answer), "POLICY_DENIED")
	for _, stop := range []func() error{stopSidecar, stopHub, stopCollector} { // each first passes on what it has
		require.NoError(t, stop())
	}

	received := readReceived(t, filepath.Join(dir, "received.jsonl"))
	require.Len(t, received, 2)
	machine, err := os.Hostname()
	require.NoError(t, err)
	for service, member := range map[string]string{"agents": "", "clawguard-hub": "dev"} {
		require.Len(t, received[service], 1, service)
		record := received[service][0]
		require.Equal(t, member, record["clawguard.member"])
		require.Subset(t, record, map[string]string{"event": "clawguard.violation", "host.name": machine, "session.id": "chat", "clawguard.count": "1",
			"clawguard.outcome": "blocked", "clawguard.reason": "POLICY_DENIED", "clawguard.tool": "shell.execute", "clawguard.resource": "clawguard"})
	}
}

type attributes []struct {
	Key   string
	Value struct{ StringValue, IntValue string }
}

func (list attributes) byKey() map[string]string {
	values := map[string]string{}
	for _, a := range list {
		values[a.Key] = a.Value.StringValue + a.Value.IntValue
	}
	return values
}

// readReceived returns each service's records, as their attributes and their event's name.
func readReceived(t *testing.T, path string) map[string][]map[string]string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	received := map[string][]map[string]string{}
	for line := range strings.Lines(string(text)) {
		var request struct {
			ResourceLogs []struct {
				Resource  struct{ Attributes attributes }
				ScopeLogs []struct {
					LogRecords []struct {
						EventName  string
						Attributes attributes
					}
				}
			}
		}
		require.NoError(t, json.Unmarshal([]byte(line), &request))
		for _, logs := range request.ResourceLogs {
			service := logs.Resource.Attributes.byKey()["service.name"]
			for _, record := range logs.ScopeLogs[0].LogRecords {
				values := record.Attributes.byKey()
				values["event"] = record.EventName
				received[service] = append(received[service], values)
			}
		}
	}
	return received
}
